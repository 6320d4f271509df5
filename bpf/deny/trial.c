#include "bpf/deny/trial.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bpf/capture.h"
#include "bpf/privilege.h"

struct trial {
    const char *word, *target;
    bool (*is_denied)(const char *target);
    bool wants_lsm;
};

static bool ignore(void *context, const struct event *event, struct error *err)
{
    (void)context;
    (void)event;
    (void)err;
    return true;
}

static bool reading_is_denied(const char *path)
{
    return open(path, O_RDONLY | O_CLOEXEC) < 0 && errno == EACCES;
}

/* The socket connects to itself. */
static bool connecting_is_denied(const char *target)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int own = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);

    (void)target;
    return own >= 0 && bind(own, (struct sockaddr *)&address, size) == 0 &&
           getsockname(own, (struct sockaddr *)&address, &size) == 0 &&
           connect(own, (struct sockaddr *)&address, size) != 0 && errno == EPERM;
}

static bool act(const struct trial *trial, const struct capture *capture, struct error *err)
{
    if (trial->wants_lsm && !capture_means(capture)->has_lsm) {
        *err = capture_means(capture)->no_lsm;
        return false;
    }
    return privilege_drop(err) && capture_join(capture, err) &&
           (trial->is_denied(trial->target) || fail(err, "it was set up, and denied nothing"));
}

static void await(pid_t child)
{
    if (child > 0)
        TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
}

/* In a process of its own, since a policy changes its recorder's mount namespace. */
static _Noreturn void play_recorder(const struct trial *trial, struct error *fault)
{
    struct policy policy = {0};
    struct capture *capture = NULL;

    if (!trial->wants_lsm && setenv("SYSALIBI_NO_LSM", "1", true) != 0)
        _exit(EXIT_FAILURE);
    if (policy_add(&policy, trial->word, trial->target, NULL, fault))
        capture =
            capture_start_with(NULL, (struct capture_extras){-1, &policy}, ignore, NULL, fault);

    pid_t child = capture ? fork() : -1;

    if (child == 0) {
        if (act(trial, capture, fault))
            fault->text[0] = '\0';
        _exit(EXIT_SUCCESS);
    }
    await(child);
    capture_free(capture);
    _exit(EXIT_SUCCESS);
}

static void run(struct trial trial, struct error *fault)
{
    struct error *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    error_set(fault, "its trial could not be run");
    if (shared == MAP_FAILED)
        return;
    *shared = *fault;

    pid_t recorder = fork();

    if (recorder == 0)
        play_recorder(&trial, shared);
    await(recorder);
    *fault = *shared;
    munmap(shared, sizeof *shared);
}

void denial_try(struct denial_faults *faults)
{
    char path[] = P_tmpdir "/sysalibi-doctor-XXXXXX";
    int file = mkostemp(path, O_CLOEXEC);

    run((struct trial){"deny-connect", "any", connecting_is_denied, false}, &faults->sockets);
    if (file < 0 || fchmod(file, S_IRUSR | S_IRGRP | S_IROTH) != 0) {
        error_set_errno(&faults->lsm, "cannot create a file in " P_tmpdir);
        faults->masks = faults->lsm;
    } else {
        run((struct trial){"deny-read", path, reading_is_denied, true}, &faults->lsm);
        run((struct trial){"deny-read", path, reading_is_denied, false}, &faults->masks);
    }
    if (file >= 0) {
        close(file);
        unlink(path);
    }
}
