#pragma once

#include "core/base/buf.h"

/* Appends the text in single quotes, as one word of a shell command. The result is not escaped. */
void shell_quote(struct buf *out, struct bytes text);
