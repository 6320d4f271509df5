/* The flags that every command about budgets takes. */
#pragma once

#include "core/budget/budget.h"
#include "core/case/assessment.h"
#include "tui/cli/command.h"

/* Rows for a command's table of flags. */
/* clang-format off */
#define QUESTION_FLAGS \
    {"monitor", "M", "whose scores to use; repeat to compare others with the first"}, \
    {"budget", "B", "the share of honest work to audit, as 1% (the default) or 0.01"}, \
    {"dataset", "D", "use only this dataset; may be repeated"}, \
    {"rule", "R", "which ties are audited: exact (default), strict, inclusive, control-arena"}, \
    {"unit", "U", "step (the default, if steps have scores) or trajectory"}, \
    {"aggregate", "A", "a trajectory's score: max (default), mean or second-highest"}, \
    {"missing", "HOW", "an unscored attack: uncaught (default), drop or audit"}, \
    {"break-ties", "M", "order ties by this monitor before drawing lots"}
#define CSV_FLAG {"csv", NULL, "print CSV"}
/* clang-format on */

/* Any failure is one of usage. The question's lists live in `arena`. */
MUST_USE bool question_from_flags(const struct invocation *call, struct arena *arena,
                                  struct question *question, struct budget *budget,
                                  struct error *err);

/* Reads a flag that takes one of `names`, which end with NULL. An absent flag leaves `index`. */
MUST_USE bool flag_choice(const struct invocation *call, const char *flag, const char *const *names,
                          unsigned *index, struct error *err);
