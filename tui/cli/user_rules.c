#include "tui/cli/user_rules.h"

#include <unistd.h>

#include "core/base/files.h"
#include "core/base/strings.h"
#include "core/monitors/rules.h"
#include "tui/cli/output.h"

#define FILE_LIMIT MIB

bool takes_rules(const struct command *command)
{
    for (const struct flag *flag = command->flags; flag && flag->name; flag++) {
        if (text_equal(flag->name, "rules"))
            return true;
    }
    return false;
}

static bool read_rule_file(const char *path, struct arena *arena, struct rule_file *file,
                           struct error *err)
{
    size_t size;
    const char *text = file_read(path, FILE_LIMIT, arena, &size);

    if (!text)
        return fail_errno(err, "cannot read the rules in %s", path);
    *file = (struct rule_file){path, {text, size}};
    return size <= FILE_LIMIT || fail(err, "%s is over 1 MiB, the limit for rules", path);
}

/* Those of --rules or else the user's usual one, if it exists. NULL when memory runs out. */
static const char **chosen_paths(const struct invocation *call, struct arena *arena, size_t *count)
{
    const char **paths = flag_values(call, "rules", arena, count);
    struct buf usual = {0};

    if (paths && *count == 0 && xdg_path(&usual, "XDG_CONFIG_HOME", ".config", "user.rules") &&
        access(buf_text(&usual), F_OK) == 0)
        paths[(*count)++] = arena_text(arena, buf_text(&usual));

    bool failed = usual.failed || arena->failed;
    buf_free(&usual);
    return failed ? NULL : paths;
}

/* Leaves `rules` alone if the user has none. */
static bool read_rules(const struct invocation *call, struct arena *arena, struct rules **rules,
                       struct error *err)
{
    size_t count;
    const char **paths = chosen_paths(call, arena, &count);
    struct rule_file *files = paths ? arena_alloc(arena, count + 1, sizeof(*files)) : NULL;

    if (!files)
        return fail_memory(err);
    files[0] = rules_default_file();
    for (size_t i = 0; i < count; i++) {
        if (!read_rule_file(paths[i], arena, &files[i + 1], err))
            return false;
    }
    return count == 0 || (*rules = rules_parse_files(files, count + 1, err));
}

int run_with_rules(const struct invocation *call)
{
    struct arena arena = {0};
    struct rules *rules = NULL;
    struct error err;
    bool ok = read_rules(call, &arena, &rules, &err);

    arena_free(&arena);
    if (!ok)
        return report_failure(&err);
    rules_enforce(rules);

    int status = call->command->run(call);
    rules_enforce(NULL);
    rules_free(rules);
    return status;
}

bool print_default_rules(struct error *err)
{
    struct bytes rules = rules_default_file().text;
    struct buf text = {0};

    buf_add(&text, rules.data, rules.size);
    return print_and_free(&text, err);
}
