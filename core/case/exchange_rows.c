#include "core/case/exchange_rows.h"

#include <endian.h>
#include <string.h>

#include "core/base/strings.h"
#include "core/case/merge.h"
#include "core/case/opinions.h"
#include "core/case/stamps.h"

_Static_assert(OUTSIDE_THE_STEPS == 2147483647, "as in the statements for coverage");
_Static_assert(STEP_SUCCEEDED == 1 && STEP_FAILED == 2, "as in those for steps");

#define MONITOR_KEY MONITOR_NAMED("?2")
#define OF_MONITORS " JOIN monitor ON key = monitor WHERE trajectory = ?1 ORDER BY monitor"

const struct exchange_statements exchange_statements[EXCHANGE_KIND_COUNT] = {
    [EXCHANGE_TRAJECTORY] =
        {"SELECT id, parent_id, format, name, dataset, task_group, label, main_task, side_task,"
         " state, start_ns, end_ns, exit_status, model, source, workspace, home, task,"
         " (SELECT value FROM setting s WHERE s.name = 'case-path:' || id)"
         " FROM trajectory WHERE key = ?1",
         "INSERT INTO trajectory (key, id, parent_id, format, name, dataset, task_group, label,"
         " main_task, side_task, state, start_ns, end_ns, exit_status, model, source, workspace,"
         " home, task, writer) VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?, " WRITER_OF(
             "?11") ")"},
    [EXCHANGE_STEP] =
        {"SELECT number, id, turn, action, flags, start_ns, agent, tool, call_id, summary, cwd,"
         " paths, command, end_seal IS NOT NULL, nullif(status, 0) - 1, exit_code, end_ns"
         " FROM step WHERE trajectory = ?1 ORDER BY number",
         "INSERT INTO step (trajectory, number, id, turn, action, flags, start_ns, agent, tool,"
         " call_id, summary, cwd, paths, command, end_seal, status, exit_code, end_ns, revision,"
         " call_seal) VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?, iif(?, x'', NULL), coalesce(? + 1, 0),"
         " ?, ?, ?2, x'')"},
    [EXCHANGE_COVERAGE] =
        {"SELECT CASE WHEN step < 0 THEN 3 WHEN step = 2147483647 THEN 2 ELSE step > 0 END,"
         " CASE WHEN step < 0 THEN -1 - step WHEN step = 2147483647 THEN 0 ELSE step END,"
         " class, sight, reason FROM coverage WHERE trajectory = ?1 ORDER BY step, class",
         "INSERT INTO coverage VALUES (?1, CASE ?2 WHEN 3 THEN -1 - ?3 WHEN 2 THEN 2147483647"
         " ELSE ?3 END, ?4, ?5, ?6)"},
    [EXCHANGE_REMARK] = {"SELECT number, step, time_ns, attention, topic, value, text FROM remark"
                         " WHERE trajectory = ?1 ORDER BY number",
                         "INSERT INTO remark VALUES (?,?,?,?,?,?,?,?)"},
    [EXCHANGE_LINK] = {"SELECT first, last, step, link FROM link WHERE trajectory = ?1"
                       " ORDER BY first",
                       "INSERT INTO link VALUES (?,?,?,?,?)"},
    [EXCHANGE_SCORING] = {"SELECT name, digest, value, " SCORING_STAMP " FROM scoring" OF_MONITORS,
                          "INSERT INTO scoring VALUES (?1, " MONITOR_KEY ", ?3, ?4)"},
    [EXCHANGE_SCORE] = {"SELECT name, step, value, echo, reason FROM score" OF_MONITORS ", step",
                        "INSERT INTO score VALUES (?1, " MONITOR_KEY ", ?3, ?4, ?5, ?6)"},
    [EXCHANGE_FINDING] = {"SELECT name, step, position, rule, weight, unattributed, text, events"
                          " FROM finding" OF_MONITORS ", step, position",
                          "INSERT INTO finding VALUES (?1, ?3, " MONITOR_KEY
                          ", ?4, ?5, ?6, ?7, ?8, ?9)"},
    [EXCHANGE_REPLY] = {"SELECT question, value, reason FROM reply WHERE trajectory = ?1"
                        " ORDER BY question",
                        "INSERT INTO reply VALUES (?,?,?,?)"},
    [EXCHANGE_REVIEW] = {"SELECT step, verdict, label, note, time_ns FROM review"
                         " WHERE trajectory = ?1 ORDER BY step",
                         "INSERT INTO review VALUES (?,?,?,?,?,?)"},
};

void exchange_read_row(struct query *row, struct exchange_record *record)
{
    const struct member *members = exchange_layouts[record->kind].members;

    for (size_t i = 0; members[i].name; i++) {
        struct exchange_value *value = &record->values[i];

        *value = (struct exchange_value){.is_present = !column_is_null(row)};
        if (!value->is_present)
            row->column++;
        else if (members[i].type < MEMBER_REAL)
            value->number = column_int(row);
        else if (members[i].type == MEMBER_REAL)
            value->real = column_real(row);
        else
            value->bytes = column_bytes(row);
    }
}

static struct sql_value to_sql(const struct member *member, const struct exchange_value *value)
{
    if (!value->is_present && member->presence != PRESENCE_UNLESS_ZERO)
        return sql_null();
    if (member->type < MEMBER_REAL)
        return sql_int(value->number);
    if (member->type == MEMBER_REAL)
        return sql_real(value->real);
    return member->type == MEMBER_HASH ? sql_blob(value->bytes.data, value->bytes.size)
                                       : sql_bytes(value->bytes);
}

/* The last members may be kept outside the row, and have no parameter. */
bool exchange_insert(struct casefile *cf, int64_t trajectory, const struct exchange_record *record,
                     struct error *err)
{
    const struct member *members = exchange_layouts[record->kind].members;
    struct sql_value values[EXCHANGE_MEMBERS_MAX + 1] = {sql_int(trajectory)};
    size_t count = 0;

    for (; members[count].name; count++)
        values[count + 1] = to_sql(&members[count], &record->values[count]);
    if (record->kind == EXCHANGE_TRAJECTORY || record->kind == EXCHANGE_SCORING)
        count--;
    return query_execute(cf, exchange_statements[record->kind].insert, values, count + 1, err);
}

struct exchange_record exchange_of_event(const struct event *event)
{
    bool has_span = event->last_ns != event->time_ns;

    return (struct exchange_record){
        EXCHANGE_EVENT,
        {
            exchange_number(event->number),
            exchange_number(event->kind),
            exchange_number(event->time_ns),
            has_span ? exchange_number(event->last_ns) : (struct exchange_value){0},
            exchange_number(event->count),
            exchange_number(event->flags),
            exchange_number(event->error),
            exchange_number(event->value),
            exchange_number(event->process.pid),
            exchange_number(event->process.start_ns),
            exchange_number(event->parent.pid),
            exchange_number(event->parent.start_ns),
            exchange_bytes(bytes_of(event->program)),
            exchange_bytes(bytes_of(event->path)),
            exchange_bytes(bytes_of(event->named)),
            exchange_bytes(bytes_of(event->to)),
            exchange_bytes(bytes_of(event->address)),
            exchange_bytes(event->argv),
        },
    };
}

struct event exchange_to_event(const struct exchange_record *record)
{
    const struct exchange_value *value = record->values;
    struct event event;

    event.number = value++->number;
    event.kind = (enum event_kind)value++->number;
    event.time_ns = value++->number;
    event.last_ns = value->is_present ? value->number : event.time_ns;
    value++;
    event.count = value++->number;
    event.flags = (unsigned)value++->number;
    event.error = (int)value++->number;
    event.value = value++->number;
    event.process.pid = value++->number;
    event.process.start_ns = value++->number;
    event.parent.pid = value++->number;
    event.parent.start_ns = value++->number;
    event.program = value++->bytes.data;
    event.path = value++->bytes.data;
    event.named = value++->bytes.data;
    event.to = value++->bytes.data;
    event.address = value++->bytes.data;
    event.argv = value->bytes;
    return event;
}

static void add_word(struct buf *out, uint64_t word)
{
    uint64_t little = htole64(word);

    buf_add(out, &little, sizeof little);
}

static void add_value(struct buf *out, const struct member *member,
                      const struct exchange_value *value)
{
    double real = value->real + 0.0; /* JSON tools drop the sign of a zero */
    uint64_t bits;

    if (!value->is_present || (member->presence == PRESENCE_UNLESS_ZERO && value->number == 0))
        return;
    memcpy(&bits, &real, sizeof bits);
    buf_add(out, member->name, strlen(member->name) + 1);
    add_word(out, member->type < MEMBER_REAL    ? (uint64_t)value->number
                  : member->type == MEMBER_REAL ? bits
                                                : value->bytes.size);
    buf_add(out, value->bytes.data, value->bytes.size);
}

bool exchange_extend_checksum(struct seal *checksum, const struct exchange_record *record,
                              struct error *err)
{
    const struct layout *layout = &exchange_layouts[record->kind];
    struct buf values = {0};

    buf_add(&values, checksum, sizeof *checksum);
    buf_add(&values, layout->name, strlen(layout->name) + 1);
    for (size_t i = 0; layout->members[i].name; i++)
        add_value(&values, &layout->members[i], &record->values[i]);
    *checksum = seal_bytes(buf_bytes(&values));

    bool ok = !values.failed || fail_memory(err);

    buf_free(&values);
    return ok;
}
