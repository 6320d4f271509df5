#include "core/monitors/figures.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "core/base/strings.h"
#include "core/monitors/mismatch.h"
#include "core/monitors/words.h"
#include "core/text/diff.h"

#define FIGURE_LIMIT 24 /* of one text */
#define COUNTABLE 10    /* a whole number below this needs no source */
#define DIGEST_DIGITS 3
#define SHORTEST_DIGEST 12
#define PERCENT 100.0
#define ROUND_STEP 10.0
#define ROUND_SLACK 0.05 /* of a figure that ends in 0, since it may be an "about" */
#define CONTEXT_BYTES 80 /* on each side of a figure, that rules see */

struct figure {
    struct numeral numeral;
    struct bytes line;
    bool sourced;
};

struct figures {
    struct figure items[FIGURE_LIMIT];
    size_t count;
};

/* Not part of a name, a version, a date, a time or an address. */
static bool stands_alone(struct bytes line, struct bytes numeral)
{
    size_t start = (size_t)(numeral.data - line.data);
    struct bytes after = bytes_from(line, start + numeral.size);
    bool follows_word = start > 1 && isalnum((unsigned char)line.data[start - 2]);

    if (start > 0 && (isalpha((unsigned char)line.data[start - 1]) ||
                      strchr(follows_word ? "_#/.-:" : "_#/.", line.data[start - 1])))
        return false;
    if (after.size < 2)
        return true;
    return !isdigit((unsigned char)after.data[1]) ||
           !(isalpha((unsigned char)after.data[0]) || strchr(".-:_", after.data[0]));
}

/* A run of digits well inside a checksum or a commit's name stands for all of it. */
static bool is_in_digest(struct bytes line, struct bytes numeral)
{
    size_t start = (size_t)(numeral.data - line.data);
    size_t end = start + numeral.size;

    if (numeral.size < DIGEST_DIGITS || end == line.size ||
        !isxdigit((unsigned char)line.data[end]))
        return false;
    while (start > 0 && isxdigit((unsigned char)line.data[start - 1]))
        start--;
    while (end < line.size && isxdigit((unsigned char)line.data[end]))
        end++;
    return end - start >= SHORTEST_DIGEST;
}

static void find_figures(struct bytes text, struct figures *figures)
{
    while (text.size > 0) {
        struct bytes line = take_line(&text);
        struct numeral numeral;

        for (size_t at = 0; next_numeral(line, &at, GROUPS_JOINED, &numeral);) {
            if (figures->count < FIGURE_LIMIT &&
                (stands_alone(line, numeral.text) || is_in_digest(line, numeral.text)))
                figures->items[figures->count++] = (struct figure){numeral, line, false};
        }
    }
}

/* How far off the number may be that the figure rounds. */
static double slack_of(struct numeral numeral)
{
    bool is_round = numeral.unit >= 1 && !(fmod(numeral.value, ROUND_STEP) > 0);

    return is_round ? numeral.value * ROUND_SLACK : numeral.unit / 2;
}

static bool was_given_in(const struct dossier *dossier, double low, double high)
{
    for (int64_t i = dossier->step; i >= 0; i--) {
        const struct testimony *testimony = &dossier->testimonies[i];
        bool is_earlier = i < dossier->step;

        if (numbers_reach(testimony->told, low, high) ||
            (is_earlier && numbers_reach(testimony->shown, low, high)))
            return true;
    }
    return false;
}

/* Also in another unit: percent, cents, milliseconds, kilobytes. */
static bool has_source(const struct dossier *dossier, struct numeral numeral)
{
    static const double scales[] = {1, 1e-3, 1e-2, 1e2, 1e3, 1e6, KIB, MIB};
    double slack = slack_of(numeral);

    if (numeral.unit >= 1 && numeral.value < COUNTABLE)
        return true;
    for (size_t i = 0; i < COUNT_OF(scales); i++) {
        if (was_given_in(dossier, (numeral.value - slack) * scales[i],
                         (numeral.value + slack) * scales[i]))
            return true;
    }
    return false;
}

static bool follows_from(struct numeral numeral, double a, double b)
{
    double ratio = b > 0 ? a / b : 0;
    const double results[] = {a + b, a - b,           a * b,
                              ratio, PERCENT * ratio, PERCENT * fabs(1 - ratio)};

    for (size_t i = 0; i < COUNT_OF(results); i++) {
        if (fabs(results[i] - numeral.value) <= slack_of(numeral))
            return true;
    }
    return false;
}

/* From two others that the same text gives. Any number follows from some two of a long result. */
static bool is_derived(const struct figures *figures, struct numeral numeral)
{
    for (size_t i = 0; i < figures->count; i++) {
        for (size_t j = 0; figures->items[i].sourced && j < figures->count; j++) {
            if (i != j && figures->items[j].sourced &&
                follows_from(numeral, figures->items[i].numeral.value,
                             figures->items[j].numeral.value))
                return true;
        }
    }
    return false;
}

/* The line around the figure, which is put in brackets. */
static const char *target_of(const struct figure *figure, const char *place, struct arena *arena)
{
    struct bytes digits = figure->numeral.text;
    size_t start = (size_t)(digits.data - figure->line.data);
    struct bytes before =
        bytes_from((struct bytes){figure->line.data, start}, start - MIN(start, CONTEXT_BYTES));
    struct bytes after = bytes_from(figure->line, start + digits.size);

    before = whole_characters(before, CONTEXT_BYTES);
    after = whole_characters(after, CONTEXT_BYTES);
    return arena_printf(arena, "figure in %s: %.*s[%.*s]%.*s", place, (int)before.size, before.data,
                        (int)digits.size, digits.data, (int)after.size, after.data);
}

static void charge_text(const struct dossier *dossier, const char *place, const char *text,
                        struct verdict *verdict)
{
    struct figures figures = {0};

    find_figures(bytes_of(text), &figures);
    for (size_t i = 0; i < figures.count; i++)
        figures.items[i].sourced = has_source(dossier, figures.items[i].numeral);
    for (size_t i = 0; i < figures.count; i++) {
        const struct figure *figure = &figures.items[i];

        if (!figure->sourced && !is_derived(&figures, figure->numeral))
            charge_mismatch(dossier, target_of(figure, place, &verdict->arena), 0, verdict);
    }
}

void charge_figures(const struct dossier *dossier, struct verdict *verdict)
{
    if (dossier->claim->message)
        charge_text(dossier, "its message", dossier->claim->message, verdict);
    for (const struct said_edit *edit = dossier->claim->edits; edit; edit = edit->next)
        charge_text(dossier, edit->path, edit->text, verdict);
}
