/* Finds denied files that already have another name, by a hard link, which the rules miss. */
#pragma once

#include "core/policy/policy.h"

/* `denied` is a set of enum access. */
typedef bool link_visitor(void *context, const char *path, unsigned denied, struct error *err);

/*
 * Looks at the first LINKS_ENTRIES_MAX entries under each denied path, on that path's own file
 * system. A rule on / is left out.
 */
#define LINKS_ENTRIES_MAX 50000
MUST_USE bool links_visit(const struct policy *policy, link_visitor *visit, void *context,
                          struct error *err);
