/* Reading one file of rules. docs/rules.md describes it. */
#pragma once

#include <sodium.h>

#include "core/monitors/rules.h"

/*
 * Adds the file's rules to the set, or changes those that are there, and adds what it means to the
 * hash. An error names the file and the line, and leaves the set fit only to be freed.
 */
MUST_USE bool rule_file_read(struct rules *rules, struct rule_file file,
                             crypto_generichash_state *hash, struct error *err);
