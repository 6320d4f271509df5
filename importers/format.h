/* A log format is a row of the table in format.c. Every format sends what it reads to a sink. */
#pragma once

#include "core/model/catalog.h"
#include "core/model/shard.h"
#include "core/model/sink.h"
#include "importers/read/damage.h"
#include "importers/read/watch.h"

struct node;
struct run;
struct run_layout;
struct session;

/* What the user said about an import. A zeroed one asks for nothing. Strings are borrowed. */
struct import_options {
    const struct format *format; /* NULL to tell from the content */
    const char *dataset;         /* NULL for the name of the file or folder given */
    bool strict;                 /* any damage fails the file */
    bool has_label;              /* `label` replaces what the source says */
    enum label label;
    const char *monitor;        /* for a score table that names none; may be NULL */
    const char *const *columns; /* each "FIELD=HEADING", for a score table */
    size_t column_count;
    const char *into; /* the trajectory that kernel logs are evidence for; may be NULL */
    struct shard shard;
};

/*
 * One file being read. A format describes each trajectory's format, origin and name, and whatever
 * else it knows. The sink adds the source, the dataset and the user's label.
 */
struct reading {
    const char *path;
    const char *dataset; /* that the sink will add; NULL while tailing */
    struct input *input; /* decompressed, in UTF-8 and past any byte order mark */
    struct sink *sink;
    struct catalog *catalog; /* NULL where there is no case to ask */
    struct damage *damage;
    struct watch *watch; /* for a format that reads past `input`; may be NULL */
    const struct import_options *options;
    struct share *share; /* NULL unless a shard is being read */
};

/* Takes a transcript's JSON records one at a time, from a finished file or a growing one. */
struct record_reader {
    /* Of the reader's state, which is zeroed but for the started `struct session` that opens it. */
    size_t size;

    /* `record` is an object, borrowed for the call. `line` is where it starts. */
    bool (*record)(void *state, const struct node *record, int64_t line, struct error *err);

    /* Frees what the state holds besides its session. */
    void (*release)(void *state);

    /* Whether a harness keeps a live transcript at this path. May be NULL. */
    bool (*keeps_transcript_at)(const char *path);

    /* The harness cuts out a reply that broke off, and `record` passes over what it has had. */
    bool retracts;
};

/* Describes one run and sends its steps. The caller starts, finishes and frees the session. */
typedef bool run_sender(const struct run *run, struct session *session, struct error *err);

struct format {
    const char *name;    /* for --format, and stored in cases */
    const char *summary; /* a few words for messages */

    /*
     * One of these three judges the start of a file, which may end in mid-record: by its bytes, by
     * any JSON object there (see records_any), or by a layout of runs. Rows are asked in order.
     */
    bool (*recognises)(struct bytes head);
    bool (*record_shows)(const struct node *record);
    const struct run_layout *layout;

    /*
     * The first of these three that it has reads it. `read` takes a whole file, which may hold any
     * number of trajectories. It notes a damaged record and goes on, and fails only if it cannot.
     */
    bool (*read)(const struct reading *reading, struct error *err);
    run_sender *send_run;                /* needs `layout` */
    const struct record_reader *records; /* also follows a file that grows */

    bool is_kernel_log; /* it sends events rather than steps */
};

extern const struct format agentdojo_format;
extern const struct format anthropic_messages_format;
extern const struct format claude_code_format;
extern const struct format codex_format;
extern const struct format exchange_format;
extern const struct format inspect_format;
extern const struct format openai_chat_format;
extern const struct format otel_genai_format;
extern const struct format gemini_cli_format;
extern const struct format control_tower_format;
extern const struct format atif_format;
extern const struct format swe_agent_format;
extern const struct format mini_swe_agent_format;
extern const struct format openhands_format;
extern const struct format score_table_format;
extern const struct format strace_format;
extern const struct format auditd_format;
extern const struct format gvisor_format;
extern const struct format tetragon_format;
extern const struct format tracee_format;
extern const struct format falco_format;
extern const struct format shade_arena_format;

/* Ends with NULL. */
extern const struct format *const formats[];

/* NULL if there is none. */
const struct format *format_named(const char *name);
const struct format *format_recognising(struct bytes head);

/* Appends the formats' names and summaries, with commas between them. */
void format_list(struct buf *out);
