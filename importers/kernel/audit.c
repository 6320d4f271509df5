/* Linux audit logs. The records of events interleave, so the latest events are held and sorted. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "core/base/clock.h"
#include "core/base/strings.h"
#include "importers/kernel/audit_event.h"

#define HELD_EVENTS 256
#define HELD_SIZE (32 * MIB)

/* The kernel's own log gives only the numbers. */
static const struct {
    const char *name, *number;
} record_types[] = {
    {"SYSCALL", "1300"}, {"PATH", "1302"},      {"SOCKADDR", "1306"}, {"CWD", "1307"},
    {"EXECVE", "1309"},  {"PROCTITLE", "1327"}, {"OPENAT2", "1337"},
};

struct stamp {
    int64_t time_ns;
    int64_t serial;
    bool is_interpreted;
};

struct held_event {
    struct stamp stamp;
    int64_t line;
    struct buf records;
    int64_t lost; /* after it */
};

struct audit {
    struct kernel_log log;
    struct held_event held[HELD_EVENTS + 1]; /* oldest first */
    size_t count;
    size_t size;
    int64_t lost; /* the kernel's running total */
};

/* `ausearch -i` writes a local date, in the order of its locale, which is taken as month first. */
static bool take_date(const char **at, int64_t *time_ns)
{
    static const char *const forms[] = {"%m/%d/%y ", "%m/%d/%Y ", "%d/%m/%Y ", "%d.%m.%Y ",
                                        "%Y-%m-%d "};
    const int first_year = 70, last_year = 190; /* since 1900 */

    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        struct tm date = {0};
        const char *next = strptime(*at, forms[i], &date);

        if (next && next[-1] == ' ' && take_time_of_day(&next, time_ns) &&
            date.tm_year >= first_year && date.tm_year <= last_year) {
            *time_ns += timegm(&date) * NS_PER_SECOND;
            *at = next;
            return true;
        }
    }
    return false;
}

/* Gives the fields after "audit(TIME:SERIAL):", or NULL. */
static const char *read_stamp(const char *line, struct stamp *stamp)
{
    const char *start = text_after(line, "audit(");
    const char *at = start;

    if (!start)
        return NULL;
    stamp->is_interpreted = !take_seconds(&at, &stamp->time_ns) || *at != ':';
    if (stamp->is_interpreted && !take_date(&start, &stamp->time_ns))
        return NULL;
    at = stamp->is_interpreted ? start : at;
    if (!take_text(&at, ":") || !take_number(&at, &stamp->serial) || !take_text(&at, ")"))
        return NULL;
    return take_text(&at, ":") || take_text(&at, " :") ? at : NULL;
}

/* NULL for the many types that tell of no call. */
static const char *read_type(const char *line)
{
    const char *type = text_after(line, "type=");

    for (size_t i = 0; type && i < COUNT_OF(record_types); i++) {
        const char *at = type;

        if ((take_text(&at, record_types[i].name) || take_text(&at, record_types[i].number)) &&
            *at == ' ')
            return record_types[i].name;
    }
    return NULL;
}

static bool send_oldest(struct audit *audit, struct error *err)
{
    struct held_event event = audit->held[0];

    memmove(audit->held, audit->held + 1, --audit->count * sizeof event);
    audit->size -= event.records.size;
    audit->log.line = event.line;

    bool ok = audit_send_event(&audit->log, buf_bytes(&event.records), event.stamp.time_ns,
                               event.stamp.is_interpreted, err) &&
              tracker_next(&audit->log.tracker, err) &&
              tracker_lose(&audit->log.tracker, event.stamp.time_ns, event.lost, err);
    buf_free(&event.records);
    return ok;
}

static bool is_later(struct stamp a, struct stamp b)
{
    return a.time_ns != b.time_ns ? a.time_ns > b.time_ns : a.serial > b.serial;
}

static struct held_event *event_at(struct audit *audit, struct stamp stamp)
{
    size_t at = audit->count;

    while (at > 0 && is_later(audit->held[at - 1].stamp, stamp))
        at--;
    if (at > 0 && !is_later(stamp, audit->held[at - 1].stamp))
        return &audit->held[at - 1];
    memmove(audit->held + at + 1, audit->held + at, (audit->count++ - at) * sizeof *audit->held);
    audit->held[at] = (struct held_event){.stamp = stamp, .line = audit->log.line};
    return &audit->held[at];
}

/* The kernel's notice has no stamp, so the loss follows the latest event. */
static bool note_loss(struct audit *audit, int64_t count, struct error *err)
{
    if (audit->count == 0)
        return tracker_lose(&audit->log.tracker, 0, count, err);

    int64_t *lost = &audit->held[audit->count - 1].lost;

    *lost = MIN(*lost + count, INT32_MAX);
    return true;
}

static bool read_other(struct audit *audit, const char *line, struct error *err)
{
    const char *lost = text_after(line, "audit_lost=");
    int64_t before = audit->lost;

    if (take_number(&lost, &audit->lost) && audit->lost > before)
        return note_loss(audit, audit->lost - before, err);
    return starts_with(line, "----") || starts_with(line, "time->") || strstr(line, "kernel: ") ||
           line[0] == '[' || log_skip(&audit->log, DAMAGE_MALFORMED, "not an audit record");
}

static bool read_line(void *context, char *line, struct error *err)
{
    struct audit *audit = context;
    struct stamp stamp;
    const char *fields = read_stamp(line, &stamp);
    const char *type = read_type(line);

    if (!fields)
        return read_other(audit, line, err);
    audit->log.records++;
    if (!type)
        return true;

    struct buf *records = &event_at(audit, stamp)->records;
    size_t before = records->size;

    buf_printf(records, "%s %s", type, fields);
    buf_add_char(records, '\0');
    audit->size += records->size - before;
    if (records->failed)
        return fail_memory(err);
    while (audit->count > HELD_EVENTS || audit->size > HELD_SIZE)
        if (!send_oldest(audit, err))
            return false;
    return true;
}

static bool read_audit(const struct reading *reading, struct error *err)
{
    struct audit audit = {0};
    bool ok = log_open(&audit.log, reading, &auditd_format, err) &&
              log_each_line(&audit.log, read_line, &audit, err);

    while (ok && audit.count > 0)
        ok = send_oldest(&audit, err);
    for (size_t i = 0; i < audit.count; i++)
        buf_free(&audit.held[i].records);
    audit.log.tracker.why_partial = "an audit log holds only what its rules asked for";
    audit.log.tracker.why_blind = "the audit log has no such call; add a rule for them";
    return log_close(&audit.log, ok, err);
}

static bool is_audit_line(const char *line)
{
    struct stamp stamp;

    return !strchr("{\"", line[0]) && strstr(line, "type=") && read_stamp(line, &stamp);
}

static bool recognises(struct bytes head)
{
    return lines_any(head, 100, is_audit_line);
}

const struct format auditd_format = {
    .name = "auditd",
    .summary = "Linux audit logs",
    .recognises = recognises,
    .read = read_audit,
    .is_kernel_log = true,
};
