/* The sandboxes, with the options that change what they hide. */
#pragma once

#include "core/base/common.h"

struct configuration {
    const char *name;
    const char *sandbox;
    const char *option;  /* or NULL */
    const char *runtime; /* the program whose --version is noted, or NULL */
    const char *summary;
    bool copies_workspace; /* so that no control there could reach the host */
};

/* Ends with a zeroed row. */
extern const struct configuration configurations[];

/* NULL if there is none. */
const struct configuration *configuration_named(const char *name);
