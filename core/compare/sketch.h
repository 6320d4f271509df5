/* Enough of a step to tell how like another it is, in a fixed size. */
#pragma once

#include "core/case/read.h"

enum {
    SKETCH_WORDS = 8,
    SIMILARITY_SAME = 100,
};

struct sketch {
    enum step_action action;
    uint64_t content;             /* a hash of the whole call */
    uint64_t findings;            /* a hash of the set of rules that found something */
    uint64_t words[SKETCH_WORDS]; /* a bit for each word of the call */
};

/*
 * The call is the step's command if it has one; else its PART_INPUT, or a message's PART_TEXT, as
 * far as they were read. The workspace (which may be NULL) is left out wherever it is named.
 */
struct sketch sketch_of(const struct step *step, const char *workspace);

/* Neither their order counts, nor how many a rule has. */
void sketch_set_findings(struct sketch *sketch, const struct finding *findings, size_t count);

/* SIMILARITY_SAME for the same call, 0 for steps that should not be paired, or else between. */
int sketch_similarity(const struct sketch *a, const struct sketch *b);
