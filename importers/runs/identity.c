#include "importers/runs/identity.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/strings.h"
#include "core/case/seal.h"

struct tracer {
    const struct identity *identity;
    struct run_origins *origins;
    struct buf text;
};

static bool extend(struct tracer *tracer, const struct node *object, const char *const *paths,
                   struct error *err)
{
    struct run_origins *origins = tracer->origins;

    buf_clear(&tracer->text);
    for (; paths && *paths; paths++) {
        const struct node *value = node_at(object, *paths);

        buf_add_text(&tracer->text, value ? *paths : "");
        node_append_json(&tracer->text, value);
    }
    if (origins->origin[0] && tracer->text.size == 0 && !tracer->text.failed)
        return true;
    if (origins->origin[0])
        buf_printf(&origins->former, "%s\n", origins->origin);

    uint64_t digest = stable_id(origins->origin, buf_text(&tracer->text));

    (void)snprintf(origins->origin, sizeof origins->origin, "%016" PRIx64, digest);
    return !(tracer->text.failed || origins->former.failed) || fail_memory(err);
}

static bool trace_item(const struct node *item, void *context, struct error *err)
{
    struct tracer *tracer = context;

    return extend(tracer, item, tracer->identity->said, err) &&
           extend(tracer, item, tracer->identity->heard, err);
}

bool run_trace_origins(const struct run *run, const struct identity *identity,
                       struct run_origins *origins, struct error *err)
{
    struct tracer tracer = {.identity = identity, .origins = origins};
    struct damage before = *run->reading->damage;

    *origins = (struct run_origins){0};

    bool ok = extend(&tracer, run->members, identity->members, err) &&
              run_each_item(run, trace_item, &tracer, err);

    *run->reading->damage = before; /* it is noted when the items are read again */
    buf_free(&tracer.text);
    return ok;
}

bool run_describe(const struct run *run, const struct identity *identity, struct session *session,
                  struct trajectory about, struct error *err)
{
    struct run_origins origins;
    bool ok = run_trace_origins(run, identity, &origins, err);

    about.origin = origins.origin;
    /* A later run must not pass for the growth of one before it in the same file. */
    about.former_origins = run->is_first ? origins.former.data : NULL;
    session->has_title = about.name != NULL;
    session->has_task = about.task != NULL;
    session->has_model = about.model != NULL;
    ok = ok && builder_describe(&session->builder, &about, err);
    session->builder.scope = 0; /* the origin changes as the run grows, and keys must not */
    buf_free(&origins.former);
    return ok;
}

const char *run_file_stem(const struct run *run, const char *suffix, struct arena *arena)
{
    const char *name = path_leaf(run->reading->path);
    const char *end = strstr(name, suffix);

    return end && end > name ? arena_copy(arena, name, (size_t)(end - name)) : NULL;
}
