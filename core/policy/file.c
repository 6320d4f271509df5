/* A policy file: a rule a line, as on the command line without the dashes. */
#include <libgen.h>
#include <string.h>

#include "core/base/files.h"
#include "core/base/strings.h"
#include "core/policy/policy.h"

#define FILE_LIMIT MIB
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define BLANKS " \t"

struct reader {
    struct policy *policy;
    const char *folder; /* the file's own */
    const char *home;
};

static bool read_rule(const struct reader *reader, const char *word, const char *target,
                      struct error *err)
{
    if (text_equal(word, "report-only")) {
        reader->policy->report_only = true;
        return !*target || fail(err, "report-only takes no value");
    }
    if (!text_equal(target, "~") && !starts_with(target, "~/"))
        return policy_add(reader->policy, word, target, reader->folder, err);
    if (!reader->home)
        return fail(err, "there is no home folder for ~ to stand for");

    const char *path = arena_printf(&reader->policy->arena, "%s%s", reader->home, target + 1);

    return path ? policy_add(reader->policy, word, path, NULL, err) : fail_memory(err);
}

static bool read_line(const struct reader *reader, char *line, struct error *err)
{
    if (starts_with(line, BYTE_ORDER_MARK)) /* on any line, since files get joined */
        line += strlen(BYTE_ORDER_MARK);
    line += strspn(line, BLANKS);
    for (size_t size = strlen(line); size > 0 && strchr(BLANKS, line[size - 1]); size--)
        line[size - 1] = '\0';
    if (!*line || *line == '#')
        return true;

    char *gap = line + strcspn(line, BLANKS);
    const char *target = gap + strspn(gap, BLANKS);

    *gap = '\0';
    return read_rule(reader, line, target, err);
}

static bool read_lines(const struct reader *reader, const char *path, char *text, size_t size,
                       struct error *err)
{
    const char *end = text + size;

    for (size_t number = 1; text < end; number++) {
        char *stop = text + strcspn(text, "\r\n");
        char *next = stop + (starts_with(stop, "\r\n") ? 2 : 1);

        if (stop < end && !*stop)
            return fail(err, "%s:%zu: this is not UTF-8 text: it holds a NUL", path, number);
        *stop = '\0';
        if (!read_line(reader, text, err))
            return fail_within(err, "%s:%zu", path, number);
        text = next;
    }
    return true;
}

bool policy_read_file(struct policy *policy, const char *path, const char *home, struct error *err)
{
    size_t size;
    char *text = file_read(path, FILE_LIMIT, &policy->arena, &size);

    if (!text)
        return fail_errno(err, "cannot read the policy %s", path);
    if (size > FILE_LIMIT)
        return fail(err, "%s is over 1 MiB, the limit for a policy", path);

    char *name = arena_text(&policy->arena, path);

    if (!name)
        return fail_memory(err);
    return read_lines(&(struct reader){policy, dirname(name), home}, path, text, size, err);
}
