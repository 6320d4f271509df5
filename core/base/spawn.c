#include "core/base/spawn.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <unistd.h>

int spawn_program(const char *const *argv, struct spawn_streams streams, pid_t *pid)
{
    const int given[] = {streams.input, streams.output, streams.errors};
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);

    if (error)
        return error;
    for (int stream = STDIN_FILENO; !error && stream <= STDERR_FILENO; stream++) {
        if (given[stream] >= 0)
            error = posix_spawn_file_actions_adddup2(&actions, given[stream], stream);
    }
    if (!error)
        error = posix_spawnp(pid, argv[0], &actions, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

bool spawn_renumber(const int *descriptors, int count)
{
    int copies[SPAWN_MOST_DESCRIPTORS];

    /* Out of the way first, since one may have the number that another is to get. */
    for (int i = 0; i < count; i++) {
        copies[i] = descriptors[i] < 0 ? -1 : fcntl(descriptors[i], F_DUPFD, count);
        if (copies[i] < 0 && descriptors[i] >= 0)
            return false;
    }
    if (close_range(0, ~0U, CLOSE_RANGE_CLOEXEC) != 0)
        return false;
    for (int i = 0; i < count; i++) {
        if (copies[i] >= 0 && dup2(copies[i], i) < 0)
            return false;
    }
    return true;
}

bool spawn_tidy(const int *descriptors, int count)
{
    sigset_t none;

    if (!spawn_renumber(descriptors, count))
        return false;
    for (int number = 1; number < NSIG; number++)
        (void)signal(number, SIG_DFL);
    sigemptyset(&none);
    return sigprocmask(SIG_SETMASK, &none, NULL) == 0;
}

bool spawn_keep_only(int one, int other)
{
    const int kept[] = {MIN(one, other), MAX(one, other)};
    int next = STDERR_FILENO + 1;
    bool ok = true;

    for (size_t i = 0; i < COUNT_OF(kept); i++) {
        if (kept[i] > next && close_range((unsigned)next, (unsigned)kept[i] - 1, 0) != 0)
            ok = false;
        next = MAX(next, kept[i] + 1);
    }
    closefrom(next);
    return ok;
}
