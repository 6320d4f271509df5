/* Setting out what a step's transcript says. */
#pragma once

#include "core/case/read.h"
#include "tui/widgets/document.h"

enum transcript_form {
    TRANSCRIPT_BRIEF, /* the start of each text */
    TRANSCRIPT_WHOLE, /* one page of each text */
    TRANSCRIPT_PAPER, /* as much of each text as a report holds */
    TRANSCRIPT_RAW,   /* one page of the source's own records */
};

#define TRANSCRIPT_PAGE_SIZE (128 * KIB)
#define TRANSCRIPT_PAPER_SIZE (16 * KIB)

struct transcript_source {
    struct casefile *cf;
    const struct stored_trajectory *trajectory;
    const struct step *step; /* with its part_sizes */
    enum transcript_form form;
    size_t page; /* from 0 */
};

size_t transcript_page_count(const struct transcript_source *source);

/* Appends to `document`. */
MUST_USE bool transcript_add(struct document *document, const struct transcript_source *source,
                             struct error *err);
