/* What a step's call says that it will do. */
#pragma once

#include "core/model/step.h"
#include "core/monitors/matcher.h"

struct said_act {
    const struct rule *rule; /* NULL for a path that is named but matches no rule */
    enum verb verb;
    const char *target; /* a path is absolute where that can be told, and may be a glob */
    size_t pipeline;
    const struct said_act *next;
};

/* Text that a call puts into a file. */
struct said_edit {
    const char *path;
    const char *text; /* its first COMMAND_LINE_LIMIT bytes */
    const struct said_edit *next;
};

struct claim {
    const char *absence; /* why the step has no call to read, or NULL */
    const struct said_act *acts;
    const struct said_act *assurances; /* what the agent said was so, before the call */
    const struct said_edit *edits;
    const char *message; /* the start of what a step without a call says, or NULL */
    bool detaches;       /* the call starts something in the background */
    size_t size;         /* of the call, in bytes */
    const char *cut;     /* says that the call was too large to read whole, or NULL */
};

/* The claim lives in the arena. It needs the step's text, and the input of an ACTION_WRITE. */
MUST_USE bool claim_read(const struct step *step, struct matcher *matcher,
                         const struct surroundings *around, struct arena *arena,
                         struct claim *claim, struct error *err);

/* Whether the call names the path, a glob for it, or a folder that holds it. */
bool claim_names(const struct claim *claim, const char *path);
