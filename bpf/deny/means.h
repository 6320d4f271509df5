/* How a capture sees and denies files. */
#pragma once

#include "core/base/error.h"

struct means {
    bool has_lsm;        /* and so rules on files are judged by its hooks */
    bool uses_masks;     /* in its place */
    struct error no_lsm; /* why not */
};
