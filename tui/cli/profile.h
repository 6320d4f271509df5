/* What is said of a trajectory as a whole, by `show` and in a report. */
#pragma once

#include "core/case/read.h"

/* The text is hostile, may have several lines, and is absent where it is not known. */
typedef void field_writer(struct buf *out, const char *name, struct bytes text);

void profile_write(struct buf *out, const struct stored_trajectory *trajectory,
                   field_writer *write);
