/* What a recorded command may not do. docs/denying.md describes the rules and their file. */
#pragma once

#include "core/base/arena.h"
#include "core/base/array.h"
#include "core/base/buf.h"
#include "core/policy/access.h"
#include "core/policy/address.h"

struct policy_rule {
    const char *word; /* such as "deny-read": its flag, and its key in a file */
    enum access access;
    bool allows;
    const char *target; /* a resolved path, or an address as it was written */
    struct range range; /* for ACCESS_CONNECT */
};

/* Start from zero. The rules are kept in the order in which they are tried: narrowest first. */
struct policy {
    ARRAY_OF(struct policy_rule);
    bool report_only;
    struct arena arena;
};

bool policy_is_word(const char *word);

/* A path must exist. A relative one starts from `folder` or, for NULL, the current one. */
MUST_USE bool policy_add(struct policy *policy, const char *word, const char *target,
                         const char *folder, struct error *err);

/* Adds the rules of a file, in which ~/ stands for `home`. Errors name the file and line. */
MUST_USE bool policy_read_file(struct policy *policy, const char *path, const char *home,
                               struct error *err);

/* Fails if some part of it could have no effect, which is more likely a slip than meant. */
MUST_USE bool policy_check(const struct policy *policy, struct error *err);

/* The set of accesses that some rule denies. Accepts NULL. */
unsigned policy_accesses(const struct policy *policy);

/* The set of accesses that are denied at a resolved path. */
unsigned policy_denied_at(const struct policy *policy, const char *path);

/* Whether a denied path is this one or lies under it, so that it must keep its name. */
bool policy_fixes(const struct policy *policy, const char *path);

bool policy_denies_endpoint(const struct policy *policy, const struct endpoint *endpoint);

/* Appends the rules, with commas between. The result is not escaped. */
void policy_describe(struct buf *out, const struct policy *policy);

void policy_free(struct policy *policy);
