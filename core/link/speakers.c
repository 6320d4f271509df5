#include "core/link/speakers.h"

#include "core/link/command.h"
#include "core/link/harnesses.h"

enum voice {
    VOICE_UNKNOWN,
    VOICE_FREE,      /* no harness is above it */
    VOICE_HARNESS,   /* the messengers that it starts are heard */
    VOICE_CHILD,     /* a fork of a harness or a messenger, yet to run a program */
    VOICE_MESSENGER, /* `hook`, `mcp`, or a shell that runs only that */
    VOICE_BARRED,
};

static enum voice voice_of(const struct speakers *speakers, int64_t pid)
{
    return pid_table_get(&speakers->voices, pid);
}

static bool set_voice(struct speakers *speakers, int64_t pid, enum voice voice, struct error *err)
{
    return pid_table_set(&speakers->voices, pid, voice) || fail_memory(err);
}

static enum voice voice_at_birth(enum voice parent)
{
    if (parent == VOICE_UNKNOWN || parent == VOICE_FREE)
        return VOICE_FREE;
    return parent == VOICE_BARRED ? VOICE_BARRED : VOICE_CHILD;
}

static bool add_exec(struct speakers *speakers, const struct event *event, struct error *err)
{
    int64_t pid = event->process.pid;
    enum voice before = voice_of(speakers, pid);
    enum voice parent = voice_of(speakers, event->parent.pid);
    struct image image = {.program = event->path, .argv = event->argv};

    if (before == VOICE_UNKNOWN)
        before = voice_at_birth(parent);
    if (before == VOICE_BARRED)
        return set_voice(speakers, pid, before, err);
    if (command_is_messenger(event->argv))
        return set_voice(speakers, pid, VOICE_MESSENGER, err) &&
               (parent != VOICE_FREE || set_voice(speakers, event->parent.pid, VOICE_HARNESS, err));
    if (before == VOICE_CHILD || before == VOICE_MESSENGER)
        return set_voice(speakers, pid, VOICE_BARRED, err);

    bool is_known = role_after_exec(ROLE_OUTER, &image, &(struct places){0}) == ROLE_HARNESS;
    return set_voice(speakers, pid, is_known ? VOICE_HARNESS : before, err);
}

bool speakers_add_event(struct speakers *speakers, const struct event *event, struct error *err)
{
    if (event->kind == EVENT_FORK)
        return set_voice(speakers, event->process.pid,
                         voice_at_birth(voice_of(speakers, event->parent.pid)), err);
    return event->kind != EVENT_EXEC || event->error || add_exec(speakers, event, err);
}

bool speakers_know(const struct speakers *speakers, int64_t pid)
{
    return voice_of(speakers, pid) != VOICE_UNKNOWN;
}

bool speakers_include(const struct speakers *speakers, int64_t pid)
{
    return voice_of(speakers, pid) == VOICE_MESSENGER;
}

bool speakers_exclude(const struct speakers *speakers, int64_t pid)
{
    return voice_of(speakers, pid) == VOICE_BARRED;
}

void speakers_free(struct speakers *speakers)
{
    pid_table_free(&speakers->voices);
}
