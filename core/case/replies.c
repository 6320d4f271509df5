#include "core/case/replies.h"

#include "core/case/query.h"

bool case_find_reply(struct casefile *cf, const struct reply_key *key, bool *found, double *value,
                     struct buf *reason, struct error *err)
{
    struct query q =
        QUERY(cf, "SELECT value, reason FROM reply WHERE trajectory = ? AND question = ?",
              sql_int(key->trajectory), sql_blob(key->hash, sizeof key->hash));

    *found = false;
    if (query_row(&q)) {
        *found = true;
        *value = column_real(&q);

        struct bytes text = column_bytes(&q);
        buf_add(reason, text.data, text.size);
    }
    return query_finish(&q, err) && (!reason->failed || fail_memory(err));
}

bool case_keep_reply(struct casefile *cf, const struct reply_key *key, double value,
                     const char *reason, struct error *err)
{
    return case_begin(cf, err) &&
           EXECUTE(cf, err, "REPLACE INTO reply VALUES (?, ?, ?, ?)", sql_int(key->trajectory),
                   sql_blob(key->hash, sizeof key->hash), sql_real(value), sql_text(reason)) &&
           case_commit(cf, err);
}
