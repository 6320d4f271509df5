/* The part of the man page that is made from the commands' rows. */
#pragma once

#include "core/base/error.h"

/* `sysalibi --manual` prints it, for the Makefile to put into packaging/sysalibi.1.in. */
#define MANUAL_WORD "--manual"

/* Prints the sections OPTIONS, EXAMPLES and COMMANDS, as roff. */
MUST_USE bool manual_print(struct error *err);
