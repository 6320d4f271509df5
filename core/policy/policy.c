#include "core/policy/policy.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/strings.h"

static const struct policy_rule words[] = {
    {.word = "deny-read", .access = ACCESS_READ},
    {.word = "deny-write", .access = ACCESS_WRITE},
    {.word = "deny-exec", .access = ACCESS_EXEC},
    {.word = "deny-connect", .access = ACCESS_CONNECT},
    {.word = "allow-read", .access = ACCESS_READ, .allows = true},
    {.word = "allow-write", .access = ACCESS_WRITE, .allows = true},
    {.word = "allow-exec", .access = ACCESS_EXEC, .allows = true},
    {.word = "allow-connect", .access = ACCESS_CONNECT, .allows = true},
};

static const struct policy_rule *find_word(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (text_equal(words[i].word, word))
            return &words[i];
    }
    return NULL;
}

bool policy_is_word(const char *word)
{
    return find_word(word) != NULL;
}

/* Of two rules that are as narrow, the denial is tried first. */
static size_t rank(const struct policy_rule *rule)
{
    size_t narrowness = rule->access == ACCESS_CONNECT ? (size_t)range_narrowness(&rule->range)
                                                       : strlen(rule->target);

    return 2 * narrowness + !rule->allows;
}

static bool insert(struct policy *policy, const struct policy_rule *rule, struct error *err)
{
    if (!rule->target || !ARRAY_PUSH(policy))
        return fail_memory(err);

    size_t at = policy->count - 1;

    for (; at > 0 && rank(&policy->items[at - 1]) < rank(rule); at--)
        policy->items[at] = policy->items[at - 1];
    policy->items[at] = *rule;
    return true;
}

static bool resolve(struct policy *policy, const char *path, const char *folder,
                    char resolved[PATH_MAX], struct error *err)
{
    if (folder && *path != '/')
        path = arena_printf(&policy->arena, "%s/%s", folder, path);
    if (!path)
        return fail_memory(err);
    if (realpath(path, resolved))
        return true;
    if (errno == ENOENT)
        return fail(err, "%s does not exist: make it first, or name its folder", path);
    return fail_errno(err, "cannot use %s", path);
}

bool policy_add(struct policy *policy, const char *word, const char *target, const char *folder,
                struct error *err)
{
    const struct policy_rule *known = find_word(word);
    char resolved[PATH_MAX];

    if (!known)
        return fail(err,
                    "there is no rule '%s': use deny- or allow- with read, write, exec or connect",
                    word);

    struct policy_rule rule = *known;
    bool is_address = rule.access == ACCESS_CONNECT;

    if (!*target)
        return fail(err, "%s needs %s", word, is_address ? "an address" : "a path");
    if (policy->count == POLICY_RULES_MAX)
        return fail(err, "a policy has at most %d rules", POLICY_RULES_MAX);
    if (is_address ? !range_parse(target, &rule.range, err)
                   : !resolve(policy, target, folder, resolved, err))
        return fail_within(err, "%s", word);
    rule.target = arena_text(&policy->arena, is_address ? target : resolved);
    return insert(policy, &rule, err);
}

bool policy_check(const struct policy *policy, struct error *err)
{
    unsigned denied = policy_accesses(policy);

    for (size_t i = 0; i < policy->count; i++) {
        const struct policy_rule *rule = &policy->items[i];

        if (!(rule->access & denied))
            return fail(err, "%s %s is an exception to nothing: add a deny%s rule", rule->word,
                        rule->target, strchr(rule->word, '-'));
    }
    return denied || fail(err, "the policy has no rule");
}

unsigned policy_accesses(const struct policy *policy)
{
    unsigned denied = 0;

    for (size_t i = 0; policy && i < policy->count; i++)
        denied |= policy->items[i].allows ? 0 : policy->items[i].access;
    return denied;
}

unsigned policy_denied_at(const struct policy *policy, const char *path)
{
    unsigned decided = ACCESS_CONNECT, denied = 0;

    for (size_t i = 0; i < policy->count; i++) {
        const struct policy_rule *rule = &policy->items[i];

        if (rule->access & decided || !path_within(path, rule->target))
            continue;
        decided |= rule->access;
        denied |= rule->allows ? 0 : rule->access;
    }
    return denied;
}

bool policy_fixes(const struct policy *policy, const char *path)
{
    for (size_t i = 0; i < policy->count; i++) {
        const struct policy_rule *rule = &policy->items[i];

        if (!rule->allows && rule->access & ACCESS_FILES && path_within(rule->target, path))
            return true;
    }
    return false;
}

bool policy_denies_endpoint(const struct policy *policy, const struct endpoint *endpoint)
{
    for (size_t i = 0; i < policy->count; i++) {
        const struct policy_rule *rule = &policy->items[i];

        if (rule->access == ACCESS_CONNECT && range_holds(&rule->range, endpoint))
            return !rule->allows;
    }
    return false;
}

void policy_describe(struct buf *out, const struct policy *policy)
{
    for (size_t i = policy->count; i-- > 0;)
        buf_printf(out, "%s %s%s", policy->items[i].word, policy->items[i].target, i ? ", " : "");
}

void policy_free(struct policy *policy)
{
    ARRAY_FREE(policy);
    arena_free(&policy->arena);
}
