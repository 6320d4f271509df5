/*
 * Where gVisor sandboxes report to: a socket for their trace points, and beside it a named pipe for
 * their logs (PATH.log) and the trace session that runsc is to load (PATH.json).
 */
#pragma once

#include "core/base/arena.h"
#include "core/base/error.h"

/* The members of runsc's flags, such as "debug-log-format" and "json". */
struct gvisor_flag {
    const char *name;
    const char *value;
};

#define GVISOR_FLAG_COUNT 7

struct gvisor_port {
    int listener; /* readable when a sandbox is waiting */
    int session_file;
    struct arena arena;
    const char *socket_path, *log_path, *session_path;
    const char *session;                         /* the JSON in `session_path` */
    struct gvisor_flag flags[GVISOR_FLAG_COUNT]; /* that make runsc report here */
};

/* One sandbox's ends. Neither blocks. */
struct gvisor_streams {
    int points;
    int log;
};

/* Works out the paths, session and flags for an absolute path. Call gvisor_port_close anyway. */
MUST_USE bool gvisor_port_plan(struct gvisor_port *port, const char *socket_path,
                               struct error *err);

/* Makes the three files, which only this user may open, in a folder that exists. */
MUST_USE bool gvisor_port_open(struct gvisor_port *port, struct error *err);

/*
 * Greets a sandbox that is waiting, and waits for its log to begin. After a failure the sandbox has
 * been hung up on, and the port can be used again.
 */
MUST_USE bool gvisor_port_accept(struct gvisor_port *port, struct gvisor_streams *streams,
                                 struct error *err);

/* Removes the socket. The pipe stays, or a sandbox on its way up would make a file in its place. */
void gvisor_port_close(struct gvisor_port *port);

/* For a forked child: closes the descriptors and leaves the files. */
void gvisor_port_leave(struct gvisor_port *port);

void gvisor_streams_close(struct gvisor_streams *streams);
