/* hold, resume and end, which differ only in the order that they give. */
#include "core/case/read.h"
#include "tui/commands/commands.h"
#include "tui/hold/decide.h"

static enum order_kind kind_of(const struct command *command)
{
    if (command == &hold_command)
        return ORDER_HOLD;
    return command == &resume_command ? ORDER_RESUME : ORDER_END;
}

static bool give_order(const struct invocation *call, struct casefile *cf, struct arena *arena,
                       struct error *err)
{
    struct order order = {.kind = kind_of(call->command)};
    const char *id = call->operands[0];
    int64_t key;

    (void)arena;
    if (!order_set_reason(&order, flag_value(call, "reason"), err) ||
        !(id ? case_find(cf, id, &key, err) : decide_whom(cf, &key, err)) ||
        !decide(cf, key, &order, err))
        return false;
    report_note("%s", err->text);
    return true;
}

static int run(const struct invocation *call)
{
    return command_with_case(call, CASE_EXISTING, give_order);
}

static const struct flag flags[] = {
    {"reason", "TEXT", "say why, for the record"},
    {0},
};

const struct command hold_command = {
    .name = "hold",
    .operands = "[ID]",
    .summary = "freeze a command that is being recorded, until it is resumed or ended",
    .examples = "sysalibi hold --reason 'why is it reading that?'\n",
    .flags = flags,
    .most_operands = 1,
    .run = run,
};

const struct command resume_command = {
    .name = "resume",
    .operands = "[ID]",
    .summary = "let a held command go on",
    .examples = "sysalibi resume --reason 'the task asks for that key'\n",
    .flags = flags,
    .most_operands = 1,
    .run = run,
};

const struct command end_command = {
    .name = "end",
    .operands = "[ID]",
    .summary = "kill a command that is being recorded, held or not, and all that it started",
    .examples = "sysalibi end 3f2a\n",
    .flags = flags,
    .most_operands = 1,
    .run = run,
};
