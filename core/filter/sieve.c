#include "core/filter/sieve.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"

bool sorting_parse(const char *text, const struct text_list *monitors, struct sorting *sorting,
                   struct error *err)
{
    sorting->descending = *text == '-';
    text += sorting->descending;
    return field_find(text, monitors, &sorting->use, err) &&
           (field_has_one_value(sorting->use.field) ||
            fail(err, "cannot sort by %s, since a trajectory may have many", text));
}

bool sieve_start(struct sieve *sieve, struct casefile *cf, const struct selection *selection,
                 struct error *err)
{
    sieve->done = sieve->filter->count == 0 && !sieve->sorting.use.field;
    return case_select(cf, selection, &sieve->keys, err);
}

static void go_to_next(struct sieve *sieve)
{
    sieve->next++;
    sieve->term = 0;
    sieve->probing = false;
}

/* Tries the terms that its own row answers, which come first. */
static bool try_row(struct sieve *sieve, struct casefile *cf, struct error *err)
{
    struct stored_trajectory trajectory;
    struct arena arena = {0};
    bool ok = case_read_trajectory(cf, sieve->keys.items[sieve->next], &arena, &trajectory, err);
    bool passes = ok;

    for (; passes && sieve->term < sieve->filter->count; sieve->term++) {
        const struct term *term = &sieve->filter->items[sieve->term];

        if (term->use.field && !field_has_one_value(term->use.field))
            break;
        passes = term_fits_trajectory(term, &trajectory, sieve->monitor) != term->negated;
    }
    if (passes && sieve->sorting.use.field) {
        sieve->value = field_read(sieve->sorting.use, &trajectory, sieve->monitor);
        sieve->value.text = arena_text(&sieve->arena, sieve->value.text);
    }
    sieve->probing = passes;
    if (!passes)
        go_to_next(sieve);
    arena_free(&arena);
    return ok;
}

static bool try_probe(struct sieve *sieve, struct casefile *cf, struct error *err)
{
    const struct term *term = &sieve->filter->items[sieve->term];

    if (!probe_advance(&sieve->probe, cf, sieve->keys.items[sieve->next], term, err))
        return false;
    if (sieve->probe.stage < PROBE_MISSED)
        return true;
    if ((sieve->probe.stage == PROBE_FOUND) != term->negated)
        sieve->term++;
    else
        go_to_next(sieve);
    sieve->probe = (struct probe){0};
    return true;
}

static bool let_pass(struct sieve *sieve, struct error *err)
{
    struct sieved *passed = ARRAY_PUSH(&sieve->passed);

    if (!passed || sieve->arena.failed)
        return fail_memory(err);
    *passed = (struct sieved){sieve->keys.items[sieve->next], sieve->value};
    go_to_next(sieve);
    return true;
}

static bool is_absent(struct field_value value)
{
    return !value.text && isnan(value.number);
}

static int compare_sieved(const void *left, const void *right, void *context)
{
    const struct sorting *sorting = context;
    const struct sieved *a = left;
    const struct sieved *b = right;
    int order = (a->value.number > b->value.number) - (a->value.number < b->value.number);

    if (is_absent(a->value) != is_absent(b->value))
        return is_absent(a->value) ? 1 : -1;
    if (a->value.text && b->value.text)
        order = strverscmp(a->value.text, b->value.text);
    if (order != 0)
        return (order < 0) == sorting->descending ? 1 : -1;
    return (a->key > b->key) - (a->key < b->key);
}

static void finish(struct sieve *sieve)
{
    if (sieve->sorting.use.field && sieve->passed.count > 1)
        qsort_r(sieve->passed.items, sieve->passed.count, sizeof(struct sieved), compare_sieved,
                &sieve->sorting);
    for (size_t i = 0; i < sieve->passed.count; i++)
        sieve->keys.items[i] = sieve->passed.items[i].key;
    sieve->keys.count = sieve->passed.count;
    sieve->done = true;
}

bool sieve_advance(struct sieve *sieve, struct casefile *cf, int64_t deadline_ns, struct error *err)
{
    bool ok = true;

    while (ok && !sieve->done && clock_steady_ns() < deadline_ns) {
        if (sieve->next == sieve->keys.count)
            finish(sieve);
        else if (!sieve->probing)
            ok = try_row(sieve, cf, err);
        else if (sieve->term < sieve->filter->count)
            ok = try_probe(sieve, cf, err);
        else
            ok = let_pass(sieve, err);
    }
    return ok;
}

void sieve_free(struct sieve *sieve)
{
    ARRAY_FREE(&sieve->keys);
    ARRAY_FREE(&sieve->passed);
    arena_free(&sieve->arena);
    *sieve = (struct sieve){0};
}
