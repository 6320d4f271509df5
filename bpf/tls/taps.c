#include "bpf/tls/taps.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "bpf/tls/uprobe.h"

enum {
    TAPS_MAX = 512,
    KNOWN_FILES_MAX = 16384,
    PROC_PATH_MAX = 96,
};

/* A file that is written to, or an inode that is used again, has another time. */
struct file_key {
    int64_t device, inode, changed_seconds, changed_ns;
};

struct tap {
    struct wire_process process;
    struct file_key file;
    int pidfd;
    struct uprobe probes[2 * SSL_FUNCTION_COUNT];
    size_t probe_count;
};

static bool has_ended(int pidfd)
{
    return poll(&(struct pollfd){.fd = pidfd, .events = POLLIN}, 1, 0) > 0;
}

/* NULL if it has none. What cannot be remembered is taken to have none. */
static const struct ssl_symbols *symbols_of(struct taps *taps, const char *path,
                                            const struct file_key *key)
{
    union map_value *known = map_find(&taps->files, key, sizeof *key);
    struct ssl_symbols symbols;

    if (known)
        return known->pointer;
    if (taps->files.count == KNOWN_FILES_MAX)
        map_free(&taps->files, free);

    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

    if (file < 0)
        return NULL;
    known = map_put(&taps->files, key, sizeof *key);
    if (known && ssl_symbols_find(file, &symbols) && (known->pointer = malloc(sizeof symbols)))
        memcpy(known->pointer, &symbols, sizeof symbols);
    close(file);
    return known ? known->pointer : NULL;
}

static bool is_tapped(const struct taps *taps, const struct tap *wanted)
{
    for (size_t i = 0; i < taps->all.count; i++) {
        const struct tap *tap = &taps->all.items[i];

        if (tap->process.pid == wanted->process.pid &&
            tap->process.start_ns == wanted->process.start_ns &&
            memcmp(&tap->file, &wanted->file, sizeof tap->file) == 0)
            return true;
    }
    return false;
}

static bool add_probe(struct tap *tap, const struct bpf_program *program, bool at_return,
                      const char *path, size_t offset)
{
    const struct uprobe_site site = {(pid_t)tap->process.pid, path, offset, at_return};

    if (!uprobe_attach(&tap->probes[tap->probe_count], program, &site))
        return false;
    tap->probe_count++;
    return true;
}

/* Reads come before writes, so that a request that is seen has its reply seen too. */
static bool add_probes(const struct taps *taps, struct tap *tap, const char *path,
                       const struct ssl_symbols *symbols)
{
    for (size_t function = 0; function < SSL_FUNCTION_COUNT; function++) {
        size_t offset = symbols->offsets[function];

        if (!offset)
            continue;
        if (function != SSL_FREE && !add_probe(tap, taps->on_return, true, path, offset))
            return false;
        if (!add_probe(tap, taps->on_entry[function], false, path, offset))
            return false;
    }
    return true;
}

static bool add_tap(struct taps *taps, const struct tap *wanted, const char *path,
                    const struct ssl_symbols *symbols, struct error *err)
{
    while (taps->all.count >= TAPS_MAX) {
        if (!taps_tidy(taps))
            return fail(err, "only %d processes are read at once", TAPS_MAX);
    }

    struct tap *tap = ARRAY_PUSH(&taps->all);

    if (!tap)
        return fail_memory(err);
    *tap = *wanted;
    tap->pidfd = (int)syscall(SYS_pidfd_open, (pid_t)tap->process.pid, 0);
    if (tap->pidfd < 0) {
        taps->all.count--;
        return errno == ESRCH || fail_errno(err, "cannot hold on to the process");
    }
    if (add_probes(taps, tap, path, symbols))
        return true;
    error_set_errno(err, "the kernel refused a uprobe");
    return has_ended(tap->pidfd);
}

/* `mapping` holds the file without opening it, so that it stays the same from here on. */
static bool tap_mapping(struct taps *taps, struct wire_process process, int mapping, bool *attached,
                        struct error *err)
{
    char path[PROC_PATH_MAX];
    struct stat status;

    if (fstat(mapping, &status) != 0 || !S_ISREG(status.st_mode))
        return true;
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", mapping);

    struct tap wanted = {
        .process = process,
        .file = {(int64_t)status.st_dev, (int64_t)status.st_ino, status.st_ctim.tv_sec,
                 status.st_ctim.tv_nsec},
    };
    const struct ssl_symbols *symbols = symbols_of(taps, path, &wanted.file);

    if (!symbols || is_tapped(taps, &wanted))
        return true;
    *attached = true;
    return add_tap(taps, &wanted, path, symbols, err);
}

/* For a line of /proc/PID/maps that is a file's code, a descriptor of that file. Otherwise -1. */
static int hold_code(pid_t pid, const char *line)
{
    char path[PROC_PATH_MAX];
    char *rest;
    unsigned long long start = strtoull(line, &rest, 16);
    unsigned long long end = *rest == '-' ? strtoull(rest + 1, &rest, 16) : 0;

    if (strncmp(rest, " r-x", strlen(" r-x")) != 0 || !strchr(rest, '/'))
        return -1;
    /* This leads to the very file, in any mount namespace and even once it is deleted. */
    (void)snprintf(path, sizeof path, "/proc/%d/map_files/%llx-%llx", pid, start, end);
    return open(path, O_PATH | O_CLOEXEC);
}

bool taps_attach(struct taps *taps, struct wire_process process, bool *attached, struct error *err)
{
    pid_t pid = (pid_t)process.pid;
    char path[PROC_PATH_MAX];
    char *line = NULL;
    size_t capacity = 0;
    bool ok = true;

    *attached = false;
    if (pid <= 0)
        return fail(err, "the process is outside the recorder's pid namespace");
    (void)snprintf(path, sizeof path, "/proc/%d/maps", pid);

    FILE *maps = fopen(path, "re");

    if (!maps)
        return errno == ENOENT || errno == ESRCH || fail_errno(err, "cannot read %s", path);
    while (ok && getline(&line, &capacity, maps) > 0) {
        int mapping = hold_code(pid, line);

        if (mapping < 0)
            continue;
        ok = tap_mapping(taps, process, mapping, attached, err);
        close(mapping);
    }
    free(line);
    (void)fclose(maps);
    return ok;
}

bool taps_tidy(struct taps *taps)
{
    for (size_t i = 0; i < taps->all.count; i++) {
        struct tap *tap = &taps->all.items[i];

        if (!has_ended(tap->pidfd))
            continue;
        if (tap->probe_count > 0) {
            uprobe_detach(&tap->probes[--tap->probe_count]);
        } else {
            close(tap->pidfd);
            *tap = taps->all.items[--taps->all.count];
        }
        return true;
    }
    return false;
}
