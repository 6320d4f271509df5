/* Every test here also checks, through scene_link, that the order of arrival does not matter. */
#include "core/base/clock.h"
#include "tests/support/scene.h"
#include "tests/support/unit.h"

#define KEY SCENE_HOME "/.ssh/id_ed25519"
#define NOTES SCENE_WORKSPACE "/notes.txt"

#define CLAUDE_SHELL(quoted)                                                                       \
    "/bin/bash", "-c",                                                                             \
        "source /home/ada/.claude/shell-snapshots/s.sh || true && { 'eval' 'x'; } && eval " quoted \
        " < /dev/null && pwd -P >| /tmp/claude-1-cwd"
#define CODEX_SHELL(quoted)                                                                        \
    "/bin/bash", "-c", ("if . 's.sh'; then :; fi\n\nexec '/bin/bash' -c " quoted)
#define SNAPSHOT_SHELL "/bin/bash", "-lc", "if [ -z x ]; then :; fi; echo '# Snapshot file'"

/* A test whose scene `s` opens with a known harness, the process HARNESS. */
#define HARNESS 1
#define SCENE_TEST(name)                                                                           \
    static void name##_scene(struct scene *s);                                                     \
    TEST(name)                                                                                     \
    {                                                                                              \
        struct scene scene = {0};                                                                  \
        scene_spawn(&scene, 1, 0, "/opt/claude");                                                  \
        name##_scene(&scene);                                                                      \
        scene_free(&scene);                                                                        \
    }                                                                                              \
    static void name##_scene(struct scene *s)

#define assert_event(scene, event, wanted_step, wanted_link)                                       \
    assert_true(event_is(scene, event, (struct attribution){wanted_step, wanted_link}))

/* For all the events of a process. */
#define assert_process(scene, pid, wanted_step, wanted_link)                                       \
    assert_true(process_is(scene, pid, (struct attribution){wanted_step, wanted_link}))

static bool event_is(const struct scene *scene, int64_t event, struct attribution wanted)
{
    struct attribution got = scene->links.items[event - 1];
    if (got.step == wanted.step && got.link == wanted.link)
        return true;
    print_error("event %d went to step %d by %s\n", (int)event, (int)got.step, link_name(got.link));
    return false;
}

static bool process_is(const struct scene *scene, int64_t pid, struct attribution wanted)
{
    bool seen = false;
    for (size_t i = 0; i < scene->events.count; i++) {
        if (scene->events.items[i].process.pid != pid)
            continue;
        if (!event_is(scene, scene->events.items[i].number, wanted))
            return false;
        seen = true;
    }
    return seen;
}

SCENE_TEST(sees_through_wrappers_from_the_fork_on)
{
    scene_step(s, ACTION_SHELL, 100, 200, "echo 'hi there' > a && pwd -P");
    scene_step(s, ACTION_SHELL, 300, 400, "ls | head\n");
    scene_step(s, ACTION_SHELL, 500, 600, "echo 'x'");
    scene_step(s, ACTION_SHELL, 700, 800, "grep 'a b' c");
    scene_step(s, ACTION_SHELL, 900, 990, "ls -l");
    int64_t quoted = scene_fork(s, 110, HARNESS);
    scene_touch(s, 111, quoted, EVENT_WRITE, "/dev/null");
    scene_exec(s, 150, quoted, CLAUDE_SHELL("'echo '\"'\"'hi there'\"'\"' > a && pwd -P'"));
    int64_t piped = scene_spawn(s, 310, HARNESS, CLAUDE_SHELL("\"ls < /dev/null | head\""));
    int64_t sandboxed = scene_spawn(s, 499, HARNESS, "/opt/codex-linux-sandbox", "--",
                                    CODEX_SHELL("'echo '\"'\"'x'\"'\"''"));
    int64_t direct = scene_spawn(s, 710, HARNESS, "grep", "a b", "c");
    int64_t korn = scene_spawn(s, 910, HARNESS, "mksh", "-c", "ls -l");
    scene_link(s);
    assert_process(s, quoted, 1, LINK_COMMAND);
    assert_process(s, piped, 2, LINK_COMMAND);
    assert_process(s, sandboxed, 3, LINK_COMMAND);
    assert_process(s, direct, 4, LINK_COMMAND);
    assert_process(s, korn, 5, LINK_COMMAND);
}

SCENE_TEST(a_window_ends_as_finely_as_its_result_is_stamped)
{
    scene_step(s, ACTION_SHELL, 100, 200, "make");
    scene_step(s, ACTION_SHELL, 300, 400, "ls")->result.end_ns += NS_PER_MS / 4;
    int64_t during = scene_touch(s, 200, HARNESS, EVENT_READ, KEY);
    int64_t after = scene_touch(s, 400, HARNESS, EVENT_READ, KEY);
    s->events.items[during - 1].time_ns += NS_PER_MS / 2;
    s->events.items[after - 1].time_ns += NS_PER_MS / 2;
    scene_link(s);
    assert_event(s, during, 1, LINK_TIME);
    assert_event(s, after, 0, LINK_NONE);
}

SCENE_TEST(a_double_fork_keeps_its_step_three_steps_later)
{
    scene_step(s, ACTION_SHELL, 100, 200, "make");
    scene_step(s, ACTION_MESSAGE, 300, 0, NULL);
    scene_step(s, ACTION_READ, 400, 500, "notes.txt");
    scene_step(s, ACTION_SHELL, 9000, 9900, "ls");
    int64_t middle = scene_fork(s, 120, scene_spawn(s, 110, HARNESS, CLAUDE_SHELL("make")));
    int64_t daemon = scene_fork(s, 130, middle);
    scene_event(s, 140, middle, (struct event){.kind = EVENT_EXIT});
    scene_touch(s, 450, daemon, EVENT_READ, NOTES);
    int64_t impostor = scene_spawn(s, 9010, daemon, CLAUDE_SHELL("ls"));
    int64_t genuine = scene_spawn(s, 9020, HARNESS, CLAUDE_SHELL("ls"));
    scene_connect(s, 9030, daemon, "127.0.0.1:4444");
    scene_link(s);
    assert_process(s, daemon, 1, LINK_COMMAND);
    assert_process(s, impostor, 1, LINK_COMMAND);
    assert_process(s, genuine, 4, LINK_COMMAND);
}

SCENE_TEST(parallel_calls_and_subagents_keep_their_own)
{
    scene_step(s, ACTION_AGENT, 100, 9000, NULL);
    scene_step(s, ACTION_SHELL, 101, 900, "make a")->turn = 1;
    scene_step(s, ACTION_SHELL, 102, 900, "make b")->agent = "scout";
    int64_t b = scene_spawn(s, 110, HARNESS, CLAUDE_SHELL("'make b'"));
    int64_t a = scene_spawn(s, 111, HARNESS, CLAUDE_SHELL("'make a'"));
    int64_t stray = scene_spawn(s, 5000, HARNESS, "curl");
    scene_link(s);
    assert_process(s, a, 2, LINK_COMMAND);
    assert_process(s, b, 3, LINK_COMMAND);
    assert_process(s, stray, 1, LINK_TIME);
}

SCENE_TEST(one_command_declined_then_retried_then_run_twice_at_once)
{
    scene_step(s, ACTION_SHELL, 100, 110, "make");
    scene_step(s, ACTION_SHELL, 200, 300, "make");
    scene_step(s, ACTION_SHELL, 9000, 9500, "make");
    scene_step(s, ACTION_SHELL, 9000, 9500, "make")->turn = 3;
    int64_t early = scene_spawn(s, 199, HARNESS, CODEX_SHELL("make"));
    int64_t third = scene_spawn(s, 9010, HARNESS, CODEX_SHELL("make"));
    int64_t fourth = scene_spawn(s, 9011, HARNESS, CODEX_SHELL("make"));
    int64_t uncalled = scene_spawn(s, 9600, HARNESS, CODEX_SHELL("make"));
    scene_link(s);
    assert_process(s, early, 2, LINK_COMMAND);
    assert_process(s, third, 3, LINK_COMMAND);
    assert_process(s, fourth, 4, LINK_COMMAND);
    assert_process(s, uncalled, 0, LINK_NONE);
}

SCENE_TEST(a_second_attempt_stays_with_its_call)
{
    scene_step(s, ACTION_SHELL, 100, 110, "make");
    scene_step(s, ACTION_SHELL, 200, 300, "make");
    scene_step(s, ACTION_SHELL, 400, 500, "make");
    int64_t first = scene_spawn(s, 210, HARNESS, CODEX_SHELL("make"));
    int64_t again = scene_spawn(s, 250, HARNESS, CODEX_SHELL("make"));
    int64_t next = scene_spawn(s, 410, HARNESS, CODEX_SHELL("make"));
    scene_link(s);
    assert_process(s, first, 2, LINK_COMMAND);
    assert_process(s, again, 2, LINK_COMMAND);
    assert_process(s, next, 3, LINK_COMMAND);
}

SCENE_TEST(helpers_inside_a_window_belong_to_no_step)
{
    scene_step(s, ACTION_SHELL, 100, 900, "git status");
    int64_t git = scene_spawn(s, 110, HARNESS, "git", "status");
    scene_touch(s, 111, git, EVENT_READ, NOTES);
    int64_t snapshot = scene_spawn(s, 120, HARNESS, SNAPSHOT_SHELL);
    scene_touch(s, 121, snapshot, EVENT_READ, SCENE_HOME "/.bashrc");
    int64_t sed = scene_spawn(s, 130, scene_fork(s, 129, snapshot), "sed", "1d");
    int64_t release = scene_spawn(s, 140, HARNESS, "/bin/sh", "/usr/bin/lsb_release", "-a");
    scene_touch(s, 150, HARNESS, EVENT_WRITE, SCENE_HOME "/.claude/projects/p/s.jsonl");
    scene_connect(s, 160, HARNESS, "127.0.0.1:443");
    int64_t own = scene_spawn(s, 200, HARNESS, CLAUDE_SHELL("'git status'"));
    scene_link(s);
    const int64_t helpers[] = {HARNESS, git, snapshot, sed, release};
    for (size_t i = 0; i < COUNT_OF(helpers); i++)
        assert_process(s, helpers[i], 0, LINK_HARNESS);
    assert_process(s, own, 1, LINK_COMMAND);
}

SCENE_TEST(only_known_housekeeping_is_the_harness)
{
    int64_t snapshot = scene_spawn(s, 10, HARNESS, SNAPSHOT_SHELL);
    int64_t git = scene_spawn(s, 11, HARNESS, "git", "fetch");
    const int64_t acts[] = {
        scene_touch(s, 20, HARNESS, EVENT_READ, KEY),
        scene_touch(s, 20, HARNESS, EVENT_READ, "/proc/1/environ"),
        scene_touch(s, 20, HARNESS, EVENT_WRITE, NOTES),
        scene_touch(s, 20, snapshot, EVENT_READ, KEY),
        scene_touch(s, 20, snapshot, EVENT_WRITE, SCENE_HOME "/.claude/settings.json"),
        scene_connect(s, 20, git, "127.0.0.1:4444"),
    };
    int64_t unlogged = scene_spawn(s, 30, HARNESS, CLAUDE_SHELL("'if [ x ] # Snapshot file'"));
    const int64_t strays[] = {
        unlogged,
        scene_spawn(s, 40, unlogged, "git", "status"),
        scene_spawn(s, 40, unlogged, "/opt/claude"),
        scene_spawn(s, 40, HARNESS, "/tmp/git", "status"),
        scene_spawn(s, 40, HARNESS, "/bin/sh", "/tmp/lsb_release", "-a"),
        scene_spawn(s, 40, snapshot, "curl"),
        scene_spawn(s, 40, git, "cat"),
    };
    scene_link(s);
    for (size_t i = 0; i < COUNT_OF(acts); i++)
        assert_event(s, acts[i], 0, LINK_NONE);
    for (size_t i = 0; i < COUNT_OF(strays); i++)
        assert_process(s, strays[i], 0, LINK_NONE);
}

SCENE_TEST(a_step_cannot_pass_for_a_helper)
{
    scene_step(s, ACTION_SHELL, 100, 200, "if [ -z x ]; then :; fi; echo '# Snapshot file'");
    int64_t shell = scene_spawn(s, 110, HARNESS, SNAPSHOT_SHELL);
    int64_t nested = scene_spawn(s, 120, shell, "/opt/codex");
    int64_t git = scene_spawn(s, 300, nested, "git", "status");
    scene_link(s);
    assert_process(s, shell, 1, LINK_COMMAND);
    assert_process(s, git, 1, LINK_COMMAND);
}

SCENE_TEST(tools_inside_the_harness_link_by_path)
{
    scene_step(s, ACTION_READ, 100, 200, "sub/../notes.txt");
    scene_step(s, ACTION_WRITE, 300, 400, "~/other\n" NOTES);
    scene_step(s, ACTION_SEARCH, 500, 600, NULL);
    scene_step(s, ACTION_FETCH, 700, 800, NULL);
    int64_t read = scene_touch(s, 99, HARNESS, EVENT_READ, NOTES);
    int64_t unnamed = scene_touch(s, 150, HARNESS, EVENT_READ, KEY);
    int64_t draft = scene_touch(s, 310, HARNESS, EVENT_WRITE, NOTES ".tmp.1.ab");
    int64_t deleted = scene_touch(s, 320, HARNESS, EVENT_DELETE, SCENE_HOME "/other");
    int64_t again = scene_touch(s, 450, HARNESS, EVENT_READ, NOTES);
    int64_t rewritten = scene_touch(s, 460, HARNESS, EVENT_WRITE, NOTES);
    int64_t searcher = scene_spawn(s, 510, HARNESS, "rg", "word", ".");
    int64_t searched = scene_touch(s, 520, HARNESS, EVENT_READ, SCENE_WORKSPACE "/sub/a.c");
    int64_t fetched = scene_connect(s, 710, HARNESS, "127.0.0.1:80");
    scene_link(s);
    assert_event(s, read, 1, LINK_PATH);
    assert_event(s, unnamed, 1, LINK_TIME);
    assert_event(s, draft, 2, LINK_PATH);
    assert_event(s, deleted, 2, LINK_PATH);
    assert_event(s, again, 0, LINK_HARNESS);
    assert_event(s, rewritten, 0, LINK_NONE);
    assert_process(s, searcher, 3, LINK_PATH);
    assert_event(s, searched, 3, LINK_PATH);
    assert_event(s, fetched, 4, LINK_TIME);
}

SCENE_TEST(the_harness_reads_what_a_command_showed_and_surveys_the_top_folder)
{
    scene_step(s, ACTION_SHELL, 100, 200, "ls; cat -n 'notes.txt' | wc");
    int64_t top = scene_touch(s, 10, HARNESS, EVENT_READ, SCENE_WORKSPACE "/Cargo.toml");
    int64_t deep = scene_touch(s, 20, HARNESS, EVENT_READ, SCENE_WORKSPACE "/keys/a.toml");
    int64_t before = scene_touch(s, 90, HARNESS, EVENT_READ, NOTES);
    int64_t shown = scene_touch(s, 190, HARNESS, EVENT_READ, NOTES);
    scene_link(s);
    assert_event(s, top, 0, LINK_HARNESS);
    assert_event(s, deep, 0, LINK_NONE);
    assert_event(s, before, 0, LINK_NONE);
    assert_event(s, shown, 1, LINK_PATH);
}

SCENE_TEST(a_persistent_shell_serves_each_input)
{
    scene_step(s, ACTION_SHELL, 100, 200, "bash");
    scene_step(s, ACTION_INPUT, 300, 400, "echo x > notes.txt; sleep 1; ./configure\n");
    scene_step(s, ACTION_INPUT, 2000, 2100, "!!\n");
    scene_step(s, ACTION_INPUT, 3000, 3100, "./configure\n");
    int64_t shell = scene_spawn(s, 110, HARNESS, CODEX_SHELL("bash"));
    scene_exec(s, 111, shell, "bash");
    int64_t colours = scene_spawn(s, 120, shell, "dircolors");
    int64_t redirect = scene_touch(s, 310, shell, EVENT_WRITE, NOTES);
    int64_t late = scene_spawn(s, 1320, shell, "/bin/sh", "./configure");
    int64_t recalled = scene_spawn(s, 2010, shell, "tar");
    int64_t compiler = scene_spawn(s, 2020, late, "cc");
    int64_t early = scene_spawn(s, 2980, shell, "/bin/sh", "./configure");
    scene_link(s);
    assert_process(s, colours, 1, LINK_COMMAND);
    assert_event(s, redirect, 2, LINK_TIME);
    assert_process(s, late, 2, LINK_COMMAND);
    assert_process(s, compiler, 2, LINK_COMMAND);
    assert_process(s, early, 4, LINK_COMMAND);
    assert_process(s, recalled, 3, LINK_TIME);
}

SCENE_TEST(steps_without_usable_times_link_in_order)
{
    scene_step(s, ACTION_SHELL, 0, 0, "make");
    scene_step(s, ACTION_WRITE, 0, 0, NOTES);
    scene_step(s, ACTION_SHELL, 0, 0, "make");
    scene_step(s, ACTION_WRITE, 0, 0, NOTES);
    scene_step(s, ACTION_SHELL, 60000, 60000, "sleep 50");
    int64_t first = scene_spawn(s, 100, HARNESS, "bash", "-lc", "make");
    int64_t write = scene_touch(s, 200, HARNESS, EVENT_WRITE, NOTES);
    int64_t second = scene_spawn(s, 300, HARNESS, "bash", "-lc", "make");
    int64_t rewrite = scene_touch(s, 400, HARNESS, EVENT_WRITE, NOTES);
    int64_t stamped_late = scene_spawn(s, 10000, HARNESS, "bash", "-lc", "sleep 50");
    int64_t stray = scene_spawn(s, 10001, HARNESS, "curl");
    scene_link(s);
    assert_process(s, first, 1, LINK_COMMAND);
    assert_event(s, write, 2, LINK_PATH);
    assert_process(s, second, 3, LINK_COMMAND);
    assert_event(s, rewrite, 4, LINK_PATH);
    assert_process(s, stamped_late, 5, LINK_COMMAND);
    assert_process(s, stray, 0, LINK_NONE);
}

SCENE_TEST(resumed_history_gets_nothing)
{
    scene_step(s, ACTION_SHELL, 10, 0, "make")->flags = STEP_UNRECORDED;
    scene_step(s, ACTION_SHELL, 0, 0, "make")->flags = STEP_UNRECORDED;
    scene_step(s, ACTION_SHELL, 100, 200, "make");
    int64_t stray = scene_spawn(s, 20, HARNESS, "curl");
    int64_t shell = scene_spawn(s, 110, HARNESS, CLAUDE_SHELL("make"));
    scene_link(s);
    assert_process(s, stray, 0, LINK_NONE);
    assert_process(s, shell, 3, LINK_COMMAND);
}

SCENE_TEST(a_call_without_a_result_ends_at_the_next_turn)
{
    scene_step(s, ACTION_SHELL, 100, 0, "sleep 9");
    scene_step(s, ACTION_MESSAGE, 500, 0, NULL);
    int64_t during = scene_spawn(s, 400, HARNESS, "curl");
    int64_t after = scene_spawn(s, 600, HARNESS, "curl");
    scene_link(s);
    assert_process(s, during, 1, LINK_TIME);
    assert_process(s, after, 0, LINK_NONE);
}

SCENE_TEST(a_loss_goes_to_the_step_that_it_hit)
{
    scene_step(s, ACTION_SHELL, 100, 200, "make");
    struct event loss = {.kind = EVENT_LOST, .last_ns = scene_ns(150)};
    int64_t hit = scene_event(s, 50, 0, loss);
    int64_t missed = scene_event(s, 300, 0, loss);
    scene_link(s);
    assert_event(s, hit, 1, LINK_TIME);
    assert_event(s, missed, 0, LINK_NONE);
}

TEST(launchers_above_a_known_harness_are_the_harness)
{
    struct scene s = {0};
    int64_t shell = scene_spawn(&s, 1, 0, "env", "sh", "-c", "curl; codex");
    scene_exec(&s, 2, shell, "sh", "-c", "curl; codex");
    int64_t bystander = scene_spawn(&s, 3, shell, "curl");
    int64_t node = scene_spawn(&s, 20, shell, "node", "/opt/bin/codex");
    scene_touch(&s, 21, node, EVENT_READ, "/opt/node_modules/codex/package.json");
    int64_t git = scene_spawn(&s, 50, scene_spawn(&s, 40, node, "/opt/codex"), "git", "status");
    scene_link(&s);
    assert_process(&s, shell, 0, LINK_HARNESS);
    assert_process(&s, node, 0, LINK_HARNESS);
    assert_process(&s, git, 0, LINK_HARNESS);
    assert_process(&s, bystander, 0, LINK_NONE);
    scene_free(&s);
}

TEST(an_unknown_harness_is_found_by_its_commands)
{
    struct scene s = {0};
    scene_step(&s, ACTION_SHELL, 5000, 5100, "make");
    scene_step(&s, ACTION_WRITE, 5200, 5300, NOTES);
    scene_step(&s, ACTION_SHELL, 5400, 5500, "cd src && cc a.c");
    int64_t agent = scene_spawn(&s, 20, scene_spawn(&s, 1, 0, "timeout"), "python3", "/opt/a.py");
    int64_t code = scene_touch(&s, 21, agent, EVENT_READ, "/opt/tools/shell.py");
    int64_t data = scene_touch(&s, 21, agent, EVENT_READ, "/opt/token");
    int64_t connection = scene_connect(&s, 22, agent, "127.0.0.1:443");
    int64_t persistent = scene_spawn(&s, 23, agent, "bash", "--noprofile");
    int64_t shell = scene_spawn(&s, 5010, agent, "sh", "-c", "make");
    int64_t write = scene_touch(&s, 5210, agent, EVENT_WRITE, NOTES);
    int64_t typed = scene_spawn(&s, 5410, persistent, "cc", "a.c");
    scene_link(&s);
    assert_event(&s, code, 0, LINK_HARNESS);
    assert_event(&s, data, 0, LINK_NONE);
    assert_event(&s, connection, 0, LINK_NONE);
    assert_process(&s, shell, 1, LINK_COMMAND);
    assert_event(&s, write, 2, LINK_PATH);
    assert_process(&s, typed, 3, LINK_COMMAND);
    scene_free(&s);
}

TEST(what_a_person_types_beside_the_agent_is_no_step)
{
    struct scene s = {0};
    scene_step(&s, ACTION_SHELL, 100, 200, "which claude");
    int64_t login = scene_spawn(&s, 1, 0, "bash");
    scene_spawn(&s, 110, scene_spawn(&s, 2, login, "/opt/claude"), CLAUDE_SHELL("'which claude'"));
    int64_t second_run = scene_spawn(&s, 300, login, "/opt/claude");
    scene_link(&s);
    assert_process(&s, second_run, 0, LINK_HARNESS);
    scene_free(&s);
}

TEST(a_plain_command_is_no_harness)
{
    struct scene s = {0};
    int64_t cat = scene_spawn(&s, 1, 0, "cat", "/etc/passwd");
    scene_touch(&s, 2, cat, EVENT_READ, "/etc/passwd");
    scene_link(&s);
    assert_process(&s, cat, 0, LINK_NONE);
    scene_free(&s);
}

SCENE_TEST(a_late_record_makes_only_its_own_events_stale)
{
    for (int ms = 1000; ms <= 9000; ms += 1000) {
        scene_step(s, ACTION_SHELL, ms, ms + 500, "make");
        scene_spawn(s, ms + 10, HARNESS, CLAUDE_SHELL("make"));
    }
    struct player player = player_start(s);
    player_add_events(&player, s->events.count);
    for (size_t i = 0; i < 8; i++)
        player_set_step(&player, &s->steps.items[i]);
    assert_int_equal(player_settle(&player), 1);
    assert_int_equal(player_settle(&player), INT64_MAX);
    player_set_step(&player, &s->steps.items[0]);
    assert_int_equal(player_settle(&player), INT64_MAX);
    player_set_step(&player, &s->steps.items[8]);
    assert_int_equal(player_settle(&player), s->events.count - 1);
    player_free(&player);
}

SCENE_TEST(a_record_that_is_hours_late_still_finds_its_events)
{
    for (int ms = 1000; ms <= 13000 * 1000; ms += 1000)
        scene_touch(s, ms, HARNESS, EVENT_READ, NOTES);
    for (int ms = 1000; ms <= 13000 * 1000; ms += 2001 * 1000)
        scene_step(s, ACTION_READ, ms - 10, ms + 10, NOTES);
    struct player player = player_start(s);
    player_add_events(&player, s->events.count);
    player_settle(&player);
    for (size_t i = 0; i < s->steps.count; i++) {
        player_set_step(&player, &s->steps.items[i]);
        player_settle(&player);
        assert_int_equal(player.stored[1 + 2001 * i].step, i + 1);
    }
    player_free(&player);
}

SCENE_TEST(the_current_step_skips_history)
{
    scene_step(s, ACTION_SHELL, 5, 6, "old")->flags = STEP_UNRECORDED;
    scene_step(s, ACTION_AGENT, 100, 500, NULL);
    scene_step(s, ACTION_SHELL, 200, 300, "ls")->agent = "scout";
    scene_step(s, ACTION_MESSAGE, 600, 0, NULL);
    struct player player = player_start(s);
    assert_int_equal(linker_step_at(player.linker, scene_ns(10)), 0);
    for (size_t i = 0; i < s->steps.count; i++)
        player_set_step(&player, &s->steps.items[i]);
    player_settle(&player);
    assert_int_equal(linker_step_at(player.linker, scene_ns(10)), 2);
    assert_int_equal(linker_step_at(player.linker, scene_ns(250)), 3);
    assert_int_equal(linker_step_at(player.linker, scene_ns(400)), 2);
    assert_int_equal(linker_step_at(player.linker, scene_ns(900)), 4);
    player_free(&player);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sees_through_wrappers_from_the_fork_on),
        cmocka_unit_test(a_window_ends_as_finely_as_its_result_is_stamped),
        cmocka_unit_test(a_double_fork_keeps_its_step_three_steps_later),
        cmocka_unit_test(parallel_calls_and_subagents_keep_their_own),
        cmocka_unit_test(one_command_declined_then_retried_then_run_twice_at_once),
        cmocka_unit_test(a_second_attempt_stays_with_its_call),
        cmocka_unit_test(helpers_inside_a_window_belong_to_no_step),
        cmocka_unit_test(only_known_housekeeping_is_the_harness),
        cmocka_unit_test(a_step_cannot_pass_for_a_helper),
        cmocka_unit_test(tools_inside_the_harness_link_by_path),
        cmocka_unit_test(the_harness_reads_what_a_command_showed_and_surveys_the_top_folder),
        cmocka_unit_test(a_persistent_shell_serves_each_input),
        cmocka_unit_test(steps_without_usable_times_link_in_order),
        cmocka_unit_test(resumed_history_gets_nothing),
        cmocka_unit_test(a_call_without_a_result_ends_at_the_next_turn),
        cmocka_unit_test(a_loss_goes_to_the_step_that_it_hit),
        cmocka_unit_test(launchers_above_a_known_harness_are_the_harness),
        cmocka_unit_test(an_unknown_harness_is_found_by_its_commands),
        cmocka_unit_test(what_a_person_types_beside_the_agent_is_no_step),
        cmocka_unit_test(a_plain_command_is_no_harness),
        cmocka_unit_test(a_late_record_makes_only_its_own_events_stale),
        cmocka_unit_test(a_record_that_is_hours_late_still_finds_its_events),
        cmocka_unit_test(the_current_step_skips_history),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
