/*
 * Takes the records of an export back. Each trajectory is built in a temporary case, where its
 * hashes are computed afresh, and is merged only if they come to the digest that the export states.
 */
#pragma once

#include "core/case/merge.h"
#include "core/model/exchange.h"
#include "core/model/shard.h"
#include "core/model/trajectory.h"

struct restoration;

/* All of it is borrowed. */
struct restore_options {
    struct merger *merger;
    struct shard shard;
    const char *dataset;     /* in place of the export's; may be NULL */
    const enum label *label; /* likewise */
};

MUST_USE struct restoration *restoration_open(struct restore_options options, struct error *err);

/* Refuses a record that is out of place. After a failure, only close it. */
MUST_USE bool restoration_add(struct restoration *self, const struct exchange_record *record,
                              struct error *err);

/* Drops a trajectory that has not reached its seal. Accepts NULL. */
void restoration_close(struct restoration *self);
