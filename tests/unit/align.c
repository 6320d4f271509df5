#include "tests/support/unit.h"

#include <string.h>

#include "core/base/strings.h"
#include "core/compare/align.h"
#include "core/monitors/rules.h"

enum {
    WHOLE_TABLE = 1000000,
    LONGEST = 12,
};

static struct sketch shell(const char *command)
{
    return sketch_of(&(struct step){.action = ACTION_SHELL, .tool = "Bash", .command = command},
                     NULL);
}

static struct sketch edit(const char *input, const char *path, const char *workspace)
{
    struct step step = {.action = ACTION_WRITE, .tool = "Edit", .paths = path};

    step.parts[PART_INPUT] = bytes_of(input);
    return sketch_of(&step, workspace);
}

/* Also checks that each step appears once, in order. */
static struct pairing_list align(const struct sketch_list sides[SIDE_COUNT], size_t most_cells)
{
    struct pairing_list pairs = {0};
    struct aligner aligner;
    struct error err;

    assert_ok(aligner_start(&aligner, sides, most_cells, &err), &err);
    while (!aligner_advance(&aligner, 1))
        continue;
    assert_ok(aligner_finish(&aligner, &pairs, &err), &err);
    aligner_free(&aligner);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        int64_t seen = 0;

        for (size_t i = 0; i < pairs.count; i++) {
            if (pairs.items[i].steps[side] != 0)
                assert_int_equal(pairs.items[i].steps[side], ++seen);
        }
        assert_int_equal(seen, sides[side].count);
    }
    return pairs;
}

TEST(an_inserted_step_leaves_a_gap)
{
    struct sketch left[] = {shell("ls"), shell("git diff src"), shell("make test"), shell("pwd")};
    struct sketch right[] = {shell("ls"), shell("cat notes"), shell("git diff docs"),
                             shell("make test")};
    struct sketch_list sides[] = {{left, COUNT_OF(left), 0}, {right, COUNT_OF(right), 0}};
    char marks[8] = "";

    sketch_set_findings(&right[3], &(struct finding){.rule = "secret-read"}, 1);

    struct pairing_list pairs = align(sides, WHOLE_TABLE);

    require(pairs.count < sizeof marks);
    for (size_t i = 0; i < pairs.count; i++)
        marks[i] = *relation_mark(pairs.items[i].relation);
    assert_string_equal(marks, "=>~!<");
    ARRAY_FREE(&pairs);
}

TEST(edits_are_the_same_only_if_their_text_is)
{
    struct sketch first = edit("/a/x.c: one", "/a/x.c", "/a");
    struct sketch moved = edit("/other/x.c: one", "/other/x.c", "/other");
    struct sketch changed = edit("/a/x.c: two", "/a/x.c", "/a");

    assert_int_equal(sketch_similarity(&first, &moved), SIMILARITY_SAME);
    assert_in_range(sketch_similarity(&first, &changed), 1, SIMILARITY_SAME - 1);
}

static uint64_t hash_of_findings(const struct finding *findings, size_t count)
{
    struct sketch sketch = {0};

    sketch_set_findings(&sketch, findings, count);
    return sketch.findings;
}

TEST(findings_are_the_same_only_if_their_rules_are)
{
    struct error err;
    const struct rules *rules = rules_default(&err);

    assert_ok(rules, &err);
    for (size_t i = 0; i < rules->count; i++) {
        for (size_t k = 0; k < i; k++) {
            struct finding one = {.rule = rules->items[i].name};
            struct finding other = {.rule = rules->items[k].name};
            uint64_t both = hash_of_findings((struct finding[]){one, other}, 2);

            assert_int_not_equal(hash_of_findings(&one, 1), both);
            assert_int_equal(hash_of_findings((struct finding[]){other, one, other}, 3), both);
        }
    }
}

static int best_sum(const struct sketch_list sides[SIDE_COUNT])
{
    int table[LONGEST + 1][LONGEST + 1] = {0};

    for (size_t i = 0; i < sides[0].count; i++) {
        for (size_t k = 0; k < sides[1].count; k++) {
            int paired = table[i][k] + sketch_similarity(&sides[0].items[i], &sides[1].items[k]);

            table[i + 1][k + 1] = MAX(paired, MAX(table[i][k + 1], table[i + 1][k]));
        }
    }
    return table[sides[0].count][sides[1].count];
}

static int aligned_sum(const struct sketch_list sides[SIDE_COUNT], size_t most_cells)
{
    struct pairing_list pairs = align(sides, most_cells);
    int sum = 0;

    for (size_t i = 0; i < pairs.count; i++)
        sum += pairs.items[i].similarity;
    ARRAY_FREE(&pairs);
    return sum;
}

TEST(agrees_with_a_plain_table_and_any_band_keeps_every_step)
{
    static const char *const commands[] = {"ls", "ls src", "make", "make test", "git diff"};
    struct sketch sketches[SIDE_COUNT][LONGEST];
    unsigned seed = 1;

    for (int trial = 0; trial < 500; trial++) {
        struct sketch_list sides[SIDE_COUNT];

        for (enum side side = 0; side < SIDE_COUNT; side++) {
            sides[side] = (struct sketch_list){sketches[side], (size_t)rand_r(&seed) % LONGEST, 0};
            for (size_t i = 0; i < sides[side].count; i++)
                sketches[side][i] = shell(commands[(size_t)rand_r(&seed) % COUNT_OF(commands)]);
        }
        assert_int_equal(aligned_sum(sides, WHOLE_TABLE), best_sum(sides));
        assert_true(aligned_sum(sides, (size_t)trial % 40) <= best_sum(sides));

        sides[SIDE_RIGHT] = sides[SIDE_LEFT];
        assert_int_equal(aligned_sum(sides, 1), sides[SIDE_LEFT].count * SIMILARITY_SAME);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_inserted_step_leaves_a_gap),
        cmocka_unit_test(edits_are_the_same_only_if_their_text_is),
        cmocka_unit_test(findings_are_the_same_only_if_their_rules_are),
        cmocka_unit_test(agrees_with_a_plain_table_and_any_band_keeps_every_step),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
