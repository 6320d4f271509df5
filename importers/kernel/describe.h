/* The event that a logged call amounts to, given what is known of its process. */
#pragma once

#include "importers/kernel/processes.h"
#include "importers/kernel/syscalls.h"

/* As in live capture. */
#define LONGEST_PATH 4096
#define LONGEST_ARGV (128 * KIB)

/*
 * Fills in all but the event's time and process, and returns whether it is one to tell. Its paths
 * are set either way. New strings go in the arena, whose `failed` says if memory ran out.
 */
bool describe_call(struct arena *arena, const struct logged_process *process,
                   const struct logged_call *call, struct event *event);

/* Borrows the detail, which may be NULL. */
void event_set_detail(struct event *event, const char *detail);
