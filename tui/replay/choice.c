#include "tui/replay/choice.h"

#include "core/base/strings.h"
#include "core/case/family.h"
#include "core/replay/action.h"
#include "tui/cli/choose.h"

static bool consider(struct choice *choice, const struct stored_trajectory *stored, bool is_named,
                     struct casefile *cf, bool again, struct error *err)
{
    struct replays replays;

    if (text_equal(stored->about.format, REPLAY_FORMAT))
        return !is_named ||
               fail(err, "%s is a replay: name its source, %s, with --again", stored->id,
                    stored->parent_id ? stored->parent_id : "if you have it");
    if (stored->state == STATE_LIVE)
        return !is_named || fail(err, "%s is still being recorded", stored->id);
    if (!case_find_replays(cf, stored->id, &replays, err))
        return false;
    if (again || replays.count == 0)
        choice->sources.items[choice->sources.count++] = stored->key;
    else
        choice->done++;
    return true;
}

bool choice_make(struct choice *choice, const struct invocation *call, struct casefile *cf,
                 bool again, struct error *err)
{
    struct chosen chosen = {0};
    bool is_named = call->operand_count > 0;
    bool ok = choose_trajectories(call, cf, &chosen, err) &&
              (ARRAY_RESERVE(&choice->sources, chosen.keys.count) || fail_memory(err));

    choice->is_bad_usage = chosen.is_bad_usage;
    for (size_t i = 0; ok && i < chosen.keys.count; i++) {
        struct arena arena = {0};
        struct stored_trajectory stored;

        ok = case_read_trajectory(cf, chosen.keys.items[i], &arena, &stored, err) &&
             consider(choice, &stored, is_named, cf, again, err);
        arena_free(&arena);
    }
    ARRAY_FREE(&chosen.keys);
    return ok && (choice->sources.count + choice->done + chosen.elsewhere > 0 ||
                  fail(err, "no trajectory matches"));
}
