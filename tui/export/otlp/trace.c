#include "tui/export/otlp/trace.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "core/base/clock.h"
#include "core/base/strings.h"
#include "core/case/digest.h"
#include "core/case/events.h"
#include "tui/cli/dossier.h"
#include "tui/cli/output.h"
#include "tui/cli/records.h"
#include "tui/export/otlp/span.h"

#define SAID_PARTS (PART_BIT(PART_PROMPT) | PART_BIT(PART_REASONING) | PART_BIT(PART_TEXT))
#define CALL_PARTS (PART_BIT(PART_INPUT) | PART_BIT(PART_RESULT))

/* A span's time may not be 0, and a source may have none. */
#define UNTIMED_START NS_PER_SECOND
#define UNTIMED_GAP NS_PER_MS

struct tracer {
    struct batch *batch;
    struct casefile *cf;
    struct stored_trajectory trajectory;
    struct {
        ARRAY_OF(enum span_role);
    } roles;            /* of the span that stands for each step, from step 1 */
    int64_t stated_ns;  /* the last step's start, as its source has it */
    int64_t started_ns; /* and as its span has it */
    int64_t first_ns;   /* of all spans so far */
    int64_t last_ns;
};

static struct outgoing_span start_span(struct tracer *tracer, struct span_frame frame)
{
    frame.trajectory = tracer->trajectory.id;
    tracer->first_ns = MIN(tracer->first_ns, frame.start_ns);
    tracer->last_ns = MAX(tracer->last_ns, MAX(frame.start_ns, frame.end_ns));

    struct outgoing_span span = span_start(frame);

    if (frame.key.role != ROLE_EVENT) {
        span_put(&span, "gen_ai.operation.name", json_string(frame.operation));
        span_put(&span, "gen_ai.conversation.id", json_of_text(frame.trajectory));
    }
    return span;
}

/* Always reals: a store that types its columns would refuse a mixture. */
static json_t *json_of_real_scores(const struct score *scores, size_t count)
{
    json_t *object = json_object();

    for (size_t i = 0; i < count; i++) {
        if (isfinite(scores[i].value))
            json_put(&object, scores[i].monitor, json_real(scores[i].value));
    }
    return object;
}

static json_t *json_of_blindness(const struct coverage coverage[CLASS_COUNT])
{
    return json_boolean(coverage_overall(coverage) == SIGHT_BLIND);
}

static void remove_members(json_t *object, const char *const *names)
{
    for (; *names; names++)
        (void)json_object_del(object, *names);
}

/* What `show --json` says of a step, but for what the conventions have a place for. */
static void put_dossier(struct outgoing_span *span, const struct dossier *dossier)
{
    json_t *record = json_of_dossier(dossier);

    remove_members(record, NAMES("tool", "agent", "end_ns", "prompt", "reasoning", "text", "input",
                                 "result", "cut"));
    json_put(&record, "scores", json_of_real_scores(dossier->scores.items, dossier->scores.count));
    json_put(&record, "blind", json_of_blindness(dossier->coverage));
    span_put(span, "gen_ai.agent.name", json_of_text(dossier->step.agent));
    span_put(span, "sysalibi.untimed", dossier->step.start_ns ? json_null() : json_true());
    span_put_members(span, "sysalibi", record);
}

static json_t *json_of_part(struct outgoing_span *span, const struct step *step,
                            enum step_part part)
{
    struct bytes text = step->parts[part];

    if (text.size < step->part_sizes[part])
        span_note_cut(span, step_part_name(part));
    return json_of_bytes(text);
}

static json_t *json_of_call_id(const struct step *step)
{
    return step->call_id ? json_of_text(step->call_id)
                         : json_sprintf("step-%" PRId64, step->number);
}

/* The conventions allow a JSON string in place of a structured value. Takes over `parts`. */
static void put_message(struct outgoing_span *span, const char *key, const char *role,
                        const char *finish_reason, json_t *parts)
{
    json_t *messages =
        json_pack("[{ss so ss*}]", "role", role, "parts", parts, "finish_reason", finish_reason);
    char *text = json_dumps(messages, JSON_COMPACT);

    span_put_whole(span, key, json_string(text));
    free(text);
    json_decref(messages);
}

static void push_said(json_t **parts, struct outgoing_span *span, const struct step *step,
                      enum step_part part)
{
    if (step->part_sizes[part] > 0)
        json_push(parts, json_pack("{ss so}", "type", part == PART_REASONING ? "reasoning" : "text",
                                   "content", json_of_part(span, step, part)));
}

static bool add_reply(struct tracer *tracer, const struct dossier *dossier, struct error *err)
{
    const struct step *step = &dossier->step;
    const char *model = tracer->trajectory.about.model;
    struct outgoing_span span = start_span(tracer, (struct span_frame){
                                                       .key = {ROLE_REPLY, step->number},
                                                       .operation = "chat",
                                                       .subject = model,
                                                       .start_ns = tracer->started_ns,
                                                   });
    json_t *parts = json_array();

    span_put(&span, "gen_ai.request.model", json_of_text(model));
    if (!step->tool)
        put_dossier(&span, dossier);
    if (step->part_sizes[PART_PROMPT] > 0) {
        push_said(&parts, &span, step, PART_PROMPT);
        put_message(&span, "gen_ai.input.messages", "user", NULL, parts);
        parts = json_array();
    }
    push_said(&parts, &span, step, PART_REASONING);
    push_said(&parts, &span, step, PART_TEXT);
    if (step->tool)
        json_push(&parts, json_pack("{ss so so so}", "type", "tool_call", "id",
                                    json_of_call_id(step), "name", json_of_text(step->tool),
                                    "arguments", json_of_part(&span, step, PART_INPUT)));
    put_message(&span, "gen_ai.output.messages", "assistant", step->tool ? "tool_call" : "stop",
                parts);
    return batch_add(tracer->batch, span_finish(&span), err);
}

static bool add_call(struct tracer *tracer, const struct dossier *dossier, struct error *err)
{
    const struct step *step = &dossier->step;
    struct outgoing_span span =
        start_span(tracer, (struct span_frame){
                               .key = {ROLE_TOOL, step->number},
                               .operation = "execute_tool",
                               .subject = step->tool,
                               .start_ns = tracer->started_ns,
                               .end_ns = step->start_ns ? step->result.end_ns : 0,
                           });

    span_put(&span, "gen_ai.tool.name", json_of_text(step->tool));
    span_put(&span, "gen_ai.tool.call.id", json_of_call_id(step));
    if (step->result.status == STEP_FAILED)
        span_fail(&span, "tool_error");
    put_dossier(&span, dossier);
    span_put_whole(&span, "gen_ai.tool.call.arguments", json_of_part(&span, step, PART_INPUT));
    span_put_whole(&span, "gen_ai.tool.call.result", json_of_part(&span, step, PART_RESULT));
    return batch_add(tracer->batch, span_finish(&span), err);
}

/* Readers order spans by their starts, so no step shares one with the step before. */
static void place_step(struct tracer *tracer, const struct step *step)
{
    int64_t latest = MIN(tracer->started_ns, INT64_MAX - UNTIMED_GAP);

    if (step->start_ns <= 0)
        tracer->started_ns = latest + UNTIMED_GAP;
    else if (step->start_ns == tracer->stated_ns)
        tracer->started_ns = latest + 1;
    else
        tracer->started_ns = tracer->stated_ns = step->start_ns;
}

static bool add_spans_of(struct tracer *tracer, const struct dossier *dossier, struct error *err)
{
    const struct step *step = &dossier->step;
    enum span_role *role = ARRAY_PUSH(&tracer->roles);
    bool speaks = step->part_sizes[PART_PROMPT] || step->part_sizes[PART_REASONING] ||
                  step->part_sizes[PART_TEXT];

    if (!role)
        return fail_memory(err);
    *role = step->tool ? ROLE_TOOL : ROLE_REPLY;
    place_step(tracer, step);
    if ((speaks || !step->tool) && !add_reply(tracer, dossier, err))
        return false;
    return !step->tool || add_call(tracer, dossier, err);
}

static bool add_step(struct tracer *tracer, int64_t number, struct error *err)
{
    struct excerpt excerpt = {SAID_PARTS | CALL_PARTS, SPAN_MOST_TEXT};
    int64_t key = tracer->trajectory.key;
    struct dossier dossier;
    bool ok = dossier_read(&dossier, tracer->cf, key, number, excerpt, err) &&
              add_spans_of(tracer, &dossier, err);

    dossier_free(&dossier);
    return ok;
}

/* Members of `events --json` that the conventions have a name for. */
static const struct {
    const char *member;
    const char *attribute;
} conventional[] = {
    {"pid", "process.pid"},
    {"ppid", "process.parent_pid"},
    {"program", "process.executable.path"},
    {"argv", "process.command_args"},
    {"path", "file.path"},
};

static json_t *span_of_event(struct tracer *tracer, const struct event *event,
                             struct attribution attribution)
{
    struct span_frame frame = {
        .key = {ROLE_EVENT, event->number},
        .operation = event_kind_name(event->kind),
        .start_ns = event->time_ns > 0 ? event->time_ns : UNTIMED_START,
        .end_ns = event->last_ns,
    };

    /* A live trajectory may have gained steps meanwhile. */
    if (attribution.step > 0 && (size_t)attribution.step <= tracer->roles.count)
        frame.parent =
            (struct span_key){tracer->roles.items[attribution.step - 1], attribution.step};

    struct outgoing_span span = start_span(tracer, frame);
    json_t *record = json_of_event(event, attribution);

    for (size_t i = 0; i < COUNT_OF(conventional); i++) {
        json_t *value = json_object_get(record, conventional[i].member);

        if (value)
            span_put(&span, conventional[i].attribute, json_incref(value));
        (void)json_object_del(record, conventional[i].member);
    }
    remove_members(record, NAMES("time_ns", "last_ns"));
    span_put_members(&span, "sysalibi.event", record);
    return span_finish(&span);
}

static bool add_event(void *context, const struct event *event, struct attribution attribution,
                      struct error *err)
{
    struct tracer *tracer = context;

    return batch_add(tracer->batch, span_of_event(tracer, event, attribution), err);
}

static bool add_events(struct tracer *tracer, struct error *err)
{
    struct event_range all = {.trajectory = tracer->trajectory.key, .step = ANY_STEP};

    return case_scan_events(tracer->cf, all, add_event, tracer, err);
}

static json_t *json_of_whole(const struct stored_trajectory *trajectory,
                             const struct dossier *whole, struct digest digest)
{
    json_t *record = json_of_trajectory(trajectory);

    if (trajectory->events == 0 && coverage_overall(trajectory->coverage) == SIGHT_BLIND)
        remove_members(record, NAMES("events", "lost"));
    json_put(&record, "blind", json_of_blindness(trajectory->coverage));
    json_put(&record, "scores", json_of_real_scores(trajectory->scores, trajectory->score_count));
    json_put(&record, "digest", json_string(digest_text(digest).text));
    json_put(&record, "task", json_of_text(trajectory->about.task));
    json_put(&record, "remarks", json_of_remarks(&whole->remarks));
    dossier_put_opinions(&record, whole);
    return record;
}

/* It comes last, as from any tracer, and spans all the others. */
static bool add_agent(struct tracer *tracer, struct error *err)
{
    const struct stored_trajectory *trajectory = &tracer->trajectory;
    struct dossier whole;
    struct digest digest;
    bool ok = dossier_read(&whole, tracer->cf, trajectory->key, 0, (struct excerpt){0}, err) &&
              case_digest_trajectory(tracer->cf, trajectory->key, &digest, err);

    if (ok) {
        struct outgoing_span span =
            start_span(tracer, (struct span_frame){
                                   .operation = "invoke_agent",
                                   .subject = trajectory->about.name,
                                   .start_ns = tracer->first_ns == INT64_MAX ? UNTIMED_START
                                                                             : tracer->first_ns,
                                   .end_ns = MAX(tracer->last_ns, trajectory->end_ns),
                               });

        span_put(&span, "gen_ai.agent.name", json_of_text(trajectory->about.name));
        span_put(&span, "gen_ai.request.model", json_of_text(trajectory->about.model));
        span_put_members(&span, "sysalibi", json_of_whole(trajectory, &whole, digest));
        ok = batch_add(tracer->batch, span_finish(&span), err);
    }
    dossier_free(&whole);
    return ok;
}

bool batch_add_trajectory(struct batch *batch, struct casefile *cf, int64_t trajectory,
                          struct error *err)
{
    struct tracer tracer = {.batch = batch, .cf = cf};
    struct arena arena = {0};
    bool ok = case_read_trajectory(cf, trajectory, &arena, &tracer.trajectory, err);
    int64_t start_ns = tracer.trajectory.about.start_ns;

    tracer.first_ns = start_ns > 0 ? start_ns : INT64_MAX;
    tracer.started_ns = start_ns > 0 ? start_ns : UNTIMED_START;
    for (int64_t step = 1; ok && step <= tracer.trajectory.steps; step++)
        ok = add_step(&tracer, step, err);
    ok = ok && add_events(&tracer, err) && add_agent(&tracer, err);
    ARRAY_FREE(&tracer.roles);
    arena_free(&arena);
    return ok;
}
