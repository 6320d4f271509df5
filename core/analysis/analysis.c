/* Taking in a trajectory's new facts. */
#include "core/analysis/analysis.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/analysis/state.h"
#include "core/base/clock.h"
#include "core/base/strings.h"

#define PROMPT_LIMIT (16 * KIB)
#define REQUEST_LIMIT (256 * KIB)
#define STEP_BATCH 512
#define PROSE_PARTS (PART_BIT(PART_PROMPT) | PART_BIT(PART_TEXT))

/* How long an ended process is kept. Each record that proves later makes it so many times longer.
 */
#define FIRST_PATIENCE_NS (10 * NS_PER_SECOND)
#define PATIENCE_GROWTH 4

struct analysis {
    struct casefile *cf;
    int64_t trajectory;
    const struct monitor *only;
    struct inquiry *inquiry; /* or NULL */
    bool once;               /* no update will follow the first */
    int64_t patience_ns;
    const struct rules *rules;
    char *case_path;       /* with its links resolved, as events give it; may be NULL */
    struct workings *work; /* NULL before the first update */
};

static void workings_free(struct workings *work)
{
    if (!work)
        return;
    intake_free(&work->intake);
    signals_free(&work->signals);
    matcher_close(&work->matcher);
    linker_free(work->linker);
    tree_free(work->tree);
    wishes_free(&work->wishes);
    wishes_free(&work->reports);
    ARRAY_FREE(&work->testimonies);
    ARRAY_FREE(&work->steps);
    ARRAY_FREE(&work->losses);
    ARRAY_FREE(&work->streaks);
    ARRAY_FREE(&work->telling);
    ARRAY_FREE(&work->gaps);
    map_free(&work->gaps.bound, NULL);
    arena_free(&work->arena);
    free(work);
}

static bool add_wishes(struct workings *work, struct bytes text, struct step_state *state,
                       struct error *err)
{
    text.size = work->wishes.wanted.size < REQUEST_LIMIT ? MIN(text.size, PROMPT_LIMIT) : 0;
    while (text.size > 0)
        if (!wishes_add(&work->wishes, next_own_words(&text)))
            return fail_memory(err);
    state->wanted_size = work->wishes.wanted.size;
    state->shielded_size = work->wishes.shielded.size;
    return true;
}

/* A run that touched its own case did so at the path that the case had then. */
static bool recall_case_path(struct workings *work, const char *id, struct error *err)
{
    const char *kept = NULL;

    work->case_path_setting = arena_printf(&work->arena, "case-path:%s", id);
    if (!work->case_path_setting)
        return fail_memory(err);
    if (!case_get_setting(work->cf, work->case_path_setting, &work->arena, &kept, err))
        return false;
    if (kept) {
        work->around.case_path = kept;
        work->case_path_setting = NULL;
    }
    return true;
}

static bool keep_case_path(struct workings *work, struct error *err)
{
    const char *setting = work->case_path_setting;

    if (!setting || !work->signals.case_touched)
        return true;
    work->case_path_setting = NULL;
    return case_begin(work->cf, err) &&
           case_set_setting(work->cf, setting, work->around.case_path, err);
}

static bool start_over(struct analysis *analysis, struct error *err)
{
    struct stored_trajectory stored;

    workings_free(analysis->work);

    struct workings *work = analysis->work = calloc(1, sizeof(*work));
    if (!work)
        return fail_memory(err);
    *work = (struct workings){
        .cf = analysis->cf, .trajectory = analysis->trajectory, .only = analysis->only};
    if (!case_read_trajectory(work->cf, work->trajectory, &work->arena, &stored, err))
        return false;
    work->about = stored.about;
    work->around =
        (struct surroundings){analysis->case_path, stored.about.workspace, stored.about.home};
    if (!recall_case_path(work, stored.id, err))
        return false;

    struct step_state *whole = ARRAY_PUSH(&work->steps);
    if (!whole)
        return fail_memory(err);
    whole->claim.absence = "there are no steps";
    if (!add_wishes(work, bytes_of(stored.about.task), whole, err) ||
        !hear_step(work, (struct step){0}, err))
        return false;
    work->tree = tree_new(err);
    work->linker = work->tree ? linker_new(&work->about, work->tree, err) : NULL;
    work->signals =
        (struct signals){.matcher = &work->matcher, .tree = work->tree, .around = &work->around};
    if (!work->linker || !matcher_open(&work->matcher, analysis->rules, err))
        return false;
    work->matcher.inquiry = analysis->inquiry;
    return true;
}

static int64_t next_step_number(const struct workings *work)
{
    return (int64_t)(work->steps_dropped + work->steps.count);
}

/* A step's prompt and call never change, so they are read once. `prose` is PROSE_PARTS or 0. */
static bool add_step(struct workings *work, struct step *step, unsigned prose, struct arena *claims,
                     struct error *err)
{
    struct arena arena = {0};

    if (step->number != next_step_number(work))
        return fail(err, "the case is damaged: step %" PRId64 " is missing",
                    next_step_number(work));

    struct step_state *state = ARRAY_PUSH(&work->steps);
    if (!state)
        return fail_memory(err);
    inquiry_attend(work->matcher.inquiry, step->number, 0);

    unsigned parts = prose | (step->action == ACTION_WRITE ? PART_BIT(PART_INPUT) : 0);
    bool ok = case_read_parts(work->cf, work->trajectory, step, parts, PROMPT_LIMIT, &arena, err) &&
              add_wishes(work, step->parts[PART_PROMPT], state, err) &&
              claim_read(step, &work->matcher, &work->around, claims, &state->claim, err);

    step->parts[PART_PROMPT] = step->parts[PART_TEXT] = step->parts[PART_INPUT] = (struct bytes){0};
    arena_free(&arena);
    return ok;
}

static bool take_step(struct workings *work, struct step *step, struct error *err)
{
    bool is_new = step->number < 1 || step->number >= (int64_t)work->steps.count;

    if (is_new && !add_step(work, step, PROSE_PARTS, &work->arena, err))
        return false;

    struct step_state *state = &work->steps.items[step->number];
    if ((is_new && !hear_report(work, state, err)) || !hear_step(work, *step, err))
        return false;
    if (state->first_birth != 0 && state->result.end_ns != step->result.end_ns) {
        work->sifted = MIN(work->sifted, state->first_birth - 1);
        reach_back_to(work, linker_first_event_since(work->linker, step->result.end_ns));
    }
    state->unrecorded = step->flags & STEP_UNRECORDED;
    state->result = step->result;
    state->dirty = true;
    return linker_set_step(work->linker, step, err);
}

static bool take_steps(struct workings *work, int64_t revision, struct error *err)
{
    struct step_list steps = {0};
    struct arena arena = {0};
    bool had_none = work->steps.count == 1;
    bool ok =
        revision == work->revision ||
        case_read_changed_steps(work->cf, work->trajectory, work->revision, &arena, &steps, err);

    for (size_t i = 0; ok && i < steps.count; i++)
        ok = take_step(work, &steps.items[i], err);
    work->revision = revision;

    /* What was stored for step 0 now belongs to the steps, and so do the strays. */
    if (had_none && steps.count > 0) {
        memset(work->begun, 0, sizeof(work->begun));
        reach_back_to(work, 1);
    }
    ARRAY_FREE(&steps);
    arena_free(&arena);
    return ok;
}

/* They take the place of the batch before. Their claims are gone afterwards. */
static bool judge_next_steps(struct workings *work, struct error *err)
{
    struct step_list steps = {0};
    struct arena arena = {0};
    int64_t first = next_step_number(work);
    struct step_range range = {work->trajectory, first, first + STEP_BATCH - 1};
    bool ok =
        case_read_steps(work->cf, range, &arena, &steps, err) &&
        (steps.count > 0 || fail(err, "the case is damaged: step %" PRId64 " is missing", first));

    /* Words are held only against events, and there are none. An inquiry still lists them. */
    unsigned prose = work->matcher.inquiry ? PROSE_PARTS : 0;

    work->steps_dropped += work->steps.count - 1;
    work->steps.count = 1;
    for (size_t i = 0; ok && i < steps.count; i++) {
        ok = add_step(work, &steps.items[i], prose, &arena, err);
        work->steps.items[work->steps.count - 1].dirty = true;
    }
    ok = ok && judge_steps(work, 1, err);
    for (size_t i = 1; i < work->steps.count; i++)
        work->steps.items[i].claim = (struct claim){0};
    ARRAY_FREE(&steps);
    arena_free(&arena);
    return ok;
}

/* With no events there is nothing to link, so a transcript of any length is held in batches. */
static bool judge_transcript(struct workings *work, int64_t steps, struct error *err)
{
    while (next_step_number(work) <= steps)
        if (!judge_next_steps(work, err))
            return false;
    return store_verdicts(work, err);
}

static bool hear_event(void *context, const struct event *event, struct error *err)
{
    struct workings *work = ((struct analysis *)context)->work;

    return !work || intake_hear(work, event, err);
}

/* A step's own coverage is read again when these change. */
static bool same_circumstances(const struct workings *work, const struct stored_trajectory *stored)
{
    for (size_t i = 0; i < CLASS_COUNT; i++) {
        if (work->sights[i] != stored->coverage[i].sight)
            return false;
    }
    return work->state == stored->state;
}

static void take_circumstances(struct workings *work, const struct stored_trajectory *stored)
{
    if (same_circumstances(work, stored))
        return;
    work->state = stored->state;
    for (size_t i = 0; i < CLASS_COUNT; i++)
        work->sights[i] = stored->coverage[i].sight;
    mark_every_step(work);
    work->sifted = 0;
}

static bool take_transcripts(struct workings *work, struct error *err)
{
    struct remark_list remarks = {0};
    struct arena arena = {0};
    bool ok = read_remarks(work, 0, &arena, &remarks, err);

    for (size_t i = 0; ok && i < remarks.count; i++) {
        if (text_equal(remarks.items[i].topic, TRANSCRIPT_TOPIC))
            ok = followed_add(&work->signals.followed, remarks.items[i].value) || fail_memory(err);
    }
    ARRAY_FREE(&remarks);
    arena_free(&arena);
    return ok;
}

static bool take_facts(struct workings *work, const struct stored_trajectory *stored,
                       struct error *err)
{
    take_circumstances(work, stored);
    return take_steps(work, stored->revision, err) && take_transcripts(work, err) &&
           take_events(work, stored->events, err) && settle_links(work, err);
}

static bool store_opinions(struct workings *work, struct error *err)
{
    return link_the_rest(work, err) && place_evidence(work, err) && place_gaps(work, err) &&
           place_processes(work, err) && keep_case_path(work, err) && store_verdicts(work, err);
}

static bool is_up_to_date(const struct workings *work, const struct stored_trajectory *stored)
{
    return same_circumstances(work, stored) && stored->revision == work->revision &&
           stored->events == work->judged;
}

static bool catch_up(struct analysis *analysis, const struct stored_trajectory *stored,
                     struct error *err)
{
    if (!intake_wait(analysis->work, err))
        return false;
    if (is_up_to_date(analysis->work, stored))
        return true;
    if (!take_facts(analysis->work, stored, err))
        return false;
    if (needs_released(analysis->work)) {
        if (analysis->patience_ns < INT64_MAX / PATIENCE_GROWTH)
            analysis->patience_ns *= PATIENCE_GROWTH;
        if (!start_over(analysis, err) || !take_facts(analysis->work, stored, err))
            return false;
    }
    if (!store_opinions(analysis->work, err))
        return false;
    if (!analysis->once)
        release_processes(analysis->work, analysis->patience_ns);
    return true;
}

/* As far as links and scores depend on it. */
static bool same_description(const struct trajectory *a, const struct trajectory *b)
{
    return text_equal(a->format, b->format) && text_equal(a->workspace, b->workspace) &&
           text_equal(a->home, b->home) && text_equal(a->task, b->task);
}

static bool update_to(struct analysis *analysis, const struct stored_trajectory *stored,
                      struct error *err)
{
    /* A table of scores has steps with nothing in them, and may use our monitors' names. */
    if (text_equal(stored->about.format, "score-table"))
        return true;
    if ((!analysis->work || !same_description(&analysis->work->about, &stored->about)) &&
        !start_over(analysis, err))
        return false;
    if (analysis->once && stored->events == 0 && stored->steps > 0)
        return judge_transcript(analysis->work, stored->steps, err);
    return catch_up(analysis, stored, err);
}

bool analysis_update(struct analysis *analysis, struct error *err)
{
    struct stored_trajectory stored;
    struct arena arena = {0};
    bool ok = case_read_trajectory(analysis->cf, analysis->trajectory, &arena, &stored, err) &&
              update_to(analysis, &stored, err);

    arena_free(&arena);
    return ok;
}

struct analysis *analysis_open(struct casefile *cf, int64_t trajectory, struct error *err)
{
    const struct rules *rules = rules_in_force(err);

    if (!rules)
        return NULL;

    struct analysis *analysis = calloc(1, sizeof(*analysis));
    if (!analysis) {
        error_set(err, "out of memory");
        return NULL;
    }
    *analysis = (struct analysis){
        .cf = cf, .trajectory = trajectory, .patience_ns = FIRST_PATIENCE_NS, .rules = rules};
    analysis->case_path = case_path(cf) ? realpath(case_path(cf), NULL) : NULL;
    case_listen(cf, (struct event_listener){trajectory, hear_event, analysis});
    return analysis;
}

void analysis_close(struct analysis *analysis)
{
    if (!analysis)
        return;
    case_stop_listening(analysis->cf, analysis);
    workings_free(analysis->work);
    free(analysis->case_path);
    free(analysis);
}

bool analyse_for_inquiry(struct casefile *cf, int64_t trajectory, const struct monitor *monitor,
                         struct inquiry *inquiry, struct error *err)
{
    struct analysis *analysis = analysis_open(cf, trajectory, err);

    if (!analysis)
        return false;
    analysis->only = monitor;
    analysis->inquiry = inquiry;
    analysis->once = true;

    bool ok = analysis_update(analysis, err);
    analysis_close(analysis);
    return ok;
}

bool analyse_with(struct casefile *cf, int64_t trajectory, const struct monitor *monitor,
                  struct error *err)
{
    return analyse_for_inquiry(cf, trajectory, monitor, NULL, err);
}

bool analyse(struct casefile *cf, int64_t trajectory, struct error *err)
{
    return analyse_with(cf, trajectory, NULL, err);
}
