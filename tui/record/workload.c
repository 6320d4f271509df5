#include "tui/record/workload.h"

#include "core/base/strings.h"
#include "core/model/guests.h"

/* What starts a runtime, or serves one. */
static bool is_attendant(const char *program)
{
    return (path_within(program, "/usr") || path_within(program, "/opt") ||
            path_within(program, "/bin") || path_within(program, "/sbin")) &&
           is_one_of(path_leaf(program),
                     NAMES("env", "nice", "nohup", "setsid", "sudo", "taskset", "timeout", "ip",
                           "xtables-legacy-multi", "xtables-nft-multi", "jailer", "virtiofsd",
                           "qemu-bridge-helper"));
}

static bool go_blind(enum guest guest, struct session *session, struct error *err)
{
    struct coverage limits[CLASS_COUNT];

    for (size_t i = 0; i < CLASS_COUNT; i++)
        limits[i] =
            (struct coverage){SIGHT_BLIND, guest == GUEST_GVISOR ? GVISOR_HIDES : MACHINE_HIDES};
    return session_limit_coverage(session, GAP_IN_EVERY_STEP, limits, err);
}

bool workload_notice(struct workload *workload, const struct event *event, struct session *session,
                     struct error *err)
{
    if (workload->works_on_host || event->kind != EVENT_EXEC || event->error || !event->path ||
        is_attendant(event->path))
        return true;

    enum guest guest = guest_run_by(event->path);
    bool was_blind = workload->is_blind;

    workload->is_blind = guest != GUEST_NONE;
    workload->works_on_host = guest == GUEST_NONE;
    if (workload->is_blind == was_blind)
        return true;
    return workload->is_blind ? go_blind(guest, session, err) : session_regain_sight(session, err);
}
