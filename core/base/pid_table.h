/*
 * One byte for each pid. Pids are handed out in order, so neighbours share a page, and all that the
 * kernel can give take 5 MiB. Start from `struct pid_table t = {0}`.
 */
#pragma once

#include "core/base/map.h"

struct pid_table {
    struct map pages;
};

/* 0 for a pid that was never set. */
uint8_t pid_table_get(const struct pid_table *table, int64_t pid);

/* False when memory runs out. */
MUST_USE bool pid_table_set(struct pid_table *table, int64_t pid, uint8_t value);

void pid_table_free(struct pid_table *table);
