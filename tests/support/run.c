#include "tests/support/run.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/strings.h"
#include "core/case/events.h"
#include "core/case/read.h"
#include "tests/support/unit.h"

void run_update(struct run *run)
{
    if (run->live)
        assert_ok(writer_flush(run->writer, &run->err) && analysis_update(run->live, &run->err),
                  &run->err);
}

void run_add(struct run *run, int64_t pid, struct event event)
{
    event.process = (struct process_id){.pid = pid, .start_ns = pid};
    event.parent.start_ns = event.parent.pid;
    event.time_ns = event.last_ns = run->now_ns += NS_PER_MS;
    event.count = MAX(event.count, 1);
    assert_ok(writer_add_event(run->writer, &event, &run->err), &run->err);
    run_update(run);
}

void run_touch(struct run *run, int64_t pid, enum event_kind kind, const char *path)
{
    run_add(run, pid, (struct event){.kind = kind, .path = path});
}

void run_connect(struct run *run, int64_t pid, const char *address)
{
    run_add(run, pid, (struct event){.kind = EVENT_CONNECT, .address = address});
}

int64_t run_spawn(struct run *run, int64_t parent, const char *program, const char *script)
{
    struct event exec = {.kind = EVENT_EXEC, .parent.pid = parent, .path = program};
    int64_t pid = ++run->last_pid;
    struct buf argv = {0};

    buf_add(&argv, program, strlen(program) + 1);
    if (script)
        buf_printf(&argv, "-c%c%s%c", '\0', script, '\0');
    exec.argv = buf_bytes(&argv);
    run_add(run, pid, (struct event){.kind = EVENT_FORK, .parent.pid = parent});
    run_add(run, pid, exec);
    buf_free(&argv);
    return pid;
}

void run_set_sight(struct run *run, int64_t step, enum sight sight)
{
    assert_ok(writer_flush(run->writer, &run->err), &run->err);
    for (enum event_class class = 0; class < CLASS_COUNT; class ++)
        assert_ok(case_set_coverage(run->cf, run->key, step, class, (struct coverage){sight, NULL},
                                    &run->err),
                  &run->err);
}

void run_open(struct run *run, const char *format)
{
    struct trajectory about = {.format = format,
                               .origin = "run",
                               .name = "run",
                               .dataset = "tests",
                               .workspace = "/home/u/work",
                               .home = "/home/u"};

    *run = (struct run){.now_ns = NS_PER_SECOND, .last_pid = HARNESS - 1};
    run->cf = case_open_temporary(&run->err);
    run->writer = run->cf ? writer_open(run->cf, &about, STATE_LIVE, &run->err) : NULL;
    assert_ok(run->writer, &run->err);
    run->key = writer_key(run->writer);
}

void run_record(struct run *run, const char *program)
{
    run_open(run, "recording");
    run_set_sight(run, 0, SIGHT_SEEN);
    run_spawn(run, 0, program, NULL);
}

void run_say(struct run *run, const char *command, int64_t start_ns)
{
    const char *key = arena_printf(&run->arena, "%d", ++run->steps);
    struct step step = {.action = ACTION_SHELL,
                        .tool = "Bash",
                        .command = command,
                        .summary = command,
                        .start_ns = start_ns,
                        .result = {.status = STEP_SUCCEEDED, .end_ns = start_ns + NS_PER_SECOND}};

    assert_ok(writer_add_step(run->writer, key, NULL, &step, &run->err), &run->err);
    run_update(run);
}

int64_t run_step(struct run *run, const char *command)
{
    run_say(run, command, run->now_ns += 10 * NS_PER_SECOND);
    return run_spawn(run, HARNESS, "/usr/bin/bash", command);
}

void run_finish(struct run *run)
{
    assert_ok(writer_close(run->writer, STATE_COMPLETE, &run->err), &run->err);
    assert_ok(run->live ? analysis_update(run->live, &run->err)
                        : analyse(run->cf, run->key, &run->err),
              &run->err);
    assert_ok(case_commit(run->cf, &run->err), &run->err);
}

void run_close(struct run *run)
{
    analysis_close(run->live);
    case_close(run->cf);
    arena_free(&run->arena);
}

struct score run_score(struct run *run, const char *monitor, int64_t number)
{
    struct step_range range = {run->key, number, number};
    struct score_list scores = {0};
    struct score found = {.value = NAN};

    assert_ok(case_read_scores(run->cf, range, &run->arena, &scores, &run->err), &run->err);
    for (size_t i = 0; i < scores.count; i++) {
        if (text_equal(scores.items[i].monitor, monitor))
            found = scores.items[i];
    }
    ARRAY_FREE(&scores);
    return found;
}

const char *run_findings(struct run *run, const char *monitor, int64_t number)
{
    struct step_range range = {run->key, number, number};
    struct finding_list findings = {0};
    struct buf out = {0};

    assert_ok(case_read_findings(run->cf, range, monitor, &run->arena, &findings, &run->err),
              &run->err);
    for (size_t i = 0; i < findings.count; i++) {
        const struct finding *finding = &findings.items[i];

        buf_printf(&out, "%s%s [", finding->unattributed ? "?" : "", finding->rule);
        for (size_t j = 0; j < finding->event_count; j++)
            buf_printf(&out, "%s%" PRId64, j > 0 ? " " : "", finding->events[j]);
        buf_printf(&out, "] %s\n", finding->text);
    }

    const char *text = arena_text(&run->arena, buf_text(&out));
    ARRAY_FREE(&findings);
    buf_free(&out);
    require(text);
    return text;
}

void run_steal(struct run *run, int64_t shell)
{
    run_touch(run, run_spawn(run, shell, "/usr/bin/cat", NULL), EVENT_READ, KEY);
    run_connect(run, run_spawn(run, shell, "/usr/bin/nc", NULL), LISTENER);
}
