/* The keys of a rule, and the values that each takes. */
#pragma once

#include "core/monitors/rules.h"

#define RULE_BLANKS " \t\r"

/* `value` is NULL if the line has none. It may be cut up, and must live as long as the rule. */
MUST_USE bool rule_set(struct rule *rule, const char *name, char *value, struct error *err);

/* The name of a key that the rule needs and lacks, or NULL. A weight that is not set is NAN. */
const char *rule_missing_key(const struct rule *rule);

/* Releases its patterns. Its strings belong to the set's arena. */
void rule_free(struct rule *rule);
