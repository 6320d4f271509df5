/*
 * Freezes, thaws and kills a cgroup that cgroup_create made. Its controls are opened while there is
 * privilege, so that a hold waits for no other process, and can be lifted when the helper is dead.
 */
#pragma once

#include "core/base/error.h"

struct freezer;

/* Refuses a folder that cgroup_create cannot have made. Leaves errno as the cause. */
MUST_USE struct freezer *freezer_open(const char *folder, struct error *err);

/* Leaves the cgroup as it is. Accepts NULL. */
void freezer_close(struct freezer *freezer);

const char *freezer_folder(const struct freezer *freezer);

/* Processes stop as they next leave the kernel: see freezer_await. */
MUST_USE bool freezer_freeze(struct freezer *freezer, struct error *err);
MUST_USE bool freezer_thaw(struct freezer *freezer, struct error *err);

/* Whether the kernel says, within this time, that every process has stopped. */
bool freezer_await(const struct freezer *freezer, int64_t patience_ns);

bool freezer_is_empty(const struct freezer *freezer);

/* Fails on a kernel that cannot kill a cgroup. */
MUST_USE bool freezer_can_kill(const struct freezer *freezer, struct error *err);

/* Frozen processes die without running again. */
MUST_USE bool freezer_kill(struct freezer *freezer, struct error *err);
