#pragma once

#include "core/base/common.h"

#define SPAWN_MOST_DESCRIPTORS 10

/*
 * For a forked child that is to inherit nothing by accident: gives it these descriptors as 0, 1, 2
 * and so on, where -1 leaves one closed, closes all others at its exec, and resets every signal.
 * Sets errno on failure.
 */
MUST_USE bool spawn_tidy(const int *descriptors, int count);

/*
 * For a forked child that runs on without an exec: closes every descriptor but the standard streams
 * and these two, which may be the same. False, with errno set, if some may still be open.
 */
bool spawn_keep_only(int one, int other);
