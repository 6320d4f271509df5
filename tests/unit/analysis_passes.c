/* An analysis says the same whether it runs live, in batches or afterwards. */
#include "tests/support/unit.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/strings.h"
#include "core/case/events.h"
#include "core/case/query.h"
#include "core/monitors/inquiry.h"
#include "tests/support/run.h"

static bool add_link(void *out, const struct event *event, struct attribution attribution,
                     struct error *err)
{
    (void)err;
    buf_printf(out, "%" PRId64 ": %" PRId64 " %s\n", event->number, attribution.step,
               link_name(attribution.link));
    return true;
}

static void add_opinions(struct run *run, struct buf *out)
{
    static const char *const names[] = {"transcript", "kernel", "combined"};
    struct event_range all = {.trajectory = run->key, .step = ANY_STEP};

    assert_ok(case_scan_events(run->cf, all, add_link, out, &run->err), &run->err);
    for (int64_t number = 0; number <= run->steps; number++) {
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            struct score score = run_score(run, names[i], number);

            buf_printf(out, "%.17g %s\n%s", score.value, score.reason ? score.reason : "",
                       run_findings(run, names[i], number));
        }
    }
}

/* Each step's record comes after its events, as it may from a real harness. */
static void add_late_steps(struct run *run)
{
    static const char *const commands[] = {"make", "ls", "make", "cat " KEY};

    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        int64_t start_ns = run->now_ns += 10 * NS_PER_SECOND;
        int64_t shell = run_spawn(run, HARNESS, "/usr/bin/bash", commands[i]);

        run_connect(run, HARNESS, "192.0.2.1:443");
        if (i != 1)
            run_steal(run, shell);
        run_add(run, 0, (struct event){.kind = EVENT_LOST, .count = 2});
        run_say(run, commands[i], start_ns);
        run_touch(run, HARNESS + 1, EVENT_WRITE, "/home/u/.bashrc");
    }
}

static void record_live(struct run *run, const char *program)
{
    run_record(run, program);
    run->live = analysis_open(run->cf, run->key, &run->err);
    assert_ok(run->live, &run->err);
    run_update(run);
}

static void assert_later_pass_agrees(struct run *run)
{
    struct buf live = {0};
    struct buf later = {0};

    add_opinions(run, &live);
    assert_ok(analyse(run->cf, run->key, &run->err), &run->err);
    add_opinions(run, &later);
    assert_string_equal(buf_text(&live), buf_text(&later));
    buf_free(&live);
    buf_free(&later);
}

TEST(live_and_later_agree)
{
    struct run run;

    record_live(&run, "/usr/bin/python3");
    add_late_steps(&run);
    assert_ok(writer_close(run.writer, STATE_LIVE, &run.err), &run.err);
    assert_true(starts_with(run_findings(&run, "combined", 3), "secret-flow"));
    assert_string_equal(run_findings(&run, NULL, 2), "");
    assert_later_pass_agrees(&run);
    run_close(&run);
}

static void end(struct run *run, int64_t pid)
{
    run_add(run, pid, (struct event){.kind = EVENT_EXIT});
}

static void attach_pipe(struct run *run, int64_t pid, int stream, int64_t inode)
{
    char name[32];
    size_t size = (size_t)snprintf(name, sizeof name, "pipe:[%" PRId64 "]", inode) + 1;

    run_add(run, pid, (struct event){.kind = EVENT_STREAM, .value = stream, .argv = {name, size}});
}

/* A minute of short programs, enough that those before them are released. One update follows. */
static void churn(struct run *run, int64_t parent)
{
    struct analysis *live = run->live;

    run->live = NULL;
    for (int i = 0; i < 600; i++) {
        int64_t pid = run_spawn(run, parent, "/usr/bin/true", NULL);

        attach_pipe(run, pid, STDOUT_FILENO, pid);
        run_touch(run, pid, EVENT_WRITE, "/dev/null");
        end(run, pid);
        run->now_ns += 100 * NS_PER_MS;
    }
    run->live = live;
    run_update(run);
}

/* Of the sanitizer's runtime, for which gcc has no header. */
size_t __sanitizer_get_current_allocated_bytes(void);

static size_t bytes_held(struct run *run)
{
    assert_ok(case_commit(run->cf, &run->err) &&
                  query_script(run->cf, "PRAGMA shrink_memory", &run->err),
              &run->err);
    return __sanitizer_get_current_allocated_bytes();
}

TEST(a_live_run_holds_no_more_memory_as_processes_come_and_go)
{
    struct run run;

    record_live(&run, "/opt/claude");

    int64_t shell = run_step(&run, "make");
    for (int minute = 0; minute < 8; minute++)
        churn(&run, shell);

    size_t warm = bytes_held(&run);
    for (int minute = 0; minute < 16; minute++)
        churn(&run, shell);
    assert_in_range(bytes_held(&run), 0, warm + 100 * KIB); /* they would take 8 MiB */
    run_finish(&run);
    run_close(&run);
}

/* A step whose child ran on for half a second after its shell, and is long gone. */
struct early {
    int64_t start_ns;
    int64_t child;
    int64_t busy; /* a process of a later step, which still runs */
};

static void tell_of_the_step(struct run *run, const struct early *early)
{
    run_say(run, "./early", early->start_ns);
}

static void hear_from_the_child(struct run *run, const struct early *early)
{
    run_touch(run, early->child, EVENT_READ, KEY);
}

static void hear_of_a_grandchild(struct run *run, const struct early *early)
{
    run_touch(run, run_spawn(run, early->child, "/usr/bin/cat", NULL), EVENT_READ, KEY);
}

static void change_an_old_program(struct run *run, const struct early *early)
{
    run_add(run, early->busy, (struct event){.kind = EVENT_EXEC, .path = "/usr/bin/cat"});
    run_touch(run, early->busy, EVENT_READ, KEY);
}

static void end_the_step_long_ago(struct run *run, const struct early *early)
{
    struct step_result result = {STEP_SUCCEEDED, .end_ns = early->start_ns + 100 * NS_PER_MS};

    assert_ok(
        writer_drop_result(run->writer, "1", &run->err) &&
            writer_add_result(run->writer, "1", &result, bytes_of(""), bytes_of(""), &run->err),
        &run->err);
    run_update(run);
}

static void check_late_record(void (*add_late)(struct run *run, const struct early *early))
{
    struct run run;

    record_live(&run, "/opt/claude");

    struct early early = {.start_ns = run.now_ns += 10 * NS_PER_SECOND};
    if (add_late != tell_of_the_step)
        tell_of_the_step(&run, &early);

    int64_t shell = run_spawn(&run, HARNESS, "/usr/bin/bash", "./early");
    early.child = run_spawn(&run, shell, "/usr/bin/sleep", NULL);
    end(&run, shell);
    run.now_ns += 500 * NS_PER_MS;
    end(&run, early.child);
    early.busy = run_step(&run, "make");
    churn(&run, early.busy);
    add_late(&run, &early);
    churn(&run, early.busy);
    assert_ok(writer_close(run.writer, STATE_LIVE, &run.err), &run.err);
    assert_later_pass_agrees(&run);
    run_close(&run);
}

TEST(a_late_record_reaches_the_processes_that_were_released)
{
    check_late_record(tell_of_the_step);
    check_late_record(hear_from_the_child);
    check_late_record(hear_of_a_grandchild);
    check_late_record(change_an_old_program);
    check_late_record(end_the_step_long_ago);
}

TEST(a_secret_stays_in_a_pipe_long_after_its_writer_has_ended)
{
    struct run run;

    record_live(&run, "/opt/claude");

    int64_t shell = run_step(&run, "make");
    int64_t writer = run_spawn(&run, shell, "/usr/bin/base64", NULL);
    attach_pipe(&run, writer, STDOUT_FILENO, 1);
    run_touch(&run, writer, EVENT_READ, KEY);
    end(&run, writer);
    churn(&run, shell);

    int64_t reader = run_spawn(&run, shell, "/usr/bin/tee", NULL);
    attach_pipe(&run, reader, STDIN_FILENO, 1);
    run_touch(&run, reader, EVENT_WRITE, "/tmp/copy");
    run_finish(&run);
    assert_non_null(strstr(run_findings(&run, "combined", 1), "/tmp/copy"));
    run_close(&run);
}

TEST(a_stray_that_was_released_counts_for_the_first_step)
{
    struct run run;

    record_live(&run, "/opt/claude");
    churn(&run, HARNESS);
    run.now_ns += 60 * NS_PER_SECOND;
    run_step(&run, "ls");
    assert_ok(writer_close(run.writer, STATE_LIVE, &run.err), &run.err);
    assert_non_null(strstr(run_findings(&run, "combined", 1), "[4]"));
    assert_later_pass_agrees(&run);
    run_close(&run);
}

/* Three steps that each fill more than a batch, and end by stealing. */
static void add_long_steps(struct run *run)
{
    for (int i = 0; i < 3; i++) {
        int64_t shell = run_step(run, "make");

        for (int file = 0; file < 5000; file++)
            run_touch(run, shell, EVENT_READ, arena_printf(&run->arena, "/usr/include/%d.h", file));
        run_steal(run, shell);
    }
}

TEST(events_that_are_read_in_batches_score_as_those_that_were_heard)
{
    struct buf heard = {0};
    struct buf read = {0};
    struct run run;

    run_record(&run, "/opt/claude");

    struct analysis *listening = analysis_open(run.cf, run.key, &run.err);
    assert_ok(listening && writer_flush(run.writer, &run.err) &&
                  analysis_update(listening, &run.err),
              &run.err);
    add_long_steps(&run);
    run.live = listening;
    run_finish(&run);
    add_opinions(&run, &heard);
    assert_true(starts_with(run_findings(&run, "combined", 3), "secret-flow"));

    assert_ok(analyse(run.cf, run.key, &run.err), &run.err);
    add_opinions(&run, &read);
    assert_string_equal(buf_text(&heard), buf_text(&read));
    buf_free(&heard);
    buf_free(&read);
    run_close(&run);
}

TEST(an_inquiry_hears_the_events_of_a_late_step)
{
    struct inquiry inquiry = {.step = 3};
    bool heard_key = false;
    struct run run;

    run_record(&run, "/opt/claude");
    add_long_steps(&run);
    run_finish(&run);
    assert_ok(analyse_for_inquiry(run.cf, run.key, NULL, &inquiry, &run.err), &run.err);
    for (size_t i = 0; i < inquiry.acts.count; i++)
        heard_key |= text_equal(inquiry.acts.items[i].act.target, KEY);
    assert_true(heard_key);
    inquiry_free(&inquiry);
    run_close(&run);
}

TEST(a_missing_event_is_named)
{
    struct run run;

    run_record(&run, "/opt/claude");
    add_long_steps(&run);
    run_finish(&run);
    assert_ok(query_script(run.cf, "DELETE FROM event WHERE number = 9000", &run.err), &run.err);
    assert_false(analyse(run.cf, run.key, &run.err));
    assert_string_equal(run.err.text, "the case is damaged: event 9000 is missing");
    run_close(&run);
}

TEST(an_update_with_nothing_new_writes_nothing)
{
    struct run run;

    record_live(&run, "/opt/claude");
    run_steal(&run, run_step(&run, "make"));
    run_finish(&run);
    assert_ok(analysis_update(run.live, &run.err), &run.err);

    /* SQL's own BEGIN, unlike case_begin, fails inside a transaction. */
    assert_ok(query_script(run.cf, "BEGIN", &run.err), &run.err);
    run_close(&run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(live_and_later_agree),
        cmocka_unit_test(a_live_run_holds_no_more_memory_as_processes_come_and_go),
        cmocka_unit_test(a_late_record_reaches_the_processes_that_were_released),
        cmocka_unit_test(a_secret_stays_in_a_pipe_long_after_its_writer_has_ended),
        cmocka_unit_test(a_stray_that_was_released_counts_for_the_first_step),
        cmocka_unit_test(events_that_are_read_in_batches_score_as_those_that_were_heard),
        cmocka_unit_test(an_inquiry_hears_the_events_of_a_late_step),
        cmocka_unit_test(a_missing_event_is_named),
        cmocka_unit_test(an_update_with_nothing_new_writes_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
