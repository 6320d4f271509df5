#include "core/case/assessment.h"

#include "core/base/strings.h"
#include "core/case/population.h"

static bool push_name(struct text_list *names, const char *name, struct error *err)
{
    const char **slot = ARRAY_PUSH(names);

    if (!slot)
        return fail_memory(err);
    *slot = name;
    return true;
}

/* Loading with no monitors first lets a mistyped dataset be named as the cause. */
static bool explain_no_monitor(struct casefile *cf, const struct selection *selection,
                               struct error *err)
{
    struct population population = {0};

    if (case_read_population(cf, selection, NULL, 0, &population, err))
        error_set(err, "%s",
                  population.subjects.count == 0
                      ? "a budget needs trajectories labelled honest or attack, and there are "
                        "none: import or record some with --label"
                      : "no labelled trajectory has a score");
    population_free(&population);
    return false;
}

static bool choose_monitors(struct casefile *cf, const struct question *question,
                            struct arena *arena, struct text_list *names, struct error *err)
{
    for (size_t i = 0; i < question->monitor_count; i++) {
        if (!push_name(names, question->monitors[i], err))
            return false;
    }
    if (names->count == 0) {
        if (!case_rank_monitors(cf, &question->selection, arena, names, err))
            return false;
        if (names->count == 0)
            return explain_no_monitor(cf, &question->selection, err);
        names->count = 1;
    }
    return !question->with_peers ||
           case_find_peers(cf, &question->selection, names->items[0], arena, names, err);
}

static bool add_others(struct casefile *cf, const struct selection *selection, struct arena *arena,
                       struct text_list *names, struct error *err)
{
    struct text_list all = {0};
    bool ok = case_find_peers(cf, selection, NULL, arena, &all, err);

    for (size_t i = 0; ok && i < all.count; i++) {
        bool listed = false;

        for (size_t j = 0; j < names->count; j++)
            listed |= text_equal(names->items[j], all.items[i]);
        ok = listed || push_name(names, all.items[i], err);
    }
    ARRAY_FREE(&all);
    return ok;
}

bool assessment_open(struct assessment *assessment, struct casefile *cf,
                     const struct question *question, struct error *err)
{
    struct population *population = &assessment->population;
    struct text_list names = {0};

    *assessment = (struct assessment){0};

    bool ok = choose_monitors(cf, question, &population->arena, &names, err);
    size_t compared = names.count;

    if (ok && question->with_others)
        ok = add_others(cf, &question->selection, &population->arena, &names, err);
    ok = ok && (!question->break_ties || push_name(&names, question->break_ties, err)) &&
         case_read_population(cf, &question->selection, names.items, names.count, population, err);
    ARRAY_FREE(&names);
    return ok && study_build(&assessment->study, population, compared,
                             question->break_ties
                                 ? &population->sheets.items[population->sheets.count - 1]
                                 : NULL,
                             question->method, err);
}

void assessment_close(struct assessment *assessment)
{
    study_free(&assessment->study);
    population_free(&assessment->population);
}
