#include "core/policy/address.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/strings.h"

enum {
    WORD_BITS = 32,
    V6_BITS = 128,
    TEXT_MAX = 64,
};

static bool read_number(const char *text, long least, long most, long *number)
{
    if (!*text || text[strspn(text, "0123456789")])
        return false;
    *number = strtol(text, NULL, 10);
    return *number >= least && *number <= most;
}

/* Cuts `text` in place. An IPv6 address has a port only if it is in brackets. */
static bool split_port(char *text, char **host, const char **port)
{
    char *colon = strchr(text, ':');
    char *bracket = strchr(text, ']');

    *host = text;
    *port = NULL;
    if (*text == '[') {
        if (!bracket || (bracket[1] && bracket[1] != ':'))
            return false;
        *host = text + 1;
        *port = bracket[1] ? bracket + 2 : NULL;
        *bracket = '\0';
    } else if (colon && !strchr(colon + 1, ':')) {
        *port = colon + 1;
        *colon = '\0';
    } else if (*text && !text[strspn(text, "0123456789")]) {
        *host = text + strlen(text);
        *port = text;
    }
    return true;
}

/* Returns how many bits an address has when it is written this way, or 0 for none. */
static long read_host(const char *host, struct endpoint *endpoint)
{
    if (inet_pton(AF_INET6, host, endpoint->words) == 1)
        return V6_BITS;
    endpoint->words[2] = htonl(UINT16_MAX);
    return inet_pton(AF_INET, host, &endpoint->words[3]) == 1 ? WORD_BITS : 0;
}

static void apply_prefix(struct range *range, long bits)
{
    for (int i = 0; i < ADDRESS_WORDS; i++, bits -= WORD_BITS) {
        range->mask[i] = bits > 0 ? htonl(UINT32_MAX << MAX(WORD_BITS - bits, 0)) : 0;
        range->first.words[i] &= range->mask[i];
    }
}

static bool read_network(char *host, struct range *range, struct error *err)
{
    char *slash = strchr(host, '/');

    if (slash)
        *slash = '\0';

    long width = read_host(host, &range->first);
    long bits = width;

    if (width == 0)
        return fail(err,
                    "'%s' is not an IP address: write one such as 192.0.2.1, 192.0.2.0/24, "
                    "[2001:db8::1]:443, :443 or any; host names are not looked up",
                    host);
    if (slash && !read_number(slash + 1, 0, width, &bits))
        return fail(err, "a prefix is from 0 to %ld bits, not '%s'", width, slash + 1);
    bits += V6_BITS - width;

    struct endpoint settled = range->first;

    endpoint_settle(&settled);
    /* Alone, 0.0.0.0 stands for loopback. As the start of a block it is only itself. */
    if (bits == V6_BITS)
        range->first = settled;
    range->first.is_v4 = settled.is_v4 && bits >= V6_BITS - WORD_BITS;
    apply_prefix(range, bits);
    return true;
}

bool range_parse(const char *text, struct range *range, struct error *err)
{
    char copy[TEXT_MAX];
    const char *port;
    char *host;
    long number = 0;

    *range = (struct range){0};
    if (!memccpy(copy, text, '\0', sizeof copy) || !split_port(copy, &host, &port))
        return fail(err, "'%s' is not an address", text);
    if (port && !read_number(port, 1, UINT16_MAX, &number))
        return fail(err, "a port is from 1 to %d, not '%s'", UINT16_MAX, port);
    range->first.port = htons((uint16_t)number);
    range->any_family = text_equal(host, "any") || (port && !*host);
    return range->any_family || read_network(host, range, err);
}

int range_narrowness(const struct range *range)
{
    int bits = !range->any_family;

    for (int i = 0; i < ADDRESS_WORDS; i++)
        bits += __builtin_popcount(range->mask[i]);
    return 2 * bits + (range->first.port != 0);
}

bool endpoint_parse(const char *text, struct endpoint *endpoint)
{
    struct range range;

    if (!text || !range_parse(text, &range, &(struct error){0}) || range.any_family)
        return false;
    *endpoint = range.first;
    return true;
}
