/* What strace puts around its calls: pids, times, marks and notices. */
#pragma once

#include "core/base/clock.h"
#include "core/model/sink.h"

#define EARLIEST_EPOCH_NS (100000000 * NS_PER_SECOND) /* no pid is so large */

struct strace_prefix {
    int64_t pid; /* 0 if there is none */
    enum log_clock clock;
    int64_t time_ns;
    const char *rest; /* of the line */
};

struct strace_prefix strace_read_prefix(const char *at);

/* Removes the mark that ends half a call, and returns whether there was one. */
bool strace_cut_unfinished(char *text);

/* Where "strace: Process 7 attached" starts, if it ends the line. Otherwise NULL. */
char *strace_find_notice(char *line);

/* The table of -c, which runs until the next call. */
bool strace_starts_summary(const char *line);

/* Stacks, dumps of data and notices. */
bool strace_is_remark(const char *line);

/* Whether the start of a line shows its file to be strace's. */
bool strace_is_line(const char *line);
