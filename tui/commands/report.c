/* `report`: one self-contained HTML page, of a trajectory or of a budget analysis. */
#include <locale.h>

#include "core/base/strings.h"
#include "tui/cli/output.h"
#include "tui/commands/commands.h"
#include "tui/export/destination.h"
#include "tui/report/pages.h"

static bool check_usage(const struct invocation *call, const struct appraisal *appraisal,
                        struct error *err)
{
    if (call->operand_count == 0)
        return flag_given(call, "budget") || flag_given(call, "safety") ||
               fail(err, "report needs a trajectory's ID, or --budget");
    for (size_t i = 0; i < call->flag_count; i++) {
        if (!is_one_of(call->flags[i].name, NAMES("case", "output", "monitor")))
            return fail(err, "--%s is for a budget analysis, which takes no ID",
                        call->flags[i].name);
    }
    return appraisal->question.monitor_count <= 1 ||
           fail(err, "a trajectory's report takes one --monitor, and shows the others' scores too");
}

static bool write_page(struct buf *page, const struct invocation *call, struct casefile *cf,
                       struct appraisal *appraisal, struct error *err)
{
    int64_t key;

    if (call->operand_count == 0)
        return write_budget_page(page, cf, appraisal, err);
    return case_find(cf, call->operands[0], &key, err) &&
           write_trajectory_page(page, cf, key, flag_value(call, "monitor"), err);
}

/* A page is UTF-8 whatever the terminal is. Without that locale, all but ASCII is escaped. */
static bool print_page(const struct invocation *call, struct casefile *cf,
                       struct appraisal *appraisal, struct error *err)
{
    struct buf page = {0};

    (void)setlocale(LC_CTYPE, "C.UTF-8");

    bool ok = write_page(&page, call, cf, appraisal, err) && print_buf(&page, err);

    (void)setlocale(LC_CTYPE, "");
    buf_free(&page);
    return ok;
}

static bool work(const struct invocation *call, struct appraisal *appraisal, struct error *err)
{
    struct destination destination = {0};
    struct casefile *cf = NULL;
    bool ok = destination_open(&destination, flag_value(call, "output"), err) &&
              (cf = command_open_case(call, CASE_EXISTING, err)) &&
              print_page(call, cf, appraisal, err);

    case_close(cf);
    return destination_close(&destination, ok, err);
}

static int run(const struct invocation *call)
{
    struct appraisal appraisal;
    struct error err;
    int status = EXIT_DONE;

    if (!appraisal_read_flags(&appraisal, call, &err) || !check_usage(call, &appraisal, &err))
        status = report_usage(call, "%s", err.text);
    else if (!work(call, &appraisal, &err))
        status = report_failure(&err);
    appraisal_free(&appraisal);
    return status;
}

static const struct flag flags[] = {
    {"output", "FILE", "write here, not to stdout"},
    APPRAISAL_FLAGS,
    {0},
};

const struct command report_command = {
    .name = "report",
    .operands = "[ID]",
    .summary = "write a trajectory, or a budget analysis, as one HTML page",
    .examples = "sysalibi report fix-flaky-test --output run.html\n"
                "sysalibi report --budget 1% --monitor combined --output budget.html\n",
    .flags = flags,
    .most_operands = 1,
    .run = run,
};
