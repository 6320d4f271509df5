/*
 * Nothing in the case is trusted here. The register only suggests what the kept digest stood for,
 * and a suggestion counts when it hashes to that digest.
 */
#include "core/case/kept.h"

#include <string.h>

#include "core/base/map.h"
#include "core/case/manifest.h"
#include "core/case/query.h"

/* Each try reads the whole register. */
#define BATCHES_TRIED 256

/* That a trajectory once had this digest. */
struct claim {
    const char *id;
    struct digest digest;
};

struct comparison {
    struct casefile *cf;
    struct digest kept;
    struct verification *verification;
    struct map places; /* from an id to its index in the verification */
    struct {
        ARRAY_OF(struct claim);
    } claims;         /* what the kept digest stands for */
    struct arena ids; /* of the claims */
    bool is_found;
    bool is_of_case;
};

static bool index_places(struct comparison *self, struct error *err)
{
    for (size_t i = 0; i < self->verification->count; i++) {
        const char *id = self->verification->items[i].id;
        union map_value *place = map_put(&self->places, id, strlen(id));

        if (!place)
            return fail_memory(err);
        place->number = (int64_t)i;
    }
    return true;
}

static struct attestation *attestation_of(const struct comparison *self, const char *id)
{
    const union map_value *place = map_find(&self->places, id, strlen(id));

    return place ? &self->verification->items[place->number] : NULL;
}

static bool add_claim(struct comparison *self, const char *id, struct digest digest,
                      struct error *err)
{
    struct claim *claim = ARRAY_PUSH(&self->claims);

    if (!claim || !id)
        return fail_memory(err);
    *claim = (struct claim){id, digest};
    return true;
}

static bool seek_in_present(struct comparison *self, struct error *err)
{
    const struct verification *present = self->verification;

    self->is_found = self->is_of_case = digest_equal(present->digest, self->kept);
    for (size_t i = 0; i < present->count; i++) {
        const struct attestation *subject = &present->items[i];

        if (!subject->key || !(self->is_of_case || digest_equal(subject->digest, self->kept)))
            continue;
        self->is_found = true;
        if (!add_claim(self, subject->id, subject->digest, err))
            return false;
    }
    return true;
}

static bool seek_trajectory(struct comparison *self, bool may_be_gone, struct error *err)
{
    struct query q = QUERY(self->cf, "SELECT id FROM sealing WHERE digest = ? LIMIT 1",
                           sql_blob(&self->kept, sizeof self->kept));
    const char *id = query_row(&q) ? column_text(&q, &self->ids) : NULL;

    self->is_found = id && (may_be_gone || attestation_of(self, id));
    return query_finish(&q, err) && (!self->is_found || add_claim(self, id, self->kept, err));
}

/* One that was not sealed by then counts as it was first sealed, or else as it is now. */
static bool read_claims_at(struct comparison *self, int64_t number, struct error *err)
{
    struct query q =
        QUERY(self->cf,
              "SELECT id, coalesce(digest, (SELECT digest FROM sealing later WHERE later.id = s.id"
              " AND number > ?1 AND digest IS NOT NULL ORDER BY number LIMIT 1)), max(number)"
              " FROM sealing s WHERE number <= ?1 GROUP BY id HAVING standing != ?2",
              sql_int(number), sql_int(STANDING_REMOVED));
    bool ok = true;

    self->claims.count = 0;
    arena_free(&self->ids);
    while (ok && query_row(&q)) {
        const char *id = column_text(&q, &self->ids);
        const struct attestation *present = id ? attestation_of(self, id) : NULL;
        struct digest digest = {0};

        if (!column_digest(&q, &digest) && present)
            digest = present->digest;
        ok = add_claim(self, id, digest, err);
    }
    return query_finish(&q, err) && ok;
}

static bool try_claims(struct comparison *self, struct error *err)
{
    struct digest *members = arena_alloc(&self->ids, self->claims.count + 1, sizeof *members);

    if (!members)
        return fail_memory(err);
    for (size_t i = 0; i < self->claims.count; i++)
        members[i] = self->claims.items[i].digest;
    self->is_found = digest_equal(digest_of_set(members, self->claims.count), self->kept);
    return true;
}

/* Tries the case as each command left it, the latest first. */
static bool seek_case(struct comparison *self, struct error *err)
{
    struct query q = QUERY(self->cf,
                           "SELECT max(number) FROM sealing GROUP BY batch"
                           " ORDER BY 1 DESC LIMIT ?",
                           sql_int(BATCHES_TRIED));
    bool ok = true;

    self->is_of_case = true;
    while (ok && !self->is_found && query_row(&q))
        ok = read_claims_at(self, column_int(&q), err) && try_claims(self, err);
    return query_finish(&q, err) && ok;
}

/* Without the manifest, nothing finer than the trajectory can be named. */
static bool compare_with_claim(struct casefile *cf, struct attestation *subject,
                               struct digest claimed, struct error *err)
{
    struct buf earlier = {0};
    struct buf present = {0};
    bool ok = register_read_manifest(cf, subject->id, claimed, &earlier, err) &&
              manifest_build(cf, subject->key, &present, err);

    if (ok && earlier.size > 0)
        ok = manifest_compare(cf, subject->key, buf_bytes(&earlier), buf_bytes(&present),
                              &subject->since, err);
    if (!subject->since.first.change)
        mismatches_note(&subject->since, (struct mismatch){CHANGE_ALTERED, RECORD_TRAJECTORY, 0});
    buf_free(&earlier);
    buf_free(&present);
    return ok;
}

static bool check_claim(struct comparison *self, const struct claim *claim, struct arena *arena,
                        struct error *err)
{
    struct attestation *subject = attestation_of(self, claim->id);

    if (!subject) {
        subject = ARRAY_PUSH(self->verification);
        if (!subject || !(subject->id = arena_text(arena, claim->id)))
            return fail_memory(err);
        subject->standing = STANDING_REMOVED;
    }
    subject->is_vouched_for = true;
    if (!subject->key) {
        mismatches_note(&subject->since, (struct mismatch){CHANGE_REMOVED, RECORD_TRAJECTORY, 0});
        return true;
    }
    return digest_equal(subject->digest, claim->digest) ||
           compare_with_claim(self->cf, subject, claim->digest, err);
}

static enum agreement agreement_of(const struct attestation *subject)
{
    if (subject->since.first_loss.change || (subject->is_vouched_for && subject->damage.change))
        return AGREEMENT_DIFFERENT;
    return subject->since.first.change ? AGREEMENT_GROWN : AGREEMENT_SAME;
}

static bool conclude(struct comparison *self, struct arena *arena, struct error *err)
{
    struct verification *verification = self->verification;

    for (size_t i = 0; i < self->claims.count; i++) {
        if (!check_claim(self, &self->claims.items[i], arena, err))
            return false;
    }
    verification->agreement = AGREEMENT_SAME;
    for (size_t i = 0; i < verification->count; i++) {
        struct attestation *subject = &verification->items[i];

        if (self->is_of_case && subject->key && !subject->is_vouched_for)
            mismatches_note(&subject->since, (struct mismatch){CHANGE_ADDED, RECORD_TRAJECTORY, 0});
        verification->agreement = MAX(verification->agreement, agreement_of(subject));
    }
    return true;
}

bool kept_compare(struct casefile *cf, struct verify_request request, struct arena *arena,
                  struct verification *verification, struct error *err)
{
    struct comparison self = {.cf = cf, .kept = *request.kept, .verification = verification};
    bool is_whole = request.keys == NULL;

    verification->agreement = AGREEMENT_UNKNOWN;

    bool ok = index_places(&self, err) && seek_in_present(&self, err) &&
              (self.is_found || seek_trajectory(&self, is_whole, err)) &&
              (self.is_found || !is_whole || seek_case(&self, err)) &&
              (!self.is_found || conclude(&self, arena, err));

    map_free(&self.places, NULL);
    ARRAY_FREE(&self.claims);
    arena_free(&self.ids);
    return ok;
}
