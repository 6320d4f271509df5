/* The form that `import` takes back without loss. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <sodium.h>

#include "core/case/dump.h"
#include "core/case/register.h"
#include "core/text/utf8.h"
#include "tui/cli/choose.h"
#include "tui/cli/output.h"
#include "tui/export/forms.h"

/* JavaScript and jq round whole numbers beyond this. */
#define LARGEST_SAFE ((INT64_C(1) << 53) - 1)

static json_t *of_digits(int64_t number)
{
    return json_sprintf("%" PRId64, number);
}

static json_t *of_count(int64_t number)
{
    return number < -LARGEST_SAFE || number > LARGEST_SAFE ? of_digits(number)
                                                           : json_integer(number);
}

static json_t *of_name(const struct member *member, int64_t number)
{
    bool may_have_one = number >= 0 && number < NAMED_NUMBERS_END;
    const char *name = may_have_one ? member->name_of((int)number) : NULL;

    return name ? json_string(name) : json_integer(number);
}

static json_t *of_flags(const struct member *member, int64_t flags)
{
    json_t *names = json_array();

    for (int bit = 0; bit < 64; bit++) {
        if ((uint64_t)flags >> bit & 1)
            json_push(&names, of_name(member, bit));
    }
    return names;
}

static json_t *of_text(struct bytes text)
{
    if (utf8_valid_length(text.data, text.size) == text.size)
        return json_stringn_nocheck(text.data, text.size);

    size_t room = sodium_base64_encoded_len(text.size, sodium_base64_VARIANT_ORIGINAL);
    char *coded = malloc(room);
    json_t *object = NULL;

    if (coded)
        object = json_pack("{s:s}", "base64",
                           sodium_bin2base64(coded, room, (const unsigned char *)text.data,
                                             text.size, sodium_base64_VARIANT_ORIGINAL));
    free(coded);
    return object;
}

static json_t *of_hash(struct bytes hash)
{
    char *hex = malloc(2 * hash.size + 1);
    json_t *string = NULL;

    if (hex)
        string = json_string(
            sodium_bin2hex(hex, 2 * hash.size + 1, (const unsigned char *)hash.data, hash.size));
    free(hex);
    return string;
}

/* A list that was cut within an argument is written as one text. */
static json_t *of_arguments(struct bytes argv)
{
    if (argv.size > 0 && argv.data[argv.size - 1] != '\0')
        return of_text(argv);

    json_t *array = json_array();

    for (size_t at = 0, size; at < argv.size; at += size + 1) {
        size = strlen(argv.data + at);
        json_push(&array, of_text((struct bytes){argv.data + at, size}));
    }
    return array;
}

static json_t *of_value(const struct member *member, const struct exchange_value *value)
{
    switch (member->type) {
    case MEMBER_COUNT:
        return of_count(value->number);
    case MEMBER_TIME:
        return of_digits(value->number);
    case MEMBER_TRUTH:
        return json_boolean(value->number);
    case MEMBER_NAME:
        return of_name(member, value->number);
    case MEMBER_FLAGS:
        return of_flags(member, value->number);
    case MEMBER_ID:
        return json_sprintf("%016" PRIx64, (uint64_t)value->number);
    case MEMBER_REAL:
        return json_real(value->real);
    case MEMBER_TEXT:
        return of_text(value->bytes);
    case MEMBER_HASH:
        return of_hash(value->bytes);
    case MEMBER_ARGUMENTS:
        return of_arguments(value->bytes);
    case MEMBER_NUMBERS:
        return json_loadb(value->bytes.data, value->bytes.size, 0, NULL);
    }
    return NULL;
}

/* Only ASCII is written, which keeps a terminal safe from the text inside. */
static bool print_record(const struct exchange_record *record, struct error *err)
{
    const struct layout *layout = &exchange_layouts[record->kind];
    json_t *object = json_pack("{s:s}", "record", layout->name);
    int digits = 1;

    for (size_t i = 0; object && layout->members[i].name; i++) {
        const struct member *member = &layout->members[i];
        const struct exchange_value *value = &record->values[i];

        if (!value->is_present || (member->presence == PRESENCE_UNLESS_ZERO && !value->number))
            continue;
        if (member->type == MEMBER_REAL)
            digits = export_exact_digits(value->real);
        json_put(&object, member->name, of_value(member, value));
    }

    size_t style = JSON_COMPACT | JSON_ENSURE_ASCII | (size_t)JSON_REAL_PRECISION(digits);
    char *line = object ? json_dumps(object, style) : NULL;
    bool ok = line ? print_text(line, err) && print_text("\n", err)
                   : fail(err, "cannot write a %s: it is damaged, or memory ran out", layout->name);

    json_decref(object);
    free(line);
    return ok;
}

/* An export of the whole case must not pass over a trajectory that was deleted by hand. */
static bool check_none_missing(struct casefile *cf, struct error *err)
{
    struct text_list missing = {0};
    struct arena arena = {0};
    bool ok = register_read_missing(cf, &arena, &missing, err) &&
              (missing.count == 0 ||
               fail(err, "the case does not verify: trajectory %s is gone", missing.items[0]));

    ARRAY_FREE(&missing);
    arena_free(&arena);
    return ok;
}

/* A live trajectory that was asked for by name is a failure, which case_dump reports. */
static bool write_lines(const struct invocation *call, struct casefile *cf, struct key_list *keys,
                        struct error *err)
{
    return (!chooses_all(call) || check_none_missing(cf, err)) &&
           (call->operand_count > 0 || leave_out_live(cf, keys, err)) &&
           case_dump(cf, keys, print_record, err);
}

const struct export_form jsonl_form = {.name = "jsonl", .write = write_lines};
