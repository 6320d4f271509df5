#pragma once

#include "core/base/common.h"

/*
 * Keeps this process and its descendants from pushing input into a terminal, where the caller's
 * shell would run it. Sets errno on failure.
 */
MUST_USE bool keyboard_protect(void);
