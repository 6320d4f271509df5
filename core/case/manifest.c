#include "core/case/manifest.h"

#include <endian.h>
#include <string.h>

#include "core/case/events.h"
#include "core/case/query.h"
#include "core/case/seal.h"

/* An entry as it is stored. Entries are in order of kind, and then of number. */
struct entry {
    unsigned char kind;
    unsigned char number[sizeof(int64_t)]; /* little-endian */
    struct seal seal;
};

_Static_assert(sizeof(struct entry) == 25, "entries have no padding");

/* Kept digests depend on every column here and in `sources`, and on their order. */
static const char *const columns[] = {
    "id",        "parent_id", "format", "name",     "task",   "model",       "source",
    "workspace", "home",      "state",  "start_ns", "end_ns", "exit_status",
};

static const char SELECT_COLUMNS[] =
    "SELECT id, parent_id, format, name, task, model, source, workspace, home, state,"
    " nullif(start_ns, 0), nullif(end_ns, 0), exit_status FROM trajectory WHERE key = ?";

/* Each row gives an entry: its number, and then what its seal covers. */
static const struct source {
    enum record_kind kind;
    const char *sql;
} sources[] = {
    {RECORD_STEP, "SELECT number, id, turn, action, flags, start_ns, agent, tool, call_id, summary,"
                  " cwd, paths, command, call_seal FROM step WHERE trajectory = ? ORDER BY number"},
    {RECORD_RESULT, "SELECT number, status, exit_code, end_ns, end_seal FROM step"
                    " WHERE trajectory = ? AND end_seal IS NOT NULL ORDER BY number"},
    {RECORD_EVENTS, "SELECT events, event_chain FROM trajectory WHERE key = ? AND events != 0"},
    {RECORD_COVERAGE, "SELECT step * 256 + class, step, class, sight, reason FROM coverage"
                      " WHERE trajectory = ? AND step >= 0 ORDER BY step, class"},
    {RECORD_REMARK, "SELECT number, step, time_ns, attention, topic, value, text FROM remark"
                    " WHERE trajectory = ? ORDER BY number"},
};

_Static_assert(COVERAGE_STRIDE == 256, "as in the query for RECORD_COVERAGE");

const char *manifest_column_name(int64_t number)
{
    return number >= 0 && number < (int64_t)COUNT_OF(columns) ? columns[number] : "description";
}

static void add_number(struct buf *out, int64_t number)
{
    uint64_t little = htole64((uint64_t)number);

    buf_add(out, &little, sizeof little);
}

/* A type and a size go first, so that no two series of values look alike. */
static void add_bytes(struct buf *out, char type, struct bytes bytes)
{
    buf_add_char(out, type);
    add_number(out, (int64_t)bytes.size);
    buf_add(out, bytes.data, bytes.size);
}

static void add_column(struct buf *out, struct query *row)
{
    int type = sqlite3_column_type(row->statement, row->column);

    if (type == SQLITE_INTEGER) {
        buf_add_char(out, 'i');
        add_number(out, column_int(row));
    } else {
        add_bytes(out, type == SQLITE_NULL ? 'n' : 's', column_bytes(row));
    }
}

/* Takes the values, and leaves `values` empty for the next entry. */
static void add_entry(struct buf *manifest, enum record_kind kind, int64_t number,
                      struct buf *values)
{
    struct seal seal = seal_bytes(buf_bytes(values));

    buf_add_char(manifest, (char)kind);
    add_number(manifest, number);
    buf_add(manifest, &seal, sizeof seal);
    manifest->failed |= values->failed;
    buf_clear(values);
}

/* What is not known has no entry, so that learning it is an addition. */
static void add_columns(struct buf *manifest, struct query *row, struct buf *values)
{
    for (int i = 0; i < (int)COUNT_OF(columns); i++) {
        row->column = i;
        if (column_is_null(row))
            continue;
        add_column(values, row);
        add_entry(manifest, RECORD_COLUMN, i, values);
    }
}

static bool add_source(struct casefile *cf, int64_t trajectory, const struct source *source,
                       struct buf *manifest, struct buf *values, struct error *err)
{
    struct query q = QUERY(cf, source->sql, sql_int(trajectory));
    int width = sqlite3_column_count(q.statement);

    while (query_row(&q)) {
        int64_t number = column_int(&q);

        while (q.column < width)
            add_column(values, &q);
        add_entry(manifest, source->kind, number, values);
    }
    return query_finish(&q, err);
}

bool manifest_build(struct casefile *cf, int64_t trajectory, struct buf *manifest,
                    struct error *err)
{
    struct buf values = {0};
    struct query q = QUERY(cf, SELECT_COLUMNS, sql_int(trajectory));
    bool ok = query_row(&q) || fail(err, "the trajectory is no longer in the case");

    /* The open query holds one snapshot of the case for all these reads. */
    if (ok)
        add_columns(manifest, &q, &values);
    for (size_t i = 0; ok && i < COUNT_OF(sources); i++)
        ok = add_source(cf, trajectory, &sources[i], manifest, &values, err);
    buf_free(&values);
    return query_finish(&q, err) && ok && (!manifest->failed || fail_memory(err));
}

/* The entries of a manifest that are yet to be compared. */
struct cursor {
    const struct entry *at;
    const struct entry *end;
};

static struct cursor cursor_on(struct bytes manifest)
{
    const struct entry *first = (const struct entry *)manifest.data;

    return (struct cursor){first, first + manifest.size / sizeof *first};
}

static int64_t number_of(const struct entry *entry)
{
    uint64_t little;

    memcpy(&little, entry->number, sizeof little);
    return (int64_t)le64toh(little);
}

/* Negative if `a` comes first. A manifest has one chain of events at most, whatever its length. */
static int order_of(struct cursor a, struct cursor b)
{
    if (a.at == a.end || b.at == b.end)
        return a.at == a.end ? 1 : -1;
    if (a.at->kind != b.at->kind)
        return a.at->kind - b.at->kind;
    if (a.at->kind == RECORD_EVENTS || number_of(a.at) == number_of(b.at))
        return 0;
    return number_of(a.at) < number_of(b.at) ? -1 : 1;
}

static void note(struct mismatches *found, enum change change, const struct entry *entry)
{
    struct mismatch mismatch = {change, entry->kind, number_of(entry)};

    if (entry->kind >= RECORD_KIND_COUNT)
        mismatch = (struct mismatch){CHANGE_ALTERED, RECORD_SEALING, 0};
    else if (entry->kind == RECORD_EVENTS && change == CHANGE_ADDED)
        mismatch = (struct mismatch){CHANGE_ADDED, RECORD_EVENT, 1};
    mismatches_note(found, mismatch);
}

static bool extend_chain(void *chain, const struct event *event, struct attribution attribution,
                         struct error *err)
{
    (void)attribution;
    (void)err;
    (void)seal_event(chain, event);
    return true;
}

/* A longer chain has only grown if it passes through the earlier end. */
static bool compare_longer_chain(struct casefile *cf, int64_t trajectory,
                                 const struct entry *earlier, struct mismatches *found,
                                 struct error *err)
{
    struct event_range range = {trajectory, ANY_STEP, .limit = number_of(earlier)};
    struct chain chain = {0};
    struct buf value = {0};

    if (!case_scan_events(cf, range, extend_chain, &chain, err))
        return false;
    add_bytes(&value, 's', (struct bytes){(const char *)chain.bytes, sizeof chain.bytes});

    struct seal seal = seal_bytes(buf_bytes(&value));
    bool ok = !value.failed || fail_memory(err);

    if (memcmp(&seal, &earlier->seal, sizeof seal) == 0)
        mismatches_note(found, (struct mismatch){CHANGE_ADDED, RECORD_EVENT, range.limit + 1});
    else
        note(found, CHANGE_ALTERED, earlier);
    buf_free(&value);
    return ok;
}

static bool compare_entries(struct casefile *cf, int64_t trajectory, const struct entry *earlier,
                            const struct entry *present, struct mismatches *found,
                            struct error *err)
{
    if (number_of(earlier) < number_of(present))
        return compare_longer_chain(cf, trajectory, earlier, found, err);
    if (number_of(earlier) > number_of(present))
        note(found, CHANGE_REMOVED, earlier);
    else if (memcmp(earlier, present, sizeof *earlier) != 0)
        note(found, CHANGE_ALTERED, earlier);
    return true;
}

bool manifest_compare(struct casefile *cf, int64_t trajectory, struct bytes earlier,
                      struct bytes present, struct mismatches *found, struct error *err)
{
    struct cursor then = cursor_on(earlier);
    struct cursor now = cursor_on(present);

    while (then.at < then.end || now.at < now.end) {
        int order = order_of(then, now);

        if (order < 0)
            note(found, CHANGE_REMOVED, then.at++);
        else if (order > 0)
            note(found, CHANGE_ADDED, now.at++);
        else if (!compare_entries(cf, trajectory, then.at++, now.at++, found, err))
            return false;
    }
    return true;
}

void manifest_drop(struct buf *manifest, enum record_kind kind, int64_t number)
{
    for (size_t at = 0; at + sizeof(struct entry) <= manifest->size; at += sizeof(struct entry)) {
        struct entry *entry = (struct entry *)(manifest->data + at);

        if (entry->kind == kind && number_of(entry) == number) {
            memmove(entry, entry + 1, manifest->size - at - sizeof *entry);
            buf_resize(manifest, manifest->size - sizeof *entry);
            return;
        }
    }
}

void manifest_drop_column(struct buf *manifest, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        if (strcmp(columns[i], name) == 0)
            manifest_drop(manifest, RECORD_COLUMN, (int64_t)i);
    }
}
