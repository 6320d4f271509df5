#include "importers/tail.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "importers/feed.h"

#define HEAD_SIZE (64 * KIB)

struct tail {
    char *path;
    struct import_options options;
    struct damage damage;
    struct reading reading;
    struct feed feed;
    struct witness *witness; /* owned by the input */
};

static const struct record_reader *reader_for(const char *path)
{
    for (const struct format *const *format = formats; *format; format++) {
        const struct record_reader *reader = (*format)->records;

        if (reader && reader->keeps_transcript_at && reader->keeps_transcript_at(path))
            return reader;
    }
    return NULL;
}

bool tail_recognises(const char *path)
{
    return reader_for(path) != NULL;
}

static const struct record_reader *reader_for_contents(int file)
{
    char head[HEAD_SIZE];
    ssize_t size = pread(file, head, sizeof head, 0);
    const struct format *format =
        size > 0 ? format_recognising((struct bytes){head, (size_t)size}) : NULL;

    return format ? format->records : NULL;
}

bool tail_recognises_contents(int file)
{
    return reader_for_contents(file) != NULL;
}

static bool start(struct tail *tail, int file, const char *path, struct sink *sink,
                  struct error *err)
{
    const struct record_reader *reader = reader_for(path);

    if (!reader)
        reader = reader_for_contents(file);
    if (!reader)
        return fail(err, "no known harness keeps a transcript there");
    tail->path = strdup(path);
    if (!tail->path)
        return fail_memory(err);

    tail->witness = witness_open(file, reader->retracts, err);
    if (!tail->witness)
        return false;
    tail->reading = (struct reading){
        .path = tail->path,
        .input = input_of_source(witness_source(tail->witness), err),
        .sink = sink,
        .damage = &tail->damage,
        .options = &tail->options,
    };
    return tail->reading.input && feed_open(&tail->feed, reader, &tail->reading, err);
}

struct tail *tail_open(int file, const char *path, struct sink *sink, struct error *err)
{
    struct tail *tail = calloc(1, sizeof(*tail));

    if (tail ? start(tail, file, path, sink, err) : fail_memory(err))
        return tail;
    error_prefix(err, "%s", path);
    tail_close(tail);
    return NULL;
}

bool tail_poll(struct tail *tail, struct error *err)
{
    return feed_poll(&tail->feed, err) || fail_within(err, "%s", tail->path);
}

struct witness *tail_witness(struct tail *tail)
{
    return tail->witness;
}

bool tail_finish(struct tail *tail, struct error *err)
{
    return feed_finish(&tail->feed, err) || fail_within(err, "%s", tail->path);
}

void tail_close(struct tail *tail)
{
    if (!tail)
        return;
    feed_close(&tail->feed);
    input_close(tail->reading.input);
    free(tail->path);
    free(tail);
}

const struct damage *tail_damage(const struct tail *tail)
{
    return &tail->damage;
}
