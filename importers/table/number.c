#include "importers/table/number.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/strings.h"
#include "importers/table/delimited.h"

enum {
    LONGEST_NUMBER = 100,
    GROUP_DIGITS = 3,
    MOST_EXPONENT_DIGITS = 4,
};

/* A number with its decimal mark folded into the exponent, so that any locale reads it alike. */
struct scan {
    struct bytes rest;
    char digits[LONGEST_NUMBER + sizeof("e-99999")];
    size_t digit_count;
    int exponent;
};

static bool take(struct bytes *text, const char *wanted)
{
    size_t size = strlen(wanted);

    if (!bytes_start_with(*text, wanted))
        return false;
    *text = (struct bytes){text->data + size, text->size - size};
    return true;
}

static bool at_digit(struct bytes text)
{
    return text.size > 0 && isdigit((unsigned char)*text.data);
}

static int take_digits(struct scan *scan)
{
    int count = 0;

    for (; at_digit(scan->rest); scan->rest.size--, count++)
        scan->digits[scan->digit_count++] = *scan->rest.data++;
    return count;
}

static int take_sign(struct bytes *text)
{
    if (take(text, "-") || take(text, "\u2212"))
        return -1;
    take(text, "+");
    return 1;
}

static bool take_group_mark(struct bytes *text, enum decimal_mark mark)
{
    static const char *const anywhere[] = {" ", "'", "\u00a0", "\u202f", "\u2019"};

    for (size_t i = 0; i < COUNT_OF(anywhere); i++) {
        if (take(text, anywhere[i]))
            return true;
    }
    return take(text, mark == DECIMAL_POINT ? "," : ".");
}

static bool take_whole_part(struct scan *scan, enum decimal_mark mark)
{
    int leading = take_digits(scan);

    if (leading == 0 || leading > GROUP_DIGITS || scan->digits[0] == '0')
        return true;
    while (take_group_mark(&scan->rest, mark)) {
        if (take_digits(scan) != GROUP_DIGITS)
            return false;
    }
    return true;
}

static bool take_exponent(struct scan *scan)
{
    if (!take(&scan->rest, "e") && !take(&scan->rest, "E"))
        return true;

    int sign = take_sign(&scan->rest);
    int size = 0;
    int count = 0;
    for (; at_digit(scan->rest) && count < MOST_EXPONENT_DIGITS; scan->rest.size--, count++)
        size = size * 10 + (*scan->rest.data++ - '0');
    scan->exponent += sign * size;
    return count > 0;
}

static double read_with(struct bytes text, enum decimal_mark mark)
{
    struct scan scan = {.rest = text};
    int sign = take_sign(&scan.rest);

    if (!take_whole_part(&scan, mark))
        return NAN;
    if (take(&scan.rest, mark == DECIMAL_POINT ? "." : ","))
        scan.exponent = -take_digits(&scan);
    if (scan.digit_count == 0 || !take_exponent(&scan) || scan.rest.size > 0)
        return NAN;

    if (scan.exponent != 0)
        snprintf(scan.digits + scan.digit_count, sizeof(scan.digits) - scan.digit_count, "e%d",
                 scan.exponent);

    double value = strtod(scan.digits, NULL);
    if (!isfinite(value))
        return NAN;
    return value == 0 ? 0 : sign * value;
}

bool number_read(struct bytes text, struct written_number *number)
{
    if (text.size == 0 || text.size > LONGEST_NUMBER)
        return false;

    number->percent = text.data[text.size - 1] == '%';
    if (number->percent)
        text = trim_cell((struct bytes){text.data, text.size - 1});
    number->with[DECIMAL_POINT] = read_with(text, DECIMAL_POINT);
    number->with[DECIMAL_COMMA] = read_with(text, DECIMAL_COMMA);
    return !isnan(number->with[DECIMAL_POINT]) || !isnan(number->with[DECIMAL_COMMA]);
}

bool number_is(const struct written_number *number, double value)
{
    double with_point = number->with[DECIMAL_POINT];
    double with_comma = number->with[DECIMAL_COMMA];

    return fmin(with_point, with_comma) == value && fmax(with_point, with_comma) == value;
}
