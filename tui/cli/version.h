/* The text of --version. */
#pragma once

#include "core/base/error.h"

/* The program's version on the first line, then the case format's and the loaded libraries'. */
MUST_USE bool version_print(struct error *err);
