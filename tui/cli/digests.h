/* The line on stderr that gives a digest to keep, or says why there is none. */
#pragma once

#include "core/case/case.h"

void report_trajectory_digest(struct casefile *cf, int64_t trajectory);
void report_case_digest(struct casefile *cf);
