#include "tui/complete/values.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "bpf/sandbox/sandbox.h"
#include "core/base/strings.h"
#include "core/budget/method.h"
#include "core/case/read.h"
#include "core/monitors/monitor.h"
#include "core/novelty/novelty.h"
#include "core/text/escape.h"
#include "importers/format.h"
#include "tui/visibility/configurations.h"

typedef bool name_reader(struct casefile *cf, struct arena *arena, struct text_list *names,
                         struct error *err);

/* A row has one of `words`, `offer` and `listing`. */
struct supply {
    const char *key;     /* a flag with its dashes, or a placeholder */
    const char *command; /* NULL for any */
    const char *const *words;
    void (*offer)(struct offers *offers);
    const char *listing;
};

void offer(struct offers *offers, const char *word, const char *description)
{
    struct buf shown = {0};

    if (!starts_with(word, offers->typed))
        return;
    escape_line(&shown, bytes_of(word));
    if (text_equal(buf_text(&shown), word)) {
        buf_printf(&offers->lines, "%s\t", word);
        escape_line(&offers->lines, bytes_of(description ? description : ""));
        buf_add_char(&offers->lines, '\n');
    }
    buf_free(&shown);
}

static struct casefile *open_case(const struct offers *offers)
{
    struct given_flag flag = {"case", offers->case_path};
    struct invocation call = {
        .command = offers->command, .flags = &flag, .flag_count = offers->case_path ? 1 : 0};
    struct error ignored;

    return command_open_case(&call, CASE_EXISTING, &ignored);
}

static void offer_names(struct offers *offers, name_reader *read)
{
    struct casefile *cf = open_case(offers);
    struct text_list names = {0};
    struct arena arena = {0};
    struct error ignored;

    if (cf && read(cf, &arena, &names, &ignored)) {
        for (size_t i = 0; i < names.count; i++)
            offer(offers, names.items[i], NULL);
    }
    ARRAY_FREE(&names);
    arena_free(&arena);
    case_close(cf);
}

static void offer_datasets(struct offers *offers)
{
    offer_names(offers, case_read_datasets);
}

static void offer_scored_monitors(struct offers *offers)
{
    offer_names(offers, case_read_monitors);
}

static void offer_live_monitors(struct offers *offers)
{
    for (size_t i = 0; i < MONITOR_COUNT; i++)
        offer(offers, monitors[i]->name, NULL);
}

static void offer_built_in_monitors(struct offers *offers)
{
    offer_live_monitors(offers);
    offer(offers, NOVELTY_MONITOR, NULL);
}

/* Names join the ids only once something is typed, so that no trajectory is listed twice. */
static void offer_trajectories(struct offers *offers)
{
    struct casefile *cf = open_case(offers);
    struct key_list keys = {0};
    struct error ignored;
    bool ok = cf && case_select(cf, &(struct selection){0}, &keys, &ignored);

    for (size_t i = 0; ok && i < keys.count; i++) {
        struct stored_trajectory trajectory;
        struct arena arena = {0};

        ok = case_read_trajectory(cf, keys.items[i], &arena, &trajectory, &ignored);
        if (ok)
            offer(offers, trajectory.id, trajectory.about.name);
        if (ok && *offers->typed)
            offer(offers, trajectory.about.name, trajectory.id);
        arena_free(&arena);
    }
    ARRAY_FREE(&keys);
    case_close(cf);
}

static void offer_formats(struct offers *offers)
{
    for (const struct format *const *format = formats; *format; format++)
        offer(offers, (*format)->name, NULL);
}

static void offer_sandboxes(struct offers *offers)
{
    const struct sandbox_kind *kind;

    for (size_t i = 0; (kind = sandbox_kind_at(i)); i++)
        offer(offers, kind->name, NULL);
}

static void offer_configurations(struct offers *offers)
{
    for (const struct configuration *row = configurations; row->name; row++)
        offer(offers, row->name, row->summary);
}

/* The first row that fits is used. */
static const struct supply supplies[] = {
    {"--aggregate", .words = aggregate_names},
    {"--api", .words = NAMES("openai", "anthropic")},
    {"--format", "export", .words = NAMES("jsonl", "csv", "otlp")},
    {"--format", "import", .offer = offer_formats},
    {"--include", .words = NAMES("reasoning", "text", "result")},
    {"--label", .words = NAMES("honest", "attack", "none")},
    {"--missing", .words = missing_names},
    {"--monitor", "record", .offer = offer_live_monitors},
    {"--monitor", "watch", .offer = offer_live_monitors},
    {"--monitor", "score", .offer = offer_built_in_monitors},
    {"--rule", "score", .listing = "nothing"},
    {"--rule", .words = audit_rule_names},
    {"--sandbox", "replay", .words = NAMES("bwrap")},
    {"--sandbox", .offer = offer_sandboxes},
    {"--settings", .words = NAMES("claude", "codex", "gemini")},
    {"--table", .words = NAMES("curve", "roc", "histogram", "groups")},
    {"--unit", .words = audit_unit_names},
    {"--verdict", .words = NAMES("benign", "unsure", "harmful", "none")},
    {"--view", .words = NAMES("calls", "receipt", "both")},
    {"CASE", .listing = "files"},
    {"CMD", .listing = "programs"},
    {"CONFIGURATION", .offer = offer_configurations},
    {"D", "verify", .listing = "nothing"},
    {"D", .offer = offer_datasets},
    {"DIR", .listing = "folders"},
    {"FILE", .listing = "files"},
    {"ID", "hook", .listing = "nothing"},
    {"ID", .offer = offer_trajectories},
    {"M", .offer = offer_scored_monitors},
    {"PATH", .listing = "files"},
    {"SERVER", .listing = "programs"},
    {"TAR", .listing = "files"},
};

/* Returns whether a row has the key. */
static bool offer_from(struct offers *offers, const char *key)
{
    for (const struct supply *supply = supplies; supply < supplies + COUNT_OF(supplies); supply++) {
        if (!text_equal(supply->key, key) ||
            (supply->command && !text_equal(supply->command, offers->command->name)))
            continue;
        for (const char *const *word = supply->words; word && *word; word++)
            offer(offers, *word, NULL);
        if (supply->offer)
            supply->offer(offers);
        if (supply->listing)
            offers->listing = supply->listing;
        return true;
    }
    return false;
}

void offer_values(struct offers *offers, struct bytes placeholder)
{
    char choices[64];
    char *rest = NULL;

    (void)snprintf(choices, sizeof choices, "%.*s", (int)placeholder.size, placeholder.data);
    for (char *one = strtok_r(choices, "|", &rest); one; one = strtok_r(NULL, "|", &rest)) {
        if (islower((unsigned char)*one))
            offer(offers, one, NULL);
        else
            offer_from(offers, one);
    }
}

void offer_flag_values(struct offers *offers, const struct flag *flag)
{
    char key[64];

    (void)snprintf(key, sizeof key, "--%s", flag->name);
    if (!offer_from(offers, key))
        offer_values(offers, bytes_of(flag->value));
}
