/* What Inspect's two containers, one JSON document and a zip archive, have in common. */
#pragma once

#include "importers/format.h"
#include "importers/inspect/sample.h"

/* Set `reading` and zero the rest. Release `eval` with held_json_free. */
struct log {
    const struct reading *reading;
    struct held_json eval; /* the header's member of that name; empty until it has been read */
};

/* A visitor for the members of a log's header. Its context is the log. */
cursor_visitor log_take_header_member;

/* NULL until it has been read. */
const struct node *log_eval(const struct log *log);

/* Sends a whole sample as a trajectory. One without an id is noted as damage at `line`. */
MUST_USE bool log_send_sample(const struct log *log, struct sample *sample, int64_t line,
                              struct error *err);

MUST_USE bool log_read_archive(struct log *log, struct error *err);
