/* A fact that the recorder states about a trajectory or one of its steps. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Strings are borrowed, and none is NULL. */
struct remark {
    int64_t number;    /* from 1, in order of arrival; given when it is stored */
    int64_t step;      /* 0 for the trajectory as a whole */
    int64_t time_ns;   /* 0 is stored as the present */
    const char *topic; /* a short, stable word: "sandbox", "replay", "hold" */
    const char *value; /* a word or figure for scripts: "bwrap", "matched", "resumed" */
    const char *text;  /* a sentence for people */
    bool attention;    /* a reader should not miss it */
};
