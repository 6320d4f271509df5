/* What a list of trajectories needs to know beyond each one's own row. */
#pragma once

#include "core/case/read.h"

struct dataset_summary {
    const char *name;
    int64_t trajectories;
    int longest_name; /* in characters */
    bool has_outcomes;
    bool has_events;
    bool has_both_labels;
};

struct dataset_list {
    ARRAY_OF(struct dataset_summary);
};

/* Appends them in order of name. */
MUST_USE bool case_summarize_datasets(struct casefile *cf, struct arena *arena,
                                      struct dataset_list *datasets, struct error *err);

/* Whether the monitor has scored anything in the dataset. */
MUST_USE bool case_dataset_has_monitor(struct casefile *cf, const char *dataset,
                                       const char *monitor, bool *has, struct error *err);

/* Cuts the steps into `count` equal spans, and gives each one's highest score, or NAN. */
MUST_USE bool case_read_peaks(struct casefile *cf, const struct stored_trajectory *trajectory,
                              const char *monitor, double *peaks, int count, struct error *err);

/*
 * Appends up to `limit` of the texts that a trajectory's events use: far fewer than its events.
 * `after` starts at 0, and is moved on for the next call.
 */
MUST_USE bool case_read_event_texts(struct casefile *cf, int64_t trajectory, int64_t *after,
                                    int64_t limit, struct arena *arena, struct text_list *texts,
                                    struct error *err);

/* Appends the rules that found something in it, each once. */
MUST_USE bool case_read_tripped_rules(struct casefile *cf, int64_t trajectory, struct arena *arena,
                                      struct text_list *rules, struct error *err);

/* Appends the notes on it and on its steps. */
MUST_USE bool case_read_notes(struct casefile *cf, int64_t trajectory, struct arena *arena,
                              struct text_list *notes, struct error *err);
