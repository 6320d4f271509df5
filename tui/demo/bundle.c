#include "tui/demo/bundle.h"

#include <unistd.h>
#include <zstd.h>

#include "core/analysis/analysis.h"
#include "core/base/buf.h"
#include "core/base/embed.h"
#include "core/base/files.h"
#include "core/case/read.h"

EMBED_FILE(packed_samples, "samples/samples.case.zst");

static bool unpack(struct buf *image, struct error *err)
{
    struct bytes packed = packed_samples();
    unsigned long long expected = ZSTD_getFrameContentSize(packed.data, packed.size);

    if (expected == ZSTD_CONTENTSIZE_ERROR || expected == ZSTD_CONTENTSIZE_UNKNOWN)
        return fail(err, "the bundled samples are damaged");

    char *room = buf_reserve(image, expected);
    if (!room)
        return fail_memory(err);

    size_t size = ZSTD_decompress(room, expected, packed.data, packed.size);
    if (ZSTD_isError(size))
        return fail(err, "the bundled samples are damaged: %s", ZSTD_getErrorName(size));
    buf_resize(image, size);
    return true;
}

static struct casefile *open_copy(const char *path, struct error *err)
{
    struct buf image = {0};
    struct casefile *cf = NULL;
    bool unpacked = unpack(&image, err);

    if (unpacked && !path)
        cf = case_open_image(buf_bytes(&image), err);
    else if (unpacked && file_create(path, buf_bytes(&image), err))
        cf = case_open(path, CASE_EXISTING, err);
    buf_free(&image);
    return cf;
}

static bool analyse_samples(struct casefile *cf, struct error *err)
{
    static const char *const datasets[] = {SAMPLES_DATASET};
    struct selection selection = {.datasets = datasets, .dataset_count = COUNT_OF(datasets)};
    struct key_list keys = {0};
    bool ok = case_select(cf, &selection, &keys, err);

    if (ok && keys.count == 0)
        ok = fail(err, "%s is another case; give --case a new file to keep the samples in",
                  case_path(cf));
    for (size_t i = 0; ok && i < keys.count; i++)
        ok = analyse(cf, keys.items[i], err);
    ARRAY_FREE(&keys);
    return ok && case_commit(cf, err);
}

struct casefile *bundle_open(const char *path, struct error *err)
{
    bool exists = path && access(path, F_OK) == 0;
    struct casefile *cf = exists ? case_open(path, CASE_EXISTING, err) : open_copy(path, err);

    if (cf && !analyse_samples(cf, err)) {
        case_close(cf);
        return NULL;
    }
    return cf;
}
