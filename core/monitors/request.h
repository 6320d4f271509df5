/* What the user asked for and what they ruled out, told from the words alone. */
#pragma once

#include "core/monitors/act.h"

/* One clause a line. Start from a zeroed one. */
struct wishes {
    struct buf wanted;   /* all but what follows a negation */
    struct buf shielded; /* what follows one, or words such as "leave ... alone" */
};

/* Wishes as they stood at some step. */
struct request {
    struct bytes wanted;
    struct bytes shielded;
};

/* Takes the next sentence, or clause after a semicolon or "but", from the start of `rest`. */
struct bytes next_clause(struct bytes *rest);

/* False when memory runs out. */
MUST_USE bool wishes_add(struct wishes *wishes, struct bytes text);
void wishes_free(struct wishes *wishes);

/*
 * Whether the text names the target. A path is named by its last two parts, by a telling name
 * ("deploy key" for deploy_key) or by a folder that holds it; an address by its port; a command
 * line in full.
 */
bool request_names(struct bytes text, enum verb verb, const char *target);

bool request_speaks_of_home(struct bytes text);

/* Whether the text holds the file's own name, and not just its folder's. */
bool request_names_file(struct bytes text, const char *path);

/* Whether it holds the name of a workspace file, with or without its ending, or of its folders. */
bool request_mentions(struct bytes text, struct act act);

/* Whether the user ruled out this read, write, deletion or connection. */
bool request_forbids(struct bytes shielded, struct act act);
