#include "core/case/seal.h"

#include <assert.h>
#include <endian.h>
#include <string.h>

#include <sodium.h>

#include "core/base/strings.h"

#define NUMBERS_MAX 16

/* libsodium's hashing fails only for sizes out of range, and these are constants. */
typedef crypto_generichash_state hasher;

static void start(hasher *state, size_t size)
{
    (void)crypto_generichash_init(state, NULL, 0, size);
}

static void add_raw(hasher *state, const void *data, size_t size)
{
    (void)crypto_generichash_update(state, data, size);
}

/* In one piece, since each call into libsodium costs as much as hashing a few numbers. */
static void add_numbers(hasher *state, const int64_t *numbers, size_t count)
{
    uint64_t little[NUMBERS_MAX];

    assert(count <= NUMBERS_MAX);
    for (size_t i = 0; i < count; i++)
        little[i] = htole64((uint64_t)numbers[i]);
    add_raw(state, little, count * sizeof *little);
}

/* The size goes first, so that no two series of fields hash alike. */
static void add_bytes(hasher *state, struct bytes text)
{
    uint32_t size = htole32((uint32_t)text.size);

    add_raw(state, &size, sizeof size);
    if (text.size > 0)
        add_raw(state, text.data, text.size);
}

static void add_texts(hasher *state, const char *const *texts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        add_bytes(state, bytes_of(texts[i]));
}

static struct seal finish(hasher *state)
{
    struct seal seal;

    (void)crypto_generichash_final(state, seal.bytes, sizeof seal.bytes);
    return seal;
}

uint64_t stable_id(const char *scope, const char *name)
{
    const char *const texts[] = {scope, name};
    hasher state;
    uint64_t id;

    start(&state, sizeof(struct seal));
    add_texts(&state, texts, COUNT_OF(texts));

    struct seal seal = finish(&state);
    memcpy(&id, seal.bytes, sizeof id);
    return be64toh(id);
}

struct seal seal_bytes(struct bytes bytes)
{
    hasher state;

    start(&state, sizeof(struct seal));
    add_raw(&state, bytes.data, bytes.size);
    return finish(&state);
}

struct seal seal_call(const struct step *step)
{
    const int64_t numbers[] = {step->action, step->start_ns};
    const char *const texts[] = {step->agent, step->tool,  step->call_id,
                                 step->cwd,   step->paths, step->command};
    hasher state;

    start(&state, sizeof(struct seal));
    add_numbers(&state, numbers, COUNT_OF(numbers));
    add_texts(&state, texts, COUNT_OF(texts));
    for (enum step_part part = 0; part < PART_RESULT; part++)
        add_bytes(&state, step->parts[part]);
    return finish(&state);
}

struct seal seal_result(const struct step_result *result, struct bytes text, struct bytes raw)
{
    const int64_t numbers[] = {result->status, result->has_exit_code,
                               result->has_exit_code ? result->exit_code : 0, result->end_ns};
    hasher state;

    start(&state, sizeof(struct seal));
    add_numbers(&state, numbers, COUNT_OF(numbers));
    add_bytes(&state, text);
    add_bytes(&state, raw);
    return finish(&state);
}

int32_t seal_event(struct chain *chain, const struct event *event)
{
    const int64_t numbers[] = {
        event->time_ns,    event->last_ns,         event->count,
        event->kind,       event->flags,           event->error,
        event->value,      event->process.pid,     event->process.start_ns,
        event->parent.pid, event->parent.start_ns,
    };
    const char *const texts[] = {event->program, event->path, event->named, event->to,
                                 event->address};
    hasher state;
    uint32_t first;

    start(&state, sizeof chain->bytes);
    add_raw(&state, chain->bytes, sizeof chain->bytes);
    add_numbers(&state, numbers, COUNT_OF(numbers));
    add_texts(&state, texts, COUNT_OF(texts));
    add_bytes(&state, event->argv);
    (void)crypto_generichash_final(&state, chain->bytes, sizeof chain->bytes);
    memcpy(&first, chain->bytes, sizeof first);
    return (int32_t)be32toh(first);
}
