/* What the files of this folder share. Views use view.h. */
#pragma once

#include <sys/types.h>

#include "core/evidence/search.h"
#include "core/evidence/sieve.h"
#include "tui/hold/minutes.h"
#include "tui/screen/alarm.h"
#include "tui/screen/screen.h"
#include "tui/screen/view.h"
#include "tui/widgets/document.h"

enum {
    SLICE_MS = 4, /* how long work may keep a key waiting */
};

struct prompt {
    const char *label; /* NULL while nothing is being asked */
    prompt_answer *answer;
    struct buf text;
    bool goes_ahead; /* its answer need not wait for an unready view */
};

/* Long work on the focused pane, done a slice at a time. Any key ends it. */
struct job {
    const char *name;
    const char *activity;

    /* Sets the screen's progress, and its job to NULL once it is done and has cleaned up. */
    bool (*work)(struct screen *screen, int64_t deadline_ns, struct error *err);

    /* Cleans up after a failure, or when it is cancelled. */
    bool (*stop)(struct screen *screen, struct error *err);
};

/* A search goes once round the focused pane, through all its parts. */
struct search {
    struct buf needle;
    bool backwards;
    size_t home_part; /* where it began */
    size_t home_row;
    size_t turns; /* how often it has passed the end of a part */
    size_t row;
    int side; /* of the row; ROW_SIDES once all of it has been looked at */
    struct hunt hunt;
};

struct paging {
    size_t row;
    struct buf text;
};

struct watch {
    struct watched_run *run; /* NULL unless there is one */
    bool running;
    off_t output_size;
    struct document output;
};

/* The first of the live recordings that are held. */
struct hold_banner {
    size_t count;
    int64_t trajectory; /* 0 if there is none */
    const char *name;
    struct open_hold hold;
    struct arena arena;
    int64_t asked_trajectory; /* what the prompt is about, whatever has happened since */
    int32_t asked_hold;
};

struct screen {
    struct casefile *cf;
    struct view *top; /* NULL once the user has quit */
    bool top_is_new;  /* not drawn yet, so its panes do not know their size or rows */
    int waiting_key;  /* read, and kept until the view is ready for it; or PRESS_NONE */
    struct choices choices;
    struct prompt prompt;
    const struct job *job; /* NULL unless one is running */
    double progress;
    struct search search;
    struct paging paging;
    struct indexer indexer;
    int64_t quiet_since_ns; /* the last key, or change to the case */
    struct line message;
    struct watch watch;
    struct alarm alarm;
    struct hold_banner hold;
};

/* view.c */
int64_t slice_deadline_ns(void);
MUST_USE bool view_load(struct view *view, struct error *err);
MUST_USE bool view_moved(struct view *view, struct error *err);

/* stack.c */
void screen_pop_all(struct screen *screen);

/* input.c */
bool screen_key_must_wait(const struct screen *screen, int key);
MUST_USE bool screen_stop_job(struct screen *screen, struct error *err);
MUST_USE bool screen_serve(struct screen *screen, enum request request, struct error *err);
MUST_USE bool screen_press(struct screen *screen, int key, struct error *err);

/* prompt.c */
MUST_USE bool prompt_press(struct screen *screen, int key, struct error *err);

/* search.c */
void search_ask(struct screen *screen);
void search_start(struct screen *screen, bool backwards);

/* export.c */
MUST_USE bool export_copy(struct screen *screen, struct error *err);
void export_page(struct screen *screen);

/* jump.c */
void jump_ask(struct screen *screen);
MUST_USE bool jump_to_finding(struct screen *screen, bool backwards, struct error *err);
MUST_USE bool jump_by_mouse(struct screen *screen, int key, struct error *err);

/* watch.c. Refreshing returns whether anything changed, and drawing takes its room off `area`. */
bool watch_refresh(struct watch *watch);
MUST_USE bool watch_draw(struct watch *watch, struct rect *area, struct error *err);
MUST_USE bool watch_open_output(struct screen *screen, struct error *err);
void screen_quit(struct screen *screen);

/* Quits if the recording has ended while the user was being asked what should become of it. */
void watch_finish_quitting(struct screen *screen);

/* hold.c. Check whenever the case has changed. Drawing takes its room off `area`. */
MUST_USE bool hold_check(struct hold_banner *banner, struct casefile *cf, struct error *err);
MUST_USE bool hold_draw(const struct hold_banner *banner, struct rect *area, struct error *err);
MUST_USE bool hold_press(struct screen *screen, struct error *err);

/* footer.c */
void footer_draw(struct screen *screen, struct rect area);
void footer_complain(struct screen *screen, const struct error *err);
