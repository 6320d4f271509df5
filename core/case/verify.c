#include "core/case/verify.h"

#include "core/case/kept.h"
#include "core/case/manifest.h"
#include "core/case/query.h"
#include "core/case/recheck.h"

/* A writer that has not finished may have added facts since the sealing. */
static bool compare_with_sealing(struct casefile *cf, const struct sealing *sealing,
                                 struct attestation *subject, struct bytes present,
                                 struct mismatches *found, struct error *err)
{
    struct mismatches since = {0};
    struct buf sealed = {0};
    bool ok = register_read_manifest(cf, subject->id, sealing->digest, &sealed, err);

    if (ok && sealed.size == 0)
        mismatches_note(&since, (struct mismatch){CHANGE_ALTERED, RECORD_SEALING, 0});
    else if (ok)
        ok = manifest_compare(cf, subject->key, buf_bytes(&sealed), present, &since, err);
    if (sealing->is_being_added_to && since.first.change)
        subject->standing = STANDING_OPEN;
    mismatches_note(found, sealing->is_being_added_to ? since.first_loss : since.first);
    buf_free(&sealed);
    return ok;
}

static bool check_facts(struct casefile *cf, const struct stored_trajectory *stored,
                        struct attestation *subject, struct error *err)
{
    struct mismatches found = {0};
    struct buf manifest = {0};
    struct sealing sealing;

    if (!register_read_latest(cf, stored->key, &sealing, err))
        return false;
    subject->standing = sealing.standing;
    if (sealing.standing == STANDING_UNKNOWN || sealing.standing == STANDING_REMOVED)
        mismatches_note(&found, (struct mismatch){CHANGE_ADDED, RECORD_TRAJECTORY, 0});

    bool ok = recheck_seals(cf, stored, &found, err) &&
              manifest_build(cf, stored->key, &manifest, err) &&
              (sealing.standing != STANDING_SEALED ||
               compare_with_sealing(cf, &sealing, subject, buf_bytes(&manifest), &found, err));

    subject->digest = digest_of_manifest(buf_bytes(&manifest));
    subject->damage = found.first;
    buf_free(&manifest);
    return ok;
}

static bool attest(struct casefile *cf, int64_t key, struct arena *arena,
                   struct verification *verification, struct error *err)
{
    struct attestation *subject = ARRAY_PUSH(verification);
    struct stored_trajectory stored;
    struct arena scratch = {0};

    if (!subject)
        return fail_memory(err);

    bool ok = case_read_trajectory(cf, key, &scratch, &stored, err);
    if (ok) {
        subject->key = key;
        subject->id = arena_text(arena, stored.id);
        subject->name = arena_text(arena, stored.about.name);
        ok = (subject->id || fail_memory(err)) && check_facts(cf, &stored, subject, err);
    }
    arena_free(&scratch);
    return ok;
}

static bool attest_each(struct casefile *cf, const struct key_list *keys, struct arena *arena,
                        struct verification *verification, struct error *err)
{
    struct digest *members = arena_alloc(arena, keys->count + 1, sizeof *members);

    if (!members)
        return fail_memory(err);
    for (size_t i = 0; i < keys->count; i++) {
        if (!attest(cf, keys->items[i], arena, verification, err))
            return false;
        members[i] = verification->items[i].digest;
    }
    verification->digest = digest_of_set(members, keys->count);
    return true;
}

static bool attest_case(struct casefile *cf, struct arena *arena, struct verification *verification,
                        struct error *err)
{
    struct key_list keys = {0};
    struct text_list missing = {0};
    bool ok = case_select(cf, &(struct selection){0}, &keys, err) &&
              attest_each(cf, &keys, arena, verification, err) &&
              register_read_missing(cf, arena, &missing, err);

    for (size_t i = 0; ok && i < missing.count; i++) {
        struct attestation *gone = ARRAY_PUSH(verification);

        if (gone)
            *gone = (struct attestation){.id = missing.items[i],
                                         .standing = STANDING_REMOVED,
                                         .damage = {CHANGE_REMOVED, RECORD_TRAJECTORY, 0}};
        else
            ok = fail_memory(err);
    }
    ARRAY_FREE(&keys);
    ARRAY_FREE(&missing);
    return ok;
}

bool case_verify(struct casefile *cf, struct verify_request request, struct arena *arena,
                 struct verification *verification, struct error *err)
{
    struct query snapshot = query_snapshot(cf);
    bool ok = query_row(&snapshot) &&
              (request.keys ? attest_each(cf, request.keys, arena, verification, err)
                            : attest_case(cf, arena, verification, err)) &&
              (!request.kept || kept_compare(cf, request, arena, verification, err));

    for (size_t i = 0; i < verification->count; i++)
        verification->damaged += verification->items[i].damage.change != CHANGE_NONE;
    return query_finish(&snapshot, err) && ok;
}
