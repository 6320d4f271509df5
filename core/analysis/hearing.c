/* Keeping what was said and shown in each step, for the steps around it to be held against. */
#include "core/analysis/state.h"
#include "core/base/strings.h"

bool hear_step(struct workings *work, struct step step, struct error *err)
{
    const unsigned parts = PART_BIT(PART_PROMPT) | PART_BIT(PART_INPUT) | PART_BIT(PART_RESULT);
    struct arena arena = {0};

    while ((int64_t)work->testimonies.count <= step.number) {
        if (!ARRAY_PUSH(&work->testimonies))
            return fail_memory(err);
    }
    if (step.number == 0)
        step.parts[PART_PROMPT] = bytes_of(work->about.task);

    bool ok = (step.number == 0 || case_read_parts(work->cf, work->trajectory, &step, parts,
                                                   TESTIMONY_BYTES, &arena, err)) &&
              testimony_read(&step, &work->steps.items[step.number].claim, &work->arena,
                             &work->testimonies.items[step.number], err);
    arena_free(&arena);
    return ok;
}

bool hear_report(struct workings *work, struct step_state *state, struct error *err)
{
    size_t start = work->reports.wanted.size;

    state->report_start = start;
    if (!state->claim.message)
        return true;
    for (struct step_state *earlier = state - 1;
         earlier > work->steps.items && start - earlier->report_start < REPORT_BYTES; earlier--)
        earlier->dirty |= earlier->signals || earlier->claim.acts || earlier->processes.survivor;
    return wishes_add(&work->reports, bytes_of(state->claim.message)) || fail_memory(err);
}
