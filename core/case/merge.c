#include "core/case/merge.h"

#include <string.h>

#include "core/base/owner.h"
#include "core/case/join.h"
#include "core/case/register.h"
#include "core/case/remove.h"
#include "core/case/verify.h"
#include "core/case/versions.h"

_Static_assert(STATE_LIVE == 1, "as in WRITER_OF");

/* One trajectory on its way in. A key of 0 stands for none. */
struct arrival {
    struct merger *merger;
    struct stored_trajectory stored;
    struct holder from;
    struct holder held; /* the version that the case has */
    struct holder copy; /* hidden until it is whole */
    int64_t held_steps;
    int64_t held_events;
    bool is_busy;          /* another process is writing `held` */
    struct mismatch lacks; /* what `from` lacks of `held` */
    struct mismatch adds;  /* and the reverse */
    bool takes_place;      /* its facts are the ones to keep */
};

static void describe_fault(struct error *err, const char *id, const char *name, const char *fault,
                           struct mismatch mismatch)
{
    struct buf clause = {0};

    mismatch_describe(&clause, mismatch);
    error_set(err, "%s (%.200s) %s: %s", id, name ? name : "gone", fault, buf_text(&clause));
    buf_free(&clause);
}

static void describe_damage(struct error *err, const struct attestation *subject)
{
    describe_fault(err, subject->id, subject->name, "does not verify", subject->damage);
}

bool case_vouch(struct casefile *cf, int64_t trajectory, struct digest *digest, struct error *err)
{
    struct key_list keys = {.items = &trajectory, .count = 1};
    struct verification verification = {0};
    struct stored_trajectory stored;
    struct arena arena = {0};
    bool ok = case_read_trajectory(cf, trajectory, &arena, &stored, err) &&
              (stored.state != STATE_LIVE || fail(err, "%s is still being recorded", stored.id)) &&
              case_verify(cf, (struct verify_request){.keys = &keys}, &arena, &verification, err);

    if (ok && verification.damaged) {
        describe_damage(err, verification.items);
        ok = false;
    }
    if (ok)
        *digest = verification.items->digest;
    ARRAY_FREE(&verification);
    arena_free(&arena);
    return ok;
}

static bool find_held(struct arrival *arrival, struct error *err)
{
    struct query q = QUERY(arrival->held.cf,
                           "SELECT key, steps, events, state, writer FROM trajectory WHERE id = ?",
                           sql_text(arrival->stored.id));

    arrival->held.key = arrival->held_steps = arrival->held_events = 0;
    arrival->is_busy = false;
    if (query_row(&q)) {
        arrival->held.key = column_int(&q);
        arrival->held_steps = column_int(&q);
        arrival->held_events = column_int(&q);

        bool is_hidden = column_int(&q) == STATE_IMPORTING;
        const char *writer = column_bytes(&q).data;

        arrival->is_busy = is_hidden || (writer && !owner_has_ended(writer));
    }
    return query_finish(&q, err);
}

/* Of two that differ only in name or source, the one with the greater digest is kept. */
static bool compare_with_held(struct arrival *arrival, struct error *err)
{
    struct digest theirs, ours;

    arrival->lacks = arrival->adds = (struct mismatch){0};
    if (!case_begin(arrival->held.cf, err) || !find_held(arrival, err))
        return false;
    arrival->takes_place = arrival->held.key == 0;
    if (arrival->takes_place)
        return true;
    if (arrival->is_busy)
        return fail(err, "another process is writing trajectory %s", arrival->stored.id);
    if (!case_digest_trajectory(arrival->from.cf, arrival->from.key, &theirs, err) ||
        !case_digest_trajectory(arrival->held.cf, arrival->held.key, &ours, err))
        return false;
    if (digest_equal(theirs, ours))
        return true;
    if (!version_lacks(arrival->from, arrival->held, &arrival->lacks, err) ||
        !version_lacks(arrival->held, arrival->from, &arrival->adds, err))
        return false;
    arrival->takes_place =
        !arrival->lacks.change && (arrival->adds.change || memcmp(&theirs, &ours, sizeof ours) > 0);
    return true;
}

static bool join_from_source(struct arrival *arrival, struct holder to, struct error *err)
{
    struct join join = {.merger = arrival->merger,
                        .id = arrival->stored.id,
                        .from = arrival->from,
                        .to = to,
                        .is_shorter = arrival->lacks.change != CHANGE_NONE};

    return join_opinions(&join, err);
}

/*
 * To replace a version that does not verify would hide that it was edited. Other writers go on
 * meanwhile, and may replace it themselves, so the snapshot is taken before they are let in.
 */
static bool vouch_for_held(struct holder held, struct error *err)
{
    struct query snapshot = query_snapshot(held.cf);
    struct digest digest;
    bool ok =
        query_row(&snapshot) && case_commit(held.cf, err) &&
        (case_vouch(held.cf, held.key, &digest, err) || fail_within(err, "the case's own version"));

    return query_finish(&snapshot, err) && ok && case_begin(held.cf, err);
}

static bool make_copy(struct arrival *arrival, struct error *err)
{
    if (arrival->held.key && !vouch_for_held(arrival->held, err))
        return false;
    return copy_facts(arrival->from, &arrival->copy, err) &&
           join_from_source(arrival, arrival->copy, err);
}

/* Under another id it is no longer in the register, so its removal is not noted there. */
static bool retire_held(struct arrival *arrival, struct error *err)
{
    struct join join = {.merger = arrival->merger,
                        .id = arrival->stored.id,
                        .from = arrival->held,
                        .to = arrival->copy,
                        .is_shorter = arrival->adds.change != CHANGE_NONE,
                        .is_held = true};

    return join_opinions(&join, err) &&
           EXECUTE(arrival->held.cf, err,
                   "UPDATE trajectory SET id = hex(randomblob(16)), state = ?, writer = NULL"
                   " WHERE key = ?",
                   sql_int(STATE_IMPORTING), sql_int(arrival->held.key));
}

static bool publish(struct arrival *arrival, struct error *err)
{
    struct merge_counts *counts = &arrival->merger->counts;
    struct holder copy = arrival->copy;
    int64_t state;

    if (!QUERY_INT(arrival->from.cf, &state, err, "SELECT state FROM trajectory WHERE key = ?",
                   sql_int(arrival->from.key)) ||
        (arrival->held.key && !retire_held(arrival, err)) ||
        !EXECUTE(copy.cf, err,
                 "UPDATE trajectory SET id = ?2, state = ?3, writer = " WRITER_OF(
                     "?3") " WHERE key = ?1",
                 sql_int(copy.key), sql_text(arrival->stored.id), sql_int(state)) ||
        !case_seal(copy.cf, copy.key, err) || !case_commit(copy.cf, err))
        return false;
    arrival->copy.key = 0;
    counts->added += !arrival->held.key;
    counts->grown += arrival->adds.change != CHANGE_NONE;
    counts->known += arrival->held.key && !arrival->adds.change;
    counts->steps += arrival->stored.steps - arrival->held_steps;
    counts->events += arrival->stored.events - arrival->held_events;
    return !arrival->held.key || case_remove(copy.cf, arrival->held.key, err);
}

static void report_conflict(struct arrival *arrival)
{
    struct error sentence;

    describe_fault(&sentence, arrival->stored.id, arrival->stored.about.name,
                   "is left out, as it conflicts with the case's version", arrival->lacks);
    arrival->merger->report("%s", sentence.text);
    arrival->merger->counts.conflicts++;
}

/* Other writers have their turns while it is copied, so it is compared again afterwards. */
static bool admit(struct arrival *arrival, struct error *err)
{
    if (!compare_with_held(arrival, err) ||
        (arrival->takes_place && !(make_copy(arrival, err) && compare_with_held(arrival, err))))
        return false;
    if (arrival->takes_place)
        return publish(arrival, err);
    if (arrival->lacks.change && arrival->adds.change) {
        report_conflict(arrival);
        return true;
    }
    arrival->merger->counts.known++;
    return join_from_source(arrival, arrival->held, err);
}

static bool merge_stored(struct merger *merger, struct casefile *from,
                         const struct stored_trajectory *stored, struct error *err)
{
    struct casefile *into = merger->into;
    struct arrival arrival = {.merger = merger,
                              .stored = *stored,
                              .from = {from, stored->key},
                              .held = {.cf = into},
                              .copy = {.cf = into}};

    if (stored->state < STATE_COMPLETE || stored->state > STATE_CUT)
        return fail(err, "trajectory %s is not in a state to be merged", stored->id);
    if (!case_commit(into, err))
        return false;
    if (admit(&arrival, err))
        return (!arrival.copy.key || case_remove(into, arrival.copy.key, err)) &&
               case_commit(into, err);
    case_rollback(into); /* what was committed is hidden, and the next merge clears it */
    return false;
}

bool merge_trajectory(struct merger *merger, struct casefile *from, int64_t trajectory,
                      struct error *err)
{
    struct stored_trajectory stored;
    struct arena arena = {0};
    bool ok = case_read_trajectory(from, trajectory, &arena, &stored, err);

    if (ok && stored.state == STATE_LIVE)
        merger->report("%s is being recorded, so it is left out", stored.id);
    else if (ok)
        ok = merge_stored(merger, from, &stored, err);
    arena_free(&arena);
    return ok;
}

static bool refuse_damaged(struct merger *merger, const struct verification *verification,
                           struct error *err)
{
    for (size_t i = 0; i < verification->count; i++) {
        if (verification->items[i].damage.change) {
            describe_damage(err, &verification->items[i]);
            merger->report("%s", err->text);
        }
    }
    return fail(err, "nothing was taken from it, since it does not verify");
}

bool merge_case(struct merger *merger, struct casefile *from, struct error *err)
{
    /* So that what is copied is what was verified. */
    struct query snapshot = query_snapshot(from);
    struct verification verification = {0};
    struct arena arena = {0};
    bool ok = query_row(&snapshot) &&
              case_verify(from, (struct verify_request){0}, &arena, &verification, err) &&
              (verification.damaged == 0 || refuse_damaged(merger, &verification, err)) &&
              case_clear_remains(merger->into, err);

    for (size_t i = 0; ok && i < verification.count; i++)
        ok = merge_trajectory(merger, from, verification.items[i].key, err);
    ARRAY_FREE(&verification);
    arena_free(&arena);
    return query_finish(&snapshot, err) && ok;
}
