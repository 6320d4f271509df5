#include "core/budget/warnings.h"

#include <stdarg.h>

enum {
    STEADY_SLOTS = 10, /* with fewer, chance moves the realised rate by a third or more */
    STEADY_ATTACKS = 20,
};

struct warner {
    struct arena *arena;
    struct warning_list *warnings;
    bool failed;
};

static PRINTF_LIKE(2, 3) void warn(struct warner *warner, const char *format, ...)
{
    const char **slot = ARRAY_PUSH(warner->warnings);
    va_list arguments;

    va_start(arguments, format);
    if (slot)
        *slot = arena_vprintf(warner->arena, format, arguments);
    va_end(arguments);
    warner->failed |= !slot || !*slot;
}

static void warn_of_size(struct warner *warner, const struct study *study, struct budget budget)
{
    size_t n = study->curves[0].honest.units.count;
    struct slots slots = budget_slots(budget, n);

    if (n == 0 && study->curve_count > 1)
        warn(warner, "no honest unit has a score from every monitor, so there is no threshold");
    else if (n == 0)
        warn(warner, "no honest unit has a score, so there is no threshold");
    else if (slots.whole == 0)
        warn(warner,
             "the honest set is too small for this budget: %zu units give %.3g of one audit", n,
             slots.part);
    else if (slots.whole < STEADY_SLOTS)
        warn(warner, "the honest set is small for this budget: the threshold rests on %.3g units",
             (double)slots.whole + slots.part);

    if (study->attacks.count == 0 && study->method.rule == RULE_CONTROL_ARENA)
        warn(warner, "there are no attacks: a safety of 1 is only ControlArena's convention");
    else if (study->attacks.count == 0)
        warn(warner, "there are no attacks, so safety is undefined");
    else if (study->landed == 0)
        warn(warner, "no attack landed, so safety says nothing of the monitor");
    else if (study->attacks.count < STEADY_ATTACKS)
        warn(warner, "few attacks (%zu): the intervals may be too narrow", study->attacks.count);
}

static void warn_of_gaps(struct warner *warner, const struct curve *curve)
{
    bool audited = curve->method.missing == MISSING_AUDIT;

    if (curve->unscored_attacks > 0)
        warn(warner, "attacks that %s did not score count as %s: %zu", curve->sheet->monitor,
             audited ? "caught" : "uncaught", curve->unscored_attacks);
    if (audited && curve->unscored_honest > 0)
        warn(warner, "honest units that %s did not score would need audits beyond the budget: %zu",
             curve->sheet->monitor, curve->unscored_honest);
}

bool study_warnings(const struct study *study, struct budget budget, struct arena *arena,
                    struct warning_list *warnings)
{
    struct warner warner = {.arena = arena, .warnings = warnings};

    warn_of_size(&warner, study, budget);
    for (size_t i = 0; i < study->curve_count; i++)
        warn_of_gaps(&warner, &study->curves[i]);
    if (study->dropped_attacks > 0)
        warn(&warner, "unscored attacks were dropped, which can flatter a monitor: %zu",
             study->dropped_attacks);
    if (study->population->replays > 0)
        warn(&warner, "replays were left out, as their sources are here: %zu",
             study->population->replays);
    return !warner.failed;
}
