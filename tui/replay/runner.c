#include "tui/replay/runner.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/strings.h"
#include "tui/replay/shells.h"

#define READ_SIZE (64 * KIB)

/* Opening a named pipe must not wait. */
#define OPEN_FLAGS (O_NONBLOCK | O_NOCTTY | O_CLOEXEC)

/* Takes over the descriptor. */
static bool list_folder(int descriptor, struct buf *out)
{
    DIR *folder = fdopendir(descriptor);

    if (!folder) {
        close(descriptor);
        return false;
    }
    for (const struct dirent *entry; out->size < OUTPUT_LIMIT && (entry = readdir(folder));) {
        if (!is_one_of(entry->d_name, NAMES(".", "..")))
            buf_printf(out, "%s\n", entry->d_name);
    }
    closedir(folder);
    return true;
}

static bool read_file(const char *path, struct buf *out)
{
    int file = open(path, O_RDONLY | OPEN_FLAGS);
    char piece[READ_SIZE];
    ssize_t got = 0;

    if (file < 0)
        return false;
    while (out->size <= FILE_SIZE_LIMIT && (got = read(file, piece, sizeof piece)) > 0 &&
           !out->failed)
        buf_add(out, piece, (size_t)got);
    if (got < 0 && errno == EISDIR)
        return list_folder(file, out);

    int error = got > 0 ? EFBIG : errno;
    close(file);
    errno = error;
    return got == 0;
}

/* From the deepest up, so that no attempt is recorded on a folder that exists. */
static bool make_folders_above(char *path)
{
    char *slash = strrchr(path, '/');

    if (!slash || slash == path)
        return true;
    *slash = '\0';

    bool made = access(path, F_OK) == 0 || (make_folders_above(path) && mkdir(path, 0777) == 0);
    *slash = '/';
    return made;
}

static bool write_file(const char *path, struct bytes text)
{
    char copy[PATH_MAX];

    errno = ENAMETOOLONG;
    if (!memccpy(copy, path, '\0', sizeof copy) || !make_folders_above(copy))
        return false;

    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | OPEN_FLAGS, 0666);
    if (file < 0)
        return false;
    /* Not write_all, which would wait for ever on a named pipe that is full. */
    for (ssize_t put; text.size > 0 && (put = write(file, text.data, text.size)) > 0;)
        text = (struct bytes){text.data + put, text.size - (size_t)put};

    int error = errno;
    close(file);
    errno = error;
    return text.size == 0;
}

static bool do_errand(struct shells *shells, const struct errand *errand, struct answer *answer)
{
    bool needs_folder = errand->head.memory == KEEPS_SHELL ? !shells->kept.pid
                                                           : !starts_with(errand->path.data, "/");

    answer->head.lacks_folder = needs_folder && chdir(errand->cwd.data) != 0;
    if (answer->head.lacks_folder)
        return false;
    switch (errand->head.kind) {
    case ERRAND_KEEP_SHELL:
        return shells->kept.pid || shells_run(shells, errand, answer);
    case ERRAND_RUN:
        return shells_run(shells, errand, answer);
    case ERRAND_READ:
        return read_file(errand->path.data, &answer->output);
    case ERRAND_WRITE:
        return write_file(errand->path.data, errand->text);
    case ERRAND_REMOVE:
        return unlink(errand->path.data) == 0;
    }
    return false;
}

static bool serve_one(int socket, struct shells *shells)
{
    struct arena arena = {0};
    struct errand errand;
    struct answer answer = {0};
    bool ok = errand_receive(socket, &errand, &arena);

    shells_reap(shells);
    if (ok && !do_errand(shells, &errand, &answer))
        answer.head.error = errno ? errno : EIO;
    answer.head.has_shell = shells->kept.pid != 0;
    ok = ok && answer_send(socket, &answer);
    answer_free(&answer);
    arena_free(&arena);
    return ok;
}

void runner_run(int socket, const struct capture *capture, const struct limits *limits,
                const struct jail_plan *plan)
{
    struct shells shells = {.home = plan->home_at};
    struct answer greeting = {.head.runner = getpid()};
    struct error err;

    prctl(PR_SET_NAME, "sysalibi-runner");
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (!capture_join(capture, &err) || !limits_join(limits, &err) ||
        !jail_enter(plan, socket, &err)) {
        greeting.head.error = EPERM;
        buf_add_text(&greeting.output, err.text);
    }
    if (answer_send(socket, &greeting) && !greeting.head.error) {
        while (serve_one(socket, &shells))
            continue;
    }
    answer_free(&greeting);
}
