/* Cells that a spreadsheet would run. An apostrophe before one keeps it text. */
#pragma once

#include "core/base/common.h"

#define FORMULA_GUARD '\''

/* Of a cell with no control characters. */
bool is_formula(struct bytes cell);
