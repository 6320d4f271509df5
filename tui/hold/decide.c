#include "tui/hold/decide.h"

#include <errno.h>
#include <unistd.h>

#include "bpf/cgroup.h"
#include "bpf/freezer.h"
#include "core/base/strings.h"
#include "core/case/live.h"
#include "core/case/read.h"
#include "core/case/writer.h"
#include "tui/hold/minutes.h"

struct tally {
    size_t count;
    int64_t last;
};

static void count_in(struct tally *tally, int64_t key)
{
    tally->count++;
    tally->last = key;
}

/* A recorder that died between freezing and saying so has left a cgroup, and no remark. */
static bool sort_recording(struct casefile *cf, int64_t key, struct tally *held,
                           struct tally *running, struct error *err)
{
    struct arena arena = {0};
    struct open_hold hold = {0};
    const char *folder = NULL;
    bool runs = false;
    bool ok = minutes_read_cgroup(cf, key, &arena, &folder, err) &&
              case_is_being_recorded(cf, key, &runs, err) &&
              (!folder || minutes_read_hold(cf, key, &arena, &hold, err));
    bool is_orphan = ok && !runs && folder && access(folder, F_OK) == 0;

    if (hold.number && (runs || is_orphan))
        count_in(held, key);
    if (runs || is_orphan)
        count_in(running, key);
    arena_free(&arena);
    return ok;
}

bool decide_whom(struct casefile *cf, int64_t *trajectory, struct error *err)
{
    struct key_list keys = {0};
    struct tally held = {0}, running = {0};
    bool ok = case_select(cf, &(struct selection){0}, &keys, err);

    for (size_t i = 0; ok && i < keys.count; i++)
        ok = sort_recording(cf, keys.items[i], &held, &running, err);
    ARRAY_FREE(&keys);
    if (!ok)
        return false;

    const struct tally *choice = held.count > 0 ? &held : &running;

    *trajectory = choice->last;
    if (choice->count == 0)
        return fail(err, "nothing is being recorded in this case");
    return choice->count == 1 || fail(err, "%zu recordings are %s: name one", choice->count,
                                      held.count > 0 ? "held" : "running");
}

static bool add_last_remark(struct casefile *cf, const char *id, const struct remark *remark,
                            struct error *err)
{
    struct writer *writer = writer_reopen(cf, id, "recording", err);

    if (writer && !writer_add_remark(writer, NULL, remark, err)) {
        writer_abandon(writer);
        return false;
    }
    return writer && writer_close(writer, STATE_CUT, err) && case_commit(cf, err);
}

static bool free_orphan(struct freezer *freezer, const struct order *order, struct error *err)
{
    if (!cgroup_is_foreign_to(freezer_folder(freezer), getpid()))
        return fail(err, "a watched process has no say in its own hold");
    return (order->kind != ORDER_END || freezer_kill(freezer, err)) && freezer_thaw(freezer, err) &&
           cgroup_remove_orphan(freezer_folder(freezer), err);
}

/* Says in `text` what was done. */
static bool settle_cgroup(const char *folder, const struct order *order, const char **value,
                          struct buf *text, struct error *err)
{
    struct freezer *freezer = freezer_open(folder, err);

    if (!freezer && errno == ENOENT) {
        *value = HOLD_LAPSED;
        buf_add_text(text, "its recorder died, and nothing was left frozen");
        return true;
    }
    if (!freezer)
        return fail_within(err, "its recorder is dead, so this needs sudo, and --case");

    bool ok = free_orphan(freezer, order, err);

    freezer_close(freezer);
    *value = order->kind == ORDER_END ? HOLD_ENDED : HOLD_RESUMED;
    buf_printf(text, "%s, with its recorder dead, ", *value);
    minutes_add_author(text, order, &(struct ucred){.pid = getpid(), .uid = getuid()});
    return ok;
}

static bool decide_for_the_dead(struct casefile *cf, const struct stored_trajectory *stored,
                                const struct order *order, struct arena *arena, struct error *reply)
{
    struct remark remark = {.topic = HOLD_TOPIC, .attention = true};
    struct open_hold hold;
    struct buf text = {0};
    const char *folder;
    bool runs;

    if (!case_is_being_recorded(cf, stored->key, &runs, reply) ||
        !minutes_read_cgroup(cf, stored->key, arena, &folder, reply) ||
        !minutes_read_hold(cf, stored->key, arena, &hold, reply))
        return false;
    if (runs)
        return fail(reply, "its recorder takes no orders, or is in another network namespace");
    if (!folder || order->kind == ORDER_HOLD)
        return fail(reply, "%s is not being recorded", stored->id);

    bool ok = settle_cgroup(folder, order, &remark.value, &text, reply);

    remark.step = hold.remark.step;
    remark.text = buf_text(&text);
    ok = ok && add_last_remark(cf, stored->id, &remark, reply) &&
         minutes_set_cgroup(cf, stored->key, NULL, reply);
    if (ok)
        error_set(reply, "%s", remark.text);
    buf_free(&text);
    /* What was thawed and let go can no longer be ended. */
    return ok && !(order->kind == ORDER_END && text_equal(remark.value, HOLD_LAPSED));
}

bool decide(struct casefile *cf, int64_t trajectory, const struct order *order, struct error *reply)
{
    struct arena arena = {0};
    struct stored_trajectory stored;
    enum hearing_of_order hearing = case_read_trajectory(cf, trajectory, &arena, &stored, reply)
                                        ? desk_call(stored.id, order, reply)
                                        : ORDER_FAILED;
    bool ok = hearing == ORDER_UNHEARD ? decide_for_the_dead(cf, &stored, order, &arena, reply)
                                       : hearing == ORDER_OBEYED;

    arena_free(&arena);
    return ok;
}
