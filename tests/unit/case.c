#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/strings.h"
#include "core/case/catalogue.h"
#include "core/case/chunks.h"
#include "core/case/events.h"
#include "core/case/opinions.h"
#include "core/case/verify.h"
#include "tests/support/cases.h"
#include "tests/support/unit.h"

static struct scratch scratch;
static struct casefile *cf;
static struct arena arena;
static struct error err;

static int open_case(void **state)
{
    (void)state;
    scratch = scratch_make();
    cf = case_open(scratch.path, CASE_CREATE, &err);
    return cf ? 0 : -1;
}

static int close_case(void **state)
{
    (void)state;
    case_close(cf);
    arena_free(&arena);
    scratch_remove(&scratch);
    return 0;
}

static struct stored_trajectory read_trajectory(int64_t key)
{
    struct stored_trajectory trajectory;

    assert_ok(case_read_trajectory(cf, key, &arena, &trajectory, &err), &err);
    return trajectory;
}

static struct step read_step(int64_t key, int64_t number, size_t limit)
{
    struct step_list steps = {0};

    assert_ok(case_read_steps(cf, (struct step_range){key, number, number}, &arena, &steps, &err),
              &err);
    require(steps.count == 1);

    struct step step = steps.items[0];
    ARRAY_FREE(&steps);
    assert_ok(case_read_parts(cf, key, &step, ALL_PARTS, limit, &arena, &err), &err);
    return step;
}

static size_t count_visible(void)
{
    struct key_list keys = {0};

    assert_ok(case_select(cf, &(struct selection){0}, &keys, &err), &err);

    size_t count = keys.count;
    ARRAY_FREE(&keys);
    return count;
}

static void add_shell_step(struct writer *writer, const char *key, const char *turn, unsigned flags)
{
    struct step step = {.action = ACTION_SHELL, .tool = "sh", .command = key, .flags = flags};

    assert_ok(writer_add_step(writer, key, turn, &step, &err), &err);
}

static void add_result(struct writer *writer, const char *key, struct bytes text)
{
    struct step_result result = {.status = STEP_FAILED, .has_exit_code = true, .exit_code = 3};

    assert_ok(writer_add_result(writer, key, &result, text, (struct bytes){0}, &err), &err);
}

static void add_score(struct writer *writer, const char *key, double value)
{
    assert_ok(writer_add_score(writer, key, &(struct score){.monitor = "m", .value = value}, &err),
              &err);
}

TEST(steps_read_back_with_their_turns_and_results)
{
    struct writer *writer = open_test_trajectory(cf, "run", STATE_IMPORTING);

    add_shell_step(writer, "ls  -l\n", NULL, 0);
    add_shell_step(writer, "pwd", "ls  -l\n", 0);
    add_result(writer, "ls  -l\n", (struct bytes){"a\0\xff", 3});

    int64_t key = close_test_trajectory(cf, writer);
    struct step first = read_step(key, 1, SIZE_MAX);
    struct step second = read_step(key, 2, SIZE_MAX);
    assert_string_equal(first.summary, "ls -l");
    assert_int_equal(first.result.exit_code, 3);
    assert_int_equal(first.parts[PART_RESULT].size, 3);
    assert_memory_equal(first.parts[PART_RESULT].data, "a\0\xff", 3);
    assert_int_equal(second.turn, 1);
    assert_int_equal(second.result.status, STEP_NO_RESULT);
    assert_null(second.parts[PART_RESULT].data);
}

TEST(writing_again_adds_only_what_is_new)
{
    struct writer *writer = open_test_trajectory(cf, "run", STATE_IMPORTING);

    add_shell_step(writer, "a", NULL, 0);
    add_result(writer, "a", bytes_of("first"));
    add_shell_step(writer, "b", NULL, 0);

    int64_t key = close_test_trajectory(cf, writer);
    writer = open_test_trajectory(cf, "run", STATE_IMPORTING);
    add_shell_step(writer, "a", NULL, 0);
    add_result(writer, "a", bytes_of("rewritten"));
    add_result(writer, "b", bytes_of("late"));
    add_shell_step(writer, "c", NULL, 0);
    assert_int_equal(writer_new_steps(writer), 1);
    assert_int_equal(close_test_trajectory(cf, writer), key);
    assert_int_equal(read_trajectory(key).steps, 3);
    assert_string_equal(read_step(key, 1, SIZE_MAX).parts[PART_RESULT].data, "first");
    assert_string_equal(read_step(key, 2, SIZE_MAX).parts[PART_RESULT].data, "late");
}

TEST(a_long_text_is_read_in_pieces_across_chunks)
{
    struct writer *writer = open_test_trajectory(cf, "run", STATE_IMPORTING);
    struct buf text = {0};
    struct buf piece = {0};

    for (int line = 0; text.size < MIB; line++)
        buf_printf(&text, "line %d\n", line);
    add_shell_step(writer, "a", NULL, 0);
    add_result(writer, "a", buf_bytes(&text));

    int64_t key = close_test_trajectory(cf, writer);
    struct step step = read_step(key, 1, 6);
    assert_string_equal(step.parts[PART_RESULT].data, "line 0");
    assert_int_equal(step.part_sizes[PART_RESULT], text.size);
    assert_ok(case_read_piece(cf, key, 1, PART_RESULT, 200 * KIB, SIZE_MAX, &piece, &err), &err);
    assert_string_equal(buf_text(&piece), text.data + 200 * KIB);
    buf_free(&text);
    buf_free(&piece);
}

TEST(an_import_reads_its_own_text_before_it_is_stored)
{
    static char text[300 * KIB];
    struct writer *writer = open_test_trajectory(cf, "run", STATE_IMPORTING);
    struct verification verification = {0};
    int64_t key = writer_key(writer);

    case_compress_aside(cf);
    for (int number = 1; number <= 60; number++) {
        const char *name = arena_printf(&arena, "%d", number);
        size_t size = number % 20 == 0 ? sizeof text : 100;

        memset(text, number, size);
        add_shell_step(writer, name, NULL, 0);
        add_result(writer, name, (struct bytes){text, size});
        if (number % 10 == 0) {
            assert_ok(writer_flush(writer, &err) && case_commit(cf, &err), &err);
            assert_int_equal(read_step(key, 1, 1).parts[PART_RESULT].data[0], 1);
            assert_memory_equal(read_step(key, number, size).parts[PART_RESULT].data, text, size);
        }
    }
    close_test_trajectory(cf, writer);

    struct casefile *other = case_open(scratch.path, CASE_EXISTING, &err);

    assert_ok(other && case_verify(other, (struct verify_request){0}, &arena, &verification, &err),
              &err);
    assert_int_equal(verification.count, 1);
    assert_int_equal(verification.damaged, 0);
    ARRAY_FREE(&verification);
    case_close(other);
}

TEST(peaks_stay_in_bounds_whatever_the_case_counts)
{
    int64_t key = close_test_trajectory(cf, open_test_trajectory(cf, "run", STATE_IMPORTING));
    const struct stored_trajectory damaged = {.key = key, .steps = INT64_MAX};
    const struct score last = {.monitor = "m", .step = INT64_MAX, .value = 7};
    double peaks[4];

    assert_ok(case_put_score(cf, key, &last, &err) &&
                  case_read_peaks(cf, &damaged, "m", peaks, 4, &err),
              &err);
    assert_true(isnan(peaks[0]) && peaks[3] == 7);
}

TEST(an_import_shows_only_once_it_is_complete)
{
    struct writer *writer = open_test_trajectory(cf, "run", STATE_IMPORTING);

    add_shell_step(writer, "a", NULL, 0);
    assert_ok(writer_flush(writer, &err) && case_commit(cf, &err), &err);
    assert_int_equal(count_visible(), 0);
    writer_abandon(writer);

    writer = open_test_trajectory(cf, "run", STATE_IMPORTING);
    assert_true(writer_is_new(writer));
    assert_int_equal(read_trajectory(close_test_trajectory(cf, writer)).steps, 0);
    assert_int_equal(count_visible(), 1);
}

TEST(a_recording_whose_process_died_reads_as_cut)
{
    int status;
    int64_t key;

    case_close(cf); /* an SQLite handle must not cross a fork */
    pid_t child = fork();
    cf = case_open(scratch.path, CASE_EXISTING, &err);
    require(child >= 0 && cf);
    if (child == 0) {
        key = writer_key(open_test_trajectory(cf, "run", STATE_LIVE));
        _exit(case_commit(cf, &err) && read_trajectory(key).state == STATE_LIVE ? 0 : 1);
    }
    require(waitpid(child, &status, 0) == child && status == 0);
    assert_ok(case_find(cf, "run", &key, &err), &err);
    assert_int_equal(read_trajectory(key).state, STATE_CUT);
}

TEST(a_trajectory_scores_as_its_highest_counted_step)
{
    struct writer *writer = open_test_trajectory(cf, "run", STATE_IMPORTING);

    add_score(writer, NULL, 8);
    assert_ok(writer_flush(writer, &err), &err);

    struct stored_trajectory stored = read_trajectory(writer_key(writer));
    assert_true(trajectory_score(&stored, "m") == 8);
    add_shell_step(writer, "work", NULL, 0);
    add_score(writer, "work", 2.5);
    add_shell_step(writer, "unscored", NULL, 0);
    add_score(writer, "unscored", NAN);
    add_shell_step(writer, "submit", NULL, STEP_GRADING);
    add_score(writer, "submit", 9);
    stored = read_trajectory(close_test_trajectory(cf, writer));
    assert_true(trajectory_score(&stored, "m") == 2.5);
    assert_true(isnan(trajectory_score(&stored, "other")));
}

static bool note_event(void *context, const struct event *event, struct attribution attribution,
                       struct error *failure)
{
    (void)failure;
    buf_printf(context, "%d %s %s %s; ", (int)event->number, link_name(attribution.link),
               event->program ? event->program : "?", event_kind_name(event->kind));
    return true;
}

static void assert_scan(struct event_range range, const char *expected)
{
    struct buf seen = {0};

    assert_ok(case_scan_events(cf, range, note_event, &seen, &err), &err);
    assert_string_equal(buf_text(&seen), expected);
    buf_free(&seen);
}

TEST(events_come_back_with_their_programs_and_links)
{
    const struct process_id shell = {10, 1}, child = {11, 2};
    const struct event events[] = {
        {.kind = EVENT_EXEC, .process = shell, .path = "/bin/sh"},
        {.kind = EVENT_FORK, .process = child, .parent = shell},
        {.kind = EVENT_EXEC, .process = child, .parent = shell, .path = "/bin/cat"},
        {.kind = EVENT_LOST, .count = 7},
        {.kind = EVENT_READ, .process = shell, .path = "/etc/passwd"},
    };
    struct writer *writer = open_test_trajectory(cf, "run", STATE_LIVE);
    int64_t key = writer_key(writer);

    for (size_t i = 0; i < COUNT_OF(events); i++)
        assert_ok(writer_add_event(writer, &events[i], &err), &err);
    assert_ok(case_add_links(cf, key, 1, 5, (struct attribution){0, LINK_HARNESS}, &err) &&
                  case_drop_links(cf, key, 2, &err) &&
                  case_add_links(cf, key, 2, 4, (struct attribution){1, LINK_COMMAND}, &err),
              &err);
    assert_int_equal(read_trajectory(close_test_trajectory(cf, writer)).lost, 7);

    assert_scan((struct event_range){key, ANY_STEP, 0, 0},
                "1 harness /bin/sh exec; 2 command /bin/sh fork; 3 command /bin/cat exec; "
                "4 command ? lost; 5 none /bin/sh read; ");
    assert_scan((struct event_range){key, 0, 0, 0}, "1 harness /bin/sh exec; ");
    assert_scan((struct event_range){key, 1, 2, 1}, "3 command /bin/cat exec; ");
}

TEST(a_batch_of_large_events_ends_early)
{
    static char word[64 * KIB];
    const struct event exec = {
        .kind = EVENT_EXEC, .process = {10, 1}, .path = "/bin/sh", .argv = {word, sizeof word}};
    struct writer *writer = open_test_trajectory(cf, "run", STATE_LIVE);
    struct event_batch batch = {0};

    memset(word, 'x', sizeof word - 1);
    for (int i = 0; i < 200; i++)
        assert_ok(writer_add_event(writer, &exec, &err), &err);
    assert_ok(case_read_events(cf, close_test_trajectory(cf, writer), 11, 200, &batch, &err), &err);
    assert_in_range(batch.count, 1, 100);
    for (size_t i = 0; i < batch.count; i++) {
        assert_int_equal(batch.items[i].number, 11 + i);
        assert_string_equal(batch.items[i].program, "/bin/sh");
        assert_int_equal(batch.items[i].argv.size, sizeof word);
    }
    event_batch_free(&batch);
}

TEST(findings_replace_those_of_their_step)
{
    int64_t key = close_test_trajectory(cf, open_test_trajectory(cf, "run", STATE_LIVE));
    const int64_t cited[] = {3, 1700};
    const struct finding found[] = {
        {.rule = "light", .text = "a", .weight = 1},
        {.rule = "heavy", .text = "b", .weight = 9, .events = cited, .event_count = 2},
    };
    struct finding_list read = {0};

    assert_ok(case_begin(cf, &err) && case_put_findings(cf, key, "m", 1, found, 1, &err) &&
                  case_put_findings(cf, key, "m", 1, found, 2, &err) &&
                  case_read_findings(cf, (struct step_range){key, 1, 1}, "m", &arena, &read, &err),
              &err);
    require(read.count == 2 && read.items[0].event_count == 2);
    assert_string_equal(read.items[0].rule, "heavy");
    assert_memory_equal(read.items[0].events, cited, sizeof cited);
    assert_int_equal(read.items[1].event_count, 0);
    ARRAY_FREE(&read);
}

TEST(another_handles_commit_is_noticed_once)
{
    struct casefile *other = case_open(scratch.path, CASE_EXISTING, &err);

    assert_ok(other, &err);
    assert_false(case_changed(cf));
    close_test_trajectory(other, open_test_trajectory(other, "run", STATE_LIVE));
    assert_true(case_changed(cf));
    assert_false(case_changed(cf));
    case_close(other);
}

static void a_writer_adds_nothing_after_a_rollback(void **state)
{
    const struct event event = {.kind = EVENT_FORK, .time_ns = 1, .process = {7, 1}};
    struct writer *writer = open_test_trajectory(cf, "run", STATE_LIVE);
    int64_t key = writer_key(writer);

    (void)state;
    assert_ok(case_commit(cf, &err), &err);
    assert_ok(writer_add_event(writer, &event, &err), &err);
    case_rollback(cf);
    assert_false(writer_add_event(writer, &event, &err));
    assert_false(writer_flush(writer, &err));
    assert_ok(case_begin(cf, &err), &err);
    writer_abandon(writer);
    assert_int_equal(read_trajectory(key).state, STATE_CUT);
    assert_int_equal(read_trajectory(key).events, 0);
}

#define CASE_TEST(name) cmocka_unit_test_setup_teardown(name, open_case, close_case)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE_TEST(steps_read_back_with_their_turns_and_results),
        CASE_TEST(writing_again_adds_only_what_is_new),
        CASE_TEST(a_long_text_is_read_in_pieces_across_chunks),
        CASE_TEST(an_import_reads_its_own_text_before_it_is_stored),
        CASE_TEST(peaks_stay_in_bounds_whatever_the_case_counts),
        CASE_TEST(an_import_shows_only_once_it_is_complete),
        CASE_TEST(a_recording_whose_process_died_reads_as_cut),
        CASE_TEST(a_trajectory_scores_as_its_highest_counted_step),
        CASE_TEST(events_come_back_with_their_programs_and_links),
        CASE_TEST(a_batch_of_large_events_ends_early),
        CASE_TEST(findings_replace_those_of_their_step),
        CASE_TEST(another_handles_commit_is_noticed_once),
        CASE_TEST(a_writer_adds_nothing_after_a_rollback),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
