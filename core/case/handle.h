/* The inside of a case handle, for the files of this folder. */
#pragma once

#include <sqlite3.h>
#include <zstd.h>

#include "core/base/buf.h"
#include "core/base/map.h"
#include "core/base/owner.h"
#include "core/base/worker.h"
#include "core/case/chunks.h"
#include "core/case/events.h"

struct casefile {
    sqlite3 *db;
    char *path;
    int64_t opened_ns;     /* tells this handle's entries in the register from others' */
    struct owner owner;    /* see case_owner */
    bool has_stand_ins;    /* it is of an older format, and could not be migrated */
    struct map statements; /* from SQL text to its sqlite3_stmt */
    struct map monitors;   /* from name to key, for those that were looked up */
    int64_t begun_ns;      /* when the open transaction began */
    bool keeps_turn;
    int64_t waiting_ns; /* when the current wait for a lock began */
    int64_t data_version;
    struct case_history history;
    int pinned_pages;      /* the size of the log when a reader last kept it from restarting */
    struct masker *masker; /* NULL while secrets are kept */
    struct names *names;   /* of the trajectory whose events were read last; may be NULL */
    struct gathering *gathering; /* NULL but during gather_rows */
    ZSTD_CCtx *compressor;
    struct worker *packer; /* runs the compressor; may be NULL */
    ZSTD_DCtx *decompressor;
    struct chunk chunk; /* the one read last: a step's parts and its neighbours' usually share it */
    const struct chunk *unstored; /* see chunks_share; may be NULL */
    struct event_listener listener;
    struct buf basis_key; /* what `basis` was last read for, and when: see calibration.c */
    struct buf basis;
};

/* This process, as the `writer` of a trajectory. */
const char *case_owner(struct casefile *cf);

/* Fills `err` for an SQLite status, naming the case. */
void case_explain(const struct casefile *cf, int status, struct error *err);
#define fail_sqlite(cf, status, err) (case_explain(cf, status, err), false)

/* For stored data that contradicts itself. */
#define fail_damaged(cf, err) fail_sqlite(cf, SQLITE_CORRUPT, err)

/* SQLite's busy handler. `context` is the case. */
int case_wait_for_lock(void *context, int attempts);

/* SQLite's rollback hook. `context` is the case. */
void case_note_rollback(void *context);

/* SQLite's hook for after a commit, with the size of the log. `context` is the case. */
int case_tend_wal(void *context, sqlite3 *db, const char *name, int pages);
