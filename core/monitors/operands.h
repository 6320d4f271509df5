/* Which of a command's words name files, and what it does to them. */
#pragma once

#include "core/monitors/act.h"

typedef void operand_visitor(void *context, enum verb verb, struct bytes path);

/*
 * `words` is an unwrapped command and ends with NULL. A program that is not known is taken to read
 * whatever could be a path.
 */
void visit_operands(const char *const *words, operand_visitor *visit, void *context);

/* Whether the program runs code, other than shell text, from its arguments or its input. */
bool is_interpreter(const char *program);

/* Visits, as read, the string literals of some code that are paths from the root or the home. */
void visit_quoted_paths(const char *code, operand_visitor *visit, void *context);

/* Whether the command is sed, perl or ruby with the option that replaces its files. */
bool edits_in_place(const char *const *words);
