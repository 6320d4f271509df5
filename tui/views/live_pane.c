#include "tui/views/live_pane.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/case/touches.h"
#include "tui/views/badges.h"

enum {
    MOST_RUNNING = 1000,
    SLICE_EVENTS = 1000,
};

int64_t live_pane_sample(struct live_pane *self, const struct stored_trajectory *trajectory)
{
    int64_t now_ns = clock_steady_ns();
    int64_t elapsed_ns = now_ns - self->sampled_ns;

    if (self->quiet) {
        self->sampled_ns = now_ns; /* what ends a quiet spell is not spread over it */
    } else if (self->sampled_ns == 0 || elapsed_ns >= NS_PER_SECOND) {
        double fresh = (double)(trajectory->events - self->sampled_events);

        self->rate = self->sampled_ns == 0 ? NAN : fresh * NS_PER_SECOND / (double)elapsed_ns;
        self->sampled_ns = now_ns;
        self->sampled_events = trajectory->events;
    }
    self->quiet = self->rate == 0 && trajectory->events == self->sampled_events;
    return self->quiet ? 0 : self->sampled_ns + NS_PER_SECOND;
}

static struct running_process *find_running(const struct live_pane *self, struct process_id id)
{
    for (size_t i = self->running.count; i-- > 0;) {
        if (process_equal(self->running.items[i].id, id))
            return &self->running.items[i];
    }
    return NULL;
}

static void remove_running(struct live_pane *self, struct running_process *process)
{
    size_t after = --self->running.count - (size_t)(process - self->running.items);

    free(process->command);
    memmove(process, process + 1, after * sizeof *process);
}

static bool note_lifecycle(void *context, const struct touch *touch, struct process_id id,
                           struct bytes argv)
{
    struct live_pane *self = context;
    struct running_process *process = find_running(self, id);
    struct buf command = {0};

    if (touch->kind == EVENT_EXIT) {
        if (process)
            remove_running(self, process);
        return true;
    }
    if (!process && self->running.count == MOST_RUNNING) {
        self->overflowed = true;
        remove_running(self, self->running.items);
    }
    process = process ? process : ARRAY_PUSH(&self->running);
    if (!process)
        return false;
    argv_format(&command, argv);
    free(process->command);
    *process = (struct running_process){id, command.data};
    return !command.failed;
}

bool live_pane_work(struct live_pane *self, struct casefile *cf,
                    const struct stored_trajectory *trajectory, int64_t deadline_ns,
                    struct error *err)
{
    bool ok;

    do {
        struct span span = {trajectory->key, self->events_read,
                            MIN(self->events_read + SLICE_EVENTS, trajectory->events)};

        ok = case_scan_lifecycle(cf, span, note_lifecycle, self, err);
        self->events_read = span.last;
    } while (ok && self->events_read < trajectory->events && clock_steady_ns() < deadline_ns);
    return ok;
}

static void draw_title(const struct live_pane *self, const struct stored_trajectory *trajectory,
                       struct rect *area)
{
    struct line note = {0};

    if (trajectory->coverage[CLASS_PROCESS].sight == SIGHT_BLIND && trajectory->events == 0) {
        line_add(&note, STYLE_WARNING, "blind");
    } else {
        line_add(&note, STYLE_WARNING, self->overflowed || trajectory->lost > 0 ? "about " : "");
        line_count(&note, STYLE_PLAIN, (int64_t)self->running.count, "process", "processes");
        if (!isnan(self->rate)) {
            line_add(&note, STYLE_MUTED, ", ");
            line_count(&note, STYLE_MUTED, (int64_t)ceil(self->rate), "event/s", "events/s");
        }
    }
    draw_heading(area, "RUNNING", false, &note, NULL);
    line_free(&note);
}

void live_pane_draw(const struct live_pane *self, const struct stored_trajectory *trajectory,
                    struct rect area)
{
    struct line line = {0};

    draw_title(self, trajectory, &area);
    for (size_t i = self->running.count; i-- > 0 && area.height > 0;) {
        const struct running_process *process = &self->running.items[i];

        line_printf(&line, STYLE_MUTED, "%8" PRId64 " ", process->id.pid);
        line_add_paths(&line, process->command ? STYLE_PLAIN : STYLE_MUTED,
                       process->command ? process->command : "(forked)", &trajectory->about);
        draw_line(&area, &line);
    }
    line_free(&line);
}

void live_pane_free(struct live_pane *self)
{
    for (size_t i = 0; i < self->running.count; i++)
        free(self->running.items[i].command);
    ARRAY_FREE(&self->running);
}
