#include "importers/import.h"

#include <string.h>

#include "importers/feed.h"
#include "importers/runs/run.h"

/* Most files show their format at once, but the first records can be large bookkeeping. */
static const size_t head_sizes[] = {64 * KIB, 4 * MIB, 64 * MIB};

#define QUOTE_SIZE 60

bool import_detect(const struct reading *reading, const struct format **format, struct error *err)
{
    *format = reading->options->format;
    for (size_t i = 0; i < COUNT_OF(head_sizes) && !*format; i++) {
        if (!input_fill(reading->input, head_sizes[i], err))
            return false;

        struct bytes head = input_window(reading->input);

        *format = format_recognising(head);
        if (head.size < head_sizes[i])
            break;
    }
    return true;
}

static void describe_content(struct buf *out, struct bytes head)
{
    size_t space = scan_space(head);
    size_t size = MIN(head.size - space, QUOTE_SIZE);

    if (size == 0) {
        buf_add_text(out, "the file is empty");
    } else if (memchr(head.data + space, '\0', size)) {
        buf_add_text(out, "it holds binary data");
    } else {
        buf_add_text(out, "it starts with `");
        for (size_t i = space; i < head.size && size > 0; size--) {
            size_t blanks = scan_space((struct bytes){head.data + i, head.size - i});

            buf_add(out, blanks ? " " : head.data + i, 1);
            i += MAX(blanks, 1);
        }
        buf_add_char(out, '`');
    }
}

void import_explain_unknown(const struct reading *reading, struct error *err)
{
    static const char database[] = "SQLite format 3";
    struct buf text = {0};
    struct bytes head = input_window(reading->input);

    if (head.size >= sizeof database && memcmp(head.data, database, sizeof database) == 0) {
        error_set(err, "this is a database, not a log; a case is opened with --case FILE");
        return;
    }
    describe_content(&text, head);
    buf_add_text(&text, ". The formats are ");
    format_list(&text);
    error_set(err, "unknown format: %s", buf_text(&text));
    buf_free(&text);
}

bool import_read(const struct format *format, const struct reading *reading, struct error *err)
{
    if (reading->options->into && !format->is_kernel_log)
        return fail(err, "--into takes kernel logs, and this is %s", format->name);
    if (format != &score_table_format) /* where both are the custom */
        input_note_damage(reading->input, reading->damage);
    if (format->read)
        return format->read(reading, err);
    if (format->send_run)
        return runs_send(reading, format->layout, format->send_run, err);

    struct feed feed;
    bool ok = feed_open(&feed, format->records, reading, err) && feed_finish(&feed, err);

    feed_close(&feed);
    return ok;
}
