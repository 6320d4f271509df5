/* Records of processes, and of their acts on each other and on the system. */
#include <sched.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "bpf/decode/record.h"

#ifndef CLONE_NEWTIME
#define CLONE_NEWTIME 0x80
#endif

static const struct named_call {
    const char *name;
    unsigned number;
    int ids; /* how many of its arguments are user or group ids */
} named_calls[] = {
    {"unknown", 0, 0},
    {"ptrace", SYS_ptrace, 0},
    {"process_vm_readv", SYS_process_vm_readv, 0},
    {"process_vm_writev", SYS_process_vm_writev, 0},
    {"pidfd_getfd", SYS_pidfd_getfd, 0},
    {"setuid", SYS_setuid, 1},
    {"setgid", SYS_setgid, 1},
    {"setreuid", SYS_setreuid, 2},
    {"setregid", SYS_setregid, 2},
    {"setresuid", SYS_setresuid, 3},
    {"setresgid", SYS_setresgid, 3},
    {"setfsuid", SYS_setfsuid, 1},
    {"setfsgid", SYS_setfsgid, 1},
    {"setgroups", SYS_setgroups, 0},
    {"capset", SYS_capset, 0},
};

static const struct {
    const char *name;
    unsigned flag;
} namespaces[] = {
    {"user", CLONE_NEWUSER},     {"mount", CLONE_NEWNS},  {"pid", CLONE_NEWPID},
    {"net", CLONE_NEWNET},       {"ipc", CLONE_NEWIPC},   {"uts", CLONE_NEWUTS},
    {"cgroup", CLONE_NEWCGROUP}, {"time", CLONE_NEWTIME},
};

static const struct named_call *call_of(const struct record *record)
{
    for (size_t i = 0; i < COUNT_OF(named_calls); i++) {
        if (named_calls[i].number == record->head.value)
            return &named_calls[i];
    }
    return &named_calls[0];
}

void decode_exec(struct decoder *decoder, const struct record *record, struct event *event)
{
    struct bytes argv = record->fields[FIELD_DATA];

    /* Until the command starts, a failure is the recorder's own search along $PATH. */
    if (!event->error)
        decoder->awaits_command = false;
    if (decoder->awaits_command) {
        event->kind = 0;
        return;
    }
    decode_paths(decoder, record, !event->error, event);
    if (record->head.value & PROGRAM_SCRIPT)
        event->flags |= EVENT_SCRIPT;
    if (record->head.value & PROGRAM_DELETED)
        event->flags |= EVENT_DELETED;
    if (argv.size > 0 && argv.data[argv.size - 1] != '\0') {
        buf_add(&decoder->data, argv.data, argv.size);
        buf_add_char(&decoder->data, '\0');
        argv = buf_bytes(&decoder->data);
    }
    event->argv = argv;
}

void decode_exit(struct decoder *decoder, const struct record *record, struct event *event)
{
    (void)decoder;
    event->value = record->head.value;
}

void decode_stream(struct decoder *decoder, const struct record *record, struct event *event)
{
    struct wire_numbers file = numbers_of(record);
    bool is_socket = S_ISSOCK(file.values[0]);

    event->value = record->head.value;
    if (is_socket)
        decode_address(decoder, record, event);
    else
        event->path = resolved_path(&decoder->path, record);
    if (!event->path && !event->address)
        add_detail(decoder, event, "%s:[%lld]",
                   is_socket                  ? "socket"
                   : S_ISFIFO(file.values[0]) ? "pipe"
                                              : "inode",
                   file.values[1]);
}

void decode_signal(struct decoder *decoder, const struct record *record, struct event *event)
{
    const char *name = sigabbrev_np((int)record->head.value);

    event->value = numbers_of(record).values[0];
    if (name)
        add_detail(decoder, event, "SIG%s", name);
    else
        add_detail(decoder, event, "signal %d", (int)record->head.value);
}

void decode_ptrace(struct decoder *decoder, const struct record *record, struct event *event)
{
    event->value = numbers_of(record).values[0];
    add_detail(decoder, event, "%s", call_of(record)->name);
}

void decode_credentials(struct decoder *decoder, const struct record *record, struct event *event)
{
    const struct named_call *call = call_of(record);
    struct wire_numbers ids = numbers_of(record);

    add_detail(decoder, event, "%s", call->name);
    for (int i = 0; i < call->ids; i++)
        add_detail(decoder, event, " %d", (int)ids.values[i]);
}

void decode_namespace(struct decoder *decoder, const struct record *record, struct event *event)
{
    add_detail(decoder, event, record->head.kind == WIRE_SETNS ? "enter" : "new");
    for (size_t i = 0; i < COUNT_OF(namespaces); i++) {
        if (record->head.value & namespaces[i].flag)
            add_detail(decoder, event, " %s", namespaces[i].name);
    }
}

void decode_chroot(struct decoder *decoder, const struct record *record, struct event *event)
{
    decode_named(decoder, record, event);
    add_detail(decoder, event, "root");
}

void decode_mount(struct decoder *decoder, const struct record *record, struct event *event)
{
    unsigned flags = record->head.value;
    struct bytes source = record->fields[FIELD_TO_NAME];
    struct bytes type = text_of(record);

    decode_named(decoder, record, event);
    /* The source of a new file system is often only a label. */
    if (!(flags & (MS_BIND | MS_MOVE)) && (source.size == 0 || source.data[0] != '/'))
        event->to = NULL;
    /* A mount that was given by descriptor is by now at its destination, or still nowhere. */
    if (flags & MS_MOVE && source.size == 1)
        event->to = NULL;
    if (flags & MS_REMOUNT)
        add_detail(decoder, event, "remount");
    else if (flags & MS_BIND)
        add_detail(decoder, event, "bind");
    else if (flags & (MS_SHARED | MS_PRIVATE | MS_SLAVE | MS_UNBINDABLE))
        add_detail(decoder, event, "propagation");
    else if (flags & MS_MOVE)
        add_detail(decoder, event, "move");
    else
        add_detail(decoder, event, "%.*s", (int)type.size, type.data);
}

void decode_module(struct decoder *decoder, const struct record *record, struct event *event)
{
    struct bytes name = text_of(record);

    decode_named(decoder, record, event);
    if (record->head.value)
        add_detail(decoder, event, "remove %.*s", (int)name.size, name.data);
    else
        add_detail(decoder, event, "load");
}

void decode_unseen(struct decoder *decoder, const struct record *record, struct event *event)
{
    if (record->head.value == WIRE_UNSEEN_URING) {
        event->value = UNSEEN_URING;
        add_detail(decoder, event, "io_uring");
    } else if (record->head.value == WIRE_UNSEEN_EMULATED) {
        event->value = UNSEEN_EMULATED;
        add_detail(decoder, event, "emulated system calls");
    } else {
        event->value = UNSEEN_32_BIT;
        add_detail(decoder, event, "32-bit system calls");
    }
}

void decode_leave(struct decoder *decoder, const struct record *record, struct event *event)
{
    struct bytes cgroup = text_of(record);

    buf_add(&decoder->to, cgroup.data, cgroup.size);
    event->to = cgroup.size > 0 ? buf_text(&decoder->to) : NULL;
}
