#include "core/monitors/rule_file.h"

#include <math.h>
#include <string.h>

#include "core/base/strings.h"
#include "core/monitors/rule_keys.h"

#define TRIED_SHARE 0.75 /* of its weight, for a rule with no `tried` */
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct reader {
    struct rules *rules;
    struct rule *rule;  /* the one being read; NULL before the first */
    struct rule former; /* as earlier files left it; zeroed if it is new */
    size_t added;       /* how many of this file's rules were new */
    const char *file;
    size_t line; /* that an error is blamed on */
    crypto_generichash_state *hash;
};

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
    if (rule_missing_key(rule)) {
        reader->line = rule->line;
        return fail(err, "rule '%s' has no '%s'%s", rule->name, rule_missing_key(rule),
                    rule->verbs ? "" : ", and there is no earlier rule of that name to change");
    }
    settle_weights(rule, &reader->former);
    return true;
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

    while (size > 0 && strchr(RULE_BLANKS, text[size - 1]))
        text[--size] = '\0';
    return text + strspn(text, RULE_BLANKS);
}

static bool read_line(struct reader *reader, char *line, struct error *err)
{
    if (line[0] == '\0' || line[0] == '#')
        return true;
    if (line[0] == '[') {
        if (!reader->rule && reader->rules->count > 0)
            hash_text(reader, ""); /* where a file starts bears on the order of rules */
        hash_text(reader, line);
        return end_rule(reader, err) && begin_rule(reader, line, err);
    }

    char *value = line;
    const char *name = strsep(&value, RULE_BLANKS);

    if (!reader->rule)
        return fail(err, "'%s' comes before the first [NAME]", name);
    if (value) {
        value = trim(value);
        hash_text(reader, name);
        hash_text(reader, value);
    }
    return rule_set(reader->rule, name, value, err);
}

bool rule_file_read(struct rules *rules, struct rule_file file, crypto_generichash_state *hash,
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
