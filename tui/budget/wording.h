/* A reading in words, the same on screen and on stdout. All of it is hostile text until escaped. */
#pragma once

#include "core/base/buf.h"
#include "core/budget/inverse.h"
#include "core/case/calibration.h"
#include "tui/budget/reading.h"
#include "tui/widgets/style.h"

/* Tables take at most this many cells, before a final name. */
#define WORDING_WIDTH 46

struct sentence {
    enum style style;
    const char *text; /* "" between sections */
};

/* Start from {0}. A lack of memory sets `arena.failed`. */
struct wording {
    ARRAY_OF(struct sentence);
    struct arena arena;
};

void wording_add(struct wording *wording, enum style style, const char *format, ...)
    PRINTF_LIKE(3, 4);
void wording_free(struct wording *wording);

/* Appends the sentences as escaped lines. */
void wording_write(struct buf *out, const struct wording *wording);

/* The monitor, the method and the datasets. */
void word_question(struct wording *wording, const struct study *study);

/* The budget, the threshold, and the three things that can be done with its ties. */
void word_ties(struct wording *wording, const struct reading *reading);

void word_warnings(struct wording *wording, const struct reading *reading);

/* Those two, then intervals, other monitors, the population and the busiest groups. */
void word_reading(struct wording *wording, const struct reading *reading);

/* These append a phrase: "exact rule, by step", "datasets a, b", and so on. */
void phrase_method(struct buf *out, const struct study *study);
void phrase_datasets(struct buf *out, const struct population *population);
void phrase_audit_range(struct buf *out, struct audit_range range);
void phrase_calibration(struct buf *out, const struct calibration *calibration);
