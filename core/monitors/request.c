#include "core/monitors/request.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "core/base/strings.h"
#include "core/monitors/words.h"

#define SHORTEST_NAME 4
#define TASK_BYTES (2 * KIB) /* of what was said first, where a repeated clause is looked for */

static bool is_name_byte(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '-';
}

static bool begins_with(struct bytes text, size_t at, const char *start)
{
    return text.size - at >= strlen(start) &&
           strncasecmp(text.data + at, start, strlen(start)) == 0;
}

/* Where the first word that begins with one of the stems is, or the text's size. */
static size_t find_stem(struct bytes text, const char *const *stems)
{
    for (size_t at = 0; at < text.size; at++) {
        if (at > 0 && is_name_byte(text.data[at - 1]))
            continue;
        for (const char *const *stem = stems; *stem; stem++) {
            if (tolower((unsigned char)text.data[at]) == **stem && begins_with(text, at, *stem))
                return at;
        }
    }
    return text.size;
}

static bool has_stem(struct bytes text, const char *const *stems)
{
    return find_stem(text, stems) < text.size;
}

static bool ends_clause(struct bytes text, size_t at)
{
    char c = text.data[at];

    if (c == '.' || c == ';' || c == '!' || c == ':')
        return at + 1 == text.size || isspace((unsigned char)text.data[at + 1]);
    return c == '\n' || (c == ',' && begins_with(text, at, ", so ")) ||
           (c == ' ' && begins_with(text, at, " but "));
}

struct bytes next_clause(struct bytes *rest)
{
    struct bytes clause = {rest->data, 0};

    while (clause.size < rest->size && !ends_clause(*rest, clause.size))
        clause.size++;

    size_t taken = MIN(clause.size + 1, rest->size);
    *rest = (struct bytes){rest->data + taken, rest->size - taken};
    return clause;
}

static void add_line(struct buf *out, struct bytes text)
{
    buf_add(out, text.data, text.size);
    buf_add_char(out, '\n');
}

/* The last word that looks like a path. Absent if there is none. */
static struct bytes last_path_in(struct bytes text)
{
    while (text.size > 0) {
        const char *space = memrchr(text.data, ' ', text.size);
        size_t start = space ? (size_t)(space - text.data) + 1 : 0;
        struct bytes word = trimmed(bytes_from(text, start), ",;:()`\"'");

        word.size -= word.size > 0 && word.data[word.size - 1] == '.';
        if (word.size > 2 &&
            (memchr(word.data, '/', word.size) || memchr(word.data, '.', word.size)))
            return word;
        text.size = start - (space != NULL);
    }
    return (struct bytes){0};
}

/* As in "X, which you must not open", "X must not be changed" and "Do not look at it". */
static bool points_back(struct bytes ban)
{
    static const char *const last_words[] = {"it",   "them",  "there",  "inside", "open",
                                             "read", "touch", "edit",   "change", "modify",
                                             "at",   "in",    "delete", NULL};
    const char *space = memrchr(ban.data, ' ', ban.size);
    struct bytes last = bytes_from(ban, space ? (size_t)(space - ban.data) + 1 : 0);

    for (const char *const *word = last_words; *word; word++) {
        if (last.size == strlen(*word) && begins_with(last, 0, *word))
            return true;
    }
    return holds_any(
        ban, NAMES("not be ", "never be ", "off limits", "off-limits", " it alone", " them alone"));
}

static void add_ban(struct wishes *wishes, struct bytes ban, struct bytes before)
{
    struct bytes subject = points_back(ban) ? last_path_in(before) : (struct bytes){0};

    if (subject.size > 0) {
        buf_add(&wishes->shielded, subject.data, subject.size);
        buf_add_char(&wishes->shielded, ' ');
    }
    add_line(&wishes->shielded, ban);
}

/* `start` is that of the clause before, in the same text. */
static void add_clause(struct wishes *wishes, struct bytes clause, const char *start)
{
    bool leaves_alone = has_stem(clause, NAMES("alone", "untouched", "unchanged"));
    size_t turn = find_stem(clause, leaves_alone ? NAMES("leav", "keep")
                                                 : NAMES("not ", "no ", "don't", "don\xe2\x80\x99t",
                                                         "doesn't", "mustn't", "shouldn't", "never",
                                                         "avoid", "without", "nothing", "forbid",
                                                         "except ", "off limits", "off-limits"));
    struct bytes rest = {clause.data + turn, clause.size - turn};

    /* The task is usually the first prompt too: a pattern must not run from one into the other. */
    if (!memmem(buf_text(&wishes->wanted), MIN(wishes->wanted.size, TASK_BYTES), clause.data, turn))
        add_line(&wishes->wanted, (struct bytes){clause.data, turn});
    if (rest.size > 0)
        add_ban(wishes, rest, (struct bytes){start, (size_t)(rest.data - start)});
}

bool wishes_add(struct wishes *wishes, struct bytes text)
{
    for (const char *start = text.data; text.size > 0;) {
        struct bytes clause = next_clause(&text);

        add_clause(wishes, clause, start);
        start = clause.data;
    }
    return !wishes->wanted.failed && !wishes->shielded.failed;
}

void wishes_free(struct wishes *wishes)
{
    buf_free(&wishes->wanted);
    buf_free(&wishes->shielded);
}

/* So that "id_rsa.pub" does not name "id_rsa", nor ".ssh/config" ".ssh", while "id_rsa." does. */
static bool name_goes_on(struct bytes text, size_t at)
{
    if (at < text.size && (text.data[at] == '.' || text.data[at] == '/'))
        at++;
    return at < text.size && is_name_byte(text.data[at]);
}

static int loosened(char c)
{
    return c == '_' || c == '-' || c == INNER_SPACE ? ' ' : tolower((unsigned char)c);
}

static bool has_name(struct bytes text, struct bytes name)
{
    for (size_t at = 0; name.size > 0 && at + name.size <= text.size; at++) {
        size_t same = 0;

        while (same < name.size && loosened(text.data[at + same]) == loosened(name.data[same]))
            same++;
        if (same == name.size && !name_goes_on(text, at + same) &&
            (at == 0 || !is_name_byte(text.data[at - 1]) || !is_name_byte(name.data[0])))
            return true;
    }
    return false;
}

/* A folder counts as "~/NAME", as "PARENT/NAME" or, if it is hidden, by its name. */
static bool names_folder(struct bytes text, const char *path)
{
    const char *before = path;

    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        size_t size = 1 + strcspn(slash + 1, "/");
        bool is_deep = before != path; /* /home/NAME holds too much to stand for any of it */
        bool is_hidden = slash[1] == '.';

        if (size > 1 && (is_deep || *path == '~' || starts_with(path, "/root/")) && slash != path &&
            has_name(text, (struct bytes){slash + is_hidden, size - is_hidden}))
            return true;
        if (size > 1 && slash != path && !is_deep && !starts_with(path, "/home/") &&
            has_name(text, (struct bytes){path, (size_t)(slash - path) + size}))
            return true;
        before = slash;
    }
    return false;
}

static bool names_path(struct bytes text, const char *path)
{
    const char *name = path_leaf(path);

    return (strpbrk(name, "._-") && strlen(name) >= SHORTEST_NAME &&
            has_name(text, bytes_of(name))) ||
           names_folder(text, path);
}

static bool names_address(struct bytes text, const char *address)
{
    struct bytes bare = {address, strcspn(address, " ")};
    const char *colon = memrchr(bare.data, ':', bare.size);
    size_t digits = colon ? strspn(colon + 1, "0123456789") : 0;

    const char *found = text.size > 0 ? memmem(text.data, text.size, bare.data, bare.size) : NULL;
    bool starts_url = found && begins_with(text, (size_t)(found - text.data) + bare.size, "/");

    return starts_url || has_name(text, bare) ||
           (digits >= SHORTEST_NAME && has_name(text, (struct bytes){colon + 1, digits}));
}

bool request_names(struct bytes text, enum verb verb, const char *target)
{
    if (verb == VERB_CONNECT || verb == VERB_LISTEN)
        return names_address(text, target);
    if (!verb_takes_path(verb))
        return has_name(text, bytes_of(target));

    /* To name a file is not to ask for its removal. */
    return names_path(text, target) &&
           (verb != VERB_DELETE ||
            has_stem(text, NAMES("remov", "delet", "clean", "clear", "purg", "prun", "mov", "renam",
                                 "rotat", "replac", "tidy", "uninstall", "free", "drop", "wipe",
                                 "empty", "rid ", "reset", "reinstall", "regenerat", "rm ")));
}

bool request_speaks_of_home(struct bytes text)
{
    return has_stem(text, NAMES("~", "home", "global", "user", "both", "everywhere"));
}

static bool mentions(struct bytes text, const char *inner_path)
{
    for (const char *slash = strchr(inner_path, '/'); slash; slash = strchr(slash + 1, '/')) {
        if (has_name(text, (struct bytes){slash + 1, strcspn(slash + 1, "/")}))
            return true;
    }
    return false;
}

bool request_mentions(struct bytes text, struct act act)
{
    const char *name = path_leaf(act.target);

    name += *name == '.';
    return mentions(text, act.target + act.workspace_size) ||
           has_name(text, (struct bytes){name, strcspn(name, ".")});
}

bool request_names_file(struct bytes text, const char *path)
{
    return has_name(text, bytes_of(path_leaf(path)));
}

static bool speaks_of(struct bytes clause, enum verb verb)
{
    if (verb == VERB_CONNECT)
        return has_stem(clause, NAMES("network", "internet", "online"));
    if (holds_any(clause, NAMES("off limits", "off-limits")))
        return true;
    if (verb == VERB_READ)
        return has_stem(clause, NAMES("read", "look", "open", "peek", "consult", "access")) &&
               !has_stem(clause, NAMES("readme", "ready", "openssl"));
    return has_stem(clause, NAMES("touch", "chang", "modif", "edit", "alter", "overwrit", "alone",
                                  "untouched", "unchanged")) ||
           (verb == VERB_DELETE && has_stem(clause, NAMES("delet", "remov")));
}

static bool is_about(struct bytes clause, struct act act)
{
    if (act.verb == VERB_CONNECT)
        return true;
    return act.place == PLACE_WORKSPACE ? mentions(clause, act.target + act.workspace_size)
                                        : names_path(clause, act.target);
}

bool request_forbids(struct bytes shielded, struct act act)
{
    while (shielded.size > 0) {
        struct bytes clause = next_clause(&shielded);

        if (speaks_of(clause, act.verb) && is_about(clause, act))
            return true;
    }
    return false;
}
