#include "core/replay/agreement.h"

#include <ctype.h>
#include <string.h>

#include "core/base/map.h"
#include "core/base/strings.h"

/* If a result starts so, the output lies between the next `opening` and the next `closing`. */
static const struct wrapper {
    const char *start;
    const char *opening;
    const char *closing; /* may be missing */
} wrappers[] = {
    {"Exit code ", "\n", NULL},                            /* Claude Code */
    {"Exit code: ", "\nOutput:", NULL},                    /* Codex */
    {"Chunk ID: ", "\nOutput:", NULL},                     /* Codex */
    {"Wall time: ", "\nOutput:", NULL},                    /* Codex */
    {"Command: ", "\nOutput: ", "\nError: "},              /* Gemini CLI */
    {"Output: ", "Output: ", "\nExit Code: "},             /* Gemini CLI */
    {"<returncode>", "<output>", "</output>"},             /* mini-swe-agent */
    {"Here's the result of running `cat -n`", "\n", NULL}, /* str_replace_editor */
};

/* What harnesses add after the output. */
static const char *const *const trailers =
    NAMES("<system-reminder>", "\nShell cwd was reset to ",
          "\nProcess Group PGID: ", "[The command completed with exit code",
          "[Current working directory: ");

/* And what they say in place of none. */
static const char *const *const silences =
    NAMES("(Bash completed with no output)", "(no output)", "(No content)", "(empty)",
          "Your command ran successfully and did not produce any output.");

/* A result that holds one of these is a part of the output, or a screen with prompts on it. */
static const char *const *const excerpt_marks =
    NAMES("<response clipped>", "<elided_chars>", " lines truncated] ...",
          " tokens truncated\u2026", "[... Observation truncated due to length ...]",
          "<START_TOOL_OUTPUT>", "New Terminal Output:", "Current Terminal Screen:");

static struct bytes after(struct bytes text, size_t size)
{
    return (struct bytes){text.data + size, text.size - size};
}

static struct bytes before(struct bytes text, const char *mark)
{
    const char *found = mark ? memmem(text.data, text.size, mark, strlen(mark)) : NULL;

    return (struct bytes){text.data, found ? (size_t)(found - text.data) : text.size};
}

static bool is_excerpt(struct bytes text)
{
    for (const char *const *mark = excerpt_marks; *mark; mark++) {
        if (before(text, *mark).size < text.size)
            return true;
    }
    return false;
}

static struct bytes unwrap(struct bytes text)
{
    for (const struct wrapper *wrapper = wrappers; wrapper < wrappers + COUNT_OF(wrappers);
         wrapper++) {
        if (bytes_start_with(text, wrapper->start)) {
            size_t head = before(text, wrapper->opening).size + strlen(wrapper->opening);

            text = before(after(text, MIN(head, text.size)), wrapper->closing);
            break;
        }
    }
    for (const char *const *trailer = trailers; *trailer; trailer++)
        text = before(text, *trailer);
    for (const char *const *silence = silences; *silence; silence++) {
        if (bytes_start_with(text, *silence))
            return after(text, strlen(*silence));
    }
    return text;
}

/* Drops a start such as "   12\t" or "   12→". */
static struct bytes unnumbered(struct bytes line)
{
    size_t at = 0;

    while (at < line.size && (line.data[at] == ' ' || isdigit((unsigned char)line.data[at])))
        at++;
    for (const char *const *mark = NAMES("\t", "\u2192"); at > 0 && *mark; mark++) {
        if (isdigit((unsigned char)line.data[at - 1]) && bytes_start_with(after(line, at), *mark))
            return after(line, at + strlen(*mark));
    }
    return line;
}

/* Of the line's words in order; 0 if it has none. */
static uint64_t line_digest(struct bytes line)
{
    uint64_t digest = 0;

    for (size_t start = 0, end; start < line.size; start = end + 1) {
        for (end = start; end < line.size && !isspace((unsigned char)line.data[end]);)
            end++;
        if (end > start) {
            uint64_t pair[] = {digest, map_hash(line.data + start, end - start)};

            digest = map_hash(pair, sizeof pair);
        }
    }
    return digest;
}

/* A sum, so that the order of lines does not count. */
static uint64_t text_digest(struct bytes text, bool is_numbered)
{
    uint64_t sum = 0;

    while (text.size > 0) {
        struct bytes line = before(text, "\n");

        sum += line_digest(is_numbered ? unnumbered(line) : line);
        text = after(text, MIN(line.size + 1, text.size));
    }
    return sum;
}

enum agreement output_agreement(const struct action *action, struct bytes recorded,
                                struct bytes replayed)
{
    bool is_read = action->deed == DEED_READ;

    if (!recorded.data || !replayed.data || action->in_background ||
        (action->deed != DEED_RUN && !is_read))
        return NOT_COMPARED;

    uint64_t ours = text_digest(replayed, false);
    if (ours == text_digest(recorded, false) || ours == text_digest(unwrap(recorded), is_read))
        return AGREES;
    return is_excerpt(recorded) ? NOT_COMPARED : DIFFERS;
}

enum agreement status_agreement(const struct action *action, const struct step_result *recorded,
                                const struct step_result *replayed)
{
    if (recorded->has_exit_code && replayed->has_exit_code)
        return recorded->exit_code == replayed->exit_code ? AGREES : DIFFERS;
    if (recorded->status == STEP_NO_RESULT || replayed->status == STEP_NO_RESULT)
        return NOT_COMPARED;
    if (action->hides_failure && recorded->status == STEP_SUCCEEDED && !recorded->has_exit_code)
        return NOT_COMPARED;
    return recorded->status == replayed->status ? AGREES : DIFFERS;
}
