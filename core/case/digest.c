#include "core/case/digest.h"

#include <stdlib.h>
#include <string.h>

#include <sodium.h>

#include "core/base/array.h"
#include "core/case/manifest.h"
#include "core/case/query.h"
#include "core/case/register.h"
#include "core/model/trajectory.h"

struct digest_text digest_text(struct digest digest)
{
    struct digest_text hex;

    sodium_bin2hex(hex.text, sizeof hex.text, digest.bytes, sizeof digest.bytes);
    return hex;
}

bool digest_parse(const char *text, struct digest *digest)
{
    size_t size = strlen(text);

    return size == 2 * sizeof *digest &&
           sodium_hex2bin(digest->bytes, sizeof *digest, text, size, NULL, NULL, NULL) == 0;
}

bool digest_equal(struct digest a, struct digest b)
{
    return memcmp(&a, &b, sizeof a) == 0;
}

/* The label keeps a set from passing for a manifest. Hashing fails only for sizes out of range. */
static struct digest hash(const char *label, const void *data, size_t size)
{
    crypto_generichash_state state;
    struct digest digest;

    (void)crypto_generichash_init(&state, NULL, 0, sizeof digest);
    (void)crypto_generichash_update(&state, (const unsigned char *)label, strlen(label));
    if (size > 0)
        (void)crypto_generichash_update(&state, data, size);
    (void)crypto_generichash_final(&state, digest.bytes, sizeof digest);
    return digest;
}

struct digest digest_of_manifest(struct bytes manifest)
{
    return hash("sysalibi trajectory\n", manifest.data, manifest.size);
}

static int compare_digests(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct digest));
}

struct digest digest_of_set(struct digest *members, size_t count)
{
    if (count > 0)
        qsort(members, count, sizeof *members, compare_digests);
    return hash("sysalibi case\n", members, count * sizeof *members);
}

bool case_digest_trajectory(struct casefile *cf, int64_t trajectory, struct digest *digest,
                            struct error *err)
{
    struct buf manifest = {0};
    bool ok = manifest_build(cf, trajectory, &manifest, err);

    *digest = digest_of_manifest(buf_bytes(&manifest));
    buf_free(&manifest);
    return ok;
}

bool case_digest(struct casefile *cf, struct digest *digest, struct error *err)
{
    struct {
        ARRAY_OF(struct digest);
    } members = {0};
    struct query q = QUERY(cf,
                           "SELECT key, (SELECT digest FROM sealing s WHERE s.id = t.id"
                           " AND t.writer IS NULL ORDER BY number DESC LIMIT 1)"
                           " FROM trajectory t WHERE state != ?",
                           sql_int(STATE_IMPORTING));
    bool ok = true;

    while (ok && query_row(&q)) {
        struct digest *member = ARRAY_PUSH(&members);
        int64_t key = column_int(&q);

        if (!member)
            query_out_of_memory(&q);
        else if (!column_digest(&q, member))
            ok = case_digest_trajectory(cf, key, member, err);
    }
    *digest = digest_of_set(members.items, members.count);
    ARRAY_FREE(&members);
    return query_finish(&q, err) && ok;
}
