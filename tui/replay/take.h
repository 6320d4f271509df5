/*
 * What one replay of one trajectory gave. It is gathered in memory and stored at the end, so that
 * jobs do not wait for each other at the case while their commands run.
 */
#pragma once

#include <sys/types.h>

#include "core/replay/agreement.h"
#include "tui/replay/source.h"

enum step_fate {
    FATE_MESSAGE,
    FATE_MATCHED,
    FATE_DIFFERED,
    FATE_UNCHECKED, /* it ran, and the record has nothing to compare */
    FATE_STOPPED,   /* it began, and did not get to end */
    FATE_SKIPPED,
    FATE_COUNT
};

struct taken_step {
    enum step_fate fate;
    const char *reason; /* why it was stopped or skipped */
    const char *limit;  /* a sentence on a limit that it met, or NULL */
    const char *cwd;
    int64_t start_ns;
    struct step_result result;
    struct bytes output;
    enum agreement status_agreement, output_agreement;
};

/* Start from zero. */
struct take {
    struct taken_step *steps; /* one for each of the source's */
    struct {
        ARRAY_OF(struct event);
    } events;
    pid_t runner; /* 0 while the sandbox is being made or cleared, which is no evidence */
    int survivors;
    int64_t start_ns, end_ns;
    struct arena arena;
    struct arena event_texts;
};

/* What a job tells of a trajectory. */
struct tally {
    char id[32]; /* of the replay */
    int64_t fates[FATE_COUNT];
};

/* NULL for FATE_MESSAGE. */
const char *fate_name(enum step_fate fate);

/* Appends counts such as "5 matched, 1 skipped". */
struct buf;
void tally_describe(struct buf *out, const struct tally *tally);

/* An event_handler. Events past a limit on their memory are counted as lost. */
MUST_USE bool take_add_event(void *take, const struct event *event, struct error *err);

/* Adds it to the source's case as a new trajectory, linked and scored, and commits. */
MUST_USE bool take_store(const struct take *take, const struct source *source, struct tally *tally,
                         struct error *err);

/* It can be used again. */
void take_free(struct take *take);
