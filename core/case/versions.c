#include "core/case/versions.h"

#include <string.h>

#include "core/base/strings.h"
#include "core/case/manifest.h"
#include "core/case/read.h"

/* `number` is 0 unless the last step of `part` is such a message. */
static bool find_unfinished_message(struct holder whole, struct holder part, int64_t *number,
                                    struct error *err)
{
    struct buf start = {0};
    struct buf rest = {0};
    bool ok =
        QUERY_INT(part.cf, number, err,
                  "SELECT number FROM trajectory JOIN step ON trajectory = key AND number = steps"
                  " WHERE key = ?1 AND tool IS NULL AND NOT EXISTS"
                  " (SELECT 1 FROM review WHERE trajectory = ?1 AND step = number)",
                  sql_int(part.key)) &&
        case_read_piece(part.cf, part.key, *number, PART_RAW_CALL, 0, SIZE_MAX, &start, err) &&
        case_read_piece(whole.cf, whole.key, *number, PART_RAW_CALL, 0, start.size + 1, &rest, err);

    if (start.size == 0 || rest.size <= start.size ||
        memcmp(start.data, rest.data, start.size) != 0)
        *number = 0;
    buf_free(&start);
    buf_free(&rest);
    return ok;
}

bool version_lacks(struct holder whole, struct holder part, struct mismatch *lack,
                   struct error *err)
{
    struct mismatches found = {0};
    struct buf earlier = {0};
    struct buf present = {0};
    int64_t message = 0;
    bool ok = manifest_build(part.cf, part.key, &earlier, err) &&
              manifest_build(whole.cf, whole.key, &present, err) &&
              find_unfinished_message(whole, part, &message, err);

    manifest_drop_column(&earlier, "name");
    manifest_drop_column(&earlier, "source");
    manifest_drop(&earlier, RECORD_STEP, message);
    ok = ok && manifest_compare(whole.cf, whole.key, buf_bytes(&earlier), buf_bytes(&present),
                                &found, err);
    *lack = found.first_loss;
    buf_free(&earlier);
    buf_free(&present);
    return ok;
}
