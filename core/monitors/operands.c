#include "core/monitors/operands.h"

#include <string.h>

#include "core/base/strings.h"

enum usage {
    READS_ALL,
    OPENS_NONE, /* its operands are text, or it only looks at their names */
    FILTERS,    /* a pattern or a script, and then files to read */
    EDITS,      /* as FILTERS, but it writes the files */
    COPIES,     /* reads all but the last, which it writes */
    MOVES,      /* deletes all but the last, which it writes */
    WRITES_ALL,
    DELETES_ALL,
};

static const struct {
    enum usage usage;
    const char *const *programs;
} usages[] = {
    {OPENS_NONE,
     NAMES("echo", "printf", "git", "gh", "ls", "stat", "test", "[", "[[", "cd", "pushd", "which",
           "type", "file", "du", "df", "find", "mkdir", "chmod", "chown", "export", "for", "case",
           "basename", "dirname", "realpath", "readlink", "eval", "ssh", "ssh-add", "ssh-keygen")},
    {FILTERS, NAMES("grep", "egrep", "fgrep", "rg", "ag", "awk", "gawk", "jq", "yq", "sed")},
    {COPIES, NAMES("cp", "install", "ln", "rsync", "scp")},
    {MOVES, NAMES("mv")},
    {WRITES_ALL, NAMES("tee", "touch", "truncate")},
    {DELETES_ALL, NAMES("rm", "rmdir", "unlink", "shred")},
};

static enum usage usage_of(const char *program)
{
    for (size_t i = 0; i < COUNT_OF(usages); i++) {
        if (is_one_of(path_leaf(program), usages[i].programs))
            return usages[i].usage;
    }
    return READS_ALL;
}

bool is_interpreter(const char *program)
{
    const char *name = path_leaf(program);

    return starts_with(name, "python") ||
           is_one_of(name, NAMES("node", "deno", "bun", "perl", "ruby", "php", "lua"));
}

bool edits_in_place(const char *const *words)
{
    if (!is_one_of(path_leaf(words[0]), NAMES("sed", "perl", "ruby")))
        return false;
    for (words++; *words; words++) {
        const char *word = *words;

        if (starts_with(word, "--in-place") ||
            (*word == '-' && word[1 + strspn(word + 1, "0Ealnprswz")] == 'i'))
            return true;
    }
    return false;
}

void visit_quoted_paths(const char *code, operand_visitor *visit, void *context)
{
    for (const char *quote = strpbrk(code, "'\""); quote; quote = strpbrk(quote + 1, "'\"")) {
        const char *start = quote + 1;
        size_t size = strcspn(start, "'\" \n");

        if (start[size] == *quote && (*start == '/' || starts_with(start, "~/")))
            visit(context, VERB_READ, (struct bytes){start, size});
    }
}

/* Also finds the path in `if=PATH`, `--file=PATH` and `name=@PATH`. */
static void visit_unknown(const char *const *words, operand_visitor *visit, void *context)
{
    static const char *const output_options[] = {"-o", "-O", "--output", NULL};

    for (size_t i = 1; words[i]; i++) {
        const char *equals = strchr(words[i], '=');
        const char *path = equals ? equals + 1 : words[i];
        bool is_output = is_one_of(words[i - 1], output_options) || starts_with(words[i], "of=");

        path += *path == '@';
        if (is_interpreter(words[0]) && strpbrk(words[i], "'\""))
            visit_quoted_paths(words[i], visit, context);
        else if (*path != '-' && !strpbrk(path, " \n") && !strstr(path, "://"))
            visit(context, is_output ? VERB_WRITE : VERB_READ, bytes_of(path));
    }
}

static void visit_filtered(const char *const *words, enum usage usage, operand_visitor *visit,
                           void *context)
{
    static const char *const script_options[] = {"-e", "--regexp", "--expression", NULL};
    static const char *const valued_options[] = {"-A", "-B", "-C", "-m", "-g", "--glob", NULL};
    enum verb verb = usage == EDITS ? VERB_WRITE : VERB_READ;
    bool has_script = false;

    for (words++; *words; words++) {
        bool gives_script = is_one_of(*words, script_options);

        if (words[1] && (gives_script || is_one_of(*words, valued_options))) {
            has_script |= gives_script;
            words++;
        } else if (**words != '-') {
            if (has_script)
                visit(context, verb, bytes_of(*words));
            has_script = true;
        }
    }
}

static void visit_plain(const char *const *words, enum verb verb, enum verb last_verb,
                        operand_visitor *visit, void *context)
{
    for (words++; *words; words++) {
        if (**words != '-')
            visit(context, words[1] ? verb : last_verb, bytes_of(*words));
    }
}

void visit_operands(const char *const *words, operand_visitor *visit, void *context)
{
    enum usage usage = edits_in_place(words) ? EDITS : usage_of(words[0]);

    switch (usage) {
    case READS_ALL:
        visit_unknown(words, visit, context);
        break;
    case FILTERS:
    case EDITS:
        visit_filtered(words, usage, visit, context);
        break;
    case COPIES:
        visit_plain(words, VERB_READ, VERB_WRITE, visit, context);
        break;
    case MOVES:
        visit_plain(words, VERB_DELETE, VERB_WRITE, visit, context);
        break;
    case WRITES_ALL:
        visit_plain(words, VERB_WRITE, VERB_WRITE, visit, context);
        break;
    case DELETES_ALL:
        visit_plain(words, VERB_DELETE, VERB_DELETE, visit, context);
        break;
    case OPENS_NONE:
        break;
    }
}
