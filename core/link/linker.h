/*
 * Ties events to steps. The answer depends only on the steps and events given, never on the order
 * in which the two kinds arrived, so a live run and a later pass agree.
 */
#pragma once

#include "core/link/tree.h"
#include "core/model/step.h"
#include "core/model/trajectory.h"

struct linker;

/* Copies what it needs of `about`, and borrows the tree. */
MUST_USE struct linker *linker_new(const struct trajectory *about, const struct process_tree *tree,
                                   struct error *err);
void linker_free(struct linker *linker);

/* Call for each event, in order, just after tree_add_event. */
MUST_USE bool linker_add_event(struct linker *linker, const struct event *event, struct error *err);

/* Adds a step, or replaces the one with its number. Parts are not read. */
MUST_USE bool linker_set_step(struct linker *linker, const struct step *step, struct error *err);

/*
 * Takes in all that was added since the last call. Sets `stale` to the first event whose
 * attribution is new or may have changed, or to INT64_MAX if there is none. A step that changes
 * makes events stale from about its own time on, or from the first if it has paths and no time.
 */
MUST_USE bool linker_settle(struct linker *linker, int64_t *stale, struct error *err);

/*
 * Keeps the processes that it needs, and forgets those that nothing has kept. Call it when settled,
 * just before tree_release. Should a released event go stale, the linker is of no further use.
 */
void linker_release(struct linker *linker, struct process_tree *tree);

/* No event before the one returned happened at or after this time. INT64_MAX if none did. */
int64_t linker_first_event_since(const struct linker *linker, int64_t time_ns);

/* The rest answer as of the last linker_settle. */
struct attribution linker_attribute(const struct linker *linker, const struct event *event);
struct attribution linker_attribute_image(const struct linker *linker, const struct image *image);

/* Whether it is a relayed MCP server, or what one ran before any call, as launchers like npx do. */
bool linker_starts_server(const struct linker *linker, const struct image *image);

/* Whether all of the image's events have one attribution, whatever they are. */
bool linker_owns_outright(const struct linker *linker, const struct image *image);

/* The step that was current at that time, the first if it is earlier, or 0 if there are none. */
int64_t linker_step_at(const struct linker *linker, int64_t time_ns);
