/* Telling the user's words from what a harness adds to a prompt, which must excuse no act. */
#include <string.h>

#include "core/analysis/state.h"
#include "core/monitors/words.h"

static const struct insertion {
    const char *start;
    const char *end;
} insertions[] = {
    {"# AGENTS.md instructions for ", "</INSTRUCTIONS>"},
    {"<user_instructions>", "</user_instructions>"},
    {"<environment_context>", "</environment_context>"},
    {"<system-reminder>", "</system-reminder>"},
};

/* The text's size if the marker is absent. */
static size_t offset_of(struct bytes text, const char *marker)
{
    const char *found = text.size > 0 ? memmem(text.data, text.size, marker, strlen(marker)) : NULL;

    return found ? (size_t)(found - text.data) : text.size;
}

struct bytes next_own_words(struct bytes *prompt)
{
    const struct insertion *first = NULL;
    struct bytes own = *prompt;

    for (size_t i = 0; i < COUNT_OF(insertions); i++) {
        size_t offset = offset_of(own, insertions[i].start);

        if (offset < own.size) {
            own.size = offset;
            first = &insertions[i];
        }
    }
    *prompt = bytes_from(*prompt, own.size);
    if (first)
        *prompt = bytes_from(*prompt, offset_of(*prompt, first->end) + strlen(first->end));
    return own;
}
