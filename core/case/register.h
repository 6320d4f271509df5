/*
 * The register notes, in order, each time that a trajectory is begun, sealed or removed. Writers
 * and case_remove keep it. Code that copies rows from another case calls case_seal afterwards.
 */
#pragma once

#include "core/base/buf.h"
#include "core/case/digest.h"
#include "core/case/read.h"

/* The register stores these numbers. */
enum standing {
    STANDING_UNKNOWN,   /* it is not in the register */
    STANDING_INHERITED, /* from format 1, which sealed only steps and events */
    STANDING_OPEN,      /* its recording goes on, or its writer was killed */
    STANDING_SEALED,
    STANDING_REMOVED,
};

/* These three write within the caller's transaction. Sealing what is unchanged adds nothing. */
MUST_USE bool case_seal(struct casefile *cf, int64_t trajectory, struct error *err);
MUST_USE bool register_opening(struct casefile *cf, int64_t trajectory, struct error *err);
MUST_USE bool register_removal(struct casefile *cf, int64_t trajectory, struct error *err);

/*
 * Comes before a stored trajectory is added to. If it no longer is what was sealed, sealing it
 * afterwards would hide that, and `may_seal` is false. One that was never sealed is sealed now.
 */
MUST_USE bool register_reopening(struct casefile *cf, int64_t trajectory, bool *may_seal,
                                 struct error *err);

struct sealing {
    enum standing standing;
    struct digest digest;   /* if STANDING_SEALED */
    bool is_being_added_to; /* a writer has opened the trajectory since, and not closed it */
};

MUST_USE bool register_read_latest(struct casefile *cf, int64_t trajectory, struct sealing *sealing,
                                   struct error *err);

/* Appends the manifest whose hash is `digest`, or nothing if the register has no such. */
MUST_USE bool register_read_manifest(struct casefile *cf, const char *id, struct digest digest,
                                     struct buf *manifest, struct error *err);

/* Appends the ids of trajectories that are gone, though the register knows of no removal. */
MUST_USE bool register_read_missing(struct casefile *cf, struct arena *arena, struct text_list *ids,
                                    struct error *err);

/* For this folder: reads the row's next column, and says whether it holds a digest. */
struct query;
MUST_USE bool column_digest(struct query *query, struct digest *digest);
