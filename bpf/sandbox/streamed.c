#include "bpf/sandbox/streamed.h"

struct streamed *streamed_of(const struct sandbox *sandbox)
{
    return sandbox->state;
}

bool sandbox_is_streamed(const struct sandbox *sandbox)
{
    return sandbox->plan.kind->inside == &streamed_source && sandbox->state;
}

void streamed_excuse_silence(const struct sandbox *sandbox)
{
    if (sandbox_is_streamed(sandbox))
        streamed_of(sandbox)->inlet.silence = (struct silence){0};
}

static bool take_subject(void *context, const struct stream_subject *subject, struct error *err)
{
    struct sandbox *sandbox = context;
    struct arena *arena = &sandbox->arena;

    streamed_of(sandbox)->subject = (struct stream_subject){
        .name = arena_text(arena, subject->name),
        .workspace = arena_text(arena, subject->workspace),
        .home = arena_text(arena, subject->home),
    };
    return !arena->failed || fail_memory(err);
}

static bool take_event(void *context, const struct event *event, struct error *err)
{
    struct sandbox *sandbox = context;

    return sandbox->handle(sandbox->context, event, err);
}

static bool take_gap(void *context, const char *reason, struct error *err)
{
    struct sandbox *sandbox = context;
    const char *known = sandbox->coverage[0].reason;
    const char *all =
        arena_printf(&sandbox->arena, "%s%s%s", known ? known : "", known ? "; " : "", reason);

    for (size_t i = 0; i < CLASS_COUNT; i++)
        sandbox->coverage[i] = (struct coverage){SIGHT_PARTIAL, all};
    return all || fail_memory(err);
}

struct stream_listener streamed_listener(struct sandbox *sandbox)
{
    return (struct stream_listener){sandbox, take_subject, take_event, take_gap};
}

static int descriptor(const struct sandbox *sandbox)
{
    return streamed_of(sandbox)->inlet.descriptor;
}

static bool read_events(struct sandbox *sandbox, struct error *err)
{
    return inlet_read(&streamed_of(sandbox)->inlet, err);
}

static bool finish(struct sandbox *sandbox, struct error *err)
{
    return inlet_finish(&streamed_of(sandbox)->inlet, err);
}

static int64_t clock_offset_ns(const struct sandbox *sandbox)
{
    return streamed_of(sandbox)->inlet.receiver.clock_offset_ns;
}

const struct inside_source streamed_source = {
    .descriptor = descriptor,
    .read = read_events,
    .finish = finish,
    .clock_offset_ns = clock_offset_ns,
};

bool foreign_listen(struct sandbox *sandbox, const char *address, struct error *err)
{
    sandbox->state = arena_alloc(&sandbox->arena, 1, sizeof(struct streamed));
    if (!sandbox->state)
        return fail_memory(err);
    return inlet_open(&streamed_of(sandbox)->inlet, address, streamed_listener(sandbox), err);
}

static bool outcome(struct sandbox *sandbox, int *status, struct error *err)
{
    (void)err;
    *status = streamed_of(sandbox)->inlet.receiver.ending.status;
    return true;
}

static void release(struct sandbox *sandbox)
{
    if (sandbox->state)
        inlet_close(&streamed_of(sandbox)->inlet);
}

const struct sandbox_kind foreign_sandbox = {
    .name = "foreign",
    .summary = "a guest that somebody else started",
    .inside = &streamed_source,
    .outcome = outcome,
    .release = release,
};
