#include "core/case/remarks.h"

#include <string.h>

#include "core/case/remove.h"
#include "core/case/verify.h"
#include "core/mask/key.h"
#include "tests/support/cases.h"
#include "tests/support/unit.h"

#define TOKEN "ghp_a1B2a1B2a1B2a1B2a1B2a1B2a1B2a1B2a1B2"

static const struct remark HELD = {.topic = "hold", .value = "resumed", .text = "It ran " TOKEN};

struct fixture {
    struct casefile *cf;
    struct writer *writer;
    struct arena arena;
    struct remark_list remarks;
    struct verification verification;
    struct error err;
};

static void start(struct fixture *f)
{
    const struct step step = {.action = ACTION_SHELL, .tool = "sh", .command = "true"};

    f->cf = case_open_temporary(&f->err);
    assert_ok(f->cf && case_mask_secrets(f->cf, &(struct mask_key){0}, &f->err), &f->err);
    f->writer = open_test_trajectory(f->cf, "run", STATE_LIVE);
    assert_ok(writer_add_step(f->writer, "first", NULL, &step, &f->err), &f->err);
}

static void finish(struct fixture *f)
{
    ARRAY_FREE(&f->remarks);
    ARRAY_FREE(&f->verification);
    arena_free(&f->arena);
    case_close(f->cf);
}

static void read_back(struct fixture *f, int64_t key)
{
    struct verify_request whole = {0};

    assert_ok(case_read_remarks(f->cf, (struct step_range){key, 0, INT64_MAX}, &f->arena,
                                &f->remarks, &f->err) &&
                  case_verify(f->cf, whole, &f->arena, &f->verification, &f->err),
              &f->err);
    assert_int_equal(f->verification.damaged, 0);
}

TEST(remarks_are_numbered_placed_and_masked)
{
    struct fixture f = {0};

    start(&f);
    assert_ok(writer_add_remark(f.writer, "first", &HELD, &f.err) &&
                  writer_add_remark(f.writer, NULL, &HELD, &f.err),
              &f.err);
    read_back(&f, close_test_trajectory(f.cf, f.writer));
    require(f.remarks.count == 2);
    assert_int_equal(f.remarks.items[0].number, 2);
    assert_int_equal(f.remarks.items[0].step, 0);
    assert_int_equal(f.remarks.items[1].step, 1);
    assert_true(f.remarks.items[1].time_ns > 0);
    assert_non_null(strstr(f.remarks.items[1].text, "It ran [masked:"));
    finish(&f);
}

TEST(a_missing_step_is_refused_and_the_cut_run_is_sealed)
{
    struct fixture f = {0};

    start(&f);
    assert_false(writer_add_remark(f.writer, "second", &HELD, &f.err));

    int64_t key = writer_key(f.writer);
    writer_abandon(f.writer);
    read_back(&f, key);
    assert_int_equal(f.remarks.count, 0);
    require(f.verification.count == 1);
    assert_int_equal(f.verification.items[0].standing, STANDING_SEALED);
    finish(&f);
}

TEST(removal_takes_the_remarks_and_is_no_mismatch)
{
    struct fixture f = {0};

    start(&f);
    assert_ok(writer_add_remark(f.writer, NULL, &HELD, &f.err), &f.err);

    int64_t key = close_test_trajectory(f.cf, f.writer);
    assert_ok(case_remove(f.cf, key, &f.err) && case_commit(f.cf, &f.err), &f.err);
    read_back(&f, key);
    assert_int_equal(f.remarks.count, 0);
    assert_int_equal(f.verification.count, 0);
    finish(&f);
}

TEST(a_declared_step_that_is_rewritten_still_verifies)
{
    const struct step told = {.tool = "Bash", .parts[PART_TEXT] = {"Next.", 5}};
    const struct step_result result = {.status = STEP_FAILED, .end_ns = 9};
    const struct bytes text = {"no", 2};
    struct fixture f = {0};

    start(&f);
    assert_ok(writer_add_result(f.writer, "first", &result, text, text, &f.err) &&
                  writer_replace_call(f.writer, "first", NULL, &told, &f.err) &&
                  writer_mark_declared(f.writer, "first", &(struct step){.start_ns = 5}, &f.err) &&
                  writer_drop_result(f.writer, "first", &f.err),
              &f.err);
    read_back(&f, close_test_trajectory(f.cf, f.writer));
    assert_int_equal(f.verification.count, 1);
    finish(&f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(remarks_are_numbered_placed_and_masked),
        cmocka_unit_test(a_missing_step_is_refused_and_the_cut_run_is_sealed),
        cmocka_unit_test(removal_takes_the_remarks_and_is_no_mismatch),
        cmocka_unit_test(a_declared_step_that_is_rewritten_still_verifies),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
