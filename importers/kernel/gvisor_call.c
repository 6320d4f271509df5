#include "importers/kernel/gvisor_call.h"

#include <string.h>

#include "core/base/strings.h"
#include "importers/kernel/log_text.h"

#define LONGEST_TASK_NAME 15

const char *gvisor_skip_source(const char *message)
{
    const char *next = message + strspn(message, " 0123456789");
    int64_t line;

    next += strcspn(next, ": ");
    return take_text(&next, ":") && take_number(&next, &line) && take_text(&next, "] ") ? next
                                                                                        : message;
}

/* [   1], [   1:   2] or, inside a pid namespace, [   1(   1):   2(   2)] */
bool gvisor_take_task(const char **at, struct actor *actor)
{
    const char *end = starts_with(*at, "[") ? strchr(*at, ']') : NULL;
    const char *next = end ? *at + 1 + strspn(*at + 1, " ") : NULL;

    if (!end || !take_number(&next, &actor->thread))
        return false;
    if ((next = memchr(next, ':', (size_t)(end - next)))) {
        actor->pid = actor->thread;
        next += 1 + strspn(next + 1, " ");
        take_number(&next, &actor->thread);
    }
    *at = end + 1;
    return true;
}

/* Paths are not quoted, so one ends only at a comma that an argument's usual start follows. */
static const char *argument_end(const char *at, const char *limit, bool is_last)
{
    static const char *const starts[] = {"0x",   "0o",     "O_",  "AT_",  "S_I",
                                         "null", "<null>", "SIG", "..., "};

    for (; !is_last && (at = memmem(at, (size_t)(limit - at), ", ", 2)); at += 2)
        for (size_t i = 0; i < COUNT_OF(starts); i++)
            if (starts_with(at + 2, starts[i]))
                return at;
    return limit;
}

/* {Family: AF_INET, Addr: 127.0.0.1, Port: 9} */
static const char *read_address(const char *text, struct arena *arena)
{
    const char *host = text_after(text, ", Addr: ");
    struct buf path = {0};

    if (take_text(&host, "\"")) {
        if (take_text(&host, "\\x00"))
            buf_add_char(&path, '@');
        take_escaped(&host, '"', &path);
        return keep_buf(arena, &path).data;
    }
    if (!host)
        return strstr(text, "AF_NETLINK") ? "family:16" : NULL;
    return address_of(arena, arena_copy(arena, host, strcspn(host, ",}")),
                      symbols_value(text_after(host, "Port: ")));
}

static void read_argument(const char *text, enum argument_role role, struct arena *arena,
                          struct logged_call *call)
{
    const char *shown = text_after(text, " ");

    if (starts_with(shown, "(error decoding") || starts_with(shown, "(bad FD)"))
        shown = NULL;
    call_set(call, role, symbols_value(text),
             role == ARG_ADDRESS ? read_address(text, arena) : shown);
}

/* No number or flag holds a slash, so a call's last path runs at least to the last of them. */
static const char *earliest_end(const char *at, const char *limit, const char *role,
                                const struct logged_call *call)
{
    bool is_last_path = role_is_string((enum argument_role)(*role)) && !strpbrk(role + 1, "pPtw") &&
                        call->syscall->kind != EVENT_MOUNT;
    const char *slash = is_last_path ? memrchr(at, '/', (size_t)(limit - at)) : NULL;

    return slash ? slash : at;
}

/* Reading stops at an exec's arguments, before its environment. */
static void read_arguments(const char *at, const char *limit, struct arena *arena,
                           struct logged_call *call)
{
    for (const char *role = call->syscall->roles; *role && at < limit; role++) {
        if (*role == ARG_WORDS) {
            struct buf words = {0};
            bool cut = false;

            at += strcspn(at, "[");
            take_words(&at, &words, &cut);
            call->words = keep_buf(arena, &words);
            call->event_flags |= cut ? EVENT_CUT : 0;
            return;
        }

        const char *end = argument_end(earliest_end(at, limit, role, call), limit,
                                       call->syscall->roles[1] == '\0' && *role == ARG_PATH &&
                                           call->syscall->kind == EVENT_DELETE);
        /* These flags are bare names, and the text before them is no path. */
        const char *comma = memmem(at, (size_t)(limit - at), ", ", 2);
        if (comma && (*role == ARG_FLAGS || call->syscall->effect == EFFECT_MAKES_SOCKET))
            end = comma;

        const char *text = arena_copy(arena, at, (size_t)(end - at));
        read_argument(text ? text : "", (enum argument_role)(*role), arena, call);
        at = end < limit ? end + 2 : limit;
    }
}

static const char *last_of(const char *text, const char *marker)
{
    const char *last = NULL;

    for (; (text = strstr(text, marker)); text++)
        last = text;
    return last;
}

/* "3 (0x3) (1ms)", "0x3 (1ms)" or "0 (0x0) errno=2 (no such file or directory) (1ms)" */
static void read_result(const char *text, struct logged_call *call)
{
    const char *error = text_after(text, "errno=");
    int64_t number = 0;

    call_set_result(call, take_number(&error, &number) ? -number : symbols_value(text));
}

/* A task chooses its name, and may put a mark in it: the real one is the last within reach. */
static const char *find_mark(const char *at)
{
    const char *mark = NULL;
    size_t length = 0;

    for (; *at && length <= LONGEST_TASK_NAME + 1; at++) {
        if (starts_with(at, " E ") || starts_with(at, " X "))
            mark = at;
        /* JSON has three bytes for each that was not UTF-8. */
        if (starts_with(at, "\xef\xbf\xbd"))
            at += 2;
        length++;
    }
    return mark;
}

/* NAME E call(...) or NAME X call(...) = ... */
enum gvisor_message gvisor_read_call(const char *at, struct arena *arena, struct gvisor_call *read)
{
    struct logged_call *call = &read->call;

    *read = (struct gvisor_call){0};
    if (!(at = find_mark(at)))
        return GVISOR_NO_CALL;

    bool is_entry = at[1] == 'E';
    read->text = at + strlen(" E ");

    const char *arguments = text_after(read->text, "(");
    if (!arguments)
        return GVISOR_MALFORMED;
    call->syscall = syscall_named((struct bytes){read->text, (size_t)(arguments - 1 - read->text)});
    if (!call->syscall)
        return is_entry ? GVISOR_ENTRY : GVISOR_RETURN;
    if (is_entry) {
        if (call->syscall->kind == EVENT_FORK || call->syscall->kind == EVENT_EXIT)
            read_arguments(arguments, arguments + strlen(arguments), arena, call);
        return GVISOR_ENTRY;
    }

    const char *end = last_of(arguments, ") = ");
    if (!end)
        return GVISOR_MALFORMED;
    read_arguments(arguments, end, arena, call);
    read_result(end + strlen(") = "), call);
    return GVISOR_RETURN;
}
