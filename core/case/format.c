#include "core/case/format.h"

#include <endian.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "core/base/embed.h"
#include "core/case/handle.h"
#include "core/case/query.h"

#define APPLICATION_ID 0x416C6269 /* "Albi" */

/* From "Database File Format" in SQLite's documentation. */
static const char SQLITE_MAGIC[] = "SQLite format 3";
enum {
    HEADER_SIZE = 100,
    WRITE_VERSION_AT = 18,
    READ_VERSION_AT = 19,
    USER_VERSION_AT = 60,
    APPLICATION_ID_AT = 68,
    ROLLBACK_JOURNAL = 1,
};

EMBED_FILE(format_1, "core/case/schema.sql");
EMBED_FILE(format_2, "core/case/format2.sql");

/* Entry N takes a case from format N to the next, 0 being empty. A released one never changes. */
static struct bytes (*const migrations[])(void) = {format_1, format_2};

#define FORMAT_VERSION ((int)COUNT_OF(migrations))

struct identity {
    int64_t application;
    int64_t version;
};

static bool check_identity(const struct casefile *cf, struct identity identity, struct error *err)
{
    const char *name = cf->path ? cf->path : "the image";

    if (identity.application != APPLICATION_ID || identity.version < 1)
        return fail(err, "%s is not a sysalibi case: it is another program's database", name);
    if (identity.version > FORMAT_VERSION)
        return fail(err,
                    "%s is a case from a newer sysalibi (format %" PRId64
                    "; this one reads up to %d): upgrade to open it",
                    name, identity.version, FORMAT_VERSION);
    return true;
}

static int64_t header_number(const unsigned char *header, size_t at)
{
    uint32_t number;

    memcpy(&number, header + at, sizeof number);
    return be32toh(number);
}

bool format_check_header(struct casefile *cf, struct error *err)
{
    /* Read through SQLite's descriptor: closing one of our own would drop this process's locks. */
    sqlite3_file *file = NULL;
    sqlite3_int64 size = 0;
    unsigned char header[HEADER_SIZE];
    int status = sqlite3_file_control(cf->db, "main", SQLITE_FCNTL_FILE_POINTER, &file);

    if (status == SQLITE_OK)
        status = file->pMethods->xFileSize(file, &size);
    if (status == SQLITE_OK && size >= HEADER_SIZE)
        status = file->pMethods->xRead(file, header, sizeof header, 0);
    if (status != SQLITE_OK)
        return fail_sqlite(cf, status, err);
    if (size == 0)
        return true;
    if (size < HEADER_SIZE || memcmp(header, SQLITE_MAGIC, sizeof SQLITE_MAGIC) != 0)
        return fail(err, "%s is not a sysalibi case (to read a log, use 'sysalibi import')",
                    cf->path);

    struct identity identity = {header_number(header, APPLICATION_ID_AT),
                                header_number(header, USER_VERSION_AT)};
    return check_identity(cf, identity, err);
}

static bool read_identity(struct casefile *cf, struct identity *identity, struct error *err)
{
    struct query q =
        query_start(cf, "SELECT * FROM pragma_application_id, pragma_user_version", NULL, 0);

    *identity = (struct identity){0};
    if (query_row(&q)) {
        identity->application = column_int(&q);
        identity->version = column_int(&q);
    }
    return query_finish(&q, err);
}

static bool is_empty(struct identity identity)
{
    return identity.application == 0 && identity.version == 0;
}

/* One transaction, so a kill leaves the old format. Another process may have got there first. */
static bool migrate(struct casefile *cf, struct error *err)
{
    struct identity identity;
    char stamp[96];

    if (!case_begin(cf, err) || !read_identity(cf, &identity, err) ||
        (!is_empty(identity) && !check_identity(cf, identity, err)))
        return false;
    for (int64_t version = identity.version; version < FORMAT_VERSION; version++) {
        if (!query_script(cf, migrations[version]().data, err))
            return false;
    }
    (void)snprintf(stamp, sizeof stamp, "PRAGMA application_id = %d; PRAGMA user_version = %d",
                   APPLICATION_ID, FORMAT_VERSION);
    return query_script(cf, stamp, err) && case_commit(cf, err);
}

static bool copy_missing(struct casefile *cf, struct casefile *model, struct error *err)
{
    struct query q = query_start(model,
                                 "SELECT name, 'CREATE TEMP' || substr(sql, length('CREATE '))"
                                 " FROM sqlite_schema WHERE type IN ('table', 'view')"
                                 " AND name NOT LIKE 'sqlite%' ORDER BY rowid",
                                 NULL, 0);
    bool ok = true;

    while (ok && query_row(&q)) {
        const char *name = column_bytes(&q).data;
        const char *creation = column_bytes(&q).data;
        int64_t present;

        ok = QUERY_INT(cf, &present, err, "SELECT 1 FROM main.sqlite_schema WHERE name = ?",
                       sql_text(name)) &&
             (present || query_script(cf, creation, err));
    }
    return query_finish(&q, err) && ok;
}

/* An old case that cannot be written gets temporary tables and views for those that it lacks. */
static bool add_stand_ins(struct casefile *cf, struct error *err)
{
    struct casefile *model = case_open_temporary(err);
    bool ok = model && query_script(cf, "PRAGMA temp_store = MEMORY", err) &&
              copy_missing(cf, model, err) && query_script(cf, "PRAGMA query_only = ON", err);

    cf->has_stand_ins = true;
    case_close(model);
    return ok;
}

static bool bring_up_to_date(struct casefile *cf, struct error *err)
{
    if (migrate(cf, err))
        return true;
    if (sqlite3_errcode(cf->db) != SQLITE_READONLY)
        return false;
    case_rollback(cf);
    return add_stand_ins(cf, err);
}

/* The switch does not always call the busy handler, so it is retried here. */
static bool enter_wal(struct casefile *cf, struct error *err)
{
    int status;
    int attempts = 0;

    do
        status = sqlite3_exec(cf->db, "PRAGMA journal_mode = WAL", NULL, NULL, NULL);
    while (status == SQLITE_BUSY && case_wait_for_lock(cf, attempts++));
    return status == SQLITE_OK || status == SQLITE_READONLY || fail_sqlite(cf, status, err);
}

bool format_prepare(struct casefile *cf, struct error *err)
{
    struct identity identity;

    if (!read_identity(cf, &identity, err))
        return false;
    if (!is_empty(identity) && !check_identity(cf, identity, err))
        return false;
    if (identity.version < FORMAT_VERSION && !bring_up_to_date(cf, err))
        return false;
    return !cf->path || enter_wal(cf, err);
}

void format_leave_wal(unsigned char *image, size_t size)
{
    if (size < HEADER_SIZE)
        return;
    image[WRITE_VERSION_AT] = ROLLBACK_JOURNAL;
    image[READ_VERSION_AT] = ROLLBACK_JOURNAL;
}

int case_format_version(void)
{
    return FORMAT_VERSION;
}

const char *case_engine_version(void)
{
    return sqlite3_libversion();
}
