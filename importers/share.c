#include "importers/share.h"

#include "core/case/seal.h"

static struct share *share_of(struct sink *sink)
{
    return (struct share *)sink;
}

/* NULL while the trajectory in hand is another shard's. */
static struct sink *target_of(struct sink *sink)
{
    return share_of(sink)->is_ours ? share_of(sink)->whole->sink : NULL;
}

static void open_trajectory(struct share *share, const struct trajectory *about)
{
    const char *family = about->parent_origin ? about->parent_origin : about->origin;

    share->is_open = true;
    share->id = stable_id(about->format, about->origin);
    share->is_ours = shard_holds(share->whole->options->shard,
                                 stable_id(about->format, share->kin ? share->kin : family));
    share->kin = NULL;
    arena_free(&share->arena);
    share->other = (struct trajectory){.format = arena_text(&share->arena, about->format)};
}

static bool describe(struct sink *sink, const struct trajectory *about, struct error *err)
{
    struct share *share = share_of(sink);

    if (!share->is_open)
        open_trajectory(share, about);
    if (share->is_ours)
        return share->whole->sink->describe(share->whole->sink, about, err);
    if (about->name)
        share->other.name = arena_text(&share->arena, about->name);
    return !share->arena.failed || fail_memory(err);
}

static bool add_step(struct sink *sink, const char *key, const char *turn_key,
                     const struct step *step, struct error *err)
{
    struct sink *target = target_of(sink);

    return !target || target->step(target, key, turn_key, step, err);
}

static bool add_result(struct sink *sink, const char *key, const struct step_result *result,
                       struct bytes text, struct bytes raw, struct error *err)
{
    struct sink *target = target_of(sink);

    return !target || target->result(target, key, result, text, raw, err);
}

static bool add_score(struct sink *sink, const char *key, const struct score *score,
                      struct error *err)
{
    struct sink *target = target_of(sink);

    return !target || target->score(target, key, score, err);
}

static bool add_event(struct sink *sink, const struct event *event, struct error *err)
{
    struct sink *target = target_of(sink);

    return !target || target->event(target, event, err);
}

static bool set_coverage(struct sink *sink, const struct log_coverage *coverage, struct error *err)
{
    struct sink *target = target_of(sink);

    return !target || target->coverage(target, coverage, err);
}

static bool finish(struct sink *sink, struct error *err)
{
    struct share *share = share_of(sink);
    struct sink *target = target_of(sink);
    struct catalog *catalog = share->whole->catalog;

    share->is_open = false;
    return target ? target->finish(target, err)
                  : catalog->pass_over(catalog, share->id, &share->other, err);
}

struct reading share_start(struct share *share, const struct reading *whole)
{
    struct reading part = *whole;

    *share = (struct share){
        .sink = {describe, add_step, add_result, add_score, finish, add_event, set_coverage},
        .whole = whole,
    };
    part.sink = &share->sink;
    part.share = share;
    return part;
}

void share_free(struct share *share)
{
    arena_free(&share->arena);
}

void share_set_kin(struct share *share, const char *origin)
{
    if (share)
        share->kin = origin;
}
