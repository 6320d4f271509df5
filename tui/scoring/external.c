#include "tui/scoring/external.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "core/base/strings.h"
#include "core/case/stamps.h"
#include "core/external/hearing.h"
#include "tui/cli/output.h"
#include "tui/cli/scores.h"
#include "tui/scoring/chosen.h"
#include "tui/scoring/settings.h"

bool wants_external_monitor(const struct invocation *call)
{
    static const struct flag flags[] = {EXTERNAL_FLAGS};

    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        if (flag_given(call, flags[i].name))
            return true;
    }
    return false;
}

/* The cursor stays at the start, so that the closing note covers this line. */
static void show_progress(const struct hearing_counts *counts)
{
    (void)fprintf(stderr, "%" PRId64 " requests, %" PRId64 " failed\r", counts->requests,
                  counts->failed);
}

static bool print_plan(const struct invocation *call, const struct hearing *hearing,
                       struct error *err)
{
    const struct hearing_counts *counts = &hearing->counts;
    struct external_digest digest = external_digest(hearing->external);
    struct buf text = {0};

    if (flag_given(call, "json"))
        return print_json(json_pack("{sI sI sI sI sI ss}", "requests", (json_int_t)counts->requests,
                                    "bytes", (json_int_t)counts->bytes, "reused",
                                    (json_int_t)counts->reused, "steps", (json_int_t)counts->steps,
                                    "unasked", (json_int_t)counts->unasked, "digest", digest.text),
                          err);
    buf_printf(&text,
               "%" PRId64 " requests of %" PRId64 " bytes in all would be sent, and %" PRId64
               " answers reused.\nOf %" PRId64 " steps, %" PRId64
               " have nothing to show in this view. The digest is %s.\n",
               counts->requests, counts->bytes, counts->reused, counts->steps, counts->unasked,
               digest.text);

    bool ok = print_buf(&text, err);
    buf_free(&text);
    return ok;
}

static bool print_outcome(const struct invocation *call, const struct hearing *hearing,
                          const struct key_list *keys, struct error *err)
{
    const struct hearing_counts *counts = &hearing->counts;
    const char *failure = hearing->last_failure.text;

    report_note("%" PRId64 " requests, %" PRId64 " failed, %" PRId64 " answers reused; %" PRId64
                " of %" PRId64 " steps had nothing to show",
                counts->requests, counts->failed, counts->reused, counts->unasked, counts->steps);
    if (hearing->stopped)
        return fail(err, "stopped, keeping the answers so far: %s", failure);
    if (counts->failed > 0 && counts->failed == counts->requests && counts->reused == 0)
        return fail(err, "every request failed: %s", failure);
    if (counts->failed > 0)
        report_note("the same command asks those that failed again. The last: %s", failure);
    return case_stamp_scorings(hearing->cf, keys, hearing->external->name, err) &&
           print_scores(call, hearing->cf, keys, NAMES(hearing->external->name), err);
}

static bool hear(const struct invocation *call, const struct external *external, struct error *err)
{
    struct hearing hearing = {.cf = command_open_case(call, CASE_EXISTING, err),
                              .external = external,
                              .dry_run = flag_given(call, "dry-run"),
                              .progress = isatty(STDERR_FILENO) ? show_progress : NULL};
    struct key_list keys = {0};

    if (!hearing.cf)
        return false;

    struct mask_key key = command_mask_key(hearing.cf);
    bool ok = chosen_check_name(hearing.cf, external->name, err) &&
              chosen_select(call, hearing.cf, &keys, err) &&
              hearing_run(&hearing, &keys, &key, err) &&
              (hearing.dry_run ? print_plan(call, &hearing, err)
                               : print_outcome(call, &hearing, &keys, err));
    ARRAY_FREE(&keys);
    case_close(hearing.cf);
    return ok;
}

int score_with_external_monitor(const struct invocation *call)
{
    struct external external;
    struct arena arena = {0};
    struct error err;
    int status = EXIT_DONE;

    if (!external_from_flags(call, &arena, &external, &err))
        status = report_usage(call, "%s", err.text);
    else if (!hear(call, &external, &err))
        status = report_failure(&err);
    arena_free(&arena);
    return status;
}
