/* The host's side of the entry. */
#include "bpf/sandbox/entry.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/parcel.h"
#include "core/base/spawn.h"

struct entry {
    int line;
    int far_end; /* until the launcher has it */
    int log;     /* what the launcher and the entry print */
    pid_t command;
    bool hung_up;
    bool has_ended;
    int status;
};

bool entry_open(struct sandbox *sandbox, struct error *err)
{
    struct entry *entry = arena_alloc(&sandbox->arena, 1, sizeof *entry);
    const int on = 1;
    int ends[2];

    if (!entry)
        return fail_memory(err);
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return fail_errno(err, "cannot make a socket");
    *entry = (struct entry){
        .line = ends[0], .far_end = ends[1], .log = memfd_create("sysalibi-log", MFD_CLOEXEC)};
    sandbox->entry = entry;
    return (entry->log >= 0 &&
            setsockopt(entry->line, SOL_SOCKET, SO_PASSCRED, &on, sizeof on) == 0) ||
           fail_errno(err, "cannot set up a line to it");
}

/* Blocks every signal, so that one meant for the command cannot end the launcher instead. */
static void take_signals(struct entry_brief *brief)
{
    sigset_t all;

    sigemptyset(&brief->ignored);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;

        if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
            sigaddset(&brief->ignored, number);
    }
    (void)signal(SIGCHLD, SIG_DFL);
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &brief->blocked);
}

/* A file in memory keeps the environment, and its secrets, off the disk. -1 on failure. */
static int write_brief(const struct sandbox *sandbox, bool joins_capture)
{
    struct entry_brief brief = {.uid = getuid(),
                                .gid = getgid(),
                                .joins_capture = joins_capture,
                                .leaves_session = sandbox->plan.kind->leaves_session};
    struct buf strings = {0};
    int file = memfd_create("sysalibi-brief", MFD_CLOEXEC);

    take_signals(&brief);
    brief.argument_count = pack_words(&strings, (const char *const *)sandbox->plan.argv);
    brief.variable_count = pack_words(&strings, (const char *const *)sandbox->environment);

    bool ok = file >= 0 && !strings.failed && write(file, &brief, sizeof brief) == sizeof brief &&
              write(file, strings.data, strings.size) == (ssize_t)strings.size;

    buf_free(&strings);
    return ok ? file : -1;
}

bool entry_hand_over(const struct sandbox *sandbox, const struct capture *capture,
                     struct error *err)
{
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    int brief = write_brief(sandbox, capture != NULL);
    const int descriptors[ENTRY_DESCRIPTOR_END] = {
        [STDIN_FILENO] = nothing,
        [STDOUT_FILENO] = sandbox->entry->log,
        [STDERR_FILENO] = sandbox->entry->log,
        [ENTRY_LINE] = sandbox->entry->far_end,
        [ENTRY_BRIEF] = brief,
        [ENTRY_CAPTURE] = capture ? capture_join_descriptor(capture) : nothing,
        [ENTRY_STDIN] = STDIN_FILENO,
        [ENTRY_STDOUT] = STDOUT_FILENO,
        [ENTRY_STDERR] = STDERR_FILENO,
    };

    return (nothing >= 0 && brief >= 0 && spawn_renumber(descriptors, ENTRY_DESCRIPTOR_END)) ||
           fail_errno(err, "cannot hand the command over");
}

static bool fail_as_logged(const struct entry *entry, struct error *err)
{
    char log[sizeof err->text];
    ssize_t size = pread(entry->log, log, sizeof log, 0);

    while (size > 0 && log[size - 1] == '\n')
        size--;
    return size > 0 ? fail(err, "%.*s", (int)size, log) : fail(err, "it ended without a reason");
}

bool entry_await(struct sandbox *sandbox, struct error *err)
{
    struct entry *entry = sandbox->entry;
    struct entry_news news;
    pid_t sender;

    close(entry->far_end);
    entry->far_end = -1;
    if (TEMP_FAILURE_RETRY(parcel_receive_signed(entry->line, &news, sizeof news, &sender)) !=
            sizeof news ||
        sender < 0)
        return fail_as_logged(entry, err);
    entry->command = sender;
    return true;
}

pid_t entry_command(const struct entry *entry)
{
    return entry->command;
}

void entry_signal(const struct entry *entry, int number, bool to_group)
{
    const struct entry_order order = {number, to_group};

    send(entry->line, &order, sizeof order, MSG_NOSIGNAL | MSG_DONTWAIT);
}

int entry_descriptor(const struct entry *entry)
{
    return entry && !entry->hung_up ? entry->line : -1;
}

bool entry_take_status(struct entry *entry, int *status)
{
    struct entry_news news;
    ssize_t size;

    /* An order that was never read gives one ECONNRESET, with the news still behind it. */
    do
        size = recv(entry->line, &news, sizeof news, MSG_DONTWAIT);
    while (size < 0 && errno == ECONNRESET);
    entry->hung_up |= size == 0;
    if (size != sizeof news)
        return false;
    *status = entry->status = news.status;
    entry->has_ended = WIFEXITED(news.status) || WIFSIGNALED(news.status);
    return true;
}

bool entry_outcome(struct sandbox *sandbox, int *status, struct error *err)
{
    struct entry *entry = sandbox->entry;

    while (entry_take_status(entry, status))
        continue;
    if (!entry->has_ended)
        return fail_as_logged(entry, err);
    *status = entry->status;
    return true;
}

void entry_close(struct entry *entry)
{
    if (!entry)
        return;
    close(entry->line);
    if (entry->far_end >= 0)
        close(entry->far_end);
    if (entry->log >= 0)
        close(entry->log);
}
