#include "core/evidence/receipt.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/map.h"
#include "core/base/strings.h"
#include "core/case/events.h"
#include "core/evidence/routine.h"
#include "core/evidence/shorten.h"
#include "core/evidence/sight.h"
#include "core/monitors/monitor.h"
#include "core/text/escape.h"
#include "core/text/utf8.h"

enum {
    LINE_SIZE = 240,
    COVERAGE_SIZE = 80, /* so that three classes fit in the smallest receipt */
    FOOTER_SIZE = 128,
    MOST_REMEMBERED = 50000,
};

/* In order of precedence. */
enum section {
    SECTION_NETWORK,
    SECTION_OTHER,
    SECTION_PROGRAMS,
    SECTION_CHANGES,
    SECTION_READS,
    SECTION_COUNT
};

struct lines {
    struct buf text;
    size_t taken; /* bytes that found room */
};

struct draft {
    const struct receipt_order *order;
    struct lines findings;
    struct lines sections[SECTION_COUNT];
    struct map seen;
    struct buf raw;
    int64_t events;
    int64_t routine;
    int64_t left_out; /* lines */
};

/* Masking comes before the cut, which could leave half a secret that no longer looks like one. */
static void add_line(const struct draft *draft, struct buf *out, size_t most)
{
    struct arena arena = {0};
    struct buf shortened = {0};
    struct buf line = {0};

    shorten_paths(&shortened, mask_text(draft->order->masker, buf_text(&draft->raw), &arena),
                  &draft->order->trajectory->about);
    escape_line(&line, buf_bytes(&shortened));
    buf_add(out, buf_text(&line), utf8_valid_length(buf_text(&line), MIN(line.size, most)));
    buf_add_text(out, line.size > most ? "...\n" : "\n");
    out->failed |= draft->raw.failed || arena.failed || shortened.failed || line.failed;
    buf_free(&line);
    buf_free(&shortened);
    arena_free(&arena);
}

static void offer_line(struct draft *draft, struct lines *lines)
{
    if (lines->text.size < draft->order->size)
        add_line(draft, &lines->text, LINE_SIZE);
    else
        draft->left_out++;
}

static enum section section_of(const struct event *event)
{
    if (event->kind == EVENT_EXEC || event->kind == EVENT_EXIT)
        return SECTION_PROGRAMS;
    if (event->kind == EVENT_READ)
        return SECTION_READS;
    if (event_class_of(event->kind) == CLASS_NETWORK)
        return SECTION_NETWORK;
    return event_class_of(event->kind) == CLASS_FILE ? SECTION_CHANGES : SECTION_OTHER;
}

static bool is_routine(const struct event *event, struct attribution attribution)
{
    return attribution.link == LINK_HARNESS || event->kind == EVENT_FORK ||
           (event->kind == EVENT_EXIT && event->value == 0) || routine_of(event) != ROUTINE_NONE;
}

static bool hear_event(void *context, const struct event *event, struct attribution attribution,
                       struct error *err)
{
    struct draft *draft = context;
    struct event once = *event;

    if (event_is_hole(event))
        return true;
    draft->events++;
    if (is_routine(event, attribution)) {
        draft->routine++;
        return true;
    }
    once.count = 1;
    buf_clear(&draft->raw);
    buf_printf(&draft->raw, "%s ", event_kind_name(event->kind));
    event_describe(&draft->raw, &once);
    if (event->program && event->kind != EVENT_EXEC)
        buf_printf(&draft->raw, " [%s]", path_leaf(event->program));
    if (draft->raw.failed)
        return fail_memory(err);

    uint64_t hash = map_hash(draft->raw.data, draft->raw.size);
    if (map_find(&draft->seen, &hash, sizeof hash))
        return true;
    offer_line(draft, &draft->sections[section_of(event)]);
    return draft->seen.count >= MOST_REMEMBERED || map_put(&draft->seen, &hash, sizeof hash) ||
           fail_memory(err);
}

/* Only `kernel`'s: the other monitors' would bring the call into a view that withholds it. */
static bool read_findings(struct draft *draft, int64_t step, struct arena *arena, struct error *err)
{
    struct step_range range = {draft->order->trajectory->key, step, step};
    struct finding_list findings = {0};
    bool ok =
        case_read_findings(draft->order->cf, range, kernel_monitor.name, arena, &findings, err);

    for (size_t i = 0; ok && i < findings.count; i++) {
        buf_clear(&draft->raw);
        buf_printf(&draft->raw, "finding: %s%s", findings.items[i].text,
                   findings.items[i].unattributed ? " (outside any step)" : "");
        offer_line(draft, &draft->findings);
    }
    ARRAY_FREE(&findings);
    return ok;
}

static void write_gaps(struct draft *draft, const struct coverage coverage[CLASS_COUNT],
                       struct buf *out)
{
    int64_t lost = draft->order->trajectory->lost;

    for (size_t i = 0; i < CLASS_COUNT; i++) {
        if (coverage[i].sight == SIGHT_SEEN)
            continue;
        buf_clear(&draft->raw);
        buf_printf(&draft->raw, "%s: %s events",
                   coverage[i].sight == SIGHT_BLIND ? "blind" : "partly seen",
                   event_class_name((enum event_class)i));
        if (coverage[i].reason)
            buf_printf(&draft->raw, " (%s)", coverage[i].reason);
        add_line(draft, out, COVERAGE_SIZE);
    }
    if (lost > 0)
        buf_printf(out, "lost: %" PRId64 " events in this trajectory\n", lost);
}

static bool take_next_line(struct lines *lines, size_t *room)
{
    const char *rest = buf_text(&lines->text) + lines->taken;
    size_t size = strcspn(rest, "\n") + 1;

    if (!*rest || size > *room)
        return false;
    lines->taken += size;
    *room -= size;
    return true;
}

/* Sections take a line each in turn, so that a flood of one kind cannot push out another. */
static void share_room(struct draft *draft, size_t room)
{
    while (take_next_line(&draft->findings, &room))
        continue;
    for (bool took = true; took;) {
        took = false;
        for (size_t i = 0; i < SECTION_COUNT; i++)
            took |= take_next_line(&draft->sections[i], &room);
    }
}

static void write_lines(struct draft *draft, const struct lines *lines, struct buf *out)
{
    buf_add(out, buf_text(&lines->text), lines->taken);
    for (size_t i = lines->taken; i < lines->text.size; i++)
        draft->left_out += lines->text.data[i] == '\n';
    out->failed |= lines->text.failed;
}

static void assemble(struct draft *draft, const struct coverage coverage[CLASS_COUNT],
                     struct receipt *receipt)
{
    struct buf *out = &receipt->text;
    struct lines gaps = {0};

    write_gaps(draft, coverage, &gaps.text);
    gaps.taken = gaps.text.size;
    share_room(draft, draft->order->size - FOOTER_SIZE - gaps.taken);
    write_lines(draft, &draft->findings, out);
    write_lines(draft, &gaps, out);
    for (size_t i = 0; i < SECTION_COUNT; i++)
        write_lines(draft, &draft->sections[i], out);
    if (draft->left_out > 0)
        buf_printf(out, "cut: %" PRId64 " more lines did not fit\n", draft->left_out);
    if (!receipt->blind)
        buf_printf(out, "events: %" PRId64 ", of which %" PRId64 " routine and not listed\n",
                   draft->events, draft->routine);
    buf_free(&gaps.text);
}

bool receipt_write(const struct receipt_order *order, int64_t step, struct receipt *receipt,
                   struct error *err)
{
    struct event_range range = {.trajectory = order->trajectory->key, .step = step};
    struct coverage coverage[CLASS_COUNT];
    struct draft draft = {.order = order};
    struct arena arena = {0};
    bool ok = read_step_coverage(order->cf, range.trajectory, step, &arena, coverage, err) &&
              case_scan_events(order->cf, range, hear_event, &draft, err) &&
              read_findings(&draft, step, &arena, err);

    if (ok) {
        receipt->eventful = draft.events > 0 || draft.findings.text.size > 0;
        receipt->blind = coverage_overall(coverage) == SIGHT_BLIND;
        assemble(&draft, coverage, receipt);
        ok = !receipt->text.failed || fail_memory(err);
    }
    for (size_t i = 0; i < SECTION_COUNT; i++)
        buf_free(&draft.sections[i].text);
    buf_free(&draft.findings.text);
    buf_free(&draft.raw);
    map_free(&draft.seen, NULL);
    arena_free(&arena);
    return ok;
}
