#include "tui/import/import.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/strings.h"
#include "core/case/chunks.h"
#include "importers/import.h"
#include "importers/read/decode.h"
#include "importers/share.h"
#include "tui/cli/command.h"
#include "tui/import/overseer.h"
#include "tui/import/relay.h"

#define STANDARD_INPUT "-"

struct job {
    struct store store;
    struct relay relay;
    struct overseer overseer;
    struct import_summary *summary;
    const struct format *format; /* of the file that was read last */
};

static void report_file(struct job *job, const char *path, struct error *err)
{
    progress_hide(&job->overseer.progress);
    error_prefix(err, "%s", path);
    report_failure(err);
    job->summary->failed_files++;
}

static void report_damage(struct job *job, const struct damage *damage, const char *path)
{
    struct buf line = {0};

    for (enum damage_kind kind = 0; kind < DAMAGE_KIND_COUNT; kind++) {
        if (damage->kinds[kind].count == 0)
            continue;
        progress_hide(&job->overseer.progress);
        buf_clear(&line);
        damage_describe(&line, damage, kind, path);
        report_note("%s", buf_text(&line));
    }
    buf_free(&line);
}

static void report_replaced(struct job *job, const char *path, const char *what, int64_t count)
{
    static const char advice[] = "; if these are other runs, give each table its own --dataset";

    if (count == 0)
        return;
    progress_hide(&job->overseer.progress);
    report_note("%s: replaced the %s of %" PRId64 " %s already in the case%s", path, what, count,
                PLURAL(count, "trajectory", "trajectories"),
                job->format == &score_table_format ? advice : "");
}

/* In a folder, a file of unknown format is a failure only if its name promises a log. */
static bool is_named_like_log(const char *path)
{
    static const char *const endings[] = {".json", ".jsonl", ".ndjson", ".eval", ".gz", ".zst"};
    static const char *const indexes[] = {"sessions-index.json", "logs.json", "listing.json",
                                          "eval-set.json", NULL};

    if (is_one_of(path_leaf(path), indexes) || ends_with(path, ".meta.json"))
        return false;
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (ends_with(path, endings[i]))
            return true;
    return false;
}

static int64_t trajectories_met(const struct store_counts *counts)
{
    return counts->trajectories + counts->grown + counts->unchanged + counts->annotated +
           counts->elsewhere;
}

static bool read_as(struct job *job, const struct format *format, const struct reading *reading,
                    struct error *err)
{
    /* Tables and exports use the case as they go, and events are too small to be worth a copy. */
    job->relay.direct =
        format == &score_table_format || format == &exchange_format || format->is_kernel_log;

    struct share share;
    struct reading part = share_start(&share, reading);
    bool read = import_read(format, reading->options->shard.count ? &part : reading, err) &&
                watch_check(reading->watch, err) && store_check_conflicts(&job->store, err);

    share_free(&share);

    /* What the relay still holds came first, and so did a failure to store it. */
    bool stored = relay_drain(&job->relay, err);

    job->relay.direct = true;
    return stored && read;
}

static bool read_input(struct job *job, const struct reading *reading, bool in_folder,
                       struct error *err)
{
    const struct format *format;
    int64_t met_before = trajectories_met(&job->store.counts);

    if (!import_detect(reading, &format, err))
        return false;
    if (!format && in_folder &&
        (!is_named_like_log(reading->path) || input_window(reading->input).size == 0)) {
        job->summary->ignored_files++;
        return true;
    }
    if (!format) {
        import_explain_unknown(reading, err);
        return false;
    }
    job->format = format;
    if (!read_as(job, format, reading, err))
        return false;
    if (trajectories_met(&job->store.counts) == met_before) {
        if (damage_lost(reading->damage) > 0 || reading->damage->kinds[DAMAGE_UNKNOWN_TYPE].count)
            return fail(err, "nothing in it could be read as %s", format->name);
        progress_hide(&job->overseer.progress);
        report_note("%s: holds no trajectory", reading->path);
    }
    job->summary->files++;
    return true;
}

/* `size` is left alone unless the file has one. */
static struct input *open_input(struct job *job, const char *path, uint64_t *size,
                                struct error *err)
{
    int fd = text_equal(path, STANDARD_INPUT) ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                              : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    struct stat about;

    if (fd < 0) {
        error_set_errno(err, "cannot open");
        return NULL;
    }
    if (fstat(fd, &about) == 0)
        *size = (uint64_t)about.st_size;

    struct input *input = input_watched(fd, &job->overseer.watch, err);

    return input ? input_unwrapping(input, err) : NULL;
}

static void import_file(struct job *job, const char *path, bool in_folder)
{
    bool piped = text_equal(path, STANDARD_INPUT);
    char *absolute = piped ? NULL : realpath(path, NULL);
    struct store_counts before = job->store.counts;
    struct damage damage = {0};
    struct error err;
    struct error commit_err;
    uint64_t size = 0;
    struct reading reading = {
        .path = piped ? "(standard input)" : path,
        .input = open_input(job, path, &size, &err),
        .dataset = job->store.dataset,
        .sink = &job->relay.sink,
        .watch = &job->overseer.watch,
        .catalog = &job->store.catalog,
        .damage = &damage,
        .options = job->store.options,
    };

    job->store.source = absolute ? absolute : reading.path;
    job->overseer.refused = reading.options->strict ? &damage : NULL;

    bool read = reading.input && read_input(job, &reading, in_folder, &err);
    bool committed = store_end_file(&job->store, &commit_err);

    report_damage(job, &damage, reading.path);
    report_replaced(job, reading.path, "label or outcomes",
                    job->store.counts.relabelled - before.relabelled);
    report_replaced(job, reading.path, "scores", job->store.counts.rescored - before.rescored);
    job->summary->damaged_records += damage_lost(&damage);
    if (!read || !committed)
        report_file(job, reading.path, read ? &commit_err : &err);
    overseer_end_file(&job->overseer, size);
    input_close(reading.input);
    free(absolute);
}

static int compare_names(const FTSENT **a, const FTSENT **b)
{
    return strverscmp((*a)->fts_name, (*b)->fts_name);
}

static void import_entry(struct job *job, FTS *walk, FTSENT *entry)
{
    /* Claude Code keeps long outputs in tool-results, and those may look like logs. */
    static const char *const not_entered[] = {".git", "tool-results", NULL};
    struct stat target;
    struct error err;

    if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS) {
        error_set(&err, "cannot read: %s", strerror(entry->fts_errno));
        report_file(job, entry->fts_path, &err);
    } else if (entry->fts_info == FTS_D || entry->fts_info == FTS_DP) {
        if (entry->fts_level > FTS_ROOTLEVEL && is_one_of(entry->fts_name, not_entered))
            fts_set(walk, entry, FTS_SKIP);
    } else if (entry->fts_name[0] != '.' && stat(entry->fts_path, &target) == 0 &&
               S_ISREG(target.st_mode)) {
        import_file(job, entry->fts_path, true);
    } else {
        job->summary->ignored_files++;
    }
}

static void explain_no_logs(struct error *err)
{
    struct buf names = {0};

    format_list(&names);
    error_set(err, "no logs in this folder. The formats are %s", buf_text(&names));
    buf_free(&names);
}

/* Links to files are followed, and links to folders are not. */
static void import_folder(struct job *job, char *path)
{
    int64_t met_before = job->summary->files + job->summary->failed_files;
    char *roots[] = {path, NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, compare_names);
    struct error err;

    for (FTSENT *entry; walk && !overseer_interrupted() && (entry = fts_read(walk));)
        import_entry(job, walk, entry);
    if (overseer_interrupted()) {
        job->summary->failed_files++;
    } else if (errno) {
        error_set_errno(&err, "cannot read");
        report_file(job, path, &err);
    } else if (job->summary->files + job->summary->failed_files == met_before) {
        explain_no_logs(&err);
        report_file(job, path, &err);
    }
    if (walk)
        fts_close(walk);
}

static void import_path(struct job *job, char *path)
{
    bool piped = text_equal(path, STANDARD_INPUT);
    struct stat about;
    bool is_folder = !piped && stat(path, &about) == 0 && S_ISDIR(about.st_mode);
    char *folder = is_folder ? realpath(path, NULL) : NULL;
    const char *name = piped ? "stdin" : path_leaf(folder ? folder : path);
    const char *chosen = job->store.options->dataset;

    job->store.dataset = chosen ? chosen : name[0] ? name : path;
    if (is_folder)
        import_folder(job, path);
    else
        import_file(job, path, false);
    free(folder);
}

bool import_paths(struct casefile *cf, char *const *paths, const struct import_options *options,
                  struct import_summary *summary)
{
    struct job job = {.summary = summary};

    *summary = (struct import_summary){0};
    store_start(&job.store, cf, options);
    overseer_start(&job.overseer, &job.relay, paths);
    job.store.relay = &job.relay;
    relay_start(&job.relay, &job.store.sink, store_pause, &job.overseer.watch);
    case_compress_aside(cf);
    for (; *paths && !overseer_interrupted(); paths++)
        import_path(&job, *paths);
    relay_stop(&job.relay);
    overseer_stop(&job.overseer);
    summary->stored = job.store.counts;
    return summary->failed_files == 0;
}
