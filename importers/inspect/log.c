/* Inspect's logs: telling them from others, and the form that is one JSON document. */
#include "importers/inspect/log.h"

#include <stdio.h>
#include <string.h>

#include "core/base/strings.h"
#include "importers/read/decode.h"
#include "importers/read/zip.h"

const struct node *log_eval(const struct log *log)
{
    return log->eval.nodes.count > 0 ? log->eval.nodes.items : NULL;
}

bool log_take_header_member(struct cursor *cursor, const char *name, void *context,
                            struct error *err)
{
    struct held_json *eval = &((struct log *)context)->eval;
    int next;

    if (!cursor_peek(cursor, &next, err))
        return false;
    if (!text_equal(name, "eval") || next != '{')
        return cursor_skip(cursor, err);
    eval->nodes.count = 0;
    buf_clear(&eval->text);
    if (!cursor_copy(cursor, &eval->text, err))
        return false;
    if (scan_value(buf_bytes(&eval->text), &eval->nodes).status == SCAN_WHOLE)
        return true;
    eval->nodes.count = 0;
    return fail_memory(err);
}

static bool is_archive(struct bytes head)
{
    return bytes_start_with(head, ZIP_MAGIC);
}

static bool mentions(struct bytes head, const char *text)
{
    return memmem(head.data, head.size, text, strlen(text)) != NULL;
}

static bool recognises(struct bytes head)
{
    if (is_archive(head))
        return mentions(head, "_journal/") || mentions(head, "header.json") ||
               mentions(head, "_epoch_");

    struct error ignored;
    struct damage damage = {0};
    struct log log = {0};
    struct cursor cursor = {.input = input_of_bytes(head, &ignored), .damage = &damage};
    bool whole =
        cursor.input && cursor_each_member(&cursor, log_take_header_member, &log, &ignored);
    bool found = (whole || cursor.broken) && node_get(log_eval(&log), "task");

    input_close(cursor.input);
    cursor_free(&cursor);
    held_json_free(&log.eval);
    return found;
}

struct pass {
    struct log *log;
    bool missed_samples; /* they came before the header */
};

static bool take_sample(struct cursor *cursor, const char *name, void *context, struct error *err)
{
    struct sample sample = {0};
    int64_t line = input_line_number(cursor->input);
    bool ok = cursor_each_member(cursor, sample_take_member, &sample, err) &&
              log_send_sample(context, &sample, line, err);

    (void)name;
    sample_free(&sample);
    return ok;
}

static bool take_member(struct cursor *cursor, const char *name, void *context, struct error *err)
{
    struct pass *pass = context;

    if (!text_equal(name, "samples"))
        return log_take_header_member(cursor, name, pass->log, err);
    pass->missed_samples = !log_eval(pass->log);
    return pass->missed_samples ? cursor_skip(cursor, err)
                                : cursor_each_item(cursor, take_sample, pass->log, err);
}

/* Several logs may follow one another, as `cat` leaves them. */
static bool read_documents(struct pass *pass, struct input *input, struct error *err)
{
    struct cursor cursor = {.input = input, .damage = pass->log->reading->damage};
    bool ok = true;

    for (int next = 0; ok && next != EOF;)
        ok =
            cursor_each_member(&cursor, take_member, pass, err) && cursor_peek(&cursor, &next, err);
    cursor_free(&cursor);
    return ok;
}

static bool read_json(struct log *log, struct error *err)
{
    struct pass pass = {.log = log};

    if (!read_documents(&pass, log->reading->input, err))
        return false;
    if (!log_eval(log))
        return fail(err, "it has no `eval` member, so it is no Inspect log");
    if (!pass.missed_samples)
        return true;

    struct input *again = input_of_file(log->reading->path, err);
    bool ok = again ? read_documents(&pass, again, err)
                    : fail_within(err, "`samples` precedes `eval`, so it must be read twice");

    input_close(again);
    return ok;
}

static bool read_log(const struct reading *reading, struct error *err)
{
    struct log log = {.reading = reading};
    bool ok = input_fill(reading->input, strlen(ZIP_MAGIC), err) &&
              (is_archive(input_window(reading->input)) ? log_read_archive(&log, err)
                                                        : read_json(&log, err));

    held_json_free(&log.eval);
    return ok;
}

const struct format inspect_format = {
    .name = "inspect",
    .summary = "Inspect and ControlArena logs, as .eval or .json",
    .recognises = recognises,
    .read = read_log,
};
