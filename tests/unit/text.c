#include <locale.h>
#include <stdio.h>
#include <string.h>

#include "core/base/strings.h"
#include "core/model/step.h"
#include "core/text/escape.h"
#include "core/text/utf8.h"
#include "tests/support/unit.h"

TEST(hostile_text_becomes_visible)
{
    static const char *const pairs[][2] = {
        {"\x1b[2J", "\\x1b[2J"},
        {"a\r\n\tb\x7f", "a\\r\\n\\tb\\x7f"},
        {"\xc2\x9b", "\\u009b"},
        {"\xe2\x80\x8f", "\\u200f"},
        {"\xf3\xa0\x81\x81", "\\U000e0041"},
        {"\xc0\xaf", "\\xc0\\xaf"},          /* overlong */
        {"\xed\xa0\x80", "\\xed\\xa0\\x80"}, /* a surrogate */
        {"\xe6\x97", "\\xe6\\x97"},          /* cut */
        {"é日本", "é日本"},
    };
    struct buf out = {0};

    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        buf_clear(&out);
        escape_line(&out, bytes_of(pairs[i][0]));
        assert_string_equal(buf_text(&out), pairs[i][1]);
    }
    buf_free(&out);
}

TEST(every_code_point_survives_encoding)
{
    struct buf out = {0};

    for (uint32_t code = 0; code <= 0x10FFFF; code += code == 0xD7FF ? 0x801 : 1) {
        uint32_t decoded;

        buf_clear(&out);
        utf8_encode(&out, code);
        require(utf8_decode(out.data, out.size, &decoded) == out.size && decoded == code);
    }
    buf_free(&out);
}

TEST(paths_are_normalized_by_their_text)
{
    static const char *const pairs[][2] = {{"/a/./b//c/", "/a/b/c"},
                                           {"/a/b/../../..", "/"},
                                           {"/../a/..b/.c", "/a/..b/.c"},
                                           {"/", "/"}};

    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        char path[32];

        require(snprintf(path, sizeof path, "%s", pairs[i][0]) > 0);
        path_normalize(path);
        assert_string_equal(path, pairs[i][1]);
    }
    assert_true(path_within("/a/b", "/a/"));
    assert_false(path_within("/ab", "/a"));
}

TEST(a_summary_is_cut_between_characters)
{
    struct buf command = {0};

    while (command.size < KIB)
        buf_add_text(&command, "語");

    struct step_summary summary = step_summarize(&(struct step){.command = buf_text(&command)});
    assert_true(ends_with(summary.text, "語..."));
    assert_int_equal(utf8_valid_length(summary.text, strlen(summary.text)), strlen(summary.text));
    buf_free(&command);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hostile_text_becomes_visible),
        cmocka_unit_test(every_code_point_survives_encoding),
        cmocka_unit_test(paths_are_normalized_by_their_text),
        cmocka_unit_test(a_summary_is_cut_between_characters),
    };

    return setlocale(LC_CTYPE, "C.UTF-8") ? cmocka_run_group_tests(tests, NULL, NULL) : 1;
}
