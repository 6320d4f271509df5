/*
 * Makes one trajectory's steps from the pieces of a conversation, given in the order of the source.
 * A call is sent at once, with the prompts, reasoning and text that came before it. Text that no
 * call follows becomes a step when its reply ends. Arguments are borrowed for the call.
 */
#pragma once

#include "core/base/map.h"
#include "core/model/sink.h"
#include "importers/json/node.h"
#include "importers/steps/seen.h"

/* What the pieces that follow have in common. NULL and zero mean "not known". */
struct record_facts {
    const char *agent; /* the subagent that speaks; NULL for the main agent */
    const char *id;    /* tells the record from every other, where the format has that */
    const char *cwd;
    int64_t time_ns;
    unsigned flags; /* enum step_flag, for its steps */
    struct bytes raw;
};

struct call {
    const char *id;
    const char *tool;
    const struct node *input; /* an object, or a string of JSON or of free text */
    int64_t start_ns;         /* if it is known better than the record's time */
    struct bytes raw;         /* for when the record has gone to an earlier call */

    /* A format that knows what the call does says so here, and the table of tools is not asked. */
    enum step_action action;
    const char *text; /* the command, which also stands for an absent `input` */
    const char *paths;
};

/* Set `sink` and zero the rest. */
struct builder {
    struct sink *sink;
    bool described;
    uint32_t scope;  /* keeps keys apart when several files feed one trajectory */
    int64_t records; /* so far */
    struct record_facts record;
    struct speaker *speaker;
    struct {
        ARRAY_OF(struct speaker *);
    } speakers;
    struct seen ids;     /* of the calls */
    struct map reuses;   /* call id -> how many calls have had it since the first */
    struct map open;     /* call id -> the latest use that has no result */
    struct map shadowed; /* step key -> the use that was open before it */
    struct nodes input;
    struct arena arena; /* for the caller too; emptied by builder_next_record */
};

void builder_free(struct builder *builder);

/* Must come before any piece. */
MUST_USE bool builder_describe(struct builder *builder, const struct trajectory *about,
                               struct error *err);

/* Empties the arena. Fails if it ran out of memory. */
MUST_USE bool builder_next_record(struct builder *builder, struct error *err);

/* Must come before a record's pieces. The facts are borrowed until the next record. */
MUST_USE bool builder_set_record(struct builder *builder, const struct record_facts *facts,
                                 struct error *err);

/* What the user said. Ends the reply before it. */
MUST_USE bool builder_prompt(struct builder *builder, struct bytes text, struct error *err);

/* Ends the reply so far and starts another, unless both have this id. `id` may be NULL. */
MUST_USE bool builder_reply(struct builder *builder, const char *id, struct error *err);

/* Adds PART_REASONING, PART_TEXT or PART_PROPOSAL. Even absent content makes the reply a step. */
void builder_say(struct builder *builder, enum step_part part, const struct node *content);

/* Adds a call that the provider runs itself, which shows as text: "[name] input". */
void builder_say_remote(struct builder *builder, const struct node *name, const struct node *input);

/* Where to append by hand a part that builder_say takes. */
struct buf *builder_part(struct builder *builder, enum step_part part);

MUST_USE bool builder_call(struct builder *builder, const struct call *call, struct error *err);

/* Answers the latest open call of that id, if there is one. */
MUST_USE bool builder_result(struct builder *builder, const char *call_id,
                             const struct step_result *result, struct bytes text,
                             struct error *err);

/* Sends the text that was held back in case a call followed it. */
MUST_USE bool builder_flush(struct builder *builder, struct error *err);

/* Scores the steps that the reply has sent: the first, and the others as echoes. */
MUST_USE bool builder_score_reply(struct builder *builder, const struct score *score,
                                  struct error *err);

/* Flushes and forgets every speaker but the current one. */
MUST_USE bool builder_dismiss_others(struct builder *builder, struct error *err);

/* Flushes everything and finishes the trajectory, if one was described. */
MUST_USE bool builder_finish(struct builder *builder, struct error *err);
