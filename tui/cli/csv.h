/* Hostile text as a cell of CSV. */
#pragma once

#include "core/base/buf.h"

/*
 * Appends it escaped as for a terminal, and quoted if any dialect would split it. What a
 * spreadsheet would run as a formula gets an apostrophe before it.
 */
void csv_add_text(struct buf *out, struct bytes text);
