/* Hands a transcript's records to its format's reader. Imports and tails both go through here. */
#pragma once

#include "importers/format.h"
#include "importers/json/records.h"

struct feed {
    const struct record_reader *reader;
    struct session *session; /* the start of the reader's state */
    struct records records;
};

/* Borrows `reading`. Call feed_close even after a failure. */
MUST_USE bool feed_open(struct feed *feed, const struct record_reader *reader,
                        const struct reading *reading, struct error *err);

/* Sends the whole records that are there now. */
MUST_USE bool feed_poll(struct feed *feed, struct error *err);

/* Sends the rest, now that the file will not grow, and finishes the trajectory. */
MUST_USE bool feed_finish(struct feed *feed, struct error *err);

/* Accepts a zeroed feed. */
void feed_close(struct feed *feed);
