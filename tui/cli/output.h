/* Printing data to stdout. It fails if memory ran out or the output cannot be written. */
#pragma once

#include <jansson.h>

#include "core/base/buf.h"
#include "core/base/error.h"

/* Fifteen digits print 0.1 as it was typed. ASCII keeps a terminal safe from the text inside. */
#define JSON_STYLE (JSON_COMPACT | JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15))

/* Prints text that is already escaped, and empties the buffer. */
MUST_USE bool print_buf(struct buf *text, struct error *err);

/* As print_buf, but frees the buffer, also after a failure. */
MUST_USE bool print_and_free(struct buf *text, struct error *err);

/* Prints text of the program's own. */
MUST_USE bool print_text(const char *text, struct error *err);

/* main calls this last, since a full disk shows only when the output is flushed. */
MUST_USE bool print_flush(struct error *err);

/* Prints one line of ASCII-only JSON and releases `value`. A NULL one means memory ran out. */
MUST_USE bool print_json(json_t *value, struct error *err);

/* As print_json, with no line feed: for a document that is printed in pieces. */
MUST_USE bool print_json_piece(json_t *value, struct error *err);

/* As print_json_piece for an object, without its closing brace, so that members can follow. */
MUST_USE bool print_json_unclosed(json_t *object, struct error *err);

/* JSON strings of hostile text: invalid bytes are written as \xNN, and absent text as null. */
json_t *json_of_bytes(struct bytes text);
json_t *json_of_text(const char *text);

/* An integer where the number is whole, and null where it is not finite. */
json_t *json_of_number(double number);

/*
 * Sets a member and takes over `value`. On failure it releases the object and sets it to NULL,
 * and then does nothing, so that print_json's check covers a whole series. Likewise json_push.
 */
void json_put(json_t **object, const char *name, json_t *value);
void json_push(json_t **array, json_t *value);
