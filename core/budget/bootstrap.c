#include "core/budget/bootstrap.h"

#include <math.h>
#include <stdlib.h>

/* Each tail of a 95% interval holds one round in this many. */
#define TAIL 40

/* The level of a curve's own threshold, near which each round's will be. */
struct anchor {
    size_t level;
    uint32_t *above; /* for each subject, its units above that level */
};

struct round_result {
    double figures[FIGURE_COUNT];
};

struct bootstrap {
    const struct study *study;
    struct budget budget;
    uint64_t random;
    size_t rounds;
    size_t done;
    uint32_t *weights;            /* for each subject */
    struct anchor *anchors;       /* for each curve */
    struct round_result *results; /* by round and then curve */
    double *sorted;               /* room for one figure of every round */
    struct arena arena;
};

static double figure_of(const struct point *point, double auroc, enum figure figure)
{
    const struct audit *audit = &point->audits[point->policy];
    const double figures[FIGURE_COUNT] = {
        [FIGURE_THRESHOLD] = point->cut.score,
        [FIGURE_REALISED_FPR] = audit->realised_fpr,
        [FIGURE_CATCH_RATE] = audit->catch_rate,
        [FIGURE_SAFETY] = audit->safety,
        [FIGURE_AUROC] = auroc,
    };

    return figures[figure];
}

double point_figure(const struct curve *curve, const struct point *point, enum figure figure)
{
    return figure_of(point, curve->auroc, figure);
}

struct bootstrap *bootstrap_new(const struct study *study, struct budget budget, size_t rounds,
                                uint64_t seed)
{
    size_t subjects = study->population->subjects.count + 1;
    struct bootstrap *bootstrap = malloc(sizeof *bootstrap);

    if (!bootstrap)
        return NULL;
    *bootstrap =
        (struct bootstrap){.study = study, .budget = budget, .random = seed, .rounds = rounds};

    struct arena *arena = &bootstrap->arena;

    bootstrap->weights = arena_alloc(arena, subjects, sizeof(uint32_t));
    bootstrap->sorted = arena_alloc(arena, rounds + 1, sizeof(double));
    bootstrap->results =
        arena_alloc(arena, rounds + 1, study->curve_count * sizeof(struct round_result));
    bootstrap->anchors = arena_alloc(arena, study->curve_count, sizeof(struct anchor));
    for (size_t i = 0; bootstrap->anchors && i < study->curve_count; i++)
        bootstrap->anchors[i].above = arena_alloc(arena, subjects, sizeof(uint32_t));
    if (arena->failed) {
        bootstrap_free(bootstrap);
        return NULL;
    }
    return bootstrap;
}

void bootstrap_free(struct bootstrap *bootstrap)
{
    if (bootstrap)
        arena_free(&bootstrap->arena);
    free(bootstrap);
}

static void set_anchor(struct anchor *anchor, const struct ranking *honest, struct budget budget)
{
    anchor->level = ranking_level_of(honest, budget_slots(budget, honest->units.count).whole);
    for (size_t i = 0; i < honest->levels[anchor->level].first_run; i++)
        anchor->above[honest->runs[i].subject] += honest->runs[i].count;
}

/* SplitMix64, so that a seed gives the same intervals on every machine. */
static uint64_t next_random(uint64_t *state)
{
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);

    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

static void draw_weights(struct bootstrap *bootstrap, const struct subject_list *subjects)
{
    for (size_t i = 0; i < subjects->count; i++)
        bootstrap->weights[subjects->items[i]] = 0;
    for (size_t i = 0; i < subjects->count; i++) {
        unsigned __int128 scaled =
            (unsigned __int128)next_random(&bootstrap->random) * subjects->count;

        bootstrap->weights[subjects->items[(size_t)(scaled >> 64)]]++;
    }
}

static struct round_result measure(const struct bootstrap *bootstrap, size_t index)
{
    const struct subject_list *honest = &bootstrap->study->honest;
    const struct curve *curve = &bootstrap->study->curves[index];
    const struct anchor *anchor = &bootstrap->anchors[index];
    struct resample resample = {.weights = bootstrap->weights, .level = anchor->level};
    struct round_result result;

    for (size_t i = 0; i < honest->count; i++) {
        uint32_t subject = honest->items[i];
        uint64_t weight = bootstrap->weights[subject];

        resample.n += weight * curve->honest_counts[subject];
        resample.above += weight * anchor->above[subject];
    }

    struct point point = curve_resampled_point(curve, bootstrap->budget, resample);
    double auroc = curve_auroc(curve, bootstrap->weights);

    for (enum figure figure = 0; figure < FIGURE_COUNT; figure++)
        result.figures[figure] = figure_of(&point, auroc, figure);
    return result;
}

bool bootstrap_advance(struct bootstrap *bootstrap)
{
    const struct study *study = bootstrap->study;

    if (bootstrap->done == bootstrap->rounds)
        return false;
    draw_weights(bootstrap, &study->honest);
    draw_weights(bootstrap, &study->attacks);
    for (size_t i = 0; i < study->curve_count; i++) {
        /* Put off until now, so that moving a cursor does not wait for it. */
        if (bootstrap->done == 0)
            set_anchor(&bootstrap->anchors[i], &study->curves[i].honest, bootstrap->budget);
        bootstrap->results[bootstrap->done * study->curve_count + i] = measure(bootstrap, i);
    }
    bootstrap->done++;
    return true;
}

size_t bootstrap_rounds_done(const struct bootstrap *bootstrap)
{
    return bootstrap->done;
}

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;

    return (a > b) - (a < b);
}

/* The ends are values that occurred, so a threshold's are real scores. */
static struct interval summarise(struct bootstrap *bootstrap, size_t curve, enum figure figure,
                                 bool as_difference)
{
    double *sorted = bootstrap->sorted;
    size_t count = 0;

    for (size_t i = 0; i < bootstrap->done; i++) {
        const struct round_result *round = &bootstrap->results[i * bootstrap->study->curve_count];
        double value = round[curve].figures[figure];

        if (as_difference)
            value = round[0].figures[figure] - value;
        if (!isnan(value))
            sorted[count++] = value;
    }
    if (count * 2 <= bootstrap->done)
        return (struct interval){NAN, NAN, bootstrap->done - count};
    qsort(sorted, count, sizeof *sorted, compare_doubles);

    size_t tail = (count - 1) / TAIL;

    return (struct interval){sorted[tail], sorted[count - 1 - tail], bootstrap->done - count};
}

struct interval bootstrap_interval(struct bootstrap *bootstrap, size_t curve, enum figure figure)
{
    return summarise(bootstrap, curve, figure, false);
}

struct interval bootstrap_difference(struct bootstrap *bootstrap, size_t curve, enum figure figure)
{
    return summarise(bootstrap, curve, figure, true);
}
