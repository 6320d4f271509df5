/* One run of the operations in one configuration, watched from the host and from inside at once. */
#pragma once

#include "tui/visibility/configurations.h"
#include "tui/visibility/lookout.h"
#include "tui/visibility/matrix.h"

struct experiment_options {
    const char *kernel; /* for a virtual machine; NULL for the default */
    unsigned seconds;   /* after which the sandbox is ended */
};

/* What kept a whole vantage from being measured, unless the text is empty. */
struct obstacle {
    enum result result;
    struct error why;
};

struct experiment {
    const struct configuration *configuration;
    bool has_own_kernel; /* if not, the host's probes are the view from inside too */
    struct obstacle obstacles[VANTAGE_COUNT];
    struct markers markers;
    struct lookout lookouts[VANTAGE_COUNT];
    struct operations_report report;
    char runtime[128]; /* its version, or empty */

    /* The same operations with no sandbox, under the same probes on the host. */
    struct markers control_markers;
    struct lookout control;
};

/*
 * Fills a zeroed experiment, in which every failure is an obstacle. It is for a forked process that
 * ends afterwards: it gives up its privilege, its terminal and its standard streams.
 */
void experiment_run(struct experiment *experiment, const struct configuration *configuration,
                    const struct experiment_options *options);
