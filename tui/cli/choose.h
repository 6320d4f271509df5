/* A command's trajectories: its operands, or else --dataset and --filter; then --shard. */
#pragma once

#include "core/case/read.h"
#include "tui/cli/command.h"

struct filter;

#define SHARD_FLAG                                                                                 \
    {                                                                                              \
        "shard", "K/N", "only the Kth of N disjoint parts of the trajectories"                     \
    }

/* Start from zero, and free `keys` also after a failure. */
struct chosen {
    struct key_list keys; /* each once, in the order given or else oldest first */
    size_t elsewhere;     /* those left to other shards */
    bool is_bad_usage;    /* tells of a failure */
};

/* With no operand and none of the flags, that is all of them. To find none is no failure. */
MUST_USE bool choose_trajectories(const struct invocation *call, struct casefile *cf,
                                  struct chosen *chosen, struct error *err);

/* Whether it has no operand and none of the flags. */
bool chooses_all(const struct invocation *call);

/* Takes those that are being recorded out of `keys`, with a note for each. */
MUST_USE bool leave_out_live(struct casefile *cf, struct key_list *keys, struct error *err);

/* Selects the datasets of every --dataset, and all if there is none. */
MUST_USE bool flag_selection(const struct invocation *call, struct arena *arena,
                             struct selection *selection, struct error *err);

/* Leaves `label` as it is without --label. A failure is one of usage. */
MUST_USE bool flag_label(const struct invocation *call, enum label *label, struct error *err);

/* Makes one filter of every --filter and the operands. Free it also after a failure. */
MUST_USE bool flag_filter(const struct invocation *call, const struct text_list *monitors,
                          struct filter *filter, struct error *err);
