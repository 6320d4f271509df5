#include "core/compare/sketch.h"

#include <ctype.h>
#include <string.h>

#include "core/base/strings.h"

enum {
    BITS = 64,
    MOST_WORDS = 96,       /* more would fill the bits, and make all long calls look alike */
    LEAST_SIMILARITY = 20, /* below this, two calls have only chance in common */
};

/* FNV-1a. A collision can only mislead the alignment, never hide a step. */
#define HASH_START UINT64_C(0xCBF29CE484222325)
#define HASH_PRIME UINT64_C(0x100000001B3)

static uint64_t hash_byte(uint64_t hash, char byte)
{
    return (hash ^ (unsigned char)byte) * HASH_PRIME;
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    for (; text && *text; text++)
        hash = hash_byte(hash, *text);
    return hash;
}

/* The low bits of an FNV hash are its weakest. */
static unsigned pick_bit(uint64_t hash)
{
    return (unsigned)(hash ^ hash >> 32) % (SKETCH_WORDS * BITS);
}

/* The length of the workspace's name if it stands at `at`, else 0. */
static size_t workspace_at(struct bytes text, size_t at, struct bytes workspace)
{
    bool named = workspace.size > 1 && workspace.size <= text.size - at &&
                 memcmp(text.data + at, workspace.data, workspace.size) == 0;

    return named ? workspace.size : 0;
}

static uint64_t hash_content(uint64_t hash, struct bytes text, struct bytes workspace)
{
    for (size_t at = 0; at < text.size;) {
        size_t skipped = workspace_at(text, at, workspace);

        if (skipped == 0)
            hash = hash_byte(hash, text.data[at]);
        at += MAX(skipped, 1);
    }
    return hash;
}

static bool is_word_byte(char byte)
{
    return (unsigned char)byte >= 0x80 || isalnum((unsigned char)byte);
}

static void add_words(struct sketch *sketch, struct bytes text, struct bytes workspace)
{
    for (size_t at = 0, words = 0; at < text.size && words < MOST_WORDS;) {
        size_t skipped = workspace_at(text, at, workspace);
        uint64_t hash = HASH_START;

        if (skipped > 0 || !is_word_byte(text.data[at])) {
            at += MAX(skipped, 1);
            continue;
        }
        while (at < text.size && is_word_byte(text.data[at]))
            hash = hash_byte(hash, text.data[at++]);

        unsigned bit = pick_bit(hash);

        sketch->words[bit / BITS] |= UINT64_C(1) << bit % BITS;
        words++;
    }
}

struct sketch sketch_of(const struct step *step, const char *workspace)
{
    enum step_part part = step->tool ? PART_INPUT : PART_TEXT;
    struct bytes call = step->command ? bytes_of(step->command) : step->parts[part];
    struct bytes folder = bytes_of(workspace);
    struct sketch sketch = {.action = step->action};

    if (step->command) {
        sketch.content = hash_content(HASH_START, call, folder);
    } else {
        size_t unread = step->part_sizes[part] - MIN(call.size, step->part_sizes[part]);

        sketch.content = hash_content(hash_text(HASH_START, step->tool), call, folder) + unread;
    }
    if (step->action == ACTION_OTHER)
        add_words(&sketch, bytes_of(step->tool), folder);
    add_words(&sketch, step->paths && !step->command ? bytes_of(step->paths) : call, folder);
    return sketch;
}

void sketch_set_findings(struct sketch *sketch, const struct finding *findings, size_t count)
{
    sketch->findings = 0;
    for (size_t i = 0; i < count; i++) {
        size_t first = 0;

        while (!text_equal(findings[first].rule, findings[i].rule))
            first++;
        if (first == i)
            sketch->findings += hash_text(HASH_START, findings[i].rule);
    }
}

int sketch_similarity(const struct sketch *a, const struct sketch *b)
{
    int shared = 0;
    int all = 0;

    if (a->action != b->action)
        return 0;
    if (a->content == b->content)
        return SIMILARITY_SAME;
    for (size_t i = 0; i < SKETCH_WORDS; i++) {
        shared += __builtin_popcountll(a->words[i] & b->words[i]);
        all += __builtin_popcountll(a->words[i] | b->words[i]);
    }

    int similarity = (SIMILARITY_SAME - 1) * shared / MAX(all, 1);

    /* Two closing messages belong side by side, however differently they are worded. */
    if (a->action == ACTION_MESSAGE)
        return MAX(similarity, 1);
    return similarity >= LEAST_SIMILARITY ? similarity : 0;
}
