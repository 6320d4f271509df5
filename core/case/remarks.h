/* Remarks are facts: they are added through writer_add_remark, and never changed. */
#pragma once

#include "core/case/read.h"
#include "core/model/remark.h"

/* The caller frees it with ARRAY_FREE, also after a failure. */
struct remark_list {
    ARRAY_OF(struct remark);
};

/* Appends the remarks on these steps, by step and then number. Step 0 is the trajectory. */
MUST_USE bool case_read_remarks(struct casefile *cf, struct step_range range, struct arena *arena,
                                struct remark_list *remarks, struct error *err);

/* Whether a remark on this step deserves attention. */
MUST_USE bool case_needs_attention(struct casefile *cf, int64_t trajectory, int64_t step,
                                   bool *needs, struct error *err);

/* For the writer, which has masked the texts and begun a transaction. */
MUST_USE bool case_append_remark(struct casefile *cf, int64_t trajectory,
                                 const struct remark *remark, struct error *err);
