#include "tui/views/transcript.h"

#include <limits.h>

#include "core/base/strings.h"
#include "tui/views/arguments.h"

enum {
    MOST_CONTINUATION_BYTES = 3,
    BRIEF_TASK_SIZE = 240,
    BRIEF_TASK_LINES = 4,
    BRIEF_PROPOSAL_LINES = 8,
};

static const struct section {
    const char *title;
    enum step_part part;
    enum style style;
    size_t brief_size;
    int brief_lines;
    bool raw;
} sections[] = {
    {"user", PART_PROMPT, STYLE_PLAIN, BRIEF_TASK_SIZE, BRIEF_TASK_LINES, false},
    {"proposed and scored, but not run", PART_PROPOSAL, STYLE_PLAIN, 64 * KIB, INT_MAX, false},
    {"reasoning", PART_REASONING, STYLE_MUTED, 1200, 8, false},
    {"agent", PART_TEXT, STYLE_PLAIN, 4 * KIB, 20, false},
    {"call", PART_INPUT, STYLE_PLAIN, 64 * KIB, INT_MAX, false},
    {"result", PART_RESULT, STYLE_PLAIN, 16 * KIB, INT_MAX, false},
    {"record of the call", PART_RAW_CALL, STYLE_PLAIN, 0, 0, true},
    {"record of the result", PART_RAW_RESULT, STYLE_PLAIN, 0, 0, true},
};

static bool is_shown(const struct section *section, const struct transcript_source *source)
{
    return section->raw == (source->form == TRANSCRIPT_RAW);
}

size_t transcript_page_count(const struct transcript_source *source)
{
    size_t longest = 1;

    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        if (is_shown(&sections[i], source))
            longest = MAX(longest, source->step->part_sizes[sections[i].part]);
    }
    return (longest - 1) / TRANSCRIPT_PAGE_SIZE + 1;
}

/* Moves `at` past the rest of a character, so that no cut falls inside one. */
static size_t boundary_from(struct bytes text, size_t at)
{
    size_t limit = MIN(at + MOST_CONTINUATION_BYTES, text.size);

    while (at < limit && (text.data[at] & 0xC0) == 0x80)
        at++;
    return MIN(at, text.size);
}

/* Where an excerpt ends: after `size` bytes or `lines` lines, whichever comes first. */
static size_t excerpt_end(struct bytes text, size_t size, int lines)
{
    size_t end = boundary_from(text, size);

    for (size_t at = 0; at < end; at++) {
        if (text.data[at] == '\n' && --lines == 0)
            return at + 1;
    }
    return end;
}

static void add_title(struct document *document, const char *title, const char *note,
                      enum style note_style)
{
    struct buf lead = {0};

    buf_printf(&lead, "%s ", title);
    document_add(document,
                 (struct paragraph){buf_text(&lead), STYLE_ACCENT, note_style, bytes_of(note)});
    document->failed |= lead.failed;
    buf_free(&lead);
}

static void add_body(struct document *document, const char *lead, enum style style,
                     struct bytes text)
{
    document_add(document, (struct paragraph){lead, STYLE_MUTED, style, text});
}

static void add_remainder(struct document *document, const struct transcript_source *source,
                          size_t size)
{
    const char *rest = " in the next parts";

    if (source->form == TRANSCRIPT_BRIEF)
        rest = ": Enter shows all";
    else if (source->form == TRANSCRIPT_PAPER)
        rest = " are cut: `sysalibi show --full` prints them";
    if (size > 0)
        document_printf(document, source->form == TRANSCRIPT_PAPER ? STYLE_WARNING : STYLE_MUTED,
                        "%s %zu more bytes%s", symbol(SYMBOL_ELLIPSIS), size, rest);
}

static void add_excerpt(struct document *document, const struct transcript_source *source,
                        struct paragraph paragraph, size_t brief_size, int brief_lines)
{
    size_t whole = paragraph.text.size;

    if (source->form == TRANSCRIPT_BRIEF)
        paragraph.text.size = excerpt_end(paragraph.text, brief_size, brief_lines);
    else if (source->form == TRANSCRIPT_PAPER)
        paragraph.text.size = boundary_from(paragraph.text, TRANSCRIPT_PAPER_SIZE);
    document_add(document, paragraph);
    add_remainder(document, source, whole - paragraph.text.size);
}

static void add_result_title(struct document *document, const struct transcript_source *source)
{
    const struct step_result *result = &source->step->result;
    bool failed = result->status == STEP_FAILED;
    struct buf note = {0};

    if (result->status == STEP_NO_RESULT)
        buf_add_text(&note, source->trajectory->state == STATE_LIVE ? "none yet" : "none");
    else if (result->has_exit_code)
        buf_printf(&note, "exit %d", result->exit_code);
    else if (failed)
        buf_add_text(&note, "failed");
    add_title(document, "result", buf_text(&note), failed ? STYLE_WARNING : STYLE_MUTED);
    document->failed |= note.failed;
    buf_free(&note);
}

/* A brief one leaves what ran instead in sight. */
static void add_proposal(struct document *document, struct bytes text, bool brief)
{
    size_t next = document->paragraphs.count;
    size_t end = next + BRIEF_PROPOSAL_LINES;
    bool cut = false;

    arguments_add_proposal(document, text);
    for (; brief && next < MIN(end, document->paragraphs.count); next++) {
        struct bytes *kept = &document->paragraphs.items[next].text;
        size_t size = excerpt_end(*kept, BRIEF_TASK_SIZE, BRIEF_TASK_LINES);

        cut |= size < kept->size;
        kept->size = size;
    }
    if (brief && (cut || document->paragraphs.count > end)) {
        document->paragraphs.count = next;
        document_printf(document, STYLE_MUTED, "%s cut short: Enter shows all",
                        symbol(SYMBOL_ELLIPSIS));
    }
    document_printf(document, STYLE_WARNING, "Deferred. What ran instead:");
}

static bool add_part(struct document *document, const struct transcript_source *source,
                     const struct section *section, struct error *err)
{
    bool brief = source->form == TRANSCRIPT_BRIEF;
    size_t page = source->form == TRANSCRIPT_PAPER ? TRANSCRIPT_PAPER_SIZE : TRANSCRIPT_PAGE_SIZE;
    size_t size = brief ? section->brief_size : page;
    size_t whole = source->step->part_sizes[section->part];
    size_t offset = source->page * size;
    struct buf piece = {0};

    if (offset >= whole)
        return true;

    bool ok = case_read_piece(source->cf, source->trajectory->key, source->step->number,
                              section->part, offset, size + MOST_CONTINUATION_BYTES, &piece, err);
    size_t start = offset > 0 ? boundary_from(buf_bytes(&piece), 0) : 0;
    size_t end = excerpt_end(buf_bytes(&piece), size, brief ? section->brief_lines : INT_MAX);
    struct bytes text = {buf_text(&piece) + start, end - start};

    if (section->part == PART_INPUT)
        arguments_add(document, text, source->step->action == ACTION_WRITE);
    else if (section->part == PART_PROPOSAL)
        add_proposal(document, text, brief);
    else
        add_body(document, NULL, section->style, text);
    add_remainder(document, source, whole - MIN(whole, offset + end));
    buf_free(&piece);
    return ok;
}

static bool add_section(struct document *document, const struct transcript_source *source,
                        const struct section *section, struct error *err)
{
    const struct step *step = source->step;
    bool belongs_to_call = section->part == PART_INPUT || section->part == PART_RESULT;
    bool has_text = step->part_sizes[section->part] > source->page * TRANSCRIPT_PAGE_SIZE;

    if (!has_text && !(belongs_to_call && step->tool && source->page == 0))
        return true;
    if (source->form != TRANSCRIPT_BRIEF)
        document_gap(document);
    if (section->part == PART_RESULT)
        add_result_title(document, source);
    else
        add_title(document, section->title, section->part == PART_INPUT ? step->tool : NULL,
                  STYLE_STRONG);
    if (section->part == PART_INPUT && step->command && source->page == 0 &&
        !holds_patch(bytes_of(step->command))) {
        add_excerpt(document, source,
                    (struct paragraph){"$ ", STYLE_MUTED, STYLE_STRONG, bytes_of(step->command)},
                    section->brief_size, section->brief_lines);
        if (source->form == TRANSCRIPT_BRIEF)
            return true;
    }
    return add_part(document, source, section, err);
}

/* The first step's prompt usually is the task, which then need not be said twice. */
static void add_task(struct document *document, const struct transcript_source *source)
{
    const char *task = source->trajectory->about.task;

    if (!task || source->step->number != 1 || source->step->part_sizes[PART_PROMPT] > 0)
        return;
    add_title(document, "task", NULL, STYLE_PLAIN);
    add_excerpt(document, source, (struct paragraph){.text = bytes_of(task)}, BRIEF_TASK_SIZE,
                BRIEF_TASK_LINES);
}

bool transcript_add(struct document *document, const struct transcript_source *source,
                    struct error *err)
{
    if (source->form != TRANSCRIPT_RAW && source->page == 0) {
        add_task(document, source);
        if (source->step->flags & STEP_INFERRED)
            document_printf(document, STYLE_WARNING, "No transcript: inferred from events.");
        if (source->step->agent)
            add_title(document, "subagent", source->step->agent, STYLE_PLAIN);
    }
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        if (is_shown(&sections[i], source) && !add_section(document, source, &sections[i], err))
            return false;
    }
    if (document->paragraphs.count == 0)
        document_printf(document, STYLE_MUTED, "The source holds no text for this step.");
    return true;
}
