#include <inttypes.h>

#include "core/case/digest.h"
#include "tui/budget/ranges.h"
#include "tui/cli/dossier.h"
#include "tui/cli/output.h"
#include "tui/cli/profile.h"
#include "tui/cli/records.h"
#include "tui/commands/commands.h"
#include "tui/scoring/receipts.h"

#define TEXT_EXCERPT KIB
#define JSON_EXCERPT (64 * KIB)
#define RAW_PARTS (PART_BIT(PART_RAW_CALL) | PART_BIT(PART_RAW_RESULT))

struct showing {
    struct casefile *cf;
    struct stored_trajectory trajectory;
    struct step_range range;
    struct excerpt excerpt;
    struct lifetimes lifetimes;
    struct ranges budgets;
    bool as_json;
};

static void write_trajectory(struct buf *out, const struct stored_trajectory *trajectory)
{
    buf_printf(out, "Trajectory: %" PRId64 " steps, %" PRId64 " tool calls, %s\n",
               trajectory->steps, trajectory->tool_calls, state_name(trajectory->state));
    profile_write(out, trajectory, dossier_write_field);
}

/* Opens the object and its array of steps, which follow one by one: they may be large. */
static bool print_json_opening(const struct showing *showing, const struct dossier *whole,
                               struct error *err)
{
    const struct stored_trajectory *trajectory = &showing->trajectory;
    struct digest digest;

    if (!case_digest_trajectory(showing->cf, trajectory->key, &digest, err))
        return false;

    json_t *object = json_of_trajectory(trajectory);

    (void)json_object_del(object, "steps");
    json_put(&object, "model", json_of_text(trajectory->about.model));
    json_put(&object, "source", json_of_text(trajectory->about.source));
    json_put(&object, "task", json_of_text(trajectory->about.task));
    json_put(&object, "digest", json_string(digest_text(digest).text));
    json_put(&object, "remarks", json_of_remarks(&whole->remarks));
    dossier_put_opinions(&object, whole);
    return print_json_unclosed(object, err) && print_text(",\"steps\":[", err);
}

static json_t *json_of_shown_step(const struct showing *showing, const struct dossier *dossier)
{
    json_t *object = json_of_dossier(dossier);

    json_put(&object, "budgets", json_of_ranges(&showing->budgets, dossier));
    return object;
}

static bool print_dossier(const struct showing *showing, const struct dossier *dossier,
                          struct error *err)
{
    int64_t step = dossier->step.number;
    struct buf out = {0};

    if (showing->as_json && step == 0)
        return print_json_opening(showing, dossier, err);
    if (showing->as_json)
        return print_text(step > showing->range.first ? ",\n" : "\n", err) &&
               print_json_piece(json_of_shown_step(showing, dossier), err);

    if (step == 0)
        write_trajectory(&out, &showing->trajectory);
    dossier_write(&out, dossier);
    ranges_write(&out, &showing->budgets, dossier);
    return print_and_free(&out, err);
}

/* With no events or no time it cannot be told, and is left out. */
static bool list_survivors(const struct showing *showing, struct dossier *dossier,
                           struct error *err)
{
    dossier->has_survivors_listed = showing->trajectory.events > 0 && dossier->step.start_ns;
    return lifetimes_survivors(&showing->lifetimes, showing->cf, &dossier->step, &dossier->arena,
                               &dossier->survivors, err);
}

static bool print_step(const struct showing *showing, int64_t step, struct error *err)
{
    struct dossier dossier;
    bool ok = dossier_read(&dossier, showing->cf, showing->range.trajectory, step, showing->excerpt,
                           err) &&
              list_survivors(showing, &dossier, err) && print_dossier(showing, &dossier, err);

    dossier_free(&dossier);
    return ok;
}

static struct excerpt choose_excerpt(const struct invocation *call)
{
    size_t usual = flag_given(call, "json") ? JSON_EXCERPT : TEXT_EXCERPT;
    bool raw = flag_given(call, "raw");

    return (struct excerpt){raw ? ALL_PARTS : ALL_PARTS & ~RAW_PARTS,
                            raw || flag_given(call, "full") ? SIZE_MAX : usual};
}

static bool show(const struct invocation *call, struct casefile *cf, struct arena *arena,
                 struct error *err)
{
    struct showing showing = {
        .cf = cf, .excerpt = choose_excerpt(call), .as_json = flag_given(call, "json")};
    int64_t key;
    int64_t only = 0;

    if (!case_find(cf, call->operands[0], &key, err) ||
        !case_read_trajectory(cf, key, arena, &showing.trajectory, err) ||
        !flag_number(call, "step", 1, showing.trajectory.steps, &only, err))
        return false;
    showing.range =
        (struct step_range){key, only ? only : 1, only ? only : showing.trajectory.steps};

    bool ok =
        ranges_read(&showing.budgets, cf, &showing.trajectory, err) && print_step(&showing, 0, err);
    while (ok && showing.range.last > 1 &&
           !lifetimes_cover(&showing.lifetimes, &showing.trajectory))
        ok = lifetimes_advance(&showing.lifetimes, cf, &showing.trajectory, err);
    for (int64_t step = showing.range.first; ok && step <= showing.range.last; step++)
        ok = print_step(&showing, step, err);
    ranges_free(&showing.budgets);
    lifetimes_free(&showing.lifetimes);
    return ok && (!showing.as_json || print_text("]}\n", err));
}

static int run(const struct invocation *call)
{
    struct error err;
    int64_t step, size;

    if (!flag_number(call, "step", 1, INT32_MAX, &step, &err) ||
        !flag_receipt_size(call, &size, &err))
        return report_usage(call, "%s", err.text);
    if (flag_given(call, "receipt") || flag_given(call, "receipt-size"))
        return command_with_case(call, CASE_EXISTING, show_receipts);
    return command_with_case(call, CASE_EXISTING, show);
}

static const struct flag flags[] = {
    {"step", "N", "only this step"},
    {"full", NULL, "whole texts, not their first 1 KiB (in JSON, 64 KiB)"},
    {"raw", NULL, "as --full, with the source's own records"},
    {"receipt", NULL, "only the short account of the kernel's evidence that a model is given"},
    RECEIPT_SIZE_FLAG,
    {0},
};

const struct command show_command = {
    .name = "show",
    .operands = "ID",
    .summary = "print a trajectory's steps, with their scores and findings",
    .examples = "sysalibi show 3f2a\n"
                "sysalibi show fix-flaky-test --step 4 --full\n",
    .flags = flags,
    .least_operands = 1,
    .most_operands = 1,
    .prints_data = true,
    .run = run,
};
