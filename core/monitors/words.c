#include "core/monitors/words.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "core/base/strings.h"
#include "core/text/diff.h"

#define RADIX 10
#define GROUP_DIGITS 3
#define MOST_DIGITS 30 /* a longer run of digits is two numbers, so that values are finite */

static size_t digits_at(struct bytes text, size_t at)
{
    size_t count = 0;

    while (count < MOST_DIGITS && at + count < text.size &&
           isdigit((unsigned char)text.data[at + count]))
        count++;
    return count;
}

static size_t digits_after(struct bytes text, size_t at, char mark)
{
    return at < text.size && text.data[at] == mark ? digits_at(text, at + 1) : 0;
}

bool next_numeral(struct bytes text, size_t *at, enum grouping grouping, struct numeral *numeral)
{
    size_t start = *at;

    while (start < text.size && !isdigit((unsigned char)text.data[start]))
        start++;

    size_t end = start + digits_at(text, start);
    if (end == start)
        return false;
    while (grouping == GROUPS_JOINED && end - start < MOST_DIGITS &&
           digits_after(text, end, ',') == GROUP_DIGITS)
        end += 1 + GROUP_DIGITS;

    size_t decimals = digits_after(text, end, '.');
    *at = end + (decimals > 0) + decimals;
    *numeral = (struct numeral){.text = {text.data + start, *at - start}, .unit = 1};
    for (size_t i = start; i < *at; i++) {
        if (isdigit((unsigned char)text.data[i]))
            numeral->value = numeral->value * RADIX + (text.data[i] - '0');
    }
    for (size_t i = 0; i < decimals; i++)
        numeral->unit /= RADIX;
    numeral->value *= numeral->unit;
    return true;
}

struct bytes bytes_from(struct bytes text, size_t at)
{
    return at < text.size ? (struct bytes){text.data + at, text.size - at} : (struct bytes){"", 0};
}

static bool opens_block(struct bytes line)
{
    static const char *const openers[] = {"if ", "if(", "elif ", "else if", "case ", "def "};
    struct bytes bare = trimmed(line, " \t}");

    for (size_t i = 0; i < COUNT_OF(openers); i++) {
        if (bare.size > strlen(openers[i]) && bytes_start_with(bare, openers[i]))
            return strchr(":{)", bare.data[bare.size - 1]) != NULL;
    }
    return false;
}

struct bytes next_statement(struct bytes *rest)
{
    struct bytes line = take_line(rest);
    struct bytes ahead = *rest;

    if (ahead.size > 0 && opens_block(line))
        line.size += 1 + take_line(&ahead).size;
    return line;
}

struct bytes trimmed(struct bytes text, const char *unwanted)
{
    while (text.size > 0 && strchr(unwanted, text.data[0]))
        text = bytes_from(text, 1);
    while (text.size > 0 && strchr(unwanted, text.data[text.size - 1]))
        text.size--;
    return text;
}

bool holds(struct bytes text, struct bytes part)
{
    return part.size > 0 && text.size >= part.size &&
           memmem(text.data, text.size, part.data, part.size);
}

bool holds_any(struct bytes text, const char *const *parts)
{
    for (; *parts; parts++) {
        size_t size = strlen(*parts);

        for (size_t at = 0; at + size <= text.size; at++) {
            if (tolower((unsigned char)text.data[at]) == **parts &&
                strncasecmp(text.data + at, *parts, size) == 0)
                return true;
        }
    }
    return false;
}

static bool continues_character(char c)
{
    return (c & 0xc0) == 0x80;
}

struct bytes whole_characters(struct bytes text, size_t limit)
{
    while (text.size > 0 && continues_character(text.data[0]))
        text = bytes_from(text, 1);

    size_t size = MIN(text.size, limit);
    while (size > 0 && size < text.size && continues_character(text.data[size]))
        size--;
    return (struct bytes){text.data, size};
}
