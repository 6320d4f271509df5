#include "tui/cli/suggest.h"

#include <ctype.h>
#include <string.h>

#include "tui/commands/commands.h"

enum {
    LONGEST_NAME = 32,
    SHORTEST_START = 3, /* a shorter word starts too many names */
    SLIP_COST = 2,
    START_COST = 3, /* a name's start is a likelier meaning than two slips, but not than one */
};

struct guess {
    struct bytes typed;
    const char *dashes;
    const char *name; /* NULL while nothing is near */
    size_t cost;
};

static bool same_letter(char typed, char meant)
{
    return tolower((unsigned char)typed) == meant;
}

/* The letters to add, drop, change or swap with a neighbour, to turn one into the other. */
static size_t count_slips(const char *typed, size_t typed_size, const char *name, size_t name_size)
{
    size_t slips[LONGEST_NAME + 1][LONGEST_NAME + 1] = {{0}};

    for (size_t i = 0; i <= typed_size; i++) {
        for (size_t j = 0; j <= name_size; j++) {
            if (i == 0 || j == 0) {
                slips[i][j] = i + j;
                continue;
            }

            size_t by_gap = MIN(slips[i - 1][j], slips[i][j - 1]) + 1;
            size_t by_change = slips[i - 1][j - 1] + !same_letter(typed[i - 1], name[j - 1]);

            slips[i][j] = MIN(by_gap, by_change);
            if (i > 1 && j > 1 && same_letter(typed[i - 1], name[j - 2]) &&
                same_letter(typed[i - 2], name[j - 1]))
                slips[i][j] = MIN(slips[i][j], slips[i - 2][j - 2] + 1);
        }
    }
    return slips[typed_size][name_size];
}

static void consider(struct guess *guess, const char *dashes, const char *name)
{
    struct bytes typed = guess->typed;
    size_t size = strlen(name);

    if (typed.size > LONGEST_NAME || size > LONGEST_NAME)
        return;

    size_t slips = count_slips(typed.data, typed.size, name, size);
    size_t cost = slips <= (size > 5 ? 2 : 1) ? slips * SLIP_COST : SIZE_MAX;

    if (typed.size >= SHORTEST_START && strncmp(name, typed.data, typed.size) == 0)
        cost = MIN(cost, START_COST);
    if (cost < guess->cost)
        *guess = (struct guess){typed, dashes, name, cost};
}

static void consider_flags(struct guess *guess, const struct command *command)
{
    const struct flag *flag;

    for (size_t i = 0; (flag = command_flag(command, i)); i++)
        consider(guess, "--", flag->name);
}

bool fail_unknown_command(const char *word, struct error *err)
{
    struct guess guess = {.typed = {word, strlen(word)}, .cost = SIZE_MAX};

    if (command_named(word))
        return fail(err, "the command comes before its flags: 'sysalibi %s FLAG...'", word);
    for (const struct command *const *command = commands; *command; command++)
        consider(&guess, "", (*command)->name);
    consider_flags(&guess, &browse_command);
    if (!guess.name)
        return fail(err, "'%s' is neither a command nor a file", word);
    return fail(err, "'%s' is neither a command nor a file; did you mean %s%s?", word, guess.dashes,
                guess.name);
}

bool fail_unknown_flag(const struct command *command, const char *word, struct error *err)
{
    const char *name = word + strspn(word, "-");
    struct guess guess = {.typed = {name, strcspn(name, "=")}, .cost = SIZE_MAX};

    consider_flags(&guess, command);
    if (!guess.name)
        return fail(err, "unknown flag %s", word);
    return fail(err, "unknown flag %s; did you mean --%s?", word, guess.name);
}
