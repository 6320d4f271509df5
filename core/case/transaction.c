/*
 * SQLite has one writer and no queue for it. So a writer here commits after TURN_NS and stands
 * back for longer than a waiting one sleeps between its attempts.
 */
#include <time.h>

#include "core/base/clock.h"
#include "core/case/handle.h"
#include "core/case/names.h"
#include "core/case/query.h"

#define TURN_NS (80 * NS_PER_MS)
#define RETRY_NS (NS_PER_MS / 2)
#define STAND_BACK_NS (3 * RETRY_NS)
#define PATIENCE_NS (30 * NS_PER_SECOND)

static void nap(long ns)
{
    (void)nanosleep(&(struct timespec){.tv_nsec = ns}, NULL); /* waking early is harmless */
}

int case_wait_for_lock(void *context, int attempts)
{
    struct casefile *cf = context;

    if (attempts == 0)
        cf->waiting_ns = clock_steady_ns();
    nap(RETRY_NS);
    return clock_steady_ns() - cf->waiting_ns < PATIENCE_NS;
}

static bool in_transaction(const struct casefile *cf)
{
    return !sqlite3_get_autocommit(cf->db);
}

bool case_begin(struct casefile *cf, struct error *err)
{
    if (in_transaction(cf))
        return true;
    if (!query_execute(cf, "BEGIN IMMEDIATE", NULL, 0, err))
        return false;
    cf->begun_ns = clock_steady_ns();
    return true;
}

bool case_commit(struct casefile *cf, struct error *err)
{
    if (!in_transaction(cf))
        return true;
    if (!query_execute(cf, "COMMIT", NULL, 0, err))
        return false;
    cf->history.commits++;
    return true;
}

void case_rollback(struct casefile *cf)
{
    /* If this fails too, SQLite rolls back when the case is closed or next opened. */
    if (in_transaction(cf))
        (void)sqlite3_exec(cf->db, "ROLLBACK", NULL, NULL, NULL);
}

void case_note_rollback(void *context)
{
    struct casefile *cf = context;

    cf->history.rollbacks++;

    /* The keys that it gave out will be given out again. */
    cf->chunk.trajectory = 0;
    cf->unstored = NULL;
    names_forget(cf);
    map_free(&cf->monitors, NULL);
}

struct case_history case_history(const struct casefile *cf)
{
    return cf->history;
}

void case_keep_turn(struct casefile *cf, bool keep)
{
    cf->keeps_turn = keep;
}

bool case_commit_due(const struct casefile *cf)
{
    return !cf->keeps_turn && in_transaction(cf) && clock_steady_ns() - cf->begun_ns >= TURN_NS;
}

bool case_take_turns(struct casefile *cf, struct error *err)
{
    if (!case_commit_due(cf))
        return true;
    if (!case_commit(cf, err))
        return false;
    if (cf->path)
        nap(STAND_BACK_NS);
    return case_begin(cf, err);
}
