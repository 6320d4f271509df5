/*
 * Makes events of a running gVisor sandbox's two streams, neither of which is trusted.
 *
 * The streams have different clocks, so they are not merged by time. A task sends a call's trace
 * point before it logs the call's return: the log gives the order, and each return claims its
 * point, which has what the log garbles or lacks. A call with no point is read from the log alone.
 */
#pragma once

#include "core/model/sink.h"

struct gvisor_live;

/* Borrows the sink, and calls only its `event`. No event is dated before `start_ns`. */
MUST_USE struct gvisor_live *gvisor_live_new(struct sink *sink, int64_t start_ns,
                                             struct error *err);

/* Damage becomes lost events. These fail only if memory or the sink does. */
MUST_USE bool gvisor_live_add_packet(struct gvisor_live *live, struct bytes packet,
                                     struct error *err);

/*
 * Takes the next piece of the JSON log, once the packets that were sent before it have been added.
 * `is_caught_up` says that nothing more had been logged by `now_ns`.
 */
MUST_USE bool gvisor_live_add_log(struct gvisor_live *live, struct bytes piece, int64_t now_ns,
                                  bool is_caught_up, struct error *err);

/* Sends whatever was waiting for more of the log. */
MUST_USE bool gvisor_live_finish(struct gvisor_live *live, struct error *err);

/* Of the first container. NULL until it has started. */
const char *gvisor_live_container(const struct gvisor_live *live);
const char *gvisor_live_workspace(const struct gvisor_live *live);

/* The first container's wait status, or -1 until it has ended. */
int gvisor_live_status(const struct gvisor_live *live);

/* So far. The reason is a string constant. */
struct coverage gvisor_live_coverage(const struct gvisor_live *live, enum event_class class);

/* Accepts NULL. */
void gvisor_live_free(struct gvisor_live *live);
