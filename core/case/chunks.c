#include "core/case/chunks.h"

#include "core/case/handle.h"
#include "core/case/query.h"

/* Large enough to compress well, and small enough to unpack for one screen of text. */
#define CHUNK_SIZE (256 * KIB)
#define COMPRESSION_LEVEL 1

bool chunks_open(struct chunk_writer *chunks, struct casefile *cf, int64_t trajectory,
                 struct error *err)
{
    int64_t stored;

    *chunks = (struct chunk_writer){.cf = cf, .trajectory = trajectory};
    if (!QUERY_INT(
            cf, &stored, err,
            "SELECT start + size FROM chunk WHERE trajectory = ? ORDER BY start DESC LIMIT 1",
            sql_int(trajectory)))
        return false;
    chunks->stored = (size_t)stored;
    return true;
}

void case_compress_aside(struct casefile *cf)
{
    if (!cf->packer)
        cf->packer = worker_new();
}

static void pack(void *context)
{
    struct parcel *parcel = context;

    parcel->packed_size = ZSTD_compressCCtx(
        parcel->compressor, parcel->packed.data, ZSTD_compressBound(parcel->chunk.text.size),
        parcel->chunk.text.data, parcel->chunk.text.size, COMPRESSION_LEVEL);
}

static bool store_parcel(struct chunk_writer *chunks, struct error *err)
{
    struct parcel *parcel = &chunks->parcel;
    size_t size = parcel->chunk.text.size;

    if (size == 0)
        return true;
    worker_wait(chunks->cf->packer);
    if (ZSTD_isError(parcel->packed_size))
        return fail(err, "cannot compress text: %s", ZSTD_getErrorName(parcel->packed_size));
    if (!EXECUTE(chunks->cf, err, "INSERT INTO chunk VALUES (?, ?, ?, ?)",
                 sql_int(chunks->trajectory), sql_int((int64_t)parcel->chunk.start),
                 sql_int((int64_t)size), sql_blob(parcel->packed.data, parcel->packed_size)))
        return false;
    buf_clear(&parcel->chunk.text);
    return true;
}

/* Stores the parcel before, and starts to compress what is pending. */
static bool send_pending(struct chunk_writer *chunks, struct worker *packer, struct error *err)
{
    struct casefile *cf = chunks->cf;
    struct parcel *parcel = &chunks->parcel;
    struct buf text = chunks->pending;

    if (!store_parcel(chunks, err))
        return false;
    if (text.size == 0)
        return true;
    if (!buf_reserve(&parcel->packed, ZSTD_compressBound(text.size)) ||
        (!cf->compressor && !(cf->compressor = ZSTD_createCCtx())))
        return fail_memory(err);
    chunks->pending = parcel->chunk.text;
    parcel->chunk = (struct chunk){chunks->trajectory, chunks->stored, text};
    parcel->compressor = cf->compressor;
    chunks->stored += text.size;
    worker_start(packer, pack, parcel);
    return true;
}

bool chunks_flush(struct chunk_writer *chunks, struct error *err)
{
    return send_pending(chunks, NULL, err) && store_parcel(chunks, err);
}

bool chunks_share(struct chunk_writer *chunks, struct error *err)
{
    chunks->cf->unstored = &chunks->parcel.chunk;
    return chunks->pending.size == 0 || send_pending(chunks, chunks->cf->packer, err);
}

bool chunks_append(struct chunk_writer *chunks, struct bytes text, size_t *start, struct error *err)
{
    *start = chunks->stored + chunks->pending.size;
    for (size_t at = 0; at < text.size;) {
        size_t size = MIN(text.size - at, CHUNK_SIZE - chunks->pending.size);

        buf_add(&chunks->pending, text.data + at, size);
        if (chunks->pending.failed)
            return fail_memory(err);
        if (chunks->pending.size == CHUNK_SIZE && !send_pending(chunks, chunks->cf->packer, err))
            return false;
        at += size;
    }
    return true;
}

void chunks_free(struct chunk_writer *chunks)
{
    if (chunks->cf && chunks->cf->unstored == &chunks->parcel.chunk)
        chunks->cf->unstored = NULL;
    if (chunks->cf && chunks->parcel.chunk.text.size > 0)
        worker_wait(chunks->cf->packer);
    buf_free(&chunks->pending);
    buf_free(&chunks->parcel.chunk.text);
    buf_free(&chunks->parcel.packed);
}

static bool holds(const struct chunk *chunk, int64_t trajectory, size_t at)
{
    return chunk && chunk->trajectory == trajectory && at >= chunk->start &&
           at - chunk->start < chunk->text.size;
}

/* Unpacks the chunk that holds byte `at` into the cache. */
static bool load_chunk(struct casefile *cf, int64_t trajectory, size_t at, struct error *err)
{
    struct chunk *cache = &cf->chunk;

    cache->trajectory = 0;
    buf_clear(&cache->text);

    char *room = buf_reserve(&cache->text, CHUNK_SIZE);
    if (!room || (!cf->decompressor && !(cf->decompressor = ZSTD_createDCtx())))
        return fail_memory(err);

    struct query q = QUERY(cf,
                           "SELECT start, data FROM chunk WHERE trajectory = ? AND start <= ?"
                           " ORDER BY start DESC LIMIT 1",
                           sql_int(trajectory), sql_int((int64_t)at));
    if (query_row(&q)) {
        cache->start = (size_t)column_int(&q);

        struct bytes packed = column_bytes(&q);
        size_t size =
            ZSTD_decompressDCtx(cf->decompressor, room, CHUNK_SIZE, packed.data, packed.size);
        buf_resize(&cache->text, ZSTD_isError(size) ? 0 : size);
        cache->trajectory = trajectory;
    }
    return query_finish(&q, err) && (holds(cache, trajectory, at) || fail_damaged(cf, err));
}

bool chunks_read(struct casefile *cf, int64_t trajectory, size_t start, size_t size,
                 struct buf *out, struct error *err)
{
    while (size > 0) {
        const struct chunk *chunk =
            holds(cf->unstored, trajectory, start) ? cf->unstored : &cf->chunk;

        if (!holds(chunk, trajectory, start) && !load_chunk(cf, trajectory, start, err))
            return false;

        size_t offset = start - chunk->start;
        size_t taken = MIN(size, chunk->text.size - offset);
        buf_add(out, chunk->text.data + offset, taken);
        start += taken;
        size -= taken;
    }
    return !out->failed || fail_memory(err);
}
