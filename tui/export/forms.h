/* A form that `export` writes is a file and a row of the table in forms.c. */
#pragma once

#include "core/case/read.h"
#include "tui/cli/command.h"

struct export_form {
    const char *name; /* for --format */

    /* The flags of `export` that only this form takes. Ends with NULL; may be NULL. */
    const char *const *flags;

    /* Judges those flags before anything is opened. A failure is bad usage. May be NULL. */
    bool (*check)(const struct invocation *call, struct error *err);

    /*
     * Prints to stdout, where --output has put its file. `keys` is empty only for a shard, and the
     * form may drop some.
     */
    bool (*write)(const struct invocation *call, struct casefile *cf, struct key_list *keys,
                  struct error *err);
};

extern const struct export_form jsonl_form;
extern const struct export_form csv_form;
extern const struct export_form otlp_form;

/* The form that --format names, once it has accepted the flags. NULL for bad usage. */
MUST_USE const struct export_form *export_form_for(const struct invocation *call,
                                                   struct error *err);

/* The precision that writes a number exactly: 15 digits, which leave 0.1 as it was typed, or 17. */
int export_exact_digits(double number);
