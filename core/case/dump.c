#include "core/case/dump.h"

#include "core/case/chunks.h"
#include "core/case/events.h"
#include "core/case/exchange_rows.h"
#include "core/case/merge.h"

#define PIECE_SIZE (1 * MIB)
#define LONGEST_CHARACTER 4

struct dump {
    struct casefile *cf;
    exchange_visitor *visit;
    int64_t trajectory;
    struct seal checksum;
    struct buf piece;
};

static bool send_record(struct dump *dump, const struct exchange_record *record, struct error *err)
{
    return exchange_extend_checksum(&dump->checksum, record, err) && dump->visit(record, err);
}

/* Ends a piece before its last character, which may be cut, so that valid UTF-8 stays so. */
static size_t whole_characters(struct bytes piece)
{
    for (size_t back = 1; back <= LONGEST_CHARACTER; back++) {
        if ((piece.data[piece.size - back] & 0xC0) != 0x80)
            return piece.size - back;
    }
    return piece.size;
}

static bool dump_passage(struct dump *dump, int64_t step, struct query *passage, struct error *err)
{
    struct exchange_record record = {EXCHANGE_TEXT,
                                     {exchange_number(step), exchange_number(column_int(passage))}};
    size_t start = (size_t)column_int(passage);
    size_t left = (size_t)column_int(passage);

    do {
        buf_clear(&dump->piece);
        if (!chunks_read(dump->cf, dump->trajectory, start, MIN(left, PIECE_SIZE), &dump->piece,
                         err))
            return false;

        struct bytes piece = buf_bytes(&dump->piece);

        if (piece.size < left)
            piece.size = whole_characters(piece);
        exchange_set(&record, "text", exchange_bytes(piece));
        if (!send_record(dump, &record, err))
            return false;
        start += piece.size;
        left -= piece.size;
    } while (left > 0);
    return true;
}

static bool dump_texts(struct dump *dump, int64_t step, struct error *err)
{
    struct query q = QUERY(dump->cf,
                           "SELECT part, start, size FROM passage WHERE trajectory = ?"
                           " AND step = ? AND part BETWEEN 0 AND ? ORDER BY part",
                           sql_int(dump->trajectory), sql_int(step), sql_int(PART_COUNT - 1));
    bool ok = true;

    while (ok && query_row(&q))
        ok = dump_passage(dump, step, &q, err);
    return query_finish(&q, err) && ok;
}

static bool dump_rows(struct dump *dump, enum exchange_kind kind, struct error *err)
{
    struct query q = QUERY(dump->cf, exchange_statements[kind].select, sql_int(dump->trajectory));
    struct exchange_record record = {.kind = kind};
    bool ok = true;

    while (ok && query_row(&q)) {
        exchange_read_row(&q, &record);
        ok =
            send_record(dump, &record, err) &&
            (kind != EXCHANGE_STEP || dump_texts(dump, exchange_get(&record, "step")->number, err));
    }
    return query_finish(&q, err) && ok;
}

static bool dump_event(void *dump, const struct event *event, struct attribution attribution,
                       struct error *err)
{
    struct exchange_record record = exchange_of_event(event);

    (void)attribution;
    return send_record(dump, &record, err);
}

static struct exchange_value hash_value(const void *hash, size_t size)
{
    return exchange_bytes((struct bytes){hash, size});
}

static bool dump_trajectory(struct dump *dump, struct digest *digest, struct error *err)
{
    struct event_range events = {.trajectory = dump->trajectory, .step = ANY_STEP};
    struct query snapshot = query_snapshot(dump->cf);
    bool ok = query_row(&snapshot) && case_vouch(dump->cf, dump->trajectory, digest, err);

    dump->checksum = (struct seal){0};
    for (enum exchange_kind kind = EXCHANGE_TRAJECTORY; ok && kind < EXCHANGE_SEAL; kind++) {
        if (kind == EXCHANGE_EVENT)
            ok = case_scan_events(dump->cf, events, dump_event, dump, err);
        else if (kind != EXCHANGE_TEXT)
            ok = dump_rows(dump, kind, err);
    }

    struct exchange_record seal = {
        EXCHANGE_SEAL,
        {hash_value(digest, sizeof *digest), hash_value(&dump->checksum, sizeof dump->checksum)}};

    return query_finish(&snapshot, err) && ok && dump->visit(&seal, err);
}

bool case_dump(struct casefile *cf, const struct key_list *keys, exchange_visitor *visit,
               struct error *err)
{
    struct exchange_record header = {EXCHANGE_HEADER, {exchange_number(EXCHANGE_VERSION)}};
    struct dump dump = {.cf = cf, .visit = visit};
    struct digest_list digests = {0};
    bool ok = (ARRAY_RESERVE(&digests, keys->count + 1) || fail_memory(err)) && visit(&header, err);

    for (size_t i = 0; ok && i < keys->count; i++) {
        dump.trajectory = keys->items[i];
        ok = dump_trajectory(&dump, &digests.items[digests.count++], err);
    }

    struct digest whole = digest_of_set(digests.items, ok ? digests.count : 0);
    struct exchange_record end = {
        EXCHANGE_END, {exchange_number((int64_t)keys->count), hash_value(&whole, sizeof whole)}};

    buf_free(&dump.piece);
    ARRAY_FREE(&digests);
    return ok && visit(&end, err);
}
