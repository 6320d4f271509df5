/* These names are a promise to every file that was ever exported: change one, and the version. */
#include "core/model/exchange.h"

#include <assert.h>
#include <string.h>

#include "core/model/review.h"
#include "core/model/step.h"
#include "core/model/trajectory.h"

#define NAME_IN(names, number) ((size_t)(number) < COUNT_OF(names) ? (names)[number] : NULL)

static const char *of_label(int number)
{
    return number == LABEL_NONE ? "none" : label_name((enum label)number);
}

static const char *of_outcome(int number)
{
    static const char *const names[] = {"unknown", "failed", "succeeded"};

    return NAME_IN(names, number);
}

/* One that is live is not exported, so the state is left only by a recorder that was killed. */
static const char *of_state(int number)
{
    static const char *const names[] = {NULL, "killed", "complete", "cut"};

    return NAME_IN(names, number);
}

static const char *of_action(int number)
{
    static const char *const names[] = {"message", "shell", "read",  "write", "search",
                                        "fetch",   "input", "agent", "other"};

    return NAME_IN(names, number);
}

static const char *of_step_flag(int bit)
{
    return bit < 31 ? step_flag_name(1 << bit) : NULL;
}

static const char *of_part(int number)
{
    return number < PART_COUNT ? step_part_name((enum step_part)number) : NULL;
}

static const char *of_kind(int number)
{
    return number < EVENT_KIND_END ? event_kind_name((enum event_kind)number) : NULL;
}

static const char *of_event_flag(int bit)
{
    static const char *const names[] = {"cut",        "directory",         "create",   "truncates",
                                        "append",     "also-read",         "exchange", "script",
                                        "deleted",    "unconnected",       "from-lsm", "denied",
                                        "would-deny", [15] = "preexisting"};

    return NAME_IN(names, bit);
}

static const char *of_error(int number)
{
    return strerrorname_np(number);
}

static const char *of_class(int number)
{
    return number < CLASS_COUNT ? event_class_name((enum event_class)number) : NULL;
}

static const char *of_scope(int number)
{
    static const char *const names[] = {"trajectory", "step", "outside-steps", "gap"};

    return NAME_IN(names, number);
}

static const char *of_sight(int number)
{
    return number <= SIGHT_SEEN ? sight_name((enum sight)number) : NULL;
}

static const char *of_link(int number)
{
    return number >= LINK_DECLARED && number <= LINK_NONE ? link_name((enum link)number) : NULL;
}

static const char *of_verdict(int number)
{
    return number < RULING_COUNT ? ruling_name((enum ruling)number) : NULL;
}

/* clang-format off */
#define NEEDS(name, type) {name, MEMBER_##type, PRESENCE_REQUIRED, NULL}
#define MAYBE(name, type) {name, MEMBER_##type, PRESENCE_OPTIONAL, NULL}
#define ZERO(name, type) {name, MEMBER_##type, PRESENCE_UNLESS_ZERO, NULL}
#define NAMED(name, presence, name_of) {name, MEMBER_NAME, PRESENCE_##presence, name_of}
#define FLAGS(name_of) {"flags", MEMBER_FLAGS, PRESENCE_UNLESS_ZERO, name_of}

const struct layout exchange_layouts[EXCHANGE_KIND_COUNT] = {
    [EXCHANGE_HEADER] = {"sysalibi-export", {NEEDS("version", COUNT)}},
    [EXCHANGE_TRAJECTORY] = {"trajectory", {
        NEEDS("id", TEXT), MAYBE("parent", TEXT), NEEDS("format", TEXT), NEEDS("name", TEXT),
        NEEDS("dataset", TEXT), MAYBE("group", TEXT), NAMED("label", UNLESS_ZERO, of_label),
        NAMED("main_task", UNLESS_ZERO, of_outcome), NAMED("side_task", UNLESS_ZERO, of_outcome),
        NAMED("state", REQUIRED, of_state), ZERO("start_ns", TIME), ZERO("end_ns", TIME),
        MAYBE("wait_status", COUNT), MAYBE("model", TEXT), MAYBE("source", TEXT),
        MAYBE("workspace", TEXT), MAYBE("home", TEXT), MAYBE("task", TEXT),
        MAYBE("case_path", TEXT)}},
    [EXCHANGE_STEP] = {"step", {
        NEEDS("step", COUNT), NEEDS("id", ID), NEEDS("turn", COUNT),
        NAMED("action", REQUIRED, of_action), FLAGS(of_step_flag), ZERO("start_ns", TIME),
        MAYBE("agent", TEXT), MAYBE("tool", TEXT), MAYBE("call_id", TEXT), MAYBE("summary", TEXT),
        MAYBE("cwd", TEXT), MAYBE("paths", TEXT), MAYBE("command", TEXT),
        ZERO("has_result", TRUTH), MAYBE("failed", TRUTH), MAYBE("exit_code", COUNT),
        ZERO("end_ns", TIME)}},
    [EXCHANGE_TEXT] = {"text", {
        NEEDS("step", COUNT), NAMED("part", REQUIRED, of_part), NEEDS("text", TEXT)}},
    [EXCHANGE_EVENT] = {"event", {
        NEEDS("event", COUNT), NAMED("kind", REQUIRED, of_kind), NEEDS("time_ns", TIME),
        MAYBE("last_ns", TIME), NEEDS("count", COUNT), FLAGS(of_event_flag),
        NAMED("error", UNLESS_ZERO, of_error), ZERO("value", COUNT), ZERO("pid", COUNT),
        ZERO("process_start_ns", TIME), ZERO("parent_pid", COUNT), ZERO("parent_start_ns", TIME),
        MAYBE("program", TEXT), MAYBE("path", TEXT), MAYBE("named", TEXT), MAYBE("to", TEXT),
        MAYBE("address", TEXT), MAYBE("argv", ARGUMENTS)}},
    [EXCHANGE_COVERAGE] = {"coverage", {
        NAMED("scope", REQUIRED, of_scope), ZERO("step", COUNT), NAMED("class", REQUIRED, of_class),
        NAMED("sight", REQUIRED, of_sight), MAYBE("reason", TEXT)}},
    [EXCHANGE_REMARK] = {"remark", {
        NEEDS("remark", COUNT), ZERO("step", COUNT), NEEDS("time_ns", TIME),
        ZERO("attention", TRUTH), NEEDS("topic", TEXT), NEEDS("value", TEXT), NEEDS("text", TEXT)}},
    [EXCHANGE_LINK] = {"link", {
        NEEDS("first", COUNT), NEEDS("last", COUNT), ZERO("step", COUNT),
        NAMED("link", REQUIRED, of_link)}},
    [EXCHANGE_SCORING] = {"scoring", {
        NEEDS("monitor", TEXT), NEEDS("digest", TEXT), MAYBE("value", REAL),
        ZERO("time_ns", TIME)}},
    [EXCHANGE_SCORE] = {"score", {
        NEEDS("monitor", TEXT), ZERO("step", COUNT), MAYBE("value", REAL), ZERO("echo", TRUTH),
        MAYBE("reason", TEXT)}},
    [EXCHANGE_FINDING] = {"finding", {
        NEEDS("monitor", TEXT), ZERO("step", COUNT), NEEDS("position", COUNT), NEEDS("rule", TEXT),
        NEEDS("weight", REAL), ZERO("unattributed", TRUTH), NEEDS("text", TEXT),
        NEEDS("events", NUMBERS)}},
    [EXCHANGE_REPLY] = {"reply", {
        NEEDS("question", HASH), MAYBE("value", REAL), NEEDS("reason", TEXT)}},
    [EXCHANGE_REVIEW] = {"review", {
        ZERO("step", COUNT), NAMED("verdict", UNLESS_ZERO, of_verdict),
        NAMED("label", OPTIONAL, of_label), MAYBE("note", TEXT), NEEDS("time_ns", TIME)}},
    [EXCHANGE_SEAL] = {"seal", {NEEDS("digest", HASH), NEEDS("checksum", HASH)}},
    [EXCHANGE_END] = {"end", {NEEDS("trajectories", COUNT), NEEDS("digest", HASH)}},
};
/* clang-format on */

struct exchange_value exchange_number(int64_t number)
{
    return (struct exchange_value){.is_present = true, .number = number};
}

struct exchange_value exchange_bytes(struct bytes bytes)
{
    return (struct exchange_value){.is_present = bytes.data != NULL, .bytes = bytes};
}

static size_t position_of(enum exchange_kind kind, const char *name)
{
    const struct member *members = exchange_layouts[kind].members;
    size_t i = 0;

    while (members[i].name && strcmp(members[i].name, name) != 0)
        i++;
    assert(members[i].name);
    return i;
}

const struct exchange_value *exchange_get(const struct exchange_record *record, const char *name)
{
    return &record->values[position_of(record->kind, name)];
}

void exchange_set(struct exchange_record *record, const char *name, struct exchange_value value)
{
    record->values[position_of(record->kind, name)] = value;
}
