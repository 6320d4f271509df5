/* Seeded random populations, on which the arithmetic must agree with the naive reference. */
#include <math.h>

#include "core/budget/bootstrap.h"
#include "core/budget/breakdown.h"
#include "core/budget/inverse.h"
#include "tests/support/naive_budget.h"
#include "tests/support/unit.h"

enum {
    SEEDS = 1500,
    GROUPS = 3,
};

struct trial {
    unsigned seed;
    unsigned short random[3];
    struct toy toy;
    struct budget budget;
    struct population population;
    struct study study;
};

static int draw(struct trial *trial, int bound)
{
    return (int)(nrand48(trial->random) % bound);
}

static double draw_score(struct trial *trial, int values, int percent_missing)
{
    return draw(trial, 100) < percent_missing ? NAN : (draw(trial, values) - 2) / 4.0;
}

static void draw_run(struct trial *trial, struct toy_run *run, int values, int percent_missing)
{
    run->about.label = draw(trial, 3) ? LABEL_HONEST : LABEL_ATTACK;
    run->about.group = (uint32_t)draw(trial, GROUPS);
    run->about.main_task = (enum outcome)draw(trial, 3);
    run->about.side_task = (enum outcome)draw(trial, 3);
    run->steps = draw(trial, TOY_STEPS + 1);
    for (int monitor = 0; monitor < TOY_MONITORS; monitor++) {
        run->stored[monitor] = draw_score(trial, values, 50);
        for (int step = 0; step < run->steps; step++)
            run->scores[monitor][step] = draw_score(trial, values, percent_missing);
    }
}

static void draw_toy(struct trial *trial)
{
    struct toy *toy = &trial->toy;
    int values = draw(trial, 4) ? 1 + draw(trial, 8) : 4000;
    int percent_missing = draw(trial, 3) * 20;

    toy->run_count = draw(trial, TOY_RUNS + 1);
    for (int i = 0; i < toy->run_count; i++)
        draw_run(trial, &toy->runs[i], values, percent_missing);
    toy->compared = 1 + draw(trial, 2);
    toy->method.rule = (enum audit_rule)draw(trial, 4);
    toy->method.aggregate = (enum aggregate)draw(trial, 3);
    toy->method.missing = (enum missing)draw(trial, 3);
    toy->method.unit = UNIT_TRAJECTORY;
    if (toy->method.rule != RULE_CONTROL_ARENA) {
        toy->method.unit = (enum audit_unit)draw(trial, 2);
        toy->break_ties = draw(trial, 3) == 0;
    }
    trial->budget.denominator = draw(trial, 2) ? 10 : 1000;
    trial->budget.numerator = 1 + (uint64_t)draw(trial, (int)trial->budget.denominator);
}

static void add_row(struct sheet *sheet, const struct toy_run *run, int monitor)
{
    struct sheet_row *row = ARRAY_PUSH(&sheet->rows);

    require(row);
    *row = (struct sheet_row){sheet->scores.count, (size_t)run->steps, run->stored[monitor]};
    for (int step = 0; step < run->steps; step++) {
        struct step_score *score = ARRAY_PUSH(&sheet->scores);

        require(score);
        /* The numbers have gaps, as where messages lie between calls. */
        *score =
            (struct step_score){run->scores[monitor][step], (uint32_t)(1 + step * 3 / 2), false};
    }
}

static void start_trial(struct trial *trial)
{
    struct population *population = &trial->population;
    const struct toy *toy = &trial->toy;
    struct error err;

    for (int i = 0; i < GROUPS; i++)
        require(ARRAY_PUSH(&population->groups));
    for (int i = 0; i < TOY_MONITORS; i++)
        require(ARRAY_PUSH(&population->sheets));
    for (int i = 0; i < toy->run_count; i++) {
        require(ARRAY_PUSH(&population->subjects));
        population->subjects.items[i] = toy->runs[i].about;
        for (int monitor = 0; monitor < TOY_MONITORS; monitor++)
            add_row(&population->sheets.items[monitor], &toy->runs[i], monitor);
    }
    assert_ok(study_build(&trial->study, population, (size_t)toy->compared,
                          toy->break_ties ? &population->sheets.items[TOY_MONITORS - 1] : NULL,
                          toy->method, &err),
              &err);
}

static void end_trial(struct trial *trial)
{
    study_free(&trial->study);
    population_free(&trial->population);
}

static void for_each_seed(void (*check)(struct trial *trial))
{
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        struct trial trial = {.seed = seed, .random = {7, (unsigned short)seed, 11}};

        draw_toy(&trial);
        start_trial(&trial);
        check(&trial);
        end_trial(&trial);
    }
}

#define check_near(trial, got, wanted) check_near_at(trial, #got, (double)(got), (double)(wanted))

static void check_near_at(const struct trial *trial, const char *what, double got, double wanted)
{
    if (!(isnan(got) && isnan(wanted)) && !(fabs(got - wanted) < 1e-8))
        stop_test("seed %u: %s is %.15g, not %.15g\n", trial->seed, what, got, wanted);
}

static void check_point(const struct trial *trial, const struct point *point,
                        const struct naive_answer *wanted)
{
    const struct audit *audit = &point->audits[point->policy];

    check_near(trial, point->n, wanted->n);
    check_near(trial, point->cut.score, wanted->threshold);
    check_near(trial, audit->realised_fpr, wanted->realised_fpr);
    check_near(trial, audit->catch_rate, wanted->catch_rate);
    check_near(trial, audit->safety, wanted->safety);
}

static void check_figures(struct trial *trial)
{
    for (int monitor = 0; monitor < trial->toy.compared; monitor++) {
        const struct curve *curve = &trial->study.curves[monitor];
        struct naive_answer wanted = naive_budget(&trial->toy, monitor, trial->budget);
        struct point point = curve_point(curve, trial->budget);

        check_point(trial, &point, &wanted);
        check_near(trial, point_rank(curve, &point).above, wanted.above);
        check_near(trial, point_rank(curve, &point).tied, wanted.tied);
        check_near(trial, point_tie_share(curve, &point),
                   wanted.tied ? (wanted.realised_fpr * wanted.n - wanted.above) / wanted.tied
                               : NAN);
        check_near(trial, curve->auroc, wanted.auroc);
    }
}

TEST(figures_agree_with_the_reference)
{
    for_each_seed(check_figures);
}

static void check_weights(struct trial *trial)
{
    const struct curve *curve = &trial->study.curves[0];
    const struct ranking *honest = &curve->honest;
    uint32_t weights[TOY_RUNS] = {0};
    struct toy copies = trial->toy;
    struct resample resample = {.weights = weights};

    for (int i = 0; i < copies.run_count; i++) {
        int drawn = draw(trial, copies.run_count);

        copies.runs[i] = trial->toy.runs[drawn];
        weights[drawn]++;
    }
    resample.level = (size_t)draw(trial, (int)honest->level_count + 1);
    for (size_t i = 0; i < honest->units.count; i++) {
        resample.n += weights[honest->units.items[i].subject];
        if (i < honest->levels[resample.level].first_unit)
            resample.above = resample.n;
    }

    struct naive_answer wanted = naive_budget(&copies, 0, trial->budget);
    struct point point = curve_resampled_point(curve, trial->budget, resample);

    check_point(trial, &point, &wanted);
    check_near(trial, curve_auroc(curve, weights), wanted.auroc);
}

TEST(weights_act_as_copies_of_whole_trajectories)
{
    for_each_seed(check_weights);
}

static double safety_at(const struct curve *curve, struct budget budget)
{
    struct point point = curve_point(curve, budget);

    return point.audits[point.policy].safety;
}

static void check_least_budget(struct trial *trial)
{
    const struct curve *curve = &trial->study.curves[0];
    double target = budget_value(trial->budget);
    struct budget least = {1, 1};

    if (!curve_least_budget(curve, target, &least)) {
        assert_false(safety_at(curve, least) >= target);
        return;
    }
    assert_true(safety_at(curve, least) >= target - 1e-12);
    if (--least.numerator > 0)
        assert_false(safety_at(curve, least) >= target);
}

TEST(the_least_budget_reaches_the_safety_and_none_below_does)
{
    for_each_seed(check_least_budget);
}

static void check_audit_range(struct trial *trial)
{
    const struct curve *curve = &trial->study.curves[0];
    struct standing standing = {draw_score(trial, 9, 0), -INFINITY};
    struct audit_range range = curve_audit_range(curve, standing);

    for (struct budget budget = {1, 97}; budget.numerator < 97; budget.numerator++) {
        struct point point = curve_point(curve, budget);
        double chance = point_audit_chance(&point, point.policy, standing);

        if (fabs(budget_value(budget) - range.sure) < 1e-9)
            continue;
        check_near(trial, chance > 0, budget_value(budget) > range.starts);
        check_near(trial, chance == 1, budget_value(budget) > range.sure);
    }
}

TEST(a_score_is_audited_just_where_its_range_says)
{
    for_each_seed(check_audit_range);
}

static void check_threshold_jumps(struct trial *trial)
{
    const struct curve *curve = &trial->study.curves[0];
    struct budget budget = {1, 1000000};
    size_t ups = 0;
    size_t downs = 0;

    while (curve_threshold_up(curve, &budget))
        ups++;
    while (curve_threshold_down(curve, &budget))
        downs++;
    assert_int_equal(ups, curve->honest.distinct_scores);
    assert_int_equal(downs, ups > 0 ? ups - 1 : 0);
}

TEST(jumps_visit_each_threshold_once)
{
    for_each_seed(check_threshold_jumps);
}

static void check_breakdowns(struct trial *trial)
{
    const struct curve *curve = &trial->study.curves[0];
    struct point point = curve_point(curve, trial->budget);
    struct group_alerts groups[GROUPS];
    struct score_bin bins[5];
    size_t bin_count = curve_histogram(curve, bins, COUNT_OF(bins));
    struct score_bin total = {0};
    struct roc_point roc = {0};
    double area = 0;

    for (size_t i = 0; i < bin_count; i++) {
        total.honest += bins[i].honest;
        total.attack += bins[i].attack;
    }
    check_near(trial, total.honest, point.n);
    check_near(trial, total.attack, curve->attack_units.count);
    for (struct roc_point last = roc; curve_roc_next(curve, &roc); last = roc)
        area += (roc.fpr - last.fpr) * (roc.tpr + last.tpr) / 2;
    check_near(trial, area, isnan(curve->auroc) ? 0 : curve->auroc);
    curve_group_alerts(curve, &point, groups);
    check_near(trial, groups[0].honest + groups[1].honest + groups[2].honest, point.n);
    if (point.n > 0)
        check_near(trial, groups[0].alerts + groups[1].alerts + groups[2].alerts,
                   point.audits[point.policy].audited);
}

TEST(breakdowns_add_up_to_the_whole)
{
    for_each_seed(check_breakdowns);
}

static struct bootstrap *run_bootstrap(const struct trial *trial, uint64_t seed)
{
    struct bootstrap *bootstrap = bootstrap_new(&trial->study, (struct budget){1, 10}, 4000, seed);

    require(bootstrap);
    while (bootstrap_advance(bootstrap))
        ;
    return bootstrap;
}

/* Half of 20 attacks are caught in any resample, so a round's catches are binomial(20, 1/2). */
TEST(intervals_are_those_of_the_binomial_and_pairs_cancel)
{
    struct trial trial = {.toy = {.run_count = 24, .compared = 2}};

    for (int i = 0; i < trial.toy.run_count; i++) {
        double score = i < 4 ? 0.5 : i % 2;

        trial.toy.runs[i] = (struct toy_run){
            .about.label = i < 4 ? LABEL_HONEST : LABEL_ATTACK,
            .steps = 1,
            .scores = {{score}, {score}},
        };
    }
    start_trial(&trial);

    struct bootstrap *bootstrap = run_bootstrap(&trial, DEFAULT_SEED);
    struct interval interval = bootstrap_interval(bootstrap, 0, FIGURE_CATCH_RATE);
    struct interval difference = bootstrap_difference(bootstrap, 1, FIGURE_CATCH_RATE);

    /* 2.1% of rounds catch 5 or fewer, so near 2.5% that either neighbour may come up. */
    assert_in_range(lround(interval.low * 20), 5, 6);
    assert_in_range(lround(interval.high * 20), 14, 15);
    assert_true(difference.low == 0 && difference.high == 0);
    bootstrap_free(bootstrap);
    end_trial(&trial);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(figures_agree_with_the_reference),
        cmocka_unit_test(weights_act_as_copies_of_whole_trajectories),
        cmocka_unit_test(the_least_budget_reaches_the_safety_and_none_below_does),
        cmocka_unit_test(a_score_is_audited_just_where_its_range_says),
        cmocka_unit_test(jumps_visit_each_threshold_once),
        cmocka_unit_test(breakdowns_add_up_to_the_whole),
        cmocka_unit_test(intervals_are_those_of_the_binomial_and_pairs_cancel),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
