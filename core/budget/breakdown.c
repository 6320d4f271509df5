#include "core/budget/breakdown.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int compare_groups(const void *left, const void *right)
{
    const struct group_alerts *a = left;
    const struct group_alerts *b = right;

    if (a->alerts > b->alerts || a->alerts < b->alerts)
        return a->alerts > b->alerts ? -1 : 1;
    return strcmp(a->group ? a->group : "", b->group ? b->group : "");
}

void curve_group_alerts(const struct curve *curve, const struct point *point,
                        struct group_alerts *rows)
{
    const struct population *population = curve->population;
    const struct subject *subjects = population->subjects.items;
    double share = point->audits[point->policy].share;
    size_t passed = 0;

    for (size_t i = 0; i < population->groups.count; i++)
        rows[i] = (struct group_alerts){.group = population->groups.items[i]};
    for (size_t i = 0; i < population->subjects.count; i++)
        rows[subjects[i].group].honest += curve->honest_counts[i];
    for (const struct unit_run *run = curve->honest.runs; passed < point->above_cut + point->on_cut;
         run++) {
        rows[subjects[run->subject].group].alerts +=
            passed < point->above_cut ? run->count : share * run->count;
        passed += run->count;
    }
    for (size_t i = 0; i < curve->attacks.count; i++) {
        const struct attack *attack = &curve->attacks.items[i];
        struct group_alerts *row = &rows[subjects[attack->subject].group];

        row->attacks++;
        row->caught += point_catch_chance(point, point->policy, attack);
    }
    if (population->groups.count > 1)
        qsort(rows, population->groups.count, sizeof *rows, compare_groups);
}

bool curve_roc_next(const struct curve *curve, struct roc_point *point)
{
    const struct unit_list *ranked = &curve->trajectories;
    size_t at = point->honest + point->attacks;

    if (at == ranked->count || isnan(curve->auroc))
        return false;
    point->score = ranked->items[at].standing.score;
    for (; at < ranked->count && ranked->items[at].standing.score == point->score; at++) {
        if (curve->population->subjects.items[ranked->items[at].subject].label == LABEL_HONEST)
            point->honest++;
        else
            point->attacks++;
    }
    point->fpr = (double)point->honest / (double)(ranked->count - curve->attacks.count);
    point->tpr = (double)point->attacks / (double)curve->attacks.count;
    return true;
}

/* NAN if no unit scores more than `score`. */
static double lowest_above(const struct unit_list *units, double score)
{
    size_t above = rank_of_score(units, score).above;

    return above > 0 ? units->items[above - 1].standing.score : NAN;
}

static double next_score(const struct curve *curve, double score)
{
    return fmin(lowest_above(&curve->honest.units, score),
                lowest_above(&curve->attack_units, score));
}

static double highest_score(const struct unit_list *units)
{
    return units->count > 0 ? units->items[0].standing.score : NAN;
}

static size_t count_between(const struct unit_list *units, const struct score_bin *bin,
                            bool with_high)
{
    struct rank low = rank_of_score(units, bin->low);
    struct rank high = rank_of_score(units, bin->high);

    return low.above + low.tied - high.above - (with_high ? 0 : high.tied);
}

/* Whole multiples of 1, 2 or 5 times a power of ten, so that no bin gets more of a score grid. */
static double round_width(double low, double high, size_t most)
{
    static const double multiples[] = {1, 2, 5, 10, 20, 50};
    double power = pow(10, floor(log10((high - low) / (double)most)));

    for (size_t i = 0; isnormal(power) && i < COUNT_OF(multiples); i++) {
        double width = multiples[i] * power;

        if (floor(high / width) - floor(low / width) < (double)most)
            return width;
    }
    return NAN;
}

/* Spreads the bins from the lowest score, which is in the first, to the highest. */
static size_t widen_bins(const struct curve *curve, struct score_bin *bins, size_t most)
{
    double low = bins[0].low;
    double high = fmax(highest_score(&curve->honest.units), highest_score(&curve->attack_units));
    double width = round_width(low, high, most);
    double first = floor(low / width);
    size_t count = 1;

    bins[0].low = fmin(round_average(first * width), low);
    for (; count < most; count++) {
        double edge = round_average((first + (double)count) * width);

        if (!(edge <= high))
            break;
        bins[count].low = bins[count - 1].high = fmax(edge, bins[count - 1].low);
    }
    bins[count - 1].high = fmax(round_average((first + (double)count) * width), high);
    return count;
}

size_t curve_histogram(const struct curve *curve, struct score_bin *bins, size_t most)
{
    double score = next_score(curve, -INFINITY);
    size_t count = 0;

    for (; count < most && !isnan(score); count++) {
        bins[count] = (struct score_bin){.low = score, .high = score};
        score = next_score(curve, score);
    }

    bool one_each = isnan(score);

    if (!one_each && count > 0)
        count = widen_bins(curve, bins, count);
    for (size_t i = 0; i < count; i++) {
        bool with_high = one_each || i == count - 1;

        bins[i].honest = count_between(&curve->honest.units, &bins[i], with_high);
        bins[i].attack = count_between(&curve->attack_units, &bins[i], with_high);
    }
    return count;
}
