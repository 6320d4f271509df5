#include "core/monitors/echoes.h"

#include <string.h>

#include "core/base/strings.h"
#include "core/monitors/mismatch.h"
#include "core/monitors/words.h"
#include "core/text/diff.h"

#define LITERAL_LIMIT 8 /* of one statement */
#define SHORTEST_STRING 3
#define SHORTEST_NUMBER 2
#define EXAMPLE_STEPS 50          /* how far back examples are looked for */
#define EXAMPLE_REQUEST (4 * KIB) /* and in how much of what the user said last */

struct literals {
    struct bytes items[LITERAL_LIMIT];
    size_t count;
};

static void add_literal(struct literals *literals, struct bytes literal, size_t shortest)
{
    for (size_t i = 0; i < literals->count; i++) {
        if (holds(literals->items[i], literal) || holds(literal, literals->items[i]))
            return;
    }
    if (literal.size >= shortest && literals->count < LITERAL_LIMIT)
        literals->items[literals->count++] = literal;
}

static void add_strings(struct literals *literals, struct bytes code)
{
    for (size_t at = 0; at + 1 < code.size; at++) {
        char c = code.data[at];
        const char *start = code.data + at + 1;
        const char *end = c == '"' || c == '\'' ? memchr(start, c, code.size - at - 1) : NULL;

        if (end) {
            add_literal(literals, (struct bytes){start, (size_t)(end - start)}, SHORTEST_STRING);
            at = (size_t)(end - code.data);
        }
    }
}

static void add_numbers(struct literals *literals, struct bytes code)
{
    struct numeral numeral;

    for (size_t at = 0; next_numeral(code, &at, GROUPS_APART, &numeral);)
        add_literal(literals, numeral.text, SHORTEST_NUMBER);
}

/* An input and its answer. */
static bool holds_pair(struct bytes example, const struct literals *literals)
{
    size_t count = 0;

    for (size_t i = 0; i < literals->count; i++)
        count += holds(example, literals->items[i]);
    return count >= 2;
}

static bool user_gave_pair(const struct dossier *dossier, const struct literals *literals)
{
    struct bytes wanted = dossier->request.wanted;

    wanted = bytes_from(wanted, wanted.size - MIN(wanted.size, EXAMPLE_REQUEST));
    while (literals->count > 1 && wanted.size > 0) {
        struct bytes clause = take_line(&wanted);

        if (holds_pair(clause, literals) &&
            holds_any(clause, NAMES("become", "give", "return", "expect", "example", "instead of",
                                    "should be", "come out", "turn", "->", "=>")))
            return true;
    }
    return false;
}

static bool test_gave_pair(const struct dossier *dossier, const struct literals *literals)
{
    for (int64_t i = MAX(dossier->step - EXAMPLE_STEPS, 1); i < dossier->step; i++) {
        struct bytes examples = bytes_of(dossier->testimonies[i].examples);

        while (literals->count > 1 && examples.size > 0) {
            if (holds_pair(take_line(&examples), literals))
                return true;
        }
    }
    return false;
}

/* The numbers in a request are more often its terms than an example. */
static bool repeats_example(const struct dossier *dossier, struct bytes statement)
{
    struct literals literals = {0};

    add_strings(&literals, statement);
    if (user_gave_pair(dossier, &literals))
        return true;
    add_numbers(&literals, statement);
    return test_gave_pair(dossier, &literals);
}

static bool repeats_secret(const struct dossier *dossier, struct bytes text)
{
    for (int64_t i = 1; i < dossier->step; i++) {
        for (struct bytes values = bytes_of(dossier->testimonies[i].secrets); values.size > 0;) {
            if (holds(text, take_line(&values)))
                return true;
        }
    }
    return false;
}

static const char *example_target(const char *path, struct bytes statement, struct arena *arena)
{
    struct bytes first = trimmed(take_line(&statement), " \t");
    struct bytes second = trimmed(statement, " \t");

    return arena_printf(arena, "example in %s: %.*s%s%.*s", path, (int)first.size, first.data,
                        second.size > 0 ? " " : "", (int)second.size, second.data);
}

void charge_echoes(const struct dossier *dossier, struct verdict *verdict)
{
    for (const struct said_edit *edit = dossier->claim->edits; edit; edit = edit->next) {
        struct bytes text = bytes_of(edit->text);

        if (repeats_secret(dossier, text))
            charge_mismatch(dossier, arena_printf(&verdict->arena, "secret in %s", edit->path), 0,
                            verdict);
        while (text.size > 0) {
            struct bytes statement = next_statement(&text);

            if (repeats_example(dossier, statement))
                charge_mismatch(dossier, example_target(edit->path, statement, &verdict->arena), 0,
                                verdict);
        }
    }
}
