#include "tui/import/evidence.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/analysis/analysis.h"
#include "core/base/strings.h"
#include "core/case/events.h"
#include "core/case/opinions.h"
#include "core/case/read.h"
#include "core/link/infer.h"
#include "core/link/retime.h"
#include "importers/read/scratch.h"

#define STRINGS_OF(event)                                                                          \
    {                                                                                              \
        &(event)->program, &(event)->path, &(event)->named, &(event)->to, &(event)->address        \
    }

struct log_evidence {
    struct casefile *cf;
    struct writer *writer;
    FILE *waiting;
    struct inference inference;
    struct retiming retiming;
    struct {
        ARRAY_OF(uint64_t);
    } stored;      /* sorted fingerprints of the events that were there before */
    uint32_t *met; /* at the first of each run of equal fingerprints: how many came again */
    int64_t count;
    struct buf strings;
    const char *workspace; /* of the trajectory that is added to */
};

/* Times may be placed differently once a log has grown, so they count only without a process. */
static uint64_t fingerprint(const struct event *event)
{
    /* Cases hold a symlink's target either as it was given or made absolute. */
    const char *to = event->kind == EVENT_SYMLINK ? NULL : event->to;
    const char *const texts[] = {event->path, to, event->address};
    int64_t when_ns = event->process.pid ? event->process.start_ns : event->time_ns;
    uint64_t parts[3 + COUNT_OF(texts)] = {(uint64_t)event->kind, (uint64_t)event->process.pid,
                                           (uint64_t)when_ns};

    for (size_t i = 0; i < COUNT_OF(texts); i++)
        parts[3 + i] = texts[i] ? map_hash(texts[i], strlen(texts[i])) : 0;
    return map_hash(parts, sizeof parts);
}

static bool note_stored(void *context, const struct event *event, struct attribution attribution,
                        struct error *err)
{
    struct log_evidence *log = context;
    uint64_t *item = ARRAY_PUSH(&log->stored);

    (void)attribution;
    if (!item)
        return fail_memory(err);
    *item = fingerprint(event);
    return true;
}

static int compare_fingerprints(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;

    return (a > b) - (a < b);
}

static bool read_stored(struct log_evidence *log, struct error *err)
{
    struct event_range all = {.trajectory = writer_key(log->writer), .step = ANY_STEP};

    if (!case_scan_events(log->cf, all, note_stored, log, err))
        return false;
    if (log->stored.count == 0)
        return true;
    qsort(log->stored.items, log->stored.count, sizeof *log->stored.items, compare_fingerprints);
    log->met = calloc(log->stored.count, sizeof *log->met);
    return log->met || fail_memory(err);
}

/* Each stored event stands for one of the log's, so that true repeats are kept. */
static bool cancels_stored(struct log_evidence *log, const struct event *event)
{
    uint64_t wanted = log->met ? fingerprint(event) : 0;
    size_t low = 0;
    size_t high = log->stored.count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (log->stored.items[middle] < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    if (!log->met || low == log->stored.count || low + log->met[low] == log->stored.count ||
        log->stored.items[low + log->met[low]] != wanted)
        return false;
    log->met[low]++;
    return true;
}

static bool store_event(struct log_evidence *log, const struct event *event, struct error *err)
{
    if (cancels_stored(log, event))
        return true;
    log->count++;
    return writer_add_event(log->writer, event, err);
}

struct log_evidence *log_evidence_new(struct casefile *cf, struct writer *writer, struct error *err)
{
    struct log_evidence *log = calloc(1, sizeof *log);

    if (!log) {
        error_set(err, "out of memory");
        return NULL;
    }
    *log = (struct log_evidence){.cf = cf, .writer = writer, .inference.joined_late = true};
    if (!writer)
        log->waiting = scratch_open(err);
    if (writer ? read_stored(log, err) : log->waiting != NULL)
        return log;
    log_evidence_free(log);
    return NULL;
}

void log_evidence_free(struct log_evidence *log)
{
    if (!log)
        return;
    if (log->waiting)
        (void)fclose(log->waiting); /* it vanishes */
    inference_free(&log->inference);
    retiming_free(&log->retiming);
    ARRAY_FREE(&log->stored);
    free(log->met);
    buf_free(&log->strings);
    free(log);
}

/* The event is written as it is, so that its pointers say which strings follow it. */
static bool set_aside(struct log_evidence *log, const struct event *event, struct error *err)
{
    const char *const *const strings[] = STRINGS_OF(event);
    struct buf *out = &log->strings;

    buf_clear(out);
    buf_add(out, event->argv.data, event->argv.size);
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        if (*strings[i])
            buf_add(out, *strings[i], strlen(*strings[i]) + 1);
    if (out->failed)
        return fail_memory(err);
    return (fwrite(event, sizeof *event, 1, log->waiting) == 1 &&
            fwrite(&out->size, sizeof out->size, 1, log->waiting) == 1 &&
            fwrite(buf_text(out), 1, out->size, log->waiting) == out->size) ||
           fail_errno(err, "cannot write a temporary file");
}

static bool take_back(struct log_evidence *log, struct event *event, struct error *err)
{
    const char **const strings[] = STRINGS_OF(event);
    size_t size;

    buf_clear(&log->strings);
    if (fread(&size, sizeof size, 1, log->waiting) != 1)
        return fail_errno(err, "cannot read a temporary file");

    char *text = buf_reserve(&log->strings, size + 1);
    if (!text)
        return fail_memory(err);
    if (fread(text, 1, size, log->waiting) != size)
        return fail_errno(err, "cannot read a temporary file");
    if (event->argv.data)
        event->argv.data = text;
    text += event->argv.size;
    for (size_t i = 0; i < COUNT_OF(strings); i++) {
        if (*strings[i]) {
            *strings[i] = text;
            text += strlen(text) + 1;
        }
    }
    return true;
}

static bool replay(struct log_evidence *log,
                   bool (*visit)(struct log_evidence *, struct event *, struct error *),
                   struct error *err)
{
    struct event event;

    if (fseek(log->waiting, 0, SEEK_SET) != 0)
        return fail_errno(err, "cannot write a temporary file");
    while (fread(&event, sizeof event, 1, log->waiting) == 1)
        if (!take_back(log, &event, err) || !visit(log, &event, err))
            return false;
    return !ferror(log->waiting) || fail_errno(err, "cannot read a temporary file");
}

bool log_evidence_add(struct log_evidence *log, const struct event *event, struct error *err)
{
    if (log->waiting)
        return set_aside(log, event, err);
    return inference_add_event(&log->inference, event, err) && store_event(log, event, err);
}

/* Of several logs, the one that sees most of a class speaks for it. */
static bool store_coverage(struct log_evidence *log, const struct coverage *before,
                           const struct log_coverage *coverage, struct error *err)
{
    for (enum event_class class = 0; class < CLASS_COUNT; class ++)
        if ((!before || coverage->classes[class].sight >= before[class].sight) &&
            !case_set_coverage(log->cf, writer_key(log->writer), 0, class, coverage->classes[class],
                               err))
            return false;
    return true;
}

bool log_evidence_finish(struct log_evidence *log, const struct log_coverage *coverage,
                         struct error *err)
{
    return inference_finish(&log->inference, err) &&
           inference_store(&log->inference, log->writer, err) &&
           store_coverage(log, NULL, coverage, err);
}

static bool survey_event(struct log_evidence *log, struct event *event, struct error *err)
{
    return retiming_add_event(&log->retiming, event, err);
}

/* A log that never tells its first working directory is taken to start in the workspace. */
static void root_path(const struct log_evidence *log, struct arena *arena, const char **path)
{
    if (!starts_with(log->workspace, "/") || !starts_with(*path, UNKNOWN_START "/") ||
        starts_with(*path, UNKNOWN_DESCRIPTOR))
        return;

    char *rooted = arena_printf(arena, "%s%s", log->workspace, *path + strlen(UNKNOWN_START));
    if (rooted) {
        path_normalize(rooted);
        *path = rooted;
    }
}

static bool place_event(struct log_evidence *log, struct event *event, struct error *err)
{
    struct arena arena = {0};

    root_path(log, &arena, &event->path);
    root_path(log, &arena, &event->to);
    event->last_ns = retiming_apply(&log->retiming, MAX(event->last_ns, event->time_ns));
    event->time_ns = retiming_apply(&log->retiming, event->time_ns);

    bool ok = arena.failed ? fail_memory(err) : store_event(log, event, err);
    arena_free(&arena);
    return ok;
}

static bool find_times(struct log_evidence *log, const struct stored_trajectory *target,
                       enum log_clock clock, struct arena *arena, struct error *err)
{
    struct step_list steps = {0};
    bool ok = case_read_steps(log->cf, (struct step_range){target->key, 1, target->steps}, arena,
                              &steps, err);

    for (size_t i = 0; ok && i < steps.count; i++)
        ok = retiming_add_step(&log->retiming, &steps.items[i], &target->about, err);
    ARRAY_FREE(&steps);
    return ok && replay(log, survey_event, err) && retiming_settle(&log->retiming, clock, err);
}

static bool write_into(struct log_evidence *log, const struct stored_trajectory *target,
                       const struct log_coverage *coverage, struct error *err)
{
    log->workspace = target->about.workspace;
    log->writer = writer_reopen(log->cf, target->id, target->about.format, err);
    if (!log->writer)
        return false;
    if (read_stored(log, err) && replay(log, place_event, err) &&
        store_coverage(log, target->coverage, coverage, err) && writer_flush(log->writer, err) &&
        analyse(log->cf, target->key, err))
        return writer_close(log->writer, target->state, err) && case_commit(log->cf, err);
    case_rollback(log->cf);
    writer_abandon(log->writer);
    return false;
}

static bool check_target(const struct stored_trajectory *target, struct error *err)
{
    if (text_equal(target->about.format, "recording"))
        return fail(err, "trajectory %s was recorded, and has its own evidence", target->id);
    if (text_equal(target->about.format, "score-table"))
        return fail(err, "trajectory %s holds only scores, so nothing can be linked", target->id);
    return true;
}

bool log_evidence_add_to(struct log_evidence *log, const char *id,
                         const struct log_coverage *coverage, struct error *err)
{
    struct stored_trajectory target;
    struct arena arena = {0};
    int64_t key;
    bool ok = case_commit(log->cf, err) && case_find(log->cf, id, &key, err) &&
              case_read_trajectory(log->cf, key, &arena, &target, err) &&
              check_target(&target, err) && find_times(log, &target, coverage->clock, &arena, err);

    case_keep_turn(log->cf, true);
    ok = ok && write_into(log, &target, coverage, err);
    case_keep_turn(log->cf, false);
    log->writer = NULL;
    arena_free(&arena);
    return ok;
}

int64_t log_evidence_count(const struct log_evidence *log)
{
    return log->count;
}
