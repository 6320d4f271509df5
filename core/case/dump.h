/* Reads trajectories out as the records of an export, from the header to the end. */
#pragma once

#include "core/case/read.h"
#include "core/model/exchange.h"

/* The record is borrowed for the call. */
typedef bool exchange_visitor(const struct exchange_record *record, struct error *err);

/* Each trajectory is read from one snapshot. One that is live or does not verify is a failure. */
MUST_USE bool case_dump(struct casefile *cf, const struct key_list *keys, exchange_visitor *visit,
                        struct error *err);
