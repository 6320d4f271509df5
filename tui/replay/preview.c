#include "tui/replay/preview.h"

#include <inttypes.h>

#include "core/base/strings.h"
#include "core/text/escape.h"
#include "tui/cli/output.h"
#include "tui/replay/source.h"

/* No line of a command can pass for one of ours. */
#define INDENT "            | "

static const char *const deed_names[] = {
    [DEED_SKIP] = "skip",    [DEED_RUN] = "run",     [DEED_READ] = "read",   [DEED_WRITE] = "write",
    [DEED_REPLACE] = "edit", [DEED_INSERT] = "edit", [DEED_PATCH] = "patch",
};

static const char *const memory_names[] = {
    [KEEPS_NOTHING] = "nothing", [KEEPS_FOLDER] = "folder", [KEEPS_SHELL] = "shell"};

/* Either is filled. */
struct preview {
    struct buf text;
    json_t *steps;
    bool is_json;
};

static void write_block(struct buf *out, struct bytes text)
{
    if (text.size == 0)
        return;
    escape_block(out, text, INDENT);
    if (!ends_with(buf_text(out), "\n"))
        buf_add_char(out, '\n');
}

static void write_action(struct buf *out, const struct step *step, const struct action *action)
{
    buf_printf(out, "%5" PRId64 " %-5s ", step->number, deed_names[action->deed]);
    escape_line(out, bytes_of(action->path ? action->path : step->tool));
    if (action->obstacle)
        buf_printf(out, ": %s", action->obstacle);
    buf_add_char(out, '\n');
    write_block(out, action->text);
    for (size_t i = 0; i < action->replacement_count; i++)
        write_block(out, action->replacements[i].new);
}

static json_t *action_json(const struct step *step, const struct action *action)
{
    json_t *object = json_object();

    json_put(&object, "index", json_integer(step->number));
    json_put(&object, "tool", json_of_text(step->tool));
    json_put(&object, "does", json_string(deed_names[action->deed]));
    json_put(&object, "path", json_of_text(action->path));
    json_put(&object, "text", json_of_bytes(action->text));
    json_put(&object, "keeps",
             json_of_text(action->deed == DEED_RUN ? memory_names[action->memory] : NULL));
    json_put(&object, "reason", json_of_text(action->obstacle));
    return object;
}

static bool add_steps(struct preview *preview, const struct source *source, struct error *err)
{
    bool ok = true;

    for (size_t i = 0; ok && i < source->steps.count; i++) {
        struct arena arena = {0};
        struct step step;
        struct action action;

        ok = source_read_action(source, i, &arena, &step, &action, err);
        if (ok && action.deed != DEED_NONE && preview->is_json)
            json_push(&preview->steps, action_json(&step, &action));
        else if (ok && action.deed != DEED_NONE)
            write_action(&preview->text, &step, &action);
        arena_free(&arena);
    }
    return ok;
}

static bool print_source(FILE *to, const struct source *source, struct error *err)
{
    struct preview preview = {0};
    struct buf *text = &preview.text;

    buf_printf(text, "%s  ", source->stored.id);
    escape_line(text, bytes_of(source->stored.about.name));
    buf_add_text(text, "  in ");
    escape_line(text, bytes_of(source->workspace));
    buf_add_char(text, '\n');

    bool ok = add_steps(&preview, source, err) && (!text->failed || fail_memory(err)) &&
              (fputs(buf_text(text), to) >= 0 || fail_errno(err, "cannot print the calls"));
    buf_free(text);
    return ok;
}

static bool print_source_json(const struct source *source, bool is_first, struct error *err)
{
    struct preview preview = {.steps = json_array(), .is_json = true};

    if (!add_steps(&preview, source, err) || !print_text(is_first ? "" : ",", err)) {
        json_decref(preview.steps);
        return false;
    }

    json_t *object = json_object();
    json_put(&object, "source", json_of_text(source->stored.id));
    json_put(&object, "name", json_of_text(source->stored.about.name));
    json_put(&object, "workspace", json_of_text(source->workspace));
    json_put(&object, "steps", preview.steps);
    return print_json_piece(object, err);
}

/* As JSON for a NULL `to`. */
static bool print_sources(FILE *to, struct casefile *cf, const struct key_list *sources,
                          const char *default_place, struct error *err)
{
    bool ok = true;

    for (size_t i = 0; ok && i < sources->count; i++) {
        struct source source = {0};

        ok = source_read(&source, cf, sources->items[i], default_place, err) &&
             (to ? print_source(to, &source, err) : print_source_json(&source, i == 0, err));
        source_free(&source);
    }
    return ok;
}

bool preview_print(FILE *to, struct casefile *cf, const struct key_list *sources,
                   const char *default_place, struct error *err)
{
    return print_sources(to, cf, sources, default_place, err);
}

bool preview_print_json(struct casefile *cf, const struct key_list *sources,
                        const char *default_place, struct error *err)
{
    return print_text("[", err) && print_sources(NULL, cf, sources, default_place, err) &&
           print_text("]\n", err);
}
