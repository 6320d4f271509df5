/* A question about budgets, put to a case: the one query behind the budget views and commands. */
#pragma once

#include "core/budget/study.h"
#include "core/case/read.h"

/* Strings are borrowed while the assessment is being opened. */
struct question {
    struct selection selection;
    const char *const *monitors; /* the first leads; with none, the best covered one does */
    size_t monitor_count;
    bool with_peers;        /* also compare those that leave the lead's population whole */
    bool with_others;       /* load every other monitor that has one configuration, uncompared */
    const char *break_ties; /* a monitor, or NULL */
    struct method method;
};

/* It must not move once opened. The breaker's sheet, if there is one, is the population's last. */
struct assessment {
    struct population population;
    struct study study;
};

/* Close it also after a failure. Closing a zeroed or closed one does nothing. */
MUST_USE bool assessment_open(struct assessment *assessment, struct casefile *cf,
                              const struct question *question, struct error *err);
void assessment_close(struct assessment *assessment);
