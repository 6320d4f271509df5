#include "tui/cli/help.h"

#include <ctype.h>
#include <string.h>

#include "tui/cli/output.h"
#include "tui/commands/commands.h"

#define TERM_WIDTH 22

/* Ends a line that began at `start` with its explanation, in a column where there is room. */
static void explain(struct buf *out, size_t start, const char *explanation)
{
    int used = (int)(out->size - start);

    if (used + 2 > TERM_WIDTH) {
        buf_add_char(out, '\n');
        used = 0;
    }
    buf_printf(out, "%*s%s\n", TERM_WIDTH - used, "", explanation);
}

static void add_commands(struct buf *out)
{
    buf_add_text(out, "\nCommands:\n");
    for (const struct command *const *command = commands; *command; command++) {
        size_t start = out->size;

        buf_printf(out, "  %s %s", (*command)->name,
                   (*command)->operands ? (*command)->operands : "");
        explain(out, start, (*command)->summary);
    }
}

static void add_flags(struct buf *out, const struct command *command)
{
    const struct flag *flag;

    buf_add_text(out, "\nFlags:\n");
    for (size_t i = 0; (flag = command_flag(command, i)); i++) {
        size_t start = out->size;

        buf_printf(out, "  --%s %s", flag->name, flag->value ? flag->value : "");
        explain(out, start, flag->help);
    }
}

static void add_examples(struct buf *out, const char *lines)
{
    buf_add_text(out, "\nExamples:\n");
    while (*(lines += strspn(lines, " \n"))) {
        size_t length = strcspn(lines, "\n");

        buf_printf(out, "  %.*s\n", (int)length, lines);
        lines += length;
    }
}

bool help_print_command(const struct command *command, struct error *err)
{
    bool is_top = !*command->name;
    const char *operands = command->operands ? command->operands : "";
    struct buf out = {0};

    buf_printf(&out, "Usage: sysalibi %s%s[FLAG...]%s%s\n", command->name, is_top ? "" : " ",
               *operands ? " " : "", operands);
    if (is_top)
        buf_add_text(&out, "       sysalibi COMMAND [FLAG...] ...\n");
    buf_printf(&out, "\n%c%s.\n", toupper((unsigned char)*command->summary), command->summary + 1);
    if (is_top)
        add_commands(&out);
    add_flags(&out, command);
    if (command->examples)
        add_examples(&out, command->examples);
    return print_and_free(&out, err);
}
