/* Follows a transcript that a harness is still writing, with the same code that imports it. */
#pragma once

#include "core/model/sink.h"
#include "importers/read/damage.h"
#include "importers/read/witness.h"

struct tail;

/* Whether a file of this name, opened for writing, is where a known harness keeps a transcript. */
bool tail_recognises(const char *path);

/* Whether a file of any name already starts as a transcript that can be followed. */
bool tail_recognises_contents(int file);

/*
 * Borrows the sink, and reads through a copy of `file`, which is open on `path`. A file that is
 * recognised by its name need not hold anything yet.
 */
MUST_USE struct tail *tail_open(int file, const char *path, struct sink *sink, struct error *err);

/* Sends the whole records that have been added since the last call. Never waits. */
MUST_USE bool tail_poll(struct tail *tail, struct error *err);

/* Of what it has read. Check it before each poll, so that nothing is read from a wrong place. */
struct witness *tail_witness(struct tail *tail);

/* Sends what is left, such as a last message that was held back in case a call followed it. */
MUST_USE bool tail_finish(struct tail *tail, struct error *err);

/* Accepts NULL. */
void tail_close(struct tail *tail);

/* What has been wrong with the records so far. */
const struct damage *tail_damage(const struct tail *tail);
