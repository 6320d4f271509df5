#include "core/case/remove.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/map.h"
#include "core/base/strings.h"
#include "core/replay/action.h"
#include "tui/cli/ask.h"
#include "tui/cli/choose.h"
#include "tui/cli/digests.h"
#include "tui/cli/output.h"
#include "tui/commands/commands.h"

enum {
    MOST_LISTED = 20
};

struct removal {
    struct casefile *cf;
    struct chosen chosen;
    struct map going; /* the keys of the chosen */
    bool takes_children;
    int64_t steps, events, reviews;
    int64_t subagents, replays; /* that stay, though their parent goes */
    json_t *rows;
};

static bool mark_going(struct removal *removal, int64_t key, struct error *err)
{
    return map_put(&removal->going, &key, sizeof key) || fail_memory(err);
}

static bool consider_child(struct removal *removal, int64_t key, struct arena *arena,
                           struct error *err)
{
    struct stored_trajectory child;

    if (map_find(&removal->going, &key, sizeof key))
        return true;
    if (removal->takes_children) {
        int64_t *slot = ARRAY_PUSH(&removal->chosen.keys);

        if (!slot)
            return fail_memory(err);
        *slot = key;
        return mark_going(removal, key, err);
    }
    if (!case_read_trajectory(removal->cf, key, arena, &child, err))
        return false;
    ++*(text_equal(child.about.format, REPLAY_FORMAT) ? &removal->replays : &removal->subagents);
    return true;
}

static void note_going(struct removal *removal, const struct stored_trajectory *stored,
                       size_t position)
{
    json_t *row = json_object();

    if (position < MOST_LISTED)
        report_note("  %s  %s (%s)", stored->id, stored->about.name, stored->about.dataset);
    else if (position == MOST_LISTED)
        report_note("  and more: --dry-run --json lists them all");
    removal->steps += stored->steps;
    removal->events += stored->events;
    json_put(&row, "id", json_of_text(stored->id));
    json_put(&row, "name", json_of_text(stored->about.name));
    json_push(&removal->rows, row);
}

static bool consider(struct removal *removal, size_t position, struct error *err)
{
    struct stored_trajectory stored;
    struct dependants dependants = {0};
    struct arena arena = {0};
    int64_t key = removal->chosen.keys.items[position];
    bool ok = case_read_trajectory(removal->cf, key, &arena, &stored, err) &&
              case_check_removable(removal->cf, key, err) &&
              case_read_dependants(removal->cf, key, &dependants, err);

    if (ok)
        note_going(removal, &stored, position);
    removal->reviews += dependants.reviews;
    for (size_t i = 0; ok && i < dependants.children.count; i++)
        ok = consider_child(removal, dependants.children.items[i], &arena, err);
    ARRAY_FREE(&dependants.children);
    arena_free(&arena);
    return ok;
}

static bool tell_what_goes(struct removal *removal, struct error *err)
{
    const struct key_list *keys = &removal->chosen.keys;
    bool ok = keys->count > 0 || fail(err, "no trajectory matches");

    for (size_t i = 0; ok && i < keys->count; i++)
        ok = mark_going(removal, keys->items[i], err);
    for (size_t i = 0; ok && i < keys->count; i++)
        ok = consider(removal, i, err);
    if (ok)
        report_note("to be removed: trajectories %zu, steps %" PRId64 ", events %" PRId64
                    ", verdicts and notes %" PRId64 ", and their scores",
                    keys->count, removal->steps, removal->events, removal->reviews);
    if (ok && removal->subagents + removal->replays > 0)
        report_note("to stay without their parent: subagents %" PRId64 ", replays %" PRId64
                    ". They may repeat its text; --children removes them too",
                    removal->subagents, removal->replays);
    return ok;
}

static bool carry_out(struct removal *removal, struct error *err)
{
    const struct key_list *keys = &removal->chosen.keys;
    struct casefile *cf = removal->cf;
    bool ok = true;

    for (size_t i = 0; ok && i < keys->count; i++)
        ok = case_begin(cf, err) && case_check_removable(cf, keys->items[i], err) &&
             case_remove(cf, keys->items[i], err);
    return ok && case_commit(cf, err);
}

static bool scrub(struct casefile *cf, struct error *err)
{
    return (case_clear_remains(cf, err) && case_scrub(cf, err)) ||
           fail_within(err,
                       "removed text may still be in the file, until `sysalibi remove --scrub`");
}

static bool remove_chosen(const struct invocation *call, struct removal *removal, struct error *err)
{
    if (!choose_trajectories(call, removal->cf, &removal->chosen, err) ||
        !tell_what_goes(removal, err))
        return false;
    if (flag_given(call, "dry-run"))
        return true;
    if (!flag_given(call, "yes") && !user_agrees("Remove them for good?"))
        return fail(err, "nothing was removed");
    if (!carry_out(removal, err) || !scrub(removal->cf, err))
        return false;
    report_case_digest(removal->cf);
    return true;
}

/* An unset variable in a script gives one. */
static bool has_blank_filter(const struct invocation *call)
{
    for (size_t i = 0; i < call->flag_count; i++) {
        const struct given_flag *flag = &call->flags[i];

        if (text_equal(flag->name, "filter") && !flag->value[strspn(flag->value, " \t\r\n")])
            return true;
    }
    return false;
}

static int run(const struct invocation *call)
{
    bool only_scrubs = chooses_all(call);
    struct error err;

    if (only_scrubs != flag_given(call, "scrub"))
        return report_usage(call, "give IDs, --dataset or --filter; or else --scrub alone");
    if (has_blank_filter(call))
        return report_usage(call, "an empty --filter would remove everything");
    if (!only_scrubs && !flag_given(call, "yes") && !flag_given(call, "dry-run") && !can_ask_user())
        return report_usage(call, "there is no terminal to ask on: see what would go with "
                                  "--dry-run, and remove it with --yes");

    struct removal removal = {.cf = command_open_case(call, CASE_EXISTING, &err),
                              .takes_children = flag_given(call, "children"),
                              .rows = json_array()};
    bool ok = removal.cf &&
              (only_scrubs ? flag_given(call, "dry-run") || scrub(removal.cf, &err)
                           : remove_chosen(call, &removal, &err)) &&
              (!flag_given(call, "json") || print_json(json_incref(removal.rows), &err));

    json_decref(removal.rows);
    map_free(&removal.going, NULL);
    ARRAY_FREE(&removal.chosen.keys);
    case_close(removal.cf);
    if (removal.chosen.is_bad_usage)
        return report_usage(call, "%s", err.text);
    return ok ? EXIT_DONE : report_failure(&err);
}

static const struct flag flags[] = {
    {"dataset", "D", "remove this dataset; may be repeated"},
    {"filter", "TERMS", "remove those that pass this filter, as in `list`"},
    {"children", NULL, "remove their subagents and replays too"},
    {"yes", NULL, "do not ask first"},
    {"dry-run", NULL, "only say what would go"},
    {"scrub", NULL, "only finish a removal that was interrupted"},
    {0},
};

const struct command remove_command = {
    .name = "remove",
    .operands = "[ID...]",
    .summary = "delete trajectories from the case, leaving none of their text in the file",
    .examples = "sysalibi remove 3fa2 --children\n"
                "sysalibi remove --dataset scratch --yes\n",
    .flags = flags,
    .most_operands = ANY_NUMBER,
    .prints_data = true,
    .run = run,
};
