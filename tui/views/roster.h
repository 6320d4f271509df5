/* Which trajectories the list shows, and in what order. It must not move once loaded. */
#pragma once

#include "core/case/catalogue.h"
#include "tui/views/list_columns.h"

/* Start from {0}. After changing one of the first three members, call roster_load. */
struct roster {
    char *dataset; /* owned; NULL for all */
    struct filter filter;
    struct sorting sorting; /* set with roster_sort */

    struct key_list keys; /* the last finished answer */
    struct sieve sieve;   /* the next, while it has a filter */
    int64_t total;        /* in the whole case */
    struct dataset_list datasets;
    struct text_list monitors;
    struct list_columns columns;
    char *sorting_monitor;
    struct arena arena;
};

/* Reads the case again, and starts a new answer. `monitor` is the user's, or NULL. */
MUST_USE bool roster_load(struct roster *roster, struct casefile *cf, const char *monitor,
                          struct error *err);

bool roster_is_working(const struct roster *roster);

/* Works on the answer, and puts it in `keys` once it is finished. */
MUST_USE bool roster_work(struct roster *roster, struct casefile *cf, int64_t deadline_ns,
                          struct error *err);

MUST_USE bool roster_sort(struct roster *roster, struct sorting sorting, struct error *err);

/* NULL while all are shown. It lasts until the next roster_load. */
const struct dataset_summary *roster_dataset(const struct roster *roster);

/* Chooses the next dataset or the previous, going round by way of all. */
MUST_USE bool roster_turn_dataset(struct roster *roster, bool backwards, struct error *err);

/* Adds the datasets with their counts, scrolled so that the chosen one lies within `width`. */
void line_datasets(struct line *line, const struct roster *roster, int width);

void roster_free(struct roster *roster);
