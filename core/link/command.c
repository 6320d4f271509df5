#include "core/link/command.h"

#include <string.h>

#include "core/base/strings.h"
#include "core/link/lore.h"
#include "core/shell/shell.h"

#define FNV_BASIS UINT64_C(0xcbf29ce484222325)
#define FNV_PRIME UINT64_C(0x100000001b3)

static const char *const interpreters[] = {"python", "python3", "node", "irb", "perl", NULL};

static bool is_filler(char c)
{
    return c == ' ' || c == '\'' || c == '"' || c == '\\' || c == '\n' || c == '\t' || c == '\r' ||
           c == '\0';
}

/* How many bytes at `at` spell a redirection from the null device; 0 if they do not. */
static size_t null_input_size(struct bytes text, size_t at)
{
    size_t end = at;
    for (const char *wanted = "</dev/null"; *wanted; wanted++, end++) {
        while (end < text.size && is_filler(text.data[end]))
            end++;
        if (end == text.size || text.data[end] != *wanted)
            return 0;
    }
    return end - at;
}

uint64_t command_key(struct bytes text)
{
    uint64_t key = FNV_BASIS;
    for (size_t at = 0; at < text.size;) {
        char c = text.data[at];
        size_t skipped = c == '<' ? null_input_size(text, at) : 0;
        if (skipped == 0 && !is_filler(c))
            key = (key ^ (unsigned char)c) * FNV_PRIME;
        at += MAX(skipped, 1);
    }
    return key == FNV_BASIS ? 0 : key;
}

static const char *find_last(const char *text, const char *wanted)
{
    const char *last = NULL;
    for (const char *at = strstr(text, wanted); at; at = strstr(at + 1, wanted))
        last = at;
    return last;
}

static struct bytes unwrap_with(const struct wrapper *wrapper, const char *script)
{
    const char *start = strstr(script, wrapper->opening);
    if (start)
        start = strstr(start + strlen(wrapper->opening), wrapper->lead_in);
    if (!start)
        return (struct bytes){0};
    start += strlen(wrapper->lead_in);
    const char *end = wrapper->closing ? find_last(start, wrapper->closing) : strchr(start, '\0');
    return end ? (struct bytes){start, (size_t)(end - start)} : (struct bytes){0};
}

/* The command may itself look like a wrapper, so the outermost wins. */
static struct bytes unwrap(const char *script)
{
    struct bytes outermost = {0};
    for (const struct wrapper *wrapper = lore_wrappers; wrapper->opening; wrapper++) {
        struct bytes inside = unwrap_with(wrapper, script);
        if (inside.size > outermost.size)
            outermost = inside;
    }
    return outermost;
}

/* A login shell is named with a dash in front. */
static const char *program_name(const char *argument)
{
    return path_leaf(argument[0] == '-' ? argument + 1 : argument);
}

/* The language of fish is not parsed, but it takes a script as the others do. */
static bool is_shell(const char *argument)
{
    const char *name = program_name(argument);
    return shell_is_shell(name) || text_equal(name, "fish");
}

static bool is_interpreter(const char *argument)
{
    return is_shell(argument) || is_one_of(program_name(argument), interpreters);
}

static bool is_option(const char *argument)
{
    return argument[0] == '-' || argument[0] == '+';
}

static bool asks_for_script(const char *option)
{
    return option[0] == '-' && option[1] != '-' && strchr(option, 'c');
}

static bool takes_value(const char *option)
{
    static const char *const named[] = {"--rcfile", "--init-file", "-O", "+O", NULL};
    return is_one_of(option, named) || (option[1] != '-' && ends_with(option, "o"));
}

/* Steps over a shell's options, to its first operand or NULL. */
static const char *first_operand(struct bytes argv, const char *shell, bool *is_script)
{
    const char *argument = argv_next(argv, shell);
    for (; argument && is_option(argument); argument = argv_next(argv, argument)) {
        *is_script |= asks_for_script(argument);
        if (takes_value(argument) && argv_next(argv, argument))
            argument = argv_next(argv, argument);
    }
    return argument;
}

const char *command_script_file(struct bytes argv)
{
    const char *program = argv_next(argv, NULL);
    if (!program || !is_interpreter(program))
        return NULL;
    bool is_script = false;
    const char *operand = first_operand(argv, program, &is_script);
    return is_script ? NULL : operand;
}

const char *command_script(struct bytes argv)
{
    for (const char *at = argv_next(argv, NULL); at; at = argv_next(argv, at)) {
        if (!is_shell(at))
            continue;
        bool is_script = false;
        const char *operand = first_operand(argv, at, &is_script);
        return is_script ? operand : NULL;
    }
    return NULL;
}

void command_keys(struct bytes argv, uint64_t keys[FORM_COUNT])
{
    const char *script = command_script(argv);
    keys[FORM_WRAPPED] = script ? command_key(unwrap(script)) : 0;
    keys[FORM_SCRIPT] = command_key(bytes_of(script));
    keys[FORM_ARGUMENTS] = command_key(argv);
}

bool command_is_prompt(struct bytes argv)
{
    const char *program = argv_next(argv, NULL);
    bool is_script = false;
    return program && is_interpreter(program) && !first_operand(argv, program, &is_script);
}

bool command_names(const char *text, struct bytes argv)
{
    static const char separators[] = " \t\r\n;&|()`'\"/";
    const char *script = command_script_file(argv);
    const char *program = script ? script : argv_next(argv, NULL);
    const char *name = program ? path_leaf(program) : "";
    size_t size = strlen(name);
    while (*text) {
        size_t word = strcspn(text, separators);
        if (word > 0 && word == size && memcmp(text, name, size) == 0)
            return true;
        text += MAX(word, 1);
    }
    return false;
}

static bool names_messenger(const char *program, const char *command)
{
    return program && text_equal(path_leaf(program), "sysalibi") &&
           (text_equal(command, "hook") || text_equal(command, "mcp"));
}

bool command_is_messenger(struct bytes argv)
{
    const char *program = argv_next(argv, NULL);
    if (!program || !is_shell(program))
        return program && names_messenger(program, argv_next(argv, program));

    const char *text = command_script(argv);
    if (!text || !strstr(text, "sysalibi"))
        return false;
    struct shell_script script = {0};
    struct error ignored;
    bool is_messenger = shell_parse(&script, bytes_of(text), &ignored) && script.count == 1 &&
                        script.items[0].words[0] &&
                        names_messenger(script.items[0].words[0], script.items[0].words[1]);
    shell_script_free(&script);
    return is_messenger;
}
