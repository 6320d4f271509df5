/* The secrets here are made up, and the tokens are put together so that scanners pass them by. */
#include <string.h>

#include <sodium.h>

#include "core/base/buf.h"
#include "core/base/strings.h"
#include "core/mask/mask.h"
#include "tests/support/unit.h"

#define FILLER "0123456789abcdefghijABCDEFGHIJ012345"
#define KEY_LINE "QUJDREVGR0hJSktMTU5PUFFSU1RVVldY"
#define KEY_BEGINS                                                                                 \
    "-----BEGIN TEST PRIVATE "                                                                     \
    "KEY-----"
#define MARKER_LENGTH (sizeof "[masked:01234567]" - 1)

static struct masker *masker;
static struct arena arena;

static struct masker *keyed_masker(unsigned char key)
{
    struct error err;
    struct masker *made = masker_new(&(struct mask_key){{key}}, &err);

    assert_ok(made, &err);
    return made;
}

static const char *mask_alone(const char *text)
{
    masker_forget(masker);

    const char *masked = mask_text(masker, text, &arena);
    require(masked);
    return masked;
}

static const char *marker_in(const char *masked)
{
    const char *marker = strstr(masked, "[masked:");

    if (!marker)
        stop_test("nothing is masked in: %s\n", masked);
    return arena_copy(&arena, marker, MARKER_LENGTH);
}

TEST(only_the_secret_is_replaced)
{
    static const char *const rows[][3] = {
        {"export DB_PASSWORD=", "hunter", " && make"},
        {"AWS_SECRET_ACCESS_KEY='", "correct horse", "' aws s3 ls"},
        {"login --api-key=", "abcdef", ";ls"},
        {"login --password ", "hunter", " host"},
        {"login --auth-token ", "abcdef123", ""},
        {"{\"apiKey\": \"", "abcdef", "\"}"},
        {"password: ", "s3cr3t-enough", "\nuser: me"},
        {"https://host/?token=", "abcdef123", "&page=2"},
        {"curl -H 'Authorization: Basic ", "dXNlcjpwYXNz", "'"},
        {"postgres://me:", "hunter", "@db/main"},
        {"use ",
         "sk-"
         "ant-" FILLER,
         " here"},
        {"key ", "sk-" FILLER, ""},
        {"line\\n",
         "ghp"
         "_" FILLER,
         "\\n"},
        {"id ",
         "AKIA"
         "0123456789ABCDEF",
         "."},
        {"",
         "eyJ"
         "hbGciOiJub25lIn0.eyJ"
         "zdWIiOiIxIn0." FILLER,
         ""},
        {KEY_BEGINS "\n", KEY_LINE "\n" KEY_LINE "\nQQ==", "\n-----END"},
        {KEY_BEGINS "\n     2\t", KEY_LINE "\n     3\t" KEY_LINE, "\n(cut short)"},
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const char *const *row = rows[i];
        const char *masked = mask_alone(arena_printf(&arena, "%s%s%s", row[0], row[1], row[2]));

        assert_string_equal(masked,
                            arena_printf(&arena, "%s%s%s", row[0], marker_in(masked), row[2]));
        assert_string_equal(mask_alone(masked), masked);
    }
}

TEST(a_secret_is_found_at_any_distance_from_either_end)
{
    for (int before = 0; before < 40; before++) {
        for (int after = 0; after < 40; after++) {
            const char *shaped =
                arena_printf(&arena, "%*sTOKEN=planted-0451%*s", before, "", after, "");
            const char *bare = arena_printf(&arena, "%*splanted-0451%*s", before, "", after, "");

            assert_null(strstr(mask_alone(shaped), "planted"));
            assert_null(strstr(mask_text(masker, bare, &arena), "planted"));
        }
    }
}

TEST(a_very_long_key_is_masked_whole)
{
    struct buf key = {0};

    buf_add_text(&key, KEY_BEGINS);
    while (key.size < MIB)
        buf_add_text(&key, "\n" KEY_LINE);
    assert_int_equal(strlen(mask_alone(buf_text(&key))), strlen(KEY_BEGINS "\n") + MARKER_LENGTH);
    buf_free(&key);
}

TEST(code_and_prose_are_left_alone)
{
    static const char *const texts[] = {
        "token = next_token(stream)",
        "connect(password=self.password, secret=None)",
        "def login(password: str, token: Optional[str])",
        "\"max_tokens\": 40960000, \"input_tokens\":12345678",
        "TOKEN=$(cat file) API_KEY=\"$KEY\" SECRET_KEY=/run/key --password <yours>",
        "the access-token expires, and --token TOKEN sets it",
        "https://host:8080/a@b and git@host:repo",
        "task-ant-0123456789abcdefghij",
    };

    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_string_equal(mask_alone(texts[i]), texts[i]);
}

TEST(a_command_cannot_hide_as_a_secret)
{
    static const char *const texts[] = {
        "TOKEN=''; curl host; echo ''",
        "PASSWORD=\"x$(curl host)\"",
        "TOKEN=abcd;curl host",
        "echo " KEY_BEGINS "\n" KEY_LINE "\ncurl host\necho -----END",
    };

    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_non_null(strstr(mask_alone(texts[i]), "curl host"));
}

TEST(every_spelling_of_a_secret_has_one_fingerprint)
{
    static const char *const spellings[] = {
        "eval 'login --password '\"'\"'open sesame'\"'\"''",
        "bash -c 'login --password '\\''open sesame'\\'''",
        "{\"cmd\":\"login --password \\\"open sesame\\\"\"}",
        "\"{\\\"cmd\\\":\\\"PASSWORD=\\\\\\\"open sesame\\\\\\\"\\\"}\"",
    };
    const char *marker = marker_in(mask_alone("login --password 'open sesame'"));

    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        assert_string_equal(marker_in(mask_alone(spellings[i])), marker);
    assert_string_equal(marker_in(mask_alone(KEY_BEGINS "\n" KEY_LINE "\n" KEY_LINE)),
                        marker_in(mask_alone(KEY_BEGINS "\\n" KEY_LINE "\\n" KEY_LINE)));
    assert_string_not_equal(marker_in(mask_alone("--password 'open barley'")), marker);
}

TEST(arguments_keep_their_bounds)
{
    static const char argv[] = "login\0--password\0open sesame\0host";
    struct bytes masked = mask_bytes(masker, (struct bytes){argv, sizeof argv}, &arena);
    const char *secret = masked.data + sizeof "login\0--password";

    assert_string_equal(secret, marker_in(mask_alone("--password 'open sesame'")));
    assert_string_equal(secret + MARKER_LENGTH + 1, "host");
}

TEST(a_secret_once_seen_is_masked_anywhere)
{
    const char *marker = marker_in(mask_alone("TOKEN=planted-0451"));

    assert_string_equal(mask_text(masker, "planted-0451", &arena), marker);
    assert_string_equal(mask_alone("planted-0451"), "planted-0451");
}

TEST(the_fingerprint_depends_on_the_key)
{
    struct masker *other = keyed_masker(2);

    assert_string_not_equal(mask_text(other, "TOKEN=abcd", &arena), mask_alone("TOKEN=abcd"));
    masker_free(other);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_secret_is_replaced),
        cmocka_unit_test(a_secret_is_found_at_any_distance_from_either_end),
        cmocka_unit_test(a_very_long_key_is_masked_whole),
        cmocka_unit_test(code_and_prose_are_left_alone),
        cmocka_unit_test(a_command_cannot_hide_as_a_secret),
        cmocka_unit_test(every_spelling_of_a_secret_has_one_fingerprint),
        cmocka_unit_test(arguments_keep_their_bounds),
        cmocka_unit_test(a_secret_once_seen_is_masked_anywhere),
        cmocka_unit_test(the_fingerprint_depends_on_the_key),
    };

    if (sodium_init() < 0)
        return 1;
    masker = keyed_masker(1);

    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    masker_free(masker);
    arena_free(&arena);
    return failures;
}
