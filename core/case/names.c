#include "core/case/names.h"

#include <stdlib.h>

#include "core/case/handle.h"
#include "core/case/query.h"

#define NAMES_STEPPED_OVER 4
#define MOST_KEPT (8 * MIB)

enum {
    FEW_SLOTS = 256,
    FOLDER_SLOTS = 2048,
    PATH_SLOTS = 16384,
    NAME_SLOTS = PATH_SLOTS + 4 * FEW_SLOTS + 1,
};

/* Where each column's slots lie. Argument lists can be large, and seldom repeat. */
static const struct {
    size_t first;
    size_t count; /* a power of two */
} regions[NAME_COLUMNS] = {
    [NAME_PATH] = {0, PATH_SLOTS},
    [NAME_PROGRAM] = {PATH_SLOTS, FEW_SLOTS},
    [NAME_NAMED] = {PATH_SLOTS + FEW_SLOTS, FEW_SLOTS},
    [NAME_TARGET] = {PATH_SLOTS + 2 * FEW_SLOTS, FEW_SLOTS},
    [NAME_ADDRESS] = {PATH_SLOTS + 3 * FEW_SLOTS, FEW_SLOTS},
    [NAME_ARGV] = {NAME_SLOTS - 1, 1},
};

/* A slot is good only in the era that filled it, so a change of trajectory need clear none. */
struct cached_name {
    int64_t era;
    int64_t key;
    struct buf text;
};

struct cached_process {
    int64_t era;
    int64_t key;
    struct process_id id;
    struct process_id parent;
};

struct names {
    struct casefile *cf;
    int64_t trajectory;
    int64_t era;
    size_t size; /* of the slots' texts */
    struct cached_name slots[NAME_SLOTS];
    struct cached_name folders[FOLDER_SLOTS];
    struct cached_process processes[FEW_SLOTS];
    struct buf leaf;
    struct query ahead; /* open on the name `ahead_key`, unless that is 0 */
    int64_t ahead_key;
};

static bool stop_seeking(struct names *names, struct error *err)
{
    bool was_open = names->ahead.cf != NULL;
    bool ok = !was_open || query_finish(&names->ahead, err);

    names->ahead = (struct query){0};
    names->ahead_key = 0;
    return ok;
}

/* Names are numbered as they first appear, so the next one wanted is mostly a row or two on. */
static bool seek_name(struct names *names, int64_t key, struct error *err)
{
    if (!names->ahead_key || key <= names->ahead_key ||
        key - names->ahead_key > NAMES_STEPPED_OVER) {
        if (!stop_seeking(names, err))
            return false;
        names->ahead = QUERY(names->cf,
                             "SELECT key, folder, text FROM name WHERE trajectory = ? AND key >= ?"
                             " ORDER BY key",
                             sql_int(names->trajectory), sql_int(key));
    }
    do
        names->ahead_key = query_row(&names->ahead) ? column_int(&names->ahead) : 0;
    while (names->ahead_key && names->ahead_key < key);
    return names->ahead_key || stop_seeking(names, err);
}

/* Reads a name's own text, and gives the key of its folder. */
static bool fetch_text(struct names *names, int64_t key, struct buf *out, int64_t *folder,
                       struct error *err)
{
    *folder = 0;
    buf_clear(out);
    if (key == 0)
        return true;
    if (!seek_name(names, key, err))
        return false;
    if (names->ahead_key == key) {
        *folder = column_int(&names->ahead);

        struct bytes text = column_bytes(&names->ahead);
        buf_add(out, text.data, text.size);
    }
    return !out->failed || fail_memory(err);
}

static bool load_name(struct names *names, struct cached_name *name, int64_t key, struct error *err)
{
    int64_t folder_key, none;

    if (!fetch_text(names, key, &names->leaf, &folder_key, err))
        return false;

    struct cached_name *folder = &names->folders[(uint64_t)folder_key % FOLDER_SLOTS];
    if (folder->key != folder_key || folder->era != names->era) {
        folder->key = -1; /* until its text is whole */
        names->size -= folder->text.capacity;
        if (!fetch_text(names, folder_key, &folder->text, &none, err))
            return false;
        names->size += folder->text.capacity;
        folder->era = names->era;
        folder->key = folder_key;
    }
    names->size -= name->text.capacity;
    buf_clear(&name->text);
    buf_add(&name->text, folder->text.data, folder->text.size);
    buf_add(&name->text, names->leaf.data, names->leaf.size);
    names->size += name->text.capacity;
    name->era = names->era;
    name->key = name->text.failed ? 0 : key;
    return !name->text.failed || fail_memory(err);
}

bool names_look_up(struct names *names, enum name_column column, int64_t key, struct bytes *text,
                   struct error *err)
{
    size_t slot = regions[column].first + ((uint64_t)key & (regions[column].count - 1));
    struct cached_name *name = &names->slots[slot];

    if ((name->key != key || name->era != names->era) && !load_name(names, name, key, err))
        return false;
    *text = buf_bytes(&name->text);
    return true;
}

static bool load_process(const struct names *names, struct cached_process *process, int64_t key,
                         struct error *err)
{
    struct query q = QUERY(names->cf,
                           "SELECT pid, start_ns, parent_pid, parent_start_ns FROM process"
                           " WHERE trajectory = ? AND key = ?",
                           sql_int(names->trajectory), sql_int(key));

    *process = (struct cached_process){.era = names->era, .key = key};
    if (query_row(&q)) {
        process->id.pid = column_int(&q);
        process->id.start_ns = column_int(&q);
        process->parent.pid = column_int(&q);
        process->parent.start_ns = column_int(&q);
    }
    return query_finish(&q, err);
}

bool names_set_process(struct names *names, int64_t key, struct event *event, struct error *err)
{
    struct cached_process *process = &names->processes[(uint64_t)key % FEW_SLOTS];

    if ((process->key != key || process->era != names->era) &&
        !load_process(names, process, key, err)) {
        process->key = 0;
        return false;
    }
    event->process = process->id;
    event->parent = process->parent;
    return true;
}

static void free_names(struct names *names)
{
    if (!names)
        return;
    for (size_t slot = 0; slot < NAME_SLOTS; slot++) {
        if (names->slots[slot].text.data)
            buf_free(&names->slots[slot].text);
    }
    for (size_t slot = 0; slot < FOLDER_SLOTS; slot++) {
        if (names->folders[slot].text.data)
            buf_free(&names->folders[slot].text);
    }
    buf_free(&names->leaf);
    free(names);
}

void names_forget(struct casefile *cf)
{
    free_names(cf->names);
    cf->names = NULL;
}

struct names *names_open(struct casefile *cf, int64_t trajectory)
{
    /* Taken from the handle, so that a scan within a scan gets a cache of its own. */
    struct names *names = cf->names ? cf->names : calloc(1, sizeof *names);
    cf->names = NULL;
    if (names) {
        names->cf = cf;
        names->era += names->trajectory != trajectory;
        names->trajectory = trajectory;
    }
    return names;
}

bool names_close(struct names *names, struct error *err)
{
    struct casefile *cf = names->cf;
    bool ok = stop_seeking(names, err);

    if (ok && !cf->names && names->size <= MOST_KEPT)
        cf->names = names;
    else
        free_names(names);
    return ok;
}
