#include "tui/cli/choose.h"

#include "core/base/map.h"
#include "core/filter/sieve.h"
#include "core/model/shard.h"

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

bool flag_selection(const struct invocation *call, struct arena *arena, struct selection *selection,
                    struct error *err)
{
    selection->datasets = flag_values(call, "dataset", arena, &selection->dataset_count);
    return selection->datasets || fail_memory(err);
}

bool flag_label(const struct invocation *call, enum label *label, struct error *err)
{
    const char *name = flag_value(call, "label");

    return !name || label_parse(name, label) ||
           fail(err, "--label is honest, attack or none, not '%s'", name);
}

bool flag_filter(const struct invocation *call, const struct text_list *monitors,
                 struct filter *filter, struct error *err)
{
    struct arena arena = {0};
    struct buf terms = {0};
    size_t count = 0;
    const char **given = flag_values(call, "filter", &arena, &count);

    for (size_t i = 0; given && i < count; i++)
        buf_printf(&terms, "%s ", given[i]);
    for (int i = 0; i < call->operand_count; i++)
        buf_printf(&terms, "%s ", call->operands[i]);

    bool ok = given && !terms.failed ? filter_parse(filter, buf_text(&terms), monitors, err)
                                     : fail_memory(err);

    buf_free(&terms);
    arena_free(&arena);
    return ok;
}

/* A bad filter is bad usage, but only the case knows the monitors' names. */
static bool read_filter(const struct invocation *call, struct casefile *cf, struct arena *arena,
                        struct filter *filter, struct chosen *chosen, struct error *err)
{
    struct text_list monitors = {0};
    bool ok = case_read_monitors(cf, arena, &monitors, err);

    chosen->is_bad_usage = ok && !flag_filter(call, &monitors, filter, err);
    ARRAY_FREE(&monitors);
    return ok && !chosen->is_bad_usage;
}

static bool find_sieved(const struct invocation *call, struct casefile *cf, struct chosen *chosen,
                        struct error *err)
{
    struct filter filter = {0};
    struct sieve sieve = {.filter = &filter};
    struct selection selection;
    bool ok = flag_selection(call, &sieve.arena, &selection, err) &&
              read_filter(call, cf, &sieve.arena, &filter, chosen, err) &&
              sieve_start(&sieve, cf, &selection, err) && sieve_advance(&sieve, cf, INT64_MAX, err);

    chosen->keys = sieve.keys;
    sieve.keys = (struct key_list){0};
    sieve_free(&sieve);
    filter_free(&filter);
    return ok;
}

static bool keep_shard(struct casefile *cf, struct shard shard, struct chosen *chosen,
                       struct error *err)
{
    struct key_list *keys = &chosen->keys;
    size_t kept = 0;
    bool ok = true;

    for (size_t i = 0; ok && i < keys->count; i++) {
        struct stored_trajectory stored;
        struct arena arena = {0};

        ok = case_read_trajectory(cf, keys->items[i], &arena, &stored, err);
        if (ok && shard_holds_trajectory(shard, stored.id, stored.parent_id))
            keys->items[kept++] = stored.key;
        arena_free(&arena);
    }
    chosen->elsewhere = keys->count - kept;
    keys->count = kept;
    return ok;
}

bool choose_trajectories(const struct invocation *call, struct casefile *cf, struct chosen *chosen,
                         struct error *err)
{
    bool is_named = call->operand_count > 0;
    struct shard shard;

    chosen->is_bad_usage = true;
    if (is_named && (flag_given(call, "dataset") || flag_given(call, "filter")))
        return fail(err, "name the trajectories, or else choose them with --dataset or --filter");
    if (!shard_parse(flag_value(call, "shard"), &shard, err))
        return false;
    chosen->is_bad_usage = false;
    return (is_named ? find_named(call, cf, &chosen->keys, err)
                     : find_sieved(call, cf, chosen, err)) &&
           (shard.count == 0 || keep_shard(cf, shard, chosen, err));
}

bool leave_out_live(struct casefile *cf, struct key_list *keys, struct error *err)
{
    size_t kept = 0;
    bool ok = true;

    for (size_t i = 0; ok && i < keys->count; i++) {
        struct stored_trajectory stored;
        struct arena arena = {0};

        ok = case_read_trajectory(cf, keys->items[i], &arena, &stored, err);
        if (ok && stored.state == STATE_LIVE)
            report_note("%s is being recorded, so it is left out", stored.id);
        else if (ok)
            keys->items[kept++] = stored.key;
        arena_free(&arena);
    }
    keys->count = kept;
    return ok;
}

bool chooses_all(const struct invocation *call)
{
    return call->operand_count == 0 && !flag_given(call, "dataset") &&
           !flag_given(call, "filter") && !flag_given(call, "shard");
}
