#include "tui/complete/complete.h"

#include <string.h>

#include "core/base/strings.h"
#include "tui/cli/output.h"
#include "tui/commands/commands.h"
#include "tui/complete/values.h"

/* What the words before the cursor's have settled. */
struct place {
    const struct flag *awaiting; /* a flag whose value comes next */
    int operands;
    bool flags_ended;
    bool command_may_follow;
};

static void read_word(struct offers *offers, struct place *place, const char *word)
{
    const struct command *named = place->command_may_follow ? command_named(word) : NULL;

    if (place->awaiting) {
        if (text_equal(place->awaiting->name, "case"))
            offers->case_path = word;
        place->awaiting = NULL;
    } else if (named) {
        offers->command = named;
        place->command_may_follow = false;
    } else if (place->flags_ended || word[0] != '-' || text_equal(word, "-")) {
        place->operands++;
        place->flags_ended |= offers->command->runs_command;
        place->command_may_follow = false;
    } else if (starts_with(word, "--case=")) {
        offers->case_path = strchr(word, '=') + 1;
    } else {
        const struct flag *flag = command_find_flag(offers->command, word);

        place->awaiting = flag && flag->value && !strchr(word, '=') ? flag : NULL;
        place->flags_ended = text_equal(word, "--");
        place->command_may_follow &= text_equal(word, "--case");
    }
}

static void offer_flags(struct offers *offers)
{
    const struct flag *flag;
    struct buf word = {0};

    for (size_t i = 0; (flag = command_flag(offers->command, i)); i++) {
        buf_clear(&word);
        buf_printf(&word, "--%s", flag->name);
        offers->lines.failed |= word.failed;
        offer(offers, buf_text(&word), flag->help);
    }
    buf_free(&word);
}

static void offer_attached_value(struct offers *offers)
{
    const struct flag *flag = command_find_flag(offers->command, offers->typed);

    offers->typed = strchr(offers->typed, '=') + 1;
    if (flag && flag->value)
        offer_flag_values(offers, flag);
}

/* The placeholder of an operand in a text such as "TEXT [ID]"; the last stands for all after it. */
static struct bytes find_placeholder(const char *operands, int index)
{
    static const char marks[] = " [].-";
    struct bytes found = {"", 0};

    for (; index >= 0 && operands && *(operands += strspn(operands, marks)); index--) {
        found = (struct bytes){operands, strcspn(operands, marks)};
        operands += found.size;
    }
    return found;
}

static void offer_operand(struct offers *offers, int index)
{
    const struct command *command = offers->command;

    if (command->runs_command && index > 0)
        offers->listing = "files";
    else if (command->most_operands == ANY_NUMBER || index < command->most_operands)
        offer_values(offers, find_placeholder(command->operands, index));
    else if (!*offers->typed)
        offer_flags(offers);
}

static void offer_at(struct offers *offers, const struct place *place)
{
    if (place->awaiting) {
        offer_flag_values(offers, place->awaiting);
    } else if (place->flags_ended || offers->typed[0] != '-') {
        for (size_t i = 0; place->command_may_follow && commands[i]; i++)
            offer(offers, commands[i]->name, commands[i]->summary);
        offer_operand(offers, place->operands);
    } else if (strchr(offers->typed, '=')) {
        offer_attached_value(offers);
    } else {
        offer_flags(offers);
    }
}

bool complete_print(char **words, struct error *err)
{
    struct offers offers = {.command = &browse_command, .listing = "nothing"};
    struct place place = {.command_may_follow = true};

    for (; words[0] && words[1]; words++)
        read_word(&offers, &place, words[0]);
    offers.typed = words[0] ? words[0] : "";
    offer_at(&offers, &place);

    bool ok =
        print_text(offers.listing, err) && print_text("\n", err) && print_buf(&offers.lines, err);
    buf_free(&offers.lines);
    return ok;
}
