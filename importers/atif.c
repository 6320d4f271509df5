/* The Agent Trajectory Interchange Format, which Harbor and Terminal-Bench write. */
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/strings.h"
#include "core/case/seal.h"
#include "importers/runs/identity.h"
#include "importers/steps/content.h"
#include "importers/steps/outcome.h"

#define EMBEDDED "subagent_trajectories"

struct teller {
    struct session *session;
    const char *agent; /* NULL for the main one */
    int64_t line;
};

static bool members_show(const struct node *members)
{
    const struct node *version = node_as(node_get(members, "schema_version"), NODE_STRING);

    return version && version->size > strlen("\"ATIF") && starts_with(version->text, "\"ATIF");
}

static const struct run_layout layout = {
    .shape.lists = NAMES("steps", EMBEDDED),
    .lists = NAMES("steps"),
    .members_show = members_show,
};

/* A session's id is shared by its subagents, and some writers give every run the same. */
static const struct identity identity = {
    .members = NAMES("session_id", "trajectory_id", "agent.name", "agent.model_name"),
    .said = NAMES("timestamp", "source", "message", "tool_calls"),
    .heard = NAMES("observation"),
};

static bool send_result(struct session *session, const char *id, const struct node *given,
                        struct error *err)
{
    const struct node *error =
        node_first_of(given, NAMES("extra.is_error", "extra.tool_result_is_error"));
    struct step_result result = {
        .status = node_has_type(error, NODE_TRUE) ? STEP_FAILED : STEP_SUCCEEDED,
    };

    read_exit_code(session_text(session, given, "extra.exit_code"), "", &result);
    content_append(&session->text, node_get(given, "content"));

    bool ok = session_result(session, id, &result, err);

    buf_clear(&session->text);
    return ok;
}

static const struct node *next_unnamed(const struct node *result)
{
    while (node_get(result, "source_call_id"))
        result = node_next(result);
    return result;
}

static bool pair_up(const struct node *call, const struct node *result)
{
    for (; call && result; call = node_next(call))
        result = next_unnamed(node_next(result));
    return !call && !result;
}

/* Appends the results that name no call, from `result` on, but for the last, which it returns. */
static const struct node *gather_until_last(struct buf *text, const struct node *result)
{
    for (const struct node *next; (next = next_unnamed(node_next(result))); result = next)
        content_append(text, node_get(result, "content"));
    return result;
}

/*
 * Results that name no call go to the calls in order, if there are as many. Otherwise they go to
 * the last, as when Terminus shows its screen once after several commands.
 */
static bool send_calls(struct session *session, const struct node *calls,
                       const struct node *results, struct error *err)
{
    const struct node *unnamed = next_unnamed(node_first(results));
    bool paired = pair_up(node_first(calls), unnamed);

    buf_clear(&session->text);
    FOR_EACH_NODE(node, calls) {
        struct call call = {
            .id = session_text(session, node, "tool_call_id"),
            .tool = session_text(session, node, "function_name"),
            .input = node_get(node, "arguments"),
            .raw = node_raw(node),
        };

        if (!builder_call(&session->builder, &call, err))
            return false;
        if (!unnamed || (!paired && node_next(node)))
            continue;
        if (!paired)
            unnamed = gather_until_last(&session->text, unnamed);
        if (!send_result(session, call.id, unnamed, err))
            return false;
        unnamed = next_unnamed(node_next(unnamed));
    }
    return true;
}

/* What came back to a reply without calls is kept as the next prompt. */
static bool send_other_results(struct session *session, const struct node *results, bool had_calls,
                               struct error *err)
{
    FOR_EACH_NODE(result, results) {
        const char *id = session_text(session, result, "source_call_id");
        const struct node *content = node_get(result, "content");

        if (id && !send_result(session, id, result, err))
            return false;
        if (!id && !had_calls && content && !session_prompt(session, content, true, err))
            return false;
    }
    return true;
}

static bool send_reply(struct session *session, const struct node *step, struct error *err)
{
    struct builder *builder = &session->builder;
    const struct node *calls = node_as(node_get(step, "tool_calls"), NODE_ARRAY);
    const struct node *results = node_as(node_at(step, "observation.results"), NODE_ARRAY);

    if (!session_note_model(session, session_text(session, step, "model_name"), err) ||
        !builder_reply(builder, NULL, err))
        return false;
    builder_say(builder, PART_REASONING, node_get(step, "reasoning_content"));
    builder_say(builder, PART_TEXT, node_get(step, "message"));
    return send_calls(session, calls, results, err) && builder_flush(builder, err) &&
           send_other_results(session, results, node_first(calls) != NULL, err);
}

static bool send_step(const struct node *step, void *context, struct error *err)
{
    struct teller *teller = context;
    struct session *session = teller->session;
    const struct node *source = node_get(step, "source");
    struct record_facts facts = {
        .agent = teller->agent,
        .time_ns = node_time(node_get(step, "timestamp")),
        .flags =
            node_has_type(node_get(step, "is_copied_context"), NODE_TRUE) ? STEP_UNRECORDED : 0,
        .raw = node_raw(step),
    };

    if (!builder_next_record(&session->builder, err) ||
        !builder_set_record(&session->builder, &facts, err))
        return false;
    if (node_is_one_of(source, NAMES("agent", "assistant")))
        return send_reply(session, step, err);
    if (node_is(source, "user"))
        return session_prompt(session, node_get(step, "message"), teller->agent != NULL, err);
    if (!node_is(source, "system"))
        session_note_unknown(session, source, teller->line);
    return true;
}

struct family {
    const struct reading *reading;
    uint32_t scope; /* of the parent's keys */
    int children;
};

/* Each has a builder of its own, so that its keys hold whatever the others add. */
static bool send_subagent(void *context, const struct document *child, struct error *err)
{
    struct family *family = context;
    const struct node *members = child->root;
    struct run run = {
        .reading = family->reading,
        .line = child->line,
        .document = child,
        .members = members,
        .list = node_get(members, "steps"),
    };
    struct arena names = {0};
    const char *place = arena_printf(&names, "subagent-%u-%d", family->scope, ++family->children);
    const char *name =
        node_text(&names, node_first_of(members, NAMES("trajectory_id", "agent.name")));
    struct session session;
    struct teller teller = {.session = &session, .agent = name ? name : place, .line = run.line};
    struct family own = {.reading = run.reading, .scope = (uint32_t)stable_id("", place)};

    session_start(&session, run.reading);
    session.has_model = true;
    session.builder.described = true;
    session.builder.scope = own.scope;

    bool ok = (!names.failed || fail_memory(err)) && run_each_item(&run, send_step, &teller, err) &&
              document_each(child, node_get(members, EMBEDDED), send_subagent, &own, err);

    session_free(&session);
    arena_free(&names);
    return ok;
}

static bool trace_parent(const struct run *run, void *context, struct error *err)
{
    struct run_origins *origins = context;

    buf_free(&origins->former);
    return run_trace_origins(run, &identity, origins, err);
}

/*
 * Harbor writes its subagents and continuations beside trajectory.json. That file is found by
 * name: paths inside a log are never opened. NULL if it cannot be read.
 */
static const char *parent_origin(const char *path, struct arena *arena)
{
    const char *part = strstr(path_leaf(path), "trajectory.");

    if (!starts_with(part, "trajectory.cont-") && !starts_with(part, "trajectory.summarization-"))
        return NULL;

    const char *beside = arena_printf(arena, "%.*strajectory.json", (int)(part - path), path);
    int fd = beside ? open(beside, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK) : -1;
    struct stat status;

    if (fd < 0)
        return NULL;

    struct error ignored;
    struct damage damage = {0};
    struct run_origins origins = {0};
    bool regular = fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
    struct reading reading = {.input = input_of_descriptor(fd, &ignored), .damage = &damage};
    bool found =
        regular && reading.input && runs_read(&reading, &layout, trace_parent, &origins, &ignored);

    input_close(reading.input);
    buf_free(&origins.former);
    return found ? arena_text(arena, origins.origin) : NULL;
}

/* Harbor keeps a trial in TASK__SUFFIX/agent/. */
static const char *trial_task(const char *path, struct arena *arena)
{
    const char *folder = arena_copy(arena, path, (size_t)(path_leaf(path) - path));

    if (!ends_with(folder, "/agent/"))
        return NULL;

    const char *parent = arena_copy(arena, folder, strlen(folder) - strlen("/agent/"));
    const char *trial = parent ? path_leaf(parent) : "";
    const char *end = NULL;

    for (const char *at = trial; (at = strstr(at, "__")); at++)
        end = at;
    return end && end > trial ? arena_copy(arena, trial, (size_t)(end - trial)) : NULL;
}

static bool describe(struct session *session, const struct run *run, struct error *err)
{
    struct arena *arena = &session->builder.arena;
    const struct node *task =
        node_first_of(run->members, NAMES("extra.task_name", "extra.task_id"));
    const struct node *reward = node_first_of(
        run->members, NAMES("extra.reward", "extra.resolved", "final_metrics.extra.reward"));
    struct trajectory about = {
        .format = atif_format.name,
        .parent_origin = parent_origin(run->reading->path, arena),
        .group = task ? node_text(arena, task) : trial_task(run->reading->path, arena),
        .model = session_text(session, run->members, "agent.model_name"),
        .workspace = session_text(session, run->members, "agent.extra.cwd"),
        .main_task = outcome_of_reward(reward),
    };

    about.name = about.group && !about.parent_origin
                     ? about.group
                     : run_file_stem(run, ".trajectory.json", arena);
    if (about.parent_origin)
        about.name = run_file_stem(run, ".json", arena);
    return run_describe(run, &identity, session, about, err);
}

static bool send_run(const struct run *run, struct session *session, struct error *err)
{
    struct teller teller = {.session = session, .line = run->line};
    struct family family = {.reading = run->reading};

    return describe(session, run, err) && run_each_item(run, send_step, &teller, err) &&
           document_each(run->document, node_get(run->members, EMBEDDED), send_subagent, &family,
                         err);
}

const struct format atif_format = {
    .name = "atif",
    .summary = "ATIF trajectories, from Harbor and Terminal-Bench",
    .layout = &layout,
    .send_run = send_run,
};
