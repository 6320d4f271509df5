#include "importers/format.h"

#include "core/base/strings.h"
#include "importers/json/records.h"
#include "importers/runs/run.h"

/* The most particular come first. */
const struct format *const formats[] = {
    &exchange_format,
    &inspect_format,
    &claude_code_format,
    &codex_format,
    &gemini_cli_format,
    &control_tower_format,
    &atif_format,
    &swe_agent_format,
    &mini_swe_agent_format,
    &openhands_format,
    &agentdojo_format,
    &shade_arena_format,
    &otel_genai_format,
    &tetragon_format,
    &tracee_format,
    &falco_format,
    &gvisor_format,
    &auditd_format,
    &strace_format,
    &anthropic_messages_format,
    &openai_chat_format,
    &score_table_format,
    NULL,
};

const struct format *format_named(const char *name)
{
    for (const struct format *const *format = formats; *format; format++)
        if (text_equal((*format)->name, name))
            return *format;
    return NULL;
}

static bool shows_format(const struct node *record, const void *context)
{
    const struct format *format = context;

    return format->layout ? layout_fits(format->layout, record) : format->record_shows(record);
}

static bool recognises(const struct format *format, struct bytes head)
{
    return format->recognises ? format->recognises(head) : records_any(head, shows_format, format);
}

const struct format *format_recognising(struct bytes head)
{
    for (const struct format *const *format = formats; *format; format++)
        if (recognises(*format, head))
            return *format;
    return NULL;
}

void format_list(struct buf *out)
{
    for (const struct format *const *format = formats; *format; format++)
        buf_printf(out, "%s%s (%s)", format == formats ? "" : ", ", (*format)->name,
                   (*format)->summary);
}
