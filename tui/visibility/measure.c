#include "tui/visibility/measure.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "tui/cli/output.h"

struct verdict {
    enum result result;
    const char *reason;
    json_t *event, *control; /* borrowed */
};

/* An event speaks for itself. Only the lack of one needs the controls. */
static struct verdict judge(const struct experiment *experiment, enum vantage vantage,
                            size_t operation)
{
    enum vantage source = experiment->has_own_kernel ? vantage : FROM_HOST;
    const struct obstacle *obstacle = &experiment->obstacles[source];
    const struct lookout *lookout = &experiment->lookouts[source];
    json_t *named = lookout->named[operation];
    json_t *control = source == FROM_HOST ? experiment->control.seen[operation] : lookout->closing;
    int error = experiment->report.errors[operation];

    if (*obstacle->why.text)
        return (struct verdict){obstacle->result, .reason = obstacle->why.text};
    if (error)
        return (struct verdict){RESULT_NOT_DONE, .reason = strerror(error)};
    if (lookout->seen[operation] && lookout->closing)
        return (struct verdict){RESULT_SEEN, NULL, lookout->seen[operation], control};
    if (lookout_doubt(lookout))
        return (struct verdict){RESULT_CONTROL_FAILED, .reason = lookout_doubt(lookout)};
    if (!control)
        return (struct verdict){RESULT_CONTROL_FAILED,
                                .reason = "the same operation with no sandbox gave no event"};
    return (struct verdict){named ? RESULT_NAME_ONLY : RESULT_HIDDEN, NULL, named, control};
}

static void put_text(json_t **object, const char *name, const char *text)
{
    json_put(object, name, json_of_text(text && *text ? text : NULL));
}

static void put_event(json_t **object, const char *name, json_t *event)
{
    json_put(object, name, event ? json_incref(event) : json_null());
}

static json_t *json_of_cells(const struct experiment *experiment, enum vantage vantage)
{
    json_t *cells = json_object();

    for (size_t i = 0; i < OPERATION_COUNT; i++) {
        struct verdict verdict = judge(experiment, vantage, i);
        json_t *cell = json_object();

        put_text(&cell, "result", result_words[verdict.result].name);
        put_text(&cell, "reason", verdict.reason);
        put_text(&cell, "marker", experiment->markers.of[i].text);
        put_event(&cell, "event", verdict.event);
        put_event(&cell, "control", verdict.control);
        json_put(&cells, operation_name(i), cell);
    }
    return cells;
}

static void put_circumstances(json_t **row, const struct experiment *experiment)
{
    struct utsname system;
    char date[32];
    struct tm now;
    bool is_dated =
        gmtime_r(&(time_t){time(NULL)}, &now) && strftime(date, sizeof date, "%FT%TZ", &now);

    put_text(row, "date", is_dated ? date : NULL);
    put_text(row, "kernel", uname(&system) == 0 ? system.release : NULL);
    put_text(row, "runtime", experiment->runtime);
    put_text(row, "guest_kernel", experiment->has_own_kernel ? experiment->report.kernel : NULL);
}

static json_t *json_of_row(const struct experiment *experiment)
{
    const struct configuration *configuration = experiment->configuration;
    json_t *row = json_object();

    put_text(&row, "name", configuration->name);
    put_text(&row, "summary", configuration->summary);
    put_text(&row, "sandbox", configuration->sandbox);
    put_text(&row, "option", configuration->option);
    put_circumstances(&row, experiment);
    for (enum vantage vantage = 0; vantage < VANTAGE_COUNT; vantage++)
        json_put(&row, vantage_names[vantage], json_of_cells(experiment, vantage));
    return row;
}

static _Noreturn void become_experimenter(const struct configuration *configuration,
                                          const struct experiment_options *options, int answer)
{
    struct experiment experiment = {0};

    experiment_run(&experiment, configuration, options);
    _exit(json_dumpfd(json_of_row(&experiment), answer, JSON_COMPACT) == 0 ? EXIT_SUCCESS
                                                                           : EXIT_FAILURE);
}

json_t *measure(const struct configuration *configuration, const struct experiment_options *options,
                struct error *err)
{
    int answer = memfd_create("row", MFD_CLOEXEC);
    pid_t pid = answer >= 0 ? fork() : -1;
    json_t *row = NULL;

    if (pid == 0)
        become_experimenter(configuration, options, answer);
    if (pid < 0) {
        error_set_errno(err, "cannot measure %s", configuration->name);
    } else {
        TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
        row = lseek(answer, 0, SEEK_SET) == 0 ? json_loadfd(answer, 0, NULL) : NULL;
        if (!row)
            error_set(err, "the process that measured %s ended unexpectedly", configuration->name);
    }
    if (answer >= 0)
        close(answer);
    return row;
}
