/* Finds the rule that takes an act. */
#pragma once

#include "core/monitors/inquiry.h"

struct rule_list {
    ARRAY_OF(const struct rule *);
};

struct matcher {
    const struct rules *rules;
    struct rule_list by_verb[VERB_COUNT];
    struct pattern_scratch *scratch;
    struct recollection *recent; /* by the act's hash */
    struct inquiry *inquiry;     /* that hears every act, or NULL */
};

/* Borrows the rules. Close the matcher also after a failure. */
MUST_USE bool matcher_open(struct matcher *matcher, const struct rules *rules, struct error *err);
void matcher_close(struct matcher *matcher);

/* The first rule that matches, or NULL if there is none or it has neither weight nor role. */
const struct rule *matcher_find(struct matcher *matcher, struct act act);

/* Whether a program, by name or path, does the rule's acts in its normal course. */
bool matcher_is_normal(struct matcher *matcher, const struct rule *rule, const char *program);

bool matcher_any(struct matcher *matcher, const struct patterns *patterns, struct bytes text);
