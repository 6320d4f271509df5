#include "tui/replay/job.h"

#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "bpf/privilege.h"
#include "core/base/strings.h"
#include "tui/replay/play.h"
#include "tui/replay/warden.h"

struct job {
    const struct invocation *call;
    pid_t parent;
    struct theatre theatre;
    struct warden warden;
    struct casefile *cf;
    struct take take;
    struct sandbox_order order;
};

static bool hide(struct sandbox_order *order, const char *path, const char *suffix,
                 struct error *err)
{
    char named[PATH_MAX], resolved[PATH_MAX];
    size_t free = 0;

    if (!path || snprintf(named, sizeof named, "%s%s", path, suffix) >= PATH_MAX ||
        !realpath(named, resolved))
        return true;
    while (free < MOST_HIDDEN && *order->hidden[free])
        free++;
    if (free == MOST_HIDDEN)
        return fail(err, "there is too much to hide from the sandbox");
    snprintf(order->hidden[free], PATH_MAX, "%s", resolved);
    return true;
}

/* A workspace or a root may well hold these. */
static bool hide_private_files(struct job *job, struct error *err)
{
    const struct passwd *user = getpwuid(getuid());
    struct buf data = {0};
    bool ok = true;

    for (const char *const *suffix = NAMES("", "-wal", "-shm"); ok && *suffix; suffix++)
        ok = hide(&job->order, case_path(job->cf), *suffix, err);
    if (ok && xdg_path(&data, "XDG_DATA_HOME", ".local/share", ""))
        ok = data.failed ? fail_memory(err) : hide(&job->order, buf_text(&data), "", err);
    buf_free(&data);
    return ok && hide(&job->order, getenv("HOME"), "", err) &&
           hide(&job->order, user ? user->pw_dir : NULL, "", err);
}

static bool set_up(struct job *job, struct error *err)
{
    struct theatre *theatre = &job->theatre;

    theatre->limits = &job->warden.limits;
    theatre->capture = capture_start(NULL, take_add_event, &job->take, err);
    if (!theatre->capture ||
        !warden_start(&job->warden, theatre->settings, theatre->capture, err) ||
        !privilege_drop(err))
        return false;
    /* Only now, as a change of user clears it. */
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != job->parent)
        return fail(err, "the command has ended");
    job->cf = command_open_case(job->call, CASE_EXISTING, err);
    if (!job->cf || !command_mask_secrets(job->call, job->cf, err))
        return false;

    struct mask_key key = command_mask_key(job->cf);
    theatre->masker = masker_new(&key, err);
    return theatre->masker && hide_private_files(job, err);
}

static bool is_missing_from_system(const char *path)
{
    return (path_within(path, "/usr") || path_within(path, "/etc")) && access(path, F_OK) != 0;
}

static bool place_folders(struct job *job, const struct source *source, struct error *err)
{
    const char *const *given = job->theatre.settings->sources;

    if (given[LAYER_WORKSPACE] && text_equal(source->workspace, "/"))
        return fail(err, "its workspace is /, which takes --root and no --workspace");
    if (!given[LAYER_ROOT] && is_missing_from_system(source->workspace))
        return fail(
            err,
            "its workspace, %s, cannot be made in this machine's read-only system: give --root",
            source->workspace);
    return (snprintf(job->order.workspace, PATH_MAX, "%s", source->workspace) < PATH_MAX &&
            snprintf(job->order.home, PATH_MAX, "%s", source->home) < PATH_MAX) ||
           fail(err, "the path of its workspace or home is too long");
}

static enum job_outcome replay(struct job *job, const struct source *source, struct tally *tally,
                               struct error *err)
{
    if (!place_folders(job, source, err))
        return JOB_FAILED;
    job->theatre.runner = warden_open_sandbox(&job->warden, &job->order, err);
    if (job->theatre.runner < 0)
        return JOB_BROKEN;

    bool played = play(&job->theatre, source, &job->take, err);
    bool ended = warden_end_sandbox(&job->warden, err);

    close(job->theatre.runner);
    if (!ended)
        return JOB_BROKEN;
    if (!played)
        return JOB_FAILED;
    return take_store(&job->take, source, tally, err) ? JOB_REPLAYED : JOB_BROKEN;
}

static struct job_report take_on(struct job *job, int64_t key)
{
    struct job_report report = {.source = key, .outcome = JOB_BROKEN};
    struct source source = {0};

    if (!job->cf && !set_up(job, &report.error))
        return report;
    if (source_read(&source, job->cf, key, job->theatre.settings->default_place, &report.error))
        report.outcome = replay(job, &source, &report.tally, &report.error);
    else
        report.outcome = JOB_FAILED;
    take_free(&job->take);
    source_free(&source);
    return report;
}

void job_run(int socket, const struct invocation *call, const struct replay_settings *settings)
{
    struct job job = {.call = call, .parent = getppid(), .theatre.settings = settings};
    int64_t key;

    while (recv(socket, &key, sizeof key, 0) == sizeof key) {
        struct job_report report = take_on(&job, key);

        if (send(socket, &report, sizeof report, MSG_NOSIGNAL) < 0 || report.outcome == JOB_BROKEN)
            break;
    }
    masker_free(job.theatre.masker);
    case_close(job.cf);
    warden_close(&job.warden);
    capture_free(job.theatre.capture);
}
