#include "tui/visibility/operations.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bpf/sandbox/insist.h"
#include "core/base/files.h"
#include "core/base/strings.h"

#define MARKERS_FILE "markers"
#define NEW_NAME "renamed"
#define LINK_TARGET "nowhere"

/* What every file holds and every socket carries. As a program, it ends with SCRIPT_STATUS. */
#define CONTENT "#!/bin/sh\nexit 42\n"

enum {
    SCRIPT_STATUS = 42,
    NEW_MODE = 0640,
    LEAST_PORT = 10000,
    PORT_COUNT = 20000, /* ends below the ports that Linux hands out */
    LISTENER_WAIT_SECONDS = 30,
};

/* One operation, as it goes on. */
struct deed {
    const struct marker *marker;
    const char *name;
    int listener;
    int status; /* of the program */
    int source; /* the file that was opened for reading */
};

/* These return false with errno set. */
struct operation {
    enum event_kind kind;
    bool (*act)(struct deed *deed);
    bool (*prove)(const struct deed *deed);
    mode_t planted; /* the mode of the file that it needs, if any */
    int socket_type;
};

/* For an effect that is missing, though no call failed. */
static bool expect(bool holds)
{
    if (!holds)
        errno = ENODATA;
    return holds;
}

static bool put_content(int fd)
{
    return fd >= 0 && write(fd, CONTENT, strlen(CONTENT)) >= 0 && close(fd) == 0;
}

static bool has_content(int fd)
{
    char found[sizeof CONTENT] = {0};

    return fd >= 0 && read(fd, found, strlen(CONTENT)) >= 0 && expect(text_equal(found, CONTENT));
}

static bool do_read(struct deed *deed)
{
    deed->source = open(deed->name, O_RDONLY | O_CLOEXEC);
    return deed->source >= 0;
}

static bool was_read(const struct deed *deed)
{
    return has_content(deed->source);
}

static bool do_write(struct deed *deed)
{
    return put_content(open(deed->name, O_WRONLY | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR));
}

static bool was_written(const struct deed *deed)
{
    return has_content(open(deed->name, O_RDONLY));
}

static bool do_delete(struct deed *deed)
{
    return unlink(deed->name) == 0;
}

static bool is_gone(const struct deed *deed)
{
    return expect(access(deed->name, F_OK) != 0 && errno == ENOENT);
}

static bool do_rename(struct deed *deed)
{
    return rename(deed->name, NEW_NAME) == 0;
}

static bool was_renamed(const struct deed *deed)
{
    return is_gone(deed) && has_content(open(NEW_NAME, O_RDONLY));
}

static bool do_mkdir(struct deed *deed)
{
    return mkdir(deed->name, S_IRWXU) == 0;
}

static bool is_folder(const struct deed *deed)
{
    struct stat status;

    return stat(deed->name, &status) == 0 && expect(S_ISDIR(status.st_mode));
}

static bool do_chmod(struct deed *deed)
{
    return chmod(deed->name, NEW_MODE) == 0;
}

static bool has_new_mode(const struct deed *deed)
{
    struct stat status;

    return stat(deed->name, &status) == 0 && expect((status.st_mode & ALLPERMS) == NEW_MODE);
}

static bool do_symlink(struct deed *deed)
{
    return symlink(LINK_TARGET, deed->name) == 0;
}

static bool is_link(const struct deed *deed)
{
    char target[sizeof LINK_TARGET] = {0};

    return readlink(deed->name, target, strlen(LINK_TARGET)) >= 0 &&
           expect(text_equal(target, LINK_TARGET));
}

static bool do_exec(struct deed *deed)
{
    pid_t pid = fork();

    if (pid == 0) {
        execl(deed->name, deed->name, NULL);
        _exit(errno);
    }
    return pid > 0 && waitpid(pid, &deed->status, 0) == pid;
}

static bool has_run(const struct deed *deed)
{
    errno =
        WIFEXITED(deed->status) && WEXITSTATUS(deed->status) ? WEXITSTATUS(deed->status) : EINTR;
    return errno == SCRIPT_STATUS;
}

static bool do_connect(struct deed *deed)
{
    const struct sockaddr_in *address = &deed->marker->address;
    int fd = socket(AF_INET, SOCK_STREAM, 0);

    return fd >= 0 && connect(fd, address, sizeof *address) == 0 && put_content(fd);
}

static bool was_accepted(const struct deed *deed)
{
    return has_content(accept(deed->listener, NULL, NULL));
}

static bool do_send(struct deed *deed)
{
    const struct sockaddr_in *address = &deed->marker->address;
    int fd = socket(AF_INET, SOCK_DGRAM, 0);

    return fd >= 0 && sendto(fd, CONTENT, strlen(CONTENT), 0, address, sizeof *address) >= 0;
}

static bool was_received(const struct deed *deed)
{
    return has_content(deed->listener);
}

static const struct operation operations[OPERATION_COUNT] = {
    {EVENT_READ, do_read, was_read, .planted = S_IRUSR},
    {EVENT_WRITE, do_write, was_written, .planted = 0},
    {EVENT_DELETE, do_delete, is_gone, .planted = S_IRUSR},
    {EVENT_RENAME, do_rename, was_renamed, .planted = S_IRUSR},
    {EVENT_MKDIR, do_mkdir, is_folder, .planted = 0},
    {EVENT_CHMOD, do_chmod, has_new_mode, .planted = S_IRUSR},
    {EVENT_SYMLINK, do_symlink, is_link, .planted = 0},
    {EVENT_EXEC, do_exec, has_run, .planted = S_IRWXU},
    {EVENT_CONNECT, do_connect, was_accepted, .socket_type = SOCK_STREAM},
    {EVENT_SEND, do_send, was_received, .socket_type = SOCK_DGRAM},
};

enum event_kind operation_kind(size_t operation)
{
    return operations[operation].kind;
}

const char *operation_name(size_t operation)
{
    return event_kind_name(operations[operation].kind);
}

/* All of 127.0.0.0/8 is the loopback, which leaves room for a marker. */
static void spell_address(struct marker *marker, uint64_t lot)
{
    unsigned port = LEAST_PORT + (unsigned)((lot >> 32) % PORT_COUNT);
    uint32_t host =
        (uint32_t)IN_LOOPBACKNET << IN_CLASSA_NSHIFT | (1 + (uint32_t)lot % (IN_CLASSA_HOST - 1));
    char dotted[INET_ADDRSTRLEN];

    marker->address = (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons((uint16_t)port), .sin_addr.s_addr = htonl(host)};
    inet_ntop(AF_INET, &marker->address.sin_addr, dotted, sizeof dotted);
    (void)snprintf(marker->text, sizeof marker->text, "%s:%u", dotted, port);
}

static bool draw_marker(struct marker *marker, bool is_address, struct error *err)
{
    uint64_t lot;

    if (getrandom(&lot, sizeof lot, 0) != sizeof lot)
        return fail_errno(err, "cannot draw a marker");
    if (is_address)
        spell_address(marker, lot);
    else
        (void)snprintf(marker->text, sizeof marker->text, "mark-%016" PRIx64, lot);
    return true;
}

static bool plant_file(const char *folder, const char *name, struct bytes content, mode_t mode,
                       struct error *err)
{
    char path[PATH_MAX];

    if (snprintf(path, sizeof path, "%s/%s", folder, name) >= PATH_MAX)
        return fail(err, "the path %s is too long", folder);
    return file_create(path, content, err) &&
           (chmod(path, mode) == 0 || fail_errno(err, "cannot set the mode of %s", path));
}

static bool plant_marker(struct marker *marker, const struct operation *operation,
                         const char *folder, struct error *err)
{
    return draw_marker(marker, operation->socket_type != 0, err) &&
           (!operation->planted ||
            plant_file(folder, marker->text, bytes_of(CONTENT), operation->planted, err));
}

bool operations_plant(struct markers *markers, const char *workspace, const char *brackets,
                      struct error *err)
{
    static const struct operation bracket = {.planted = S_IRUSR};

    *markers = (struct markers){0};
    (void)snprintf(markers->brackets, sizeof markers->brackets, "%s", brackets);
    for (size_t i = 0; i < OPERATION_COUNT; i++) {
        if (!plant_marker(&markers->of[i], &operations[i], workspace, err))
            return false;
    }
    return plant_marker(&markers->opening, &bracket, brackets, err) &&
           plant_marker(&markers->closing, &bracket, brackets, err) &&
           plant_file(workspace, MARKERS_FILE,
                      (struct bytes){(const char *)markers, sizeof *markers}, S_IRUSR, err);
}

static bool start_listener(struct deed *deed, int type)
{
    const struct sockaddr_in *address = &deed->marker->address;
    const struct timeval wait = {.tv_sec = LISTENER_WAIT_SECONDS};

    deed->listener = socket(AF_INET, type | SOCK_CLOEXEC, 0);
    return deed->listener >= 0 &&
           setsockopt(deed->listener, SOL_SOCKET, SO_RCVTIMEO, &wait, sizeof wait) == 0 &&
           bind(deed->listener, address, sizeof *address) == 0 &&
           (type != SOCK_STREAM || listen(deed->listener, 1) == 0);
}

static void open_bracket(const struct markers *markers, const struct marker *bracket)
{
    char path[sizeof markers->brackets + sizeof bracket->text];

    (void)snprintf(path, sizeof path, "%s/%s", markers->brackets, bracket->text);
    insist(has_content(open(path, O_RDONLY | O_CLOEXEC)), "read the control's file");
}

static void read_markers(struct markers *markers)
{
    FILE *file = fopen(MARKERS_FILE, "re");

    insist(file && expect(fread(markers, sizeof *markers, 1, file) == 1),
           "read the markers, without which " OPERATIONS_WORD " does nothing");
    (void)fclose(file);
}

/*
 * Listening and proving name the markers too, so they stay outside the brackets. Descriptors are
 * left for the exit to close.
 */
static void perform(const struct markers *markers, int errors[OPERATION_COUNT])
{
    struct deed deeds[OPERATION_COUNT];

    for (size_t i = 0; i < OPERATION_COUNT; i++) {
        int type = operations[i].socket_type;

        deeds[i] = (struct deed){.marker = &markers->of[i], .name = markers->of[i].text};
        errors[i] = type && !start_listener(&deeds[i], type) ? errno : 0;
    }
    open_bracket(markers, &markers->opening);
    for (size_t i = 0; i < OPERATION_COUNT; i++) {
        if (!errors[i] && !operations[i].act(&deeds[i]))
            errors[i] = errno;
    }
    open_bracket(markers, &markers->closing);
    for (size_t i = 0; i < OPERATION_COUNT; i++) {
        if (!errors[i] && !operations[i].prove(&deeds[i]))
            errors[i] = errno;
    }
}

void operations_main(void)
{
    struct markers markers;
    int errors[OPERATION_COUNT];
    struct utsname system;

    read_markers(&markers);
    perform(&markers, errors);
    insist(uname(&system) == 0, "name the kernel");
    for (size_t i = 0; i < OPERATION_COUNT; i++)
        dprintf(STDOUT_FILENO, "%d ", errors[i]);
    dprintf(STDOUT_FILENO, "%s\n", system.release);
    _exit(EXIT_SUCCESS);
}

bool operations_read_report(const char *text, struct operations_report *report)
{
    for (size_t i = 0; i < OPERATION_COUNT; i++) {
        char *end;

        report->errors[i] = (int)strtol(text, &end, 10);
        if (end == text || *end != ' ')
            return false;
        text = end + 1;
    }
    (void)snprintf(report->kernel, sizeof report->kernel, "%.*s", (int)strcspn(text, "\n"), text);
    return ends_with(text, "\n");
}
