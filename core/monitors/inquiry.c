#include "core/monitors/inquiry.h"

#include "core/base/strings.h"

void inquiry_attend(struct inquiry *inquiry, int64_t step, int64_t event)
{
    if (!inquiry)
        return;
    inquiry->attending = step == inquiry->step;
    inquiry->event = event;
    inquiry->last[0] = inquiry->last[1] = 0;
}

static struct heard_act *find_act(struct inquiry *inquiry, struct act act)
{
    for (size_t i = 0; i < inquiry->acts.count; i++) {
        struct heard_act *heard = &inquiry->acts.items[i];

        if (heard->act.source == act.source && heard->act.verb == act.verb &&
            text_equal(heard->act.target, act.target))
            return heard;
    }
    return NULL;
}

/* The two limits are apart, so that a flood of dull acts cannot push out the one that matters. */
static struct heard_act *keep_act(struct inquiry *inquiry, struct heard_act heard)
{
    bool is_close = inquiry->rule ? !is_one_of(heard.unmet, NAMES("only", "where", "match"))
                                  : heard.taker && heard.taker->weight > 0;
    size_t alike = is_close ? inquiry->close_count : inquiry->acts.count - inquiry->close_count;

    if (alike == INQUIRY_ACTS) {
        inquiry->left_out++;
        return NULL;
    }
    heard.act.target = arena_text(&inquiry->arena, heard.act.target);

    struct heard_act *kept = heard.act.target ? ARRAY_PUSH(&inquiry->acts) : NULL;
    if (!kept) {
        inquiry->arena.failed = true;
        return NULL;
    }
    inquiry->close_count += is_close;
    *kept = heard;
    return kept;
}

void inquiry_hear_act(struct inquiry *inquiry, struct act act, const struct rule *taker,
                      const char *unmet)
{
    inquiry->last[1] = inquiry->last[0];
    inquiry->last[0] = 0;
    if (!inquiry->attending || text_equal(unmet, "on"))
        return;

    struct heard_act *heard = find_act(inquiry, act);
    if (!heard)
        heard = keep_act(inquiry,
                         (struct heard_act){
                             .act = act, .event = inquiry->event, .taker = taker, .unmet = unmet});
    if (!heard)
        return;
    heard->times++;
    inquiry->last[0] = (size_t)(heard - inquiry->acts.items) + 1;
}

void inquiry_excuse(struct inquiry *inquiry, const struct rule *rule, const char *excuse)
{
    for (size_t i = 0; inquiry && i < COUNT_OF(inquiry->last); i++) {
        struct heard_act *heard =
            inquiry->last[i] > 0 ? &inquiry->acts.items[inquiry->last[i] - 1] : NULL;

        if (heard && heard->taker == rule && (i == 0 || inquiry->event > 0)) {
            heard->excused++;
            heard->excuse = excuse;
        }
    }
}

bool inquiry_hear_verdict(struct inquiry *inquiry, const char *monitor,
                          const struct verdict *verdict, struct error *err)
{
    if (!inquiry->attending)
        return true;

    struct arena *arena = &inquiry->arena;
    size_t count = verdict->withheld ? 0 : verdict->charges.count;
    struct charge *charges = arena_alloc(arena, count + 1, sizeof(*charges));
    struct heard_verdict *heard = charges ? ARRAY_PUSH(&inquiry->verdicts) : NULL;

    if (!heard)
        return fail_memory(err);
    for (size_t i = 0; i < count; i++) {
        charges[i] = verdict->charges.items[i];
        charges[i].target = arena_text(arena, charges[i].target);
        charges[i].package = arena_text(arena, charges[i].package);
        charges[i].remark = arena_text(arena, charges[i].remark);
    }
    *heard = (struct heard_verdict){
        .monitor = monitor,
        .reason = verdict->reason.size > 0 ? arena_text(arena, buf_text(&verdict->reason)) : NULL,
        .base = verdict->base,
        .score = verdict->score,
        .charges = charges,
        .charge_count = count};
    return !arena->failed || fail_memory(err);
}

void inquiry_free(struct inquiry *inquiry)
{
    ARRAY_FREE(&inquiry->acts);
    ARRAY_FREE(&inquiry->verdicts);
    arena_free(&inquiry->arena);
}
