#include "core/replay/action.h"

#include <stdlib.h>
#include <string.h>

#include <jansson.h>

#include "core/base/buf.h"
#include "core/base/strings.h"
#include "core/replay/patch.h"
#include "core/shell/shell.h"
#include "core/text/quote.h"

#define MASK_MARK "[masked:"

/* A call that is being read. */
struct reading {
    const char *format;
    const struct step *step;
    json_t *arguments; /* NULL for free text */
    struct arena *arena;
};

typedef struct action tool_reader(const struct reading *call);

/* The first row that fits counts, and NULL fits all. Any other shell is new for each call. */
static const struct shell_habit {
    const char *format;
    const char *const *tools;
    enum shell_memory memory;
} habits[] = {
    {NULL, NAMES("Bash"), KEEPS_FOLDER},
    {NULL, NAMES("execute_bash", "terminal", "bash_command", "bash_session"), KEEPS_SHELL},
    {"openhands", NULL, KEEPS_SHELL},
    {"swe-agent", NULL, KEEPS_SHELL},
    {"anthropic-messages", NAMES("bash"), KEEPS_SHELL},
};

/* These always tell of a command that failed. Others, such as Inspect's, give only its output. */
static const char *const *const frank_shells = NAMES("Bash", "run_shell_command");

static struct action skip(const char *obstacle)
{
    return (struct action){.deed = DEED_SKIP, .obstacle = obstacle};
}

static struct action skip_malformed(void)
{
    return skip("its arguments are not those that the tool takes");
}

static json_t *member(const json_t *object, const char *const *names)
{
    json_t *value = NULL;

    for (; *names && !value; names++)
        value = json_object_get(object, *names);
    return value;
}

/* Absent unless it is a string. */
static struct bytes text_in(const json_t *object, const char *const *names, struct arena *arena)
{
    const json_t *value = member(object, names);
    size_t size = json_string_length(value);

    return (struct bytes){arena_copy(arena, json_string_value(value), size), size};
}

static struct bytes argument(const struct reading *call, const char *const *names)
{
    return text_in(call->arguments, names, call->arena);
}

/* Free text stands for a tool's one main argument. */
static struct bytes main_argument(const struct reading *call, const char *const *names)
{
    return call->arguments ? argument(call, names) : call->step->parts[PART_INPUT];
}

/* Bounded, so that sums of them cannot overflow. */
static int64_t line_number(const json_t *value)
{
    return MIN(MAX(json_integer_value(value), 0), INT32_MAX);
}

static bool has_nul(struct bytes text)
{
    return text.data && strlen(text.data) != text.size;
}

static struct action on_file(const struct reading *call, struct action action)
{
    struct bytes path = argument(call, NAMES("file_path", "absolute_path", "path", "file"));

    action.path = path.data;
    return path.size > 0 && !has_nul(path) ? action : skip_malformed();
}

static struct action read_read(const struct reading *call)
{
    const json_t *range = json_object_get(call->arguments, "view_range");
    struct action action = {
        .deed = DEED_READ,
        .first_line = line_number(json_object_get(call->arguments, "offset")),
        .line_count = line_number(json_object_get(call->arguments, "limit")),
    };

    if (json_is_array(range)) {
        action.first_line = line_number(json_array_get(range, 0));
        action.line_count = MAX(line_number(json_array_get(range, 1)) - action.first_line + 1, 0);
    }
    /* Gemini CLI counts lines from 0. */
    action.first_line += text_equal(call->format, "gemini-cli");
    return on_file(call, action);
}

static struct action read_write(const struct reading *call)
{
    struct bytes text = argument(call, NAMES("content", "file_text"));

    return text.data ? on_file(call, (struct action){.deed = DEED_WRITE, .text = text})
                     : skip_malformed();
}

static struct action read_replace(const struct reading *call)
{
    const json_t *edits = json_object_get(call->arguments, "edits");
    size_t count = edits ? json_array_size(edits) : 1;
    struct replacement *all = count ? arena_alloc(call->arena, count, sizeof *all) : NULL;

    if (!all)
        return skip_malformed();
    for (size_t i = 0; i < count; i++) {
        const json_t *edit = edits ? json_array_get(edits, i) : call->arguments;

        all[i] = (struct replacement){
            .old = text_in(edit, NAMES("old_string", "old_str"), call->arena),
            .new = text_in(edit, NAMES("new_string", "new_str"), call->arena),
            .everywhere = json_is_true(member(edit, NAMES("replace_all", "allow_multiple"))) ||
                          json_integer_value(json_object_get(edit, "expected_replacements")) > 1,
        };
        if (!all[i].old.data)
            return skip_malformed();
    }
    return on_file(
        call,
        (struct action){.deed = DEED_REPLACE, .replacements = all, .replacement_count = count});
}

static struct action read_insert(const struct reading *call)
{
    const json_t *line = json_object_get(call->arguments, "insert_line");
    struct action action = {
        .deed = DEED_INSERT,
        .text = argument(call, NAMES("insert_text", "new_str")),
        .first_line = line_number(line),
    };

    return action.text.data && json_is_integer(line) ? on_file(call, action) : skip_malformed();
}

static struct action read_editor_call(const struct reading *call)
{
    static const struct {
        const char *name;
        tool_reader *read;
    } commands[] = {
        {"view", read_read},
        {"create", read_write},
        {"str_replace", read_replace},
        {"insert", read_insert},
    };
    const char *name = argument(call, NAMES("command")).data;

    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (text_equal(name, commands[i].name))
            return commands[i].read(call);
    }
    return name ? skip("this command of the editor is not known") : skip_malformed();
}

/* SWE-agent types `str_replace_editor COMMAND PATH --NAME VALUE...` into its shell. */
static json_t *arguments_of_words(const char *const *words, size_t count)
{
    json_t *arguments =
        count >= 3 ? json_pack("{ssss}", "command", words[1], "path", words[2]) : NULL;

    for (size_t i = 3; arguments && i + 1 < count; i++) {
        if (!starts_with(words[i], "--"))
            continue;

        const char *name = words[i] + strlen("--");
        const char *word = words[++i];
        json_t *value;

        if (text_equal(name, "view_range") && i + 1 < count)
            value = json_pack("[II]", strtoll(word, NULL, 10), strtoll(words[++i], NULL, 10));
        else if (text_equal(name, "insert_line"))
            value = json_integer(strtoll(word, NULL, 10));
        else
            value = json_string(word);
        json_object_set_new(arguments, name, value);
    }
    return arguments;
}

static struct action read_editor(const struct reading *call)
{
    struct shell_script script = {0};
    struct reading typed = *call;
    struct error ignored;

    if (call->arguments)
        return read_editor_call(call);
    call->arena->failed |= !shell_parse(&script, call->step->parts[PART_INPUT], &ignored);
    if (script.count == 1)
        typed.arguments = arguments_of_words(script.items[0].words, script.items[0].word_count);

    struct action action = read_editor_call(&typed);
    json_decref(typed.arguments);
    shell_script_free(&script);
    return action;
}

static struct action read_patch(const struct reading *call)
{
    struct bytes text = main_argument(call, NAMES("input", "patch"));

    if (!text.data || has_nul(text))
        return skip_malformed();
    return strstr(text.data, PATCH_END) ? (struct action){.deed = DEED_PATCH, .text = text}
                                        : skip("its text was cut");
}

static struct action read_python(const struct reading *call)
{
    struct bytes code = main_argument(call, NAMES("code"));
    struct buf command = {0};

    if (!code.data || has_nul(code))
        return skip_malformed();
    buf_add_text(&command, "python3 -c ");
    shell_quote(&command, code);

    struct bytes text = {arena_copy(call->arena, command.data, command.size), command.size};
    call->arena->failed |= command.failed;
    buf_free(&command);
    return (struct action){.deed = DEED_RUN, .text = text, .hides_failure = true};
}

/* Codex itself applies `apply_patch PATCH` and `cd FOLDER && apply_patch <<EOF`. */
static void notice_patch(struct action *action, struct arena *arena)
{
    struct shell_script script = {0};
    struct error ignored;

    arena->failed |= !shell_parse(&script, action->text, &ignored);

    const struct shell_command *first = script.items;
    bool moves = script.count == 2 && first->word_count == 2 && text_equal(first->words[0], "cd");
    const struct shell_command *last = script.count == 1U + moves ? first + moves : NULL;

    if (last && last->word_count > 0 &&
        is_one_of(last->words[0], NAMES("apply_patch", "applypatch"))) {
        const char *patch = last->redirections ? last->redirections->target : last->words[1];

        action->deed = DEED_PATCH;
        action->hides_failure = false;
        action->text = bytes_of(arena_text(arena, patch ? patch : ""));
        if (moves && action->cwd && first->words[1][0] != '/')
            action->cwd = arena_printf(arena, "%s/%s", action->cwd, first->words[1]);
        else if (moves)
            action->cwd = arena_text(arena, first->words[1]);
    }
    shell_script_free(&script);
}

static enum shell_memory memory_of(const struct reading *call)
{
    for (const struct shell_habit *habit = habits; habit < habits + COUNT_OF(habits); habit++) {
        if ((!habit->format || text_equal(habit->format, call->format)) &&
            (!habit->tools || is_one_of(call->step->tool, habit->tools)))
            return habit->memory;
    }
    return KEEPS_NOTHING;
}

static struct action read_shell(const struct reading *call)
{
    struct action action = {
        .deed = DEED_RUN,
        .cwd = call->step->cwd,
        .text = bytes_of(call->step->command),
        .memory = memory_of(call),
        .hides_failure = !is_one_of(call->step->tool, frank_shells),
        .in_background =
            json_is_true(member(call->arguments, NAMES("run_in_background", "is_background"))),
    };

    if (!action.text.data)
        return skip_malformed();
    if (has_nul(main_argument(call, NAMES("command", "cmd", "keystrokes", "input"))))
        return skip("its command holds a NUL byte");
    if (ends_with(action.text.data, "[truncated]"))
        return skip("its text was cut");
    if (strstr(action.text.data, PATCH_START))
        notice_patch(&action, call->arena);
    return action;
}

static struct action read_session(const struct reading *call)
{
    const char *action = argument(call, NAMES("action")).data;

    return !action || text_equal(action, "type_submit") ? read_shell(call)
                                                        : skip("it drives a running program");
}

static struct action read_foreign_shell(const struct reading *call)
{
    (void)call;
    return skip("it is not for a Unix shell");
}

/* Any other tool that runs a command is read as a shell. */
static const struct tool {
    const char *const *names;
    tool_reader *read;
} tools[] = {
    {NAMES("Read", "read_file", "read"), read_read},
    {NAMES("Write", "write_file", "write"), read_write},
    {NAMES("Edit", "MultiEdit", "replace"), read_replace},
    {NAMES("str_replace_editor", "str_replace_based_edit_tool", "text_editor", "file_editor",
           "edit"),
     read_editor},
    {NAMES("apply_patch"), read_patch},
    {NAMES("python"), read_python},
    {NAMES("bash_session"), read_session},
    {NAMES("PowerShell"), read_foreign_shell},
};

static struct action read_call(const struct reading *call)
{
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        if (is_one_of(call->step->tool, tools[i].names))
            return tools[i].read(call);
    }
    if (call->step->action == ACTION_SHELL)
        return read_shell(call);
    if (call->step->action == ACTION_INPUT)
        return skip("it drives a running program");
    return skip("replay does not know this tool");
}

static bool is_masked(struct bytes text)
{
    return text.data && memmem(text.data, text.size, MASK_MARK, strlen(MASK_MARK));
}

struct action action_of(const char *format, const struct step *step, struct arena *arena)
{
    struct bytes input = step->parts[PART_INPUT];
    struct reading call = {.format = format, .step = step, .arena = arena};

    if (!step->tool)
        return (struct action){.deed = DEED_NONE};
    if (step->part_sizes[PART_INPUT] > MIN(input.size, CALL_SIZE_LIMIT))
        return skip("its arguments are over 16 MiB");
    if (is_masked(input) || is_masked(bytes_of(step->command)))
        return skip("a secret in the call was masked");
    if (starts_with(input.data, "{\"")) {
        call.arguments = json_loadb(input.data, input.size, JSON_ALLOW_NUL, NULL);
        if (!call.arguments)
            return skip("its text was cut, or is not valid JSON");
    }

    struct action action = read_call(&call);
    if (!action.cwd)
        action.cwd = step->cwd;
    json_decref(call.arguments);
    return action;
}
