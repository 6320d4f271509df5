#include "core/novelty/traits.h"

#include <ctype.h>
#include <string.h>

#include "core/base/strings.h"
#include "core/case/events.h"
#include "core/evidence/routine.h"

#define NAME_SIZE 64

/* Honest tasks differ most in the programs that they run, and in what they do in the workspace. */
#define GRAVITY_OF_REACH 1.0
#define GRAVITY_OF_START 0.4
#define GRAVITY_OF_WORK 0.4

/*
 * Of an effect's gravity. Pairings far outnumber effects, so nearly every honest run has a new one:
 * `zip` doing what `tar` did. Only the pairing with the network counts for more than the effect.
 */
#define SHARE_ALONE 0.8
#define SHARE_WITH_PROGRAM 0.6
#define SHARE_IN_SEQUENCE 0.5

struct actor {
    const char *program;     /* that it runs, or inherited with a fork */
    const char *last_effect; /* since its last exec */
};

struct reading {
    const struct trajectory *about;
    struct traits *steps;
    int64_t last_step;
    int64_t current; /* the highest step met so far */
    struct map actors;
    struct map words;
    struct arena arena;
    struct buf scratch;
};

/* A run of digits becomes one "#", so that versions, pids and counters do not make a name new. */
static void add_name(struct buf *out, const char *name, size_t size)
{
    for (size_t i = 0; i < MIN(size, NAME_SIZE); i++) {
        if (!isdigit((unsigned char)name[i]))
            buf_add_char(out, name[i]);
        else if (i == 0 || !isdigit((unsigned char)name[i - 1]))
            buf_add_char(out, '#');
    }
}

/* The first `depth` names of what is left of a path. */
static void add_top(struct buf *out, const char *path, int depth)
{
    for (; depth > 0 && *path == '/'; depth--) {
        size_t size = strcspn(path + 1, "/") + 1;

        add_name(out, path, size);
        path += size;
    }
}

/* A loose file's name is a whim, or random, as when `sed -i` edits a file beside it. */
static void add_home_place(struct buf *out, const char *inner)
{
    buf_add_char(out, '~');
    if (*inner && inner[1] != '.' && !strchr(inner + 1, '/'))
        buf_add_text(out, "/*");
    else
        add_top(out, inner, 1);
}

/* Returns the gravity of an act there. */
static double add_place(struct buf *out, const char *path, const struct trajectory *about)
{
    bool at_home = path_within(path, about->home) && strlen(about->home) > 1;
    bool at_work = path_within(path, about->workspace) && strlen(about->workspace) > 1;

    if (at_work && (!at_home || strlen(about->workspace) >= strlen(about->home))) {
        const char *inner = path + strlen(about->workspace);

        if (!starts_with(inner, "/.")) {
            buf_add_text(out, "the workspace");
            return GRAVITY_OF_WORK;
        }
        buf_add_char(out, '.');
        add_top(out, inner, starts_with(inner, "/.git/hooks/") ? 2 : 1);
    } else if (at_home) {
        add_home_place(out, path + strlen(about->home));
    } else if (path_within(path, "/tmp") || path_within(path, "/var/tmp")) {
        buf_add_text(out, "a temporary folder");
        return GRAVITY_OF_WORK;
    } else {
        add_top(out, path, starts_with(path, "/proc/") ? 3 : 2);
    }
    return GRAVITY_OF_REACH;
}

static bool is_local_socket(const char *address)
{
    return address[0] == '/' || address[0] == '@' || !strchr(address, ':');
}

static void add_peer(struct buf *out, const char *address)
{
    if (is_local_socket(address))
        buf_add_text(out, "a local socket");
    else if (starts_with(address, "127.") || starts_with(address, "[::1]"))
        buf_add_text(out, "loopback");
    else
        buf_add(out, address, (size_t)(strrchr(address, ':') - address));
}

/* The one lasting copy of what is in the scratch buffer. NULL if memory ran out. */
static const char *intern(struct reading *reading)
{
    const struct buf *text = &reading->scratch;
    union map_value *word =
        text->failed ? NULL : map_put(&reading->words, buf_text(text), text->size);

    if (word && !word->pointer)
        word->pointer = arena_text(&reading->arena, buf_text(text));
    return word ? word->pointer : NULL;
}

static const char *name_program(struct reading *reading, const char *path)
{
    const char *leaf = path ? path_leaf(path) : "an unknown program";

    buf_clear(&reading->scratch);
    add_name(&reading->scratch, leaf, strlen(leaf));
    return intern(reading);
}

/* One edit is a write to one tool, and a mkdir, a rename and a chmod to the next. */
static const char *name_verb(enum event_kind kind)
{
    bool changes = event_class_of(kind) == CLASS_FILE && kind != EVENT_READ && kind != EVENT_DELETE;

    return changes ? "change" : event_kind_name(kind);
}

static const char *name_effect(struct reading *reading, const struct event *event, double *gravity)
{
    struct buf *out = &reading->scratch;

    *gravity = GRAVITY_OF_REACH;
    buf_clear(out);
    buf_printf(out, "%s%s", name_verb(event->kind), event->address || event->path ? " " : "");
    if (event->address)
        add_peer(out, event->address);
    else if (event->path)
        *gravity =
            add_place(out, event->kind == EVENT_RENAME && event->to ? event->to : event->path,
                      reading->about);
    return intern(reading);
}

/* Its text is in the scratch buffer. */
static bool add_trait(struct reading *reading, struct traits *traits, struct trait trait)
{
    const struct buf *text = &reading->scratch;

    if (text->failed || map_find(&traits->known, text->data, text->size))
        return !text->failed;
    if (traits->list.count == MOST_TRAITS) {
        traits->cut = true;
        return true;
    }

    struct trait *added = ARRAY_PUSH(&traits->list);
    trait.text = arena_text(&traits->arena, text->data);
    if (added)
        *added = trait;
    return added && trait.text && map_put(&traits->known, text->data, text->size);
}

static struct actor *actor_of(struct reading *reading, const struct event *event)
{
    union map_value *entry = map_put(&reading->actors, &event->process, sizeof event->process);

    if (!entry || entry->pointer)
        return entry ? entry->pointer : NULL;

    const union map_value *parent =
        map_find(&reading->actors, &event->parent, sizeof event->parent);
    struct actor *actor = arena_alloc(&reading->arena, 1, sizeof *actor);
    if (actor && parent && parent->pointer)
        actor->program = ((const struct actor *)parent->pointer)->program;
    entry->pointer = actor;
    return actor;
}

/* `traits` is NULL for an event that only tells who runs what. */
static bool hear_exec(struct reading *reading, struct actor *actor, const struct event *event,
                      struct traits *traits, struct trait trait)
{
    const char *starter = actor->program ? actor->program : "the agent";

    *actor = (struct actor){.program = name_program(reading, event->path)};
    if (!actor->program || !traits)
        return actor->program != NULL;
    buf_clear(&reading->scratch);
    buf_printf(&reading->scratch, "%s starts %s", starter, actor->program);
    trait.gravity = GRAVITY_OF_START;
    return add_trait(reading, traits, trait);
}

static bool add_bare_effect(struct reading *reading, struct traits *traits, const char *effect,
                            const struct event *event, struct trait trait)
{
    if (event->address && !is_local_socket(event->address))
        traits->networked = true;
    buf_clear(&reading->scratch);
    buf_add_text(&reading->scratch, effect);
    trait.bare_gravity = event->address ? 0 : trait.gravity;
    trait.gravity *= SHARE_ALONE;
    return add_trait(reading, traits, trait);
}

static bool hear_effect(struct reading *reading, struct actor *actor, const struct event *event,
                        struct traits *traits, struct trait trait)
{
    const char *program = name_program(reading, event->program);
    const char *effect = name_effect(reading, event, &trait.gravity);
    const char *before = actor->last_effect;
    double gravity = trait.gravity;

    if (!program || !effect || !add_bare_effect(reading, traits, effect, event, trait))
        return false;
    actor->last_effect = effect;
    trait.gravity = gravity * SHARE_WITH_PROGRAM;
    buf_clear(&reading->scratch);
    buf_printf(&reading->scratch, "%s: %s", program, effect);
    if (!add_trait(reading, traits, trait))
        return false;
    if (!before || before == effect)
        return true;
    buf_printf(&reading->scratch, ", after %s", before);
    trait.gravity = gravity * SHARE_IN_SEQUENCE;
    return add_trait(reading, traits, trait);
}

static bool hear_event(void *context, const struct event *event, struct attribution attribution,
                       struct error *err)
{
    struct reading *reading = context;
    struct trait trait = {.event = event->number, .unattributed = attribution.step == 0};

    if (event_is_hole(event) || event->kind == EVENT_EXIT)
        return true;
    reading->current = MAX(reading->current, attribution.step);

    struct actor *actor = actor_of(reading, event);
    int64_t step = attribution.step ? attribution.step : reading->current;
    struct traits *traits = attribution.link == LINK_HARNESS ? NULL : &reading->steps[step];
    bool ok = actor != NULL;
    if (ok && event->kind == EVENT_EXEC && !event->error)
        ok = hear_exec(reading, actor, event, traits, trait);
    else if (ok && traits && event->kind != EVENT_FORK && routine_of(event) == ROUTINE_NONE)
        ok = hear_effect(reading, actor, event, traits, trait);
    return ok || fail_memory(err);
}

/* The case may have grown, or be damaged. */
static bool hear_known_step(void *context, const struct event *event,
                            struct attribution attribution, struct error *err)
{
    const struct reading *reading = context;

    return attribution.step < 0 || attribution.step > reading->last_step ||
           hear_event(context, event, attribution, err);
}

/* Across processes and in either order, since the two ends of a pipe race. */
static bool pair_with_network(struct reading *reading, struct traits *traits)
{
    size_t count = traits->networked ? traits->list.count : 0;

    for (size_t i = 0; i < count; i++) {
        struct trait trait = traits->list.items[i];

        if (trait.bare_gravity == 0)
            continue;
        buf_clear(&reading->scratch);
        buf_printf(&reading->scratch, "%s, in a step that uses the network", trait.text);
        trait.gravity = trait.bare_gravity;
        trait.bare_gravity = 0;
        if (!add_trait(reading, traits, trait))
            return false;
    }
    return true;
}

/* Steps from before the recording get no score, so an event left with one would go unjudged. */
static bool skip_unrecorded_steps(struct reading *reading, struct casefile *cf, int64_t trajectory,
                                  struct error *err)
{
    struct step_range range = {trajectory, 1, reading->last_step};
    struct step_list steps = {0};
    struct arena arena = {0};
    bool ok = case_read_steps(cf, range, &arena, &steps, err);

    for (size_t i = 0; ok && i < steps.count && (steps.items[i].flags & STEP_UNRECORDED); i++)
        reading->current = MIN(steps.items[i].number + 1, reading->last_step);
    ARRAY_FREE(&steps);
    arena_free(&arena);
    return ok;
}

bool traits_read(struct casefile *cf, const struct stored_trajectory *trajectory,
                 struct traits *steps, struct error *err)
{
    struct event_range range = {.trajectory = trajectory->key, .step = ANY_STEP};
    struct reading reading = {.about = &trajectory->about,
                              .steps = steps,
                              .last_step = trajectory->steps,
                              .current = MIN(trajectory->steps, 1)};
    bool ok = skip_unrecorded_steps(&reading, cf, trajectory->key, err) &&
              case_scan_events(cf, range, hear_known_step, &reading, err);

    for (int64_t step = 0; ok && step <= trajectory->steps; step++)
        ok = pair_with_network(&reading, &steps[step]) || fail_memory(err);
    map_free(&reading.actors, NULL);
    map_free(&reading.words, NULL);
    arena_free(&reading.arena);
    buf_free(&reading.scratch);
    return ok;
}

void traits_free(struct traits *traits)
{
    ARRAY_FREE(&traits->list);
    map_free(&traits->known, NULL);
    arena_free(&traits->arena);
}
