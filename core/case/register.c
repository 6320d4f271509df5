#include "core/case/register.h"

#include <string.h>

#include "core/case/handle.h"
#include "core/case/manifest.h"
#include "core/case/query.h"

/* A log that is imported every minute would otherwise leave a manifest each time. */
#define MANIFESTS_KEPT 16

bool column_digest(struct query *query, struct digest *digest)
{
    struct bytes stored = column_bytes(query);

    if (stored.size != sizeof *digest)
        return false;
    memcpy(digest, stored.data, sizeof *digest);
    return true;
}

bool register_read_latest(struct casefile *cf, int64_t trajectory, struct sealing *sealing,
                          struct error *err)
{
    struct query q = QUERY(cf,
                           "SELECT standing, writer IS NOT NULL, digest"
                           " FROM trajectory JOIN sealing USING (id) WHERE key = ?"
                           " ORDER BY number DESC LIMIT 1",
                           sql_int(trajectory));

    *sealing = (struct sealing){.standing = cf->has_stand_ins ? STANDING_INHERITED : 0};
    if (query_row(&q)) {
        int64_t standing = column_int(&q);

        if (standing > STANDING_UNKNOWN && standing <= STANDING_REMOVED)
            sealing->standing = (enum standing)standing;
        sealing->is_being_added_to = column_int(&q);
        if (column_digest(&q, &sealing->digest))
            sealing->standing = STANDING_SEALED;
    }
    return query_finish(&q, err);
}

/* Only a sealing has a digest and a manifest. */
static bool append(struct casefile *cf, int64_t trajectory, enum standing standing,
                   const struct digest *digest, struct bytes manifest, struct error *err)
{
    return EXECUTE(cf, err,
                   "INSERT INTO sealing (id, standing, batch, digest, manifest)"
                   " SELECT id, ?, ?, ?, ? FROM trajectory WHERE key = ?",
                   sql_int(standing), sql_int(cf->opened_ns), sql_blob(digest, sizeof *digest),
                   sql_blob(manifest.data, manifest.size), sql_int(trajectory));
}

static bool keep_manifests(struct casefile *cf, int64_t trajectory, int64_t most, struct error *err)
{
    return EXECUTE(cf, err,
                   "UPDATE sealing SET manifest = NULL WHERE number IN (SELECT number"
                   " FROM trajectory JOIN sealing USING (id) WHERE key = ? AND manifest IS NOT NULL"
                   " ORDER BY number DESC LIMIT -1 OFFSET ?)",
                   sql_int(trajectory), sql_int(most));
}

bool case_seal(struct casefile *cf, int64_t trajectory, struct error *err)
{
    struct sealing latest;
    struct buf manifest = {0};
    bool ok = register_read_latest(cf, trajectory, &latest, err) &&
              manifest_build(cf, trajectory, &manifest, err);
    struct digest digest = digest_of_manifest(buf_bytes(&manifest));
    bool was_sealed = latest.standing == STANDING_SEALED;

    if (ok && !(was_sealed && digest_equal(latest.digest, digest)))
        ok = append(cf, trajectory, STANDING_SEALED, &digest, buf_bytes(&manifest), err) &&
             (!was_sealed || keep_manifests(cf, trajectory, MANIFESTS_KEPT, err));
    buf_free(&manifest);
    return ok;
}

bool register_opening(struct casefile *cf, int64_t trajectory, struct error *err)
{
    return append(cf, trajectory, STANDING_OPEN, NULL, (struct bytes){0}, err);
}

bool register_removal(struct casefile *cf, int64_t trajectory, struct error *err)
{
    struct sealing latest;

    if (!register_read_latest(cf, trajectory, &latest, err))
        return false;
    if (latest.standing == STANDING_UNKNOWN || latest.standing == STANDING_REMOVED)
        return true;
    return append(cf, trajectory, STANDING_REMOVED, NULL, (struct bytes){0}, err) &&
           keep_manifests(cf, trajectory, 0, err);
}

bool register_reopening(struct casefile *cf, int64_t trajectory, bool *may_seal, struct error *err)
{
    struct sealing latest;
    struct digest present;

    if (!register_read_latest(cf, trajectory, &latest, err))
        return false;
    *may_seal = latest.standing != STANDING_UNKNOWN && latest.standing != STANDING_REMOVED;
    if (!*may_seal || latest.is_being_added_to)
        return true;
    if (latest.standing != STANDING_SEALED)
        return case_seal(cf, trajectory, err);
    if (!case_digest_trajectory(cf, trajectory, &present, err))
        return false;
    *may_seal = digest_equal(present, latest.digest);
    return true;
}

bool register_read_manifest(struct casefile *cf, const char *id, struct digest digest,
                            struct buf *manifest, struct error *err)
{
    struct query q = QUERY(cf, "SELECT manifest FROM sealing WHERE id = ? AND digest = ?",
                           sql_text(id), sql_blob(&digest, sizeof digest));

    while (query_row(&q)) {
        struct bytes stored = column_bytes(&q);

        if (digest_equal(digest_of_manifest(stored), digest)) {
            buf_add(manifest, stored.data, stored.size);
            break;
        }
    }
    return query_finish(&q, err) && (!manifest->failed || fail_memory(err));
}

bool register_read_missing(struct casefile *cf, struct arena *arena, struct text_list *ids,
                           struct error *err)
{
    struct query q = QUERY(cf,
                           "SELECT id, max(number) FROM sealing GROUP BY id HAVING standing != ?"
                           " AND id NOT IN (SELECT id FROM trajectory WHERE state != ?) ORDER BY 2",
                           sql_int(STANDING_REMOVED), sql_int(STATE_IMPORTING));

    return query_texts(&q, arena, ids, err);
}
