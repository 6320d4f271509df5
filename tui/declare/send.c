/* The sender's end of a channel. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/base/parcel.h"
#include "tui/declare/wire.h"

#define MOST_ANCESTORS 64

/* Under the minute after which a harness may give up on its hook, and run the call. */
#define ANSWER_PATIENCE_MS 30000

static enum delivery call(int line, const struct sockaddr_un *address)
{
    if (connect(line, (const struct sockaddr *)address, sizeof *address) == 0)
        return DELIVERY_QUEUED;
    return errno == EAGAIN ? DELIVERY_FAILED : DELIVERY_NO_RECORDER;
}

/* 0 if it cannot be told. */
static long parent_of(long pid)
{
    char path[64], text[256];

    (void)snprintf(path, sizeof path, "/proc/%ld/stat", pid);
    if (!read_small_file(path, text, sizeof text))
        return 0;

    const char *name_end = strrchr(text, ')');
    size_t state_size = strlen(") S ");
    return name_end && strlen(name_end) > state_size ? strtol(name_end + state_size, NULL, 10) : 0;
}

static enum delivery call_by_ancestry(int line)
{
    struct socket_folder folder = socket_folder();
    long pid = socket_folder_is_private(&folder) ? getpid() : 0;

    for (int i = 0; pid > 0 && i < MOST_ANCESTORS; i++, pid = parent_of(pid)) {
        struct sockaddr_un address = socket_address(&folder, pid);
        enum delivery outcome =
            access(address.sun_path, F_OK) == 0 ? call(line, &address) : DELIVERY_NO_RECORDER;

        if (outcome != DELIVERY_NO_RECORDER)
            return outcome;
    }
    return DELIVERY_NO_RECORDER;
}

static enum delivery call_recorder(int line)
{
    const char *named = getenv(CHANNEL_VARIABLE);
    struct sockaddr_un address = {.sun_family = AF_UNIX};

    if (!named || !*named || strlen(named) >= sizeof address.sun_path)
        return call_by_ancestry(line);
    memcpy(address.sun_path, named, strlen(named) + 1);
    return call(line, &address);
}

/* A write past the limit on the size of files would end this process with a signal. */
static bool fits_in_file(size_t size)
{
    struct rlimit limit;

    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size <= limit.rlim_cur;
}

static bool fill_and_seal(int file, struct bytes body)
{
    return write_all(file, body) &&
           fcntl(file, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_SHRINK | F_SEAL_GROW) == 0;
}

static bool send_message(int line, struct packet packet, struct bytes body)
{
    int file = memfd_create("sysalibi-message", MFD_CLOEXEC | MFD_ALLOW_SEALING);

    if (file < 0)
        return false;
    if (body.size > CHANNEL_BODY_LIMIT || !fits_in_file(body.size)) {
        packet.topic = TOPIC_TOO_LONG;
        body.size = 0;
    }

    bool sent = fill_and_seal(file, body) && parcel_send(line, &packet, sizeof packet, file);
    close(file);
    return sent;
}

/* The recorder's own name for its socket is the path inside a sandbox too. */
static bool recorder_answers(int line)
{
    struct sockaddr_un address = {0};
    socklen_t size = sizeof address - 1;
    struct stat status;

    return getpeername(line, (struct sockaddr *)&address, &size) == 0 &&
           stat(address.sun_path, &status) == 0 && (status.st_mode & ANSWERING_MARK);
}

/* A held call waits for as long as it takes: its harness is frozen, and cannot time it out. */
static bool is_cleared(int line)
{
    struct pollfd wait = {.fd = line, .events = POLLIN};

    for (bool is_held = false;; is_held = true) {
        char answer;

        if (TEMP_FAILURE_RETRY(poll(&wait, 1, is_held ? -1 : ANSWER_PATIENCE_MS)) <= 0)
            return false;
        if (recv(line, &answer, sizeof answer, 0) != sizeof answer)
            return !is_held;
        if (answer != ANSWER_HELD)
            return answer == ANSWER_GO;
    }
}

enum delivery channel_send(enum topic topic, int64_t time_ns, struct bytes body)
{
    int line = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

    if (line < 0)
        return DELIVERY_FAILED;

    enum delivery outcome = call_recorder(line);
    if (outcome == DELIVERY_QUEUED && !send_message(line, (struct packet){topic, time_ns}, body))
        outcome = DELIVERY_FAILED;
    if (outcome == DELIVERY_QUEUED && topic != TOPIC_MCP_SERVER && recorder_answers(line) &&
        !is_cleared(line))
        outcome = DELIVERY_REFUSED;
    close(line);
    return outcome;
}
