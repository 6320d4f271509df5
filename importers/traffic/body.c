#include "importers/traffic/body.h"

#include <stdlib.h>
#include <strings.h>
#define ZLIB_CONST
#include <zlib.h>

#define INFLATE_STEP (16 * KIB)

/* zlib's window bits: either header is detected, or there is none. */
#define GZIP_OR_ZLIB (32 + MAX_WBITS)
#define BARE_DEFLATE (-MAX_WBITS)

void body_set_encoding(struct body *body, const char *encoding)
{
    body->is_compressed = strcasecmp(encoding, "gzip") == 0 || strcasecmp(encoding, "deflate") == 0;
    if (!body->is_compressed && *encoding && strcasecmp(encoding, "identity") != 0)
        body->status = BODY_UNDECODABLE;
}

static void keep(struct body *body, const void *data, size_t size)
{
    size_t before = body->text.size;

    if (before + size <= BODY_LIMIT && *body->total + size <= ALL_BODIES_LIMIT)
        buf_add(&body->text, data, size);
    *body->total += body->text.size - before;
    if (body->text.size != before + size)
        body->status = BODY_TOO_LARGE;
}

/* Some servers send "deflate" without the zlib header that the standard asks for. */
static bool start_inflating(struct body *body, unsigned char first)
{
    bool has_header = first == 0x1f || (first & 0x0f) == Z_DEFLATED;

    body->inflater = calloc(1, sizeof *body->inflater);
    return body->inflater &&
           inflateInit2(body->inflater, has_header ? GZIP_OR_ZLIB : BARE_DEFLATE) == Z_OK;
}

static void inflate_piece(struct body *body, struct bytes piece)
{
    z_stream *stream = body->inflater;
    Bytef out[INFLATE_STEP];

    stream->next_in = (const Bytef *)piece.data;
    stream->avail_in = (uInt)piece.size;
    do {
        stream->next_out = out;
        stream->avail_out = sizeof out;

        int result = inflate(stream, Z_SYNC_FLUSH);

        keep(body, out, sizeof out - stream->avail_out);
        if (result == Z_STREAM_END) /* gzip may have further members */
            result = inflateReset(stream);
        if (result != Z_OK && result != Z_BUF_ERROR)
            body->status = BODY_UNDECODABLE;
    } while (body->status == BODY_GOOD && (stream->avail_in > 0 || stream->avail_out == 0));
}

void body_add(struct body *body, struct bytes piece)
{
    if (body->status != BODY_GOOD || piece.size == 0)
        return;
    if (!body->is_compressed)
        keep(body, piece.data, piece.size);
    else if (body->inflater || start_inflating(body, (unsigned char)piece.data[0]))
        inflate_piece(body, piece);
    else
        body->status = BODY_TOO_LARGE;
}

void body_reset(struct body *body)
{
    *body->total -= body->text.size;
    buf_free(&body->text);
    if (body->inflater)
        inflateEnd(body->inflater);
    free(body->inflater);
    *body = (struct body){.total = body->total};
}
