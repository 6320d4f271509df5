#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/buf.h"
#include "core/base/folders.h"
#include "tests/support/unit.h"

TEST(formatted_text_is_whole_whether_or_not_it_fits)
{
    for (int width = 1; width < 70; width++) {
        struct buf text = {0};

        buf_printf(&text, "a");
        buf_printf(&text, "%*d", width, 7);
        assert_int_equal(text.size, 1 + width);
        assert_string_equal(buf_text(&text) + width, "7");
        buf_free(&text);
    }
}

TEST(an_empty_path_has_no_parents)
{
    struct error err;

    assert_ok(make_parent_folders("", &err), &err);
}

/* Makes a folder and closes its parent. */
static int descend(int parent, const char *name)
{
    require(mkdirat(parent, name, S_IRWXU) == 0);

    int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    require(folder >= 0 && close(parent) == 0);
    return folder;
}

TEST(a_tree_is_removed_at_any_depth_but_not_through_links)
{
    char top[] = "/tmp/sysalibi-test-XXXXXX";
    char outside[] = "/tmp/sysalibi-test-XXXXXX";
    struct error err;

    require(mkdtemp(top) && mkdtemp(outside));

    int folder = open(top, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    require(folder >= 0);
    for (int depth = 0; depth < 200; depth++)
        folder = descend(folder, "a-name-that-makes-the-path-too-long");
    require(symlinkat(outside, folder, "link") == 0 && fchmod(folder, 0) == 0 &&
            close(folder) == 0);
    assert_ok(folder_remove(top, &err), &err);
    assert_int_equal(rmdir(outside), 0);
    assert_false(folder_remove(top, &err));
    assert_non_null(strstr(err.text, "No such file"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(formatted_text_is_whole_whether_or_not_it_fits),
        cmocka_unit_test(an_empty_path_has_no_parents),
        cmocka_unit_test(a_tree_is_removed_at_any_depth_but_not_through_links),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
