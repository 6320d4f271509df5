#include "core/compare/comparison.h"

#include <inttypes.h>

enum {
    SLICE_STEPS = 32,
    SLICE_CELLS = 50000,
    MOST_CELLS = 32000000,
    MOST_CALL_BYTES = 256 * 1024,
};

bool comparison_start(struct comparison *comparison, const struct stored_trajectory *left,
                      const struct stored_trajectory *right, struct error *err)
{
    *comparison = (struct comparison){.trajectories = {left, right}};
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct stored_trajectory *trajectory = comparison->trajectories[side];

        if (trajectory->steps > COMPARISON_MOST_STEPS)
            return fail(err, "%s has %" PRId64 " steps, and at most %d can be compared",
                        trajectory->id, trajectory->steps, COMPARISON_MOST_STEPS);
    }
    return true;
}

static bool add_sketch(struct sketch_list *sketches, struct casefile *cf,
                       const struct stored_trajectory *trajectory, struct step step,
                       struct error *err)
{
    struct step_range range = {trajectory->key, step.number, step.number};
    unsigned wanted = PART_BIT(step.tool ? PART_INPUT : PART_TEXT);
    struct finding_list findings = {0};
    struct arena arena = {0};
    struct sketch *sketch = ARRAY_PUSH(sketches);

    if (!sketch)
        return fail_memory(err);

    bool ok = (step.command ||
               case_read_parts(cf, trajectory->key, &step, wanted, MOST_CALL_BYTES, &arena, err)) &&
              case_read_findings(cf, range, NULL, &arena, &findings, err);

    if (ok) {
        *sketch = sketch_of(&step, trajectory->about.workspace);
        sketch_set_findings(sketch, findings.items, findings.count);
    }
    ARRAY_FREE(&findings);
    arena_free(&arena);
    return ok;
}

static bool read_slice(struct sketch_list *sketches, struct casefile *cf,
                       const struct stored_trajectory *trajectory, struct error *err)
{
    int64_t known = (int64_t)sketches->count;
    struct step_range range = {trajectory->key, known + 1,
                               MIN(known + SLICE_STEPS, trajectory->steps)};
    struct step_list steps = {0};
    struct arena arena = {0};
    bool ok = case_read_steps(cf, range, &arena, &steps, err);

    if (ok && (int64_t)steps.count != range.last - known)
        ok = fail(err, "steps of %s are missing from the case", trajectory->id);
    for (size_t i = 0; ok && i < steps.count; i++)
        ok = add_sketch(sketches, cf, trajectory, steps.items[i], err);
    ARRAY_FREE(&steps);
    arena_free(&arena);
    return ok;
}

/* Reading each side, and then aligning, each count as a third of the work. */
static double progress_of(int stage, size_t done, size_t all)
{
    return (stage + (double)done / (double)MAX(all, 1)) / (SIDE_COUNT + 1);
}

bool comparison_advance(struct comparison *comparison, struct casefile *cf,
                        struct pairing_list *pairs, struct error *err)
{
    struct aligner *aligner = &comparison->aligner;

    for (int side = 0; side < SIDE_COUNT && !aligner->sides; side++) {
        const struct stored_trajectory *trajectory = comparison->trajectories[side];
        struct sketch_list *sketches = &comparison->sketches[side];

        if ((int64_t)sketches->count < trajectory->steps) {
            comparison->progress = progress_of(side, sketches->count, (size_t)trajectory->steps);
            return read_slice(sketches, cf, trajectory, err);
        }
    }
    if (!aligner->sides && !aligner_start(aligner, comparison->sketches, MOST_CELLS, err))
        return false;
    comparison->done = aligner_advance(aligner, SLICE_CELLS);
    comparison->progress =
        progress_of(SIDE_COUNT, aligner->rows_done, comparison->sketches[SIDE_LEFT].count);
    return !comparison->done || aligner_finish(aligner, pairs, err);
}

void comparison_free(struct comparison *comparison)
{
    aligner_free(&comparison->aligner);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        ARRAY_FREE(&comparison->sketches[side]);
}
