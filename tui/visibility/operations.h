/* The ten operations: their markers, the files that they need, and doing them. */
#pragma once

#include <limits.h>
#include <netinet/in.h>

#include "core/base/error.h"
#include "core/model/event.h"

/* The only argument with which this program does the operations, in a planted folder. */
#define OPERATIONS_WORD "--visibility-operations"

#define OPERATION_COUNT 10

struct marker {
    char text[32]; /* a file's name, or an address as events spell it */
    struct sockaddr_in address;
};

/* It reaches the sandbox as a file's content, which no probe reads. */
struct markers {
    struct marker of[OPERATION_COUNT];
    struct marker opening, closing; /* files that are opened just before and just after */
    char brackets[PATH_MAX];        /* the folder of those two */
};

/* What they left on the standard output. */
struct operations_report {
    int errors[OPERATION_COUNT]; /* 0 if it was done and its effect found; otherwise an errno */
    char kernel[128];            /* the release of the kernel that ran them */
};

/* The kind of event that shows the operation, whose name it shares. */
enum event_kind operation_kind(size_t operation);
const char *operation_name(size_t operation);

/* Draws new markers, and makes their files in two folders that exist and may be the same. */
MUST_USE bool operations_plant(struct markers *markers, const char *workspace, const char *brackets,
                               struct error *err);

/* Does them in the working directory, and prints the report. */
_Noreturn void operations_main(void);

/* False if `text` is no whole report. */
MUST_USE bool operations_read_report(const char *text, struct operations_report *report);
