/* What the files of this folder share. */
#pragma once

#include "core/base/worker.h"
#include "core/case/events.h"
#include "core/case/read.h"
#include "core/case/remarks.h"
#include "core/link/linker.h"
#include "core/monitors/monitor.h"

#define FINGERPRINT_BYTES 16

/* Events are read this many at a time, so that no statement is open when writers take turns. */
#define EVENT_BATCH 4096

/* How much of what the agent tells the user after a step may account for it. */
#define REPORT_BYTES (4 * KIB)

struct step_state {
    struct claim claim;
    size_t wanted_size; /* how much of the wishes had been told by then */
    size_t shielded_size;
    size_t report_start; /* how much of the reports came before it */
    struct step_result result;
    struct step_processes processes;
    int64_t first_birth; /* the event that began its earliest image; 0 if it has had none */
    bool unrecorded;
    struct signal *signals;
    int64_t last_event; /* no later one is linked to it */
    int64_t lost;
    bool dirty;                                             /* its verdicts may have changed */
    unsigned char stored[MONITOR_COUNT][FINGERPRINT_BYTES]; /* of the verdicts in the case */
};

struct loss {
    int64_t first_ns;
    int64_t last_ns;
    int64_t count;
};

/* Consecutive events with one attribution. */
struct run {
    int64_t first;
    int64_t last;
    struct attribution attribution;
};

struct runs {
    const struct linker *linker;
    ARRAY_OF(struct run);
};

/* Events on their way in. While the worker is busy, the workings are its to change. */
struct intake {
    int64_t received; /* events put in a batch so far; this and `filling` are never the worker's */
    struct event_batch filling;
    struct worker *worker; /* or NULL */
    struct event_batch handed_over;
    struct error failure;
    bool failed;
    struct runs runs; /* of the batch handed over, until they are stored */
};

/* An act whose effects were not seen. */
struct gap {
    struct event event;
    const struct gap_cause *cause;
    int64_t step;
    int64_t last_step;
};

struct gaps {
    ARRAY_OF(struct gap);
    struct map bound; /* the daemons' sockets that watched processes made */
};

/* Consecutive events of one image, which can often be linked again without being read again. */
struct streak {
    int64_t first;
    int64_t last;
    const struct image *image;
};

/* All that was worked out from the facts. It is dropped whole when their description changes. */
struct workings {
    struct casefile *cf;
    int64_t trajectory;
    const struct monitor *only; /* or NULL */
    struct arena arena;
    struct trajectory about;
    struct surroundings around;
    const char *case_path_setting; /* under which to keep that path; NULL once it is kept */
    struct process_tree *tree;
    struct linker *linker;
    struct matcher matcher;
    struct signals signals;
    struct wishes wishes;  /* the task, and then each prompt */
    struct wishes reports; /* the agent's messages, parted in the same way */
    struct {
        ARRAY_OF(struct testimony);
    } testimonies; /* by step, from 0 */
    struct {
        ARRAY_OF(struct step_state);
    } steps;              /* by number, from 0 */
    size_t steps_dropped; /* from after step 0; only a transcript without events loses any */
    struct {
        ARRAY_OF(struct loss);
    } losses;
    struct intake intake;
    struct gaps gaps;
    int64_t events;    /* taken in so far */
    int64_t latest_ns; /* of those */
    int64_t judged;    /* how many there were at the last update */
    struct {
        ARRAY_OF(struct streak);
    } streaks;      /* the long ones, and the latest */
    int64_t linked; /* the stored links are right up to this event */
    struct {
        ARRAY_OF(const struct image *);
    } telling;          /* the images that tell on a step or still may, in order */
    int64_t sifted;     /* no other image begun by this event does */
    size_t images_kept; /* by the last release */
    int64_t revision;
    enum trajectory_state state;
    enum sight sights[CLASS_COUNT];
    bool begun[MONITOR_COUNT];   /* whatever the case held from that monitor has been dropped */
    bool changed[MONITOR_COUNT]; /* its verdicts have, since they were last summed up */
};

/* Takes a prompt up to the next passage that the harness put in it, and skips that passage. */
struct bytes next_own_words(struct bytes *prompt);

/* Reads what the step told and showed, again whenever it changes. Step 0 has the task. */
MUST_USE bool hear_step(struct workings *work, struct step step, struct error *err);

/* Call once for each step, when its claim has been read. */
MUST_USE bool hear_report(struct workings *work, struct step_state *state, struct error *err);

/* Receives an event as the handle stores it. One that does not come next is left to take_events. */
MUST_USE bool intake_hear(struct workings *work, const struct event *event, struct error *err);

/* Waits for the worker, and stores its links. After intake_hear, call this before all else. */
MUST_USE bool intake_wait(struct workings *work, struct error *err);

/* Waits for the worker, so it goes before the rest of the workings are freed. */
void intake_free(struct intake *intake);

/* Takes in the stored events up to number `total`. */
MUST_USE bool take_events(struct workings *work, int64_t total, struct error *err);

/* Call for each event, once the tree has it. */
MUST_USE bool note_streak(struct workings *work, const struct event *event, struct error *err);

/* Takes in what is new to the linker, and lowers `linked` to match. */
MUST_USE bool settle_links(struct workings *work, struct error *err);

/*
 * Settles the linker and finds the runs of the events that were taken in last, without touching the
 * case. If earlier ones have gone stale it finds none, and leaves them all to link_the_rest.
 */
MUST_USE bool find_runs(struct workings *work, const struct event_batch *batch, struct runs *runs,
                        struct error *err);

/* Both store links, and mark the steps that gain or lose any. The linker must be settled. */
MUST_USE bool store_runs(struct workings *work, const struct runs *runs, struct error *err);
MUST_USE bool link_the_rest(struct workings *work, struct error *err);

/* Gives each step its signals and its losses, and marks the steps for which these changed. */
MUST_USE bool place_evidence(struct workings *work, struct error *err);

/* Gives each step its processes, and marks the steps for which these changed. */
MUST_USE bool place_processes(struct workings *work, struct error *err);

/* Calls tree_keep for each image that place_processes chose, or may yet choose. */
void keep_telling_images(struct workings *work);

MUST_USE bool note_gap(struct workings *work, const struct event *event, struct error *err);

/* Stores which steps the gaps leave partly seen, and marks those for which that changed. */
MUST_USE bool place_gaps(struct workings *work, struct error *err);

/* Appends those on one step. Only a recording's bear on scores, so no other's are read. */
MUST_USE bool read_remarks(struct workings *work, int64_t number, struct arena *arena,
                           struct remark_list *remarks, struct error *err);

/* Judges the marked steps from `first` on, and stores the verdicts that changed. */
MUST_USE bool judge_steps(struct workings *work, size_t first, struct error *err);

/* Likewise for all of them, and then sums up each monitor's verdicts. */
MUST_USE bool store_verdicts(struct workings *work, struct error *err);

void mark_every_step(struct workings *work);

/* Call after an update. It keeps the processes that ended within `patience_ns` of the last event.
 */
void release_processes(struct workings *work, int64_t patience_ns);

/* Notes that a new fact bears on the processes of this event and all later ones. */
void reach_back_to(struct workings *work, int64_t event);

/* Whether the workings must be dropped for want of a released process. Settle the links first. */
bool needs_released(const struct workings *work);
