#include "tui/import/overseer.h"

static const int stopping_signals[STOPPING_SIGNAL_COUNT] = {SIGINT, SIGTERM, SIGHUP};

static volatile sig_atomic_t caught;

static void catch_signal(int number)
{
    caught = number;
}

static bool advance(struct watch *watch, uint64_t position, struct error *err)
{
    struct overseer *overseer = (struct overseer *)watch;

    if (caught)
        return fail(err, "interrupted; the trajectories that were read to their end are kept");
    if (overseer->refused && damage_any(overseer->refused))
        return fail(err, "it is damaged, which --strict refuses");
    overseer->position = MAX(overseer->position, position);
    progress_show(&overseer->progress, overseer->earlier + overseer->position);
    return relay_keep_pace(overseer->relay, err);
}

void overseer_start(struct overseer *overseer, struct relay *relay, char *const *paths)
{
    const struct sigaction catching = {.sa_handler = catch_signal, .sa_flags = (int)SA_RESETHAND};

    *overseer = (struct overseer){.watch = {advance}, .relay = relay};
    progress_start(&overseer->progress, paths);
    for (size_t i = 0; i < STOPPING_SIGNAL_COUNT; i++) {
        sigaction(stopping_signals[i], NULL, &overseer->previous[i]);
        if (overseer->previous[i].sa_handler != SIG_IGN)
            sigaction(stopping_signals[i], &catching, NULL);
    }
}

void overseer_end_file(struct overseer *overseer, uint64_t size)
{
    overseer->earlier += MAX(size, overseer->position);
    overseer->position = 0;
    overseer->refused = NULL;
}

bool overseer_interrupted(void)
{
    return caught != 0;
}

void overseer_stop(struct overseer *overseer)
{
    progress_hide(&overseer->progress);
    for (size_t i = 0; i < STOPPING_SIGNAL_COUNT; i++)
        sigaction(stopping_signals[i], &overseer->previous[i], NULL);
    if (caught)
        (void)raise(caught);
}
