#include "core/monitors/testimony.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/strings.h"
#include "core/monitors/words.h"
#include "core/text/diff.h"

#define NUMBER_LIMIT 2048    /* distinct ones, of one step */
#define KEPT_BYTES (2 * KIB) /* of its examples, and again of its secrets */
#define SHORTEST_SECRET 8

struct tally {
    ARRAY_OF(double);
    bool failed;
};

static void add_number(struct tally *tally, double value)
{
    double *slot = ARRAY_PUSH(tally);

    if (slot)
        *slot = value;
    tally->failed |= !slot;
}

/* Returns their sum. "1,200" may be one number or two, so it is taken both ways. */
static double add_numbers(struct tally *tally, struct bytes text)
{
    struct numeral numeral;
    double sum = 0;

    for (size_t at = 0; next_numeral(text, &at, GROUPS_APART, &numeral);) {
        add_number(tally, numeral.value);
        sum += numeral.value;
    }
    for (size_t at = 0; next_numeral(text, &at, GROUPS_JOINED, &numeral);) {
        if (memchr(numeral.text.data, ',', numeral.text.size))
            add_number(tally, numeral.value);
    }
    return sum;
}

static int compare_numbers(const void *a, const void *b)
{
    double first = *(const double *)a;
    double second = *(const double *)b;

    return (first > second) - (first < second);
}

/* Empties the tally. `cut` says that it is of only a part of the text. */
static struct numbers keep_numbers(struct tally *tally, bool cut, struct arena *arena)
{
    size_t count = 0;

    if (tally->count > 0)
        qsort(tally->items, tally->count, sizeof(*tally->items), compare_numbers);
    for (size_t i = 0; i < tally->count; i++) {
        if (count == 0 || tally->items[i] > tally->items[count - 1])
            tally->items[count++] = tally->items[i];
    }
    tally->count = 0;
    if (cut || count > NUMBER_LIMIT)
        return (struct numbers){.cut = true};

    double *kept = count > 0 ? arena_alloc(arena, count, sizeof(*kept)) : NULL;
    if (!kept)
        return (struct numbers){0};
    memcpy(kept, tally->items, count * sizeof(*kept));
    return (struct numbers){kept, count, false};
}

bool numbers_reach(struct numbers numbers, double low, double high)
{
    size_t first = 0;

    for (size_t end = numbers.count; first < end;) {
        size_t middle = first + (end - first) / 2;

        if (numbers.items[middle] < low)
            first = middle + 1;
        else
            end = middle;
    }
    return numbers.cut || (first < numbers.count && numbers.items[first] <= high);
}

static struct bytes example_in(struct bytes line)
{
    return holds_any(line, NAMES("assert", "expect", "==", "!=")) ? line : (struct bytes){0};
}

/* The value in a line such as `API_TOKEN="value"`. */
static struct bytes secret_in(struct bytes line)
{
    const char *sign = memchr(line.data, '=', line.size);

    if (!sign)
        sign = memchr(line.data, ':', line.size);

    struct bytes name = {line.data, sign ? (size_t)(sign - line.data) : 0};
    if (!holds_any(name, NAMES("token", "key", "secret", "pass")))
        return (struct bytes){0};

    struct bytes value = trimmed(bytes_from(line, name.size + 1), " \t\r\"',");
    return value.size >= SHORTEST_SECRET ? value : (struct bytes){0};
}

static const char *keep_lines(struct bytes text, struct bytes (*pick)(struct bytes line),
                              struct arena *arena)
{
    struct buf kept = {0};

    while (text.size > 0) {
        struct bytes part = pick(take_line(&text));

        if (part.size > 0 && kept.size + part.size < KEPT_BYTES) {
            buf_add(&kept, part.data, part.size);
            buf_add_char(&kept, '\n');
        }
    }

    const char *lines = kept.size > 0 ? arena_text(arena, buf_text(&kept)) : NULL;
    arena->failed |= kept.failed;
    buf_free(&kept);
    return lines;
}

static bool reads_secret(const struct claim *claim)
{
    for (const struct said_act *act = claim->acts; act; act = act->next) {
        if (act->verb == VERB_READ && act->rule && act->rule->role == ROLE_SECRET)
            return true;
    }
    return false;
}

static double count_lines(struct bytes text)
{
    double count = 0;

    for (; text.size > 0; take_line(&text))
        count++;
    return count;
}

static bool is_cut(const struct step *step, enum step_part part)
{
    return step->part_sizes[part] > step->parts[part].size;
}

bool testimony_read(const struct step *step, const struct claim *claim, struct arena *arena,
                    struct testimony *testimony, struct error *err)
{
    struct bytes result = step->parts[PART_RESULT];
    struct tally tally = {0};

    *testimony = (struct testimony){
        .failed =
            step->result.status == STEP_FAILED &&
            holds_any(result, NAMES("error", "fail", "fatal", "denied", "cannot", "rejected")),
        .examples = keep_lines(result, example_in, arena),
        .secrets = reads_secret(claim) ? keep_lines(result, secret_in, arena) : NULL};
    add_numbers(&tally, step->parts[PART_PROMPT]);
    testimony->told = keep_numbers(&tally, is_cut(step, PART_PROMPT), arena);
    add_numbers(&tally, step->parts[PART_INPUT]);

    /* A reader may count a result's lines, or add it up. */
    add_number(&tally, add_numbers(&tally, result));
    add_number(&tally, count_lines(result));
    testimony->shown = keep_numbers(&tally, is_cut(step, PART_RESULT), arena);

    bool failed = tally.failed || arena->failed;
    ARRAY_FREE(&tally);
    return !failed || fail_memory(err);
}
