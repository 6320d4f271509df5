/* For this folder: how the records of an export stand to the case's rows. */
#pragma once

#include "core/base/array.h"
#include "core/case/digest.h"
#include "core/case/query.h"
#include "core/case/seal.h"
#include "core/model/exchange.h"

/* ?1 is the trajectory. The columns, and the parameters after it, follow the record's members. */
struct exchange_statements {
    const char *select;
    const char *insert;
};

/* Zeroed for the kinds that are no single row. */
extern const struct exchange_statements exchange_statements[EXCHANGE_KIND_COUNT];

void exchange_read_row(struct query *row, struct exchange_record *record);
MUST_USE bool exchange_insert(struct casefile *cf, int64_t trajectory,
                              const struct exchange_record *record, struct error *err);

struct exchange_record exchange_of_event(const struct event *event);
struct event exchange_to_event(const struct exchange_record *record);

/* Goes by values, not by their spelling. A zeroed checksum is that of no records. */
MUST_USE bool exchange_extend_checksum(struct seal *checksum, const struct exchange_record *record,
                                       struct error *err);

struct digest_list {
    ARRAY_OF(struct digest);
};
