#include "tui/views/roster.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/strings.h"

/* 0 for all, and otherwise one more than the dataset's index. */
static size_t chosen_tab(const struct roster *roster)
{
    for (size_t i = 0; i < roster->datasets.count; i++) {
        if (text_equal(roster->datasets.items[i].name, roster->dataset))
            return i + 1;
    }
    return 0;
}

const struct dataset_summary *roster_dataset(const struct roster *roster)
{
    size_t tab = chosen_tab(roster);

    return tab ? &roster->datasets.items[tab - 1] : NULL;
}

static bool replace_text(char **owned, const char *text, struct error *err)
{
    char *copy = text ? strdup(text) : NULL;

    if (text && !copy)
        return fail_memory(err);
    free(*owned);
    *owned = copy;
    return true;
}

static void measure_datasets(struct roster *roster)
{
    struct list_contents *contents = &roster->columns.contents;

    roster->total = 0;
    for (size_t i = 0; i < roster->datasets.count; i++) {
        const struct dataset_summary *dataset = &roster->datasets.items[i];

        roster->total += dataset->trajectories;
        if (roster->dataset && !text_equal(roster->dataset, dataset->name))
            continue;
        contents->longest_name = MAX(contents->longest_name, dataset->longest_name);
        contents->has_outcomes |= dataset->has_outcomes;
        contents->has_events |= dataset->has_events;
        if (!roster->dataset && roster->datasets.count > 1)
            contents->longest_dataset = MAX(contents->longest_dataset, (int)strlen(dataset->name));
    }
}

static bool find_monitors(struct roster *roster, struct casefile *cf, struct error *err)
{
    struct text_list *listed = &roster->columns.contents.monitors;

    if (!case_read_monitors(cf, &roster->arena, &roster->monitors, err))
        return false;
    if (!ARRAY_RESERVE(listed, roster->monitors.count))
        return fail_memory(err);
    for (size_t i = 0; i < roster->monitors.count; i++) {
        const char *monitor = roster->monitors.items[i];
        bool has = true;

        if (roster->dataset && !case_dataset_has_monitor(cf, roster->dataset, monitor, &has, err))
            return false;
        if (has)
            listed->items[listed->count++] = monitor;
    }
    return true;
}

static void forget_case(struct roster *roster)
{
    sieve_free(&roster->sieve);
    list_columns_free(&roster->columns);
    ARRAY_FREE(&roster->datasets);
    ARRAY_FREE(&roster->monitors);
    arena_free(&roster->arena);
}

bool roster_load(struct roster *roster, struct casefile *cf, const char *monitor, struct error *err)
{
    forget_case(roster);
    if (!case_summarize_datasets(cf, &roster->arena, &roster->datasets, err) ||
        (chosen_tab(roster) == 0 && !replace_text(&roster->dataset, NULL, err)))
        return false;
    measure_datasets(roster);
    if (!find_monitors(roster, cf, err) || !list_columns_make(&roster->columns, err))
        return false;

    const char *dataset = roster->dataset;

    roster->sieve = (struct sieve){.filter = &roster->filter,
                                   .sorting = roster->sorting,
                                   .monitor = arena_text(&roster->arena, monitor)};
    if (roster->arena.failed
            ? fail_memory(err)
            : sieve_start(&roster->sieve, cf, &(struct selection){&dataset, dataset != NULL}, err))
        return true;
    sieve_free(&roster->sieve);
    return false;
}

bool roster_is_working(const struct roster *roster)
{
    return roster->sieve.filter != NULL;
}

bool roster_work(struct roster *roster, struct casefile *cf, int64_t deadline_ns, struct error *err)
{
    struct sieve *sieve = &roster->sieve;
    bool ok = sieve_advance(sieve, cf, deadline_ns, err);

    if (ok && !sieve->done)
        return true;
    if (ok) {
        struct key_list old = roster->keys;

        roster->keys = sieve->keys;
        sieve->keys = old;
    }
    sieve_free(sieve);
    return ok;
}

bool roster_sort(struct roster *roster, struct sorting sorting, struct error *err)
{
    if (!replace_text(&roster->sorting_monitor, sorting.use.monitor, err))
        return false;
    roster->sorting = sorting;
    roster->sorting.use.monitor = roster->sorting_monitor;
    return true;
}

bool roster_turn_dataset(struct roster *roster, bool backwards, struct error *err)
{
    size_t tabs = roster->datasets.count + 1;
    size_t tab = (chosen_tab(roster) + (backwards ? tabs - 1 : 1)) % tabs;

    return replace_text(&roster->dataset, tab ? roster->datasets.items[tab - 1].name : NULL, err);
}

static void add_tab(struct line *line, const struct roster *roster, size_t tab, bool chosen)
{
    const struct dataset_summary *dataset = tab ? &roster->datasets.items[tab - 1] : NULL;

    line_printf(line, chosen ? STYLE_ACCENT : STYLE_PLAIN, "%s%s ", chosen ? "[" : " ",
                dataset ? dataset->name : "all");
    line_printf(line, chosen ? STYLE_ACCENT : STYLE_MUTED, "%" PRId64 "%s",
                dataset ? dataset->trajectories : roster->total, chosen ? "]" : " ");
}

void line_datasets(struct line *line, const struct roster *roster, int width)
{
    size_t chosen = chosen_tab(roster);
    size_t first = chosen;
    struct line trial = {0};

    add_tab(&trial, roster, chosen, true);
    for (; first > 0; first--) {
        add_tab(&trial, roster, first - 1, false);
        if (trial.width > width * 3 / 4)
            break;
    }
    line_free(&trial);
    if (first > 0)
        line_symbol(line, STYLE_MUTED, SYMBOL_ELLIPSIS);
    for (size_t tab = first; tab <= roster->datasets.count && line->width <= width; tab++)
        add_tab(line, roster, tab, tab == chosen);
    line_cut(line, width);
}

void roster_free(struct roster *roster)
{
    forget_case(roster);
    filter_free(&roster->filter);
    ARRAY_FREE(&roster->keys);
    free(roster->dataset);
    free(roster->sorting_monitor);
}
