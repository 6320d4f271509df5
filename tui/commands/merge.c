#include "core/case/merge.h"
#include "core/case/case.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "tui/cli/digests.h"
#include "tui/cli/output.h"
#include "tui/commands/commands.h"

struct source_case {
    const char *path;
    struct digest digest;
};

static bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;

    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static int compare_sources(const void *a, const void *b)
{
    const struct source_case *first = a;
    const struct source_case *second = b;
    int order = memcmp(&first->digest, &second->digest, sizeof first->digest);

    return order ? order : strcmp(first->path, second->path);
}

/* They are taken in the order of their digests, so that the operands' order shows nowhere. */
static bool list_sources(const struct invocation *call, struct source_case *sources,
                         struct error *err)
{
    for (int i = 0; i < call->operand_count; i++) {
        struct casefile *cf = case_open_read_only(call->operands[i], err);
        bool ok = cf && case_digest(cf, &sources[i].digest, err);

        case_close(cf);
        if (!ok)
            return false;
        sources[i].path = call->operands[i];
    }
    qsort(sources, (size_t)call->operand_count, sizeof *sources, compare_sources);
    return true;
}

static bool merge_source(struct merger *merger, const char *path)
{
    int64_t conflicts = merger->counts.conflicts;
    struct error err;

    if (is_same_file(path, case_path(merger->into))) {
        report_note("%s is the case itself, so it is left out", path);
        return true;
    }

    struct casefile *from = case_open_read_only(path, &err);
    bool ok = from && merge_case(merger, from, &err) &&
              (merger->counts.conflicts == conflicts || fail(&err, "merged but for its conflicts"));

    case_close(from);
    if (!ok)
        report_note("%s: %s", path, err.text);
    return ok;
}

static bool print_counts(const struct invocation *call, const struct merge_counts *counts,
                         int64_t failed, struct error *err)
{
    if (flag_given(call, "json"))
        return print_json(
            json_pack("{sI sI sI sI sI sI sI}", "added", (json_int_t)counts->added, "grown",
                      (json_int_t)counts->grown, "known", (json_int_t)counts->known, "conflicts",
                      (json_int_t)counts->conflicts, "disputes", (json_int_t)counts->disputes,
                      "scorings_set_aside", (json_int_t)counts->scorings, "failed_cases",
                      (json_int_t)failed),
            err);

    struct buf out = {0};

    buf_printf(&out,
               "Trajectories: %" PRId64 " added, %" PRId64 " grown, %" PRId64 " already known",
               counts->added, counts->grown, counts->known);
    if (counts->conflicts > 0)
        buf_printf(&out, ", %" PRId64 " in conflict", counts->conflicts);
    if (counts->scorings > 0)
        buf_printf(&out, ". Scorings set aside for another configuration's: %" PRId64,
                   counts->scorings);
    buf_add_text(&out, ".\n");
    return print_and_free(&out, err);
}

static int run(const struct invocation *call)
{
    struct source_case *sources = calloc((size_t)call->operand_count, sizeof *sources);
    struct merger merger = {.report = report_note};
    struct error err;
    int64_t failed = 0;
    bool ok = (sources || fail_memory(&err)) && list_sources(call, sources, &err) &&
              (merger.into = command_open_case(call, CASE_CREATE, &err));

    for (int i = 0; ok && i < call->operand_count; i++)
        failed += !merge_source(&merger, sources[i].path);
    if (ok)
        report_case_digest(merger.into);
    ok = ok && print_counts(call, &merger.counts, failed, &err);
    case_close(merger.into);
    free(sources);
    return !ok ? report_failure(&err) : failed ? EXIT_FAILED : EXIT_DONE;
}

const struct command merge_command = {
    .name = "merge",
    .operands = "CASE...",
    .summary = "add other cases' trajectories, scores and reviews to the case",
    .examples = "sysalibi merge shard-*.case --case all.case\n",
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .prints_data = true,
    .run = run,
};
