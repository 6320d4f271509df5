/* What a job asks of the runner in its sandbox, over a stream socket, and what it hears back. */
#pragma once

#include <sys/types.h>

#include "core/base/buf.h"
#include "core/replay/action.h"

/* Of one command's output, and of a file that is read to be shown or edited. */
#define OUTPUT_LIMIT MIB
#define FILE_SIZE_LIMIT (16 * MIB)

enum errand_kind {
    ERRAND_KEEP_SHELL, /* starts the shell of KEEPS_SHELL, unless it is running */
    ERRAND_RUN,
    ERRAND_READ,
    ERRAND_WRITE,
    ERRAND_REMOVE,
};

/* Both ends are the same program, so numbers go as they lie in memory. */
struct errand {
    struct {
        enum errand_kind kind;
        enum shell_memory memory;
        bool in_background;
        int64_t patience_ns;
    } head;
    struct bytes cwd, path, text; /* each followed by a NUL once received */
};

/* The runner's first answer comes unasked. If it has an error, the output says why. */
struct answer {
    struct {
        pid_t runner;
        int error; /* errno, if the errand could not be done */
        bool lacks_folder;
        bool timed_out;
        bool has_shell; /* the kept shell is running */
        int exit_code;
        size_t dropped; /* bytes of output past the limit */
    } head;
    struct buf output;
    struct buf cwd; /* where the shell ended, if it said */
};

/* These return false if the other end has gone or memory ran out. */
MUST_USE bool errand_send(int socket, const struct errand *errand);
MUST_USE bool errand_receive(int socket, struct errand *errand, struct arena *arena);
MUST_USE bool answer_send(int socket, const struct answer *answer);
MUST_USE bool answer_receive(int socket, struct answer *answer);

void answer_free(struct answer *answer);
