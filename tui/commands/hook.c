/* A harness blocks a call, or shows the model an error, if its hook fails or prints anything. */
#include <limits.h>
#include <poll.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/strings.h"
#include "importers/declarations.h"
#include "tui/cli/output.h"
#include "tui/commands/commands.h"
#include "tui/declare/channel.h"
#include "tui/declare/settings.h"

#define PAYLOAD_WAIT_NS NS_PER_SECOND
#define READ_SIZE MIB
#define EXIT_BLOCKS_THE_CALL 2
#define DEFAULT_TOOL "shell"

static bool is_whole(const struct buf *payload)
{
    size_t end = payload->size;

    while (end > 0 && scan_space((struct bytes){payload->data + end - 1, 1}) == 1)
        end--;
    return end > 0 && payload->data[end - 1] == '}' &&
           scan_value(buf_bytes(payload), NULL).status != SCAN_UNFINISHED;
}

/* Stops at the end of the object or at the deadline, since a harness may leave the pipe open. */
static void read_payload(struct buf *payload)
{
    int64_t deadline_ns = clock_steady_ns() + PAYLOAD_WAIT_NS;
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};

    while (!is_whole(payload) && payload->size <= CHANNEL_BODY_LIMIT) {
        int64_t left_ns = deadline_ns - clock_steady_ns();
        char *room = buf_reserve(payload, READ_SIZE);

        if (!room || left_ns <= 0 || poll(&input, 1, (int)(left_ns / NS_PER_MS)) <= 0)
            return;

        ssize_t size = read(STDIN_FILENO, room, READ_SIZE);
        if (size <= 0)
            return;
        buf_resize(payload, payload->size + (size_t)size);
    }
}

static void put_call(json_t **payload, const struct invocation *call)
{
    const char *tool = flag_value(call, "tool");
    json_t *input = json_object();
    char folder[PATH_MAX];

    if (flag_given(call, "command"))
        json_put(&input, "command", json_of_text(flag_value(call, "command")));
    if (flag_given(call, "path"))
        json_put(&input, "path", json_of_text(flag_value(call, "path")));
    json_put(payload, "tool_name", json_of_text(tool ? tool : DEFAULT_TOOL));
    json_put(payload, "tool_input", input);
    json_put(payload, "cwd", json_of_text(getcwd(folder, sizeof folder)));
}

static void put_result(json_t **payload, const struct invocation *call)
{
    struct error ignored;
    int64_t code = -1;

    if (flag_number(call, "exit-code", 0, INT32_MAX, &code, &ignored) && code >= 0)
        json_put(payload, "exit_code", json_integer(code));
    json_put(payload, "tool_response", json_of_text(flag_value(call, "result")));
}

static int append_json(const char *text, size_t size, void *out)
{
    buf_add(out, text, size);
    return 0;
}

static void write_plain_payload(struct buf *out, const struct invocation *call)
{
    const char *event = call->operands[0];
    json_t *payload = json_object();

    json_put(&payload, "hook_event_name", json_of_text(event));
    json_put(&payload, "tool_use_id", json_of_text(flag_value(call, "id")));
    if (text_equal(event, PLAIN_BEGIN))
        put_call(&payload, call);
    else
        put_result(&payload, call);
    out->failed |= !payload || json_dump_callback(payload, append_json, out, JSON_COMPACT) != 0;
    json_decref(payload);
}

static int run_hook(const struct invocation *call)
{
    int64_t time_ns = clock_wall_ns();
    struct buf payload = {0};
    struct error err;

    if (flag_given(call, "settings"))
        return settings_print(flag_value(call, "settings"), &err) ? EXIT_DONE
                                                                  : report_failure(&err);
    if (call->operand_count > 0)
        write_plain_payload(&payload, call);
    else
        read_payload(&payload);

    bool is_refused = payload.size > 0 && !payload.failed &&
                      channel_send(TOPIC_HOOK, time_ns, buf_bytes(&payload)) == DELIVERY_REFUSED;

    buf_free(&payload);
    if (is_refused)
        report_note(REFUSAL);
    return is_refused ? EXIT_BLOCKS_THE_CALL : EXIT_DONE;
}

static const struct flag flags[] = {
    {"settings", "HARNESS", "print the settings for claude, codex or gemini"},
    {"id", "ID", "pair an end with its begin, where calls overlap"},
    {"tool", "NAME", "begin: the tool (default: " DEFAULT_TOOL ")"},
    {"command", "TEXT", "begin: the shell command that it runs"},
    {"path", "FILE", "begin: the file that it names"},
    {"exit-code", "N", "end: how it ended"},
    {"result", "TEXT", "end: what it returned"},
    {0},
};

const struct command hook_command = {
    .name = "hook",
    .operands = "[begin|end]",
    .summary = "declare a step to the recorder, from a harness's hook",
    .examples = "sysalibi hook --settings claude\n"
                "sysalibi hook begin --command 'make test'\n"
                "sysalibi hook end --exit-code 2\n",
    .flags = flags,
    .most_operands = ANY_NUMBER,
    .ignores_bad_usage = true,
    .run = run_hook,
};
