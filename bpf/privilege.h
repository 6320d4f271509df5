/* What this process may do, and giving that up. */
#pragma once

#include "core/base/error.h"

/* Whether a CAP_ number is in the effective set. */
bool privilege_has(int capability);

/*
 * Under sudo, becomes the invoking user for good: ids, groups, HOME, USER, LOGNAME and SHELL.
 * Any user but root also gives up every capability. Root without sudo stays root.
 */
MUST_USE bool privilege_drop(struct error *err);

/* The HOME that privilege_drop will leave, or NULL. Valid until the next look-up of a user. */
const char *privilege_user_home(void);

/* Gives up one capability, so that no later exec brings it back. */
MUST_USE bool privilege_renounce(int capability, struct error *err);

/* For root: becomes "UID:GID" for good, with no other groups. The environment stays as it is. */
MUST_USE bool privilege_become(const char *user, struct error *err);
