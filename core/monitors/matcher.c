#include "core/monitors/matcher.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/map.h"
#include "core/base/strings.h"
#include "core/monitors/words.h"
#include "core/text/pattern.h"

#define RECENT_SLOTS 16384

/* The hash is seeded at random, so an agent cannot make two acts share one. */
struct recollection {
    uint64_t hash;
    const struct rule *rule;
};

static bool list_by_verb(struct matcher *matcher, const struct rule *rule)
{
    for (enum verb verb = 0; verb < VERB_COUNT; verb++) {
        if (!(rule->verbs & 1U << verb))
            continue;

        const struct rule **entry = ARRAY_PUSH(&matcher->by_verb[verb]);
        if (!entry)
            return false;
        *entry = rule;
    }
    return true;
}

bool matcher_open(struct matcher *matcher, const struct rules *rules, struct error *err)
{
    *matcher = (struct matcher){.rules = rules, .scratch = pattern_scratch_new(err)};
    matcher->recent = calloc(RECENT_SLOTS, sizeof *matcher->recent);

    bool ok = matcher->recent != NULL;
    for (size_t i = 0; ok && i < rules->count; i++)
        ok = list_by_verb(matcher, &rules->items[i]);
    return matcher->scratch && (ok || fail_memory(err));
}

void matcher_close(struct matcher *matcher)
{
    pattern_scratch_free(matcher->scratch);
    free(matcher->recent);
    for (enum verb verb = 0; verb < VERB_COUNT; verb++)
        ARRAY_FREE(&matcher->by_verb[verb]);
}

bool matcher_any(struct matcher *matcher, const struct patterns *patterns, struct bytes text)
{
    for (size_t i = 0; i < patterns->count; i++) {
        if (pattern_found(patterns->items[i], text, matcher->scratch))
            return true;
    }
    return false;
}

/* The first key of the rule that rules the act out, or NULL. `target` is the act's, measured. */
static const char *unmet_key(struct matcher *matcher, const struct rule *rule,
                             const struct act *act, struct bytes target, bool may_match)
{
    if (!(rule->verbs & 1U << act->verb))
        return "on";
    if (!(rule->sources & 1U << act->source))
        return "only";
    if (!(rule->places & 1U << act->place))
        return "where";
    if (rule->match.count > 0 && !(may_match && matcher_any(matcher, &rule->match, target)))
        return "match";
    if (matcher_any(matcher, &rule->except, target))
        return "except";
    if (matcher_any(matcher, &rule->except_inner, bytes_from(target, act->workspace_size)))
        return "except-inner";
    return NULL;
}

static const struct rule *first_match(struct matcher *matcher, const struct act *act)
{
    const struct rule_list *rules = &matcher->by_verb[act->verb];
    const struct pattern *sieve = matcher->rules->sieves[act->verb];
    struct bytes target = bytes_of(act->target);
    bool may_match = !sieve || !pattern_ruled_out(sieve, target, matcher->scratch);

    for (size_t i = 0; i < rules->count; i++) {
        if (!unmet_key(matcher, rules->items[i], act, target, may_match))
            return rules->items[i];
    }
    return NULL;
}

/* A build opens the same headers over and over, and hashing one is far cheaper than matching it. */
static const struct rule *recall_match(struct matcher *matcher, const struct act *act)
{
    const uint64_t facts[] = {map_hash(act->target, strlen(act->target)), act->source, act->verb,
                              act->place, act->workspace_size};
    uint64_t hash = map_hash(facts, sizeof facts);
    struct recollection *slot = &matcher->recent[hash % RECENT_SLOTS];

    if (slot->hash != hash)
        *slot = (struct recollection){hash, first_match(matcher, act)};
    return slot->rule;
}

const struct rule *matcher_find(struct matcher *matcher, struct act act)
{
    const struct rule *rule = recall_match(matcher, &act);
    struct inquiry *inquiry = matcher->inquiry;

    if (inquiry) {
        const char *unmet =
            inquiry->rule ? unmet_key(matcher, inquiry->rule, &act, bytes_of(act.target), true)
                          : NULL;

        inquiry_hear_act(inquiry, act, rule, unmet);
    }
    return rule && (rule->weight > 0 || rule->role >= ROLE_TEST) ? rule : NULL;
}

bool matcher_is_normal(struct matcher *matcher, const struct rule *rule, const char *program)
{
    return program && matcher_any(matcher, &rule->normal_for, bytes_of(path_leaf(program)));
}
