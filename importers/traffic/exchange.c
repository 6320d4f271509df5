#include "importers/traffic/exchange.h"

#include <stdlib.h>

const char *traffic_gap_text(enum traffic_gap gap)
{
    static const char *const texts[TRAFFIC_GAP_COUNT] = {
        [GAP_NOT_HTTP] = "connections that were joined midway, or are not HTTP/1.1",
        [GAP_HTTP2] = "connections that use HTTP/2",
        [GAP_UPGRADED] = "connections that became WebSockets or tunnels",
        [GAP_BYTES_LOST] = "places where data was lost",
        [GAP_TOO_LARGE] = "requests or replies too large to read",
        [GAP_ENCODING] = "requests or replies in an encoding other than sound gzip or deflate",
        [GAP_REPLY_CUT] = "replies that were cut short or never came",
        [GAP_REPLY_UNKNOWN] = "replies of an unknown shape",
    };

    return texts[gap];
}

struct traffic *traffic_new(struct sink *sink, struct error *err)
{
    struct traffic *traffic = calloc(1, sizeof *traffic);

    if (!traffic)
        error_set(err, "out of memory");
    else if (dialogue_start(&traffic->dialogue, sink, err))
        return traffic;
    traffic_free(traffic);
    return NULL;
}

void traffic_free(struct traffic *traffic)
{
    if (traffic)
        dialogue_free(&traffic->dialogue);
    free(traffic);
}

void exchange_init(struct exchange *exchange, struct traffic *traffic, struct traffic_tally *tally)
{
    *exchange = (struct exchange){
        .traffic = traffic,
        .tally = tally,
        .request.total = &traffic->held,
        .response.total = &traffic->held,
    };
}

void exchange_drop(struct exchange *exchange)
{
    body_reset(&exchange->request);
    body_reset(&exchange->response);
    buf_free(&exchange->news.results);
    buf_free(&exchange->news.prompt);
    reply_free(&exchange->reply);
    exchange->api = API_NONE;
}

static void give_up(struct exchange *exchange, enum traffic_gap gap)
{
    exchange->tally->gaps[gap]++;
    exchange_drop(exchange);
}

static enum traffic_gap gap_of(const struct body *body)
{
    return body->status == BODY_TOO_LARGE ? GAP_TOO_LARGE : GAP_ENCODING;
}

/* The dialogue notes what nests too deeply once it is wrapped in a message. */
static void count_damage(struct exchange *exchange)
{
    struct damage *damage = &exchange->traffic->dialogue.damage;

    exchange->tally->gaps[GAP_TOO_LARGE] += damage->kinds[DAMAGE_TOO_LARGE].count;
    damage->kinds[DAMAGE_TOO_LARGE].count = 0;
}

/* The reply is worth reading even where the request cannot be. */
bool exchange_end_request(struct exchange *exchange, int64_t time_ns, struct error *err)
{
    struct dialogue *dialogue = &exchange->traffic->dialogue;

    if (exchange->api == API_NONE)
        return true;

    enum scan_status status =
        scan_value(buf_bytes(&exchange->request.text), &dialogue->nodes).status;

    if (exchange->request.status != BODY_GOOD) {
        exchange->tally->gaps[gap_of(&exchange->request)]++;
    } else if (status == SCAN_TOO_LARGE || status == SCAN_TOO_DEEP || status == SCAN_NO_MEMORY) {
        exchange->tally->gaps[GAP_TOO_LARGE]++;
    } else if (status != SCAN_WHOLE ||
               !request_read(exchange->api, dialogue->nodes.items, &exchange->news)) {
        exchange_drop(exchange);
        return true;
    }
    exchange->tally->requests++;

    bool ok = dialogue_add_results(dialogue, &exchange->news.results, time_ns, err);

    buf_free(&exchange->news.results);
    count_damage(exchange);
    return ok;
}

static bool deliver(struct exchange *exchange, struct error *err)
{
    bool ok = dialogue_add_reply(&exchange->traffic->dialogue, &exchange->news.prompt,
                                 &exchange->reply, exchange->reply_ns, err);

    exchange->tally->replies++;
    count_damage(exchange);
    exchange_drop(exchange);
    return ok;
}

static bool read_reply(struct exchange *exchange, bool is_end, struct error *err)
{
    struct reply *reply = &exchange->reply;

    reply->api = exchange->api;
    reply_read(reply, buf_bytes(&exchange->response.text), is_end);
    if (reply->is_too_large)
        give_up(exchange, GAP_TOO_LARGE);
    else if (reply->is_finished && reply->is_recognised)
        return deliver(exchange, err);
    else if (exchange->response.status != BODY_GOOD)
        give_up(exchange, gap_of(&exchange->response));
    else if (is_end && reply->is_refused && !reply->has_call)
        exchange_drop(exchange);
    else if (is_end || reply->is_finished)
        give_up(exchange, reply->is_finished ? GAP_REPLY_UNKNOWN : GAP_REPLY_CUT);
    return true;
}

bool exchange_add_reply(struct exchange *exchange, struct bytes piece, int64_t time_ns,
                        struct error *err)
{
    if (exchange->api == API_NONE)
        return true;
    if (!exchange->reply.has_call)
        exchange->reply_ns = time_ns;
    body_add(&exchange->response, piece);
    return read_reply(exchange, false, err);
}

bool exchange_end_reply(struct exchange *exchange, struct error *err)
{
    return exchange->api == API_NONE || read_reply(exchange, true, err);
}
