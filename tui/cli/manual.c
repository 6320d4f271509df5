#include "tui/cli/manual.h"

#include <ctype.h>
#include <string.h>

#include "tui/cli/output.h"
#include "tui/commands/commands.h"

/* roff would turn these into typographic marks, which no shell takes, or read them as requests. */
static const char *escape_of(char c)
{
    switch (c) {
    case '\\':
        return "\\e";
    case '-':
        return "\\-";
    case '\'':
        return "\\(aq";
    case '`':
        return "\\(ga";
    case '~':
        return "\\(ti";
    case '^':
        return "\\(ha";
    default:
        return NULL;
    }
}

static void add_text(struct buf *out, const char *text)
{
    for (; *text; text++) {
        const char *escape = escape_of(*text);

        if (*text == '.' && out->size > 0 && out->data[out->size - 1] == '\n')
            buf_add_text(out, "\\&");
        if (escape)
            buf_add_text(out, escape);
        else
            buf_add_char(out, *text);
    }
}

static void add_flags(struct buf *out, const struct command *command)
{
    const struct flag *flag;

    for (size_t i = 0; (flag = command_flag(command, i)); i++) {
        buf_add_text(out, ".TP 7\n\\fB\\-\\-");
        add_text(out, flag->name);
        if (flag->value) {
            buf_add_text(out, " \\fI");
            add_text(out, flag->value);
        }
        buf_add_text(out, "\\fR\n");
        add_text(out, flag->help);
        buf_add_char(out, '\n');
    }
}

/* Filled, so that a long example folds, but with its start set off from what follows. */
static void add_examples(struct buf *out, const char *lines)
{
    struct buf line = {0};

    buf_add_text(out, ".PP\n.PD 0\n");
    while (lines && *(lines += strspn(lines, " \n"))) {
        size_t length = strcspn(lines, "\n");

        buf_clear(&line);
        buf_add(&line, lines, length);
        out->failed |= line.failed;
        buf_add_text(out, ".IP $ 2\n");
        add_text(out, buf_text(&line));
        buf_add_char(out, '\n');
        lines += length;
    }
    buf_add_text(out, ".PD\n");
    buf_free(&line);
}

static void add_command(struct buf *out, const struct command *command)
{
    buf_printf(out, ".SS sysalibi %s [FLAG...]", command->name);
    if (command->operands) {
        buf_add_char(out, ' ');
        add_text(out, command->operands);
    }
    buf_printf(out, "\n%c", toupper((unsigned char)*command->summary));
    add_text(out, command->summary + 1);
    buf_add_text(out, ".\n");
    add_examples(out, command->examples);
    add_flags(out, command);
}

bool manual_print(struct error *err)
{
    struct buf out = {0};

    buf_add_text(&out, ".SH OPTIONS\nWith no command:\n");
    add_flags(&out, &browse_command);
    buf_add_text(&out, ".SH EXAMPLES\nEach command has more of its own, below.\n");
    add_examples(&out, browse_command.examples);
    buf_add_text(&out, ".SH COMMANDS\n");
    for (const struct command *const *command = commands; *command; command++)
        add_command(&out, *command);
    return print_and_free(&out, err);
}
