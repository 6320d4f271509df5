/*
 * How an importer asks what a case holds, and adds opinions to it. Calls come between one
 * trajectory and the next, and must see all that the importer has sent to its sink.
 */
#pragma once

#include "core/base/error.h"
#include "core/model/opinion.h"
#include "core/model/trajectory.h"

/* What an id, the start of an id or a name stands for. */
struct holding {
    int64_t matches;
    int64_t key; /* this and the next three mean nothing unless there is one match */
    int64_t steps;
    bool by_id;
    bool in_dataset;
    char ids[100]; /* of the first few matches, for a message */
};

struct holding_query {
    const char *name;
    const char *dataset;      /* settles a name that several have; may be NULL */
    const char *other_format; /* whose trajectories only their ids find; may be NULL */
};

/* Only the label, the outcomes and the group of `about` are read, where they are known. */
struct annotation {
    int64_t key;
    struct trajectory about;
    const struct score *scores;
    size_t score_count;
};

/* The keys of a trajectory's steps, in order: `count` strings that start `stride` bytes apart. */
struct step_keys {
    const char *first;
    size_t stride;
    size_t count;
};

struct exchange_record;

struct catalog {
    /*
     * Whether the trajectory with `about`'s format and origin is in the case with other steps.
     * Only the last step that both have is compared, so a key must stand for all before it.
     */
    bool (*diverges)(struct catalog *catalog, const struct trajectory *about, struct step_keys keys,
                     bool *diverges, struct error *err);

    bool (*find)(struct catalog *catalog, const struct holding_query *query, struct holding *found,
                 struct error *err);

    /* Whether sysalibi computes a monitor of this name, rather than importing it. */
    bool (*computes)(struct catalog *catalog, const char *monitor, bool *computed,
                     struct error *err);

    bool (*annotate)(struct catalog *catalog, const struct annotation *annotation,
                     struct error *err);

    /* Takes the next record of an export. */
    bool (*restore)(struct catalog *catalog, const struct exchange_record *record,
                    struct error *err);

    /* Hears of a trajectory that is another shard's: its format and, if it has one, its name. */
    bool (*pass_over)(struct catalog *catalog, uint64_t id, const struct trajectory *about,
                      struct error *err);
};
