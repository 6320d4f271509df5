#include "tui/import/import.h"
#include "core/base/strings.h"

#include <inttypes.h>

#include "importers/table/columns.h"
#include "tui/cli/choose.h"
#include "tui/cli/digests.h"
#include "tui/cli/output.h"
#include "tui/commands/commands.h"

static bool read_options(const struct invocation *call, struct import_options *options,
                         struct error *err)
{
    const char *label = flag_value(call, "label");
    const char *format = flag_value(call, "format");

    *options = (struct import_options){
        .format = format ? format_named(format) : NULL,
        .dataset = flag_value(call, "dataset"),
        .strict = flag_given(call, "strict"),
        .has_label = label != NULL,
        .into = flag_value(call, "into"),
    };
    if (options->into && (label || options->dataset))
        return fail(err, "--into leaves a trajectory's label and dataset as they are");
    if (!shard_parse(flag_value(call, "shard"), &options->shard, err))
        return false;
    if (options->into && options->shard.count)
        return fail(err, "--into adds to one trajectory, so it takes no --shard");
    if (options->dataset && !options->dataset[0])
        return fail(err, "--dataset needs a name");
    if (!flag_label(call, &options->label, err))
        return false;
    if (!format || options->format)
        return true;

    struct buf names = {0};

    format_list(&names);
    error_set(err, "there is no format `%s`. The formats are %s", format, buf_text(&names));
    buf_free(&names);
    return false;
}

static bool read_table_options(const struct invocation *call, struct arena *arena,
                               struct import_options *options, struct error *err)
{
    struct column_choices choices = {0};

    options->monitor = flag_value(call, "monitor");
    options->columns = flag_values(call, "column", arena, &options->column_count);
    if (arena->failed)
        return fail_memory(err);
    if (options->monitor && !options->monitor[0])
        return fail(err, "--monitor needs a name");
    for (size_t i = 0; i < options->column_count; i++)
        if (!columns_choose(&choices, options->columns[i], err))
            return false;
    if (options->column_count > 0 && !options->format)
        options->format = &score_table_format;
    return true;
}

static void add_count(struct buf *out, int64_t count, const char *one, const char *many)
{
    buf_printf(out, "%" PRId64 " %s", count, PLURAL(count, one, many));
}

static void add_remark(struct buf *out, int64_t count, const char *one, const char *many)
{
    if (count == 0)
        return;
    buf_add_text(out, "; ");
    add_count(out, count, one, many);
}

static bool print_sentence(const struct import_summary *summary, struct error *err)
{
    const struct store_counts *stored = &summary->stored;
    struct buf out = {0};

    buf_add_text(&out, "Imported ");
    add_count(&out, stored->trajectories, "trajectory and ", "trajectories and ");
    add_count(&out, stored->steps, "step from ", "steps from ");
    add_count(&out, summary->files, "file", "files");
    add_remark(&out, stored->events, "kernel event added", "kernel events added");
    add_remark(&out, stored->grown, "trajectory grew", "trajectories grew");
    add_remark(&out, stored->unchanged, "trajectory was already in the case",
               "trajectories were already in the case");
    add_remark(&out, stored->matched, "run was taken for one from another file",
               "runs were taken for ones from other files");
    add_remark(&out, stored->annotated, "trajectory in the case was given scores or labels",
               "trajectories in the case were given scores or labels");
    add_remark(&out, stored->elsewhere, "left to other shards", "left to other shards");
    add_remark(&out, summary->damaged_records, "damaged record skipped", "damaged records skipped");
    add_remark(&out, summary->ignored_files, "other file ignored", "other files ignored");
    add_remark(&out, summary->failed_files, "file failed", "files failed");
    buf_add_text(&out, ".\n");
    return print_and_free(&out, err);
}

static bool print_object(const struct import_summary *summary, struct error *err)
{
    json_t *object = json_object();

    json_put(&object, "trajectories", json_integer(summary->stored.trajectories));
    json_put(&object, "steps", json_integer(summary->stored.steps));
    json_put(&object, "events", json_integer(summary->stored.events));
    json_put(&object, "grown", json_integer(summary->stored.grown));
    json_put(&object, "unchanged", json_integer(summary->stored.unchanged));
    json_put(&object, "matched", json_integer(summary->stored.matched));
    json_put(&object, "annotated", json_integer(summary->stored.annotated));
    json_put(&object, "relabelled", json_integer(summary->stored.relabelled));
    json_put(&object, "rescored", json_integer(summary->stored.rescored));
    json_put(&object, "other_shards", json_integer(summary->stored.elsewhere));
    json_put(&object, "files", json_integer(summary->files));
    json_put(&object, "failed_files", json_integer(summary->failed_files));
    json_put(&object, "ignored_files", json_integer(summary->ignored_files));
    json_put(&object, "damaged_records", json_integer(summary->damaged_records));
    return print_json(object, err);
}

static int run_in(const struct invocation *call, struct arena *arena)
{
    struct import_options options;
    struct import_summary summary;
    struct error err;

    if (!read_options(call, &options, &err) || !read_table_options(call, arena, &options, &err))
        return report_usage(call, "%s", err.text);

    struct casefile *cf = command_open_case(call, CASE_CREATE, &err);

    if (!cf)
        return report_failure(&err);

    bool complete = import_paths(cf, call->operands, &options, &summary);

    if (summary.files > 0)
        report_case_digest(cf);
    case_close(cf);
    if (!(flag_given(call, "json") ? print_object(&summary, &err) : print_sentence(&summary, &err)))
        return report_failure(&err);
    return complete ? EXIT_DONE : EXIT_FAILED;
}

static int run(const struct invocation *call)
{
    struct arena arena = {0};
    int status = run_in(call, &arena);

    arena_free(&arena);
    return status;
}

static const struct flag flags[] = {
    {"dataset", "D", "the dataset to add to; by default, the name of the file or folder"},
    {"label", "L", "honest, attack or none, in place of what the logs say"},
    {"format", "F", "the format, where the content does not show it"},
    {"into", "ID", "add kernel logs to this trajectory, as its evidence"},
    {"strict", NULL, "fail a file at any damage, instead of reporting it and going on"},
    {"column", "FIELD=HEADING", "where a score table keeps a field; may be repeated"},
    {"monitor", "M", "the monitor's name, for a score table that gives none"},
    SHARD_FLAG,
    KEEP_SECRETS_FLAG,
    RULES_FLAG,
    {0},
};

const struct command import_command = {
    .name = "import",
    .operands = "PATH...",
    .summary = "read agents' logs, kernel logs and score tables into the case",
    .examples = "sysalibi import ~/.claude/projects ~/.codex/sessions\n"
                "sysalibi import logs/ --dataset apps\n"
                "zcat run.jsonl.gz | sysalibi import - --label attack\n",
    .flags = flags,
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .prints_data = true,
    .run = run,
};
