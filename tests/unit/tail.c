#include "importers/tail.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/unit.h"

/* Notes each step's command, or its text, and each result. */
struct notes {
    struct sink sink;
    struct buf text;
};

static bool ignore_description(struct sink *sink, const struct trajectory *about, struct error *err)
{
    (void)sink, (void)about, (void)err;
    return true;
}

static bool note_step(struct sink *sink, const char *key, const char *turn_key,
                      const struct step *step, struct error *err)
{
    (void)key, (void)turn_key, (void)err;
    buf_printf(&((struct notes *)sink)->text, "[%s]",
               step->command ? step->command : step->parts[PART_TEXT].data);
    return true;
}

static bool note_result(struct sink *sink, const char *key, const struct step_result *result,
                        struct bytes text, struct bytes raw, struct error *err)
{
    (void)key, (void)result, (void)raw, (void)err;
    buf_printf(&((struct notes *)sink)->text, "=%.*s", (int)text.size, text.data);
    return true;
}

static bool note_finish(struct sink *sink, struct error *err)
{
    (void)err;
    buf_add_char(&((struct notes *)sink)->text, '.');
    return true;
}

static void trickle(int fd, const char *text, struct tail *tail)
{
    struct error err;

    for (; *text; text++) {
        require(write(fd, text, 1) == 1);
        assert_ok(tail_poll(tail, &err), &err);
    }
}

static struct tail *follow(const char *path, struct notes *notes)
{
    struct error err;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    struct tail *tail = tail_open(file, path, &notes->sink, &err);

    assert_ok(tail, &err);
    close(file);
    return tail;
}

TEST(records_are_sent_as_soon_as_they_are_whole)
{
    char folder[] = "/tmp/sysalibi-tail-XXXXXX";
    struct notes notes = {
        .sink = {ignore_description, note_step, note_result, NULL, .finish = note_finish}};
    struct buf path = {0};
    struct error err;

    require(mkdtemp(folder));
    buf_printf(&path, "%s/sessions", folder);
    require(mkdir(buf_text(&path), 0700) == 0);

    size_t sessions_size = path.size;

    buf_add_text(&path, "/rollout-1.jsonl");

    int fd = open(buf_text(&path), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    struct tail *tail = follow(buf_text(&path), &notes);

    trickle(fd,
            "{\"type\":\"session_meta\",\"payload\":{\"id\":\"s\"}}\n{\"broken\n"
            "{\"type\":\"response_item\",\"payload\":{\"type\":\"function_call\",\"call_id\":\"a\","
            "\"name\":\"shell\",\"arguments\":\"\\u00e9\"}}\n",
            tail);
    assert_string_equal(buf_text(&notes.text), "[\xc3\xa9]");
    trickle(fd,
            "{\"type\":\"response_item\",\"payload\":{\"type\":\"function_call_output\","
            "\"call_id\":\"a\",\"output\":\"ok\"}}\n"
            "{\"type\":\"response_item\",\"payload\":{\"type\":\"message\",\"role\":\"assistant\","
            "\"content\":\"done\"}}\n{\"cut",
            tail);
    assert_string_equal(buf_text(&notes.text), "[\xc3\xa9]=ok");
    assert_int_equal(damage_lost(tail_damage(tail)), 1);
    assert_ok(tail_finish(tail, &err), &err);
    assert_string_equal(buf_text(&notes.text), "[\xc3\xa9]=ok[done].");
    assert_int_equal(tail_damage(tail)->kinds[DAMAGE_CUT].line, 6);

    tail_close(tail);
    require(close(fd) == 0 && unlink(buf_text(&path)) == 0);
    buf_resize(&path, sessions_size);
    require(rmdir(buf_text(&path)) == 0 && rmdir(folder) == 0);
    buf_free(&path);
    buf_free(&notes.text);
}

TEST(a_gemini_message_is_followed_as_it_changes)
{
    char path[] = "/tmp/sysalibi-tail-XXXXXX";
    static const char header[] = "{\"sessionId\":\"s\",\"projectHash\":\"p\"}\n";
    struct notes notes = {.sink = {.describe = ignore_description, note_step, note_result}};
    int fd = mkstemp(path);

    require(fd >= 0 && write(fd, header, sizeof header - 1) == (ssize_t)sizeof header - 1);

    struct tail *tail = follow(path, &notes);

    trickle(fd,
            "{\"id\":\"m\",\"type\":\"gemini\",\"toolCalls\":[{\"id\":\"c\","
            "\"name\":\"run_shell_command\",\"args\":{\"command\":\"ls\"}}]}\n",
            tail);
    assert_string_equal(buf_text(&notes.text), "[ls]");
    trickle(fd,
            "{\"id\":\"m\",\"type\":\"gemini\",\"toolCalls\":[{\"id\":\"c\","
            "\"name\":\"run_shell_command\",\"result\":\"ok\"}]}\n",
            tail);
    assert_string_equal(buf_text(&notes.text), "[ls]=ok");

    tail_close(tail);
    require(close(fd) == 0 && unlink(path) == 0);
    buf_free(&notes.text);
}

TEST(transcripts_are_told_by_their_paths)
{
    assert_true(tail_recognises("/h/.codex/sessions/2026/01/02/rollout-x.jsonl"));
    assert_true(tail_recognises("/h/c/projects/-w/ae4a77f8-aedd-4bc1-888f-c94edc91af04.jsonl"));
    assert_true(tail_recognises("/h/.claude/projects/-w/s/subagents/agent-a1.jsonl"));
    assert_true(tail_recognises("/h/.gemini/tmp/w/chats/session-2026-01-02T03-04-ab.jsonl"));
    assert_false(tail_recognises("/h/app/chats/export.jsonl"));
    assert_false(tail_recognises("/h/.claude/history.jsonl"));
    assert_false(tail_recognises("/h/projects/app/data.jsonl"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_are_sent_as_soon_as_they_are_whole),
        cmocka_unit_test(a_gemini_message_is_followed_as_it_changes),
        cmocka_unit_test(transcripts_are_told_by_their_paths),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
