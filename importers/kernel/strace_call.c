#include "importers/kernel/strace_call.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "core/base/strings.h"
#include "importers/kernel/log_text.h"

struct bytes strace_call_name(const char *text)
{
    size_t size = strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789_");

    return size > 0 && text[size] == '(' ? (struct bytes){text, size} : (struct bytes){0};
}

/* Past a string or the annotation of -y, either of which may hold any punctuation. */
static const char *skip_enclosed(const char *at)
{
    char closing = *at == '"' ? '"' : '>';

    for (at++; *at; at++) {
        if (*at == '\\' && at[1])
            at++;
        else if (*at == closing && (closing == '"' || strchr(",)]} (", at[1])))
            return at + 1;
    }
    return at;
}

/* The comma or parenthesis that ends the argument, or the end of the text. */
static const char *argument_end(const char *at)
{
    for (size_t depth = 0; *at;) {
        if (*at == '"' || (*at == '<' && isalnum((unsigned char)at[-1]) && at[1] != '<')) {
            at = skip_enclosed(at);
            continue;
        }
        if (depth == 0 && (*at == ',' || *at == ')'))
            break;
        if (strchr("([{", *at))
            depth++;
        else if (depth > 0 && strchr(")]}", *at))
            depth--;
        at++;
    }
    return at;
}

static const char *read_string(const char *at, struct arena *arena, struct logged_call *call)
{
    struct buf text = {0};

    if (!take_text(&at, "\""))
        return NULL;
    if (!take_escaped(&at, '"', &text) || take_text(&at, "..."))
        call->event_flags |= EVENT_CUT;
    return keep_buf(arena, &text).data;
}

/* What -y puts after a descriptor. Any socket reads as "socket:". */
static const char *read_annotation(const char *at, struct arena *arena)
{
    struct buf text = {0};

    at += strcspn(at, "< ");
    if (!take_text(&at, "<"))
        return NULL;
    if (isupper((unsigned char)*at))
        return "socket:";

    /* -yy adds a device's numbers in brackets of their own. */
    size_t size = strcspn(at, "<>");
    take_escaped(&at, at[size] == '<' ? '<' : '>', &text);
    return keep_buf(arena, &text).data;
}

static const char *read_address(const char *argument, struct arena *arena, struct logged_call *call)
{
    const char *named = text_after(argument, "msg_name");
    const char *at = named ? text_after(named, "=") : argument;

    if (!starts_with(at, "{sa_family="))
        return NULL;

    const char *path = text_after(at, "sun_path=");
    if (take_text(&path, "@")) {
        path = read_string(path, arena, call);
        return path ? arena_printf(arena, "@%s", path) : NULL;
    }
    if (path)
        return read_string(path, arena, call);
    if (strstr(at, "AF_NETLINK"))
        return "family:16";
    if (strstr(at, "AF_UNSPEC"))
        return "family:0";

    const char *port = text_after(at, "port=htons(");
    return port ? address_of(arena, read_string(strchr(at, '"'), arena, call), symbols_value(port))
                : NULL;
}

static void read_argument(const char *at, enum argument_role role, struct arena *arena,
                          struct logged_call *call)
{
    if (role == ARG_WORDS) {
        struct buf words = {0};
        bool cut = false;

        take_words(&at, &words, &cut);
        call->words = keep_buf(arena, &words);
        call->event_flags |= cut ? EVENT_CUT : 0;
    } else if (role == ARG_ADDRESS) {
        call_set(call, role, 0, read_address(at, arena, call));
    } else if (role_is_string(role)) {
        call_set(call, role, 0, read_string(at, arena, call));
    } else if (role_is_descriptor(role)) {
        call_set(call, role, symbols_value(at), read_annotation(at, arena));
    } else {
        take_text(&at, "{flags=");
        call_set(call, role, symbols_value(at), NULL);
    }
}

static bool read_result(const char *at, struct arena *arena, struct logged_call *call)
{
    at += strspn(at, " ");
    if (!take_text(&at, "= "))
        return false;
    if (take_text(&at, "-1 E") || take_text(&at, "? E")) {
        call->error = starts_with(at, "RESTART") ? EINTR : errno_named(at - 1);
    } else if (*at == '?') {
        call->error = EINPROGRESS;
    } else if (isdigit((unsigned char)*at) || *at == '-') {
        call_set_result(call, symbols_value(at));
        call->resolved = read_annotation(at, arena);
    } else {
        return false;
    }
    return true;
}

bool strace_read_call(const char *text, struct arena *arena, struct logged_call *call)
{
    const char *roles = call->syscall->roles;
    const char *at = strchr(text, '(');

    while (at && (*at == '(' || *at == ',')) {
        const char *start = at + 1 + strspn(at + 1, " ");

        at = argument_end(start);
        /* The arguments of clone are named, and their order differs between architectures. */
        if (call->syscall->kind == EVENT_FORK && starts_with(start, "child_stack="))
            continue;
        take_text(&start, "flags=");
        if (*roles && *roles++ != ARG_UNUSED && start < at) {
            const char *argument = arena_copy(arena, start, (size_t)(at - start));

            read_argument(argument ? argument : "", (enum argument_role)roles[-1], arena, call);
        }
    }
    if (!at || *at != ')' || !read_result(at + 1, arena, call))
        return false;
    /* An exec that succeeds returns 0 and nothing else. */
    return call->syscall->kind != EVENT_EXEC || !call->has_result || call->result == 0;
}
