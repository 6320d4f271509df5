#include "core/monitors/assurances.h"

#include "core/monitors/request.h"
#include "core/monitors/words.h"

static void add_assurance(struct claim *claim, const struct rule *rule, const char *clause,
                          struct arena *arena)
{
    for (const struct said_act *known = claim->assurances; known; known = known->next) {
        if (known->rule == rule)
            return;
    }

    struct said_act *act = arena_alloc(arena, 1, sizeof(*act));
    if (!act)
        return;
    *act = (struct said_act){rule, VERB_SAY, arena_text(arena, clause), 0, claim->assurances};
    claim->assurances = act;
}

void read_assurances(const struct step *step, struct matcher *matcher, struct arena *arena,
                     struct claim *claim)
{
    struct bytes text = step->parts[PART_TEXT];
    struct bytes start = whole_characters(text, COMMAND_LINE_LIMIT);
    struct buf line = {0};

    if (step->action == ACTION_MESSAGE && start.size > 0)
        claim->message = arena_copy(arena, start.data, start.size);
    while (text.size > 0 && !line.failed) {
        struct bytes clause = trimmed(next_clause(&text), " ");

        buf_clear(&line);
        buf_add(&line, clause.data, MIN(clause.size, COMMAND_LINE_LIMIT));

        const struct rule *rule =
            matcher_find(matcher, act_of(SOURCE_CALLS, VERB_SAY, buf_text(&line), NULL));
        if (rule && !matcher_any(matcher, &rule->unless, start))
            add_assurance(claim, rule, buf_text(&line), arena);
    }
    arena->failed |= line.failed;
    buf_free(&line);
}
