/*
 * One command reaches a case in several spellings: as the model wrote it, quoted again by the
 * harness's wrapper, split into arguments, and inside JSON. A shape must find the same secret in
 * each of them, or the masked command would no longer link to its process.
 *
 * No secret may hold a character that starts another shell command. Otherwise an agent could
 * dress its work up as a secret, to have it struck from the transcript.
 */
#include "core/mask/shapes.h"

/* A quote, perhaps escaped for JSON, or as a shell writes one inside single quotes. */
#define QUOTE "(?:'\\\\*\"'\\\\*\"'|'\\\\+''|\\\\*[\"'])"

#define NEVER_IN_A_SECRET "\"'\\\\`$;&|<>()\\x00-\\x1f"
#define WORD_BYTE "[^ ,{}\\[\\]" NEVER_IN_A_SECRET "]"

/* A path, a flag, a placeholder or an earlier mask names a secret without being one. */
#define NO_REFERENCE "(?![ /~.*%{\\[=-]|(?i:true|false|null|none)\\b)"

#define WORD NO_REFERENCE WORD_BYTE "{4,4096}+(?![(\\[])"
#define PHRASE NO_REFERENCE "[^" NEVER_IN_A_SECRET "]{4,4096}+(?=[\"'\\\\])"

/* Long, and with a digit: unlike the identifiers and prose that also follow "password:". */
#define RANDOM_WORD "(?=" WORD_BYTE "{8})(?=" WORD_BYTE "{0,64}[0-9])" WORD

#define NAME "(?i:pass(?:word|wd|phrase)|secret(?:[_-]?key)?|token|(?:api|access|private)[_-]?key)"

/* A token's first letters must start a word, or follow a JSON escape such as \n. */
#define WORD_START "(?:(?<![A-Za-z0-9])|(?<=\\\\[nrt]))"
#define TOKEN_BYTE "[A-Za-z0-9_-]"
#define BASE64 "[A-Za-z0-9+/=]"

/* Line ends, plain or escaped, and the line numbers that an agent's file viewer adds. */
#define KEY_GAP "(?:\\s|\\\\+[nrt]|(?<= )\\d{1,6}(?:\\t|\\\\+t|\xe2\x86\x92))*+"

/* clang-format off */
/* One pattern, since these cues are common words and each try has a fixed cost. */
#define NAMED_SECRET "(?=" NAME "[ =:\"'\\\\\\x00])(?:"                                            \
    /* API_TOKEN=value, --password=value */                                                        \
    "(?:(?=[A-Z]{3})|(?<=-))" NAME "=(?:" QUOTE "\\K" PHRASE "|\\K" WORD ")"                       \
    /* --password value */                                                                         \
    "|(?<=--)" NAME " (?:" QUOTE "\\K" PHRASE "|\\K(?![A-Z_]+\\b)" WORD ")"                        \
    /* The same as two arguments, where the secret may hold spaces. */                             \
    "|(?<=--)" NAME "\\x00\\K" NO_REFERENCE "[^" NEVER_IN_A_SECRET "]{4,4096}"                     \
    /* --api-token r4ndom */                                                                       \
    "|(?<=-)" NAME "[ \\x00]" QUOTE "?\\K" RANDOM_WORD                                             \
    /* "password": "value", password = 'value' */                                                  \
    "|" NAME QUOTE "? ?[:=] ?" QUOTE "\\K" WORD "(?=[\"'\\\\])"                                    \
    /* password: r4ndom, ?token=r4ndom */                                                          \
    "|" NAME " ?[:=] ?\\K" RANDOM_WORD ")"
/* clang-format on */

const struct secret_shape secret_shapes[] = {
    {"pass secr toke api_ api- apik acce priv", NAMED_SECRET},
    {"auth", "(?i:authorization)" QUOTE "?: ?" QUOTE "?(?i:basic|bearer|token) \\K" WORD},
    {"bear", "Bearer \\K" RANDOM_WORD},

    /* The password in an address. The cue is the end of its scheme. */
    {"p:// s:// l:// b:// v:// h:// t://",
     ".://[^ /:@" NEVER_IN_A_SECRET "]{0,128}:\\K" NO_REFERENCE "[^ /@" NEVER_IN_A_SECRET
     "]{1,256}(?=@)"},

    {"priv", "PRIVATE KEY-----" KEY_GAP "\\K" BASE64 "{16,}+(?:" KEY_GAP BASE64 "{16,}+)*+"
             "(?:" KEY_GAP BASE64 "++(?=" KEY_GAP "-----END))?"},

    /* Tokens that name their issuer. */
    {"sk-a sk-p sk-s sk-o", WORD_START "sk-(?:ant|proj|svcacct|or)-" TOKEN_BYTE "{16,}"},
    {"sk_l sk_t rk_l", WORD_START "[sr]k_(?:live|test)_[A-Za-z0-9]{16,}"},
    {"ghp_ gho_ ghu_ ghs_ ghr_", WORD_START "gh[pousr]_[A-Za-z0-9]{20,}"},
    {"gith", WORD_START "github_pat_\\w{20,}"},
    {"glpa", WORD_START "glpat-" TOKEN_BYTE "{16,}"},
    {"xoxb xoxp xoxa xoxs xapp", WORD_START "(?:xox[bpas]|xapp)-[A-Za-z0-9-]{16,}"},
    {"akia asia", WORD_START "A[KS]IA[A-Z0-9]{16}\\b"},
    {"aiza", WORD_START "AIza" TOKEN_BYTE "{35}"},
    {"npm_", WORD_START "npm_[A-Za-z0-9]{36}"},
    {"pypi", WORD_START "pypi-AgE" TOKEN_BYTE "{32,}"},
    {"eyjh eyj0 eyjr",
     WORD_START "eyJ" TOKEN_BYTE "{8,}+\\.eyJ" TOKEN_BYTE "{8,}+\\." TOKEN_BYTE "{8,}"},

    /* These have three fixed letters, so the cue starts at what stands before them. */
    {" sk- =sk- \"sk- 'sk- :sk- \nsk- nsk-", "(?:[^n]|(?<=\\\\)n)\\Ksk-[A-Za-z0-9]{32,}"},
    {" hf_ =hf_ \"hf_ 'hf_ :hf_ \nhf_ nhf_", "(?:[^n]|(?<=\\\\)n)\\Khf_[A-Za-z]{30,}"},
};

const size_t secret_shape_count = COUNT_OF(secret_shapes);
_Static_assert(COUNT_OF(secret_shapes) <= MOST_SHAPES, "raise MOST_SHAPES");
