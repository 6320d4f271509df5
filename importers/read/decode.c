#include "importers/read/decode.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "core/base/strings.h"

#define ZLIB_EXPECT_GZIP 16
#define LONGEST_MAGIC 4

struct decoder {
    struct source source;
    struct input *inner;
    enum encoding encoding;
    z_stream zlib;
    ZSTD_DStream *zstd;
    iconv_t iconv;
    bool midway; /* the input must not end here */
    uint64_t taken;
    uint64_t given;
};

/* What one round of decoding may use. It leaves both sizes at what it did not. */
struct transfer {
    const char *in;
    size_t in_size;
    char *out;
    size_t out_size;
};

static bool run_zlib(struct decoder *decoder, struct transfer *transfer, struct error *err)
{
    z_stream *stream = &decoder->zlib;

    stream->next_in = (const Bytef *)transfer->in;
    stream->avail_in = (uInt)transfer->in_size;
    stream->next_out = (Bytef *)transfer->out;
    stream->avail_out = (uInt)transfer->out_size;

    int status = inflate(stream, Z_NO_FLUSH);

    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
        return fail(err, "damaged compressed data: %s", stream->msg ? stream->msg : zError(status));
    transfer->in_size = stream->avail_in;
    transfer->out_size = stream->avail_out;
    decoder->midway = status != Z_STREAM_END;
    return decoder->midway || inflateReset(stream) == Z_OK || fail(err, "cannot restart zlib");
}

static bool run_zstd(struct decoder *decoder, struct transfer *transfer, struct error *err)
{
    ZSTD_inBuffer in = {transfer->in, transfer->in_size, 0};
    ZSTD_outBuffer out = {transfer->out, transfer->out_size, 0};
    size_t status = ZSTD_decompressStream(decoder->zstd, &out, &in);

    if (ZSTD_isError(status))
        return fail(err, "damaged compressed data: %s", ZSTD_getErrorName(status));
    transfer->in_size -= in.pos;
    transfer->out_size -= out.pos;
    decoder->midway = status != 0;
    return true;
}

static bool run_iconv(struct decoder *decoder, struct transfer *transfer, struct error *err)
{
    char *in = (char *)transfer->in;
    size_t status =
        iconv(decoder->iconv, &in, &transfer->in_size, &transfer->out, &transfer->out_size);

    return status != (size_t)-1 || errno != EILSEQ || fail(err, "not valid UTF-16");
}

static bool run(struct decoder *decoder, struct transfer *transfer, struct error *err)
{
    if (decoder->encoding == ENCODING_ZSTD)
        return run_zstd(decoder, transfer, err);
    if (decoder->encoding == ENCODING_UTF16)
        return run_iconv(decoder, transfer, err);
    return run_zlib(decoder, transfer, err);
}

static bool read_decoded(struct source *source, char *out, size_t room, size_t *size,
                         struct error *err)
{
    struct decoder *decoder = (struct decoder *)source;

    for (*size = 0; *size == 0;) {
        if (!input_fill(decoder->inner, LONGEST_MAGIC, err))
            return false;

        struct bytes window = input_window(decoder->inner);
        struct transfer transfer = {.in = window.data, .in_size = window.size, .out_size = room};

        if (window.size == 0 && !decoder->midway)
            return true;
        transfer.out = out;
        if (!run(decoder, &transfer, err))
            return false;
        *size = room - transfer.out_size;
        if (*size == 0 && transfer.in_size == window.size)
            return fail(err, "the data ends too early: the file is cut");
        input_skip(decoder->inner, window.size - transfer.in_size);
        decoder->taken += window.size - transfer.in_size;
    }
    decoder->given += *size;
    if (decoder->given > DECODED_ALLOWANCE && decoder->given / EXPANSION_LIMIT > decoder->taken)
        return fail(err, "it expands more than %d times, beyond %zu MiB", EXPANSION_LIMIT,
                    DECODED_ALLOWANCE / MIB);
    return true;
}

static void close_decoder(struct source *source)
{
    struct decoder *decoder = (struct decoder *)source;

    inflateEnd(&decoder->zlib);
    ZSTD_freeDStream(decoder->zstd);
    if (decoder->iconv)
        iconv_close(decoder->iconv);
    input_close(decoder->inner);
    free(decoder);
}

static bool start(struct decoder *decoder)
{
    switch (decoder->encoding) {
    case ENCODING_DEFLATE:
        return inflateInit2(&decoder->zlib, -MAX_WBITS) == Z_OK;
    case ENCODING_GZIP:
        return inflateInit2(&decoder->zlib, MAX_WBITS + ZLIB_EXPECT_GZIP) == Z_OK;
    case ENCODING_ZSTD:
        decoder->zstd = ZSTD_createDStream();
        return decoder->zstd != NULL;
    case ENCODING_UTF16:
        decoder->iconv = iconv_open("UTF-8", "UTF-16");
        if (decoder->iconv == (iconv_t)-1)
            decoder->iconv = NULL;
        return decoder->iconv != NULL;
    }
    return false;
}

struct input *input_decoding(struct input *inner, enum encoding encoding, struct error *err)
{
    struct decoder *decoder = malloc(sizeof(*decoder));

    if (!decoder) {
        input_close(inner);
        error_set(err, "out of memory");
        return NULL;
    }
    *decoder = (struct decoder){
        .source = {read_decoded, close_decoder}, .inner = inner, .encoding = encoding};
    if (!start(decoder)) {
        close_decoder(&decoder->source);
        error_set(err, "cannot start a decoder");
        return NULL;
    }
    return input_of_source(&decoder->source, err);
}

/* Reads enough to see the magic number. Passes a NULL input through, and closes one that fails. */
static struct input *with_magic(struct input *input, struct error *err)
{
    if (!input || input_fill(input, LONGEST_MAGIC, err))
        return input;
    input_close(input);
    return NULL;
}

struct input *input_unwrapping(struct input *inner, struct error *err)
{
    static const struct {
        const char *magic;
        enum encoding encoding;
    } wrappers[] = {
        {"\x1f\x8b", ENCODING_GZIP},
        {"\x28\xb5\x2f\xfd", ENCODING_ZSTD},
        {"\xff\xfe", ENCODING_UTF16},
        {"\xfe\xff", ENCODING_UTF16},
    };
    struct input *input = with_magic(inner, err);

    for (size_t i = 0; input && i < COUNT_OF(wrappers); i++)
        if (bytes_start_with(input_window(input), wrappers[i].magic))
            input = with_magic(input_decoding(input, wrappers[i].encoding, err), err);
    if (input)
        input_skip_mark(input);
    return input;
}

struct input *input_of_file(const char *path, struct error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);

    if (fd < 0) {
        error_set_errno(err, "cannot open");
        return NULL;
    }

    struct input *input = input_of_descriptor(fd, err);

    return input ? input_unwrapping(input, err) : NULL;
}
