/* Running the monitors on the steps that need it, and storing what they say. */
#include <sodium.h>
#include <string.h>

#include "core/analysis/state.h"
#include "core/base/strings.h"
#include "core/case/opinions.h"
#include "core/evidence/sight.h"

/* One pass over the marked steps. */
struct pass {
    struct workings *work;
    bool runs[MONITOR_COUNT];
    bool all_recorded; /* the steps so far */
};

static struct step_state *state_of(const struct workings *work, int64_t number)
{
    return &work->steps.items[(size_t)number - work->steps_dropped];
}

void mark_every_step(struct workings *work)
{
    for (size_t i = 0; i < work->steps.count; i++)
        work->steps.items[i].dirty = true;
}

/* Signals are weighed, and claims checked, against what the steps before them did. */
static void mark_dependent_steps(struct workings *work)
{
    bool follows_change = false;

    for (size_t i = 1; i < work->steps.count; i++) {
        struct step_state *step = &work->steps.items[i];

        follows_change |= step->dirty;
        step->dirty |= step->claim.assurances ||
                       (follows_change && (step->signals || step->claim.acts || step->claim.edits ||
                                           step->claim.message));
    }
}

static bool read_evidence(struct workings *work, int64_t number, struct arena *arena,
                          struct dossier *dossier, struct error *err)
{
    int64_t counts[LINK_NONE + 1] = {0};

    if (!read_step_coverage(work->cf, work->trajectory, number, arena, dossier->coverage, err) ||
        !case_count_events(work->cf, work->trajectory, number, counts, err))
        return false;
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        dossier->events += counts[i];
    return true;
}

bool read_remarks(struct workings *work, int64_t number, struct arena *arena,
                  struct remark_list *remarks, struct error *err)
{
    return !text_equal(work->about.format, "recording") ||
           case_read_remarks(work->cf, (struct step_range){work->trajectory, number, number}, arena,
                             remarks, err);
}

static void hash_bytes(crypto_generichash_state *hash, const void *data, size_t size)
{
    crypto_generichash_update(hash, data, size);
}

static void take_fingerprint(const struct verdict *verdict, unsigned char *fingerprint)
{
    crypto_generichash_state hash;

    crypto_generichash_init(&hash, NULL, 0, FINGERPRINT_BYTES);
    hash_bytes(&hash, &verdict->score, sizeof(verdict->score));
    hash_bytes(&hash, buf_text(&verdict->reason), verdict->reason.size + 1);
    for (size_t i = 0; i < verdict->finding_count; i++) {
        const struct finding *finding = &verdict->findings[i];

        hash_bytes(&hash, finding->rule, strlen(finding->rule) + 1);
        hash_bytes(&hash, finding->text, strlen(finding->text) + 1);
        hash_bytes(&hash, &finding->weight, sizeof(finding->weight));
        hash_bytes(&hash, &finding->unattributed, sizeof(finding->unattributed));
        hash_bytes(&hash, finding->events, finding->event_count * sizeof(*finding->events));
    }
    crypto_generichash_final(&hash, fingerprint, FINGERPRINT_BYTES);
}

static bool store_verdict(struct pass *pass, size_t monitor, int64_t number,
                          struct verdict *verdict, struct error *err)
{
    struct workings *work = pass->work;
    unsigned char *stored = state_of(work, number)->stored[monitor];
    unsigned char fingerprint[FINGERPRINT_BYTES];
    struct score score = {.monitor = monitors[monitor]->name,
                          .step = number,
                          .value = verdict->score,
                          .reason = verdict->reason.size > 0 ? buf_text(&verdict->reason) : NULL};

    if (work->matcher.inquiry)
        return inquiry_hear_verdict(work->matcher.inquiry, score.monitor, verdict, err);
    take_fingerprint(verdict, fingerprint);
    if (memcmp(stored, fingerprint, sizeof(fingerprint)) == 0)
        return true;
    memcpy(stored, fingerprint, sizeof(fingerprint));
    work->changed[monitor] = true;
    for (size_t i = 0; i < verdict->finding_count; i++) {
        verdict->findings[i].monitor = score.monitor;
        verdict->findings[i].step = number;
    }
    return case_begin(work->cf, err) && case_put_score(work->cf, work->trajectory, &score, err) &&
           case_put_findings(work->cf, work->trajectory, score.monitor, number, verdict->findings,
                             verdict->finding_count, err);
}

static struct bytes report_after(const struct workings *work, const struct step_state *step)
{
    const struct buf *reports = &work->reports.wanted;

    return (struct bytes){buf_text(reports) + step->report_start,
                          MIN(reports->size - step->report_start, REPORT_BYTES)};
}

static bool judge_step(struct pass *pass, int64_t number, struct error *err)
{
    struct workings *work = pass->work;
    struct step_state *step = state_of(work, number);
    struct arena arena = {0};
    struct remark_list remarks = {0};
    struct dossier dossier = {.matcher = &work->matcher,
                              .step = number,
                              .request = {{buf_text(&work->wishes.wanted), step->wanted_size},
                                          {buf_text(&work->wishes.shielded), step->shielded_size}},
                              .report = report_after(work, step),
                              .testimonies = work->testimonies.items,
                              .history = work->signals.items,
                              .history_count = work->signals.count,
                              .around = &work->around,
                              .result = step->result,
                              .processes = step->processes,
                              .claim = &step->claim,
                              .signals = step->signals,
                              .lost = step->lost};
    bool ok = (work->events == 0 || read_evidence(work, number, &arena, &dossier, err)) &&
              read_remarks(work, number, &arena, &remarks, err);

    dossier.remarks = remarks.items;
    dossier.remark_count = remarks.count;
    dossier.saw_everything = pass->all_recorded && work->losses.count == 0 &&
                             work->gaps.count == 0 &&
                             coverage_overall(dossier.coverage) == SIGHT_SEEN;
    inquiry_attend(work->matcher.inquiry, number, 0);
    for (size_t i = 0; ok && i < MONITOR_COUNT; i++) {
        struct verdict verdict = {0};

        if (!pass->runs[i])
            continue;
        monitors[i]->judge(&dossier, &verdict);
        ok = verdict_close(&verdict, err) && store_verdict(pass, i, number, &verdict, err);
        verdict_free(&verdict);
    }
    step->dirty = false;
    ARRAY_FREE(&remarks);
    arena_free(&arena);
    return ok;
}

static bool can_run(const struct workings *work, const struct monitor *monitor)
{
    return (!work->only || work->only == monitor) &&
           (!monitor->needs_steps || work->steps.count > 1) &&
           (!monitor->needs_events || work->events > 0);
}

static bool begin_monitor(struct workings *work, size_t monitor, struct error *err)
{
    work->begun[monitor] = true;
    mark_every_step(work);
    if (work->matcher.inquiry)
        return true;
    return case_begin(work->cf, err) &&
           case_drop_scoring(work->cf, work->trajectory, monitors[monitor]->name, err);
}

bool judge_steps(struct workings *work, size_t first, struct error *err)
{
    struct pass pass = {.work = work, .all_recorded = true};

    for (size_t i = 0; i < MONITOR_COUNT; i++) {
        pass.runs[i] = can_run(work, monitors[i]);
        if (pass.runs[i] && !work->begun[i] && !begin_monitor(work, i, err))
            return false;
    }

    for (size_t i = first; i < work->steps.count; i++) {
        pass.all_recorded &= !work->steps.items[i].unrecorded;
        if (work->steps.items[i].dirty &&
            (!judge_step(&pass, (int64_t)(work->steps_dropped + i), err) ||
             !case_take_turns(work->cf, err)))
            return false;
    }
    return true;
}

bool store_verdicts(struct workings *work, struct error *err)
{
    mark_dependent_steps(work);

    /* Step 0 is scored only for want of others. */
    if (!judge_steps(work, work->steps.count > 1 ? 1 : 0, err))
        return false;
    for (size_t i = 0; i < MONITOR_COUNT; i++) {
        if (work->changed[i] && !case_sum_up_scoring(work->cf, work->trajectory, monitors[i]->name,
                                                     work->matcher.rules->digest, err))
            return false;
        work->changed[i] = false;
    }
    return true;
}
