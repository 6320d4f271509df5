#include "tui/record/tls.h"

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "bpf/tls/reader.h"
#include "core/base/clock.h"
#include "core/base/strings.h"
#include "importers/traffic/reply.h"
#include "tui/record/tls_report.h"

/* A process that ends need not close its connections, so the longest idle one makes room. */
#define CONNECTIONS_MAX 1024
#define CLIENTS_MAX 65536

struct stream {
    struct tls_client *client;
    uint64_t address;
    uint64_t next_sequence;
    uint64_t latest_ns;
    struct connection *connection;
};

struct tls {
    struct sink sink; /* first, so that the callbacks can recover the whole */
    struct ledger *ledger;
    struct tls_reader reader;
    struct traffic *traffic;
    struct tls_outcome outcome;
    struct map clients; /* by process */
    struct {
        ARRAY_OF(struct stream);
    } streams;
    int64_t start_ns;
    bool has_tapped;
    bool has_ended;
    struct arena arena;
};

/* The recording names its trajectory. The traffic adds what a transcript would. */
static bool describe(struct sink *sink, const struct trajectory *told, struct error *err)
{
    const struct trajectory news = {.task = told->task, .model = told->model};

    return writer_describe(((struct tls *)sink)->ledger->writer, &news, err);
}

static bool add_step(struct sink *sink, const char *key, const char *turn_key,
                     const struct step *told, struct error *err)
{
    struct tls *tls = (struct tls *)sink;
    struct step step = *told;

    /* A harness makes up ids of its own for such calls, so the ledger must go by their content. */
    if (starts_with(step.call_id, MADE_UP_ID))
        step.call_id = NULL;
    if (step.tool && !tls->outcome.first_step_ns)
        tls->outcome.first_step_ns = step.start_ns;
    return ledger_add_heard_step(tls->ledger, key, turn_key, &step, err);
}

static bool add_result(struct sink *sink, const char *key, const struct step_result *result,
                       struct bytes text, struct bytes raw, struct error *err)
{
    return ledger_add_heard_result(((struct tls *)sink)->ledger, key, result, text, raw, err);
}

/* NULL when memory runs out. */
static struct tls_client *add_client(struct tls *tls, struct wire_process process)
{
    if (!ARRAY_RESERVE(&tls->outcome.clients, tls->outcome.clients.count + 1))
        return NULL;

    struct tls_client *client = calloc(1, sizeof *client);
    union map_value *slot = client ? map_put(&tls->clients, &process, sizeof process) : NULL;

    if (!slot) {
        free(client);
        return NULL;
    }
    client->process = process;
    slot->pointer = tls->outcome.clients.items[tls->outcome.clients.count++] = client;
    return client;
}

static bool end_stream(struct tls *tls, struct stream *stream, struct error *err)
{
    bool ok = connection_end(stream->connection, err);

    connection_free(stream->connection);
    *stream = tls->streams.items[--tls->streams.count];
    return ok;
}

static struct stream *find_stream(const struct tls *tls, const struct tls_client *client,
                                  uint64_t address)
{
    for (size_t i = tls->streams.count; i-- > 0;) {
        if (tls->streams.items[i].client == client && tls->streams.items[i].address == address)
            return &tls->streams.items[i];
    }
    return NULL;
}

static bool end_idlest_stream(struct tls *tls, struct error *err)
{
    struct stream *idlest = tls->streams.items;

    for (size_t i = 1; i < tls->streams.count; i++) {
        if (tls->streams.items[i].latest_ns < idlest->latest_ns)
            idlest = &tls->streams.items[i];
    }
    return end_stream(tls, idlest, err);
}

static struct stream *add_stream(struct tls *tls, struct tls_client *client, uint64_t address,
                                 struct error *err)
{
    if (tls->streams.count == CONNECTIONS_MAX && !end_idlest_stream(tls, err))
        return NULL;

    struct connection *connection = connection_new(tls->traffic, &client->tally);
    struct stream *stream = connection ? ARRAY_PUSH(&tls->streams) : NULL;

    if (!stream) {
        connection_free(connection);
        error_set(err, "out of memory");
        return NULL;
    }
    *stream = (struct stream){.client = client, .address = address, .connection = connection};
    client->connections++;
    return stream;
}

static bool take_data(struct tls *tls, struct tls_client *client, const struct tls_record *record,
                      struct bytes data, struct error *err)
{
    struct stream *stream = find_stream(tls, client, record->connection);
    int64_t time_ns = (int64_t)record->time_ns;

    /* The address is used again, and the record of the closing was lost. */
    if (stream && record->sequence == 0) {
        if (!end_stream(tls, stream, err))
            return false;
        stream = NULL;
    }
    if (!stream && !(stream = add_stream(tls, client, record->connection, err)))
        return false;
    if (record->sequence != stream->next_sequence)
        connection_skip(stream->connection);
    stream->next_sequence = record->sequence + 1;
    stream->latest_ns = record->time_ns;
    if (record->kind == TLS_CLOSED)
        return end_stream(tls, stream, err);
    return record->kind == TLS_SENT ? connection_sent(stream->connection, data, time_ns, err)
                                    : connection_received(stream->connection, data, time_ns, err);
}

static bool take_news_of(struct tls *tls, struct tls_client *client,
                         const struct tls_record *record, struct bytes data, struct error *err)
{
    switch (record->kind) {
    case TLS_HELLO:
        memcpy(client->program, data.data, MIN(data.size, TLS_PROGRAM_MAX));
        if (client->hellos++ == 0)
            client->first_hello_ns = (int64_t)record->time_ns;
        return true;
    case TLS_ATTACHED:
        tls->has_tapped = true;
        client->attached_ns = (int64_t)record->time_ns;
        client->was_found = (int64_t)record->process.start_ns < tls->start_ns;
        return true;
    case TLS_REFUSED:
        if (!client->refusal)
            client->refusal = arena_copy(&tls->arena, data.data, data.size);
        return client->refusal || fail_memory(err);
    default:
        return take_data(tls, client, record, data, err);
    }
}

static bool take_record(void *context, const struct tls_record *record, struct bytes data,
                        struct error *err)
{
    struct tls *tls = context;

    if (record->kind == TLS_READY) {
        error_set(&tls->outcome.failure, "%.*s", (int)data.size, data.data);
        return true;
    }
    if (record->kind == TLS_ENDED) {
        tls->outcome.lost += (int64_t)record->sequence;
        tls->has_ended = true;
        return true;
    }

    const union map_value *known =
        map_find(&tls->clients, &record->process, sizeof record->process);

    if (!known && tls->clients.count == CLIENTS_MAX) {
        tls->outcome.lost++;
        return true;
    }

    struct tls_client *client = known ? known->pointer : add_client(tls, record->process);

    return client ? take_news_of(tls, client, record, data, err) : fail_memory(err);
}

struct tls *tls_new(int *far_end, struct error *err)
{
    struct tls *tls = calloc(1, sizeof *tls);
    int ends[2];

    if (!tls || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        error_set_errno(err, "cannot prepare to read TLS");
        free(tls);
        return NULL;
    }
    tls->sink = (struct sink){.describe = describe, .step = add_step, .result = add_result};
    tls->reader = (struct tls_reader){.socket = ends[0], .handle = take_record, .context = tls};
    tls->start_ns = clock_wall_ns();
    *far_end = ends[1];
    return tls;
}

bool tls_start(struct tls *tls, struct ledger *ledger, struct error *err)
{
    tls->ledger = ledger;
    ledger->hears_traffic = true;
    tls->traffic = traffic_new(&tls->sink, err);
    if (!tls->traffic || !tls_reader_start(&tls->reader, err))
        return false;
    if (tls->reader.has_ended && !*tls->outcome.failure.text)
        error_set(&tls->outcome.failure,
                  "no probe reaches the command, as in gVisor or a virtual machine");
    return !*tls->outcome.failure.text || tls_report_failure(&tls->outcome, ledger, err);
}

int tls_descriptor(const struct tls *tls)
{
    return !tls || tls->reader.has_ended ? -1 : tls->reader.socket;
}

bool tls_expects_steps(const struct tls *tls)
{
    return tls && tls->has_tapped;
}

bool tls_poll(struct tls *tls, struct error *err)
{
    return !tls || tls_reader_poll(&tls->reader, err);
}

bool tls_finish(struct tls *tls, struct error *err)
{
    if (!tls)
        return true;

    bool ok = tls_reader_finish(&tls->reader, err);

    while (ok && tls->streams.count > 0)
        ok = end_stream(tls, tls->streams.items, err);
    tls->outcome.is_cut = !tls->has_ended;
    return ok;
}

bool tls_conclude(struct tls *tls, struct tls_circumstances circumstances, struct error *err)
{
    return !tls || tls_report(&tls->outcome, tls->ledger, circumstances, err);
}

void tls_free(struct tls *tls)
{
    if (!tls)
        return;
    for (size_t i = 0; i < tls->streams.count; i++)
        connection_free(tls->streams.items[i].connection);
    ARRAY_FREE(&tls->streams);
    traffic_free(tls->traffic);
    map_free(&tls->clients, free);
    ARRAY_FREE(&tls->outcome.clients);
    arena_free(&tls->arena);
    tls_reader_free(&tls->reader);
    close(tls->reader.socket);
    free(tls);
}
