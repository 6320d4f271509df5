#include "bpf/stream/transport.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <linux/vm_sockets.h>

#include "core/base/strings.h"

#define UNIX_PREFIX "unix:"
#define VSOCK_PREFIX "vsock:"

struct endpoint {
    union {
        struct sockaddr any;
        struct sockaddr_un local;
        struct sockaddr_vm vm;
    };
    socklen_t size;
};

static bool names_socket(const char *address)
{
    return starts_with(address, UNIX_PREFIX) || starts_with(address, VSOCK_PREFIX);
}

static bool parse_unix(const char *path, struct endpoint *endpoint, struct error *err)
{
    size_t length = strlen(path);

    if (length == 0 || length >= sizeof endpoint->local.sun_path)
        return fail(err, UNIX_PREFIX " takes a path of 1 to %zu bytes",
                    sizeof endpoint->local.sun_path - 1);
    *endpoint = (struct endpoint){.local.sun_family = AF_UNIX, .size = sizeof endpoint->local};
    memcpy(endpoint->local.sun_path, path, length + 1);
    return true;
}

static bool parse_vsock(const char *text, unsigned machine, struct endpoint *endpoint,
                        struct error *err)
{
    char *end;
    long long port = strtoll(text, &end, 10);

    if (end == text || *end || port < 0 || port >= VMADDR_PORT_ANY)
        return fail(err, VSOCK_PREFIX " takes the number of a port, not '%s'", text);
    *endpoint = (struct endpoint){
        .vm = {.svm_family = AF_VSOCK, .svm_cid = machine, .svm_port = (unsigned)port},
        .size = sizeof endpoint->vm,
    };
    return true;
}

/* Whoever can connect can write the record, so a Unix socket is its owner's alone. */
static bool listen_at(int descriptor, const struct endpoint *endpoint)
{
    mode_t mask = umask(S_IRWXG | S_IRWXO);
    bool ok = bind(descriptor, &endpoint->any, endpoint->size) == 0 && listen(descriptor, 1) == 0;

    umask(mask);
    return ok;
}

static int open_socket(const char *address, bool listens, struct error *err)
{
    const char *rest = strchr(address, ':') + 1;
    struct endpoint endpoint;

    if (starts_with(address, UNIX_PREFIX)
            ? !parse_unix(rest, &endpoint, err)
            : !parse_vsock(rest, listens ? VMADDR_CID_ANY : VMADDR_CID_HOST, &endpoint, err))
        return -1;

    int descriptor = socket(endpoint.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);

    if (descriptor >= 0 && (listens ? listen_at(descriptor, &endpoint)
                                    : connect(descriptor, &endpoint.any, endpoint.size) == 0))
        return descriptor;
    error_set_errno(err, "cannot %s %s", listens ? "listen at" : "connect to", address);
    if (descriptor >= 0)
        close(descriptor);
    return -1;
}

static int open_file(const char *address, int standard, int flags, struct error *err)
{
    int descriptor = text_equal(address, "-")
                         ? fcntl(standard, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)
                         : open(address, flags | O_CLOEXEC | O_NOCTTY, S_IRUSR | S_IWUSR);

    if (descriptor < 0)
        error_set_errno(err, "cannot open %s", address);
    return descriptor;
}

int transport_connect(const char *address, struct error *err)
{
    if (names_socket(address))
        return open_socket(address, false, err);
    return open_file(address, STDOUT_FILENO, O_WRONLY | O_CREAT | O_TRUNC, err);
}

int transport_open(const char *address, bool *listens, struct error *err)
{
    *listens = names_socket(address);
    if (*listens)
        return open_socket(address, true, err);
    return open_file(address, STDIN_FILENO, O_RDONLY | O_NONBLOCK, err);
}

void transport_unlink(const char *address)
{
    if (starts_with(address, UNIX_PREFIX))
        unlink(address + strlen(UNIX_PREFIX));
}
