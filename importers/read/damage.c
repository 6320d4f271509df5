#include "importers/read/damage.h"

#include <inttypes.h>
#include <stdio.h>

static const struct {
    const char *before; /* the word "record" */
    const char *after;
    bool lost;
} kinds[DAMAGE_KIND_COUNT] = {
    [DAMAGE_MALFORMED] = {"malformed ", "skipped", true},
    [DAMAGE_CUT] = {"unfinished ", "skipped", true},
    [DAMAGE_TOO_LARGE] = {"", "beyond the limits skipped", true},
    [DAMAGE_UNKNOWN_TYPE] = {"", "of unknown type skipped", false},
    [DAMAGE_REMARK] = {"", "taken for a remark or totals, and skipped", false},
    [DAMAGE_REPEATED] = {"repeated ", "counted once", false},
    [DAMAGE_NUL] = {"", "preceded by NUL bytes", false},
    [DAMAGE_INVALID_UTF8] = {"", "with invalid UTF-8, kept as it is", false},
    [DAMAGE_LONE_SURROGATE] = {"", "with a lone surrogate, read as U+FFFD", false},
    [DAMAGE_NOT_FINITE] = {"", "with NaN or Infinity, read as no number", false},
    [DAMAGE_BYTE_ORDER_MARK] = {"", "preceded by a byte order mark", false},
    [DAMAGE_CRLF] = {"", "ending in CRLF", false},
    [DAMAGE_MISSING_PART] = {"", "with a part missing", false},
};

void damage_note(struct damage *damage, enum damage_kind kind, int64_t line, const char *detail)
{
    struct damage_tally *tally = &damage->kinds[kind];

    if (tally->count++ > 0)
        return;
    tally->line = line;
    snprintf(tally->detail, sizeof(tally->detail), "%s", detail ? detail : "");
}

bool damage_loses(enum damage_kind kind)
{
    return kinds[kind].lost;
}

int64_t damage_lost(const struct damage *damage)
{
    int64_t lost = 0;

    for (size_t kind = 0; kind < DAMAGE_KIND_COUNT; kind++)
        if (kinds[kind].lost)
            lost += damage->kinds[kind].count;
    return lost;
}

bool damage_any(const struct damage *damage)
{
    for (size_t kind = 0; kind < DAMAGE_KIND_COUNT; kind++)
        if (damage->kinds[kind].count > 0 && kind != DAMAGE_REMARK && kind != DAMAGE_REPEATED)
            return true;
    return false;
}

void damage_describe(struct buf *out, const struct damage *damage, enum damage_kind kind,
                     const char *path)
{
    const struct damage_tally *tally = &damage->kinds[kind];
    bool several = tally->count > 1;

    buf_add_text(out, path);
    if (tally->line > 0)
        buf_printf(out, ":%" PRId64, tally->line);
    buf_printf(out, ": %" PRId64 " %s%s%s %s", tally->count, kinds[kind].before,
               kind == DAMAGE_CRLF ? "line" : "record", several ? "s" : "", kinds[kind].after);
    if (tally->detail[0])
        buf_printf(out, " (%s%s)", several ? "first: " : "", tally->detail);
}
