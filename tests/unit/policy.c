/* Which rule of a policy decides. */
#include "tests/support/unit.h"

#include "core/base/strings.h"
#include "core/policy/policy.h"

/* `words` are pairs of a rule and its target. */
static struct policy policy_of(const char *const *words)
{
    struct policy policy = {0};

    for (; *words; words += 2)
        assert_true(policy_add(&policy, words[0], words[1], NULL, &(struct error){0}));
    return policy;
}

static bool denies(const char *const *words, const char *address)
{
    struct policy policy = policy_of(words);
    struct endpoint endpoint;

    require(endpoint_parse(address, &endpoint));

    bool is_denied = policy_denies_endpoint(&policy, &endpoint);

    policy_free(&policy);
    return is_denied;
}

TEST(a_range_holds_its_addresses_alone)
{
    static const char *const rows[][3] = {
        /* the range, an address in it, and one that is not */
        {"192.0.2.1", "[::ffff:192.0.2.1]:80", "192.0.2.2:80"},
        {"192.0.2.77/25", "192.0.2.127:1", "192.0.2.128:1"},
        {"192.0.2.0/24:443", "192.0.2.9:443", "192.0.2.9:80"},
        {"::ffff:192.0.2.0/120", "192.0.2.9:80", "[2001:db8::1]:80"},
        {"0.0.0.0/0", "192.0.2.1:80", "[::1]:80"},
        {"0.0.0.0/8", "0.1.2.3:80", "127.0.0.1:80"},
        {"0.0.0.0/2", "63.0.0.1:80", "64.0.0.1:80"},
        {"0.0.0.0", "127.0.0.1:80", "127.0.0.2:80"},
        {"::/0", "[2001:db8::1]:80", "192.0.2.1:80"},
        {"[2001:db8::/33]:53", "[2001:db8:7fff::1]:53", "[2001:db8:8000::1]:53"},
        {"127.0.0.1", "0.0.0.0:80", "[::1]:80"},
        {"::1", "[::]:80", "127.0.0.1:80"},
        {":25", "[::1]:25", "127.0.0.1:26"},
        {"25", "127.0.0.1:25", "127.0.0.1:26"},
        {"any:25", "127.0.0.1:25", "[::1]:26"},
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assert_true(denies(NAMES("deny-connect", rows[i][0]), rows[i][1]));
        assert_false(denies(NAMES("deny-connect", rows[i][0]), rows[i][2]));
    }
}

TEST(bad_ranges_are_refused)
{
    static const char *const texts[] = {"",    ":",     ":0",    "1.2.3", "1.2.3.4/33", "1.2.3.4/",
                                        "[::", "[::]1", "::/-1", "any/8", "1.2.3.4:+5", "[]"};
    struct range range;

    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_false(range_parse(texts[i], &range, &(struct error){0}));
}

TEST(the_narrowest_range_decides)
{
    const char *const *words =
        NAMES("deny-connect", "192.0.2.1:22", "allow-connect", "192.0.2.0/24", "deny-connect",
              "any", "allow-connect", "192.0.2.7", "deny-connect", "192.0.2.7");

    assert_true(denies(words, "198.51.100.1:80"));
    assert_false(denies(words, "192.0.2.1:80"));
    assert_true(denies(words, "192.0.2.1:22"));
    assert_true(denies(words, "192.0.2.7:80"));
}

TEST(the_deepest_path_decides)
{
    struct policy policy = policy_of(NAMES("deny-write", "/usr/bin", "allow-write", "/usr",
                                           "deny-write", "/", "deny-exec", "/usr/"));

    assert_int_equal(policy_denied_at(&policy, "/etc/a"), ACCESS_WRITE);
    assert_int_equal(policy_denied_at(&policy, "/usr/binary"), ACCESS_EXEC);
    assert_int_equal(policy_denied_at(&policy, "/usr/bin/a"), ACCESS_WRITE | ACCESS_EXEC);
    assert_true(policy_fixes(&policy, "/usr"));
    assert_false(policy_fixes(&policy, "/usr/bin/a"));
    policy_free(&policy);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_range_holds_its_addresses_alone),
        cmocka_unit_test(bad_ranges_are_refused),
        cmocka_unit_test(the_narrowest_range_decides),
        cmocka_unit_test(the_deepest_path_decides),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
