/* Checks facts against their seals, and against a digest that was kept elsewhere. Only reads. */
#pragma once

#include "core/case/mismatch.h"
#include "core/case/register.h"

/* What was found of one trajectory. */
struct attestation {
    int64_t key; /* 0 if it is gone */
    const char *id;
    const char *name; /* NULL if it is gone */
    enum standing standing;
    struct digest digest;   /* of the stored seals: it stands for the facts only without `damage` */
    struct mismatch damage; /* the first place where the case contradicts itself */
    bool is_vouched_for;    /* the kept digest covers it */
    struct mismatches since; /* how it differs from what the kept digest covered */
};

/* Ordered from best to worst. */
enum agreement {
    AGREEMENT_SAME,
    AGREEMENT_GROWN,     /* all that the kept digest covered is there, and more */
    AGREEMENT_DIFFERENT, /* the attestations say where */
    AGREEMENT_UNKNOWN,   /* the case shows no state that had this digest */
};

/* The caller frees it with ARRAY_FREE, also after a failure. Its texts live in the arena. */
struct verification {
    ARRAY_OF(struct attestation);
    size_t damaged;
    struct digest digest;     /* of them all as a case; meaningless if any is damaged */
    enum agreement agreement; /* if a digest was given */
};

struct verify_request {
    const struct key_list *keys; /* NULL for the whole case, which also finds what is gone */
    const struct digest *kept;   /* a case's or one trajectory's; may be NULL */
};

/* Reads one snapshot of the case. A mismatch is no failure. Start from a zeroed `verification`. */
MUST_USE bool case_verify(struct casefile *cf, struct verify_request request, struct arena *arena,
                          struct verification *verification, struct error *err);
