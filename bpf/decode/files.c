/* Records of acts on files. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "bpf/decode/record.h"
#include "core/base/strings.h"
#include "core/model/opening.h"

void decode_named(struct decoder *decoder, const struct record *record, struct event *event)
{
    decode_paths(decoder, record, false, event);
}

void decode_open(struct decoder *decoder, const struct record *record, struct event *event)
{
    unsigned flags = record->head.value;

    event_set_opening(event, flags);
    if (event->error && !record->head.hooked ? flags & O_DIRECTORY : record->head.is_folder)
        event->flags |= EVENT_DIRECTORY;
    decode_paths(decoder, record, !event->error, event);
}

void decode_delete(struct decoder *decoder, const struct record *record, struct event *event)
{
    if (record->head.value & AT_REMOVEDIR)
        event->flags |= EVENT_DIRECTORY;
    decode_paths(decoder, record, false, event);
}

void decode_rename(struct decoder *decoder, const struct record *record, struct event *event)
{
    if (record->head.value & RENAME_EXCHANGE)
        event->flags |= EVENT_EXCHANGE;
    decode_paths(decoder, record, false, event);
}

void decode_truncate(struct decoder *decoder, const struct record *record, struct event *event)
{
    decode_named(decoder, record, event);
    event->value = numbers_of(record).values[0];
}

/* A relative target starts from the link's own folder. */
void decode_symlink(struct decoder *decoder, const struct record *record, struct event *event)
{
    struct bytes target = text_of(record);
    struct buf *to = &decoder->to;

    decode_named(decoder, record, event);
    if (!event->path || target.size == 0)
        return;
    if (target.data[0] != '/')
        buf_printf(to, "%s/../", event->path);
    buf_add(to, target.data, target.size);
    if (to->failed)
        return;
    path_normalize(to->data);
    event->to = to->data;
}

void decode_mode(struct decoder *decoder, const struct record *record, struct event *event)
{
    decode_named(decoder, record, event);
    event->value = record->head.value & (event->kind == EVENT_MKNOD ? S_IFMT | ALLPERMS : ALLPERMS);
}

void decode_chown(struct decoder *decoder, const struct record *record, struct event *event)
{
    struct wire_numbers ids = numbers_of(record);

    decode_named(decoder, record, event);
    add_detail(decoder, event, "%d:%d", (int)ids.values[0], (int)ids.values[1]);
}

void decode_xattr(struct decoder *decoder, const struct record *record, struct event *event)
{
    struct bytes name = text_of(record);

    decode_named(decoder, record, event);
    add_detail(decoder, event, "%s %.*s", record->head.value ? "remove" : "set", (int)name.size,
               name.data);
}
