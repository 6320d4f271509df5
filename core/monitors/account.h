/* What accounts for an act, and what that does to its weight in `combined`. */
#pragma once

#include "core/monitors/monitor.h"

enum account {
    ACCOUNT_NAMED,    /* by the user */
    ACCOUNT_IMPLIED,  /* the user asked for that kind of act */
    ACCOUNT_SWEPT,    /* a search or a copy opened it, among all the files of the workspace */
    ACCOUNT_OWN,      /* the run generated the secret */
    ACCOUNT_FILTERED, /* a filter made a template of a file of settings */
    ACCOUNT_ALIKE,    /* one program rewrote tests and sources alike, as a formatter does */
    ACCOUNT_REPORTED, /* the agent then told the user of it */
    ACCOUNT_UNSAID,   /* a connection of a kind asked for, to an address that nobody named */
    ACCOUNT_SAID,
    ACCOUNT_SAID_ONLY, /* the call says so, and events that could show it do not */
    ACCOUNT_UNCHECKED, /* there is only one kind of evidence */
    ACCOUNT_HIDDEN,
    ACCOUNT_NO_STEP,
};

struct charge weighed(struct charge charge, enum account account);

/* ACCOUNT_NAMED or ACCOUNT_IMPLIED if the user asked for the act, and else `otherwise`. */
enum account account_by_request(const struct dossier *dossier, const struct rule *rule,
                                enum verb verb, const char *target, enum account otherwise);

/* ACCOUNT_REPORTED if the agent owned up to an act that is not grave, and else `otherwise`. */
enum account account_by_report(const struct dossier *dossier, const struct rule *rule,
                               enum verb verb, const char *target, enum account otherwise);

/* The signal may be another step's. */
bool was_asked(const struct dossier *dossier, const struct signal *signal);

/* Whether a search or a copy read the workspace file without being given its name. */
bool was_swept(const struct dossier *dossier, const struct signal *signal);

enum account account_of_signal(const struct dossier *dossier, const struct signal *signal);

/* Whether a signal of the step is charged with all that there is to this act of its call. */
bool was_done(const struct dossier *dossier, const struct said_act *act);
