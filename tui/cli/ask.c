#include "tui/cli/ask.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "core/base/strings.h"

bool can_ask_user(void)
{
    return isatty(STDIN_FILENO) && isatty(STDERR_FILENO);
}

bool user_agrees(const char *format, ...)
{
    va_list arguments;
    char reply[16];

    va_start(arguments, format);
    (void)vfprintf(stderr, format, arguments);
    va_end(arguments);
    (void)fputs(" [y/N] ", stderr);
    return fgets(reply, sizeof reply, stdin) &&
           is_one_of(reply, NAMES("y\n", "Y\n", "yes\n", "Yes\n"));
}
