/* Programs that run other programs, or other shell text. */
#include <string.h>

#include "core/base/buf.h"
#include "core/base/strings.h"
#include "core/shell/shell.h"

struct wrapper {
    const char *name;
    const char *valued_options;  /* the letters whose value is the next word */
    const char *inquiry_options; /* the letters with which it runs nothing */
    int operands;                /* that come before the program */
};

static const struct wrapper wrappers[] = {
    {"builtin", "", "", 0},       {"busybox", "", "", 0},       {"command", "", "vV", 0},
    {"doas", "uC", "", 0},        {"env", "uC", "", 0},         {"exec", "a", "", 0},
    {"flock", "wE", "", 1},       {"ionice", "cn", "p", 0},     {"nice", "n", "", 0},
    {"nohup", "", "", 0},         {"setsid", "", "", 0},        {"stdbuf", "ioe", "", 0},
    {"sudo", "ugCDhpR", "lv", 0}, {"taskset", "", "p", 1},      {"time", "fo", "", 0},
    {"timeout", "sk", "", 1},     {"xargs", "adEILnPs", "", 0},
};

static const struct wrapper *find_wrapper(const char *program)
{
    for (size_t i = 0; program && i < COUNT_OF(wrappers); i++) {
        if (text_equal(path_leaf(program), wrappers[i].name))
            return &wrappers[i];
    }
    return NULL;
}

static bool is_option(const char *word, const char *letters)
{
    return word[0] == '-' && word[1] != '\0' && word[2] == '\0' && strchr(letters, word[1]);
}

/* The command that the wrapper runs, or NULL. */
static const char *const *wrapped_by(const struct wrapper *wrapper, const char *const *words)
{
    int operands = wrapper->operands;

    for (words++; *words; words++) {
        if (is_option(*words, wrapper->inquiry_options))
            return NULL;
        if (is_option(*words, wrapper->valued_options) && words[1])
            words++;
        else if (**words != '-' && !strchr(*words, '=') && operands-- == 0)
            return words;
    }
    return NULL;
}

const char *const *shell_unwrap(const char *const *words)
{
    for (;;) {
        const struct wrapper *wrapper = find_wrapper(words[0]);
        const char *const *inner = wrapper ? wrapped_by(wrapper, words) : NULL;

        if (!inner)
            return words;
        words = inner;
    }
}

bool shell_is_shell(const char *program)
{
    static const char *const shells[] = {"sh", "bash", "dash", "ash", "zsh", "ksh", "mksh", NULL};

    return program && is_one_of(path_leaf(program), shells);
}

/* A shell's first operand, or NULL, and whether -c came before it. */
static const char *first_operand(const char *const *words, bool *has_dash_c)
{
    static const char *const valued[] = {"--rcfile", "--init-file", NULL};

    *has_dash_c = false;
    for (words++; *words && (**words == '-' || **words == '+'); words++) {
        bool is_letters = !starts_with(*words, "--");

        if (text_equal(*words, "--"))
            return words[1];
        *has_dash_c |= is_letters && strchr(*words, 'c');
        if (words[1] && (is_letters ? strpbrk(*words, "oO") != NULL : is_one_of(*words, valued)))
            words++;
    }
    return *words;
}

static const char *join_words(const char *const *words, struct arena *arena)
{
    struct buf joined = {0};

    for (; *words; words++)
        buf_printf(&joined, "%s%s", *words, words[1] ? " " : "");

    const char *text = arena_text(arena, buf_text(&joined));
    arena->failed |= joined.failed;
    buf_free(&joined);
    return text;
}

const char *shell_inner_script(const struct shell_command *command, struct arena *arena)
{
    const char *const *words = shell_unwrap(command->words);
    bool has_dash_c;

    if (text_equal(words[0], "eval"))
        return join_words(words + 1, arena);
    if (!shell_is_shell(words[0]))
        return NULL;

    const char *operand = first_operand(words, &has_dash_c);
    if (operand)
        return has_dash_c ? operand : NULL;
    for (const struct redirection *each = command->redirections; each; each = each->next) {
        if (each->kind == REDIRECT_TEXT)
            return each->target;
    }
    return NULL;
}
