#include "tui/doctor/examination.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bpf/capture.h"
#include "bpf/cgroup.h"
#include "bpf/privilege.h"
#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/folders.h"
#include "core/base/strings.h"
#include "tui/doctor/trials.h"

static bool check_event(void *context, const struct event *event, struct error *err)
{
    struct examination *examination = context;
    struct trial_result *result = &examination->results[event->kind];
    int64_t actor = event->kind == EVENT_FORK ? event->parent.pid : event->process.pid;
    struct buf description = {0};

    if (result->pid == 0 || actor != result->pid)
        return true;
    event_describe(&description, event);
    result->seen |=
        !trials[event->kind].shows_mark || strstr(buf_text(&description), examination->mark);

    bool ok = !description.failed || fail_memory(err);

    buf_free(&description);
    return ok;
}

/* In the trial's process. Returns the errno to exit with. */
static int perform(const struct trial *trial, const struct capture *capture, const char *folder,
                   const char *mark)
{
    struct error err;

    if (chdir(folder) != 0 || !file_create(mark, bytes_of(mark), &err))
        return errno;
    if (!capture_join(capture, &err))
        return ECANCELED;
    return trial->act(mark) ? 0 : errno;
}

static bool run_trial(struct examination *examination, enum event_kind kind,
                      const struct capture *capture, struct error *err)
{
    struct trial_result *result = &examination->results[kind];
    char folder[] = P_tmpdir "/sysalibi-doctor-XXXXXX";
    int status = 0;

    if (!mkdtemp(folder))
        return fail_errno(err, "cannot create a folder in " P_tmpdir);
    result->pid = fork();
    if (result->pid == 0)
        _exit(perform(&trials[kind], capture, folder, examination->mark));
    if (result->pid < 0 || TEMP_FAILURE_RETRY(waitpid(result->pid, &status, 0)) < 0)
        result->obstacle = errno;
    else
        result->obstacle = WIFEXITED(status) ? WEXITSTATUS(status) : EINTR;
    return folder_remove(folder, err);
}

static bool run_trials(struct examination *examination, struct error *err)
{
    struct capture *capture = capture_start(NULL, check_event, examination, err);
    struct capture_ending ending;
    bool ok = capture && privilege_drop(err);

    for (enum event_kind kind = EVENT_EXEC; ok && kind < EVENT_KIND_END; kind++)
        ok = !trials[kind].act || run_trial(examination, kind, capture, err);
    ok = ok && capture_finish(capture, &ending, err);
    capture_free(capture);
    return ok;
}

static bool try_cgroup(struct error *err)
{
    struct cgroup *cgroup = cgroup_create(err);

    return cgroup && cgroup_remove(cgroup, err);
}

void examine(struct examination *examination)
{
    struct error err;

    *examination = (struct examination){0};
    snprintf(examination->mark, sizeof examination->mark, "sysalibi-%" PRIx64, clock_wall_ns());
    if (!try_cgroup(&err))
        examination->cgroup_fault = err;
    denial_try(&examination->denials);
    if (!run_trials(examination, &err))
        examination->capture_fault = err;
}
