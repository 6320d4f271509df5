#include "tui/replay/choice.h"

#include "core/base/map.h"
#include "core/base/strings.h"
#include "core/case/family.h"
#include "core/filter/sieve.h"
#include "core/replay/action.h"

static bool add_key(struct key_list *keys, int64_t key, struct error *err)
{
    int64_t *slot = ARRAY_PUSH(keys);

    if (!slot)
        return fail_memory(err);
    *slot = key;
    return true;
}

static bool find_named(const struct invocation *call, struct casefile *cf, struct key_list *keys,
                       struct error *err)
{
    struct map seen = {0};
    bool ok = true;

    for (int i = 0; ok && i < call->operand_count; i++) {
        int64_t key;

        ok = case_find(cf, call->operands[i], &key, err);
        if (ok && !map_find(&seen, &key, sizeof key))
            ok = map_put(&seen, &key, sizeof key) ? add_key(keys, key, err) : fail_memory(err);
    }
    map_free(&seen, NULL);
    return ok;
}

static bool read_filter(struct choice *choice, const struct invocation *call, struct casefile *cf,
                        struct arena *arena, struct filter *filter, struct error *err)
{
    struct text_list monitors = {0};
    const char *terms = flag_value(call, "filter");
    bool ok = !terms || case_read_monitors(cf, arena, &monitors, err);

    choice->is_bad_usage = ok && terms && !filter_parse(filter, terms, &monitors, err);
    ARRAY_FREE(&monitors);
    return ok && !choice->is_bad_usage;
}

static bool find_sieved(const struct invocation *call, struct casefile *cf, struct sieve *sieve,
                        struct error *err)
{
    struct selection selection = {0};

    selection.datasets = flag_values(call, "dataset", &sieve->arena, &selection.dataset_count);
    if (!selection.datasets)
        return fail_memory(err);
    return sieve_start(sieve, cf, &selection, err) && sieve_advance(sieve, cf, INT64_MAX, err);
}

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
        return add_key(&choice->sources, stored->key, err);
    choice->done++;
    return true;
}

bool choice_make(struct choice *choice, const struct invocation *call, struct casefile *cf,
                 bool again, struct error *err)
{
    struct filter filter = {0};
    struct sieve sieve = {.filter = &filter};
    bool is_named = call->operand_count > 0;
    bool ok = is_named ? find_named(call, cf, &sieve.keys, err)
                       : read_filter(choice, call, cf, &sieve.arena, &filter, err) &&
                             find_sieved(call, cf, &sieve, err);

    for (size_t i = 0; ok && i < sieve.keys.count; i++) {
        struct arena arena = {0};
        struct stored_trajectory stored;

        ok = case_read_trajectory(cf, sieve.keys.items[i], &arena, &stored, err) &&
             consider(choice, &stored, is_named, cf, again, err);
        arena_free(&arena);
    }
    sieve_free(&sieve);
    filter_free(&filter);
    return ok && (choice->sources.count + choice->done > 0 || fail(err, "no trajectory matches"));
}
