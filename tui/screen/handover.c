#include "tui/screen/handover.h"

#include <errno.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/spawn.h"
#include "tui/screen/terminal.h"

bool handover_clipboard(struct bytes text, struct error *err)
{
    size_t size = sodium_base64_encoded_len(text.size, sodium_base64_VARIANT_ORIGINAL);
    char *encoded = malloc(size);

    if (!encoded)
        return fail_memory(err);
    sodium_bin2base64(encoded, size, (const unsigned char *)text.data, text.size,
                      sodium_base64_VARIANT_ORIGINAL);

    bool ok = printf("\033]52;c;%s\a", encoded) > 0 && fflush(stdout) == 0;

    free(encoded);
    return ok || fail_errno(err, "cannot write to the terminal");
}

/* Returns 0 or an errno. */
static int run_pager(int input, int *status)
{
    const char *const argv[] = {"/bin/sh", "-c", "eval \"${PAGER:-less}\"", NULL};
    pid_t pid;
    int failure = spawn_program(argv, (struct spawn_streams){input, -1, -1}, &pid);

    while (!failure && waitpid(pid, status, 0) < 0)
        failure = errno == EINTR ? 0 : errno;
    return failure;
}

static bool page_file(int file, struct error *err)
{
    int status = 0;

    terminal_lend();

    int failure = run_pager(file, &status);

    terminal_reclaim();
    errno = failure;
    if (failure)
        return fail_errno(err, "cannot run the pager");
    if (WIFEXITED(status) && WEXITSTATUS(status) != 0)
        return fail(err, "the pager exited with status %d; check $PAGER", WEXITSTATUS(status));
    return true;
}

bool handover_pager(struct bytes text, struct error *err)
{
    int file = memfd_create("pane", MFD_CLOEXEC);
    bool ok = file >= 0 && pwrite(file, text.data, text.size, 0) == (ssize_t)text.size
                  ? page_file(file, err)
                  : fail_errno(err, "cannot hold the text for the pager");

    if (file >= 0)
        close(file);
    return ok;
}
