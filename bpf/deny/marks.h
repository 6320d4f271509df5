/* What the programs that deny and their loaders agree on. */
#pragma once

#include "core/policy/access.h"
#include "core/policy/range.h"

enum {
    MARKS_MAX = 65536,
};

/* On one file or folder. The first two are sets of enum access, and reach all that lies below. */
struct mark {
    __u32 denies;
    __u32 allows;
    __u32 is_fixed; /* it must keep its name */
};

struct socket_rule {
    struct range range;
    bool allows;
};
