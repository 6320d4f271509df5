#include "importers/json/documents.h"

#include "tests/support/unit.h"

static bool is_message(const struct node *item)
{
    return node_get(item, "role") != NULL;
}

static const char *const lists[] = {"steps", NULL};
static const char *const unused[] = {"history", NULL};
static const struct document_shape shape = {lists, unused, is_message};

/* Writes each document as its id, followed by its steps in brackets. */
static bool trace(void *context, const struct document *document, struct error *err)
{
    const struct node *root = document->root;
    const struct node *list = root->type == NODE_ARRAY ? root : node_get(root, "steps");
    struct buf *out = context;

    node_append(out, node_get(root, "id"));
    if (!list)
        return true;
    buf_add_char(out, '(');

    bool ok = document_each(document, list, trace, out, err);

    buf_add_char(out, ')');
    return ok;
}

/* Each @ in `pattern` stands for `padding` bytes of a string. */
static struct damage expect_padded(const char *pattern, size_t padding, const char *expected)
{
    struct buf text = {0};
    struct buf out = {0};
    struct damage damage = {0};
    struct error err;

    for (; *pattern; pattern++)
        for (size_t i = 0; i < (*pattern == '@' ? padding : 1); i++)
            buf_add_char(&text, (char)(*pattern == '\'' ? '"' : *pattern));

    struct reading reading = {.input = input_of_bytes(buf_bytes(&text), &err), .damage = &damage};

    assert_ok(reading.input && documents_read(&reading, &shape, trace, &out, &err), &err);
    assert_string_equal(buf_text(&out), expected);
    input_close(reading.input);
    buf_free(&text);
    buf_free(&out);
    return damage;
}

/* Size must make no difference. `line` is that of the one damaged document, if `kind` has one. */
static void expect(const char *pattern, const char *expected, enum damage_kind kind, int64_t line)
{
    for (size_t padding = 0; padding <= DOCUMENT_HELD_SIZE; padding += DOCUMENT_HELD_SIZE) {
        struct damage damage = expect_padded(pattern, padding, expected);

        assert_int_equal(damage_lost(&damage), line > 0);
        assert_int_equal(damage.kinds[kind].line, line);
    }
}

static void expect_whole(const char *pattern, const char *expected)
{
    expect(pattern, expected, DAMAGE_MALFORMED, 0);
}

TEST(every_container_gives_the_same_documents)
{
    expect_whole("{'id':'a','x':'@'}\n{'id':'b'}\n", "ab");
    expect_whole("[{'id':'a','x':'@'},{'id':'b'}]", "ab");
    expect_whole("{\n 'id': 'a',\n 'x': '@'\n}\n{\n 'id': 'b'\n}", "ab");
}

TEST(members_after_a_list_are_known_before_it)
{
    expect_whole("{'steps':[{'id':1,'x':'@'},7,{'id':2}],'history':['@'],'a\\'\\n':1,'id':'a'}",
                 "a(12)");
}

TEST(lists_nest)
{
    expect_whole("{'steps':[{'steps':[{'id':1,'x':'@'},{'id':2}],'id':'b'},{'id':'c'}],'id':'a'}",
                 "a(b(12)c)");
}

TEST(an_array_of_messages_is_one_document)
{
    expect_whole("[{'role':1,'id':1,'x':'@'},{'id':2}]\n[{'role':1,'id':3}]", "(12)(3)");
    expect_whole("[[{'role':1,'id':1,'x':'@'}],[{'role':1,'id':2}]]", "(1)(2)");
}

TEST(damage_costs_one_document)
{
    expect("{'id':'a'}\n{'steps':[{'id':1,'x':'@'},oops]}\n{'id':'c'}", "ac", DAMAGE_MALFORMED, 2);
    expect("{'id':'a'}\n{'steps':[{'id':1,'x':'@'},{", "a", DAMAGE_CUT, 2);
    expect("[\n {\n  'steps': [\n   {'x':'@'}, oops\n   {'id':1}\n  ]\n },\n {\n  'id':'b'\n }\n]",
           "b", DAMAGE_MALFORMED, 2);
}

static bool has_first_step(const struct node *object, const void *id)
{
    return node_is(node_get(node_first(node_get(object, "steps")), "id"), id);
}

TEST(a_cut_head_is_judged_as_far_as_it_goes)
{
    static const char head[] = "[{\"steps\":[{\"id\":\"a\",\"text\":\"cut\",\"n\":12},{\"b\":[tr";

    for (size_t size = 0; size < sizeof(head); size++)
        assert_int_equal(records_any((struct bytes){head, size}, has_first_step, "a"),
                         size >= sizeof("[{'steps':[{'id':'a'") - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_container_gives_the_same_documents),
        cmocka_unit_test(members_after_a_list_are_known_before_it),
        cmocka_unit_test(lists_nest),
        cmocka_unit_test(an_array_of_messages_is_one_document),
        cmocka_unit_test(damage_costs_one_document),
        cmocka_unit_test(a_cut_head_is_judged_as_far_as_it_goes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
