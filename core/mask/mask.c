#include "core/mask/mask.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

#include <sodium.h>

#include "core/base/buf.h"
#include "core/base/strings.h"
#include "core/mask/shapes.h"
#include "core/text/pattern.h"

#define SIEVE_BITS 16
#define SIEVE_STRIDE 16
#define FINGERPRINT_BYTES 4

/* Shorter secrets, such as "changeme", are likely to stand in the text as ordinary words too. */
#define SHORTEST_REMEMBERED 10
#define LONGEST_REMEMBERED 512
#define MOST_REMEMBERED 256

/*
 * The sieve marks where a cue or a remembered secret may start. Text is first tried at every second
 * byte only, which meets either the first three bytes of a cue or its last three.
 */
enum sieve_mark {
    MARK_TRIPLE = 1 << 0,
    MARK_CUE = 1 << 1,
};

struct masker {
    struct mask_key key;
    struct pattern *patterns[MOST_SHAPES]; /* each compiled when its cue is first met */
    struct pattern_scratch *scratch;
    struct bytes remembered[MOST_REMEMBERED];
    size_t remembered_count;
    struct arena memory;
    struct buf masked;
    unsigned char sieve[1 << SIEVE_BITS]; /* enum sieve_mark */
};

/* Folds letter case, and with it a few other bytes, which only lets more through the sieve. */
static uint32_t cue_at(const char *text)
{
    uint32_t cue;

    memcpy(&cue, text, sizeof cue);
    return le32toh(cue) | 0x20202020;
}

static size_t slot_of(uint32_t bytes)
{
    return (bytes * UINT32_C(2654435761)) >> (32 - SIEVE_BITS);
}

/* Goes by the first three of the four bytes. */
static size_t triple_slot(uint32_t bytes)
{
    return slot_of(bytes << 8);
}

static void sift(struct masker *masker, const char *start)
{
    uint32_t cue = cue_at(start);

    masker->sieve[slot_of(cue)] |= MARK_CUE;
    masker->sieve[triple_slot(cue)] |= MARK_TRIPLE;
    masker->sieve[triple_slot(cue >> 8)] |= MARK_TRIPLE;
}

static const char *next_cue(const char *cue)
{
    return cue[CUE_LENGTH] ? cue + CUE_LENGTH + 1 : NULL;
}

static void sift_cues(struct masker *masker)
{
    memset(masker->sieve, 0, sizeof masker->sieve);
    for (size_t i = 0; i < secret_shape_count; i++) {
        for (const char *cue = secret_shapes[i].cues; cue; cue = next_cue(cue))
            sift(masker, cue);
    }
}

struct masker *masker_new(const struct mask_key *key, struct error *err)
{
    struct masker *masker = calloc(1, sizeof *masker);

    if (!masker || !(masker->scratch = pattern_scratch_new(err))) {
        error_set(err, "out of memory");
        free(masker);
        return NULL;
    }
    masker->key = *key;
    sift_cues(masker);
    return masker;
}

void masker_forget(struct masker *masker)
{
    if (!masker || masker->remembered_count == 0)
        return;
    masker->remembered_count = 0;
    arena_free(&masker->memory);
    sift_cues(masker);
}

void masker_free(struct masker *masker)
{
    if (!masker)
        return;
    for (size_t i = 0; i < MOST_SHAPES; i++)
        pattern_free(masker->patterns[i]);
    pattern_scratch_free(masker->scratch);
    arena_free(&masker->memory);
    buf_free(&masker->masked);
    free(masker);
}

static bool find_remembered(const struct masker *masker, struct bytes rest, struct bytes *secret)
{
    *secret = (struct bytes){rest.data, 0};
    for (size_t i = 0; i < masker->remembered_count; i++) {
        struct bytes known = masker->remembered[i];

        if (known.size > secret->size && known.size <= rest.size &&
            memcmp(known.data, rest.data, known.size) == 0)
            secret->size = known.size;
    }
    return secret->size > 0;
}

static bool has_digit(struct bytes text)
{
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] >= '0' && text.data[i] <= '9')
            return true;
    }
    return false;
}

static void remember(struct masker *masker, struct bytes secret)
{
    struct bytes known;

    if (secret.size < SHORTEST_REMEMBERED || secret.size > LONGEST_REMEMBERED ||
        !has_digit(secret) || masker->remembered_count == MOST_REMEMBERED ||
        (find_remembered(masker, secret, &known) && known.size == secret.size))
        return;

    const char *copy = arena_copy(&masker->memory, secret.data, secret.size);
    masker->masked.failed |= !copy;
    if (!copy)
        return;
    masker->remembered[masker->remembered_count++] = (struct bytes){copy, secret.size};
    sift(masker, copy);
}

static bool has_cue(const struct secret_shape *shape, const char *text)
{
    for (const char *cue = shape->cues; cue; cue = next_cue(cue)) {
        if (cue_at(cue) == cue_at(text))
            return true;
    }
    return false;
}

static bool find_shaped(struct masker *masker, struct bytes text, size_t at, struct bytes *secret)
{
    for (size_t i = 0; i < secret_shape_count; i++) {
        struct pattern **pattern = &masker->patterns[i];
        struct error err;

        if (!has_cue(&secret_shapes[i], text.data + at))
            continue;
        if (!*pattern)
            *pattern = pattern_compile_anchored(secret_shapes[i].pattern, &err);
        masker->masked.failed |= !*pattern; /* the patterns are sound, so memory ran out */
        if (*pattern && pattern_match_at(*pattern, text, at, masker->scratch, secret))
            return true;
    }
    return false;
}

/* Line ends are left out, so that a key has one fingerprint inside and outside JSON. */
static void add_marker(struct masker *masker, struct bytes secret)
{
    crypto_generichash_state state;
    unsigned char hash[crypto_generichash_BYTES_MIN];
    char digits[2 * FINGERPRINT_BYTES + 1];

    (void)crypto_generichash_init(&state, masker->key.bytes, sizeof masker->key.bytes, sizeof hash);
    for (size_t i = 0; i < secret.size; i++) {
        const unsigned char *byte = (const unsigned char *)secret.data + i;

        if (*byte >= ' ' && *byte != '\\' && (i == 0 || byte[-1] != '\\'))
            (void)crypto_generichash_update(&state, byte, 1);
    }
    (void)crypto_generichash_final(&state, hash, sizeof hash);
    buf_printf(&masker->masked, "[masked:%s]",
               sodium_bin2hex(digits, sizeof digits, hash, FINGERPRINT_BYTES));
}

/* Most text passes nowhere, so several places are tried with one branch. */
static bool passes_in_stride(const struct masker *masker, const char *text)
{
    unsigned char marks = 0;

#pragma GCC unroll 8
    for (size_t i = 1; i < SIEVE_STRIDE; i += 2)
        marks |= masker->sieve[triple_slot(cue_at(text + i))];
    return marks & MARK_TRIPLE;
}

/* The next place from `at` on that passes the sieve, or the size of the text. */
static size_t next_candidate(const struct masker *masker, struct bytes text, size_t at)
{
    size_t end = text.size - MIN(text.size, CUE_LENGTH - 1); /* no cue fits from here on */

    while (at < end) {
        while (at + SIEVE_STRIDE <= end && !passes_in_stride(masker, text.data + at))
            at += SIEVE_STRIDE;
        for (size_t stop = MIN(at + SIEVE_STRIDE, end); at < stop; at++) {
            if (masker->sieve[slot_of(cue_at(text.data + at))] & MARK_CUE)
                return at;
        }
    }
    return text.size;
}

static struct bytes replace_secrets(struct masker *masker, struct bytes text, struct arena *arena)
{
    struct buf *masked = &masker->masked;
    size_t copied = 0;

    buf_clear(masked);
    for (size_t at = 0; (at = next_candidate(masker, text, at)) < text.size;) {
        struct bytes secret;

        if (!find_shaped(masker, text, at, &secret) &&
            !find_remembered(masker, (struct bytes){text.data + at, text.size - at}, &secret)) {
            at++;
            continue;
        }
        buf_add(masked, text.data + copied, (size_t)(secret.data - text.data) - copied);
        add_marker(masker, secret);
        remember(masker, secret);
        at = copied = (size_t)(secret.data - text.data) + secret.size;
    }
    if (copied == 0 && !masked->failed)
        return text;
    buf_add(masked, text.data + copied, text.size - copied);

    const char *copy = masked->failed ? NULL : arena_copy(arena, masked->data, masked->size);
    struct bytes result = {copy, copy ? masked->size : 0};
    arena->failed |= !copy;
    buf_free(masked);
    return result;
}

struct bytes mask_bytes(struct masker *masker, struct bytes text, struct arena *arena)
{
    return masker && text.data ? replace_secrets(masker, text, arena) : text;
}

const char *mask_text(struct masker *masker, const char *text, struct arena *arena)
{
    return mask_bytes(masker, bytes_of(text), arena).data;
}
