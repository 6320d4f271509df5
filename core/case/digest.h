/*
 * Digests of facts, for keeping elsewhere. They hold no opinion and no local key, so a faithful
 * copy in another case has the same one. These functions trust the stored seals: verify.h does not.
 */
#pragma once

#include "core/case/case.h"

struct digest {
    unsigned char bytes[32];
};

struct digest_text {
    char text[2 * sizeof(struct digest) + 1];
};

struct digest_text digest_text(struct digest digest);

/* Accepts 64 hexadecimal digits, and nothing else. */
MUST_USE bool digest_parse(const char *text, struct digest *digest);

bool digest_equal(struct digest a, struct digest b);

struct digest digest_of_manifest(struct bytes manifest);

/* The digest of a case that holds just these trajectories. Sorts them. */
struct digest digest_of_set(struct digest *members, size_t count);

/* The digest of a trajectory as it stands. */
MUST_USE bool case_digest_trajectory(struct casefile *cf, int64_t trajectory, struct digest *digest,
                                     struct error *err);

/* The digest of the whole case, in which each trajectory counts as it was last sealed. */
MUST_USE bool case_digest(struct casefile *cf, struct digest *digest, struct error *err);
