/* The HTTP/1.1 of one connection, in both directions. */
#include <http_parser.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/base/strings.h"
#include "importers/traffic/exchange.h"

#define HTTP2_PREFACE "PRI * HTTP/2"

/* What http_parser's on_headers_complete may return. */
enum {
    HAS_NO_BODY = 1,
    STOP_PARSING = -1,
};

enum connection_state {
    CONNECTION_NEW,
    CONNECTION_IN_STEP,
    CONNECTION_ADRIFT,  /* until a request starts */
    CONNECTION_IGNORED, /* for good */
};

/* The end of a text that comes in pieces. */
struct ending {
    char text[32];
};

struct direction {
    http_parser parser;
    struct ending header, encoding;
    bool in_value;
};

struct connection {
    enum connection_state state;
    struct direction sent, received;
    struct ending path;
    bool in_query;
    bool is_head;
    struct exchange exchange;

    /* For the callbacks. */
    int64_t time_ns;
    struct error *err;
    bool failed;
};

static void extend(struct ending *ending, const char *data, size_t size)
{
    size_t added = MIN(size, sizeof ending->text - 1);
    size_t held = strlen(ending->text);
    size_t kept = MIN(held, sizeof ending->text - 1 - added);

    memmove(ending->text, ending->text + held - kept, kept);
    memcpy(ending->text + kept, data + size - added, added);
    ending->text[kept + added] = '\0';
}

static struct direction *direction_of(http_parser *parser)
{
    struct connection *connection = parser->data;

    return parser->type == HTTP_REQUEST ? &connection->sent : &connection->received;
}

static int proceed_if(struct connection *connection, bool ok)
{
    connection->failed |= !ok;
    return ok ? 0 : STOP_PARSING;
}

static void start_direction(struct connection *connection, struct direction *direction,
                            enum http_parser_type type)
{
    http_parser_init(&direction->parser, type);
    direction->parser.data = connection;
}

static int on_begin(http_parser *parser)
{
    struct direction *direction = direction_of(parser);

    direction->header = direction->encoding = (struct ending){0};
    return 0;
}

static int on_header_name(http_parser *parser, const char *data, size_t size)
{
    struct direction *direction = direction_of(parser);

    if (direction->in_value)
        direction->header = (struct ending){0};
    direction->in_value = false;
    extend(&direction->header, data, size);
    return 0;
}

static int on_header_value(http_parser *parser, const char *data, size_t size)
{
    struct direction *direction = direction_of(parser);

    direction->in_value = true;
    if (strcasecmp(direction->header.text, "content-encoding") == 0)
        extend(&direction->encoding, data, size);
    return 0;
}

/* Clients do not pipeline, so whatever is left of the reply before will not be read. */
static int on_request_begin(http_parser *parser)
{
    struct connection *connection = parser->data;
    bool ok = exchange_end_reply(&connection->exchange, connection->err);

    start_direction(connection, &connection->received, HTTP_RESPONSE);
    connection->path = (struct ending){0};
    connection->in_query = false;
    on_begin(parser);
    return proceed_if(connection, ok);
}

/* The query, where Gemini's key may be, is never copied. */
static int on_url(http_parser *parser, const char *data, size_t size)
{
    struct connection *connection = parser->data;
    const char *query = memchr(data, '?', size);

    if (!connection->in_query)
        extend(&connection->path, data, query ? (size_t)(query - data) : size);
    connection->in_query |= query != NULL;
    return 0;
}

static int on_request_head(http_parser *parser)
{
    struct connection *connection = parser->data;
    struct exchange *exchange = &connection->exchange;

    connection->is_head = parser->method == HTTP_HEAD;
    exchange->api = parser->method == HTTP_POST ? request_api(connection->path.text) : API_NONE;
    if (exchange->api != API_NONE)
        body_set_encoding(&exchange->request, connection->sent.encoding.text);
    return 0;
}

static int on_request_body(http_parser *parser, const char *data, size_t size)
{
    struct connection *connection = parser->data;

    if (connection->exchange.api != API_NONE)
        body_add(&connection->exchange.request, (struct bytes){data, size});
    return 0;
}

static int on_request_end(http_parser *parser)
{
    struct connection *connection = parser->data;

    return proceed_if(connection, exchange_end_request(&connection->exchange, connection->time_ns,
                                                       connection->err));
}

static bool is_interim(const http_parser *parser)
{
    return parser->status_code < HTTP_STATUS_OK;
}

static int on_response_head(http_parser *parser)
{
    struct connection *connection = parser->data;
    struct exchange *exchange = &connection->exchange;

    if (parser->status_code >= HTTP_STATUS_MULTIPLE_CHOICES)
        exchange_drop(exchange);
    if (exchange->api != API_NONE && !is_interim(parser))
        body_set_encoding(&exchange->response, connection->received.encoding.text);
    return connection->is_head ? HAS_NO_BODY : 0;
}

static int on_response_body(http_parser *parser, const char *data, size_t size)
{
    struct connection *connection = parser->data;

    return proceed_if(connection,
                      exchange_add_reply(&connection->exchange, (struct bytes){data, size},
                                         connection->time_ns, connection->err));
}

static int on_response_end(http_parser *parser)
{
    struct connection *connection = parser->data;

    return proceed_if(connection, is_interim(parser) ||
                                      exchange_end_reply(&connection->exchange, connection->err));
}

static const http_parser_settings request_settings = {
    .on_message_begin = on_request_begin,
    .on_url = on_url,
    .on_header_field = on_header_name,
    .on_header_value = on_header_value,
    .on_headers_complete = on_request_head,
    .on_body = on_request_body,
    .on_message_complete = on_request_end,
};

static const http_parser_settings response_settings = {
    .on_message_begin = on_begin,
    .on_header_field = on_header_name,
    .on_header_value = on_header_value,
    .on_headers_complete = on_response_head,
    .on_body = on_response_body,
    .on_message_complete = on_response_end,
};

struct connection *connection_new(struct traffic *traffic, struct traffic_tally *tally)
{
    struct connection *connection = calloc(1, sizeof *connection);

    if (connection)
        exchange_init(&connection->exchange, traffic, tally);
    return connection;
}

static void lose_step(struct connection *connection, enum traffic_gap gap,
                      enum connection_state state)
{
    connection->exchange.tally->gaps[gap]++;
    connection->state = state;
    exchange_drop(&connection->exchange);
}

static bool parse(struct connection *connection, http_parser *parser, struct bytes data,
                  int64_t time_ns, struct error *err)
{
    connection->time_ns = time_ns;
    connection->err = err;
    http_parser_execute(parser,
                        parser->type == HTTP_REQUEST ? &request_settings : &response_settings,
                        data.data, data.size);
    if (connection->failed)
        return false;
    if (HTTP_PARSER_ERRNO(parser) != HPE_OK)
        lose_step(connection, GAP_NOT_HTTP, CONNECTION_ADRIFT);
    else if (parser->upgrade && parser->type == HTTP_RESPONSE)
        lose_step(connection, GAP_UPGRADED, CONNECTION_IGNORED);
    return true;
}

static bool starts_request(struct bytes data)
{
    return bytes_start_with(data, "POST /") || bytes_start_with(data, "GET /");
}

bool connection_sent(struct connection *connection, struct bytes data, int64_t time_ns,
                     struct error *err)
{
    if (data.size == 0)
        return true;
    if (connection->state == CONNECTION_NEW && bytes_start_with(data, HTTP2_PREFACE))
        lose_step(connection, GAP_HTTP2, CONNECTION_IGNORED);
    if (connection->state == CONNECTION_NEW ||
        (connection->state == CONNECTION_ADRIFT && starts_request(data))) {
        connection->state = CONNECTION_IN_STEP;
        start_direction(connection, &connection->sent, HTTP_REQUEST);
        start_direction(connection, &connection->received, HTTP_RESPONSE);
    }
    return connection->state != CONNECTION_IN_STEP ||
           parse(connection, &connection->sent.parser, data, time_ns, err);
}

bool connection_received(struct connection *connection, struct bytes data, int64_t time_ns,
                         struct error *err)
{
    if (data.size == 0)
        return true;
    if (connection->state == CONNECTION_NEW && starts_request(data))
        connection->state = CONNECTION_IGNORED; /* the process is the server */
    if (connection->state == CONNECTION_NEW)
        lose_step(connection, GAP_NOT_HTTP, CONNECTION_ADRIFT);
    return connection->state != CONNECTION_IN_STEP ||
           parse(connection, &connection->received.parser, data, time_ns, err);
}

void connection_skip(struct connection *connection)
{
    if (connection->state != CONNECTION_IGNORED)
        lose_step(connection, GAP_BYTES_LOST, CONNECTION_ADRIFT);
}

bool connection_end(struct connection *connection, struct error *err)
{
    connection->state = CONNECTION_IGNORED;
    return exchange_end_reply(&connection->exchange, err);
}

void connection_free(struct connection *connection)
{
    if (connection)
        exchange_drop(&connection->exchange);
    free(connection);
}
