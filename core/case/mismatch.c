#include "core/case/mismatch.h"

#include <inttypes.h>

#include "core/case/manifest.h"
#include "core/case/opinions.h"

/* A result stands between its own step and the next. */
static enum record_kind section_of(struct mismatch mismatch)
{
    return mismatch.kind == RECORD_RESULT ? RECORD_STEP : mismatch.kind;
}

static bool precedes(struct mismatch a, struct mismatch b)
{
    if (section_of(a) != section_of(b))
        return section_of(a) < section_of(b);
    return a.number != b.number ? a.number < b.number : a.kind < b.kind;
}

static void keep_earlier(struct mismatch *kept, struct mismatch mismatch)
{
    if (kept->change == CHANGE_NONE || precedes(mismatch, *kept))
        *kept = mismatch;
}

void mismatches_note(struct mismatches *found, struct mismatch mismatch)
{
    if (mismatch.change == CHANGE_NONE)
        return;
    keep_earlier(&found->first, mismatch);
    if (mismatch.change != CHANGE_ADDED)
        keep_earlier(&found->first_loss, mismatch);
}

const char *record_kind_name(enum record_kind kind)
{
    static const char *const names[RECORD_KIND_COUNT] = {
        [RECORD_TRAJECTORY] = "trajectory",
        [RECORD_COLUMN] = "column",
        [RECORD_STEP] = "step",
        [RECORD_RESULT] = "result",
        [RECORD_EVENT] = "event",
        [RECORD_EVENTS] = "events",
        [RECORD_COVERAGE] = "coverage",
        [RECORD_REMARK] = "remark",
        [RECORD_CHUNK] = "chunk",
        [RECORD_TOTAL] = "total",
        [RECORD_SEALING] = "sealing",
    };

    return names[kind];
}

const char *change_name(enum change change)
{
    static const char *const names[] = {
        [CHANGE_ADDED] = "added",     [CHANGE_ALTERED] = "changed",
        [CHANGE_REMOVED] = "removed", [CHANGE_UNREADABLE] = "unreadable",
        [CHANGE_HIDDEN] = "hidden",
    };

    return names[change];
}

static void describe_coverage(struct buf *out, int64_t number)
{
    int64_t step = number / COVERAGE_STRIDE;
    int64_t class = number % COVERAGE_STRIDE;
    bool is_known = class >= 0 && class < CLASS_COUNT;

    buf_printf(out, "the %s coverage",
               is_known ? event_class_name((enum event_class) class) : "unknown");
    if (step == OUTSIDE_THE_STEPS)
        buf_add_text(out, " outside the steps");
    else if (step != 0)
        buf_printf(out, " of step %" PRId64, step);
}

static void describe_record(struct buf *out, enum record_kind kind, int64_t number)
{
    switch (kind) {
    case RECORD_TRAJECTORY:
        buf_add_text(out, "the trajectory");
        break;
    case RECORD_COLUMN:
        buf_printf(out, "its %s", manifest_column_name(number));
        break;
    case RECORD_RESULT:
        buf_printf(out, "the result of step %" PRId64, number);
        break;
    case RECORD_EVENTS:
        buf_printf(out, "at least one of events 1 to %" PRId64, number);
        break;
    case RECORD_COVERAGE:
        describe_coverage(out, number);
        break;
    case RECORD_CHUNK:
        buf_printf(out, "the chunk of text at byte %" PRId64, number);
        break;
    case RECORD_TOTAL:
        buf_printf(out, "its count of %s", number == TOTAL_LOST ? "lost events" : "tool calls");
        break;
    case RECORD_SEALING:
        buf_add_text(out, "its entry in the register");
        break;
    default:
        buf_printf(out, "%s %" PRId64, record_kind_name(kind), number);
    }
}

void mismatch_describe(struct buf *out, struct mismatch mismatch)
{
    describe_record(out, mismatch.kind, mismatch.number);
    if (mismatch.change == CHANGE_UNREADABLE)
        buf_add_text(out, " cannot be read: its stored text is damaged");
    else if (mismatch.change == CHANGE_HIDDEN)
        buf_add_text(out, " is hidden by damaged links, which `sysalibi score` makes again");
    else
        buf_printf(out, " was %s", change_name(mismatch.change));
}
