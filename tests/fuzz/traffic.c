/* The input is what a client sent and received in turn, with a form feed at each change. */
#include <string.h>

#include "importers/traffic/traffic.h"
#include "tests/fuzz/fuzz.h"

static bool describe(struct sink *sink, const struct trajectory *about, struct error *err)
{
    (void)sink, (void)about, (void)err;
    return true;
}

static bool add_step(struct sink *sink, const char *key, const char *turn_key,
                     const struct step *step, struct error *err)
{
    (void)sink, (void)turn_key, (void)err;
    insist(*key && (step->tool != NULL) == (step->action != ACTION_MESSAGE));
    return true;
}

static bool add_result(struct sink *sink, const char *key, const struct step_result *result,
                       struct bytes text, struct bytes raw, struct error *err)
{
    (void)sink, (void)text, (void)raw, (void)err;
    insist(*key && result->status != STEP_NO_RESULT);
    return true;
}

static void converse(struct bytes input, size_t piece_size)
{
    struct sink sink = {.describe = describe, .step = add_step, .result = add_result};
    struct traffic_tally tally = {0};
    struct error err;
    struct traffic *traffic = traffic_new(&sink, &err);
    struct connection *connection = traffic ? connection_new(traffic, &tally) : NULL;
    bool is_sent = true;

    insist(connection);
    for (size_t at = 0; at < input.size;) {
        struct bytes piece = {input.data + at, MIN(piece_size, input.size - at)};
        const char *change = memchr(piece.data, '\f', piece.size);

        piece.size = change ? (size_t)(change - piece.data) : piece.size;
        insist((is_sent ? connection_sent : connection_received)(connection, piece, 1, &err));
        at += piece.size + (change != NULL);
        is_sent ^= change != NULL;
    }
    insist(connection_end(connection, &err));
    connection_free(connection);
    traffic_free(traffic);
}

FUZZ(input)
{
    converse(input, input.size);
    converse(input, 7);
}
