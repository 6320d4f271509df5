#include "importers/feed.h"

#include <stdlib.h>

#include "importers/steps/session.h"

bool feed_open(struct feed *feed, const struct record_reader *reader, const struct reading *reading,
               struct error *err)
{
    *feed = (struct feed){
        .reader = reader,
        .session = calloc(1, reader->size),
        .records.cursor = {.input = reading->input, .damage = reading->damage},
    };
    if (!feed->session)
        return fail_memory(err);
    session_start(feed->session, reading);
    return true;
}

static bool send_records(struct feed *feed, bool growing, struct error *err)
{
    const struct node *record;

    feed->records.growing = growing;
    while (records_next(&feed->records, &record, err)) {
        if (!record)
            return true;
        if (!feed->reader->record(feed->session, record, feed->records.line, err))
            return false;
    }
    return false;
}

bool feed_poll(struct feed *feed, struct error *err)
{
    return send_records(feed, true, err);
}

bool feed_finish(struct feed *feed, struct error *err)
{
    return send_records(feed, false, err) && builder_finish(&feed->session->builder, err);
}

void feed_close(struct feed *feed)
{
    if (feed->session) {
        feed->reader->release(feed->session);
        session_free(feed->session);
        free(feed->session);
    }
    cursor_free(&feed->records.cursor);
}
