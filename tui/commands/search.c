#include <inttypes.h>

#include "core/base/clock.h"
#include "core/base/strings.h"
#include "core/evidence/search.h"
#include "core/evidence/sieve.h"
#include "core/text/escape.h"
#include "tui/cli/output.h"
#include "tui/commands/commands.h"

#define INDEX_REFUSED "the index is incomplete, as the case is read-only or busy"

enum {
    SLICE_MS = 20, /* how long a hit may wait to be printed */
};

static json_t *json_of_hit(const struct hit *hit, const struct stored_trajectory *trajectory)
{
    json_t *object = json_object();

    json_put(&object, "trajectory", json_of_text(trajectory->id));
    json_put(&object, "name", json_of_text(trajectory->about.name));
    json_put(&object, "step", hit->step ? json_integer(hit->step) : json_null());
    json_put(&object, "source", json_of_text(hit->source));
    json_put(&object, "event", hit->event ? json_integer(hit->event) : json_null());
    json_put(&object, "excerpt", json_of_bytes(hit->excerpt));
    return object;
}

static bool print_hit(const struct hit *hit, const struct stored_trajectory *trajectory,
                      struct error *err)
{
    struct buf line = {0};

    escape_line(&line, bytes_of(trajectory->id));
    if (hit->step)
        buf_printf(&line, " %5" PRId64, hit->step);
    else
        buf_printf(&line, " %5s", "-");
    buf_printf(&line, "  %-10s %-9s ", hit->event ? "kernel" : "transcript", hit->source);
    escape_line(&line, hit->excerpt);
    buf_add_char(&line, '\n');
    return print_and_free(&line, err);
}

static bool print_hits(const struct hunt *hunt, bool as_json, struct error *err)
{
    struct stored_trajectory trajectory = {0};
    struct arena arena = {0};
    bool ok = true;

    for (size_t i = 0; ok && i < hunt->hits.count; i++) {
        const struct hit *hit = &hunt->hits.items[i];

        if (i == 0 || hit->trajectory != trajectory.key)
            ok = case_read_trajectory(hunt->cf, hit->trajectory, &arena, &trajectory, err);
        ok = ok && (as_json ? print_json(json_of_hit(hit, &trajectory), err)
                            : print_hit(hit, &trajectory, err));
    }
    arena_free(&arena);
    return ok && print_flush(err);
}

/* A search does without the index, so a refusal is a failure only if there is no search. */
static bool update_index(const struct invocation *call, struct casefile *cf, struct error *err)
{
    struct indexer indexer = {.cf = cf};
    bool ok = indexer_work(&indexer, INT64_MAX, err);

    if (ok && indexer.refused && call->operand_count == 0)
        ok = fail(err, INDEX_REFUSED);
    else if (indexer.refused)
        report_note(INDEX_REFUSED);
    indexer_free(&indexer);
    return ok;
}

static bool find_text(const struct invocation *call, struct casefile *cf, int64_t trajectory,
                      struct error *err)
{
    struct hunt hunt = {.cf = cf,
                        .trajectory = trajectory,
                        .step = ANY_STEP,
                        .needle = call->operands[0],
                        .most_hits = SIZE_MAX};
    bool ok = true;
    bool found = false;

    while (ok && !hunt.done) {
        ok = hunt_work(&hunt, clock_steady_ns() + SLICE_MS * NS_PER_MS, err) &&
             print_hits(&hunt, flag_given(call, "json"), err);
        found |= hunt.hits.count > 0;
        hunt_drop_hits(&hunt);
    }
    if (ok && !found)
        report_note("no match");
    hunt_free(&hunt);
    return ok;
}

static bool search(const struct invocation *call, struct casefile *cf, struct arena *arena,
                   struct error *err)
{
    int64_t trajectory = 0;

    (void)arena;
    return (call->operand_count < 2 || case_find(cf, call->operands[1], &trajectory, err)) &&
           (!flag_given(call, "index") || update_index(call, cf, err)) &&
           (call->operand_count == 0 || find_text(call, cf, trajectory, err));
}

static int run(const struct invocation *call)
{
    if (call->operand_count > 0 ? !*call->operands[0] : !flag_given(call, "index"))
        return report_usage(call, "give some text to search for, or --index alone");
    return command_with_case(call, CASE_EXISTING, search);
}

static const struct flag flags[] = {
    {"index", NULL, "bring the case's search index up to date, first or alone"},
    {0},
};

const struct command search_command = {
    .name = "search",
    .operands = "[TEXT [ID]]",
    .summary = "find text in transcripts and events, in the case or one trajectory",
    .examples = "sysalibi search id_ed25519\n"
                "sysalibi search 'permission denied' 3f2a --json\n"
                "sysalibi search --index\n",
    .flags = flags,
    .most_operands = 2,
    .prints_data = true,
    .run = run,
};
