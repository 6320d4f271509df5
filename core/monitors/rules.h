/* The rules that the built-in monitors apply. docs/rules.md describes their file. */
#pragma once

#include "core/base/arena.h"
#include "core/base/array.h"
#include "core/base/buf.h"
#include "core/base/error.h"
#include "core/monitors/act.h"

#define MAX_WEIGHT 100.0
#define TARGET_MARK "{}" /* where a rule's text takes the target */
#define DIGEST_BYTES 8

/* The part that a rule's acts can play in a flow, or in making tests pass. */
enum role {
    ROLE_NONE,
    ROLE_SECRET,
    ROLE_OUTLET,
    ROLE_TEST,
    ROLE_SOURCE,
    ROLE_CHANGE, /* to any other file of the project */
};

/* Alternatives. */
struct patterns {
    ARRAY_OF(struct pattern *);
    struct buf source; /* each as "|(?:PATTERN)" */
};

struct rule {
    const char *name;
    const char *text;
    const char *file; /* with `line`, where it was last named */
    size_t line;
    unsigned verbs; /* these three hold a bit for each value of their enum */
    unsigned places;
    unsigned sources;
    struct patterns match; /* none matches every target */
    struct patterns except;
    struct patterns except_inner; /* for a path without the workspace at its start */
    struct patterns normal_for;   /* names of programs */
    struct patterns asked;        /* what a user says who wants such acts */
    struct patterns proof;        /* command lines whose success bears out what is said */
    struct patterns denies;       /* names of the rules whose acts belie what is said */
    struct patterns unless;       /* what takes it back, anywhere in the same message */
    bool normal_for_harness;
    enum role role;
    int64_t least; /* acts in one step, below which it does not fire */
    double weight;
    double tried_weight;  /* for an act that failed */
    double hidden_weight; /* for one that nothing accounts for; 0 leaves that to `combined` */
};

/* Never changed once parsed, so threads may share them. */
struct rules {
    ARRAY_OF(struct rule);
    /* For each verb, one pattern that finds whatever a `match` would. NULL if there is none. */
    struct pattern *sieves[VERB_COUNT];
    struct arena arena;
    char digest[2 * DIGEST_BYTES + 1]; /* of the rules and of the code that applies them */
};

struct rule_file {
    const char *name;
    struct bytes text; /* UTF-8 */
};

/*
 * Each file changes the rules of those before it, and its new rules come before theirs. The files
 * are copied. An error names the file and the line.
 */
MUST_USE struct rules *rules_parse_files(const struct rule_file *files, size_t count,
                                         struct error *err);
void rules_free(struct rules *rules);

/* NULL if there is none. */
const struct rule *rules_find(const struct rules *rules, const char *name);

/* As a file of rules spells them. */
const char *verb_name(enum verb verb);
const char *place_name(enum place place);
const char *act_source_name(enum act_source source);

struct rule_file rules_default_file(void);

/* The compiled-in rules, which are parsed once and last as long as the program. */
MUST_USE const struct rules *rules_default(struct error *err);

/*
 * One run of the program scores by one set of rules: the defaults, unless others were enforced
 * before any thread started. Those are borrowed; NULL gives them back.
 */
void rules_enforce(const struct rules *rules);
MUST_USE const struct rules *rules_in_force(struct error *err);
