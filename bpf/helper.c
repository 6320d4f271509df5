#include "bpf/helper.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "bpf/cgroup.h"
#include "bpf/deny/guard.h"
#include "bpf/heartbeat.h"
#include "bpf/probes.h"
#include "bpf/tls/tapper.h"
#include "core/base/clock.h"
#include "core/base/parcel.h"

#define SPOOL_MEMORY (2 * MIB)

enum {
    DRAIN_INTERVAL_MS = 25,
    HURRIED_INTERVAL_MS = 4,
    /* Those outside may fork while they are brought back. */
    GATHERING_ROUNDS = 100,
    /* Children often end just after their parent, and should be seen to. */
    STRAGGLER_GRACE_MS = 250,
    STRAGGLER_PAUSE_MS = 5,
    /* Where that is allowed. A flood fills the kernel's buffer in a tenth of a second. */
    SERVING_NICENESS = -10,
};

struct helper {
    int control;
    int records;
    struct scope scope;
    struct census census;
    struct cgroup *cgroup; /* NULL unless the helper made one */
    struct error why_no_cgroup;
    bool hurries;
    struct spool *spool;
    struct probes *probes;
    struct guard guard;
    struct heartbeat heartbeat;
};

/* Nothing meant for the command or the recorder may stop the helper from tidying up. */
static void leave_terminal(void)
{
    sigset_t all;

    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    setsid();
    prctl(PR_SET_NAME, "sysalibi-helper");
}

/* /tmp is often memory, which is what the spool's file is there to spare. */
static const char *spool_folder(void)
{
    const char *folder = secure_getenv("TMPDIR");

    return folder && *folder ? folder : "/var/tmp";
}

static bool take_census(struct helper *helper, struct error *err)
{
    return probes_take_census(helper->probes, &helper->scope, &helper->census, err);
}

/* The probes follow a process tree without a cgroup too, so the lack of one is no failure. */
static void make_cgroup(struct helper *helper)
{
    helper->cgroup = cgroup_create(&helper->why_no_cgroup);
    helper->scope.cgroup = helper->cgroup ? cgroup_id(helper->cgroup) : 0;
}

static bool ask_for_credentials(int control, struct error *err)
{
    const int on = 1;

    return setsockopt(control, SOL_SOCKET, SO_PASSCRED, &on, sizeof on) == 0 ||
           fail_errno(err, "cannot set up the helper's socket");
}

static bool set_up(struct helper *helper, const struct scope *target, struct error *err)
{
    if (!ask_for_credentials(helper->control, err) || !probes_check(err) ||
        !pulse_start(&helper->heartbeat.pulse, err))
        return false;
    helper->spool = spool_new(SPOOL_MEMORY, spool_folder(), err);
    if (!helper->spool)
        return false;
    if (target)
        helper->scope = *target;
    else
        make_cgroup(helper);
    helper->probes =
        probes_attach(helper->scope.cgroup, helper->heartbeat.pulse.pid, helper->spool, err);
    return helper->probes && guard_start(&helper->guard, helper->cgroup, helper->probes, err) &&
           take_census(helper, err);
}

/* A reader that has gone is noticed at the next request. */
static void send_reply(const struct helper *helper, struct helper_reply *reply)
{
    reply->means = helper->guard.means;
    send(helper->control, reply, sizeof *reply, MSG_NOSIGNAL);
}

static void announce(const struct helper *helper)
{
    const struct census *census = &helper->census;
    struct helper_reply ready = {.ok = true, .error = helper->why_no_cgroup};

    if (helper->cgroup)
        (void)snprintf(ready.cgroup, sizeof ready.cgroup, "%s", cgroup_folder(helper->cgroup));
    for (size_t i = 0; i < census->count; i++)
        ready.found += census->items[i].was_found != 0;
    send_reply(helper, &ready);
    for (size_t i = 0; i < census->count; i++) {
        if (census->items[i].was_found)
            send(helper->control, &census->items[i], sizeof census->items[i], MSG_NOSIGNAL);
    }
}

/* False at the end of the requests. */
static bool receive_request(int control, char *request, pid_t *sender)
{
    return parcel_receive_signed(control, request, 1, sender) > 0 && *sender > 0;
}

static bool adopt(struct helper *helper, pid_t pid, struct error *err)
{
    if (!guard_admit(&helper->guard, pid, err))
        return false;
    if (helper->cgroup && !cgroup_adopt(helper->cgroup, pid, err))
        return false;
    helper->scope.root = pid;
    return !helper->probes || take_census(helper, err);
}

static bool gather(struct helper *helper, struct error *err)
{
    bool moved = helper->cgroup != NULL;

    helper->scope.root = 0; /* its pid may be another's by now */
    for (int round = 0; moved && round < GATHERING_ROUNDS; round++) {
        if (!take_census(helper, err))
            return false;
        moved = false;
        for (size_t i = 0; i < helper->census.count; i++)
            moved |= cgroup_bring_back(helper->cgroup, (pid_t)helper->census.items[i].process.pid);
    }
    return true;
}

static bool pass_on(struct helper *helper, struct error *err)
{
    return spool_send(helper->spool, helper->records) ||
           fail_errno(err, "cannot pass on the kernel's records");
}

/* Passes on all that the buffer holds now. Busy processes could keep it from ever being empty. */
static bool catch_up(struct helper *helper, struct error *err)
{
    struct pollfd room = {.fd = helper->records, .events = POLLOUT};
    uint64_t end = probes_ring_end(helper->probes);

    probes_drain(helper->probes);
    while (pass_on(helper, err)) {
        if (!spool_is_empty(helper->spool))
            poll(&room, 1, -1);
        else if (probes_have_drained(helper->probes, end))
            return true;
        else
            probes_drain(helper->probes);
    }
    return false;
}

static bool answer_request(struct helper *helper)
{
    struct helper_reply reply = {0};
    char request;
    pid_t sender;

    if (!receive_request(helper->control, &request, &sender))
        return false;
    if (request == HELPER_ADOPT_ME)
        reply.ok = adopt(helper, sender, &reply.error);
    else if (!helper->probes)
        error_set(&reply.error, "the helper only keeps a cgroup");
    else if (request == HELPER_HURRY)
        reply.ok = helper->hurries = true;
    else if (request == HELPER_GATHER)
        reply.ok = gather(helper, &reply.error);
    else if (request == HELPER_CATCH_UP)
        reply.ok = catch_up(helper, &reply.error);
    else
        error_set(&reply.error, "the helper has no request %d", request);
    send_reply(helper, &reply);
    return true;
}

static bool serve(struct helper *helper, struct error *err)
{
    for (;;) {
        bool emptied = probes_drain(helper->probes);

        heartbeat_tend(&helper->heartbeat, helper->probes, helper->spool);
        if (!pass_on(helper, err))
            return false;

        struct pollfd waits[] = {
            {.fd = helper->control, .events = POLLIN},
            {.fd = probes_descriptor(helper->probes), .events = POLLIN},
            {.fd = spool_is_empty(helper->spool) ? -1 : helper->records, .events = POLLOUT},
        };
        bool more_now = !emptied && !spool_is_full(helper->spool);
        int interval_ms = helper->hurries ? HURRIED_INTERVAL_MS : DRAIN_INTERVAL_MS;

        poll(waits, COUNT_OF(waits), more_now ? 0 : interval_ms);
        if (waits[0].revents && !answer_request(helper))
            return true;
    }
}

/* Leaves those that are still running in the census. */
static bool wait_for_stragglers(struct helper *helper, struct error *err)
{
    int64_t deadline = clock_steady_ns() + STRAGGLER_GRACE_MS * NS_PER_MS;

    helper->scope.root = 0; /* its pid may be another's by now */
    while (take_census(helper, err)) {
        if (helper->census.count == 0 || clock_steady_ns() >= deadline)
            return true;
        probes_drain(helper->probes);
        poll(NULL, 0, STRAGGLER_PAUSE_MS);
    }
    return false;
}

/* Vouches for the time since the last one, which may be all of a short recording. */
static bool beat_once_more(struct helper *helper, struct error *err)
{
    struct heartbeat *heartbeat = &helper->heartbeat;

    for (int64_t last = heartbeat_hasten(heartbeat); heartbeat->spooled < last; poll(NULL, 0, 1)) {
        probes_drain(helper->probes);
        heartbeat_tend(heartbeat, helper->probes, helper->spool);
        if (!pass_on(helper, err))
            return false;
    }
    return true;
}

static bool pass_on_the_rest(struct helper *helper, struct error *err)
{
    struct pollfd room = {.fd = helper->records, .events = POLLOUT};

    probes_detach(helper->probes);
    for (;;) {
        bool emptied = probes_drain(helper->probes);

        if (!pass_on(helper, err))
            return false;
        if (emptied && spool_is_empty(helper->spool))
            return true;
        poll(&room, 1, -1);
    }
}

static void start_tapper(const struct helper *helper, int socket)
{
    tapper_start(&(struct tapper_plan){
        .socket = socket,
        .standings = probes_standings(helper->probes),
        .cgroup = helper->scope.cgroup,
        .pid_namespace = probes_share(helper->probes).pid_namespace,
        .running = &helper->census,
    });
    close(socket);
}

void helper_run(const struct scope *target, int control, int records, struct capture_extras extras)
{
    struct helper helper = {.control = control, .records = records, .guard.policy = extras.policy};
    struct helper_reply reply = {0};

    leave_terminal();
    if (set_up(&helper, target, &reply.error)) {
        if (extras.tls >= 0)
            start_tapper(&helper, extras.tls);
        setpriority(PRIO_PROCESS, 0, SERVING_NICENESS);
        announce(&helper);
        reply.ok = serve(&helper, &reply.error);
        if (helper.cgroup) /* a hold must not outlast the recorder */
            cgroup_thaw(helper.cgroup);
        reply.ok = reply.ok && wait_for_stragglers(&helper, &reply.error) &&
                   beat_once_more(&helper, &reply.error) && pass_on_the_rest(&helper, &reply.error);
        reply.survivors = (int)helper.census.count;
    }
    ARRAY_FREE(&helper.census);
    probes_free(helper.probes);
    pulse_stop(&helper.heartbeat.pulse);
    spool_free(helper.spool);

    /* A cgroup that stays behind takes nothing from the record, so `ok` stands. */
    struct error leftover;
    if (helper.cgroup && !guard_keeps(&helper.guard, helper.cgroup) &&
        !cgroup_remove(helper.cgroup, &leftover) && reply.ok)
        reply.error = leftover;
    guard_free(&helper.guard);
    send_reply(&helper, &reply);
}

void helper_keep_cgroup(int control)
{
    struct helper helper = {.control = control};
    struct helper_reply reply = {0};

    leave_terminal();
    if (ask_for_credentials(control, &reply.error))
        helper.cgroup = cgroup_create(&reply.error);
    if (helper.cgroup) {
        announce(&helper);
        while (answer_request(&helper))
            continue;
        cgroup_thaw(helper.cgroup);
        reply.ok = cgroup_remove(helper.cgroup, &reply.error);
    }
    send_reply(&helper, &reply);
}
