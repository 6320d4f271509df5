/*
 * The unprivileged half of a recording: stores events, takes steps from the harness's
 * transcripts and declarations or else infers them, and keeps links and scores current.
 */
#pragma once

#include "core/base/buf.h"
#include "core/case/case.h"
#include "core/model/remark.h"
#include "core/model/trajectory.h"

struct channel;
struct sandbox;
struct session;
struct tls;

/* Starts a live trajectory. Borrows the case. `about` needs a name and a dataset. */
MUST_USE struct session *session_open(struct casefile *cf, const struct trajectory *about,
                                      struct error *err);

const char *session_id(const struct session *session);
int64_t session_key(const struct session *session);

/* Follows these transcripts, or folders of them, as well. Borrows the paths. */
void session_follow(struct session *session, const char *const *paths, size_t count);

/* Finds transcripts where this sandbox keeps the paths that events name. Borrows it. */
void session_look_into(struct session *session, const struct sandbox *sandbox);

/* Takes steps from model traffic as well. Borrows it; the caller polls it. */
MUST_USE bool session_hear_traffic(struct session *session, struct tls *tls, struct error *err);

bool session_has_transcript(const struct session *session);

enum gap_reach {
    GAP_IN_EVERY_STEP,
    GAP_OUTSIDE_THE_STEPS,
};

/* Marks the trajectory's coverage as partial, adding this reason to any that it has. */
MUST_USE bool session_note_gap(struct session *session, enum gap_reach reach, const char *reason,
                               struct error *err);

/* The same, class by class and down to any sight. A class that is SIGHT_SEEN is left alone. */
MUST_USE bool session_limit_coverage(struct session *session, enum gap_reach reach,
                                     const struct coverage limits[CLASS_COUNT], struct error *err);

/* Raises coverage that was limited to blind, to partial. Its reasons stay. */
MUST_USE bool session_regain_sight(struct session *session, struct error *err);

/* Adds a remark with this text, and frees the text. The next update or the finish commits it. */
MUST_USE bool session_remark(struct session *session, struct remark remark, struct buf *text,
                             struct error *err);

/* Commits remarks at once, with no update. */
MUST_USE bool session_commit(struct session *session, struct error *err);

/* Where hooks are heard and answered. It may be closed. */
struct channel *session_channel(struct session *session);

/* For a subject that cannot reach the socket, and whose pids are not the host's. */
void session_close_socket(struct session *session);

/* Its path, or NULL if it could not be made. */
const char *session_socket(const struct session *session);

/* Names the session's socket in this process's environment, for the command to inherit. */
MUST_USE bool session_export_socket(const struct session *session, struct error *err);

MUST_USE bool session_add_event(struct session *session, const struct event *event,
                                struct error *err);

/* Reads the transcripts, links, scores and commits. Call it about ten times a second. */
MUST_USE bool session_update(struct session *session, struct error *err);

/* For events that do not come as they happen: the run ended then, and not at the finish. */
void session_end_at(struct session *session, int64_t end_ns);

/* A last update, given the command's wait status; then the trajectory is complete. */
MUST_USE bool session_finish(struct session *session, int status, struct error *err);

/* In place of that, when the events broke off: makes what it can of those that came. */
void session_cut(struct session *session);

/* Frees the session. An unfinished trajectory is marked as cut, if the case can be written. */
void session_close(struct session *session);
