/*
 * Stores the steps of a live run, of which transcripts, model traffic, hooks and the MCP relay may
 * each tell. Accounts of the same call become one step, in whichever order they come: it has the
 * traffic's texts or else the transcript's, and the declared times. Start from zero, with `writer`
 * set.
 */
#pragma once

#include "core/base/arena.h"
#include "core/base/array.h"
#include "core/base/map.h"
#include "core/case/writer.h"
#include "core/model/declaration.h"

struct ledger {
    struct writer *writer;
    bool hears_traffic; /* set it before the first step */
    bool has_steps;
    bool rewrote; /* a stored step has another call, prompt or remark. The reader clears this. */
    struct {
        ARRAY_OF(struct entry);
    } entries;
    struct map by_key;   /* a told key -> 1 + the index of its entry */
    struct map messages; /* a digest of the text -> the traffic's count less the transcripts' */
    struct arena arena;
};

/* These two behave as their namesakes in core/model/sink.h. */
MUST_USE bool ledger_add_step(struct ledger *ledger, const char *key, const char *turn_key,
                              const struct step *step, struct error *err);
MUST_USE bool ledger_add_result(struct ledger *ledger, const char *key,
                                const struct step_result *result, struct bytes text,
                                struct bytes raw, struct error *err);

/* The same, for what was heard in the model's traffic. */
MUST_USE bool ledger_add_heard_step(struct ledger *ledger, const char *key, const char *turn_key,
                                    const struct step *step, struct error *err);
MUST_USE bool ledger_add_heard_result(struct ledger *ledger, const char *key,
                                      const struct step_result *result, struct bytes text,
                                      struct bytes raw, struct error *err);

/* Set the first three members and zero the counts of calls. */
struct comparison {
    bool is_traffic_whole;
    bool is_transcript_whole;
    bool is_transcript_final; /* its writer was not interrupted */
    int64_t shared;
    int64_t omitted;   /* from the transcript */
    int64_t invented;  /* by it */
    int64_t undecided; /* in one, and the other is not whole */
};

/* Once both have ended: remarks on each call that only the traffic or only a transcript has. */
MUST_USE bool ledger_compare(struct ledger *ledger, struct comparison *comparison,
                             struct error *err);

/* An end whose start was not declared is ignored. */
MUST_USE bool ledger_declare(struct ledger *ledger, const struct declaration *declaration,
                             int64_t time_ns, struct error *err);

void ledger_free(struct ledger *ledger);
