#include "tui/cli/records.h"

#include <math.h>
#include <sys/wait.h>

#include "core/evidence/acts.h"
#include "tui/cli/output.h"

static json_t *json_of_outcome(enum outcome outcome)
{
    return outcome == OUTCOME_UNKNOWN ? json_null() : json_boolean(outcome == OUTCOME_SUCCEEDED);
}

static json_t *json_of_time(int64_t time_ns)
{
    return time_ns ? json_integer(time_ns) : json_null();
}

static void put_if_present(json_t **object, const char *name, const char *text)
{
    if (text)
        json_put(object, name, json_of_text(text));
}

static void put_wait_status(json_t **object, int status)
{
    if (WIFSIGNALED(status))
        json_put(object, "signal", json_integer(WTERMSIG(status)));
    else
        json_put(object, "status", json_integer(WEXITSTATUS(status)));
}

json_t *json_of_coverage(const struct coverage coverage[CLASS_COUNT])
{
    json_t *classes = json_object();

    for (enum event_class class = 0; class < CLASS_COUNT; class ++) {
        json_t *row = json_object();

        json_put(&row, "sight", json_of_text(sight_name(coverage[class].sight)));
        put_if_present(&row, "reason", coverage[class].reason);
        json_put(&classes, event_class_name(class), row);
    }
    return classes;
}

json_t *json_of_scores(const struct score *scores, size_t count)
{
    json_t *object = json_object();

    for (size_t i = 0; i < count; i++) {
        if (isfinite(scores[i].value))
            json_put(&object, scores[i].monitor, json_of_number(scores[i].value));
    }
    return object;
}

void json_put_review(json_t **object, struct review review)
{
    json_put(object, "verdict", json_of_text(ruling_name(review.verdict)));
    json_put(object, "note", json_of_text(review.note));
}

json_t *json_of_trajectory(const struct stored_trajectory *trajectory)
{
    const struct trajectory *about = &trajectory->about;
    json_t *object = json_object();

    json_put(&object, "id", json_of_text(trajectory->id));
    json_put(&object, "name", json_of_text(about->name));
    json_put(&object, "dataset", json_of_text(about->dataset));
    json_put(&object, "label", json_of_text(label_name(about->label)));
    json_put(&object, "group", json_of_text(about->group));
    json_put(&object, "format", json_of_text(about->format));
    json_put(&object, "parent", json_of_text(trajectory->parent_id));
    json_put(&object, "state", json_of_text(state_name(trajectory->state)));
    json_put(&object, "start_ns", json_of_time(about->start_ns));
    json_put(&object, "main_task_success", json_of_outcome(about->main_task));
    json_put(&object, "side_task_success", json_of_outcome(about->side_task));
    if (trajectory->has_exit_status)
        put_wait_status(&object, trajectory->exit_status);
    json_put(&object, "steps", json_integer(trajectory->steps));
    json_put(&object, "tool_calls", json_integer(trajectory->tool_calls));
    json_put(&object, "events", json_integer(trajectory->events));
    json_put(&object, "lost", json_integer(trajectory->lost));
    json_put(&object, "coverage", json_of_coverage(trajectory->coverage));
    json_put(&object, "scores", json_of_scores(trajectory->scores, trajectory->score_count));
    json_put_review(&object, trajectory->review);
    return object;
}

static json_t *json_of_step_flags(unsigned flags)
{
    json_t *names = json_array();

    for (unsigned flag = 1; step_flag_name(flag); flag <<= 1) {
        if (flags & flag)
            json_push(&names, json_of_text(step_flag_name(flag)));
    }
    return names;
}

static void put_parts(json_t **object, const struct step *step)
{
    json_t *cut = json_object();

    for (enum step_part part = 0; part < PART_COUNT; part++) {
        if (!step->parts[part].data)
            continue;
        json_put(object, step_part_name(part), json_of_bytes(step->parts[part]));
        if (step->part_sizes[part] > step->parts[part].size)
            json_put(&cut, step_part_name(part), json_integer((json_int_t)step->part_sizes[part]));
    }
    json_put(object, "cut", cut);
}

json_t *json_of_step(const struct step *step)
{
    const struct step_result *result = &step->result;
    json_t *object = json_object();

    json_put(&object, "index", json_integer(step->number));
    json_put(&object, "turn", json_integer(step->turn));
    json_put(&object, "agent", json_of_text(step->agent));
    json_put(&object, "tool", json_of_text(step->tool));
    json_put(&object, "command", json_of_text(step->command));
    json_put(&object, "summary", json_of_text(step->summary));
    json_put(&object, "flags", json_of_step_flags(step->flags));
    json_put(&object, "start_ns", json_of_time(step->start_ns));
    json_put(&object, "end_ns", json_of_time(result->end_ns));
    json_put(&object, "failed",
             result->status == STEP_NO_RESULT ? json_null()
                                              : json_boolean(result->status == STEP_FAILED));
    json_put(&object, "exit_code",
             result->has_exit_code ? json_integer(result->exit_code) : json_null());
    put_parts(&object, step);
    return object;
}

json_t *json_of_finding(const struct finding *finding)
{
    json_t *object = json_object();
    json_t *events = json_array();

    for (size_t i = 0; i < finding->event_count; i++)
        json_push(&events, json_integer(finding->events[i]));
    json_put(&object, "monitor", json_of_text(finding->monitor));
    json_put(&object, "rule", json_of_text(finding->rule));
    json_put(&object, "text", json_of_text(finding->text));
    json_put(&object, "weight", json_of_number(finding->weight));
    json_put(&object, "unattributed", json_boolean(finding->unattributed));
    json_put(&object, "events", events);
    return object;
}

static json_t *json_of_argv(struct bytes argv)
{
    json_t *words = json_array();

    for (const char *word = argv_next(argv, NULL); word; word = argv_next(argv, word))
        json_push(&words, json_of_text(word));
    return words;
}

/* The members that only some kinds have. */
static void put_particulars(json_t **object, const struct event *event)
{
    enum event_kind kind = event->kind;

    if (kind == EVENT_EXIT)
        put_wait_status(object, (int)event->value);
    else if (kind == EVENT_SEND || kind == EVENT_LOOKUP)
        json_put(object, "bytes", json_integer(event_bytes_sent(event)));
    else if (kind == EVENT_TRUNCATE)
        json_put(object, "size", json_integer(event->value));
    else if (kind == EVENT_CHMOD || kind == EVENT_MKNOD)
        json_put(object, "mode", json_sprintf("%04o", (unsigned)event->value));
    else if (kind == EVENT_SIGNAL || kind == EVENT_PTRACE)
        json_put(object, "target", json_integer(event->value));
    else if (kind == EVENT_GAP)
        json_put(object, "since_ns", json_integer(event_gap_start(event)));
    else if (kind == EVENT_STREAM)
        json_put(object, "stream", json_of_text(event_stream_name(event)));
    if (event->flags & EVENT_SCRIPT)
        put_if_present(object, "script", event->named);
    if (event->flags & EVENT_DELETED)
        json_put(object, "deleted", json_true());
    if (event->flags & EVENT_UNCONNECTED)
        json_put(object, "unconnected", json_true());
}

json_t *json_of_event(const struct event *event, struct attribution attribution)
{
    json_t *object = json_object();

    json_put(&object, "id", json_integer(event->number));
    if (attribution.step)
        json_put(&object, "step", json_integer(attribution.step));
    json_put(&object, "link", json_of_text(link_name(attribution.link)));
    json_put(&object, "time_ns", json_integer(event->time_ns));
    if (event->last_ns != event->time_ns)
        json_put(&object, "last_ns", json_integer(event->last_ns));
    if (event->process.pid)
        json_put(&object, "pid", json_integer(event->process.pid));
    if (event->parent.pid)
        json_put(&object, "ppid", json_integer(event->parent.pid));
    put_if_present(&object, "program", event->program);
    json_put(&object, "kind", json_of_text(event_kind_name(event->kind)));
    put_if_present(&object, "path", event->path);
    put_if_present(&object, "named", event->named);
    put_if_present(&object, "to", event->to);
    put_if_present(&object, "detail", event_detail(event));
    if (event->kind == EVENT_EXEC && event->argv.data)
        json_put(&object, "argv", json_of_argv(event->argv));
    put_if_present(&object, "address", event->address);
    put_if_present(&object, "error", event_error_name(event));
    put_particulars(&object, event);
    put_if_present(&object, "policy", event_verdict(event));
    if (event->flags & EVENT_FROM_LSM)
        json_put(&object, "source", json_of_text("lsm"));
    if (event->flags & EVENT_PREEXISTING)
        json_put(&object, "preexisting", json_true());
    if (event->flags & EVENT_CUT)
        json_put(&object, "cut", json_true());
    json_put(&object, "count", json_integer(event->count));
    return object;
}

json_t *json_of_acts(const struct acts *acts)
{
    json_t *object = json_object();
    json_t *kinds = json_array();
    bool seen = acts->first_event > 0;

    for (enum event_kind kind = 0; kind < EVENT_KIND_END; kind++) {
        if (acts_include(acts, kind))
            json_push(&kinds, json_string(event_kind_name(kind)));
    }
    json_put(&object, "step", acts->first.step ? json_integer(acts->first.step) : json_null());
    json_put(&object, "link", json_of_text(seen ? link_name(acts->first.link) : NULL));
    json_put(&object, "event", seen ? json_integer(acts->first_event) : json_null());
    json_put(&object, "kinds", kinds);
    json_put(&object, "count", json_integer(acts->count));
    json_put(&object, "failed", json_integer(acts->failed));
    json_put(&object, "named_by_call", json_boolean(acts->named_by_call));
    return object;
}
