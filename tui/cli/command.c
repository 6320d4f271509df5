#include "tui/cli/command.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/arena.h"
#include "core/base/array.h"
#include "core/base/strings.h"
#include "tui/cli/help.h"
#include "tui/cli/suggest.h"
#include "tui/cli/user_rules.h"

struct given_flags {
    ARRAY_OF(struct given_flag);
};

static const struct flag json_flag = {"json", NULL, "print JSON"};
static const struct flag common_flags[] = {
    {"case", "FILE", "the case (default: $SYSALIBI_CASE, else under $XDG_DATA_HOME)"},
    {"help", NULL, "show this help"},
};

const struct flag *command_flag(const struct command *command, size_t index)
{
    for (const struct flag *flag = command->flags; flag && flag->name; flag++) {
        if (index-- == 0)
            return flag;
    }
    if (command->prints_data && index-- == 0)
        return &json_flag;
    return index < COUNT_OF(common_flags) ? &common_flags[index] : NULL;
}

/* Only whole names count: getopt would accept short forms that a later flag could break. */
const struct flag *command_find_flag(const struct command *command, const char *word)
{
    const char *name = strcmp(word, "-h") == 0 ? "--help" : word;
    size_t length = strcspn(name, "=");
    const struct flag *flag;

    for (size_t i = 0; starts_with(name, "--") && (flag = command_flag(command, i)); i++) {
        if (strlen(flag->name) == length - 2 && starts_with(name + 2, flag->name))
            return flag;
    }
    return NULL;
}

/* Reads the flag at words[*at], and leaves `at` on the last word that it used. */
static bool parse_flag(const struct command *command, char **words, int *at,
                       struct given_flags *given, struct error *err)
{
    const char *word = words[*at];
    const char *attached = strchr(word, '=');
    const struct flag *flag = command_find_flag(command, word);

    if (!flag)
        return fail_unknown_flag(command, word, err);
    if (attached && !flag->value)
        return fail(err, "--%s takes no value", flag->name);

    const char *value = "";
    if (flag->value)
        value = attached ? attached + 1 : words[++*at];
    if (!value)
        return fail(err, "--%s needs a value: %s", flag->name, flag->value);

    struct given_flag *added = ARRAY_PUSH(given);
    if (!added)
        return fail_memory(err);
    *added = (struct given_flag){flag->name, value};
    return true;
}

/* Moves the operands to the front of `words`, which ends with NULL. */
static bool parse_words(struct invocation *call, char **words, struct given_flags *given,
                        struct error *err)
{
    bool flags_ended = false;

    call->operands = words;
    for (int at = 0; words[at]; at++) {
        if (flags_ended || words[at][0] != '-' || strcmp(words[at], "-") == 0) {
            words[call->operand_count++] = words[at];
            flags_ended |= call->command->runs_command;
        } else if (strcmp(words[at], "--") == 0) {
            flags_ended = true;
        } else if (!parse_flag(call->command, words, &at, given, err)) {
            return false;
        }
    }
    words[call->operand_count] = NULL;
    call->flags = given->items;
    call->flag_count = given->count;
    return true;
}

static int run_parsed(const struct invocation *call)
{
    const struct command *command = call->command;
    struct error err;

    if (flag_given(call, "help"))
        return help_print_command(command, &err) ? EXIT_DONE : report_failure(&err);
    if (call->operand_count < command->least_operands)
        return report_usage(call, "%s needs %s", command->name, command->operands);
    if (command->most_operands != ANY_NUMBER && call->operand_count > command->most_operands)
        return report_usage(call, "unexpected '%s'", call->operands[command->most_operands]);
    return takes_rules(command) ? run_with_rules(call) : command->run(call);
}

/* With no command named, a first operand that is no file is likely a mistyped command. */
static bool check_first_operand(const struct invocation *call, struct error *err)
{
    const char *word = call->operands[0];

    if (*call->command->name || call->operand_count == 0 || text_equal(word, "-"))
        return true;
    return access(word, F_OK) == 0 || errno != ENOENT || fail_unknown_command(word, err);
}

int command_main(const struct command *command, char **words)
{
    struct invocation call = {.command = command};
    struct given_flags given = {0};
    struct error err;
    int status = EXIT_DONE;
    bool parsed = parse_words(&call, words, &given, &err);

    /* A mistyped command is the cause of its flags being unknown, so its error wins. */
    if (check_first_operand(&call, &err) && parsed)
        status = run_parsed(&call);
    else if (!command->ignores_bad_usage)
        status = report_usage(&call, "%s", err.text);
    ARRAY_FREE(&given);
    return status;
}

const char *flag_value(const struct invocation *call, const char *name)
{
    for (size_t i = call->flag_count; i-- > 0;) {
        if (strcmp(call->flags[i].name, name) == 0)
            return call->flags[i].value;
    }
    return NULL;
}

bool flag_given(const struct invocation *call, const char *name)
{
    return flag_value(call, name) != NULL;
}

const char **flag_values(const struct invocation *call, const char *name, struct arena *arena,
                         size_t *count)
{
    const char **values = arena_alloc(arena, call->flag_count + 1, sizeof *values);

    *count = 0;
    for (size_t i = 0; values && i < call->flag_count; i++) {
        if (strcmp(call->flags[i].name, name) == 0)
            values[(*count)++] = call->flags[i].value;
    }
    return values;
}

bool flag_number(const struct invocation *call, const char *name, int64_t least, int64_t most,
                 int64_t *value, struct error *err)
{
    const char *text = flag_value(call, name);
    char *end;

    if (!text)
        return true;
    errno = 0;

    int64_t number = strtoll(text, &end, 10);
    if (errno || end == text || *end || number < least || number > most)
        return fail(err, "--%s takes a whole number from %" PRId64 " to %" PRId64 ", not '%s'",
                    name, least, most, text);
    *value = number;
    return true;
}
