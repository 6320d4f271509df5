#include <locale.h>
#include <string.h>
#include <unistd.h>

#include "bpf/sandbox/entry.h"
#include "bpf/sandbox/vm/guest.h"
#include "core/base/strings.h"
#include "tui/cli/manual.h"
#include "tui/cli/output.h"
#include "tui/commands/commands.h"
#include "tui/complete/complete.h"
#include "tui/visibility/operations.h"

/* The first word names the command, though --case may stand before it. */
static int command_position(char **words)
{
    if (starts_with(words[0], "--case="))
        return 1;
    return text_equal(words[0], "--case") && words[1] ? 2 : 0;
}

static int dispatch(char **words)
{
    int position = command_position(words);
    const struct command *command = command_named(words[position]);
    struct error err;

    if (text_equal(words[0], COMPLETE_WORD))
        return complete_print(words + 1, &err) ? EXIT_DONE : report_failure(&err);
    if (text_equal(words[0], MANUAL_WORD))
        return manual_print(&err) ? EXIT_DONE : report_failure(&err);
    if (!command)
        return command_main(&browse_command, words);
    memmove(words + 1, words, (size_t)position * sizeof *words);
    return command_main(command, words + 1);
}

int main(int argc, char **argv)
{
    struct error err;

    if (argc == 2 && text_equal(argv[1], ENTRY_WORD))
        entry_main();
    if (argc == 2 && text_equal(argv[1], OPERATIONS_WORD))
        operations_main();

    char **words = argc > 0 ? argv + 1 : argv;

    if (argc == 2 && text_equal(argv[1], GUEST_WORD) && getpid() == 1)
        words = guest_run();

    /* Only the character set: numbers are read and printed the same way everywhere. */
    (void)setlocale(LC_CTYPE, "");

    int status = dispatch(words);
    if (!print_flush(&err) && status == EXIT_DONE)
        return report_failure(&err);
    return status;
}
