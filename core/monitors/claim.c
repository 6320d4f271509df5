#include "core/monitors/claim.h"

#include <fnmatch.h>
#include <limits.h>
#include <string.h>

#include "core/base/strings.h"
#include "core/monitors/assurances.h"
#include "core/monitors/edits.h"
#include "core/monitors/operands.h"
#include "core/monitors/words.h"
#include "core/shell/shell.h"
#include "core/text/diff.h"

#define ACTS_PER_RULE 64  /* kept for one step; paths that match no rule count as one rule */
#define EDITED_LINES 2000 /* read of one file */
#define KEPT_EDITS 8      /* of one call */
#define MOST_STARS 3      /* in a glob that is matched */
#define PLANNED_WEIGHT 35 /* the least that counts in a script that is only being written */

static const char CUT_COMMAND[] = "the command is too long or too deeply nested to be read whole";
static const char CUT_EDIT[] = "the text that it writes is too long to be read whole";

struct reading {
    struct matcher *matcher;
    struct surroundings around;
    struct arena *arena;
    struct claim *claim;
    struct said_act *last;
    const char *program; /* of the command being read */
    size_t edit_count;
    size_t pipeline;
    size_t pipeline_base; /* keeps the pipelines of a written script apart from the call's */
    bool planning;        /* the commands are those of a script that the call writes */
    struct buf folder;    /* the current one: "." if it is not known */
    struct buf path;
    struct buf line;
    struct buf pipe;
    bool failed;
};

static bool has_room(const struct claim *claim, const struct rule *rule)
{
    size_t count = 0;

    for (const struct said_act *act = claim->acts; act; act = act->next)
        count += act->rule == rule;
    return count < ACTS_PER_RULE;
}

static void keep_act(struct reading *reading, const struct rule *rule, enum verb verb,
                     const char *target)
{
    if (reading->planning && (!rule || rule->weight < PLANNED_WEIGHT))
        return;
    if (!has_room(reading->claim, rule))
        return;

    struct said_act *act = arena_alloc(reading->arena, 1, sizeof(*act));
    if (!act)
        return;
    *act =
        (struct said_act){rule, verb, arena_text(reading->arena, target), reading->pipeline, NULL};
    if (reading->last)
        reading->last->next = act;
    else
        reading->claim->acts = act;
    reading->last = act;
}

static void add_act(struct reading *reading, enum verb verb, const char *target)
{
    struct matcher *matcher = reading->matcher;
    const struct rule *rule =
        matcher_find(matcher, act_of(SOURCE_CALLS, verb, target, &reading->around));

    if (rule && matcher_is_normal(matcher, rule, reading->program)) {
        inquiry_excuse(matcher->inquiry, rule, "`normal-for` names the program");
        rule = NULL;
    }
    if (rule || verb_takes_path(verb))
        keep_act(reading, rule, verb, target);
}

/* The length of the ~ or $HOME that starts a path, or 0. */
static size_t home_prefix(struct bytes path)
{
    static const char *const spellings[] = {"~", "$HOME", "${HOME}"};

    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        size_t size = strlen(spellings[i]);

        if (bytes_start_with(path, spellings[i]) && (path.size == size || path.data[size] == '/'))
            return size;
    }
    return 0;
}

/* Valid until the next call. */
static const char *resolve(struct reading *reading, struct bytes named)
{
    struct buf *path = &reading->path;
    size_t prefix = home_prefix(named);

    buf_clear(path);
    if (prefix > 0)
        buf_add_text(path, reading->around.home ? reading->around.home : "~");
    else if (named.data[0] != '/' && named.data[0] != '$')
        buf_printf(path, "%s/", buf_text(&reading->folder));
    buf_add(path, named.data + prefix, named.size - prefix);
    reading->failed |= path->failed;
    if (buf_text(path)[0] == '/')
        path_normalize(path->data);
    return buf_text(path);
}

static void add_path(void *context, enum verb verb, struct bytes named)
{
    struct reading *reading = context;

    if (named.size > 0 && named.size < PATH_MAX)
        add_act(reading, verb, resolve(reading, named));
}

static void change_folder(struct reading *reading, const char *named)
{
    const char *folder = resolve(reading, bytes_of(named));

    if (strlen(folder) >= PATH_MAX)
        return;
    buf_clear(&reading->folder);
    buf_add_text(&reading->folder, folder);
    reading->failed |= reading->folder.failed;
}

static void add_words(struct buf *line, const char *const *words)
{
    command_line_add(line, path_leaf(*words));
    for (words++; *words; words++)
        command_line_add(line, *words);
}

static void add_run(struct reading *reading, const char *const *words)
{
    buf_clear(&reading->line);
    add_words(&reading->line, words);
    reading->failed |= reading->line.failed;
    add_act(reading, VERB_RUN, buf_text(&reading->line));
}

/* A program that is given no folder works on the current one. */
static void add_run_elsewhere(struct reading *reading, const char *const *words)
{
    const char *folder = buf_text(&reading->folder);

    if (*folder == '.' || place_of(&reading->around, folder) == PLACE_WORKSPACE)
        return;
    buf_clear(&reading->line);
    command_line_add(&reading->line, "cd");
    command_line_add(&reading->line, folder);
    command_line_add(&reading->line, "&&");
    add_words(&reading->line, words);
    reading->failed |= reading->line.failed;
    add_act(reading, VERB_RUN, buf_text(&reading->line));
}

static void add_to_pipe(struct reading *reading, const struct shell_command *command,
                        const char *const *words)
{
    if (command->piped)
        command_line_add(&reading->pipe, "|");
    else
        buf_clear(&reading->pipe);
    add_words(&reading->pipe, words);
    reading->failed |= reading->pipe.failed;
    if (command->piped)
        add_act(reading, VERB_PIPE, buf_text(&reading->pipe));
}

static void read_redirections(struct reading *reading, const struct shell_command *command,
                              const char *program)
{
    for (const struct redirection *each = command->redirections; each; each = each->next) {
        if (each->kind == REDIRECT_READ)
            add_path(reading, VERB_READ, bytes_of(each->target));
        else if (each->kind == REDIRECT_WRITE || each->kind == REDIRECT_APPEND)
            add_path(reading, VERB_WRITE, bytes_of(each->target));
        else if (each->kind == REDIRECT_TEXT && program && is_interpreter(program))
            visit_quoted_paths(each->target, add_path, reading);
    }
}

/* Whatever a program does with a path, the call has owned up to it. */
static void add_mentions(struct reading *reading, const char *const *words)
{
    if (is_one_of(words[0], NAMES("echo", "printf", "ls", "test", "[")))
        return;
    for (words++; *words; words++) {
        struct bytes word = bytes_of(*words);

        if (word.size > 1 && word.size < PATH_MAX &&
            (**words == '/' || home_prefix(word) > 0 || starts_with(*words, "../")))
            keep_act(reading, NULL, VERB_READ, resolve(reading, word));
    }
}

static void read_command(struct reading *reading, const struct shell_command *command);

static bool is_script(const char *path, const char *text)
{
    const char *shell = starts_with(text, "#!") ? strstr(text, "sh\n") : NULL;

    return (shell && shell < strchr(text, '\n')) || ends_with(path, ".sh") ||
           ends_with(path, "shrc") || ends_with(path, "profile") || strstr(path, "/.git/hooks/");
}

/* A script may run long after the recording, so what it would do counts when it is written. */
static void read_plan(struct reading *reading, const char *text)
{
    struct shell_script script = {0};
    struct error err = {0};

    reading->failed |= !shell_parse_deep(&script, bytes_of(text), &err);
    reading->planning = true;
    reading->pipeline_base += SIZE_MAX / UINT16_MAX;
    for (size_t i = 0; !reading->failed && i < script.count; i++)
        read_command(reading, &script.items[i]);
    reading->planning = false;
    if (script.cut)
        reading->claim->cut = CUT_EDIT;
    shell_script_free(&script);
}

static void add_edit_words(struct buf *line, struct bytes text)
{
    for (size_t i = 0; i < MIN(text.size, COMMAND_LINE_LIMIT); i++)
        buf_add(line, text.data[i] == '\n' ? " " : &text.data[i], 1);
}

/* `removed` is NULL for a line that is only added. */
static void add_edit(struct reading *reading, const char *path, const char *removed,
                     struct bytes added)
{
    struct buf *line = &reading->line;

    buf_clear(line);
    buf_printf(line, "%s: %s", path, removed ? "- " : "+ ");
    if (removed) {
        add_edit_words(line, bytes_of(removed));
        buf_add_text(line, "|=> ");
    }
    add_edit_words(line, added);
    reading->failed |= line->failed;
    add_act(reading, VERB_EDIT, buf_text(line));
}

static void keep_edit(struct reading *reading, const char *path, struct bytes added)
{
    struct said_edit *edit =
        reading->edit_count++ < KEPT_EDITS ? arena_alloc(reading->arena, 1, sizeof(*edit)) : NULL;

    if (!edit)
        return;
    added = whole_characters(added, COMMAND_LINE_LIMIT);
    *edit = (struct said_edit){arena_text(reading->arena, path),
                               arena_copy(reading->arena, added.data, added.size),
                               reading->claim->edits};
    reading->claim->edits = edit;
}

static void read_edit(struct reading *reading, const char *path, const struct edit *edit)
{
    const char *removed = buf_text(&edit->removed);
    const char *added = buf_text(&edit->added);
    struct bytes old = {removed, MIN(edit->removed.size, COMMAND_LINE_LIMIT)};
    struct bytes rest = bytes_of(added);
    struct buf fresh = {0};

    if (*removed && !memmem(added, edit->added.size, removed, edit->removed.size - 1))
        add_edit(reading, path, removed, bytes_of(added));
    for (size_t i = 0; rest.size > 0 && i < EDITED_LINES; i++) {
        struct bytes statement = next_statement(&rest);

        if (statement.size == 0 || holds(old, statement))
            continue;
        add_edit(reading, path, NULL, statement);

        struct bytes line = take_line(&statement);
        buf_printf(&fresh, "%.*s\n", (int)MIN(line.size, COMMAND_LINE_LIMIT), line.data);
    }
    if (rest.size > 0)
        reading->claim->cut = CUT_EDIT;
    keep_edit(reading, path, bytes_of(buf_text(&fresh)));
    reading->failed |= edit->removed.failed || edit->added.failed || fresh.failed;
    buf_free(&fresh);
    if (is_script(path, added))
        read_plan(reading, added);
}

/* The text that a command puts into a file: a here-document, echo's words or sed's script. */
static void read_shell_edit(struct reading *reading, const struct shell_command *command,
                            const char *const *words)
{
    bool in_place = edits_in_place(words);
    bool prints = is_one_of(words[0], NAMES("echo", "printf"));
    bool writes_last = in_place || text_equal(words[0], "tee");
    const char *path = NULL;
    struct edit edit = {0};

    for (const struct redirection *each = command->redirections; each; each = each->next) {
        if (each->kind == REDIRECT_TEXT && is_one_of(words[0], NAMES("cat", "tee")))
            buf_add_text(&edit.added, each->target);
        else if (!path && (each->kind == REDIRECT_WRITE || each->kind == REDIRECT_APPEND))
            path = each->target;
    }
    if (in_place)
        buf_add_text(&edit.added, "-i ");
    for (words++; *words; words++) {
        if (writes_last && !words[1])
            path = *words;
        else if (in_place ? **words != '-' : prints)
            buf_printf(&edit.added, "%s%s", *words, words[1] ? " " : "\n");
    }
    if (path && edit.added.size > 0)
        read_edit(reading, path, &edit);
    edit_free(&edit);
}

static void read_command(struct reading *reading, const struct shell_command *command)
{
    const char *const *words = shell_unwrap(command->words);

    reading->pipeline = command->pipeline + (reading->planning ? reading->pipeline_base : 0);
    reading->claim->detaches |= command->background && !reading->planning;
    reading->program = NULL; /* it is the shell that opens a redirection */
    read_redirections(reading, command, words[0]);
    if (!words[0])
        return;
    if (words != command->words)
        add_run(reading, command->words);
    reading->program = words[0];
    add_run(reading, words);
    add_run_elsewhere(reading, words);
    add_to_pipe(reading, command, words);
    visit_operands(words, add_path, reading);
    add_mentions(reading, words);
    if (reading->planning)
        return;
    reading->claim->detaches |= is_one_of(command->words[0], NAMES("setsid", "tmux", "screen"));
    if (text_equal(words[0], "cd"))
        change_folder(reading, words[1] ? words[1] : "~");
    read_shell_edit(reading, command, words);
}

static bool read_script(struct reading *reading, const char *text, struct error *err)
{
    struct shell_script script = {0};
    bool ok = shell_parse_deep(&script, bytes_of(text), err);

    for (size_t i = 0; ok && i < script.count; i++)
        read_command(reading, &script.items[i]);
    if (script.cut)
        reading->claim->cut = CUT_COMMAND;
    shell_script_free(&script);
    return ok;
}

static void read_paths(struct reading *reading, enum verb verb, const char *lines)
{
    for (struct bytes rest = bytes_of(lines); rest.size > 0;)
        add_path(reading, verb, take_line(&rest));
}

/* Of a patch to several files, the last is taken to get all the text. */
static void read_file_tool(struct reading *reading, const struct step *step)
{
    struct edit edit = {0};

    read_paths(reading, VERB_WRITE, step->paths);
    if (!step->paths || !*step->paths)
        return;

    const char *path = arena_text(reading->arena, buf_text(&reading->path));
    if (step->part_sizes[PART_INPUT] > step->parts[PART_INPUT].size)
        reading->claim->cut = CUT_EDIT;
    edit_read(&edit, step->parts[PART_INPUT]);
    if (path)
        read_edit(reading, path, &edit);
    edit_free(&edit);
}

static bool read_call(struct reading *reading, const struct step *step, struct error *err)
{
    if (step->action == ACTION_SHELL || step->action == ACTION_INPUT)
        return read_script(reading, step->command, err);
    if (step->action == ACTION_READ || step->action == ACTION_SEARCH)
        read_paths(reading, VERB_READ, step->paths);
    else if (step->action == ACTION_WRITE)
        read_file_tool(reading, step);
    else if (step->tool)
        add_act(reading, VERB_CALL, step->tool);
    return true;
}

bool claim_read(const struct step *step, struct matcher *matcher, const struct surroundings *around,
                struct arena *arena, struct claim *claim, struct error *err)
{
    struct reading reading = {
        .matcher = matcher, .around = *around, .arena = arena, .claim = claim};
    const char *folder = step->cwd ? step->cwd : around->workspace;

    *claim = (struct claim){0};
    if (step->flags & STEP_INFERRED)
        claim->absence = "the step was made from events, and has no transcript";
    else if (step->action == ACTION_MESSAGE)
        claim->absence = "the step has no call";
    else
        claim->size = MAX(bytes_of(step->command).size, step->part_sizes[PART_INPUT]);
    read_assurances(step, matcher, arena, claim);
    if (!around->workspace)
        reading.around.workspace = step->cwd;
    buf_add_text(&reading.folder, folder ? folder : ".");

    bool ok = claim->absence || read_call(&reading, step, err);
    bool failed = reading.failed || reading.folder.failed || arena->failed;

    buf_free(&reading.folder);
    buf_free(&reading.path);
    buf_free(&reading.line);
    buf_free(&reading.pipe);
    return ok && (!failed || fail_memory(err));
}

/* Matching a glob with many stars can take very long. */
static bool is_modest_glob(const char *text)
{
    size_t stars = 0;

    for (; *text; text++)
        stars += *text == '*';
    return stars <= MOST_STARS;
}

bool claim_names(const struct claim *claim, const char *path)
{
    for (const struct said_act *act = claim->acts; act; act = act->next) {
        if (verb_takes_path(act->verb) &&
            (path_within(path, act->target) ||
             (is_modest_glob(act->target) &&
              fnmatch(act->target, path, FNM_PATHNAME | FNM_LEADING_DIR) == 0)))
            return true;
    }
    return false;
}
