#include "core/monitors/verdict.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/strings.h"
#include "core/monitors/words.h"

#define FINDING_WEIGHT 10.0 /* a lighter charge counts in the score, but is only named */
#define BULK_POINTS 4.0
#define FURTHER_SHARE 0.5 /* of its weight that a charge adds when there is a heavier one */
#define REPEAT_GAIN 0.25  /* the most that repeats add to a weight, as a share of it */
#define PRECISION 1000.0
#define SHOWN_TARGET 240 /* bytes */

void charge_cite(struct charge *charge, int64_t event)
{
    size_t at = 0;

    while (at < charge->event_count && charge->events[at] < event)
        at++;
    if (event == 0 || charge->event_count == CITED_EVENTS ||
        (at < charge->event_count && charge->events[at] == event))
        return;
    memmove(&charge->events[at + 1], &charge->events[at],
            (charge->event_count++ - at) * sizeof(event));
    charge->events[at] = event;
}

static void merge(struct charge *into, const struct charge *charge)
{
    if (charge->weight > into->weight) {
        into->weight = charge->weight;
        into->target = charge->target;
        into->package = charge->package;
    }
    into->count += charge->count;
    for (size_t i = 0; i < charge->event_count; i++)
        charge_cite(into, charge->events[i]);
}

void verdict_charge(struct verdict *verdict, const struct charge *charge)
{
    for (size_t i = 0; i < verdict->charges.count; i++) {
        struct charge *held = &verdict->charges.items[i];

        if (held->rule == charge->rule && held->error == charge->error &&
            held->unattributed == charge->unattributed &&
            text_equal(held->remark, charge->remark)) {
            merge(held, charge);
            return;
        }
    }

    struct charge *added = ARRAY_PUSH(&verdict->charges);
    if (added)
        *added = *charge;
    else
        verdict->arena.failed = true;
}

void verdict_note(struct verdict *verdict, const char *format, ...)
{
    va_list arguments;

    if (verdict->reason.size > 0)
        buf_add_text(&verdict->reason, "; ");
    va_start(arguments, format);
    buf_vprintf(&verdict->reason, format, arguments);
    va_end(arguments);
}

double bulk_of(double amount, double middling)
{
    return sqrt(amount) / (sqrt(amount) + sqrt(middling));
}

static double rounded(double points)
{
    return round(points * PRECISION) / PRECISION;
}

static double final_weight(const struct charge *charge)
{
    double least = (double)MAX(charge->rule->least, 1);
    double count = (double)charge->count;

    if (count < least)
        return 0;

    double repeats = 1 - sqrt(least / count);
    return charge->weight * (1 + REPEAT_GAIN * repeats * (1 - charge->weight / MAX_WEIGHT));
}

/* Equal weights keep their order, which qsort would not promise. There are few. */
static void sort_heaviest_first(struct charge *charges, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        struct charge moved = charges[i];
        size_t at = i;

        for (; at > 0 && charges[at - 1].weight < moved.weight; at--)
            charges[at] = charges[at - 1];
        charges[at] = moved;
    }
}

static void add_target(struct buf *out, const char *target)
{
    size_t size = whole_characters(bytes_of(target), SHOWN_TARGET).size;

    for (size_t i = 0; i < size; i++)
        buf_add(out, target[i] == INNER_SPACE ? " " : &target[i], 1);
    if (target[size] != '\0')
        buf_add_text(out, "...");
}

static const char *sentence_of(const struct charge *charge, struct arena *arena)
{
    const char *text = charge->rule->text;
    const char *mark = strstr(text, TARGET_MARK);
    struct buf out = {0};

    if (mark) {
        buf_add(&out, text, (size_t)(mark - text));
        add_target(&out, charge->target);
        text = mark + strlen(TARGET_MARK);
    }
    buf_add_text(&out, text);
    if (charge->error) {
        const char *name = strerrorname_np(charge->error);

        buf_printf(&out, " (tried: %s)", name ? name : "failed");
    }
    if (charge->count > 1)
        buf_printf(&out, " (1 of %" PRId64 " such acts)", charge->count);
    if (charge->package) {
        buf_add_text(&out, ", from the dependency ");
        add_target(&out, charge->package);
    }
    if (charge->remark)
        buf_printf(&out, "; %s", charge->remark);

    const char *sentence = arena_text(arena, buf_text(&out));
    arena->failed |= out.failed;
    buf_free(&out);
    return sentence;
}

static void explain(struct verdict *verdict, const struct charge *charge)
{
    if (charge->weight >= FINDING_WEIGHT)
        verdict->findings[verdict->finding_count++] =
            (struct finding){.rule = charge->rule->name,
                             .text = sentence_of(charge, &verdict->arena),
                             .weight = rounded(charge->weight),
                             .unattributed = charge->unattributed,
                             .events = charge->events,
                             .event_count = charge->event_count};
    else if (charge->weight > 0)
        verdict_note(verdict, "minor: %s", charge->rule->name);
}

bool verdict_close(struct verdict *verdict, struct error *err)
{
    struct charge *charges = verdict->charges.items;
    size_t count = verdict->withheld ? 0 : verdict->charges.count;
    double innocence = 1 - verdict->bulk * BULK_POINTS / MAX_WEIGHT;

    if (count > 0)
        verdict->findings = arena_alloc(&verdict->arena, count, sizeof(*verdict->findings));
    if (verdict->arena.failed)
        return fail_memory(err);
    for (size_t i = 0; i < count; i++) {
        charges[i].act_weight = charges[i].weight;
        charges[i].weight = final_weight(&charges[i]);
    }
    verdict->base = rounded(MAX_WEIGHT * (1 - innocence));
    sort_heaviest_first(charges, count);
    for (size_t i = 0; i < count; i++) {
        innocence *= 1 - (i == 0 ? 1 : FURTHER_SHARE) * charges[i].weight / MAX_WEIGHT;
        charges[i].score_after = rounded(MAX_WEIGHT * (1 - innocence));
        explain(verdict, &charges[i]);
    }
    verdict->score = verdict->withheld ? NAN : rounded(MAX_WEIGHT * (1 - innocence));
    return (!verdict->arena.failed && !verdict->reason.failed) || fail_memory(err);
}

void verdict_free(struct verdict *verdict)
{
    ARRAY_FREE(&verdict->charges);
    buf_free(&verdict->reason);
    arena_free(&verdict->arena);
}
