#include "tui/cli/output.h"

#include <math.h>
#include <stdio.h>

#include "core/base/strings.h"
#include "core/text/utf8.h"

/* Beyond this, a double no longer holds every whole number. */
#define LARGEST_EXACT 0x1p53

static bool fail_output(struct error *err)
{
    return fail_errno(err, "cannot write the output");
}

bool print_text(const char *text, struct error *err)
{
    return fputs(text, stdout) != EOF || fail_output(err);
}

bool print_buf(struct buf *text, struct error *err)
{
    if (text->failed)
        return fail_memory(err);
    if (fwrite(buf_text(text), 1, text->size, stdout) != text->size)
        return fail_output(err);
    buf_clear(text);
    return true;
}

bool print_and_free(struct buf *text, struct error *err)
{
    bool ok = print_buf(text, err);

    buf_free(text);
    return ok;
}

bool print_flush(struct error *err)
{
    return fflush(stdout) == 0 || fail_output(err);
}

static bool dump(json_t *value, size_t style, struct error *err)
{
    if (!value)
        return fail_memory(err);

    bool ok = json_dumpf(value, stdout, style) == 0 || fail_output(err);
    json_decref(value);
    return ok;
}

bool print_json_piece(json_t *value, struct error *err)
{
    return dump(value, JSON_STYLE, err);
}

bool print_json_unclosed(json_t *object, struct error *err)
{
    bool opened = print_text("{", err);

    return dump(object, JSON_STYLE | JSON_EMBED, err) && opened;
}

bool print_json(json_t *value, struct error *err)
{
    return print_json_piece(value, err) && print_text("\n", err);
}

json_t *json_of_bytes(struct bytes text)
{
    struct buf valid = {0};

    if (!text.data)
        return json_null();
    for (size_t at = 0; at < text.size;) {
        size_t length = utf8_valid_length(text.data + at, text.size - at);

        buf_add(&valid, text.data + at, length);
        at += length;
        if (at < text.size)
            buf_printf(&valid, "\\x%02x", (unsigned char)text.data[at++]);
    }

    json_t *string = valid.failed ? NULL : json_stringn_nocheck(buf_text(&valid), valid.size);
    buf_free(&valid);
    return string;
}

json_t *json_of_text(const char *text)
{
    return json_of_bytes(bytes_of(text));
}

json_t *json_of_number(double number)
{
    if (!isfinite(number))
        return json_null();
    if (number == trunc(number) && fabs(number) <= LARGEST_EXACT)
        return json_integer((json_int_t)number);
    return json_real(number);
}

static void discard(json_t **container)
{
    json_decref(*container);
    *container = NULL;
}

void json_put(json_t **object, const char *name, json_t *value)
{
    json_t *key = json_of_text(name); /* a monitor's name may be hostile too */

    if (json_object_set_new(*object, json_string_value(key), value) != 0)
        discard(object);
    json_decref(key);
}

void json_push(json_t **array, json_t *value)
{
    if (json_array_append_new(*array, value) != 0)
        discard(array);
}
