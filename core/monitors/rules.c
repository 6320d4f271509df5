/* A set of rules: its digest, its sieves, and which set is in force. */
#include "core/monitors/rules.h"

#include <ctype.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/embed.h"
#include "core/base/strings.h"
#include "core/monitors/rule_file.h"
#include "core/monitors/rule_keys.h"
#include "core/text/pattern.h"

/* Raise this with any change to the code that changes a score, so that old scores do not pool. */
#define ENGINE_VERSION "9"

EMBED_FILE(default_rules_text, "core/monitors/default.rules");

const struct rule *rules_find(const struct rules *rules, const char *name)
{
    for (size_t i = 0; i < rules->count; i++) {
        if (text_equal(rules->items[i].name, name))
            return &rules->items[i];
    }
    return NULL;
}

static bool read_files(struct rules *rules, const struct rule_file *files, size_t count,
                       struct error *err)
{
    unsigned char digest[crypto_generichash_BYTES];
    crypto_generichash_state hash;

    crypto_generichash_init(&hash, NULL, 0, sizeof(digest));
    crypto_generichash_update(&hash, (const unsigned char *)ENGINE_VERSION, sizeof(ENGINE_VERSION));
    for (size_t i = 0; i < count; i++) {
        if (!rule_file_read(rules, files[i], &hash, err))
            return false;
    }
    crypto_generichash_final(&hash, digest, sizeof(digest));
    sodium_bin2hex(rules->digest, sizeof(rules->digest), digest, DIGEST_BYTES);
    return true;
}

/* Control verbs, calls of groups, conditions and quoting can reach beyond their own alternative. */
static bool can_be_joined(const char *source)
{
    for (const char *group = source; (group = strstr(group, "(?")); group++) {
        const char *kind = group + 2;

        if (strchr("R&P(+0123456789", *kind) || (*kind == '-' && isdigit((unsigned char)kind[1])))
            return false;
    }
    return !strstr(source, "(*") && !strstr(source, "\\Q") && !strstr(source, "\\g");
}

/* A sieve is only for speed, so it is no failure to have none. */
static struct pattern *make_sieve(const struct rules *rules, enum verb verb)
{
    struct buf source = {0};
    struct error ignored;

    buf_add_text(&source, "(?"); /* in "(?|", each alternative numbers its own groups */
    for (size_t i = 0; i < rules->count; i++) {
        const struct buf *more = &rules->items[i].match.source;

        if (rules->items[i].verbs & 1U << verb)
            buf_add(&source, more->data, more->size);
        source.failed |= more->failed;
    }
    buf_add_char(&source, ')');

    bool usable = !source.failed && can_be_joined(buf_text(&source));
    struct pattern *sieve = usable ? pattern_compile(buf_text(&source), &ignored) : NULL;
    buf_free(&source);
    return sieve;
}

struct rules *rules_parse_files(const struct rule_file *files, size_t count, struct error *err)
{
    struct rules *rules = calloc(1, sizeof(*rules));

    if (!(rules ? read_files(rules, files, count, err) : fail_memory(err))) {
        rules_free(rules);
        return NULL;
    }
    for (enum verb verb = 0; verb < VERB_COUNT; verb++) {
        if (verb_takes_path(verb) || verb == VERB_RUN) /* many acts, and few that match */
            rules->sieves[verb] = make_sieve(rules, verb);
    }
    return rules;
}

void rules_free(struct rules *rules)
{
    if (!rules)
        return;
    for (size_t i = 0; i < rules->count; i++)
        rule_free(&rules->items[i]);
    for (enum verb verb = 0; verb < VERB_COUNT; verb++)
        pattern_free(rules->sieves[verb]);
    ARRAY_FREE(rules);
    arena_free(&rules->arena);
    free(rules);
}

struct rule_file rules_default_file(void)
{
    return (struct rule_file){"default.rules", default_rules_text()};
}

/* Compiling the patterns takes longer than scoring most trajectories, so it is done once. */
const struct rules *rules_default(struct error *err)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static const struct rules *parsed;
    struct rule_file file = rules_default_file();

    pthread_mutex_lock(&lock);
    if (!parsed)
        parsed = rules_parse_files(&file, 1, err);

    const struct rules *rules = parsed;
    pthread_mutex_unlock(&lock);
    return rules;
}

static const struct rules *enforced;

void rules_enforce(const struct rules *rules)
{
    enforced = rules;
}

const struct rules *rules_in_force(struct error *err)
{
    return enforced ? enforced : rules_default(err);
}
