#include "core/monitors/rule_keys.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/strings.h"
#include "core/text/pattern.h"

#define MAX_LEAST 1e9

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
    for (char *word = strtok_r(words, RULE_BLANKS, &rest); word;
         word = strtok_r(NULL, RULE_BLANKS, &rest)) {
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
    case KEY_TEXT:
        rule->text = value;
        break;
    default:
        return add_pattern(patterns_of(rule, key), value, err);
    }
    return ok;
}

bool rule_set(struct rule *rule, const char *name, char *value, struct error *err)
{
    unsigned key;

    return parse_name(name, key_names, &key, err) &&
           (value ? set_key(rule, key, value, err) : fail(err, "'%s' needs a value", name));
}

const char *rule_missing_key(const struct rule *rule)
{
    if (rule->verbs == 0)
        return key_names[KEY_ON];
    if (isnan(rule->weight))
        return key_names[KEY_WEIGHT];
    return rule->weight > 0 && !rule->text ? key_names[KEY_TEXT] : NULL;
}

void rule_free(struct rule *rule)
{
    for (enum key key = 0; key < KEY_COUNT; key++) {
        if (patterns_of(rule, key))
            free_patterns(patterns_of(rule, key));
    }
}
