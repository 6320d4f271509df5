#include "core/case/case.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <sodium.h>

#include "core/base/clock.h"
#include "core/case/create.h"
#include "core/case/format.h"
#include "core/case/gather.h"
#include "core/case/handle.h"
#include "core/case/names.h"
#include "core/case/query.h"
#include "core/mask/mask.h"

/* A case may come from anyone, so its schema is not trusted to run functions. */
static const char SESSION_SETTINGS[] = "PRAGMA trusted_schema = OFF;"
                                       "PRAGMA synchronous = NORMAL;"
                                       "PRAGMA cache_size = -4096;"
                                       "PRAGMA journal_size_limit = 16777216;";

/* The least that SQLite puts beside a case, even to read it. */
#define LOG_INDEX_SIZE (32 * KIB)

static bool lacks_room(const char *path)
{
    struct statvfs disk;

    return path && statvfs(path, &disk) == 0 && disk.f_blocks > 0 &&
           (geteuid() == 0 ? disk.f_bfree : disk.f_bavail) * disk.f_frsize < LOG_INDEX_SIZE;
}

void case_explain(const struct casefile *cf, int status, struct error *err)
{
    const char *name = cf->path ? cf->path : "the temporary case";
    bool is_latest = cf->db && sqlite3_errcode(cf->db) == status;
    int cause = is_latest ? sqlite3_system_errno(cf->db) : 0;

    if (status == SQLITE_BUSY)
        error_set(err, "%s: another process has kept the case locked", name);
    else if (status == SQLITE_CORRUPT || status == SQLITE_NOTADB)
        error_set(err, "%s: the case is damaged", name);
    else if (status == SQLITE_READONLY)
        error_set(err, "%s: %s", name,
                  lacks_room(cf->path) ? strerror(ENOSPC) : "the case is read-only");
    else if (cause && (status == SQLITE_CANTOPEN || status == SQLITE_IOERR))
        error_set(err, "%s: %s", name, strerror(cause));
    else
        error_set(err, "%s: %s", name, is_latest ? sqlite3_errmsg(cf->db) : sqlite3_errstr(status));
}

static bool check_file(const char *path, enum case_mode mode, struct error *err)
{
    struct stat file;

    if (!*path)
        return fail(err, "the name of the case is empty");
    if (mode == CASE_CREATE && !case_create_file(path, err))
        return false;
    if (stat(path, &file) != 0)
        return fail_errno(err, "cannot open the case %s", path);
    if (!S_ISREG(file.st_mode))
        return fail(err, "%s is not a sysalibi case: it is not a regular file", path);
    if (file.st_size == 0 && mode == CASE_EXISTING)
        return fail(err, "%s is not a sysalibi case: it is empty", path);
    if (file.st_size == 0 && chmod(path, S_IRUSR | S_IWUSR) != 0)
        return fail_errno(err, "cannot make the case %s private", path);
    return true;
}

/* Even to read, SQLite makes a log beside the file. Where there is none, no one has it open. */
static bool is_frozen(const char *path, bool is_read_only)
{
    char copy[PATH_MAX];

    (void)snprintf(copy, sizeof copy, "%s", path);
    return (is_read_only || lacks_room(path) ||
            faccessat(AT_FDCWD, dirname(copy), W_OK, AT_EACCESS) != 0) &&
           !case_has_companions(path);
}

static int open_frozen(struct casefile *cf)
{
    int flags = SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_URI;
    struct buf uri = {0};

    buf_add_text(&uri, "file:");
    for (const char *at = cf->path; *at; at++)
        buf_printf(&uri, strchr("%?#", *at) ? "%%%02X" : "%c", *at);
    buf_add_text(&uri, "?immutable=1");

    int status = uri.failed ? SQLITE_NOMEM : sqlite3_open_v2(buf_text(&uri), &cf->db, flags, NULL);
    buf_free(&uri);
    return status;
}

/* Opens the file, or a temporary database for NULL, and reads nothing yet. */
static struct casefile *connect_to(const char *path, bool is_read_only, struct error *err)
{
    struct casefile *cf = calloc(1, sizeof *cf);

    /* An absolute path cannot be taken for ":memory:" or a URI. */
    if (!cf || sodium_init() < 0 || (path && !(cf->path = realpath(path, NULL)))) {
        error_set_errno(err, "cannot open the case %s", path ? path : "");
        free(cf);
        return NULL;
    }

    /* Saves a lock on each of SQLite's allocations. Only the first call has any effect. */
    (void)sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);

    int flags = (is_read_only ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE) | SQLITE_OPEN_NOMUTEX;
    int status = path && is_frozen(cf->path, is_read_only)
                     ? open_frozen(cf)
                     : sqlite3_open_v2(path ? cf->path : "", &cf->db, flags, NULL);
    if (status == SQLITE_OK)
        status = sqlite3_busy_handler(cf->db, case_wait_for_lock, cf);
    if (status == SQLITE_OK)
        status = gather_define(cf);
    if (status != SQLITE_OK) {
        case_explain(cf, status, err);
        case_close(cf);
        return NULL;
    }
    cf->opened_ns = clock_wall_ns();
    sqlite3_rollback_hook(cf->db, case_note_rollback, cf);
    sqlite3_wal_hook(cf->db, case_tend_wal, cf);
    return cf;
}

/* Returns the case ready for use, or closes it if that or anything before it failed. */
static struct casefile *make_ready(struct casefile *cf, bool ok, struct error *err)
{
    if (!ok || !query_script(cf, SESSION_SETTINGS, err) || !format_prepare(cf, err)) {
        case_close(cf);
        return NULL;
    }
    case_changed(cf);
    return cf;
}

struct casefile *case_open(const char *path, enum case_mode mode, struct error *err)
{
    struct casefile *cf = check_file(path, mode, err) ? connect_to(path, false, err) : NULL;

    return make_ready(cf, cf && format_check_header(cf, err), err);
}

struct casefile *case_open_read_only(const char *path, struct error *err)
{
    struct casefile *cf = check_file(path, CASE_EXISTING, err) ? connect_to(path, true, err) : NULL;

    return make_ready(cf, cf && format_check_header(cf, err), err);
}

struct casefile *case_open_temporary(struct error *err)
{
    struct casefile *cf = connect_to(NULL, false, err);

    return make_ready(cf, cf != NULL, err);
}

static bool load_image(struct casefile *cf, struct bytes image, struct error *err)
{
    unsigned char *copy = sqlite3_malloc64(image.size);

    if (!copy)
        return fail_memory(err);
    memcpy(copy, image.data, image.size);
    format_leave_wal(copy, image.size);

    unsigned flags = SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE;
    sqlite3_int64 size = (sqlite3_int64)image.size;
    int status = sqlite3_deserialize(cf->db, "main", copy, size, size, flags);
    return status == SQLITE_OK || fail_sqlite(cf, status, err);
}

struct casefile *case_open_image(struct bytes image, struct error *err)
{
    struct casefile *cf = connect_to(NULL, false, err);

    return make_ready(cf, cf && load_image(cf, image, err), err);
}

static void finalize_statement(void *statement)
{
    sqlite3_finalize(statement);
}

void case_close(struct casefile *cf)
{
    if (!cf)
        return;
    map_free(&cf->statements, finalize_statement);
    sqlite3_close(cf->db);
    map_free(&cf->monitors, NULL);
    names_forget(cf);
    masker_free(cf->masker);
    worker_free(cf->packer);
    ZSTD_freeCCtx(cf->compressor);
    ZSTD_freeDCtx(cf->decompressor);
    buf_free(&cf->chunk.text);
    buf_free(&cf->basis_key);
    buf_free(&cf->basis);
    free(cf->path);
    free(cf);
}

const char *case_path(const struct casefile *cf)
{
    return cf->path;
}

const char *case_owner(struct casefile *cf)
{
    if (!*cf->owner.text)
        cf->owner = owner_self();
    return cf->owner.text;
}

bool case_changed(struct casefile *cf)
{
    int64_t before = cf->data_version;
    struct error ignored; /* the read that follows a "yes" will meet the fault and report it */

    return !query_int(cf, "PRAGMA data_version", NULL, 0, &cf->data_version, &ignored) ||
           cf->data_version != before;
}

bool case_get_setting(struct casefile *cf, const char *name, struct arena *arena,
                      const char **value, struct error *err)
{
    struct query q = QUERY(cf, "SELECT value FROM setting WHERE name = ?", sql_text(name));

    *value = query_row(&q) ? column_text(&q, arena) : NULL;
    return query_finish(&q, err);
}

bool case_set_setting(struct casefile *cf, const char *name, const char *value, struct error *err)
{
    if (!value)
        return EXECUTE(cf, err, "DELETE FROM setting WHERE name = ?", sql_text(name));
    return EXECUTE(cf, err, "REPLACE INTO setting VALUES (?, ?)", sql_text(name), sql_text(value));
}
