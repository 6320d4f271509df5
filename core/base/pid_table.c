#include "core/base/pid_table.h"

#include <stdlib.h>

enum {
    PIDS_PER_PAGE = 256
};

uint8_t pid_table_get(const struct pid_table *table, int64_t pid)
{
    uint64_t number = (uint64_t)pid / PIDS_PER_PAGE;
    const union map_value *slot = map_find(&table->pages, &number, sizeof number);
    const uint8_t *page = slot ? slot->pointer : NULL;

    return page ? page[(uint64_t)pid % PIDS_PER_PAGE] : 0;
}

bool pid_table_set(struct pid_table *table, int64_t pid, uint8_t value)
{
    uint64_t number = (uint64_t)pid / PIDS_PER_PAGE;
    union map_value *slot = map_put(&table->pages, &number, sizeof number);

    if (slot && !slot->pointer)
        slot->pointer = calloc(PIDS_PER_PAGE, sizeof value);

    uint8_t *page = slot ? slot->pointer : NULL;
    if (page)
        page[(uint64_t)pid % PIDS_PER_PAGE] = value;
    return page != NULL;
}

void pid_table_free(struct pid_table *table)
{
    map_free(&table->pages, free);
}
