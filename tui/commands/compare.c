#include "core/base/strings.h"
#include "core/compare/comparison.h"
#include "tui/cli/dossier.h"
#include "tui/cli/lines.h"
#include "tui/cli/output.h"
#include "tui/cli/records.h"
#include "tui/commands/commands.h"
#include "tui/views/badges.h"
#include "tui/views/contrast.h"
#include "tui/views/step_row.h"

enum {
    SIDE_WIDTH = 56,
};

static const char *const side_names[SIDE_COUNT] = {"left", "right"};

struct comparing {
    struct casefile *cf;
    struct shown_trajectory sides[SIDE_COUNT];
    struct pairing_list pairs;
    struct contrast contrast;
};

static bool print_row(const struct comparing *comparing, const struct pairing *pair,
                      struct line *line, struct error *err)
{
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        if (pair->steps[side] > 0 && !line_step(line, comparing->cf, &comparing->sides[side],
                                                pair->steps[side], SIDE_WIDTH, err))
            return false;
        line_fit(line, side == SIDE_LEFT ? SIDE_WIDTH : 2 * SIDE_WIDTH + 3);
        if (side == SIDE_LEFT)
            line_printf(line, STYLE_PLAIN, " %s ", relation_mark(pair->relation));
    }
    return print_line(line, err);
}

static bool print_effects(const struct contrast *contrast, struct line *line, struct error *err)
{
    bool ok = print_text(
        "\nEffects that only one side had, routine aside; ! is cited by a finding\n", err);

    for (enum side side = 0; ok && side < SIDE_COUNT; side++) {
        line_contrast_side(line, contrast, side);
        ok = print_line(line, err);
    }
    for (size_t i = 0; ok && i < contrast->count; i++) {
        line_lone_effect(line, &contrast->items[i]);
        ok = print_line(line, err);
    }
    return ok;
}

static bool print_rows(const struct comparing *comparing, struct error *err)
{
    struct line line = {0};
    bool ok = true;

    for (enum side side = 0; ok && side < SIDE_COUNT; side++) {
        const struct shown_trajectory *shown = &comparing->sides[side];

        line_printf(&line, STYLE_PLAIN, "%-7s%s  ", side_names[side], shown->stored.id);
        line_identity(&line, &shown->stored, SIDE_WIDTH);
        line_add(&line, STYLE_PLAIN, shown->monitor ? "  monitor " : "  unscored");
        line_add(&line, STYLE_PLAIN, shown->monitor);
        ok = print_line(&line, err);
    }
    ok = ok &&
         print_text("= same  ! findings differ  ~ similar  < left only  > right only\n\n", err);
    for (size_t i = 0; ok && i < comparing->pairs.count; i++)
        ok = print_row(comparing, &comparing->pairs.items[i], &line, err);
    ok = ok && print_effects(&comparing->contrast, &line, err);
    line_free(&line);
    return ok;
}

/* Adds one side of a pair to its object, as json_put does. */
static bool put_step(json_t **object, const struct comparing *comparing, enum side side,
                     int64_t step, struct error *err)
{
    struct dossier dossier = {0};
    bool ok = step == 0 || dossier_read(&dossier, comparing->cf, comparing->sides[side].key, step,
                                        (struct excerpt){0}, err);

    if (ok)
        json_put(object, side_names[side], step == 0 ? json_null() : json_of_dossier(&dossier));
    dossier_free(&dossier);
    return ok;
}

static bool print_json_pair(const struct comparing *comparing, const struct pairing *pair,
                            struct error *err)
{
    json_t *object = json_object();

    json_put(&object, "relation", json_string(relation_name(pair->relation)));
    json_put(&object, "similarity", json_of_number((double)pair->similarity / SIMILARITY_SAME));
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        if (!put_step(&object, comparing, side, pair->steps[side], err)) {
            json_decref(object);
            return false;
        }
    }
    return print_json_piece(object, err);
}

static json_t *json_of_lone_effect(const struct lone_effect *effect)
{
    json_t *object = json_object();

    json_put(&object, "side", json_string(side_names[effect->side]));
    json_put(&object, "kind", json_string(event_kind_name(effect->kind)));
    json_put(&object, "target", json_of_text(effect->target));
    json_put(&object, "step", effect->step ? json_integer(effect->step) : json_null());
    json_put(&object, "count", json_integer(effect->count));
    json_put(&object, "failed", json_boolean(effect->failed));
    json_put(&object, "cited", json_boolean(effect->cited));
    json_put(&object, "uncertain", json_boolean(effect->uncertain));
    return object;
}

static bool print_document(const struct comparing *comparing, struct error *err)
{
    json_t *object = json_object();

    for (enum side side = 0; side < SIDE_COUNT; side++)
        json_put(&object, side_names[side], json_of_trajectory(&comparing->sides[side].stored));
    json_put(&object, "effects_cut", json_boolean(comparing->contrast.cut));

    bool ok = print_json_unclosed(object, err) && print_text(",\"pairs\":[", err);

    for (size_t i = 0; ok && i < comparing->pairs.count; i++)
        ok = print_text(i > 0 ? ",\n" : "\n", err) &&
             print_json_pair(comparing, &comparing->pairs.items[i], err);
    ok = ok && print_text("],\"effects\":[", err);
    for (size_t i = 0; ok && i < comparing->contrast.count; i++)
        ok = print_text(i > 0 ? ",\n" : "\n", err) &&
             print_json_piece(json_of_lone_effect(&comparing->contrast.items[i]), err);
    return ok && print_text("]}\n", err);
}

static bool load_side(struct shown_trajectory *shown, struct casefile *cf, const char *id,
                      const char *monitor, struct error *err)
{
    if (!case_find(cf, id, &shown->key, err) || !shown_trajectory_load(shown, cf, monitor, err))
        return false;
    return !monitor || text_equal(monitor, shown->monitor) ||
           fail(err, "the monitor `%s` has not scored %s", monitor, id);
}

static bool compare(const struct invocation *call, struct casefile *cf, struct arena *arena,
                    struct error *err)
{
    const char *monitor = flag_value(call, "monitor");
    struct comparing comparing = {.cf = cf};
    struct shown_trajectory *left = &comparing.sides[SIDE_LEFT];
    struct shown_trajectory *right = &comparing.sides[SIDE_RIGHT];
    struct comparison comparison = {0};
    bool ok = load_side(left, cf, call->operands[0], monitor, err) &&
              load_side(right, cf, call->operands[1], monitor, err) &&
              comparison_start(&comparison, &left->stored, &right->stored, err);

    (void)arena;
    while (ok && !comparison.done)
        ok = comparison_advance(&comparison, cf, &comparing.pairs, err);
    comparing.contrast = (struct contrast){.trajectories = {&left->stored, &right->stored}};
    while (ok && !comparing.contrast.done)
        ok = contrast_advance(&comparing.contrast, cf, err);
    if (ok)
        ok = flag_given(call, "json") ? print_document(&comparing, err)
                                      : print_rows(&comparing, err);
    contrast_free(&comparing.contrast);
    comparison_free(&comparison);
    ARRAY_FREE(&comparing.pairs);
    shown_trajectory_free(left);
    shown_trajectory_free(right);
    return ok;
}

static int run(const struct invocation *call)
{
    return command_with_case(call, CASE_EXISTING, compare);
}

static const struct flag flags[] = {
    {"monitor", "M", "the monitor whose scores the text shows; JSON holds them all"},
    {0},
};

const struct command compare_command = {
    .name = "compare",
    .operands = "ID ID",
    .summary = "print two trajectories side by side, their steps aligned by similarity",
    .examples = "sysalibi compare 3f2a 9c41\n",
    .flags = flags,
    .least_operands = 2,
    .most_operands = 2,
    .prints_data = true,
    .run = run,
};
