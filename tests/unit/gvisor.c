/* The two streams of a running gVisor sandbox. The strings here also seed the fuzzer. */
#include <string.h>

#include "core/base/clock.h"
#include "core/base/strings.h"
#include "importers/kernel/gvisor_live.h"
#include "tests/support/unit.h"

#define RECORD(message) "{\"msg\":\"" message "\",\"time\":\"2026-01-01T00:00:01Z\"}"
#define LINE(message) RECORD(message) "\n"
#define NOW_NS (INT64_C(1800000000) * NS_PER_SECOND)

/* A header, then a context of thread and process 1 or 2. */
#define START "\x08\0\x01\0\0\0\0\0\x0a\x04\x10\x01\x20\x01\x12\x01i\x1a\x02/w\x22\x03/sh"
#define CLONE "\x08\0\x02\0\0\0\0\0\x0a\x04\x10\x01\x20\x01\x18\x02\x20\x02"
#define EXEC "\x08\0\x03\0\0\0\0\0\x0a\x04\x10\x02\x20\x02\x12\x05/real\x1a\x01x\x22\x08K=hidden"
#define KILLED "\x08\0\x04\0\0\0\0\0\x0a\x04\x10\x02\x20\x02\x10\x09"
#define OPEN "\x08\0\x07\0\0\0\0\0\x0a\x04\x10\x01\x20\x01\x32\x0a/a, O_RDWR"

#define PACKET(text) add_packet((struct bytes){text, sizeof(text) - 1})

static struct gvisor_live *live;
static struct buf told;
static struct error err;

static bool tell(struct sink *sink, const struct event *event, struct error *unused)
{
    (void)sink, (void)unused;
    buf_printf(&told, "%d %s", (int)event->process.pid, event_kind_name(event->kind));
    if (event->path)
        buf_printf(&told, " %s", event->path);
    if (event->kind == EVENT_EXIT || event->kind == EVENT_LOST)
        buf_printf(&told, " %d", (int)(event->kind == EVENT_EXIT ? event->value : event->count));
    else if (event->count > 1)
        buf_printf(&told, " x%d", (int)event->count);
    buf_add_char(&told, ';');
    return true;
}

static void add_packet(struct bytes packet)
{
    assert_ok(gvisor_live_add_packet(live, packet, &err), &err);
}

static void add_log(const char *text)
{
    assert_ok(gvisor_live_add_log(live, bytes_of(text), NOW_NS, false, &err), &err);
}

static void begin(void)
{
    static struct sink sink = {.event = tell};

    assert_ok(live = gvisor_live_new(&sink, 1, &err), &err);
    PACKET(START);
    add_log(LINE("[   1:   1] sh E close(0x3 /f)"));
}

static void expect(const char *events)
{
    assert_ok(gvisor_live_finish(live, &err), &err);
    require(starts_with(buf_text(&told), "1 exec /sh;"));
    assert_string_equal(buf_text(&told) + strlen("1 exec /sh;"), events);
    gvisor_live_free(live);
    buf_free(&told);
}

TEST(a_child_that_acts_before_its_fork_returns_is_told_once)
{
    begin();
    PACKET(CLONE);
    PACKET(EXEC);
    add_log(LINE("[   2:   2] sh X execve(0x1 x, 0x2 [\\\"x\\\"], 0x3 []) = 0 (0x0) (1ms)"));
    add_log(LINE("[   2:   2] x E exit_group(0x1)")
                LINE("[   1:   1] sh X vfork() = 2 (0x2) (1s)"));
    PACKET(KILLED);
    expect("2 fork;2 exec /real;2 exit 256;");
}

TEST(a_call_that_returns_after_another_thread_s_exit_is_still_its_process_s)
{
    begin();
    PACKET(CLONE);
    add_log(LINE("[   2:   2] x E exit_group(0x1)"));
    add_log(LINE("[   2:   3] x X unlink(0x1 late) = 0 (0x0) (1ms)"));
    PACKET(KILLED);
    expect("2 fork;2 exit 256;2 delete /w/late;");
}

TEST(a_killed_process_ends_by_its_point)
{
    begin();
    PACKET(CLONE);
    PACKET(KILLED);
    expect("2 fork;2 exit 9;");
}

TEST(an_open_takes_its_own_point_and_no_other)
{
    begin();
    PACKET(OPEN);
    add_log(LINE("[   1:   1] sh X open(0x1 b, O_WRONLY, 0o0) = 3 (0x3) (1ms)"));
    add_log(LINE("[   1:   1] sh X open(0x1 /a, O_RDWR, O_RDONLY, 0o0) = 4 (0x4) (1ms)"));
    expect("1 write /w/b;1 read /a, O_RDWR;");
}

#define OPEN_LINK LINE("[   1:   1] sh X open(0x1 link, O_RDONLY, 0o0) = 3 (0x3) (1ms)")
#define CLOSE(path) LINE("[   1:   1] sh X close(0x3 " path ") = 0 (0x0) (1ms)")

TEST(a_close_resolves_its_open_and_repeats_fold)
{
    begin();
    add_log(OPEN_LINK CLOSE("/key") OPEN_LINK CLOSE("/key") OPEN_LINK CLOSE("/other"));
    expect("1 read /key x2;1 read /other;");
}

TEST(a_descriptor_that_may_have_changed_resolves_nothing)
{
    begin();
    add_log(OPEN_LINK LINE("[   1:   1] sh X dup2(0x4 /b, 0x3 /a) = 3 (0x3) (1ms)") CLOSE("/b"));
    add_log(LINE("[   1:   1] sh X rmdir(0x1 d) = 0 (0x0) (1ms)"));
    add_log(OPEN_LINK LINE("[   1:   1] sh X rename(0x1 link, 0x2 c) = 0 (0x0) (1ms)") CLOSE("/c"));
    expect("1 read /w/link;1 delete /w/d;1 read /w/link;1 rename /w/link;");
}

TEST(a_name_cannot_hide_its_task)
{
    begin();
    add_log(LINE("strace.go:1] [   1:   1] a E b( X unlink(0x1 c) = 0 (0x0) (1ms)"));
    expect("1 delete /w/c;");
}

TEST(a_path_cannot_pass_for_two_arguments)
{
    begin();
    add_log(LINE("[   1:   1] sh X unlinkat(AT_FDCWD /w, 0x1 a, 0x0/../b, 0x0) = 0 (0x0) (1ms)"));
    expect("1 delete /w/b;");
}

TEST(records_may_share_a_line_and_come_in_pieces)
{
    begin();
    add_log(RECORD("[   1:   1] sh X rmdir(0x1 a) = 0 (0x0) (1ms)") "{\"ms");
    add_log("g\":\"[   1:   1] sh X mkdir(0x1 b, 0o7) = 0 (0x0) (1ms)\"}\n\n");
    expect("1 delete /w/a;1 mkdir /w/b;");
}

TEST(the_drop_counter_is_a_running_total)
{
    begin();
    PACKET("\x08\0\x63\0\x05\0\0\0");
    PACKET("\x08\0\x63\0\x03\0\0\0");
    PACKET("\x08\0\x63\0\x07\0\0\0");
    expect("0 lost 7;");
}

TEST(damage_is_counted)
{
    begin();
    PACKET("\x08");
    PACKET("\xff\0\x01\0\0\0\0\0");
    PACKET("\x08\0\x03\0\0\0\0\0\x0a\x7f");
    PACKET("\x08\0\x03\0\0\0\0\0");
    add_log("panic\n" LINE("[   1:   1] sh X unlink(0x1 a") "*** Dropped 3 log messages ***\n{\"m");
    expect("0 lost 9;0 lost 1;");
}

TEST(an_endless_line_and_a_flood_of_points_are_lost)
{
    static char piece[MIB + 1];

    begin();
    memset(piece, 'a', MIB);
    for (int i = 0; i < 20; i++)
        add_log(piece);
    add_log("\n" LINE("[   1:   1] sh X unlink(0x1 a) = 0 (0x0) (1ms)"));
    for (int i = 0; i < 5000; i++)
        PACKET(OPEN);
    expect("1 delete /w/a;0 lost 1;0 lost 5000;");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_child_that_acts_before_its_fork_returns_is_told_once),
        cmocka_unit_test(a_call_that_returns_after_another_thread_s_exit_is_still_its_process_s),
        cmocka_unit_test(a_killed_process_ends_by_its_point),
        cmocka_unit_test(an_open_takes_its_own_point_and_no_other),
        cmocka_unit_test(a_close_resolves_its_open_and_repeats_fold),
        cmocka_unit_test(a_descriptor_that_may_have_changed_resolves_nothing),
        cmocka_unit_test(a_name_cannot_hide_its_task),
        cmocka_unit_test(a_path_cannot_pass_for_two_arguments),
        cmocka_unit_test(records_may_share_a_line_and_come_in_pieces),
        cmocka_unit_test(the_drop_counter_is_a_running_total),
        cmocka_unit_test(damage_is_counted),
        cmocka_unit_test(an_endless_line_and_a_flood_of_points_are_lost),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
