#include "importers/json/records.h"

#include <stdio.h>
#include <string.h>

/* Records that are indented further than this are not told from their members. */
#define INDENT_LIMIT 32

static size_t indent_of(struct bytes line)
{
    size_t size = 0;

    while (size < MIN(line.size, INDENT_LIMIT) &&
           (line.data[size] == ' ' || line.data[size] == '\t'))
        size++;
    return size;
}

/* In a pretty-printed file, the next record is indented less than the last one's members. */
static bool starts_record(const struct records *records, struct bytes line)
{
    size_t indent = indent_of(line);

    return indent < records->indent && indent < line.size &&
           (line.data[indent] == '{' || (line.data[indent] == '[' && records->finds_arrays));
}

/* Drops the rest of a damaged line and, in a pretty-printed file, of its document. */
static bool skip_damage(struct records *records, struct error *err)
{
    struct input *input = records->cursor.input;

    while (records->skipping != SKIPPING_NOTHING) {
        if (!input_fill(input, INDENT_LIMIT + 1, err))
            return false;

        struct bytes window = input_window(input);

        if (window.size == 0)
            break;
        if (records->skipping == SKIPPING_DOCUMENT) {
            records->skipping = starts_record(records, window) ? SKIPPING_NOTHING : SKIPPING_LINE;
            continue;
        }

        const char *feed = memchr(window.data, '\n', window.size);

        if (feed)
            records->skipping = records->indent > 0 ? SKIPPING_DOCUMENT : SKIPPING_NOTHING;
        input_skip(input, feed ? (size_t)(feed - window.data) + 1 : window.size);
    }
    return true;
}

/* An interrupted write leaves NULs, and the next record follows them on the same line. */
static bool skip_nuls(struct cursor *cursor, struct error *err)
{
    damage_note(cursor->damage, DAMAGE_NUL, input_line_number(cursor->input), NULL);
    for (size_t count = 1; count > 0;) {
        if (!input_fill(cursor->input, 1, err))
            return false;

        struct bytes window = input_window(cursor->input);

        for (count = 0; count < window.size && window.data[count] == '\0';)
            count++;
        input_skip(cursor->input, count);
    }
    return true;
}

void records_note_layout(struct records *records)
{
    struct bytes window = input_window(records->cursor.input);
    size_t start = window.size > 1 && window.data[1] == '\r' ? 3 : 2;

    records->indent = 0;
    if (window.size >= start && window.data[start - 1] == '\n')
        records->indent =
            MAX(indent_of((struct bytes){window.data + start, window.size - start}), 1);
}

void records_give_up(struct records *records, const struct scan *scan)
{
    struct cursor *cursor = &records->cursor;
    struct bytes window = input_window(cursor->input);
    bool one_line = !memchr(window.data, '\n', scan->size);

    if (scan->status == SCAN_UNFINISHED)
        damage_note(cursor->damage, DAMAGE_CUT, records->line, NULL);
    else if (scan->status == SCAN_MALFORMED)
        damage_note(cursor->damage, DAMAGE_MALFORMED, records->line, NULL);
    else
        damage_note(cursor->damage, DAMAGE_TOO_LARGE, records->line, scan_problem(scan->status));

    if (one_line && scan->size < window.size && window.data[scan->size] == '\0')
        input_skip(cursor->input, scan->size);
    else
        records->skipping = SKIPPING_LINE;
}

/* Drops one piece of what may stand between records, which starts with the byte `next`. */
static bool skip_between(struct records *records, int next, struct error *err)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf"; /* left where files were joined */
    struct cursor *cursor = &records->cursor;

    if (next == '\0')
        return skip_nuls(cursor, err);
    if (strchr("[,]", next) || strchr(byte_order_mark, next)) {
        if (next == (unsigned char)byte_order_mark[0])
            damage_note(cursor->damage, DAMAGE_BYTE_ORDER_MARK, records->line, NULL);
        input_skip(cursor->input, 1);
    } else {
        damage_note(cursor->damage, DAMAGE_MALFORMED, records->line, NULL);
        records->skipping = SKIPPING_LINE;
        records->indent = 0;
    }
    return true;
}

bool records_find(struct records *records, bool *found, struct error *err)
{
    for (*found = false;;) {
        int next;

        if (!skip_damage(records, err))
            return false;
        if (records->skipping != SKIPPING_NOTHING)
            return true;
        if (!cursor_peek(&records->cursor, &next, err))
            return false;
        records->line = input_line_number(records->cursor.input);
        *found = next == '{' || (next == '[' && records->finds_arrays);
        if (*found || next == EOF)
            return true;
        if (!skip_between(records, next, err))
            return false;
    }
}

bool records_next(struct records *records, const struct node **record, struct error *err)
{
    struct cursor *cursor = &records->cursor;

    *record = NULL;
    if (records->growing && records->unfinished > 0) {
        if (!input_fill(cursor->input, records->unfinished + 1, err))
            return false;
        if (input_window(cursor->input).size == records->unfinished)
            return true;
    }
    for (records->unfinished = 0;;) {
        struct scan scan;
        bool found;

        if (!records_find(records, &found, err))
            return false;
        if (!found)
            return true;
        if (!cursor_scan(cursor, &scan, err))
            return false;
        if (scan.status == SCAN_WHOLE) {
            cursor_accept(cursor, &scan);
            *record = cursor->nodes.items;
            return true;
        }
        if (scan.status == SCAN_UNFINISHED && records->growing) {
            records->unfinished = input_window(cursor->input).size;
            return true;
        }
        records_note_layout(records);
        records_give_up(records, &scan);
    }
}

bool records_any(struct bytes head, record_test *matches, const void *context)
{
    struct error ignored;
    struct damage damage = {0};
    struct records records = {
        .cursor = {.input = input_of_bytes(head, &ignored), .damage = &damage}};
    struct scan scan;
    bool matched = false;
    bool found;

    while (records.cursor.input && !matched && records_find(&records, &found, &ignored) && found &&
           cursor_scan(&records.cursor, &scan, &ignored)) {
        matched = matches(records.cursor.nodes.items, context);
        if (scan.status == SCAN_WHOLE) {
            cursor_accept(&records.cursor, &scan);
        } else {
            records_note_layout(&records);
            records_give_up(&records, &scan);
        }
    }
    input_close(records.cursor.input);
    cursor_free(&records.cursor);
    return matched;
}
