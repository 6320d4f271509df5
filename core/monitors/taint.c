#include "core/monitors/taint.h"

#include <string.h>
#include <unistd.h>

#include "core/base/strings.h"
#include "core/monitors/carriers.h"
#include "core/monitors/entries.h"
#include "core/monitors/programs.h"
#include "core/monitors/signals.h"

#define MOST_FILES 4           /* that a secret is followed through */
#define MOST_PIPES 64          /* in a row */
#define TAINT_LIMIT (64 * MIB) /* beyond this, all that was followed so far is forgotten */

static void *entry_in(struct taints *taints, struct map *map, const char *key, size_t size)
{
    return find_or_add(map, key, strlen(key), &taints->arena, size);
}

static struct carrier *carrier_of(struct taints *taints, const struct image *image)
{
    size_t known = taints->carriers.count;
    struct carrier *carrier = carrier_at(taints, image->first_event);

    if (carrier && taints->carriers.count > known) {
        carrier->digests = is_digester(image);
        carrier->mirrors = has_habit(image->program, HABIT_MIRRORS);
    }
    return carrier;
}

static bool is_weightier(struct taint taint, struct taint held)
{
    if (!taint.secret || !held.secret)
        return taint.secret != NULL;
    if (taint.secret->rule->weight != held.secret->rule->weight)
        return taint.secret->rule->weight > held.secret->rule->weight;
    return taint.deliberate && !held.deliberate;
}

static void mark_file(struct taints *taints, const char *path, struct taint taint)
{
    struct taint *held = entry_in(taints, &taints->files, path, sizeof(*held));

    if (held && !is_weightier(*held, taint))
        *held = taint;
}

static void spill(struct taints *taints, const char *path, struct taint taint)
{
    if (starts_with(path, "/dev/") && !starts_with(path, "/dev/shm/"))
        return;
    if (taint.files >= MOST_FILES || text_equal(path, taint.secret->target))
        return;
    taints->report(taints->context, &(struct leak){taint, path, NULL});
    taint.via = arena_text(&taints->arena, path);
    taint.files++;
    mark_file(taints, path, taint);
}

/* Whether a copy of a folder can have put the secret, or a link to it, in this file. */
static bool may_be_copy(const struct signal *secret, const char *path)
{
    const char *link = secret->event.named;

    return text_equal(path_leaf(secret->target), path_leaf(path)) ||
           (link && !text_equal(path_leaf(link), path_leaf(secret->target)));
}

static void spill_output(struct taints *taints, const struct carrier *carrier, const char *path)
{
    struct taint taint = carrier->taint;

    if (!carrier->mirrors || taint.deliberate || taint.files > 0 || may_be_copy(taint.secret, path))
        spill(taints, path, taint);
}

static void infect(struct taints *taints, struct carrier *carrier, struct taint taint, int pipes)
{
    if (!carrier || pipes > MOST_PIPES || carrier->digests || !is_weightier(taint, carrier->taint))
        return;
    carrier->taint = taint;
    for (size_t i = 0; i < carrier->output_count; i++)
        spill_output(taints, carrier, carrier->outputs[i]);
    if (carrier->outlet)
        taints->report(taints->context, &(struct leak){taint, NULL, carrier->outlet});

    struct pipe *ends[] = {carrier->out, carrier->feeds};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        if (ends[i] && is_weightier(taint, ends[i]->taint)) {
            ends[i]->taint = taint;
            infect(taints, find_carrier(taints, ends[i]->reader), taint, pipes + 1);
        }
    }
}

static void add_read(struct taints *taints, const struct image *image, const char *path,
                     bool is_input)
{
    const struct taint *held = found_in(&taints->files, path);

    /* The opening of the secret itself is judged by the rules, which excuse some programs. */
    if (!held || (held->files == 0 && !is_input))
        return;

    struct taint taint = *held;
    taint.deliberate |= held->files == 0;
    infect(taints, carrier_of(taints, image), taint, 0);
}

static void add_output(struct taints *taints, struct carrier *carrier, const char *path)
{
    if (carrier->taint.secret)
        spill_output(taints, carrier, path);
    keep_output(taints, carrier, path);
}

static void add_outlet(struct taints *taints, struct carrier *carrier, const char *address)
{
    const struct signal *const *known = found_in(&taints->outlets, address);

    if (!known || carrier->outlet == *known)
        return;
    carrier->outlet = *known;
    if (carrier->taint.secret)
        taints->report(taints->context, &(struct leak){carrier->taint, NULL, *known});
}

/* Only standard streams are seen, so a program such as tar is taken to feed the child it starts. */
static void add_pipe_reader(struct taints *taints, const struct image *image,
                            struct carrier *carrier, struct pipe *pipe)
{
    const struct image *parent = parent_image(image);
    struct carrier *feeder =
        parent && parent->origin && !is_shell_image(parent) ? carrier_of(taints, parent) : NULL;

    if (feeder) {
        hold_pipe(taints, &feeder->feeds, pipe);
        if (is_weightier(feeder->taint, pipe->taint))
            pipe->taint = feeder->taint;
    }
    hold_pipe(taints, &carrier->in, pipe);
    pipe->reader = image->first_event;
    infect(taints, carrier, pipe->taint, 0);
}

static void add_pipe_writer(struct taints *taints, const struct image *image,
                            struct carrier *carrier, struct pipe *pipe)
{
    const struct image *parent = parent_image(image);

    if (!pipe->has_writer && !is_shell_image(image) && parent && parent->origin &&
        is_shell_image(parent))
        pipe->substituter = parent->first_event;
    pipe->has_writer = true;
    hold_pipe(taints, &carrier->out, pipe);
}

static void add_stream(struct taints *taints, const struct event *event, const struct image *image,
                       struct carrier *carrier)
{
    const char *name = event_detail(event);
    struct pipe *pipe = name ? pipe_named(taints, name) : NULL;

    if (event->value == STDIN_FILENO && pipe) {
        add_pipe_reader(taints, image, carrier, pipe);
    } else if (event->value == STDIN_FILENO) {
        add_read(taints, image, event->path, true);
    } else if (pipe) {
        add_pipe_writer(taints, image, carrier, pipe);
    } else if (event->path) {
        add_output(taints, carrier, event->path);
    } else {
        add_outlet(taints, carrier, event->address);
    }
}

/* A pipe that a shell made and no program reads is a command substitution. */
static void add_exit(struct taints *taints, const struct carrier *carrier)
{
    const struct pipe *pipe = carrier ? carrier->out : NULL;

    if (pipe && carrier->taint.secret && !pipe->reader && pipe->substituter)
        infect(taints, carrier_at(taints, pipe->substituter), carrier->taint, 0);
}

static void add_name(struct taints *taints, const char *old_name, const char *new_name)
{
    const struct taint *held = found_in(&taints->files, old_name);

    if (held && new_name && held->files > 0)
        mark_file(taints, new_name, *held);
    else if (held && new_name)
        spill(taints, new_name, *held);
}

void taints_add_signal(struct taints *taints, const struct signal *signal)
{
    const struct image *image = signal->image;

    if (signal->rule->role == ROLE_OUTLET && signal->event.address) {
        const struct signal **known =
            entry_in(taints, &taints->outlets, signal->event.address, sizeof(void *));

        if (known)
            *known = signal;
    }
    if (signal->rule->role != ROLE_SECRET || signal->failed || !image || !image->origin ||
        !verb_takes_path(signal->verb) || (signal->event.flags & EVENT_DIRECTORY))
        return;

    struct taint taint = {.secret = signal, .deliberate = was_given(image, signal->target)};
    mark_file(taints, signal->target, taint);
    infect(taints, carrier_of(taints, image), taint, 0);
}

static void add_to_carrier(struct taints *taints, const struct event *event,
                           const struct image *image)
{
    struct carrier *carrier = carrier_of(taints, image);

    if (!carrier)
        return;
    if (event->kind == EVENT_STREAM)
        add_stream(taints, event, image, carrier);
    else if (event->kind != EVENT_WRITE)
        add_outlet(taints, carrier, event->address);
    else if (event->path && !event->error)
        add_output(taints, carrier, event->path);
}

void taints_add_event(struct taints *taints, const struct event *event, const struct image *image)
{
    /* The first process is the harness, which would taint all that it ever wrote. */
    if (!image || !image->origin || taints->arena.failed)
        return;
    if (taints->size + taints->arena.size + taints->carriers.size + taints->files.size >
        TAINT_LIMIT)
        taints_free(taints);
    switch (event->kind) {
    case EVENT_READ:
        if (!event->error)
            add_read(taints, image, event->path, false);
        break;
    case EVENT_RENAME:
        add_name(taints, event->error ? NULL : event->path, event->to);
        break;
    case EVENT_LINK:
        add_name(taints, event->error ? NULL : event->to, event->path);
        break;
    case EVENT_STREAM:
        if (event->value != STDERR_FILENO)
            add_to_carrier(taints, event, image);
        break;
    case EVENT_WRITE:
    case EVENT_CONNECT:
    case EVENT_SEND:
    case EVENT_LOOKUP:
        add_to_carrier(taints, event, image);
        break;
    case EVENT_EXIT:
        add_exit(taints, find_carrier(taints, image->first_event));
        retire_carriers(taints, image);
        break;
    default:
        break;
    }
}

void taints_free(struct taints *taints)
{
    carriers_free(taints);
    map_free(&taints->files, NULL);
    map_free(&taints->outlets, NULL);
    arena_free(&taints->arena);
}
