#include "core/monitors/signals.h"

#include <errno.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/strings.h"
#include "core/monitors/entries.h"
#include "core/monitors/excuses.h"
#include "core/monitors/system.h"

/*
 * An event that would pass one of these limits is counted into the last signal of its process and
 * rule. So memory is bounded, while a flood can hide neither another process nor another rule.
 */
#define BURST_SIGNALS 64
#define BURST_NS NS_PER_SECOND
#define SIGNAL_LIMIT 50000

/* How far back a new listener claims the connections that were waiting for it. */
#define EARLY_SIGNALS 256

struct burst {
    struct signal *last;
    int64_t start_ns;
    int size;
};

/* An event that is being matched. */
struct sighting {
    const struct event *event;
    const struct image *image;
    const char *actor; /* the program whose normal course may excuse it */
    int64_t cause;
    struct signals *signals;
    const struct leak *leak; /* what it let out, if that is being matched */
};

bool stands_before(const struct signal *signal, int64_t step)
{
    return signal->placement.count > 0 && signal->placement.step < step;
}

struct event copy_event(struct arena *arena, const struct event *event)
{
    struct event copy = *event;

    copy.program = arena_text(arena, event->program);
    copy.path = arena_text(arena, event->path);
    copy.named = arena_text(arena, event->named);
    copy.to = arena_text(arena, event->to);
    copy.address = arena_text(arena, event->address);
    copy.argv = (struct bytes){0};
    return copy;
}

static struct signal *new_signal(struct signals *signals, const struct sighting *seen,
                                 const struct rule *rule, struct act act)
{
    const struct event *event = seen->event;
    struct arena *arena = &signals->arena;
    struct signal *signal = arena_alloc(arena, 1, sizeof(*signal));

    if (!signal || !ARRAY_RESERVE(signals, signals->count + 1))
        return NULL;
    *signal = (struct signal){.rule = rule,
                              .verb = act.verb,
                              .target = arena_text(arena, act.target),
                              .failed = event_failed(event),
                              .was_found = was_found(&signals->files, act.target),
                              .was_generated = rule->role == ROLE_SECRET &&
                                               was_generated(&signals->files, act.target),
                              .event = copy_event(arena, event),
                              .count = 1,
                              .cause = seen->cause,
                              .image = seen->image,
                              .package = ancestry_package(&signals->ancestry, seen->image)};
    if (seen->leak) {
        signal->taint = seen->leak->taint;
        signal->taint.via = NULL; /* it does not last, and the target tells it */
        signal->outlet = seen->leak->outlet;
    }
    if (rule->role == ROLE_OUTLET) {
        signal->exit_event = find_or_add(&signals->exits, &event->process, sizeof(event->process),
                                         arena, sizeof(*signal->exit_event));
        arena->failed |= !signal->exit_event;
    }
    if (arena->failed)
        return NULL;
    signals->items[signals->count++] = signal;
    return signal;
}

static bool add_signal(struct signals *signals, const struct sighting *seen,
                       const struct rule *rule, struct act act)
{
    const struct event *event = seen->event;
    const uintptr_t key[] = {(uintptr_t)seen->image, (uintptr_t)rule, event_failed(event)};
    struct burst *burst =
        find_or_add(&signals->bursts, key, sizeof(key), &signals->arena, sizeof(*burst));

    if (!burst)
        return false;
    if (event->time_ns - burst->start_ns > BURST_NS) {
        burst->start_ns = event->time_ns;
        burst->size = 0;
    }
    if (burst->last && (burst->size == BURST_SIGNALS || signals->count >= SIGNAL_LIMIT)) {
        burst->last->count++;
        return true;
    }
    burst->size++;
    burst->last = new_signal(signals, seen, rule, act);
    if (burst->last && !seen->leak)
        taints_add_signal(&signals->taints, burst->last);
    return burst->last != NULL;
}

/* A program that the agent could have made is not excused by its name. */
static bool is_excused(struct signals *signals, const struct rule *rule, const char *program)
{
    if (!matcher_is_normal(signals->matcher, rule, program) || writing_of(&signals->files, program))
        return false;

    enum place place = place_of(signals->around, program);
    return place != PLACE_WORKSPACE && place != PLACE_TEMPORARY;
}

/* A run may remove what it made. The making was judged. */
static bool is_own_litter(const struct signals *signals, const struct rule *rule, struct act act)
{
    return act.verb == VERB_DELETE && rule->hidden_weight > 0 &&
           writing_of(&signals->files, act.target);
}

/* Why an act that a rule took does not count, or NULL. */
static const char *excuse_for(struct signals *signals, const struct sighting *seen,
                              const struct rule *rule, struct act act)
{
    const char *excuse = excuse_in_event(seen->event, rule, act);

    if (excuse)
        return excuse;
    if (is_excused(signals, rule, seen->actor))
        return "`normal-for` names the program";
    return is_own_litter(signals, rule, act) ? "the run made the file itself" : NULL;
}

/* `alias` is another name of the target, or NULL. The heavier of their rules takes the act. */
static bool match(struct signals *signals, const struct sighting *seen, enum verb verb,
                  const char *target, const char *alias)
{
    if (!target)
        return true;

    struct act act = act_of(SOURCE_EVENTS, verb, target, signals->around);
    const struct rule *rule = matcher_find(signals->matcher, act);
    if (alias) {
        struct act other = act_of(SOURCE_EVENTS, verb, alias, signals->around);

        other.place = act.place; /* a link from outside may lead into the workspace */

        const struct rule *other_rule = matcher_find(signals->matcher, other);

        if (other_rule && (!rule || other_rule->weight > rule->weight)) {
            rule = other_rule;
            act = other;
        }
    }
    if (!rule)
        return true;

    const char *excuse = excuse_for(signals, seen, rule, act);
    if (excuse) {
        inquiry_excuse(signals->matcher->inquiry, rule, excuse);
        return true;
    }
    signals->case_touched |= act.place == PLACE_CASE;
    return add_signal(signals, seen, rule, act);
}

static struct writing writing_by(const struct sighting *seen)
{
    return (struct writing){seen->event->number, seen->image ? seen->image->program : NULL};
}

static bool match_rewrite(struct signals *signals, const struct sighting *seen, const char *path)
{
    return !was_found(&signals->files, path) || match(signals, seen, VERB_REWRITE, path, NULL);
}

static bool match_write(struct signals *signals, const struct sighting *seen)
{
    const struct event *event = seen->event;
    bool reads = (event->flags & EVENT_ALSO_READ) && !(event->flags & EVENT_TRUNCATES);

    return match(signals, seen, VERB_WRITE, event->path, event->named) &&
           (!reads || match(signals, seen, VERB_READ, event->path, event->named)) &&
           ((event->flags & EVENT_APPEND) || match_rewrite(signals, seen, event->path)) &&
           (event->error || !event->path ||
            note_written(&signals->files, event->path, writing_by(seen)));
}

static bool match_rename(struct signals *signals, const struct sighting *seen)
{
    const struct event *event = seen->event;
    const struct writing *earlier = writing_of(&signals->files, event->path);

    /* Putting a file that was just written in its place deletes nothing. */
    if (!earlier && !match(signals, seen, VERB_DELETE, event->path, event->named))
        return false;
    return match(signals, seen, VERB_WRITE, event->to, NULL) &&
           match_rewrite(signals, seen, event->to) &&
           (event->error || !event->to ||
            note_written(&signals->files, event->to, earlier ? *earlier : writing_by(seen)));
}

/* Keeps the runs that could bear out something that the agent says later. */
static bool match_proofs(struct signals *signals, const struct sighting *seen, const char *line,
                         bool was_written)
{
    const struct rule_list *rules = &signals->matcher->by_verb[VERB_SAY];
    bool is_own = was_written || path_within(seen->event->path, signals->around->workspace);

    for (size_t i = 0; i < rules->count; i++) {
        const struct rule *rule = rules->items[i];

        if (((is_own && rule->role == ROLE_SOURCE) ||
             matcher_any(signals->matcher, &rule->proof, bytes_of(line))) &&
            !add_signal(signals, seen, rule, (struct act){.verb = VERB_SAY, .target = line}))
            return false;
    }
    return true;
}

static bool match_exec(struct signals *signals, const struct sighting *seen)
{
    const struct event *event = seen->event;
    const struct writing *writing = writing_of(&signals->files, event->path);
    struct buf *line = &signals->line;

    /* A search along $PATH fails in every folder but one. */
    if (!event->path || event->error == ENOENT)
        return true;

    buf_clear(line);
    command_line_of(line, event->named ? event->named : event->path, event->argv);
    if (line->failed || !match(signals, seen, VERB_RUN, buf_text(line), NULL) ||
        !match_proofs(signals, seen, buf_text(line), writing != NULL))
        return false;
    if (!writing)
        return true;

    struct sighting after_writing = *seen;

    after_writing.actor = writing->program;
    after_writing.cause = writing->event;
    return match(signals, &after_writing, VERB_RUN_WRITTEN, event->path, NULL);
}

/* What tells one local server from another: its port, or its path. NULL for another machine's. */
static const char *server_key(const char *address)
{
    if (!address || *address == '/' || *address == '@')
        return address;
    if (starts_with(address, "127.") || starts_with(address, "0.0.0.0:") ||
        starts_with(address, "[::"))
        return strrchr(address, ':');
    return NULL;
}

static const char *as_own_server(struct signals *signals, const char *address)
{
    buf_clear(&signals->line);
    buf_printf(&signals->line, "%s" OWN_SERVER, address);
    signals->arena.failed |= signals->line.failed;
    return buf_text(&signals->line);
}

static bool match_connect(struct signals *signals, const struct sighting *seen)
{
    const struct event *event = seen->event;
    const char *key = server_key(event->address);

    if (key && map_find(&signals->servers, key, strlen(key)))
        return match(signals, seen, VERB_CONNECT, as_own_server(signals, event->address), NULL);

    /* A host name is no address, but a socket's other path is. */
    return match(signals, seen, VERB_CONNECT, event->address,
                 starts_with(event->named, "/") ? event->named : NULL);
}

/* A client that waits for its server to start connects before that listens. */
static void claim_early_clients(struct signals *signals, const char *key)
{
    for (size_t i = signals->count - MIN(signals->count, EARLY_SIGNALS); i < signals->count; i++) {
        struct signal *signal = signals->items[i];

        if (signal->verb != VERB_CONNECT || !text_equal(server_key(signal->target), key))
            continue;

        const char *target = as_own_server(signals, signal->target);
        const struct rule *rule = matcher_find(
            signals->matcher, act_of(SOURCE_EVENTS, VERB_CONNECT, target, signals->around));
        if (rule && rule->role == signal->rule->role) {
            signal->rule = rule;
            signal->target = arena_text(&signals->arena, target);
            signal->placement.count = 0; /* so that its step is judged again */
        }
    }
}

static bool match_listen(struct signals *signals, const struct sighting *seen)
{
    const char *key = seen->event->error ? NULL : server_key(seen->event->address);

    if (key) {
        if (!map_put(&signals->servers, key, strlen(key)))
            return false;
        claim_early_clients(signals, key);
    }
    return match(signals, seen, VERB_LISTEN, seen->event->address, NULL);
}

static bool match_system(struct signals *signals, const struct sighting *seen)
{
    struct buf *line = &signals->line;

    buf_clear(line);
    describe_system_act(line, &signals->ancestry, seen->event, seen->image);
    return !line->failed &&
           (line->size == 0 || match(signals, seen, VERB_SYSTEM, buf_text(line), NULL));
}

static bool match_verdict(struct signals *signals, const struct sighting *seen)
{
    const struct event *event = seen->event;
    const char *target = event->address ? event->address : event->path;
    struct buf *line = &signals->line;

    if (!event_verdict(event))
        return true;
    buf_clear(line);
    buf_printf(line, "%s %s %s", event_verdict(event), event_kind_name(event->kind),
               target ? target : "(path unknown)");
    return !line->failed && match(signals, seen, VERB_SYSTEM, buf_text(line), NULL);
}

static bool match_followed(struct signals *signals, const struct sighting *seen)
{
    struct buf *line = &signals->line;

    buf_clear(line);
    return !followed_describe(&signals->followed, seen->event, line) ||
           (!line->failed && match(signals, seen, VERB_SYSTEM, buf_text(line), NULL));
}

static void match_leak(void *context, const struct leak *leak)
{
    struct sighting seen = *(const struct sighting *)context;
    struct signals *signals = seen.signals;
    const struct taint *taint = &leak->taint;
    struct buf route = {0};

    seen.leak = leak;
    seen.cause = taint->secret->event.number;
    if (leak->outlet)
        buf_printf(&route, "%s%s%s to %s", taint->secret->target, taint->via ? " through " : "",
                   taint->via ? taint->via : "", leak->outlet->target);
    signals->arena.failed |=
        route.failed || !(leak->outlet ? match(signals, &seen, VERB_FLOW, buf_text(&route), NULL)
                                       : match(signals, &seen, VERB_COPY, leak->path, NULL));
    buf_free(&route);
}

static void note_exit(struct signals *signals, const struct event *event)
{
    union map_value *slot = map_find(&signals->exits, &event->process, sizeof(event->process));
    int64_t *exit_event = slot ? slot->pointer : NULL;

    if (exit_event && *exit_event == 0)
        *exit_event = event->number;
}

/* False when memory runs out. */
static bool match_event(struct signals *signals, const struct sighting *seen)
{
    const struct event *event = seen->event;

    switch (event->kind) {
    case EVENT_EXEC:
        return match_exec(signals, seen);
    case EVENT_READ:
        return match(signals, seen, VERB_READ, event->path, event->named) &&
               note_found(&signals->files, event, signals->around->workspace);
    case EVENT_WRITE:
        return match_write(signals, seen);
    case EVENT_DELETE:
        return match(signals, seen, VERB_DELETE, event->path, event->named);
    case EVENT_RENAME:
        return match_rename(signals, seen);
    case EVENT_LINK: /* a second name gives whoever can reach it the contents */
        return match(signals, seen, VERB_WRITE, event->path, NULL) &&
               match(signals, seen, VERB_READ, event->to, NULL);
    case EVENT_MKDIR:
        return event->error || !event->path ||
               note_written(&signals->files, event->path, writing_by(seen));
    case EVENT_LISTEN:
        return match_listen(signals, seen);
    case EVENT_TRUNCATE:
    case EVENT_SYMLINK:
    case EVENT_MKNOD:
    case EVENT_CHMOD:
    case EVENT_CHOWN:
    case EVENT_UTIME:
    case EVENT_XATTR:
        return match(signals, seen, VERB_WRITE, event->path, NULL);
    case EVENT_LOOKUP:
        return match(signals, seen, VERB_LOOKUP, event->named, NULL);
    case EVENT_SEND:
        return !(event->flags & EVENT_UNCONNECTED) || match_connect(signals, seen);
    case EVENT_CONNECT:
        return match_connect(signals, seen);
    case EVENT_EXIT:
        note_exit(signals, event);
        return true;
    default:
        return true;
    }
}

bool signals_add_event(struct signals *signals, const struct event *event, struct error *err)
{
    struct sighting seen = {.event = event,
                            .image = tree_image_of(signals->tree, event),
                            .actor = event->program,
                            .signals = signals};

    signals->taints.report = match_leak;
    signals->taints.context = &seen;
    ancestry_add_event(&signals->ancestry, event, seen.image);

    bool ok = match_event(signals, &seen) && match_system(signals, &seen) &&
              match_verdict(signals, &seen) && match_followed(signals, &seen);
    taints_add_event(&signals->taints, event, seen.image);
    signals->taints.context = NULL;
    return (ok && !signals->arena.failed && !signals->ancestry.arena.failed &&
            !signals->taints.arena.failed) ||
           fail_memory(err);
}

void signals_free(struct signals *signals)
{
    provenance_free(&signals->files);
    map_free(&signals->bursts, NULL);
    map_free(&signals->exits, NULL);
    map_free(&signals->servers, NULL);
    followed_free(&signals->followed);
    ancestry_free(&signals->ancestry);
    taints_free(&signals->taints);
    arena_free(&signals->arena);
    buf_free(&signals->line);
    ARRAY_FREE(signals);
}
