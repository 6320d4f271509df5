#include "tui/record/container.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <jansson.h>

#include "core/base/buf.h"
#include "core/base/spawn.h"
#include "core/base/strings.h"

enum {
    MOST_WORDS = 8,
    PATIENCE_MS = 10000,
    ANSWER_MAX = 1024 * 1024,
    QUOTED_MAX = 200,
};

/* Given the name after these words, each prints a JSON object that holds the pid. */
static const struct runtime {
    const char *program;
    const char *words[MOST_WORDS];
    const char *member;
} runtimes[] = {
    {"docker", {"container", "inspect", "--format", "{{json .State}}"}, "Pid"},
    {"podman", {"container", "inspect", "--format", "{{json .State}}"}, "Pid"},
    {"runc", {"state"}, "pid"},
};

/* Returns 0 or an errno. */
static int spawn(const struct runtime *runtime, const char *name, int output, pid_t *client)
{
    const char *argv[MOST_WORDS + 3] = {runtime->program};
    size_t count = 0;

    for (; count < MOST_WORDS && runtime->words[count]; count++)
        argv[1 + count] = runtime->words[count];
    argv[1 + count] = name;
    return spawn_program(argv, (struct spawn_streams){-1, output, output}, client);
}

/* False if the client falls silent, or never stops. */
static bool read_answer(int input, struct buf *answer)
{
    struct pollfd wait = {.fd = input, .events = POLLIN};
    char piece[PIPE_BUF];

    while (answer->size < ANSWER_MAX && !answer->failed && poll(&wait, 1, PATIENCE_MS) > 0) {
        ssize_t size = read(input, piece, sizeof piece);

        if (size <= 0)
            return true;
        buf_add(answer, piece, (size_t)size);
    }
    return false;
}

/* Warnings may come before the object, or after it. */
static bool parse_answer(const struct runtime *runtime, const char *answer, pid_t *pid,
                         struct error *err)
{
    const char *start = strchr(answer, '{');
    json_t *state = start ? json_loads(start, JSON_DISABLE_EOF_CHECK, NULL) : NULL;
    const json_t *member = json_object_get(state, runtime->member);
    bool known = json_is_integer(member);
    json_int_t number = json_integer_value(member);

    json_decref(state);
    answer += strspn(answer, "\n");
    if (!known)
        return fail(err, "%.*s", (int)MIN(strcspn(answer, "\n"), QUOTED_MAX), answer);
    if (number <= 0 || number > INT_MAX)
        return fail(err, "it is not running");
    *pid = (pid_t)number;
    return true;
}

static bool ask(const struct runtime *runtime, const char *name, pid_t *pid, struct error *err)
{
    struct buf answer = {0};
    pid_t client = 0;
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail_errno(err, "cannot make a pipe");

    int error = spawn(runtime, name, ends[1], &client);

    close(ends[1]);

    bool ok = !error || fail(err, "cannot be run (%s)", strerror(error));

    if (ok && !read_answer(ends[0], &answer)) {
        kill(client, SIGKILL);
        ok = fail(err, "gave no answer");
    }
    close(ends[0]);
    if (!error)
        TEMP_FAILURE_RETRY(waitpid(client, NULL, 0));
    ok = ok && parse_answer(runtime, buf_text(&answer), pid, err);
    buf_free(&answer);
    return ok;
}

/* What follows "RUNTIME:", all of a name that has no such start, or NULL for another runtime's. */
static const char *name_for(const struct runtime *runtime, const char *name)
{
    const char *colon = strchr(name, ':');
    size_t size = strlen(runtime->program);

    if (!colon)
        return name;
    return colon == name + size && starts_with(name, runtime->program) ? colon + 1 : NULL;
}

bool container_find(const char *name, pid_t *pid, struct error *err)
{
    struct buf answers = {0};
    bool found = false;

    for (size_t i = 0; !found && i < COUNT_OF(runtimes); i++) {
        const char *own_name = name_for(&runtimes[i], name);

        if (!own_name || !*own_name || *own_name == '-')
            continue;
        found = ask(&runtimes[i], own_name, pid, err);
        if (!found)
            buf_printf(&answers, "%s%s: %s", answers.size ? "; " : "", runtimes[i].program,
                       err->text);
    }
    if (!found)
        error_set(err, "found no running container '%s': %s", name,
                  answers.size ? buf_text(&answers)
                               : "give NAME, docker:NAME, podman:NAME or runc:NAME");
    buf_free(&answers);
    return found;
}
