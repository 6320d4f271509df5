/*
 * The watch over an import: it shows progress, lets other writers in while input is awaited, and
 * stops at a signal or, if strict, at damage.
 */
#pragma once

#include <signal.h>

#include "importers/read/watch.h"
#include "tui/import/progress.h"
#include "tui/import/relay.h"

#define STOPPING_SIGNAL_COUNT 3

struct overseer {
    struct watch watch;
    struct relay *relay;
    struct progress progress;
    const struct damage *refused; /* any damage noted here stops the reading; may be NULL */
    uint64_t earlier;             /* the bytes of the files before this one */
    uint64_t position;
    struct sigaction previous[STOPPING_SIGNAL_COUNT];
};

/* Catches SIGINT, SIGTERM and SIGHUP, each once. `paths` is as for progress_start. */
void overseer_start(struct overseer *overseer, struct relay *relay, char *const *paths);

/* `size` is that of the file that is done with, or 0 if it is not known. */
void overseer_end_file(struct overseer *overseer, uint64_t size);

bool overseer_interrupted(void);

/* Puts the signals back and raises any that was caught, which as a rule ends the process. */
void overseer_stop(struct overseer *overseer);
