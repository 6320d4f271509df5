/* What `sysalibi export` writes. It is evidence, so any damage stops the reading. */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <jansson.h>
#include <sodium.h>

#include "core/base/strings.h"
#include "core/model/exchange.h"
#include "importers/format.h"
#include "importers/json/scan.h"

#define HEADER_SIZE_MAX 200
#define LARGEST_EXACT 0x1p53

static bool recognises(struct bytes head)
{
    size_t space = scan_space(head);
    struct bytes start = {head.data + space, MIN(head.size - space, HEADER_SIZE_MAX)};
    json_t *first = json_loadb(start.data, start.size, JSON_DISABLE_EOF_CHECK, NULL);
    const char *kind = json_string_value(json_object_get(first, "record"));
    bool found = text_equal(kind, exchange_layouts[EXCHANGE_HEADER].name);

    json_decref(first);
    return found;
}

static bool read_integer(const json_t *json, int64_t *number)
{
    const char *digits = json_string_value(json);
    char *end;

    if (json_is_real(json)) { /* as tools that know only doubles write it back */
        double real = json_real_value(json);

        *number = fabs(real) <= LARGEST_EXACT ? (int64_t)real : 0;
        return (double)*number == real;
    }
    if (!digits) {
        *number = json_integer_value(json);
        return json_is_integer(json);
    }
    errno = 0;
    *number = strtoll(digits, &end, 10);
    return end > digits && !*end && errno == 0;
}

static bool read_name(const struct member *member, const json_t *json, int64_t *number)
{
    const char *name = json_string_value(json);

    for (*number = 0; name && *number < NAMED_NUMBERS_END; ++*number) {
        if (text_equal(member->name_of((int)*number), name))
            return true;
    }
    return !name && read_integer(json, number);
}

static bool read_flags(const struct member *member, const json_t *json, int64_t *flags)
{
    for (size_t i = 0; i < json_array_size(json); i++) {
        int64_t bit;

        if (!read_name(member, json_array_get(json, i), &bit) || bit < 0 || bit >= 63)
            return false;
        *flags |= INT64_C(1) << bit;
    }
    return json_is_array(json);
}

static bool read_id(const json_t *json, int64_t *id)
{
    const char *digits = json_string_value(json);

    if (!digits || strspn(digits, "0123456789abcdef") != 2 * sizeof *id || digits[2 * sizeof *id])
        return false;
    *id = (int64_t)strtoull(digits, NULL, 16);
    return true;
}

/* These append the bytes that a value stands for. */

static bool add_hex(struct buf *out, const json_t *json)
{
    size_t length = json_string_length(json);
    unsigned char *room = (unsigned char *)buf_reserve(out, length);
    size_t size;

    if (!room || !json_is_string(json) ||
        sodium_hex2bin(room, length, json_string_value(json), length, NULL, &size, NULL) != 0)
        return false;
    buf_resize(out, out->size + size);
    return true;
}

static bool add_text(struct buf *out, const json_t *json)
{
    if (json_is_string(json)) {
        buf_add(out, json_string_value(json), json_string_length(json));
        return true;
    }

    const json_t *coded = json_object_get(json, "base64");
    size_t length = json_string_length(coded);
    unsigned char *room = (unsigned char *)buf_reserve(out, length);
    size_t size;

    if (!room || !json_is_string(coded) || json_object_size(json) != 1 ||
        sodium_base642bin(room, length, json_string_value(coded), length, NULL, &size, NULL,
                          sodium_base64_VARIANT_ORIGINAL) != 0)
        return false;
    buf_resize(out, out->size + size);
    return true;
}

static bool add_arguments(struct buf *out, const json_t *json)
{
    for (size_t i = 0; i < json_array_size(json); i++) {
        if (!add_text(out, json_array_get(json, i)))
            return false;
        buf_add(out, "", 1);
    }
    return json_is_array(json) || add_text(out, json);
}

static bool add_numbers(struct buf *out, const json_t *json)
{
    buf_add_char(out, '[');
    for (size_t i = 0; i < json_array_size(json); i++) {
        int64_t number;

        if (!read_integer(json_array_get(json, i), &number))
            return false;
        buf_printf(out, "%s%" PRId64, i ? "," : "", number);
    }
    buf_add_char(out, ']');
    return json_is_array(json);
}

static bool read_value(const struct member *member, const json_t *json, struct buf *room,
                       struct exchange_value *value)
{
    switch (member->type) {
    case MEMBER_COUNT:
    case MEMBER_TIME:
        return read_integer(json, &value->number);
    case MEMBER_TRUTH:
        value->number = json_is_true(json);
        return json_is_boolean(json);
    case MEMBER_NAME:
        return read_name(member, json, &value->number);
    case MEMBER_FLAGS:
        return read_flags(member, json, &value->number);
    case MEMBER_ID:
        return read_id(json, &value->number);
    case MEMBER_REAL:
        value->real = json_number_value(json);
        return json_is_number(json);
    case MEMBER_TEXT:
        return add_text(room, json);
    case MEMBER_HASH:
        return add_hex(room, json);
    case MEMBER_ARGUMENTS:
        return add_arguments(room, json);
    case MEMBER_NUMBERS:
        return add_numbers(room, json);
    }
    return false;
}

struct decoder {
    struct exchange_record record;
    struct buf rooms[EXCHANGE_MEMBERS_MAX]; /* for its values' bytes */
};

/* Takes the member out of the object. */
static bool take_member(struct decoder *decoder, size_t index, json_t *object, struct error *err)
{
    const struct layout *layout = &exchange_layouts[decoder->record.kind];
    const struct member *member = &layout->members[index];
    const json_t *json = json_object_get(object, member->name);
    struct exchange_value *value = &decoder->record.values[index];
    struct buf *room = &decoder->rooms[index];

    *value = (struct exchange_value){.is_present = json && !json_is_null(json)};
    buf_clear(room);
    if (!value->is_present && member->presence == PRESENCE_REQUIRED)
        return fail(err, "the %s has no '%s'", layout->name, member->name);

    bool is_valid = !value->is_present || read_value(member, json, room, value);

    if (value->is_present && member->type > MEMBER_REAL)
        value->bytes = buf_bytes(room);
    (void)json_object_del(object, member->name);
    if (room->failed)
        return fail_memory(err);
    return is_valid || fail(err, "the %s's '%s' is not valid", layout->name, member->name);
}

static bool read_kind(json_t *object, enum exchange_kind *kind, struct error *err)
{
    const char *name = json_string_value(json_object_get(object, "record"));

    for (*kind = 0; *kind < EXCHANGE_KIND_COUNT; ++*kind) {
        if (text_equal(exchange_layouts[*kind].name, name))
            return json_object_del(object, "record") == 0;
    }
    return name ? fail(err, "there is no record '%.60s'", name) : fail(err, "it has no 'record'");
}

static bool check_version(const json_t *header, struct error *err)
{
    int64_t version;

    if (!read_integer(json_object_get(header, "version"), &version) || version < 1)
        return fail(err, "the export states no version");
    return version <= EXCHANGE_VERSION ||
           fail(err,
                "this export is from a newer sysalibi (version %" PRId64
                "; this one reads up to %d): upgrade to import it",
                version, EXCHANGE_VERSION);
}

static bool read_record(struct decoder *decoder, json_t *object, struct error *err)
{
    if (!read_kind(object, &decoder->record.kind, err) ||
        (decoder->record.kind == EXCHANGE_HEADER && !check_version(object, err)))
        return false;

    const struct layout *layout = &exchange_layouts[decoder->record.kind];

    for (size_t i = 0; layout->members[i].name; i++) {
        if (!take_member(decoder, i, object, err))
            return false;
    }
    return json_object_size(object) == 0 || fail(err, "no %s has a member '%.60s'", layout->name,
                                                 json_object_iter_key(json_object_iter(object)));
}

static bool read_line(struct decoder *decoder, struct bytes line, struct error *err)
{
    json_error_t problem;
    json_t *object =
        json_loadb(line.data, line.size, JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES, &problem);
    bool ok = object ? read_record(decoder, object, err)
                     : fail(err, "the export is cut short or damaged: %s", problem.text);

    json_decref(object);
    return ok;
}

static bool read_lines(struct decoder *decoder, const struct reading *reading, struct error *err)
{
    for (struct bytes line;;) {
        int64_t number = input_line_number(reading->input);

        if (!watch_check(reading->watch, err) || !input_line(reading->input, &line, err))
            return false;
        if (!line.data)
            return decoder->record.kind == EXCHANGE_END ||
                   fail(err, "the export is cut short: it has no record 'end'");
        if (scan_space(line) < line.size &&
            !(read_line(decoder, line, err) &&
              reading->catalog->restore(reading->catalog, &decoder->record, err)))
            return fail_within(err, "line %" PRId64, number);
    }
}

static bool read_export(const struct reading *reading, struct error *err)
{
    struct decoder decoder = {0};
    bool ok = reading->catalog ? read_lines(&decoder, reading, err)
                               : fail(err, "an export can only be imported into a case");

    for (size_t i = 0; i < COUNT_OF(decoder.rooms); i++)
        buf_free(&decoder.rooms[i]);
    return ok;
}

const struct format exchange_format = {
    .name = "sysalibi",
    .summary = "what `sysalibi export` writes",
    .recognises = recognises,
    .read = read_export,
};
