#include "importers/kernel/log_text.h"

#include <ctype.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/strings.h"
#include "core/shell/shell.h"
#include "core/text/utf8.h"

#define DAY_NS (86400 * NS_PER_SECOND)
#define LATEST_SECOND INT64_C(4000000000) /* leaves room to add any two times */

bool take_text(const char **at, const char *text)
{
    if (!starts_with(*at, text))
        return false;
    *at += strlen(text);
    return true;
}

bool take_number(const char **at, int64_t *number)
{
    const size_t most_digits = 18;
    size_t digits = *at ? strspn(*at, "0123456789") : 0;

    if (digits == 0 || digits > most_digits)
        return false;
    for (*number = 0; digits > 0; digits--)
        *number = *number * 10 + (*(*at)++ - '0');
    return true;
}

bool take_seconds(const char **at, int64_t *ns)
{
    const char *next = *at;
    int64_t seconds;

    if (!take_number(&next, &seconds) || seconds > LATEST_SECOND)
        return false;
    *ns = seconds * NS_PER_SECOND;
    if (take_text(&next, "."))
        for (int64_t unit = NS_PER_SECOND / 10; isdigit((unsigned char)*next); unit /= 10)
            *ns += unit * (*next++ - '0');
    *at = next;
    return true;
}

bool take_time_of_day(const char **at, int64_t *ns)
{
    const char *next = *at;
    int64_t hours, minutes, rest_ns;

    if (!take_number(&next, &hours) || !take_text(&next, ":") || !take_number(&next, &minutes) ||
        !take_text(&next, ":") || !take_seconds(&next, &rest_ns) || hours > 23 || minutes > 59 ||
        rest_ns > 61 * NS_PER_SECOND)
        return false;
    *ns = (hours * 60 + minutes) * 60 * NS_PER_SECOND + rest_ns;
    *at = next;
    return true;
}

static uint32_t take_digits(const char **at, uint32_t base, int most)
{
    static const char digits[] = "0123456789abcdef";
    uint32_t value = 0;

    for (; most > 0; most--, (*at)++) {
        const char *digit = memchr(digits, tolower((unsigned char)**at), base);

        if (!digit)
            break;
        value = value * base + (uint32_t)(digit - digits);
    }
    return value;
}

static void take_escape(const char **at, struct buf *out)
{
    static const char letters[] = "abfnrtv";
    static const char meanings[] = "\a\b\f\n\r\t\v";
    const uint32_t last_code = 0x10ffff;
    const char *letter = strchr(letters, **at);

    if (**at >= '0' && **at <= '7') {
        buf_add_char(out, (char)take_digits(at, 8, 3));
    } else if (take_text(at, "x")) {
        buf_add_char(out, (char)take_digits(at, 16, 2));
    } else if (take_text(at, "u") || take_text(at, "U")) {
        uint32_t code = take_digits(at, 16, (*at)[-1] == 'u' ? 4 : 8);

        utf8_encode(out, MIN(code, last_code));
    } else {
        buf_add(out, letter ? &meanings[letter - letters] : *at, 1);
        (*at)++;
    }
}

bool take_escaped(const char **at, char closing, struct buf *out)
{
    const char stops[] = {closing, '\\', '\0'};
    const char *next = *at;

    for (;;) {
        size_t plain = strcspn(next, stops);

        buf_add(out, next, plain);
        next += plain;
        if (*next == closing)
            break;
        if (!*next || !*++next)
            return false;
        take_escape(&next, out);
    }
    *at = next + 1;
    return true;
}

void take_words(const char **at, struct buf *out, bool *cut)
{
    if (!take_text(at, "[")) {
        *cut = true;
        return;
    }
    while (take_text(at, "\"")) {
        *cut |= !take_escaped(at, '"', out) || take_text(at, "...");
        buf_add_char(out, '\0');
        take_text(at, ", ");
    }
    *cut |= !take_text(at, "]");
}

const char *text_after(const char *text, const char *marker)
{
    const char *found = text ? strstr(text, marker) : NULL;

    return found ? found + strlen(marker) : NULL;
}

int64_t time_after(int64_t previous_ns, int64_t time_of_day_ns)
{
    int64_t time_ns = previous_ns - previous_ns % DAY_NS + time_of_day_ns;

    if (time_ns < previous_ns - DAY_NS / 2 && time_ns < LATEST_SECOND * NS_PER_SECOND)
        return time_ns + DAY_NS;
    return time_ns > previous_ns + DAY_NS - DAY_NS / 24 && time_ns > DAY_NS ? time_ns - DAY_NS
                                                                            : time_ns;
}

struct bytes keep_buf(struct arena *arena, struct buf *buf)
{
    struct bytes kept = {arena_copy(arena, buf_text(buf), buf->size), buf->size};

    arena->failed |= buf->failed;
    buf_free(buf);
    return kept.data ? kept : (struct bytes){0};
}

/* Quotes inside a word are not escaped, so one closes it only before a space. */
static size_t quoted_size(const char *word, bool is_script)
{
    const char *end = is_script ? strrchr(word, '"') : strstr(word + 1, "\" ");

    if (!end && ends_with(word, "\""))
        end = word + strlen(word) - 1;
    return end && end > word ? (size_t)(end + 1 - word) : 0;
}

struct bytes split_words(struct arena *arena, const char *program, const char *line)
{
    struct buf words = {0};
    bool has_shell = program && shell_is_shell(program);
    bool is_script = false;

    if (program)
        buf_add(&words, program, strlen(program) + 1);
    while (line && *line) {
        size_t quoted = *line == '"' ? quoted_size(line, is_script) : 0;
        size_t size = quoted ? quoted : is_script ? strlen(line) : strcspn(line, " ");
        size_t start = words.size;

        buf_add(&words, line + (quoted > 0), quoted ? size - 2 : size);
        buf_add_char(&words, '\0');
        if (words.failed)
            break;

        const char *word = words.data + start;
        is_script = has_shell && word[0] == '-' && word[1] != '-' && strchr(word, 'c');
        is_script |= has_shell && start > 3 && !memcmp(word - 3, "-c", 3) && text_equal(word, "-l");
        has_shell |= shell_is_shell(word);
        line += size + (line[size] == ' ');
    }
    return keep_buf(arena, &words);
}
