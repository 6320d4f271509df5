#include "tui/record/sandbox_flags.h"

static const char *const confining_flags[] = {"home", "share", "share-read-only", "network"};

static int report_unknown(const struct invocation *call, const char *name)
{
    struct buf names = {0};

    for (size_t i = 0; sandbox_kind_at(i); i++)
        buf_printf(&names, "%s%s", i ? ", " : "", sandbox_kind_at(i)->name);

    int status =
        report_usage(call, "there is no sandbox '%s': use one of %s", name, buf_text(&names));

    buf_free(&names);
    return status;
}

static bool read_shares(struct sandbox_plan *plan, const struct invocation *call,
                        struct arena *arena)
{
    size_t writable_count = 0, read_only_count = 0;
    const char **writable = flag_values(call, "share", arena, &writable_count);
    const char **read_only = flag_values(call, "share-read-only", arena, &read_only_count);
    struct share *shares = arena_alloc(arena, writable_count + read_only_count + 1, sizeof *shares);

    if (!writable || !read_only || !shares)
        return false;
    plan->shares = shares;
    for (size_t i = 0; i < writable_count; i++)
        shares[plan->share_count++] = (struct share){.path = writable[i], .writable = true};
    for (size_t i = 0; i < read_only_count; i++)
        shares[plan->share_count++] = (struct share){.path = read_only[i]};
    return true;
}

int sandbox_flags_read(struct sandbox_plan *plan, const struct invocation *call,
                       struct arena *arena)
{
    const char *name = flag_value(call, "sandbox");
    size_t option_count;
    struct error err;

    *plan = (struct sandbox_plan){
        .kind = name ? sandbox_kind_named(name) : sandbox_kind_at(0),
        .workspace = flag_value(call, "workspace"),
        .home = flag_value(call, "home"),
        .network = flag_given(call, "network"),
    };
    if (!plan->kind)
        return report_unknown(call, name);
    for (size_t i = 0; !plan->kind->prepare && i < COUNT_OF(confining_flags); i++) {
        if (flag_given(call, confining_flags[i]))
            return report_usage(call, "--%s needs a --sandbox", confining_flags[i]);
    }
    plan->options = flag_values(call, "sandbox-option", arena, &option_count);
    if (!plan->options || !read_shares(plan, call, arena))
        return report_failure(&(struct error){"out of memory"});
    return sandbox_check_options(plan, &err) ? EXIT_DONE : report_usage(call, "%s", err.text);
}
