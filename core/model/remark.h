/* A fact that the recorder states about a trajectory or one of its steps. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The topic of remarks on model traffic, and the values that a step's may have. */
#define TRAFFIC_TOPIC "tls"
#define TRAFFIC_OMITTED "omitted"   /* the model made the call, and no transcript has it */
#define TRAFFIC_INVENTED "invented" /* a transcript has the call, and the model never made it */

/* The value is a path, as events give it, of a transcript that steps are read from. */
#define TRANSCRIPT_TOPIC "transcript"

/* What was read of a transcript has changed: "edited", "truncated", "replaced" or "deleted". */
#define REWRITE_TOPIC "rewrite"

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
