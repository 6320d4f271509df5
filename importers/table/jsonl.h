/* Score tables with one JSON object a row, whose members stand for columns. */
#pragma once

#include "importers/table/sheet.h"

/* Whether a record in the start of a file has a trajectory, and a score, label or outcome. */
bool jsonl_recognises(struct bytes head);

/* Adds every record of the input to the sheet. */
MUST_USE bool jsonl_read(const struct reading *reading, const struct column_choices *choices,
                         struct sheet *sheet, struct error *err);
