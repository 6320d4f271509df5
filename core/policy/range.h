/* A set of network endpoints. The kernel's programs include this too, so it needs no C library. */
#pragma once

#include <linux/types.h>
#include <stdbool.h>

enum {
    ADDRESS_WORDS = 4,
};

/* In network order. An IPv4 address is held as IPv6 maps it: ::ffff:A.B.C.D. */
struct endpoint {
    __be32 words[ADDRESS_WORDS];
    __be16 port;
    bool is_v4;
};

struct range {
    struct endpoint first; /* port 0 stands for every port */
    __be32 mask[ADDRESS_WORDS];
    bool any_family;
};

static inline __attribute__((always_inline)) bool range_holds(const struct range *range,
                                                              const struct endpoint *endpoint)
{
    __be32 difference = 0;

    for (int i = 0; i < ADDRESS_WORDS; i++)
        difference |= (endpoint->words[i] & range->mask[i]) ^ range->first.words[i];
    return difference == 0 && (range->any_family || range->first.is_v4 == endpoint->is_v4) &&
           (range->first.port == 0 || range->first.port == endpoint->port);
}

/* Sets `is_v4`, and turns 0.0.0.0 and :: into loopback, which is where the kernel sends them. */
static inline __attribute__((always_inline)) void endpoint_settle(struct endpoint *endpoint)
{
    const union {
        __u8 bytes[3][sizeof(__be32)];
        __be32 words[3];
    } known = {{{0, 0, 0xff, 0xff}, {127, 0, 0, 1}, {0, 0, 0, 1}}};
    __be32 *words = endpoint->words;
    bool starts_with_zeros = (words[0] | words[1]) == 0;

    endpoint->is_v4 = starts_with_zeros && words[2] == known.words[0];
    if (endpoint->is_v4 && words[3] == 0)
        words[3] = known.words[1];
    else if (starts_with_zeros && (words[2] | words[3]) == 0)
        words[3] = known.words[2];
}
