/* Reading a record's fields. */
#include <errno.h>
#include <string.h>

#include "bpf/decode/record.h"
#include "core/base/strings.h"

static bool is_cut(const struct record *record, enum wire_field field)
{
    return record->head.cut & 1 << field;
}

/* Appends a walk's names from the root down, each after a slash. */
static void add_walk(struct buf *out, const struct record *record, enum wire_field field)
{
    struct bytes walk = record->fields[field];

    if (is_cut(record, field))
        buf_add_text(out, UNKNOWN_START);
    while (walk.size > 0) {
        const char *previous_end = memrchr(walk.data, '\0', walk.size - 1);
        const char *name = previous_end ? previous_end + 1 : walk.data;
        size_t size = (size_t)(walk.data + walk.size - 1 - name);

        if (size > 0 && *name != '/') { /* pipes and the like have such names */
            buf_add_char(out, '/');
            buf_add(out, name, size);
        }
        walk.size -= size + 1;
    }
}

static const char *walked_path(struct buf *out, const struct record *record, enum wire_field field)
{
    add_walk(out, record, field);
    if (out->size > 0)
        return buf_text(out);
    return record->head.unrooted & 1 << field ? NULL : "/";
}

const char *resolved_path(struct buf *out, const struct record *record)
{
    return walked_path(out, record, FIELD_RESOLVED);
}

const char *absolute_path(struct buf *out, const struct record *record, enum wire_field base,
                          struct bytes name)
{
    size_t size = strnlen(name.data, name.size);

    if (size == 0)
        return NULL;
    if (name.data[0] != '/')
        add_walk(out, record, base);
    buf_add_char(out, '/');
    buf_add(out, name.data, size);
    if (out->failed)
        return NULL;
    path_normalize(out->data);
    return out->data;
}

/* An empty name stands for its base, a descriptor, unless the kernel found nothing there. */
static const char *operand_path(struct buf *out, const struct record *record, enum wire_field base)
{
    struct bytes name = record->fields[base + 1];

    if (name.size == 1 && record->head.error != ENOENT && record->head.error != EBADF)
        return walked_path(out, record, base);
    return absolute_path(out, record, base, name);
}

void decode_paths(struct decoder *decoder, const struct record *record, bool is_resolved,
                  struct event *event)
{
    const char *resolved =
        is_resolved || record->head.hooked ? resolved_path(&decoder->path, record) : NULL;
    const char *named = operand_path(&decoder->named, record, FIELD_BASE);

    /* Another thread can close the file before its path is read. */
    if (named && is_cut(record, FIELD_RESOLVED) && record->fields[FIELD_RESOLVED].size == 0)
        resolved = NULL;
    event->path = resolved ? resolved : named;
    event->named = text_equal(event->path, named) ? NULL : named;
    event->to = operand_path(&decoder->to, record, FIELD_TO_BASE);
    if (event->error == ENAMETOOLONG && record->fields[FIELD_NAME].size == WIRE_PATH_MAX)
        event->flags |= EVENT_CUT;
}

struct wire_numbers numbers_of(const struct record *record)
{
    struct wire_numbers numbers = {0};

    if (record->fields[FIELD_EXTRA].size == sizeof numbers)
        memcpy(&numbers, record->fields[FIELD_EXTRA].data, sizeof numbers);
    return numbers;
}

struct bytes text_of(const struct record *record)
{
    struct bytes data = record->fields[FIELD_DATA];

    return (struct bytes){data.data, strnlen(data.data, data.size)};
}

void add_detail(struct decoder *decoder, struct event *event, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    buf_vprintf(&decoder->data, format, arguments);
    va_end(arguments);
    event->argv = (struct bytes){buf_text(&decoder->data), decoder->data.size + 1};
}
