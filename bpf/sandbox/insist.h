/* For a process in a sandbox, which has no caller to tell: the host shows what it prints. */
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Unless it was done, says "cannot WHAT" with errno's description, and ends the process. */
static inline void insist(bool done, const char *what)
{
    if (done)
        return;
    (void)fprintf(stderr, "cannot %s: %s\n", what, strerror(errno));
    _exit(EXIT_FAILURE);
}
