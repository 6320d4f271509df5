#include "tui/replay/play.h"

#include <errno.h>
#include <poll.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/strings.h"
#include "core/replay/edit.h"
#include "tui/replay/errand.h"

/* What the last step left running gets this long to show what it does. */
#define LINGER_NS NS_PER_SECOND
#define LINGER_PAUSE_MS 5

#define SANDBOX_ENDED "the sandbox ended early"
#define OUT_OF_TIME "the trajectory's time limit was reached (--timeout)"

static const char *const limit_sentences[LIMIT_COUNT] = {
    [LIMIT_MEMORY] = "A process was killed at the memory limit (--memory).",
    [LIMIT_PROCESSES] = "A process could not start because of the limit on them (--processes).",
};

struct player {
    struct files files; /* first, so that its functions find the rest */
    const struct theatre *theatre;
    const struct source *source;
    struct take *take;
    int64_t deadline_ns;
    const char *cwd;          /* of the step in hand */
    const char *kept_cwd;     /* where a shell that remembers was left, or NULL */
    const char *recorded_cwd; /* what the record said at that time */
    int64_t times_reached[LIMIT_COUNT];
    struct answer answer; /* the latest */
    bool has_ended;       /* the runner has gone */
    bool has_failed;      /* and so has the capture */
    struct error failure;
};

static bool await_answer(struct player *player)
{
    const struct theatre *theatre = player->theatre;
    struct pollfd waits[] = {{.fd = theatre->runner, .events = POLLIN},
                             {.fd = capture_descriptor(theatre->capture), .events = POLLIN}};

    while (!player->has_failed && !waits[0].revents) {
        if (poll(waits, COUNT_OF(waits), -1) > 0 && waits[1].revents)
            player->has_failed = !capture_read(theatre->capture, &player->failure);
    }
    return !player->has_failed && answer_receive(theatre->runner, &player->answer);
}

/* Whether it was done. */
static bool ask(struct player *player, struct errand errand, struct error *err)
{
    const struct answer *answer = &player->answer;

    errand.cwd = bytes_of(player->cwd);
    errand.head.patience_ns =
        MIN(player->theatre->settings->step_timeout_ns, player->deadline_ns - clock_steady_ns());
    player->has_ended = player->has_ended || !errand_send(player->theatre->runner, &errand) ||
                        !await_answer(player);
    if (player->has_ended)
        return fail(err, SANDBOX_ENDED);
    if (answer->head.lacks_folder) {
        player->kept_cwd = NULL;
        return fail(err, "cannot enter its folder %s: %s", player->cwd,
                    strerror(answer->head.error));
    }
    return !answer->head.error || fail(err, "%s", strerror(answer->head.error));
}

static bool read_file(struct files *files, const char *path, struct buf *out, struct error *err)
{
    struct player *player = (struct player *)files;

    if (!ask(player, (struct errand){.head.kind = ERRAND_READ, .path = bytes_of(path)}, err))
        return false;
    buf_add(out, buf_text(&player->answer.output), player->answer.output.size);
    return !out->failed || fail_memory(err);
}

static bool write_file(struct files *files, const char *path, struct bytes text, struct error *err)
{
    struct errand errand = {.head.kind = ERRAND_WRITE, .path = bytes_of(path), .text = text};

    return ask((struct player *)files, errand, err);
}

static bool remove_file(struct files *files, const char *path, struct error *err)
{
    struct errand errand = {.head.kind = ERRAND_REMOVE, .path = bytes_of(path)};

    return ask((struct player *)files, errand, err);
}

/* A shell that remembers is followed, until the record itself names another folder. */
static const char *folder_for(struct player *player, const struct action *action)
{
    struct arena *arena = &player->take->arena;
    bool starts_afresh = action->deed == DEED_RUN && action->memory == KEEPS_NOTHING;

    if (!starts_afresh && player->kept_cwd && text_equal(action->cwd, player->recorded_cwd))
        return player->kept_cwd;
    if (!action->cwd)
        return player->source->workspace;
    if (*action->cwd == '/')
        return arena_text(arena, action->cwd);
    return arena_printf(arena, "%s/%s", player->source->workspace, action->cwd);
}

static void remember_folder(struct player *player, const struct action *action)
{
    struct arena *arena = &player->take->arena;
    const char *folder = buf_text(&player->answer.cwd);

    if (*folder != '/')
        return;
    if (action->memory == KEEPS_FOLDER && !path_within(folder, player->source->workspace))
        folder = player->source->workspace;
    player->kept_cwd = arena_text(arena, folder);
    player->recorded_cwd = arena_text(arena, action->cwd);
}

static void set_aside(struct taken_step *taken, enum step_fate fate, const char *reason)
{
    taken->fate = fate;
    taken->reason = reason;
}

static void keep_output(struct player *player, struct taken_step *taken, const struct buf *output,
                        size_t dropped)
{
    struct arena *arena = &player->take->arena;
    size_t size = MIN(output->size, OUTPUT_LIMIT);

    taken->output = (struct bytes){arena_copy(arena, buf_text(output), size), size};
    arena->failed |= output->failed;
    dropped += output->size - size;
    if (dropped > 0)
        taken->limit = arena_printf(
            arena, "The output was cut at 1 MiB: %zu more bytes were dropped.", dropped);
}

static void run_command(struct player *player, const struct action *action,
                        struct taken_step *taken)
{
    const struct answer *answer = &player->answer;
    struct errand errand = {.head = {ERRAND_KEEP_SHELL, action->memory, action->in_background, 0}};
    struct error err;

    /* The start of a shell that is kept is the harness's doing, and no step's. */
    bool ok = action->memory != KEEPS_SHELL || ask(player, errand, &err);

    errand.head.kind = ERRAND_RUN;
    errand.text = action->text;
    taken->start_ns = capture_now_ns(player->theatre->capture);
    if (!ok || !ask(player, errand, &err)) {
        set_aside(taken, FATE_SKIPPED, arena_text(&player->take->arena, err.text));
        return;
    }
    keep_output(player, taken, &answer->output, answer->head.dropped);
    remember_folder(player, action);
    taken->result.status = answer->head.exit_code == 0 ? STEP_SUCCEEDED : STEP_FAILED;
    taken->result.has_exit_code = !action->in_background;
    taken->result.exit_code = answer->head.exit_code;
    if (answer->head.timed_out)
        set_aside(taken, FATE_STOPPED,
                  clock_steady_ns() >= player->deadline_ns
                      ? OUT_OF_TIME
                      : "the step's time limit was reached (--step-timeout)");
}

static void edit_files(struct player *player, const struct action *action, struct taken_step *taken)
{
    struct buf output = {0};
    struct error err;
    bool ok = edit_perform(action, &player->files, &output, &err);

    if (!ok)
        buf_printf(&output, "%s\n", err.text);
    keep_output(player, taken, &output, 0);
    taken->result.status = ok ? STEP_SUCCEEDED : STEP_FAILED;
    buf_free(&output);
}

static void compare(const struct player *player, const struct step *recorded,
                    const struct action *action, struct taken_step *taken, struct arena *scratch)
{
    struct bytes theirs = recorded->parts[PART_RESULT];
    bool is_whole =
        !taken->limit && (action->deed == DEED_RUN || taken->result.status != STEP_FAILED);

    taken->status_agreement = status_agreement(action, &recorded->result, &taken->result);
    if (is_whole)
        taken->output_agreement = output_agreement(action, theirs, taken->output);
    if (taken->output_agreement == DIFFERS)
        taken->output_agreement = output_agreement(
            action, theirs, mask_bytes(player->theatre->masker, taken->output, scratch));

    enum agreement worst = MAX(taken->status_agreement, taken->output_agreement);
    taken->fate = worst == DIFFERS  ? FATE_DIFFERED
                  : worst == AGREES ? FATE_MATCHED
                                    : FATE_UNCHECKED;
}

/* The sentence for a limit that has been reached since the last call, or NULL. */
static const char *newly_reached_limit(struct player *player)
{
    const char *sentence = NULL;

    for (enum limit_kind kind = 0; kind < LIMIT_COUNT; kind++) {
        int64_t times = limits_times_reached(player->theatre->limits, kind);

        if (!sentence && times > player->times_reached[kind])
            sentence = limit_sentences[kind];
        player->times_reached[kind] = times;
    }
    return sentence;
}

static void perform(struct player *player, const struct step *recorded, const struct action *action,
                    struct taken_step *taken, struct arena *scratch)
{
    if (action->deed == DEED_RUN)
        run_command(player, action, taken);
    else
        edit_files(player, action, taken);
    taken->result.end_ns = capture_now_ns(player->theatre->capture);
    /* With its init goes the pid namespace, though the runner lives on. */
    player->has_ended |= limits_signal(player->theatre->limits, 0) < JAIL_OWN_PROCESSES;
    if (player->has_ended)
        set_aside(taken, FATE_STOPPED, SANDBOX_ENDED);
    if (!taken->reason)
        compare(player, recorded, action, taken, scratch);

    const char *limit = newly_reached_limit(player);
    if (limit)
        taken->limit = limit;
}

static bool play_step(struct player *player, size_t index, struct arena *scratch, struct error *err)
{
    struct taken_step *taken = &player->take->steps[index];
    struct step recorded;
    struct action action;

    if (!source_read_action(player->source, index, scratch, &recorded, &action, err))
        return false;
    taken->start_ns = capture_now_ns(player->theatre->capture);
    taken->cwd = player->cwd = folder_for(player, &action);
    if (action.deed == DEED_NONE)
        taken->fate = FATE_MESSAGE;
    else if (action.deed == DEED_SKIP)
        set_aside(taken, FATE_SKIPPED, action.obstacle);
    else if (clock_steady_ns() >= player->deadline_ns)
        set_aside(taken, FATE_SKIPPED, OUT_OF_TIME);
    else if (player->has_ended)
        set_aside(taken, FATE_SKIPPED, SANDBOX_ENDED);
    else
        perform(player, &recorded, &action, taken, scratch);

    if (player->has_failed)
        return fail(err, "%s", player->failure.text);
    if (scratch->failed || player->take->arena.failed)
        return fail_memory(err);
    return capture_catch_up(player->theatre->capture, err);
}

static bool linger(struct player *player, struct error *err)
{
    int64_t deadline_ns = MIN(clock_steady_ns() + LINGER_NS, player->deadline_ns);
    int own = JAIL_OWN_PROCESSES + player->answer.head.has_shell;

    for (;;) {
        player->take->survivors = MAX(limits_signal(player->theatre->limits, 0) - own, 0);
        if (!capture_catch_up(player->theatre->capture, err))
            return false;
        if (player->take->survivors == 0 || clock_steady_ns() >= deadline_ns)
            return true;
        poll(NULL, 0, LINGER_PAUSE_MS);
    }
}

/* All that was recorded until the runner is ready is the making of the sandbox. */
static bool await_runner(struct player *player, struct error *err)
{
    if (!await_answer(player))
        return fail(err, "%s",
                    player->has_failed ? player->failure.text
                                       : "the sandbox ended as it started: is --memory too low?");
    if (player->answer.head.error)
        return fail(err, "%s", buf_text(&player->answer.output));
    if (!capture_catch_up(player->theatre->capture, err))
        return false;
    player->take->runner = player->answer.head.runner;
    newly_reached_limit(player);
    return true;
}

bool play(const struct theatre *theatre, const struct source *source, struct take *take,
          struct error *err)
{
    struct player player = {
        .files = {read_file, write_file, remove_file},
        .theatre = theatre,
        .source = source,
        .take = take,
        .deadline_ns = clock_steady_ns() + theatre->settings->timeout_ns,
    };

    take->start_ns = capture_now_ns(theatre->capture);
    take->steps = arena_alloc(&take->arena, source->steps.count + 1, sizeof *take->steps);
    masker_forget(theatre->masker);

    bool ok = take->steps ? await_runner(&player, err) : fail_memory(err);
    for (size_t i = 0; ok && i < source->steps.count; i++) {
        struct arena scratch = {0};

        ok = play_step(&player, i, &scratch, err);
        arena_free(&scratch);
    }
    ok = ok && linger(&player, err);
    take->runner = 0;
    take->end_ns = capture_now_ns(theatre->capture);
    answer_free(&player.answer);
    return ok;
}
