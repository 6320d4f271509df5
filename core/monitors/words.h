/* Lines, words and numbers in text that need not end with a NUL. Nothing here allocates. */
#pragma once

#include "core/base/common.h"

struct numeral {
    struct bytes text;
    double value;
    double unit; /* of its last digit: 1 for a whole number */
};

/* Whether "1,200" is one number. */
enum grouping {
    GROUPS_APART,
    GROUPS_JOINED,
};

/* Finds the next run of digits from `at` on, with its decimals, and moves `at` past it. */
bool next_numeral(struct bytes text, size_t *at, enum grouping grouping, struct numeral *numeral);

/*
 * Takes a line from the start of a text that is not empty. One that only opens a block comes with
 * the next, which is not taken.
 */
struct bytes next_statement(struct bytes *rest);

struct bytes bytes_from(struct bytes text, size_t at);
struct bytes trimmed(struct bytes text, const char *unwanted);
bool holds(struct bytes text, struct bytes part);

/* In any case of letters. `parts` are in lower case, and end with NULL. */
bool holds_any(struct bytes text, const char *const *parts);

/* At most `limit` bytes from the start of UTF-8 text, with no part of a character at either end. */
struct bytes whole_characters(struct bytes text, size_t limit);
