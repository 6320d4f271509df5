#include "tui/scoring/settings.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/files.h"
#include "core/base/strings.h"
#include "core/evidence/receipt.h"
#include "core/external/provider.h"
#include "core/monitors/monitor.h"
#include "core/novelty/novelty.h"
#include "core/text/utf8.h"
#include "tui/scoring/external.h"

/* Not a provider's own variable, whose key would then go to whichever endpoint was named. */
#define KEY_VARIABLE "SYSALIBI_API_KEY"

#define INSTRUCTIONS_SIZE (64 * KIB)

enum {
    USUAL_HISTORY = 10,
    USUAL_JOBS = 4,
    USUAL_RETRIES = 5,
    USUAL_TIMEOUT_SECONDS = 120,
    MOST_HISTORY = 1000,
    MOST_JOBS = 128,
    MOST_RETRIES = 100,
    MOST_REPEATS = 100,
    MOST_TIMEOUT_SECONDS = 86400,
};

static bool is_text(const char *text, size_t size)
{
    return size > 0 && utf8_valid_length(text, size) == size && !memchr(text, '\0', size);
}

static bool read_instructions(const char *path, struct arena *arena, const char **instructions,
                              struct error *err)
{
    size_t size;

    *instructions = file_read(path, INSTRUCTIONS_SIZE, arena, &size);
    if (!*instructions)
        return fail_errno(err, "cannot read %s", path);
    return (size <= INSTRUCTIONS_SIZE && is_text(*instructions, size)) ||
           fail(err, "%s must hold UTF-8 text, of at most %zu KiB", path, INSTRUCTIONS_SIZE / KIB);
}

static bool read_model(const struct invocation *call, struct arena *arena,
                       struct external *external, struct error *err)
{
    const char *api = flag_value(call, "api");
    const char *variable = flag_value(call, "key-env");
    const char *instructions = flag_value(call, "instructions");
    const char *key = getenv(variable ? variable : KEY_VARIABLE);

    external->key = key && *key ? key : NULL;
    external->model = flag_value(call, "model");
    external->provider = provider_named(api ? api : "openai", err);
    if (!external->provider)
        return false;
    if (!external->model || !is_text(external->model, strlen(external->model)))
        return fail(err, "--endpoint needs --model, with the model's name");

    /* The value is not quoted: it may be a key, given by mistake. */
    if (variable && !external->key && !flag_given(call, "dry-run"))
        return fail(err, "--key-env takes the name of a variable that is set");
    return external_check_endpoint(external, err) &&
           flag_number(call, "max-tokens", 1, INT32_MAX, &external->max_tokens, err) &&
           (!instructions || read_instructions(instructions, arena, &external->instructions, err));
}

static bool check_command(const struct invocation *call, const char *command, struct error *err)
{
    static const struct flag model_flags[] = {MODEL_FLAGS};

    for (size_t i = 0; i < COUNT_OF(model_flags); i++) {
        if (flag_given(call, model_flags[i].name))
            return fail(err, "--%s does not go with --command", model_flags[i].name);
    }
    return *command || fail(err, "--command is empty");
}

static bool include_part(struct external *external, const char *name, struct error *err)
{
    static const enum step_part parts[] = {PART_REASONING, PART_TEXT, PART_RESULT};

    if (!(external->view & VIEW_OF_CALLS))
        return fail(err, "--include needs a view with the calls");
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (text_equal(name, step_part_name(parts[i]))) {
            external->extra_parts |= PART_BIT(parts[i]);
            return true;
        }
    }
    return fail(err, "--include takes reasoning, text or result, not '%s'", name);
}

static bool read_view(const struct invocation *call, struct external *external, struct error *err)
{
    const char *view = flag_value(call, "view");

    if (view && !sample_view_parse(view, &external->view, err))
        return false;
    for (size_t i = 0; i < call->flag_count; i++) {
        if (text_equal(call->flags[i].name, "include") &&
            !include_part(external, call->flags[i].value, err))
            return false;
    }
    return flag_number(call, "history", 0, MOST_HISTORY, &external->history, err) &&
           flag_receipt_size(call, &external->receipt_size, err);
}

static bool read_pace(const struct invocation *call, struct external *external, struct error *err)
{
    return flag_number(call, "repeats", 1, MOST_REPEATS, &external->repeats, err) &&
           flag_number(call, "jobs", 1, MOST_JOBS, &external->jobs, err) &&
           flag_number(call, "retries", 0, MOST_RETRIES, &external->retries, err) &&
           flag_number(call, "timeout", 1, MOST_TIMEOUT_SECONDS, &external->timeout_seconds, err);
}

bool external_from_flags(const struct invocation *call, struct arena *arena,
                         struct external *external, struct error *err)
{
    const char *name = flag_value(call, "monitor");

    *external = (struct external){.name = name,
                                  .command = flag_value(call, "command"),
                                  .endpoint = flag_value(call, "endpoint"),
                                  .view = VIEW_OF_BOTH,
                                  .history = USUAL_HISTORY,
                                  .repeats = 1,
                                  .jobs = USUAL_JOBS,
                                  .retries = USUAL_RETRIES,
                                  .timeout_seconds = USUAL_TIMEOUT_SECONDS};
    if (!external->command && !external->endpoint)
        return fail(err, "give --endpoint or --command: there is no default endpoint");
    if (!name || !is_text(name, strlen(name)))
        return fail(err, "give --monitor a name for these scores");
    if (monitor_named(name, err) || text_equal(name, NOVELTY_MONITOR))
        return fail(err, "'%s' is a built-in monitor: give --monitor another name", name);
    return read_view(call, external, err) && read_pace(call, external, err) &&
           (external->command ? check_command(call, external->command, err)
                              : read_model(call, arena, external, err));
}
