/* The budget view's charts, as SVG figures. */
#pragma once

#include "core/base/buf.h"
#include "tui/budget/reading.h"

void html_charts(struct buf *out, const struct reading *reading);
