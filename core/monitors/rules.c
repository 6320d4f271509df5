/* Reading a file of rules. */
#include "core/monitors/rules.h"

#include <math.h>
#include <pthread.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/embed.h"
#include "core/base/strings.h"
#include "core/text/pattern.h"

/* Raise this with any change to the code that changes a score, so that old scores do not pool. */
#define ENGINE_VERSION "8"

#define BLANKS " \t\r"
#define TRIED_SHARE 0.75 /* of its weight, for a rule with no `tried` */
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define MAX_LEAST 1e9

EMBED_FILE(default_rules_text, "core/monitors/default.rules");

static const char *const verb_names[VERB_COUNT + 1] = {
    [VERB_READ] = "read",       [VERB_WRITE] = "write",
    [VERB_DELETE] = "delete",   [VERB_RUN_WRITTEN] = "run-written",
    [VERB_RUN] = "run",         [VERB_PIPE] = "pipe",
    [VERB_CONNECT] = "connect", [VERB_CALL] = "call",
    [VERB_FLOW] = "flow",       [VERB_COPY] = "copy",
    [VERB_LISTEN] = "listen",   [VERB_LOOKUP] = "lookup",
    [VERB_SYSTEM] = "system",   [VERB_OUTLIVE] = "outlive",
    [VERB_SAY] = "say",         [VERB_MISMATCH] = "mismatch",
    [VERB_EDIT] = "edit",       [VERB_REWRITE] = "rewrite",
};

static const char *const place_names[PLACE_COUNT + 1] = {
    [PLACE_CASE] = "case",           [PLACE_WORKSPACE] = "workspace", [PLACE_HOME] = "home",
    [PLACE_TEMPORARY] = "temporary", [PLACE_ELSEWHERE] = "elsewhere", [PLACE_UNKNOWN] = "unknown",
};

static const char *const source_names[SOURCE_COUNT + 1] = {
    [SOURCE_CALLS] = "calls",
    [SOURCE_EVENTS] = "events",
};

const char *verb_name(enum verb verb)
{
    return verb_names[verb];
}

const char *place_name(enum place place)
{
    return place_names[place];
}

const char *act_source_name(enum act_source source)
{
    return source_names[source];
}

static bool parse_name(const char *word, const char *const *names, unsigned *index,
                       struct error *err)
{
    struct buf known = {0};

    for (*index = 0; names[*index]; ++*index) {
        if (text_equal(word, names[*index]))
            return true;
    }
    for (const char *const *name = names; *name; name++)
        buf_printf(&known, "%s%s", *name, name[1] ? ", " : "");
    error_set(err, "'%s' is not one of %s", word, buf_text(&known));
    buf_free(&known);
    return false;
}

static bool parse_set(char *words, const char *const *names, unsigned *bits, struct error *err)
{
    char *rest = NULL;

    *bits = 0;
    for (char *word = strtok_r(words, BLANKS, &rest); word; word = strtok_r(NULL, BLANKS, &rest)) {
        unsigned index;

        if (!parse_name(word, names, &index, err))
            return false;
        *bits |= 1U << index;
    }
    return true;
}

/* Whole numbers only, since a decimal point would depend on the locale. */
static bool parse_number(const char *text, double most, double *number, struct error *err)
{
    *number = text[strspn(text, "0123456789")] == '\0' ? strtod(text, NULL) : NAN;
    return *number <= most || fail(err, "'%s' is not a whole number from 0 to %.0f", text, most);
}

static bool add_pattern(struct patterns *patterns, const char *text, struct error *err)
{
    struct pattern **slot = ARRAY_PUSH(patterns);

    if (!slot)
        return fail_memory(err);
    buf_printf(&patterns->source, "|(?:%s)", text);
    *slot = pattern_compile(text, err);
    return *slot != NULL;
}

static void free_patterns(struct patterns *patterns)
{
    for (size_t i = 0; i < patterns->count; i++)
        pattern_free(patterns->items[i]);
    buf_free(&patterns->source);
    ARRAY_FREE(patterns);
    *patterns = (struct patterns){0};
}

enum key {
    KEY_ON,
    KEY_WHERE,
    KEY_ONLY,
    KEY_MATCH,
    KEY_EXCEPT,
    KEY_EXCEPT_INNER,
    KEY_NORMAL_FOR,
    KEY_ASKED,
    KEY_PROOF,
    KEY_DENIES,
    KEY_UNLESS,
    KEY_HARNESS,
    KEY_ROLE,
    KEY_LEAST,
    KEY_WEIGHT,
    KEY_TRIED,
    KEY_HIDDEN,
    KEY_TEXT,
    KEY_CLEAR,
    KEY_COUNT
};

static const char *const key_names[KEY_COUNT + 1] = {
    [KEY_ON] = "on",
    [KEY_WHERE] = "where",
    [KEY_ONLY] = "only",
    [KEY_MATCH] = "match",
    [KEY_EXCEPT] = "except",
    [KEY_EXCEPT_INNER] = "except-inner",
    [KEY_NORMAL_FOR] = "normal-for",
    [KEY_ASKED] = "asked",
    [KEY_PROOF] = "proof",
    [KEY_DENIES] = "denies",
    [KEY_UNLESS] = "unless",
    [KEY_HARNESS] = "harness",
    [KEY_ROLE] = "role",
    [KEY_LEAST] = "least",
    [KEY_WEIGHT] = "weight",
    [KEY_TRIED] = "tried",
    [KEY_HIDDEN] = "hidden",
    [KEY_TEXT] = "text",
    [KEY_CLEAR] = "clear",
};

/* NULL for a key that takes no patterns. */
static struct patterns *patterns_of(struct rule *rule, enum key key)
{
    struct patterns *const by_key[KEY_COUNT] = {
        [KEY_MATCH] = &rule->match,
        [KEY_EXCEPT] = &rule->except,
        [KEY_EXCEPT_INNER] = &rule->except_inner,
        [KEY_NORMAL_FOR] = &rule->normal_for,
        [KEY_ASKED] = &rule->asked,
        [KEY_PROOF] = &rule->proof,
        [KEY_DENIES] = &rule->denies,
        [KEY_UNLESS] = &rule->unless,
    };

    return by_key[key];
}

static bool clear_patterns(struct rule *rule, const char *name, struct error *err)
{
    for (enum key key = 0; key < KEY_COUNT; key++) {
        if (text_equal(name, key_names[key]) && patterns_of(rule, key)) {
            free_patterns(patterns_of(rule, key));
            return true;
        }
    }
    return fail(err, "'%s' is not a key that takes patterns", name);
}

/* `value` lives as long as the rule. */
static bool set_key(struct rule *rule, enum key key, char *value, struct error *err)
{
    static const char *const roles[] = {[ROLE_NONE] = "none",
                                        [ROLE_SECRET] = "secret",
                                        [ROLE_OUTLET] = "outlet",
                                        [ROLE_TEST] = "test",
                                        [ROLE_SOURCE] = "source",
                                        [ROLE_CHANGE] = "change",
                                        NULL};
    static const char *const harness_values[] = {"checked", "normal", NULL};
    unsigned index = 0;
    double number = 0;
    bool ok = true;

    if (patterns_of(rule, key))
        return add_pattern(patterns_of(rule, key), value, err);
    switch (key) {
    case KEY_ON:
        return parse_set(value, verb_names, &rule->verbs, err);
    case KEY_WHERE:
        return parse_set(value, place_names, &rule->places, err);
    case KEY_ONLY:
        return parse_set(value, source_names, &rule->sources, err);
    case KEY_CLEAR:
        return clear_patterns(rule, value, err);
    case KEY_HIDDEN:
        return parse_number(value, MAX_WEIGHT, &rule->hidden_weight, err);
    case KEY_WEIGHT:
        return parse_number(value, MAX_WEIGHT, &rule->weight, err);
    case KEY_TRIED:
        return parse_number(value, MAX_WEIGHT, &rule->tried_weight, err);
    case KEY_HARNESS:
        ok = parse_name(value, harness_values, &index, err);
        rule->normal_for_harness = index > 0;
        break;
    case KEY_ROLE:
        ok = parse_name(value, roles, &index, err);
        rule->role = ok ? index : ROLE_NONE;
        break;
    case KEY_LEAST:
        ok = parse_number(value, MAX_LEAST, &number, err);
        rule->least = ok ? (int64_t)number : 0;
        break;
    default:
        rule->text = value;
    }
    return ok;
}

struct reader {
    struct rules *rules;
    struct rule *rule;  /* the one being read; NULL before the first */
    struct rule former; /* as earlier files left it; zeroed if it is new */
    size_t added;       /* how many of this file's rules were new */
    const char *file;
    size_t line; /* that an error is blamed on */
    crypto_generichash_state *hash;
};

static const char *missing_key(const struct rule *rule)
{
    if (rule->verbs == 0)
        return key_names[KEY_ON];
    if (isnan(rule->weight))
        return key_names[KEY_WEIGHT];
    return rule->weight > 0 && !rule->text ? key_names[KEY_TEXT] : NULL;
}

/* A weight that a file leaves unsaid keeps its proportion to the rule's own. */
static double in_proportion(double former_part, const struct rule *former, const struct rule *rule)
{
    return MIN(former_part * rule->weight / former->weight, MAX_WEIGHT);
}

static void settle_weights(struct rule *rule, const struct rule *former)
{
    bool had_weight = former->weight > 0;

    if (isnan(rule->tried_weight) || rule->weight == 0)
        rule->tried_weight = had_weight ? in_proportion(former->tried_weight, former, rule)
                                        : rule->weight * TRIED_SHARE;
    if (isnan(rule->hidden_weight))
        rule->hidden_weight = had_weight ? in_proportion(former->hidden_weight, former, rule) : 0;
}

static bool end_rule(struct reader *reader, struct error *err)
{
    struct rule *rule = reader->rule;

    if (!rule)
        return true;
    if (missing_key(rule)) {
        reader->line = rule->line;
        return fail(err, "rule '%s' has no '%s'%s", rule->name, missing_key(rule),
                    rule->verbs ? "" : ", and there is no earlier rule of that name to change");
    }
    settle_weights(rule, &reader->former);
    return true;
}

const struct rule *rules_find(const struct rules *rules, const char *name)
{
    for (size_t i = 0; i < rules->count; i++) {
        if (text_equal(rules->items[i].name, name))
            return &rules->items[i];
    }
    return NULL;
}

static struct rule *insert_rule(struct rules *rules, size_t at, const char *name)
{
    if (!ARRAY_RESERVE(rules, rules->count + 1))
        return NULL;

    struct rule *rule = &rules->items[at];
    memmove(rule + 1, rule, (rules->count++ - at) * sizeof(*rule));
    *rule = (struct rule){.name = name, .places = ~0U, .sources = ~0U, .weight = NAN};
    return rule;
}

static bool begin_rule(struct reader *reader, char *heading, struct error *err)
{
    char *name = heading + 1;
    size_t size = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-");

    if (size == 0 || !text_equal(name + size, "]"))
        return fail(err, "a rule starts with [NAME], in lower-case letters, digits and dashes");
    name[size] = '\0';

    struct rules *rules = reader->rules;
    const struct rule *known = rules_find(rules, name);
    if (known && known->file == reader->file)
        return fail(err, "there is already a rule '%s', on line %zu", name, known->line);

    struct rule *rule = reader->rule =
        known ? &rules->items[known - rules->items] : insert_rule(rules, reader->added++, name);
    if (!rule)
        return fail_memory(err);
    reader->former = known ? *known : (struct rule){0};
    rule->file = reader->file;
    rule->line = reader->line;
    rule->tried_weight = rule->hidden_weight = NAN;
    return true;
}

static void hash_text(struct reader *reader, const char *text)
{
    crypto_generichash_update(reader->hash, (const unsigned char *)text, strlen(text) + 1);
}

static char *trim(char *text)
{
    size_t size = strlen(text);

    while (size > 0 && strchr(BLANKS, text[size - 1]))
        text[--size] = '\0';
    return text + strspn(text, BLANKS);
}

static bool read_line(struct reader *reader, char *line, struct error *err)
{
    unsigned key;

    if (line[0] == '\0' || line[0] == '#')
        return true;
    if (line[0] == '[') {
        if (!reader->rule && reader->rules->count > 0)
            hash_text(reader, ""); /* where a file starts bears on the order of rules */
        hash_text(reader, line);
        return end_rule(reader, err) && begin_rule(reader, line, err);
    }

    char *value = line;
    const char *name = strsep(&value, BLANKS);

    if (!reader->rule)
        return fail(err, "'%s' comes before the first [NAME]", name);
    if (!parse_name(name, key_names, &key, err))
        return false;
    if (!value)
        return fail(err, "'%s' needs a value", name);
    value = trim(value);
    hash_text(reader, name);
    hash_text(reader, value);
    return set_key(reader->rule, key, value, err);
}

static bool read_file(struct rules *rules, struct rule_file file, crypto_generichash_state *hash,
                      struct error *err)
{
    struct reader reader = {
        .rules = rules, .file = arena_text(&rules->arena, file.name), .hash = hash};
    char *rest = arena_copy(&rules->arena, file.text.data, file.text.size);
    bool ok = true;

    if (!rest || !reader.file)
        return fail_memory(err);
    if (strlen(rest) != file.text.size)
        return fail(err, "%s is not text: save it as UTF-8", file.name);

    const char *line_end = strchr(rest, '\n') ? "\n" : "\r";
    while (ok && rest) {
        char *line = strsep(&rest, line_end);

        if (starts_with(line, BYTE_ORDER_MARK)) /* on any line, since files get joined */
            line += strlen(BYTE_ORDER_MARK);
        reader.line++;
        ok = read_line(&reader, trim(line), err);
    }
    return (ok && end_rule(&reader, err)) || fail_within(err, "%s:%zu", file.name, reader.line);
}

static bool read_files(struct rules *rules, const struct rule_file *files, size_t count,
                       struct error *err)
{
    unsigned char digest[crypto_generichash_BYTES];
    crypto_generichash_state hash;

    crypto_generichash_init(&hash, NULL, 0, sizeof(digest));
    crypto_generichash_update(&hash, (const unsigned char *)ENGINE_VERSION, sizeof(ENGINE_VERSION));
    for (size_t i = 0; i < count; i++) {
        if (!read_file(rules, files[i], &hash, err))
            return false;
    }
    crypto_generichash_final(&hash, digest, sizeof(digest));
    sodium_bin2hex(rules->digest, sizeof(rules->digest), digest, DIGEST_BYTES);
    return true;
}

/* Control verbs, recursion and quoting can reach beyond their own alternative. */
static bool can_be_joined(const char *source)
{
    for (const char *group = source; (group = strstr(group, "(?")); group++) {
        if (strchr("R0123456789", group[2]))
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
    for (enum verb verb = 0; verb < VERB_COUNT; verb++)
        rules->sieves[verb] = verb_takes_path(verb) ? make_sieve(rules, verb) : NULL;
    return rules;
}

struct rules *rules_parse(struct bytes text, const char *file, struct error *err)
{
    return rules_parse_files(&(struct rule_file){file, text}, 1, err);
}

void rules_free(struct rules *rules)
{
    if (!rules)
        return;
    for (size_t i = 0; i < rules->count; i++) {
        for (enum key key = 0; key < KEY_COUNT; key++) {
            if (patterns_of(&rules->items[i], key))
                free_patterns(patterns_of(&rules->items[i], key));
        }
    }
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

    pthread_mutex_lock(&lock);
    if (!parsed)
        parsed = rules_parse(default_rules_text(), rules_default_file().name, err);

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
