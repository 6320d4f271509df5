#include "tui/record/confinement.h"

#include "tui/cli/command.h"
#include "tui/declare/wire.h"

/* A sender that has lost its environment looks for a socket by its ancestors' pids. */
#define FIRST_PID 1

static const char *const case_suffixes[] = {"", "-wal", "-shm"};

static bool hide_case(struct sandbox *sandbox, const struct casefile *cf, struct error *err)
{
    const char **paths = arena_alloc(&sandbox->arena, COUNT_OF(case_suffixes) + 1, sizeof *paths);

    for (size_t i = 0; paths && i < COUNT_OF(case_suffixes); i++)
        paths[i] = arena_printf(&sandbox->arena, "%s%s", case_path(cf), case_suffixes[i]);
    sandbox->plan.hidden = paths;
    return !sandbox->arena.failed || fail_memory(err);
}

/* Only the socket: its folder holds those of other recordings. */
static bool share_socket(struct sandbox *sandbox, const char *socket, struct error *err)
{
    struct sandbox_plan *plan = &sandbox->plan;
    const struct socket_folder folder = socket_folder();
    const struct sockaddr_un alias = socket_address(&folder, FIRST_PID);
    struct share *shares = arena_alloc(&sandbox->arena, plan->share_count + 2, sizeof *shares);

    if (!shares)
        return fail_memory(err);
    for (size_t i = 0; i < plan->share_count; i++)
        shares[i] = plan->shares[i];
    shares[plan->share_count++] = (struct share){.path = socket};
    shares[plan->share_count++] =
        (struct share){.path = socket, .seen_as = arena_text(&sandbox->arena, alias.sun_path)};
    plan->shares = shares;
    return true;
}

static void describe(struct buf *out, const struct sandbox_plan *plan)
{
    buf_printf(out, "%s, %s", plan->kind->name,
               plan->network ? "with the host's network" : "with no outside network");
    for (const char *const *option = plan->options; option && *option; option++)
        buf_printf(out, ", %s", *option);
    if (plan->home)
        buf_printf(out, "; home %s", plan->home);
    for (size_t i = 0; i < plan->share_count; i++)
        buf_printf(out, "; shares %s%s", plan->shares[i].path,
                   plan->shares[i].writable ? "" : " read-only");
}

static bool remark_on(const struct sandbox *sandbox, struct session *session, struct error *err)
{
    const struct remark remark = {.topic = "sandbox", .value = sandbox->plan.kind->name};
    struct buf text = {0};

    describe(&text, &sandbox->plan);
    return session_remark(session, remark, &text, err);
}

bool confinement_prepare(struct sandbox *sandbox, struct session *session,
                         const struct casefile *cf, struct error *err)
{
    const char *socket = session_socket(session);

    if (!sandbox_confines(sandbox))
        return true;
    session_look_into(session, sandbox);
    if (!remark_on(sandbox, session, err) || !session_update(session, err) ||
        !hide_case(sandbox, cf, err) || (socket && !share_socket(sandbox, socket, err)) ||
        !sandbox_prepare(sandbox, err))
        return false;
    if (sandbox->notice)
        report_note("%s", sandbox->notice);
    return true;
}

bool confinement_finish(struct sandbox *sandbox, struct session *session, struct error *err)
{
    return sandbox_finish(sandbox, err) &&
           session_limit_coverage(session, GAP_IN_EVERY_STEP, sandbox->coverage, err);
}
