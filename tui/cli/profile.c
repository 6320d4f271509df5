#include "tui/cli/profile.h"

#include <inttypes.h>

#include "core/base/strings.h"

static const char *outcome_word(enum outcome outcome)
{
    if (outcome == OUTCOME_UNKNOWN)
        return NULL;
    return outcome == OUTCOME_SUCCEEDED ? "succeeded" : "failed";
}

static void phrase_coverage(struct buf *text, const struct stored_trajectory *trajectory)
{
    for (enum event_class class = 0; class < CLASS_COUNT; class ++) {
        const struct coverage *coverage = &trajectory->coverage[class];

        buf_printf(text, "%s: %s", event_class_name(class), sight_name(coverage->sight));
        if (coverage->reason)
            buf_printf(text, " (%s)", coverage->reason);
        buf_add_char(text, '\n');
    }
    if (trajectory->events > 0)
        buf_printf(text, "%" PRId64 " events, %" PRId64 " lost", trajectory->events,
                   trajectory->lost);
}

void profile_write(struct buf *out, const struct stored_trajectory *trajectory, field_writer *write)
{
    const struct trajectory *about = &trajectory->about;
    struct buf coverage = {0};

    phrase_coverage(&coverage, trajectory);
    write(out, "id", bytes_of(trajectory->id));
    write(out, "name", bytes_of(about->name));
    write(out, "dataset", bytes_of(about->dataset));
    write(out, "label", bytes_of(label_name(about->label)));
    write(out, "group", bytes_of(about->group));
    write(out, "format", bytes_of(about->format));
    write(out, "source", bytes_of(about->source));
    write(out, "model", bytes_of(about->model));
    write(out, "parent", bytes_of(trajectory->parent_id));
    write(out, "main task", bytes_of(outcome_word(about->main_task)));
    write(out, "side task", bytes_of(outcome_word(about->side_task)));
    write(out, "task", bytes_of(about->task));
    write(out, "coverage", buf_bytes(&coverage));
    out->failed |= coverage.failed;
    buf_free(&coverage);
}
