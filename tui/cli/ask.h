/* Asking before something that cannot be undone. */
#pragma once

#include "core/base/common.h"

bool can_ask_user(void);

/* Prints the question on stderr. Only a yes is true. */
bool user_agrees(const char *format, ...) PRINTF_LIKE(1, 2);
