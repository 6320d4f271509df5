#include "core/replay/patch.h"

#include <ctype.h>
#include <string.h>

#include "core/base/arena.h"
#include "core/base/array.h"
#include "core/base/strings.h"

#define HEADING "*** "
#define END_OF_FILE "*** End of File"

/* These bound the time and the memory that one hostile patch can take. */
#define MOST_COMPARISONS 100000000
#define MEMORY_LIMIT (256 * MIB)
#define MOST_FILES 10000

struct lines {
    ARRAY_OF(const char *);
};

/* A file to write, one to remove, or both for a move. */
struct change {
    char letter;
    const char *written;
    const char *removed;
    struct bytes text;
};

struct patching {
    struct files *files;
    const char *const *line; /* of the patch, whose lines end with NULL */
    struct {
        ARRAY_OF(struct change);
    } changes;
    size_t comparisons;
    struct arena arena;
};

/* The file being updated: lines before `next` have been dealt with in `after`. */
struct update {
    struct lines before;
    size_t next;
    struct buf after;
    struct buf appended; /* hunks with no old lines go at the end, wherever they stand */
};

/* How white space may differ. Each is tried in turn. */
enum leniency {
    EXACTLY,
    BUT_FOR_THE_END,
    BUT_FOR_BOTH_ENDS,
    LENIENCY_COUNT
};

static bool push(struct lines *lines, const char *line)
{
    const char **slot = ARRAY_PUSH(lines);

    if (slot)
        *slot = line;
    return slot != NULL;
}

static bool split(const char *text, struct arena *arena, struct lines *lines, struct error *err)
{
    char *rest = arena_text(arena, text);

    while (rest && *rest) {
        if (!push(lines, strsep(&rest, "\n")))
            return fail_memory(err);
    }
    return !arena->failed || fail_memory(err);
}

static struct bytes trimmed(const char *line, enum leniency leniency)
{
    struct bytes text = bytes_of(leniency == BUT_FOR_BOTH_ENDS ? line + strspn(line, " \t") : line);

    while (leniency != EXACTLY && text.size > 0 && isspace((unsigned char)text.data[text.size - 1]))
        text.size--;
    return text;
}

static bool fits(struct patching *patching, const char *const *have, const struct lines *wanted,
                 enum leniency leniency)
{
    for (size_t i = 0; i < wanted->count; i++) {
        struct bytes a = trimmed(have[i], leniency), b = trimmed(wanted->items[i], leniency);

        patching->comparisons += 1 + (a.size + b.size) / 64;
        if (!bytes_equal(a, b))
            return false;
    }
    return true;
}

static bool find(struct patching *patching, const struct update *update, const struct lines *wanted,
                 bool at_end, size_t *place)
{
    if (wanted->count > update->before.count - update->next)
        return false;

    size_t last = update->before.count - wanted->count;
    for (enum leniency leniency = 0; leniency < LENIENCY_COUNT; leniency++) {
        for (*place = at_end ? last : update->next;
             *place <= last && patching->comparisons < MOST_COMPARISONS; ++*place) {
            if (fits(patching, update->before.items + *place, wanted, leniency))
                return true;
        }
    }
    return false;
}

static void keep_until(struct update *update, size_t end)
{
    for (; update->next < end; update->next++)
        buf_printf(&update->after, "%s\n", update->before.items[update->next]);
}

/* Takes the patch's line if it starts so, and returns the rest of it. */
static const char *take(struct patching *patching, const char *start)
{
    return starts_with(*patching->line, start) ? *patching->line++ + strlen(start) : NULL;
}

static bool is_in_hunk(const char *line)
{
    return line && (!*line || strchr(" +-", *line));
}

/* "@@ TEXT" moves on to just after the line that has that text. */
static bool follow_anchors(struct patching *patching, struct update *update, struct error *err)
{
    for (const char *anchor; (anchor = take(patching, "@@"));) {
        size_t place;

        anchor += *anchor == ' ';
        if (!*anchor)
            continue;
        if (!find(patching, update, &(struct lines){.items = &anchor, .count = 1}, false, &place))
            return fail(err, "the line '%s' is not in the file", anchor);
        keep_until(update, place + 1);
    }
    return true;
}

static void add_all(struct buf *out, const struct buf *more)
{
    buf_add(out, buf_text(more), more->size);
    out->failed |= more->failed;
}

static bool replace_lines(struct patching *patching, struct update *update, const struct lines *old,
                          const struct buf *new, struct error *err)
{
    bool at_end = take(patching, END_OF_FILE) != NULL;
    size_t place;

    if (old->count == 0) {
        add_all(&update->appended, new);
        return true;
    }
    if (!find(patching, update, old, at_end, &place))
        return fail(err, "the lines of a hunk are not in the file");
    keep_until(update, place);
    add_all(&update->after, new);
    update->next += old->count;
    return true;
}

static bool apply_hunk(struct patching *patching, struct update *update, struct error *err)
{
    struct lines old = {0};
    struct buf new = {0};
    bool ok = follow_anchors(patching, update, err) &&
              (is_in_hunk(*patching->line) || fail(err, "a hunk is malformed"));
    bool ends_blank = false;

    for (; ok && is_in_hunk(*patching->line); patching->line++) {
        const char *line = *patching->line, *text = line + (*line != '\0');

        ends_blank = !*line;
        if (*line != '+' && !push(&old, text))
            ok = fail_memory(err);
        if (*line != '-')
            buf_printf(&new, "%s\n", text);
    }
    /* An empty last line may only be spacing. */
    if (ok && ends_blank && !new.failed) {
        old.count--;
        buf_resize(&new, new.size - 1);
    }
    ok = ok && replace_lines(patching, update, &old, &new, err);
    ARRAY_FREE(&old);
    buf_free(&new);
    return ok;
}

/* Takes over the text. */
static bool add_change(struct patching *patching, struct change change, struct buf *text,
                       struct error *err)
{
    struct change *slot = ARRAY_PUSH(&patching->changes);
    bool ok = slot && !text->failed;

    change.text =
        (struct bytes){arena_copy(&patching->arena, buf_text(text), text->size), text->size};
    buf_free(text);
    if (!ok || !change.text.data)
        return fail_memory(err);
    *slot = change;
    if (patching->changes.count > MOST_FILES)
        return fail(err, "the patch has over %d files", MOST_FILES);
    return patching->arena.size < MEMORY_LIMIT || fail(err, "the patch's files are too large");
}

/* As the patch has left it so far, since it may name a file twice. */
static bool read_planned(const struct patching *patching, const char *path, struct buf *text,
                         struct error *err)
{
    for (size_t i = patching->changes.count; i-- > 0;) {
        const struct change *change = &patching->changes.items[i];

        if (text_equal(change->written, path)) {
            buf_add(text, change->text.data, change->text.size);
            return !text->failed || fail_memory(err);
        }
        if (text_equal(change->removed, path))
            return fail(err, "the patch has removed it");
    }
    return patching->files->read(patching->files, path, text, err);
}

static bool plan_update(struct patching *patching, const char *path, struct error *err)
{
    const char *moved = take(patching, HEADING "Move to: ");
    struct change change = {'M', moved ? moved : path, moved ? path : NULL, {0}};
    struct update update = {0};
    struct buf text = {0};
    bool ok = read_planned(patching, path, &text, err) &&
              split(buf_text(&text), &patching->arena, &update.before, err);

    if (ok && strlen(buf_text(&text)) != text.size)
        ok = fail(err, "it is not text");
    while (ok && *patching->line && !starts_with(*patching->line, HEADING))
        ok = apply_hunk(patching, &update, err);
    keep_until(&update, update.before.count);
    add_all(&update.after, &update.appended);
    ok = ok && add_change(patching, change, &update.after, err);
    buf_free(&update.after);
    buf_free(&update.appended);
    ARRAY_FREE(&update.before);
    buf_free(&text);
    return ok || fail_within(err, "%s", path);
}

static bool plan_file(struct patching *patching, struct error *err)
{
    struct buf text = {0};
    const char *path = take(patching, HEADING "Update File: ");

    if (path)
        return plan_update(patching, path, err);
    path = take(patching, HEADING "Delete File: ");
    if (path)
        return add_change(patching, (struct change){.letter = 'D', .removed = path}, &text, err);
    path = take(patching, HEADING "Add File: ");
    if (!path)
        return fail(err, "the patch is malformed");
    for (const char *line; (line = take(patching, "+"));)
        buf_printf(&text, "%s\n", line);
    return add_change(patching, (struct change){.letter = 'A', .written = path}, &text, err);
}

static bool make_change(struct files *files, const struct change *change, struct buf *output,
                        struct error *err)
{
    const char *path = change->written ? change->written : change->removed;

    if ((change->written && !files->write(files, change->written, change->text, err)) ||
        (change->removed && !text_equal(change->removed, change->written) &&
         !files->remove(files, change->removed, err)))
        return fail_within(err, "%s", path);
    buf_printf(output, "%c %s\n", change->letter, path);
    return true;
}

bool patch_apply(const char *patch, struct files *files, struct buf *output, struct error *err)
{
    struct patching patching = {.files = files};
    struct lines lines = {0};
    const char *start = strstr(patch, PATCH_START);
    bool ok = (start || fail(err, "the patch is malformed")) &&
              split(start, &patching.arena, &lines, err) &&
              (push(&lines, NULL) || fail_memory(err));

    if (ok)
        patching.line = lines.items + 1;
    while (ok && !take(&patching, PATCH_END)) {
        if (text_equal(*patching.line, ""))
            patching.line++;
        else
            ok = plan_file(&patching, err);
    }
    for (size_t i = 0; ok && i < patching.changes.count; i++)
        ok = make_change(files, &patching.changes.items[i], output, err);
    ARRAY_FREE(&patching.changes);
    ARRAY_FREE(&lines);
    arena_free(&patching.arena);
    return ok;
}
