/* `sysalibi visibility [CONFIGURATION...]` */
#include "bpf/privilege.h"
#include "core/base/strings.h"
#include "core/text/escape.h"
#include "tui/cli/output.h"
#include "tui/cli/table.h"
#include "tui/commands/commands.h"
#include "tui/screen/screen.h"
#include "tui/visibility/measure.h"

enum {
    DEFAULT_SECONDS = 600,
    MOST_SECONDS = 86400,
};

/* A sandbox's name stands for all its configurations, unless one of them has that name. */
static bool answers_to(const struct configuration *configuration, const char *name)
{
    return text_equal(name,
                      configuration_named(name) ? configuration->name : configuration->sandbox);
}

static bool is_chosen(const struct invocation *call, const struct configuration *configuration)
{
    for (char **name = call->operands; *name; name++) {
        if (answers_to(configuration, *name))
            return true;
    }
    return call->operand_count == 0;
}

static bool check_name(const char *name, struct error *err)
{
    struct buf known = {0};
    bool found = false;

    for (const struct configuration *each = configurations; each->name; each++) {
        found |= answers_to(each, name);
        buf_printf(&known, "%s%s", known.size > 0 ? ", " : "", each->name);
    }
    if (!found)
        error_set(err, "'%s' is no configuration: there are %s", name, buf_text(&known));
    buf_free(&known);
    return found;
}

static bool read_usage(const struct invocation *call, struct experiment_options *options,
                       struct error *err)
{
    int64_t seconds = DEFAULT_SECONDS;

    for (char **name = call->operands; *name; name++) {
        if (!check_name(*name, err))
            return false;
    }
    if (flag_given(call, "screen") && flag_given(call, "json"))
        return fail(err, "--screen and --json do not go together");
    if (flag_given(call, "screen") && !screen_available())
        return fail(err, "--screen needs a terminal");
    if (!flag_number(call, "timeout", 1, MOST_SECONDS, &seconds, err))
        return false;
    *options = (struct experiment_options){flag_value(call, "kernel"), (unsigned)seconds};
    return true;
}

static bool measure_chosen(const struct invocation *call, const struct experiment_options *options,
                           json_t *matrix, struct error *err)
{
    for (const struct configuration *each = configurations; each->name; each++) {
        if (!is_chosen(call, each))
            continue;
        report_note("measuring %s: %s", each->name, each->summary);

        json_t *row = measure(each, options, err);

        if (!row)
            return false;
        if (json_array_append_new(matrix, row) != 0)
            return fail_memory(err);
    }
    return true;
}

static bool recall_chosen(const struct invocation *call, struct casefile *cf, json_t *matrix,
                          struct error *err)
{
    json_t *kept = matrix_load(cf, err);
    bool ok = kept != NULL;

    for (const struct configuration *each = configurations; ok && each->name; each++) {
        json_t *row = matrix_row(kept, each->name);

        if (row && is_chosen(call, each) && json_array_append(matrix, row) != 0)
            ok = fail_memory(err);
    }
    json_decref(kept);
    return ok && (json_array_size(matrix) > 0 ||
                  fail(err, "the case holds no such measurement: run it without --last"));
}

static bool print_cells(const json_t *matrix, enum vantage vantage, struct error *err)
{
    struct table table = {0};

    table_column(&table, vantage_titles[vantage], ALIGN_LEFT);
    for (size_t i = 0; i < OPERATION_COUNT; i++)
        table_column(&table, operation_name(i), ALIGN_LEFT);
    for (size_t at = 0; at < json_array_size(matrix); at++) {
        const json_t *row = json_array_get(matrix, at);

        table_cell(&table, "%s", row_text(row, "name"));
        for (size_t i = 0; i < OPERATION_COUNT; i++)
            table_cell(&table, "%s", result_words[row_cell(row, vantage, i).result].name);
    }

    bool ok = table_print(&table, err) && print_text("\n", err);

    table_free(&table);
    return ok;
}

/* One line for a vantage that is void, and otherwise one for each cell that was not measured. */
static void add_reasons(struct buf *out, const json_t *row, enum vantage vantage)
{
    bool is_void = row_is_void(row, vantage);

    for (size_t i = 0; i < (is_void ? 1 : OPERATION_COUNT); i++) {
        struct cell cell = row_cell(row, vantage, i);

        if (result_is_measured(cell.result))
            continue;
        buf_printf(out, "  %s%s%s, %s: ", is_void ? "" : operation_name(i), is_void ? "" : " ",
                   vantage_titles[vantage], result_words[cell.result].name);
        escape_line(out, bytes_of(cell.reason));
        buf_add_char(out, '\n');
    }
}

static bool print_notes(const json_t *matrix, struct error *err)
{
    struct buf out = {0};
    struct buf about = {0};

    for (enum result result = 0; result_is_measured(result); result++)
        buf_printf(&out, "%s: %s\n", result_words[result].name, result_words[result].meaning);
    buf_add_char(&out, '\n');
    for (size_t at = 0; at < json_array_size(matrix); at++) {
        const json_t *row = json_array_get(matrix, at);

        buf_clear(&about);
        buf_printf(&about, "%s: ", row_text(row, "name"));
        row_describe(&about, row);
        out.failed |= about.failed;
        escape_line(&out, buf_bytes(&about));
        buf_add_char(&out, '\n');
        for (enum vantage vantage = 0; vantage < VANTAGE_COUNT; vantage++)
            add_reasons(&out, row, vantage);
    }
    buf_free(&about);
    return print_and_free(&out, err);
}

static bool print_matrix(const struct invocation *call, json_t *matrix, struct error *err)
{
    if (flag_given(call, "screen"))
        return true;
    if (flag_given(call, "json"))
        return print_json(json_incref(matrix), err);
    return print_cells(matrix, FROM_HOST, err) && print_cells(matrix, FROM_INSIDE, err) &&
           print_notes(matrix, err);
}

/* What is unavailable is a failure only if it was asked for by name, or if everything is. */
static bool went_well(const struct invocation *call, const json_t *matrix)
{
    size_t counts[RESULT_COUNT] = {0};

    for (size_t at = 0; at < json_array_size(matrix); at++) {
        for (enum vantage vantage = 0; vantage < VANTAGE_COUNT; vantage++) {
            for (size_t i = 0; i < OPERATION_COUNT; i++)
                counts[row_cell(json_array_get(matrix, at), vantage, i).result]++;
        }
    }
    if (counts[RESULT_CONTROL_FAILED] > 0 || counts[RESULT_NOT_DONE] > 0)
        return false;
    if (call->operand_count > 0)
        return counts[RESULT_UNAVAILABLE] == 0;
    return counts[RESULT_UNAVAILABLE] < json_array_size(matrix) * VANTAGE_COUNT * OPERATION_COUNT;
}

static bool show_last(const struct invocation *call, json_t *matrix, struct casefile **cf,
                      struct error *err)
{
    *cf = privilege_drop(err) ? command_open_case(call, CASE_EXISTING, err) : NULL;
    return *cf && recall_chosen(call, *cf, matrix, err) && print_matrix(call, matrix, err);
}

/* It is printed first, so that a case that does not open costs no measurement. */
static bool show_new(const struct invocation *call, const struct experiment_options *options,
                     json_t *matrix, struct casefile **cf, struct error *err)
{
    if (!measure_chosen(call, options, matrix, err) || !privilege_drop(err) ||
        !print_matrix(call, matrix, err))
        return false;
    *cf = command_open_case(call, CASE_CREATE, err);
    return *cf && matrix_keep(*cf, matrix, err);
}

static int run(const struct invocation *call)
{
    struct experiment_options options;
    struct casefile *cf = NULL;
    struct error err;

    if (!read_usage(call, &options, &err))
        return report_usage(call, "%s", err.text);

    bool is_recalled = flag_given(call, "last");
    json_t *matrix = json_array();
    bool ok = (matrix || fail_memory(&err)) &&
              (is_recalled ? show_last(call, matrix, &cf, &err)
                           : show_new(call, &options, matrix, &cf, &err)) &&
              (!flag_given(call, "screen") ||
               screen_run(cf, (struct screen_opening){.request = REQUEST_VISIBILITY}, &err));
    int status = is_recalled || went_well(call, matrix) ? EXIT_DONE : EXIT_FAILED;

    json_decref(matrix);
    case_close(cf);
    return ok ? status : report_failure(&err);
}

static const struct flag flags[] = {
    {"last", NULL, "measure nothing, and show what the case keeps"},
    {"screen", NULL, "open the matrix on the screen, where each cell shows its event"},
    {"kernel", "PATH", "the kernel for virtual machines; by default, the newest in /boot"},
    {"timeout", "SECONDS", "end a sandbox that takes longer (default 600)"},
    {0},
};

const struct command visibility_command = {
    .name = "visibility",
    .operands = "[CONFIGURATION...]",
    .summary = "measure what each sandbox hides from the host, and shows from inside",
    .examples = "sudo sysalibi visibility\n"
                "sudo sysalibi visibility none bwrap runc gvisor vm-block vm-9p vm-virtiofs\n"
                "sudo sysalibi visibility gvisor-overlay --json | jq '.[].host.delete'\n"
                "sysalibi visibility --last --screen\n",
    .flags = flags,
    .most_operands = ANY_NUMBER,
    .prints_data = true,
    .run = run,
};
