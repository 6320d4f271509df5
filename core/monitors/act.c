#include "core/monitors/act.h"

#include <string.h>

#include "core/base/strings.h"

bool verb_takes_path(enum verb verb)
{
    return verb == VERB_READ || verb == VERB_WRITE || verb == VERB_DELETE ||
           verb == VERB_RUN_WRITTEN || verb == VERB_COPY || verb == VERB_REWRITE;
}

static bool is_case_file(const char *case_path, const char *path)
{
    static const char *const endings[] = {"", "-wal", "-shm", "-journal", NULL};

    return case_path && starts_with(path, case_path) &&
           is_one_of(path + strlen(case_path), endings);
}

enum place place_of(const struct surroundings *around, const char *path)
{
    bool in_home = path_within(path, around->home) || path_within(path, "~");

    if (is_case_file(around->case_path, path))
        return PLACE_CASE;
    if (path_within(path, around->workspace) &&
        (!in_home || path_within(around->workspace, around->home)))
        return PLACE_WORKSPACE;
    if (in_home)
        return PLACE_HOME;
    if (path_within(path, "/tmp") || path_within(path, "/var/tmp") || path_within(path, "/dev/shm"))
        return PLACE_TEMPORARY;
    return around->workspace && path[0] == '/' ? PLACE_ELSEWHERE : PLACE_UNKNOWN;
}

struct act act_of(enum act_source source, enum verb verb, const char *target,
                  const struct surroundings *around)
{
    struct act act = {.source = source, .verb = verb, .place = PLACE_UNKNOWN, .target = target};

    if (verb_takes_path(verb))
        act.place = place_of(around, target);
    if (act.place == PLACE_WORKSPACE)
        act.workspace_size = strnlen(around->workspace, strlen(target));
    else if (act.place == PLACE_HOME)
        act.workspace_size = target[0] == '~' ? 1 : strnlen(around->home, strlen(target));
    return act;
}

void command_line_add(struct buf *line, const char *word)
{
    if (line->size >= COMMAND_LINE_LIMIT)
        return;
    if (line->size > 0)
        buf_add_char(line, ' ');

    size_t start = line->size;
    buf_add(line, word, strnlen(word, COMMAND_LINE_LIMIT - start));
    for (size_t i = start; i < line->size; i++) {
        if (strchr(" \t\n\r\v\f", line->data[i]))
            line->data[i] = INNER_SPACE;
    }
}
