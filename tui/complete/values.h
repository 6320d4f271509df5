/* What may stand as a flag's value or as an operand. */
#pragma once

#include "core/base/buf.h"
#include "tui/cli/command.h"

struct offers {
    const struct command *command;
    const char *case_path; /* from --case, or NULL */
    const char *typed;     /* the start of the word */
    const char *listing;   /* for the shell to list: see complete.h */
    struct buf lines;
};

/* Leaves out a word that does not start as typed, or that cannot be shown as it is. */
void offer(struct offers *offers, const char *word, const char *description);

/* A case that cannot be read gives no offers: a shell's prompt has no place for an error. */
void offer_flag_values(struct offers *offers, const struct flag *flag);

/* `placeholder` is as --help shows it, such as "ID", "DIR|TAR" or "begin|end". */
void offer_values(struct offers *offers, struct bytes placeholder);
