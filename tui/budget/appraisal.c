#include "tui/budget/appraisal.h"

#include <math.h>
#include <stdlib.h>

#include "tui/budget/numerals.h"

enum {
    MOST_ROUNDS = 1000000,
};

static bool read_score(const char *text, double *score, struct error *err)
{
    char *end;

    *score = strtod(text, &end);
    if (end == text || *end || !isfinite(*score))
        return fail(err, "--score takes a number, not '%s'", text);
    return true;
}

bool appraisal_read_flags(struct appraisal *appraisal, const struct invocation *call,
                          struct error *err)
{
    const char *safety = flag_value(call, "safety");
    const char *score = flag_value(call, "score");

    *appraisal = (struct appraisal){
        .budget_given = flag_given(call, "budget"),
        .rounds = DEFAULT_ROUNDS,
        .seed = DEFAULT_SEED,
        .safety = NAN,
        .score = NAN,
    };
    return question_from_flags(call, &appraisal->arena, &appraisal->question, &appraisal->budget,
                               err) &&
           flag_number(call, "rounds", 0, MOST_ROUNDS, &appraisal->rounds, err) &&
           flag_number(call, "seed", 0, INT64_MAX, &appraisal->seed, err) &&
           (!safety || safety_parse(safety, &appraisal->safety, err)) &&
           (!score || read_score(score, &appraisal->score, err));
}

void appraisal_free(struct appraisal *appraisal)
{
    reading_free(&appraisal->reading);
    calibration_free(&appraisal->calibration);
    arena_free(&appraisal->arena);
}

void appraisal_settle_budget(struct appraisal *appraisal, const struct study *study)
{
    struct budget least;

    if (!isnan(appraisal->safety) && !appraisal->budget_given &&
        curve_least_budget(&study->curves[0], appraisal->safety, &least))
        appraisal->budget = least;
}

bool appraisal_take(struct appraisal *appraisal, struct casefile *cf, const struct study *study,
                    struct error *err)
{
    if (!calibration_refresh(&appraisal->calibration, cf, study->curves[0].sheet->monitor, 0,
                             err) ||
        !reading_take(&appraisal->reading, study, appraisal->budget, (size_t)appraisal->rounds,
                      (uint64_t)appraisal->seed, err))
        return false;
    while (bootstrap_advance(appraisal->reading.bootstrap))
        continue;
    return true;
}

double appraisal_least_budget(const struct appraisal *appraisal, const struct curve *curve)
{
    struct budget least;

    return curve_least_budget(curve, appraisal->safety, &least) ? budget_value(least) : NAN;
}

struct audit_range appraisal_score_range(const struct appraisal *appraisal,
                                         const struct curve *curve)
{
    return curve_audit_range(curve, (struct standing){appraisal->score, -INFINITY});
}

static void word_least_budget(struct wording *wording, const struct appraisal *appraisal,
                              const struct curve *curve)
{
    double least = appraisal_least_budget(appraisal, curve);

    if (isnan(least))
        wording_add(wording, STYLE_STRONG, "%s: no budget reaches safety %g", curve->sheet->monitor,
                    appraisal->safety);
    else
        wording_add(wording, STYLE_STRONG, "%s: safety %g takes a budget of %.7f%%",
                    curve->sheet->monitor, appraisal->safety, least * 100);
}

static void word_score_range(struct wording *wording, const struct appraisal *appraisal,
                             const struct curve *curve)
{
    struct buf phrase = {0};

    phrase_audit_range(&phrase, appraisal_score_range(appraisal, curve));
    wording_add(wording, STYLE_STRONG, "%s: score %s, %s", curve->sheet->monitor,
                score_text(appraisal->score).text, buf_text(&phrase));
    wording->arena.failed |= phrase.failed;
    buf_free(&phrase);
}

void word_appraisal(struct wording *wording, const struct appraisal *appraisal)
{
    const struct study *study = appraisal->reading.study;
    const char *standard = appraisal->calibration.standard.dataset;
    struct buf phrase = {0};

    for (size_t i = 0; i < study->curve_count; i++) {
        if (!isnan(appraisal->safety))
            word_least_budget(wording, appraisal, &study->curves[i]);
        if (!isnan(appraisal->score))
            word_score_range(wording, appraisal, &study->curves[i]);
    }
    word_question(wording, study);
    if (standard) {
        phrase_calibration(&phrase, &appraisal->calibration);
        wording_add(wording, STYLE_PLAIN, "live and unlabelled runs, by %s: %s", standard,
                    buf_text(&phrase));
    }
    wording->arena.failed |= phrase.failed;
    buf_free(&phrase);
}
