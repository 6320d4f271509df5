#include "core/replay/edit.h"

#include <inttypes.h>
#include <string.h>

#include "core/replay/patch.h"

/* Replacing everywhere could otherwise multiply a file's size by a call's. */
#define EDITED_SIZE_LIMIT (64 * MIB)

/* The offset just after `count` lines. It takes them off the count, as far as there are any. */
static size_t skip_lines(struct bytes text, size_t at, int64_t *count)
{
    for (; *count > 0 && at < text.size; --*count) {
        const char *end = memchr(text.data + at, '\n', text.size - at);

        at = end ? (size_t)(end - text.data) + 1 : text.size;
    }
    return at;
}

static void show_lines(const struct action *action, struct bytes text, struct buf *output)
{
    int64_t before = action->first_line - 1;
    int64_t count = action->line_count ? action->line_count : INT64_MAX;
    size_t start = skip_lines(text, 0, &before);

    buf_add(output, text.data + start, skip_lines(text, start, &count) - start);
}

static bool insert(const struct action *action, struct bytes text, struct buf *out,
                   struct error *err)
{
    int64_t missing = action->first_line;
    size_t at = skip_lines(text, 0, &missing);

    if (missing > 0)
        return fail(err, "the file has no line %" PRId64, action->first_line);
    buf_add(out, text.data, at);
    if (at > 0 && text.data[at - 1] != '\n')
        buf_add_char(out, '\n');
    buf_add(out, action->text.data, action->text.size);
    if (action->text.size == 0 || action->text.data[action->text.size - 1] != '\n')
        buf_add_char(out, '\n');
    buf_add(out, text.data + at, text.size - at);
    return true;
}

static bool replace(const struct replacement *change, struct bytes text, struct buf *out,
                    struct error *err)
{
    const char *at = text.data, *end = text.data + text.size;

    if (change->old.size == 0) {
        buf_add(out, change->new.data, change->new.size);
        return text.size == 0 || fail(err, "the file exists already");
    }
    for (const char *found;
         (found = memmem(at, (size_t)(end - at), change->old.data, change->old.size));
         at = found + change->old.size) {
        if (at > text.data && !change->everywhere)
            return fail(err, "the text to replace is in the file more than once");
        if (out->size > EDITED_SIZE_LIMIT)
            return fail(err, "the file would grow past %zu MiB", EDITED_SIZE_LIMIT / MIB);
        buf_add(out, at, (size_t)(found - at));
        buf_add(out, change->new.data, change->new.size);
    }
    buf_add(out, at, (size_t)(end - at));
    return at > text.data || fail(err, "the text to replace is not in the file");
}

/* Changes `text` in place. */
static bool change_text(const struct action *action, struct buf *text, struct error *err)
{
    size_t rounds = action->deed == DEED_INSERT ? 1 : action->replacement_count;
    bool ok = true;

    for (size_t i = 0; ok && i < rounds; i++) {
        struct bytes before = {buf_text(text), text->size};
        struct buf after = {0};

        ok = action->deed == DEED_INSERT ? insert(action, before, &after, err)
                                         : replace(&action->replacements[i], before, &after, err);
        ok = ok && (!after.failed || fail_memory(err));
        buf_free(text);
        *text = after;
    }
    return ok;
}

static bool read_and_change(const struct action *action, struct files *files, struct buf *output,
                            struct error *err)
{
    struct buf text = {0};
    bool creates = action->deed == DEED_REPLACE && action->replacements[0].old.size == 0;
    bool ok = files->read(files, action->path, &text, err) || creates;

    if (ok && action->deed == DEED_READ)
        show_lines(action, (struct bytes){buf_text(&text), text.size}, output);
    else if (ok)
        ok = change_text(action, &text, err) &&
             files->write(files, action->path, buf_bytes(&text), err);
    buf_free(&text);
    return ok;
}

bool edit_perform(const struct action *action, struct files *files, struct buf *output,
                  struct error *err)
{
    if (action->deed == DEED_PATCH)
        return patch_apply(action->text.data, files, output, err);

    bool ok = action->deed == DEED_WRITE ? files->write(files, action->path, action->text, err)
                                         : read_and_change(action, files, output, err);

    if (ok && action->deed != DEED_READ)
        buf_printf(output, "Wrote %s\n", action->path);
    return ok || fail_within(err, "%s", action->path);
}
