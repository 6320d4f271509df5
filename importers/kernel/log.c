#include "importers/kernel/log.h"

#include <inttypes.h>
#include <string.h>

#include "importers/json/node.h"
#include "importers/json/records.h"

/* A log is known by its first lines, which stay the same as it grows. */
#define IDENTITY_LEAST 256
#define IDENTITY_MOST (4 * KIB)

static uint64_t identity_of(struct bytes head)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325); /* FNV-1a */

    for (size_t i = 0; i < MIN(head.size, IDENTITY_MOST); i++) {
        if (head.data[i] == '\n' && i >= IDENTITY_LEAST)
            break;
        if (head.data[i] != '\n' && head.data[i] != '\r')
            hash = (hash ^ (unsigned char)head.data[i]) * UINT64_C(0x100000001b3);
    }
    return hash;
}

bool log_open(struct kernel_log *log, const struct reading *reading, const struct format *format,
              struct error *err)
{
    *log = (struct kernel_log){.reading = reading};
    tracker_start(&log->tracker, reading->sink);
    if (!input_fill(reading->input, IDENTITY_MOST, err))
        return false;

    struct trajectory about = {
        .format = format->name,
        .origin = arena_printf(&log->tracker.scratch, "%016" PRIx64,
                               identity_of(input_window(reading->input))),
    };
    return about.origin ? reading->sink->describe(reading->sink, &about, err) : fail_memory(err);
}

bool log_close(struct kernel_log *log, bool ok, struct error *err)
{
    const struct damage *damage = log->reading->damage;

    if (ok && log->records == 0)
        ok = fail(err, "nothing in it could be read as a kernel log of that format");
    ok = ok && tracker_finish(
                   &log->tracker,
                   damage_lost(damage) > 0 || damage->kinds[DAMAGE_MISSING_PART].count > 0, err);
    tracker_free(&log->tracker);
    return ok;
}

bool log_skip(struct kernel_log *log, enum damage_kind kind, const char *detail)
{
    damage_note(log->reading->damage, kind, log->line, detail);
    return true;
}

/* After a crash, NULs stand where a record's end was lost, and the next record follows them. */
static struct bytes after_nuls(struct kernel_log *log, struct bytes line)
{
    const char *nul = memrchr(line.data, '\0', line.size);

    if (!nul)
        return line;
    log_skip(log, line.data[0] ? DAMAGE_MALFORMED : DAMAGE_NUL, "NUL bytes");
    return (struct bytes){nul + 1, line.size - (size_t)(nul + 1 - line.data)};
}

/* A file whose lines end with CR alone arrives as one line. */
static bool visit_lines(struct kernel_log *log, char *text, line_visitor *visit, void *context,
                        struct error *err)
{
    const char *ends = log->line == 1 ? "\r" : "";

    for (char *line; (line = strsep(&text, ends)); log->line++)
        if (line[strspn(line, " \t")] &&
            !(visit(context, line, err) && tracker_next(&log->tracker, err)))
            return false;
    return true;
}

bool log_each_line(struct kernel_log *log, line_visitor *visit, void *context, struct error *err)
{
    struct input *input = log->reading->input;
    struct buf copy = {0};
    struct bytes line;
    bool ok = true;

    while (ok) {
        log->line = input_line_number(input);
        ok = input_line(input, &line, err);
        if (!ok || !line.data)
            break;
        line = after_nuls(log, line);
        buf_clear(&copy);
        buf_add(&copy, line.data, line.size);
        ok = copy.failed ? fail_memory(err)
                         : line.size == 0 || visit_lines(log, copy.data, visit, context, err);
    }
    buf_free(&copy);
    return ok;
}

bool log_each_record(struct kernel_log *log, record_visitor *visit, void *context,
                     struct error *err)
{
    struct records records = {
        .cursor = {.input = log->reading->input, .damage = log->reading->damage}};
    const struct node *record;
    bool ok = true;

    while (ok && (ok = records_next(&records, &record, err)) && record) {
        log->line = records.line;
        ok = visit(context, record, err) && tracker_next(&log->tracker, err);
    }
    cursor_free(&records.cursor);
    return ok;
}

bool lines_any(struct bytes head, size_t most, bool (*matches)(const char *line))
{
    char start[512];

    for (size_t at = 0; at < head.size && most > 0; most--) {
        const char *end = memchr(head.data + at, '\n', head.size - at);
        size_t size = end ? (size_t)(end - head.data) - at : head.size - at;
        size_t kept = MIN(size, sizeof start - 1);

        memcpy(start, head.data + at, kept);
        start[kept] = '\0';
        if (matches(start))
            return true;
        at += size + 1;
    }
    return false;
}

int64_t number_in(struct arena *arena, const struct node *node)
{
    return symbols_value(node_text(arena, node));
}
