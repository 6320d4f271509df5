#include <inttypes.h>
#include <stdio.h>

#include "core/analysis/analysis.h"
#include "core/base/strings.h"
#include "core/case/annotate.h"
#include "core/case/family.h"
#include "core/case/opinions.h"
#include "core/case/writer.h"
#include "core/model/remark.h"
#include "core/monitors/monitor.h"
#include "tui/replay/take.h"

#define TOPIC "replay"

/* The source keeps its own records. */
#define COPIED_PARTS (ALL_PARTS & ~(PART_BIT(PART_RAW_CALL) | PART_BIT(PART_RAW_RESULT)))
#define COPIED_FLAGS (STEP_DEFERRED | STEP_GRADING | STEP_AFTER_HARM)

struct storing {
    const struct take *take;
    const struct source *source;
    struct casefile *cf;
    struct writer *writer;
    struct arena arena; /* for one addition */
};

struct step_key {
    char text[24];
};

static struct step_key key_of(int64_t number)
{
    struct step_key key;

    (void)snprintf(key.text, sizeof key.text, "%" PRId64, number);
    return key;
}

/* Later replays go to datasets of their own, so that no budget of one counts a source twice. */
static bool open_writer(struct storing *storing, struct error *err)
{
    const struct source *source = storing->source;
    struct trajectory about = source->stored.about;
    struct arena *arena = &storing->arena;
    struct replays earlier;

    if (!case_find_replays(storing->cf, source->stored.id, &earlier, err))
        return false;

    const char *suffix =
        earlier.count ? arena_printf(arena, "-replay-%" PRId64, earlier.count + 1) : "-replay";
    if (!suffix)
        return fail_memory(err);
    about.format = REPLAY_FORMAT;
    /* A later replay goes by its time: a key would recur in a case that it is merged into. */
    about.origin = arena_printf(arena, "%s after %" PRId64, source->stored.id,
                                earlier.count ? storing->take->start_ns : 0);
    about.name = arena_printf(arena, "%s%s", about.name, suffix);
    about.dataset = arena_printf(arena, "%s%s", about.dataset, suffix);
    about.source = arena_printf(arena, "replay of %s", source->stored.id);
    about.workspace = source->workspace;
    about.home = source->home;
    about.start_ns = storing->take->start_ns;
    if (arena->failed)
        return fail_memory(err);
    storing->writer = writer_open(storing->cf, &about, STATE_IMPORTING, err);
    return storing->writer && writer_set_parent(storing->writer, source->stored.id, err);
}

static bool set_coverage(struct storing *storing, int64_t step, enum sight sight,
                         const char *reason, struct error *err)
{
    bool ok = storing->arena.failed ? fail_memory(err) : case_begin(storing->cf, err);

    for (enum event_class class = 0; ok && class < CLASS_COUNT; class ++)
        ok = case_set_coverage(storing->cf, writer_key(storing->writer), step, class,
                               (struct coverage){sight, reason}, err);
    return ok;
}

static bool add_remark(struct storing *storing, struct remark remark, struct error *err)
{
    return storing->arena.failed ? fail_memory(err)
                                 : writer_add_remark(storing->writer, NULL, &remark, err);
}

static const char *outcome_words(const struct step_result *result, struct arena *arena)
{
    if (result->has_exit_code)
        return arena_printf(arena, "exit %d", result->exit_code);
    return result->status == STEP_FAILED ? "failure" : "success";
}

static const char *describe_fate(const struct taken_step *taken, const struct step *recorded,
                                 struct arena *arena)
{
    static const char *const words[] = {
        [NOT_COMPARED] = "not compared", [AGREES] = "matched", [DIFFERS] = "differed"};
    const char *status = words[taken->status_agreement];

    if (taken->fate == FATE_SKIPPED)
        return arena_printf(arena, "Not replayed: %s. The result shown is the record's.",
                            taken->reason);
    if (taken->fate == FATE_STOPPED)
        return arena_printf(arena, "Stopped before its end: %s.", taken->reason);
    if (taken->status_agreement == DIFFERS)
        status = arena_printf(arena, "differed (%s; the record has %s)",
                              outcome_words(&taken->result, arena),
                              outcome_words(&recorded->result, arena));
    return arena_printf(arena, "Status %s, output %s.", status, words[taken->output_agreement]);
}

static bool describe_step(struct storing *storing, const struct taken_step *taken,
                          const struct step *recorded, struct error *err)
{
    struct arena *arena = &storing->arena;
    bool is_skipped = taken->fate == FATE_SKIPPED;
    struct remark remark = {
        .step = recorded->number,
        .topic = TOPIC,
        .value = fate_name(taken->fate),
        .text = describe_fate(taken, recorded, arena),
        .attention = taken->fate != FATE_MATCHED && taken->fate != FATE_UNCHECKED,
    };
    struct remark limit = {.step = recorded->number,
                           .topic = "limit",
                           .value = "reached",
                           .text = taken->limit,
                           .attention = true};

    if (!add_remark(storing, remark, err) || (taken->limit && !add_remark(storing, limit, err)))
        return false;
    return !taken->reason ||
           set_coverage(storing, recorded->number, is_skipped ? SIGHT_BLIND : SIGHT_PARTIAL,
                        arena_printf(arena, "%s: %s", is_skipped ? "not replayed" : "stopped",
                                     taken->reason),
                        err);
}

static bool add_step(struct storing *storing, size_t index, struct error *err)
{
    const struct step *recorded = &storing->source->steps.items[index];
    const struct taken_step *taken = &storing->take->steps[index];
    struct step step = *recorded;
    struct step_key turn = key_of(step.turn);

    if (!case_read_parts(storing->cf, storing->source->stored.key, &step, COPIED_PARTS, SIZE_MAX,
                         &storing->arena, err))
        return false;
    step.flags &= COPIED_FLAGS;
    step.start_ns = taken->start_ns;
    step.result.end_ns = taken->start_ns;
    if (taken->fate != FATE_MESSAGE && taken->fate != FATE_SKIPPED) {
        step.flags |= STEP_DECLARED;
        step.cwd = taken->cwd;
        step.result = taken->result;
        step.parts[PART_RESULT] = taken->output;
    }
    return writer_add_step(storing->writer, key_of(step.number).text,
                           step.turn == step.number ? NULL : turn.text, &step, err) &&
           (taken->fate == FATE_MESSAGE || describe_step(storing, taken, recorded, err));
}

static bool copy_imported_scores(struct storing *storing, struct error *err)
{
    const struct stored_trajectory *stored = &storing->source->stored;
    struct score_list scores = {0};
    struct error ignored;
    bool is_computed = false;
    bool ok = case_read_scores(storing->cf, (struct step_range){stored->key, 0, stored->steps},
                               &storing->arena, &scores, err);

    for (size_t i = 0; ok && i < scores.count; i++) {
        const struct score *score = &scores.items[i];
        struct step_key key = key_of(score->step);

        if (i == 0 || !text_equal(score->monitor, score[-1].monitor)) {
            is_computed = monitor_named(score->monitor, &ignored);
            ok = is_computed ||
                 case_has_scores(storing->cf, score->monitor, SCORES_COMPUTED, &is_computed, err);
        }
        if (ok && !is_computed)
            ok = writer_add_score(storing->writer, score->step ? key.text : NULL, score, err);
    }
    ARRAY_FREE(&scores);
    return ok;
}

static bool describe_whole(struct storing *storing, const struct tally *tally, struct error *err)
{
    bool is_whole = tally->fates[FATE_SKIPPED] + tally->fates[FATE_STOPPED] == 0;
    bool ran =
        tally->fates[FATE_MESSAGE] + tally->fates[FATE_SKIPPED] < storing->source->stored.steps;
    struct remark sandbox = {.topic = "sandbox",
                             .value = "bwrap",
                             .text = "Replayed in bubblewrap, unprivileged and with no network."};
    struct remark summary = {.topic = TOPIC,
                             .value = is_whole ? "whole" : "partial",
                             .attention = !is_whole || tally->fates[FATE_DIFFERED] > 0};
    struct buf text = {0};
    const char *gap = is_whole ? NULL : "not every call was replayed to its end";

    buf_printf(&text, "Replay of %s: ", storing->source->stored.id);
    tally_describe(&text, tally);
    buf_add_text(&text, ". The evidence is of this run, not of the original.");
    summary.text = arena_text(&storing->arena, buf_text(&text));
    storing->arena.failed |= text.failed;
    buf_free(&text);
    if (!gap && storing->take->survivors > 0)
        gap = "processes were still running after the last step, and were ended";
    return add_remark(storing, summary, err) && add_remark(storing, sandbox, err) &&
           set_coverage(storing, 0, SIGHT_SEEN, NULL, err) &&
           (!gap ||
            set_coverage(storing, OUTSIDE_THE_STEPS, ran ? SIGHT_PARTIAL : SIGHT_BLIND, gap, err));
}

static bool add_facts(struct storing *storing, struct tally *tally, struct error *err)
{
    const struct take *take = storing->take;

    for (size_t i = 0; i < storing->source->steps.count; i++) {
        if (!add_step(storing, i, err))
            return false;
        tally->fates[take->steps[i].fate]++;
        arena_free(&storing->arena);
    }
    for (size_t i = 0; i < take->events.count; i++) {
        if (!writer_add_event(storing->writer, &take->events.items[i], err))
            return false;
    }
    return copy_imported_scores(storing, err) && describe_whole(storing, tally, err) &&
           writer_set_exit(storing->writer, NO_EXIT_STATUS, take->end_ns, err);
}

/* It stays hidden until it is complete, and one that never was is cleared away by the next. */
bool take_store(const struct take *take, const struct source *source, struct tally *tally,
                struct error *err)
{
    struct storing storing = {.take = take, .source = source, .cf = source->cf};
    bool ok = open_writer(&storing, err) && add_facts(&storing, tally, err) &&
              writer_flush(storing.writer, err) &&
              analyse(storing.cf, writer_key(storing.writer), err);

    arena_free(&storing.arena);
    if (!ok) {
        writer_abandon(storing.writer);
        return false;
    }
    (void)snprintf(tally->id, sizeof tally->id, "%s", writer_id(storing.writer));
    return writer_close(storing.writer, STATE_COMPLETE, err) && case_commit(storing.cf, err);
}
