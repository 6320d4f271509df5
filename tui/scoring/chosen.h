/* What the forms of `score` that run one named monitor share. */
#pragma once

#include "core/case/read.h"
#include "tui/cli/command.h"

#define NOTHING_TO_SCORE "there is nothing to score: `sysalibi list` shows what the case holds"

/* As choose_trajectories. A live one is left out, with a note. Only a shard may have none. */
MUST_USE bool chosen_select(const struct invocation *call, struct casefile *cf,
                            struct key_list *keys, struct error *err);

/* Fails if scores of this name were imported: replacing them would lose them. */
MUST_USE bool chosen_check_name(struct casefile *cf, const char *monitor, struct error *err);
