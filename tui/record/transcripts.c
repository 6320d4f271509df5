#include "tui/record/transcripts.h"

#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bpf/sandbox/sandbox.h"
#include "core/base/arena.h"
#include "core/base/clock.h"
#include "core/base/pinned_clock.h"
#include "core/base/strings.h"
#include "core/model/remark.h"
#include "importers/tail.h"
#include "tui/cli/command.h"
#include "tui/record/reach.h"

/* Each takes a descriptor and buffers, and the agent decides how many there are. */
#define MOST_TRANSCRIPTS 512

/* Named folders are searched this often, or less if that would take over a tenth of the time. */
#define SEARCH_INTERVAL_NS (250 * NS_PER_MS)
#define SEARCH_REST 10

/* How often each path is opened again, to see whether another file has taken it. */
#define REVISIT_INTERVAL_NS (250 * NS_PER_MS)

struct transcript {
    struct sink sink; /* first, so that the callbacks can recover the transcript */
    struct transcripts *all;
    struct tail *tail; /* NULL once it is given up */
    const char *path;
    int64_t writer;
    char *real_path; /* of one that the user named; else NULL */
    bool has_steps;
    bool case_failed;
    struct buf key;
    struct buf turn_key;
    struct arena arena;
};

/* Keys are unique only within one transcript. */
static const char *qualify(struct buf *qualified, const struct transcript *transcript,
                           const char *key)
{
    if (!key)
        return NULL;
    buf_clear(qualified);
    buf_printf(qualified, "%s/%s", path_leaf(transcript->path), key);
    return buf_text(qualified);
}

/* Tells a failure of the case, which ends the recording, from one of the transcript. */
static bool note_stored(struct transcript *transcript, bool stored, struct error *err)
{
    if (transcript->key.failed || transcript->turn_key.failed)
        stored = fail_memory(err);
    transcript->case_failed = !stored;
    return stored;
}

/* The recording names and labels its trajectory. The first transcript adds what it alone knows. */
static bool describe(struct sink *sink, const struct trajectory *told, struct error *err)
{
    struct transcript *transcript = (struct transcript *)sink;
    struct transcripts *all = transcript->all;
    struct trajectory news = {
        .task = all->has_task ? NULL : told->task,
        .model = all->has_model ? NULL : told->model,
    };

    all->has_task |= news.task != NULL;
    all->has_model |= news.model != NULL;
    return note_stored(transcript, writer_describe(all->ledger->writer, &news, err), err);
}

/* A transcript's times are cut to whole milliseconds or seconds. */
static bool precedes(int64_t time_ns, int64_t start_ns)
{
    int64_t resolution = time_ns % NS_PER_SECOND == 0 ? NS_PER_SECOND : NS_PER_MS;

    return time_ns != 0 && time_ns <= start_ns - resolution;
}

static int64_t recorded_time(const struct transcript *transcript, int64_t stamp_ns)
{
    return clock_pinned_time(sandbox_host_time(transcript->all->sandbox, stamp_ns));
}

/* Linking takes a whole millisecond to be a rounded one, so a moved end must stay whole. */
static int64_t recorded_end(const struct transcript *transcript, int64_t stamp_ns)
{
    int64_t end_ns = recorded_time(transcript, stamp_ns);
    int64_t excess_ns = end_ns % NS_PER_MS;

    if (stamp_ns % NS_PER_MS != 0 || excess_ns <= 0 || end_ns > INT64_MAX - NS_PER_MS)
        return end_ns;
    return end_ns - excess_ns + NS_PER_MS;
}

static bool add_step(struct sink *sink, const char *key, const char *turn_key,
                     const struct step *told, struct error *err)
{
    struct transcript *transcript = (struct transcript *)sink;
    struct step step = *told;

    transcript->has_steps = true;
    step.start_ns = recorded_time(transcript, step.start_ns);
    if (precedes(step.start_ns, transcript->all->start_ns))
        step.flags |= STEP_UNRECORDED;
    key = qualify(&transcript->key, transcript, key);
    turn_key = qualify(&transcript->turn_key, transcript, turn_key);
    return note_stored(transcript,
                       ledger_add_step(transcript->all->ledger, key, turn_key, &step, err), err);
}

static bool add_result(struct sink *sink, const char *key, const struct step_result *told,
                       struct bytes text, struct bytes raw, struct error *err)
{
    struct transcript *transcript = (struct transcript *)sink;
    struct step_result result = *told;

    witness_settle(tail_witness(transcript->tail));
    result.end_ns = recorded_end(transcript, result.end_ns);
    key = qualify(&transcript->key, transcript, key);
    return note_stored(
        transcript, ledger_add_result(transcript->all->ledger, key, &result, text, raw, err), err);
}

/* An agent does not get to score itself. */
static bool ignore_score(struct sink *sink, const char *key, const struct score *score,
                         struct error *err)
{
    (void)sink, (void)key, (void)score, (void)err;
    return true;
}

/* The trajectory ends with the recording, not with one transcript. */
static bool ignore_finish(struct sink *sink, struct error *err)
{
    (void)sink, (void)err;
    return true;
}

static void note_problem(struct transcripts *all, const struct error *cause)
{
    if (!*all->problem.text)
        all->problem = *cause;
}

static void give_up(struct transcript *transcript, const struct error *cause)
{
    note_problem(transcript->all, cause);
    tail_close(transcript->tail);
    transcript->tail = NULL;
}

/* Tells the monitors of a path by which events may name a transcript that is followed. */
static bool remark_on_name(struct transcripts *all, const char *name, struct error *err)
{
    const struct remark remark = {
        .topic = TRANSCRIPT_TOPIC, .value = name, .text = "steps are read from this transcript"};

    if (map_find(&all->names, name, strlen(name)))
        return true;
    if (!map_put(&all->names, name, strlen(name)))
        return fail_memory(err);
    return writer_add_remark(all->ledger->writer, NULL, &remark, err);
}

/* `writer` is the pid of the process that was seen to write it, or 0 if the user named it. */
static bool add_transcript(struct transcripts *all, int file, const char *path, int64_t writer,
                           struct error *err)
{
    struct transcript **slot = ARRAY_PUSH(&all->files);
    struct transcript *transcript = slot ? calloc(1, sizeof *transcript) : NULL;
    struct error cause;

    if (!transcript) {
        all->files.count -= slot != NULL;
        return fail_memory(err);
    }
    *slot = transcript;
    transcript->sink =
        (struct sink){describe, add_step, add_result, ignore_score, .finish = ignore_finish};
    transcript->all = all;
    transcript->writer = writer;
    transcript->real_path = writer ? NULL : realpath(path, NULL);
    transcript->path = arena_text(&transcript->arena, path);
    if (!transcript->path)
        return fail_memory(err);
    transcript->tail = tail_open(file, path, &transcript->sink, &cause);
    if (!transcript->tail)
        give_up(transcript, &cause);

    /* A named one is found only after it was written to, so those events are judged again. */
    all->ledger->rewrote |= transcript->real_path != NULL;
    return remark_on_name(all, transcript->real_path ? transcript->real_path : path, err);
}

static bool has_tried(const struct transcripts *all, const char *name)
{
    return map_find(&all->paths, name, strlen(name)) != NULL;
}

static bool mark_tried(struct transcripts *all, const char *path, struct error *err)
{
    return map_put(&all->paths, path, strlen(path)) || fail_memory(err);
}

static bool follow(struct transcripts *all, int file, const char *path, int64_t writer,
                   struct error *err)
{
    struct stat status;

    if (fstat(file, &status) == 0) {
        const uint64_t inode[] = {status.st_dev, status.st_ino};

        if (map_find(&all->inodes, inode, sizeof inode))
            return true;
        if (!map_put(&all->inodes, inode, sizeof inode))
            return fail_memory(err);
    }
    return add_transcript(all, file, path, writer, err);
}

static bool has_room(struct transcripts *all)
{
    return all->files.count < MOST_TRANSCRIPTS ||
           fail(&all->problem, "only the first %d transcripts are followed", MOST_TRANSCRIPTS);
}

/* A file that the user named on the host may be in the sandbox under another path. */
static bool notice_alias(struct transcripts *all, const char *name, struct error *err)
{
    struct buf outside = {0};
    bool is_alias = false;

    for (size_t i = 0; name && !is_alias && i < all->files.count; i++) {
        const char *path = all->files.items[i]->real_path;

        buf_clear(&outside);
        is_alias = path && text_equal(path_leaf(path), path_leaf(name)) &&
                   sandbox_host_path(all->sandbox, name, &outside) &&
                   text_equal(buf_text(&outside), path);
    }
    buf_free(&outside);
    return !is_alias || remark_on_name(all, name, err);
}

bool transcripts_notice(struct transcripts *all, const struct event *event, struct error *err)
{
    struct error cause;

    if (all->sandbox && all->named_count > 0 &&
        !(notice_alias(all, event->path, err) && notice_alias(all, event->to, err)))
        return false;
    if (event->kind != EVENT_WRITE || event->error || !event->path ||
        !tail_recognises(event->path) || has_tried(all, event->path) || !has_room(all))
        return true;
    if (!mark_tried(all, event->path, err))
        return false;

    int file = reach_written_file(all->sandbox, event, &cause);

    if (file < 0) {
        note_problem(all, &cause);
        return true;
    }

    bool ok = follow(all, file, event->path, event->process.pid, err) &&
              remark_on_name(all, event->path, err);

    close(file);
    return ok;
}

/* A folder holds earlier runs too, so only its files that have changed are wanted. */
static bool is_wanted(const struct transcripts *all, const FTSENT *entry)
{
    const struct timespec *changed = &entry->fts_statp->st_mtim;

    if (entry->fts_info != FTS_F || has_tried(all, entry->fts_path))
        return false;
    return entry->fts_level == FTS_ROOTLEVEL || (ends_with(entry->fts_name, ".jsonl") &&
                                                 changed->tv_sec >= all->start_ns / NS_PER_SECOND);
}

static bool try_named(struct transcripts *all, const char *path, struct error *err)
{
    int file = reach_named_file(all->sandbox, path, &(struct error){0});

    if (file < 0)
        return true;

    bool ok = !tail_recognises_contents(file) || !has_room(all) ||
              (mark_tried(all, path, err) && follow(all, file, path, 0, err));

    close(file);
    return ok;
}

/* `found` is set if a transcript there is being followed. */
static bool search(struct transcripts *all, const char *path, bool *found, struct error *err)
{
    char *const roots[] = {(char *)path, NULL};
    FTS *tree = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    bool ok = true;

    if (!tree)
        return true;
    for (const FTSENT *entry = fts_read(tree); ok && entry; entry = fts_read(tree)) {
        if (is_wanted(all, entry))
            ok = try_named(all, entry->fts_path, err);
        *found |= has_tried(all, entry->fts_path);
    }
    fts_close(tree);
    return ok;
}

static bool search_named(struct transcripts *all, bool is_last, struct error *err)
{
    int64_t start_ns = clock_steady_ns();

    if (!is_last && start_ns < all->next_search_ns)
        return true;
    for (size_t i = 0; i < all->named_count; i++) {
        bool found = false;

        if (!search(all, all->named[i], &found, err))
            return false;
        if (is_last && !found && !*all->problem.text)
            error_set(&all->problem, "no readable transcript was written to %s", all->named[i]);
    }
    all->next_search_ns =
        start_ns + MAX(SEARCH_INTERVAL_NS, (clock_steady_ns() - start_ns) * SEARCH_REST);
    return true;
}

static bool read_each(struct transcripts *all, bool (*read)(struct tail *, struct error *),
                      struct error *err)
{
    for (size_t i = 0; i < all->files.count; i++) {
        struct transcript *transcript = all->files.items[i];

        if (!transcript->tail || read(transcript->tail, err))
            continue;
        if (transcript->case_failed)
            return false;
        give_up(transcript, err);
    }
    return true;
}

static bool remark_on_rewrite(struct transcript *transcript, enum rewrite rewrite,
                              struct error *err)
{
    struct transcripts *all = transcript->all;
    struct error fact;

    error_set(&fact, "%s was %s after it was read", transcript->path, rewrite_name(rewrite));

    const struct remark remark = {.step = writer_new_steps(all->ledger->writer),
                                  .topic = REWRITE_TOPIC,
                                  .value = rewrite_name(rewrite),
                                  .text = fact.text,
                                  .attention = rewrite != REWRITE_RETRACTED};

    if (remark.attention)
        note_problem(all, &fact);
    all->ledger->rewrote |= remark.attention;
    return writer_add_remark(all->ledger->writer, NULL, &remark, err);
}

static void revisit(const struct transcript *transcript)
{
    const struct sandbox *sandbox = transcript->all->sandbox;
    const struct event written = {.process.pid = transcript->writer, .path = transcript->path};
    struct error ignored;

    witness_revisit(tail_witness(transcript->tail),
                    transcript->writer ? reach_written_file(sandbox, &written, &ignored)
                                       : reach_named_file(sandbox, transcript->path, &ignored));
}

static bool check_each(struct transcripts *all, bool is_last, struct error *err)
{
    bool revisits = is_last || clock_steady_ns() >= all->next_revisit_ns;

    if (revisits)
        all->next_revisit_ns = clock_steady_ns() + REVISIT_INTERVAL_NS;
    for (size_t i = 0; i < all->files.count; i++) {
        struct transcript *transcript = all->files.items[i];

        if (!transcript->tail)
            continue;
        if (revisits)
            revisit(transcript);

        /* Gemini CLI deletes a session in which nothing happened. */
        enum rewrite rewrite = witness_check(tail_witness(transcript->tail), is_last);
        bool was_abandoned = rewrite == REWRITE_DELETED && !transcript->has_steps;

        if (rewrite != REWRITE_NONE && !was_abandoned &&
            !remark_on_rewrite(transcript, rewrite, err))
            return false;
    }
    return true;
}

bool transcripts_poll(struct transcripts *all, struct error *err)
{
    return search_named(all, false, err) && check_each(all, false, err) &&
           read_each(all, tail_poll, err);
}

/* This is no `problem`, or an agent could spoil a record to excuse the call that it held. */
static bool remark_on_damage(const struct transcript *transcript, struct error *err)
{
    const struct damage *damage = tail_damage(transcript->tail);
    struct buf fact = {0};
    bool ok = true;

    for (enum damage_kind kind = 0; ok && kind < DAMAGE_KIND_COUNT; kind++) {
        if (!damage_loses(kind) || damage->kinds[kind].count == 0)
            continue;
        buf_clear(&fact);
        damage_describe(&fact, damage, kind, transcript->path);
        report_note("%s", buf_text(&fact));

        const struct remark remark = {
            .topic = "transcript-damage", .value = transcript->path, .text = buf_text(&fact)};

        ok = fact.failed ? fail_memory(err)
                         : writer_add_remark(transcript->all->ledger->writer, NULL, &remark, err);
    }
    buf_free(&fact);
    return ok;
}

bool transcripts_finish(struct transcripts *all, struct error *err)
{
    bool ok = search_named(all, true, err) && check_each(all, true, err) &&
              read_each(all, tail_poll, err) && read_each(all, tail_finish, err);

    for (size_t i = 0; ok && i < all->files.count; i++)
        ok = !all->files.items[i]->tail || remark_on_damage(all->files.items[i], err);
    return ok;
}

void transcripts_free(struct transcripts *all)
{
    for (size_t i = 0; i < all->files.count; i++) {
        struct transcript *transcript = all->files.items[i];

        tail_close(transcript->tail);
        free(transcript->real_path);
        buf_free(&transcript->key);
        buf_free(&transcript->turn_key);
        arena_free(&transcript->arena);
        free(transcript);
    }
    ARRAY_FREE(&all->files);
    map_free(&all->paths, NULL);
    map_free(&all->names, NULL);
    map_free(&all->inodes, NULL);
}
