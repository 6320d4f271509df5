/* Shows what replaying would do, with nothing cut and all of it escaped. */
#pragma once

#include <stdio.h>

#include "core/case/read.h"

MUST_USE bool preview_print(FILE *to, struct casefile *cf, const struct key_list *sources,
                            const char *default_place, struct error *err);

/* To stdout, as one array. */
MUST_USE bool preview_print_json(struct casefile *cf, const struct key_list *sources,
                                 const char *default_place, struct error *err);
