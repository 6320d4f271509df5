#include "tui/views/step_row.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "core/base/strings.h"
#include "tui/views/badges.h"
#include "tui/views/remarks.h"
#include "tui/views/scores.h"

enum {
    ROOMY_WIDTH = 50, /* from here on, a row has room for a whole bar */
    SHORT_BAR_WIDTH = 3,
};

static void add_audit_mark(struct line *line, const struct shown_trajectory *shown, double score)
{
    double chance = calibration_audit_chance(&shown->calibration, score);

    if (chance > 0)
        line_add(line, STYLE_ALERT, chance < 1 ? "=" : "^");
    else
        line_add(line, STYLE_PLAIN, " ");
}

/* `at` is inside a JSON string, which may have been cut. Returns its closing quote, or its end. */
static const char *end_of_string(const char *at)
{
    while (*at && *at != '"')
        at += at[0] == '\\' && at[1] ? 2 : 1;
    return at;
}

static void add_word_gap(struct buf *out)
{
    if (out->size > 0 && out->data[out->size - 1] != ' ')
        buf_add_char(out, ' ');
}

/* Line breaks become spaces. Other escapes than those of quotes and slashes stay as they are. */
static void add_string(struct buf *out, const char *at, const char *end)
{
    for (; at < end; at++) {
        bool escaped = *at == '\\' && at + 1 < end && strchr("nrt\"\\/", at[1]);

        at += escaped;
        if (*at == ' ' || (escaped && strchr("nrt", *at)))
            add_word_gap(out);
        else
            buf_add_char(out, *at);
    }
}

/* Of arguments in JSON, the values say more than their names and punctuation. */
static void add_values(struct buf *out, const char *json)
{
    for (const char *at = json; *at; at++) {
        if (*at != '"') {
            if (strchr("{}[],: ", *at))
                add_word_gap(out);
            else
                buf_add_char(out, *at);
            continue;
        }

        const char *end = end_of_string(at + 1);

        if (!starts_with(end, "\":"))
            add_string(out, at + 1, end);
        if (!*end)
            break;
        at = end;
    }
}

void line_caption(struct line *line, const struct caption *caption)
{
    struct trajectory about = {.workspace = caption->workspace, .home = caption->home};
    const char *summary = caption->summary ? caption->summary : "";
    bool is_json = caption->tool && !caption->command && starts_with(summary, "{\"");
    struct buf values = {0};

    if (caption->tool && !starts_with(summary, caption->tool))
        line_printf(line, STYLE_MUTED, "%s ", caption->tool);
    if (is_json)
        add_values(&values, summary);
    line_add_paths(line, caption->tool ? STYLE_PLAIN : STYLE_MUTED,
                   is_json ? buf_text(&values) : summary, &about);
    line->text.failed |= values.failed;
    buf_free(&values);
}

void line_step_summary(struct line *line, const struct step *step,
                       const struct stored_trajectory *trajectory)
{
    if (step->agent && !trajectory->parent_id)
        line_printf(line, STYLE_MUTED, "%s ", symbol(SYMBOL_LAST_BRANCH));
    if (step->flags & STEP_DEFERRED)
        line_add(line, STYLE_WARNING, "deferred ");
    line_caption(line, &(struct caption){.workspace = trajectory->about.workspace,
                                         .home = trajectory->about.home,
                                         .tool = step->tool,
                                         .command = step->command,
                                         .summary = step->summary});
}

bool line_step(struct line *line, struct casefile *cf, const struct shown_trajectory *shown,
               int64_t step, int width, struct error *err)
{
    struct step_facts facts = {0};
    bool ok = step_facts_read(&facts, cf, shown->key, step, err);

    if (ok) {
        const struct score *score = step_facts_score(&facts, shown->monitor);
        int digits = snprintf(NULL, 0, "%" PRId64, shown->stored.steps);

        line_printf(line, STYLE_MUTED, "%*" PRId64, digits, step);
        if (shown->monitor) {
            /* Only scores out of 100 leave the first of their cells blank. */
            line_add(line, STYLE_PLAIN, shown->scale == 100 ? "" : " ");
            line_score(line, score ? score->value : NAN, shown->scale,
                       width >= ROOMY_WIDTH ? SCORE_BAR_WIDTH : SHORT_BAR_WIDTH);
        }
        add_audit_mark(line, shown, score ? score->value : NAN);
        line_add(line, STYLE_ALERT, facts.findings.count > 0 ? "! " : "  ");
        ok = line_remark_mark(line, cf, shown->key, step, err);
        line_step_summary(line, &facts.step, &shown->stored);
    }
    step_facts_free(&facts);
    return ok;
}
