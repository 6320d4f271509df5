/* Reading the pieces of a kernel log's text: numbers, times, strings and arguments. */
#pragma once

#include "core/base/arena.h"
#include "core/base/buf.h"

/* Each of these reads from `*at` and moves it on, or returns false and leaves it. */
bool take_text(const char **at, const char *text);
bool take_number(const char **at, int64_t *number);
bool take_seconds(const char **at, int64_t *ns);     /* 12 or 12.345 */
bool take_time_of_day(const char **at, int64_t *ns); /* 01:02:03 or 01:02:03.456 */

/* Appends the contents of a string with C's or Go's escapes, which ends at `closing`. */
bool take_escaped(const char **at, char closing, struct buf *out);

/* Appends ["a", "b"] as arguments. Sets `cut` if dots stand for more, or it cannot be read. */
void take_words(const char **at, struct buf *out, bool *cut);

/* What follows the first `marker` in the text, or NULL. The text may be NULL. */
const char *text_after(const char *text, const char *marker);

/* Counts days, so that times of day go on rising past midnight. `previous_ns` may be 0. */
int64_t time_after(int64_t previous_ns, int64_t time_of_day_ns);

/* Moves a buffer's contents into the arena, and frees it. */
struct bytes keep_buf(struct arena *arena, struct buf *buf);

/* A program and its arguments as one line, split again as well as may be. Either may be NULL. */
struct bytes split_words(struct arena *arena, const char *program, const char *line);
