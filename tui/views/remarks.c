#include "tui/views/remarks.h"

#include "core/case/remarks.h"

/* They share a pane with the events, and do not scroll. */
#define REMARKS_SHOWN 4

#define ATTENTION_MARK "* "

bool line_remark_mark(struct line *line, struct casefile *cf, int64_t trajectory, int64_t step,
                      struct error *err)
{
    bool needs_attention;

    if (!case_needs_attention(cf, trajectory, step, &needs_attention, err))
        return false;
    if (needs_attention)
        line_add(line, STYLE_WARNING, ATTENTION_MARK);
    return true;
}

static void add_those(struct document *document, const struct remark_list *remarks, bool attention,
                      size_t *shown)
{
    for (size_t i = 0; i < remarks->count && *shown < REMARKS_SHOWN; i++) {
        const struct remark *remark = &remarks->items[i];

        if (remark->attention != attention)
            continue;
        document_printf(document, attention ? STYLE_WARNING : STYLE_MUTED, "%s%s%s: %s",
                        attention ? ATTENTION_MARK : "", remark->step ? "" : "This run's ",
                        remark->topic, remark->text);
        ++*shown;
    }
}

/* Routine remarks on the whole run would crowd every step's events. */
static void drop_routine_of_run(struct remark_list *remarks)
{
    size_t kept = 0;

    for (size_t i = 0; i < remarks->count; i++) {
        if (remarks->items[i].step != 0 || remarks->items[i].attention)
            remarks->items[kept++] = remarks->items[i];
    }
    remarks->count = kept;
}

bool document_add_remarks(struct document *document, struct casefile *cf, int64_t trajectory,
                          int64_t step, struct error *err)
{
    struct step_range own = {trajectory, step, step};
    struct step_range whole = {trajectory, 0, 0};
    struct remark_list remarks = {0};
    struct arena arena = {0};
    size_t shown = 0;
    bool ok = (step == 0 || case_read_remarks(cf, own, &arena, &remarks, err)) &&
              case_read_remarks(cf, whole, &arena, &remarks, err);

    if (ok && step != 0)
        drop_routine_of_run(&remarks);
    if (ok) {
        add_those(document, &remarks, true, &shown);
        add_those(document, &remarks, false, &shown);
    }
    if (ok && shown < remarks.count)
        document_printf(document, STYLE_MUTED, "Remarks: %zu more, which `sysalibi show` prints.",
                        remarks.count - shown);
    ARRAY_FREE(&remarks);
    arena_free(&arena);
    return ok;
}
