#include <string.h>

#include "bpf/sandbox/sandbox.h"
#include "tui/cli/output.h"
#include "tui/cli/table.h"
#include "tui/commands/commands.h"
#include "tui/doctor/examination.h"
#include "tui/doctor/trials.h"

enum standing {
    WORKS,
    FAILS,
    ABSENT, /* and recording does without it */
    UNTRIED,
};

static const char *const standing_names[] = {"works", "fails", "absent", "untried"};

struct check {
    const char *name;
    enum standing standing;
    const char *advice; /* why it does not work, and the fix */
};

struct checks {
    struct check items[EVENT_KIND_END + 2];
    size_t count;
    struct check denials[3]; /* recording does without any of them */
    struct arena arena;
};

static struct check check_kind(const struct examination *examination, enum event_kind kind,
                               struct arena *arena)
{
    const struct trial_result *result = &examination->results[kind];
    const char *name = event_kind_name(kind);

    if (result->obstacle)
        return (struct check){name, UNTRIED,
                              arena_printf(arena, "its operation cannot be done here (%s)",
                                           strerror(result->obstacle))};
    if (result->seen)
        return (struct check){name, WORKS, NULL};
    return (struct check){name, FAILS,
                          "it was done and not seen: do not trust the absence of such events on "
                          "this kernel, and report this with the output of `uname -a`"};
}

static struct check check_denial(const char *name, const struct error *fault)
{
    return (struct check){name, *fault->text ? ABSENT : WORKS, *fault->text ? fault->text : NULL};
}

static void list_checks(struct checks *checks, const struct examination *examination)
{
    const char *capture = examination->capture_fault.text;
    const char *cgroup = examination->cgroup_fault.text;
    struct check *next = checks->items;

    *next++ = (struct check){"probes", *capture ? FAILS : WORKS, *capture ? capture : NULL};
    *next++ = (struct check){
        "cgroup", *cgroup ? ABSENT : WORKS,
        *cgroup ? arena_printf(&checks->arena, "recording needs none; %s", cgroup) : NULL};
    for (enum event_kind kind = EVENT_EXEC; !*capture && kind < EVENT_KIND_END; kind++) {
        if (trials[kind].act)
            *next++ = check_kind(examination, kind, &checks->arena);
    }
    checks->denials[0] = check_denial("deny by lsm", &examination->denials.lsm);
    checks->denials[1] = check_denial("deny by masks", &examination->denials.masks);
    checks->denials[2] = check_denial("deny sockets", &examination->denials.sockets);
    checks->count = (size_t)(next - checks->items);
}

static bool all_is_well(const struct checks *checks)
{
    for (size_t i = 0; i < checks->count; i++) {
        if (checks->items[i].standing == FAILS)
            return false;
    }
    return true;
}

/* The first kind is `none`. */
static json_t *sandboxes_as_json(void)
{
    json_t *list = json_array();

    for (size_t i = 1; sandbox_kind_at(i); i++) {
        struct error lack;
        bool installed = sandbox_is_available(sandbox_kind_at(i), &lack);
        json_t *sandbox = json_object();

        json_put(&sandbox, "name", json_of_text(sandbox_kind_at(i)->name));
        json_put(&sandbox, "installed", json_boolean(installed));
        json_put(&sandbox, "advice", json_of_text(installed ? NULL : lack.text));
        json_push(&list, sandbox);
    }
    return list;
}

static void add_sandbox_rows(struct table *table)
{
    for (size_t i = 1; sandbox_kind_at(i); i++) {
        const struct sandbox_kind *kind = sandbox_kind_at(i);
        struct error lack;

        table_cell(table, "sandbox %s", kind->name);
        if (sandbox_is_available(kind, &lack))
            table_cell(table, "installed: %s", kind->summary);
        else
            table_cell(table, "%s: %s", standing_names[ABSENT], lack.text);
    }
}

static json_t *checks_as_json(const struct check *checks, size_t count)
{
    json_t *list = json_array();

    for (size_t i = 0; i < count; i++) {
        json_t *check = json_object();

        json_put(&check, "name", json_of_text(checks[i].name));
        json_put(&check, "status", json_of_text(standing_names[checks[i].standing]));
        json_put(&check, "advice", json_of_text(checks[i].advice));
        json_push(&list, check);
    }
    return list;
}

static bool print_as_json(const struct checks *checks, struct error *err)
{
    json_t *report = json_object();

    json_put(&report, "ok", json_boolean(all_is_well(checks)));
    json_put(&report, "checks", checks_as_json(checks->items, checks->count));
    json_put(&report, "denials", checks_as_json(checks->denials, COUNT_OF(checks->denials)));
    json_put(&report, "sandboxes", sandboxes_as_json());
    return print_json(report, err);
}

static void add_rows(struct table *table, const struct check *checks, size_t count)
{
    for (const struct check *check = checks; check < checks + count; check++) {
        table_cell(table, "%s", check->name);
        table_cell(table, "%s%s%s", standing_names[check->standing], check->advice ? ": " : "",
                   check->advice ? check->advice : "");
    }
}

static bool print_as_table(const struct checks *checks, struct error *err)
{
    struct table table = {0};

    table_column(&table, "check", ALIGN_LEFT);
    table_column(&table, "status", ALIGN_LEFT);
    add_rows(&table, checks->items, checks->count);
    add_rows(&table, checks->denials, COUNT_OF(checks->denials));
    add_sandbox_rows(&table);

    bool ok = table_print(&table, err);

    table_free(&table);
    return ok;
}

static int run(const struct invocation *call)
{
    struct examination examination;
    struct checks checks = {0};
    struct error err;

    examine(&examination);
    list_checks(&checks, &examination);

    bool ok = (!checks.arena.failed || fail_memory(&err)) &&
              (flag_given(call, "json") ? print_as_json : print_as_table)(&checks, &err);

    arena_free(&checks.arena);
    if (!ok)
        return report_failure(&err);
    return all_is_well(&checks) ? EXIT_DONE : EXIT_FAILED;
}

const struct command doctor_command = {
    .name = "doctor",
    .summary = "try each probe with a marked operation, and say what works here",
    .examples = "sudo sysalibi doctor\n"
                "sudo sysalibi doctor --json | jq '.checks[] | select(.status != \"works\")'\n",
    .prints_data = true,
    .run = run,
};
