/* Finds the runs among a file's documents. */
#include "importers/runs/run.h"

#include "importers/steps/session.h"

struct finder {
    const struct reading *reading;
    const struct run_layout *layout;
    run_visitor *visit;
    void *context;
    int64_t runs;
    struct shelf bare;
    int64_t bare_line;
    int64_t first_place;
};

static const struct node *list_of(const struct run_layout *layout, const struct node *object)
{
    const struct node *list = node_as(object, NODE_ARRAY);

    for (const char *const *name = layout->lists; *name && !list; name++)
        list = node_as(node_get(object, *name), NODE_ARRAY);
    return list;
}

static const struct node *wrapped_runs(const struct run_layout *layout, const struct node *object)
{
    return layout->wrapper ? node_as(node_get(object, layout->wrapper), NODE_ARRAY) : NULL;
}

static bool any_item_shows(const struct run_layout *layout, const struct node *list)
{
    FOR_EACH_NODE(item, node_as(list, NODE_ARRAY)) {
        if (layout->item_shows(item) || any_item_shows(layout, item))
            return true;
    }
    return false;
}

bool layout_fits(const struct run_layout *layout, const struct node *object)
{
    if (wrapped_runs(layout, object))
        return layout_fits(layout, node_first(wrapped_runs(layout, object)));
    if (layout->members_show(object))
        return true;
    if (layout->is_item && layout->is_item(object))
        return layout->item_shows(object);
    return layout->item_shows && any_item_shows(layout, list_of(layout, object));
}

static bool visit_run(struct finder *finder, struct run run, struct error *err)
{
    run.reading = finder->reading;
    run.is_first = finder->runs++ == 0;
    return finder->visit(&run, finder->context, err);
}

static bool end_bare_list(struct finder *finder, struct error *err)
{
    struct run run = {.line = finder->bare_line, .shelf = &finder->bare};
    bool ok = finder->bare.count == 0 || visit_run(finder, run, err);

    shelf_free(&finder->bare);
    finder->first_place = NO_PLACE;
    return ok;
}

static bool take_bare_item(struct finder *finder, const struct document *item, struct error *err)
{
    int64_t place = finder->layout->place_of(item->root);

    if (place != NO_PLACE && place <= finder->first_place && !end_bare_list(finder, err))
        return false;
    if (finder->first_place == NO_PLACE)
        finder->first_place = place;
    if (finder->bare.count == 0)
        finder->bare_line = item->line;
    return shelf_add(&finder->bare, node_raw(item->root), err);
}

static bool take_document(void *context, const struct document *document, struct error *err)
{
    struct finder *finder = context;
    const struct run_layout *layout = finder->layout;
    const struct node *root = document->root;
    struct run run = {
        .line = document->line,
        .document = document,
        .members = node_as(root, NODE_OBJECT),
        .list = list_of(layout, root),
    };

    if (wrapped_runs(layout, root))
        return document_each(document, wrapped_runs(layout, root), take_document, finder, err);
    if (run.list || layout->members_show(root))
        return visit_run(finder, run, err);
    if (layout->is_item && layout->is_item(root))
        return take_bare_item(finder, document, err);
    damage_note(finder->reading->damage, DAMAGE_UNKNOWN_TYPE, document->line,
                "neither a run nor a step");
    return true;
}

bool runs_read(const struct reading *reading, const struct run_layout *layout, run_visitor *visit,
               void *context, struct error *err)
{
    struct finder finder = {
        .reading = reading,
        .layout = layout,
        .visit = visit,
        .context = context,
        .first_place = NO_PLACE,
    };
    bool ok = documents_read(reading, &layout->shape, take_document, &finder, err) &&
              end_bare_list(&finder, err);

    shelf_free(&finder.bare);
    return ok && (finder.runs > 0 || fail(err, "it holds no whole run"));
}

static bool send_in_session(const struct run *run, void *context, struct error *err)
{
    run_sender *const *send = context;
    struct session session;

    session_start(&session, run->reading);

    bool ok = (*send)(run, &session, err) && builder_finish(&session.builder, err);

    session_free(&session);
    return ok;
}

bool runs_send(const struct reading *reading, const struct run_layout *layout, run_sender *send,
               struct error *err)
{
    return runs_read(reading, layout, send_in_session, &send, err);
}
