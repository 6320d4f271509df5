#include "bpf/deny/links.h"

#include <fts.h>
#include <sys/stat.h>

#include "core/base/map.h"
#include "core/base/strings.h"

struct linked_file {
    const char *path;
    nlink_t names_unseen;
};

/* For one kind of access. */
struct search {
    const struct policy *policy;
    enum access access;
    struct map names;   /* that were counted, since rules may overlap */
    struct map indexes; /* into `files`, from 1, by device and inode */
    struct {
        ARRAY_OF(struct linked_file);
    } files;
    struct arena arena;
};

/* False when memory runs out. */
static bool count_name(struct search *search, const FTSENT *entry)
{
    const struct stat *status = entry->fts_statp;
    const uint64_t key[] = {status->st_dev, status->st_ino};

    if (entry->fts_info != FTS_F || status->st_nlink < 2 ||
        !(policy_denied_at(search->policy, entry->fts_path) & search->access) ||
        map_find(&search->names, entry->fts_path, entry->fts_pathlen))
        return true;

    union map_value *index = map_put(&search->indexes, key, sizeof key);

    if (!index || !map_put(&search->names, entry->fts_path, entry->fts_pathlen))
        return false;
    if (index->number == 0) {
        struct linked_file *file = ARRAY_PUSH(&search->files);

        if (!file)
            return false;
        *file = (struct linked_file){arena_text(&search->arena, entry->fts_path), status->st_nlink};
        index->number = (int64_t)search->files.count;
    }
    search->files.items[index->number - 1].names_unseen--;
    return !search->arena.failed;
}

static bool search_tree(struct search *search, const char *path, struct error *err)
{
    char *roots[] = {(char *)path, NULL};
    FTS *tree = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL);
    const FTSENT *entry;
    bool ok = true;

    if (!tree)
        return fail_errno(err, "cannot look for hard links in %s", path);
    for (int seen = 0; ok && seen < LINKS_ENTRIES_MAX && (entry = fts_read(tree));) {
        seen += entry->fts_info != FTS_DP;
        ok = count_name(search, entry) || fail_memory(err);
    }
    fts_close(tree);
    return ok;
}

static bool visit_for(struct search *search, link_visitor *visit, void *context, struct error *err)
{
    for (size_t i = 0; i < search->policy->count; i++) {
        const struct policy_rule *rule = &search->policy->items[i];

        if (rule->access == search->access && !rule->allows && !text_equal(rule->target, "/") &&
            !search_tree(search, rule->target, err))
            return false;
    }
    for (size_t i = 0; i < search->files.count; i++) {
        const struct linked_file *file = &search->files.items[i];

        if (file->names_unseen > 0 && !visit(context, file->path, search->access, err))
            return false;
    }
    return true;
}

bool links_visit(const struct policy *policy, link_visitor *visit, void *context, struct error *err)
{
    bool ok = true;

    for (unsigned access = ACCESS_READ; ok && access & ACCESS_FILES; access <<= 1) {
        struct search search = {.policy = policy, .access = access};

        ok = visit_for(&search, visit, context, err);
        map_free(&search.names, NULL);
        map_free(&search.indexes, NULL);
        ARRAY_FREE(&search.files);
        arena_free(&search.arena);
    }
    return ok;
}
