#include "bpf/excerpt.h"

#include <stdlib.h>
#include <string.h>

#include <bpf/btf.h>

#include "core/base/files.h"
#include "core/base/map.h"

struct excerpt {
    const struct btf *kernel;
    struct btf *types;
    int *copies; /* by the kernel's id: the excerpt's, or 0 */
};

/* Absent unless libbpf may look the type up. It ignores what follows three underscores. */
static struct bytes name_of(const struct btf *btf, __u32 id)
{
    const struct btf_type *type = btf__type_by_id(btf, id);

    if (!type->name_off || !(btf_is_composite(type) || btf_is_typedef(type)))
        return (struct bytes){0};

    const char *name = btf__name_by_offset(btf, type->name_off);
    const char *suffix = strstr(name + 1, "___");

    return (struct bytes){name, suffix ? (size_t)(suffix - name) : strlen(name)};
}

/* The id of its copy, which at first refers to the kernel's ids. Negative on failure. */
static int copy_type(struct excerpt *excerpt, __u32 id)
{
    const struct btf_type *type = btf__type_by_id(excerpt->kernel, id);

    if (id != 0 && excerpt->copies[id] == 0)
        excerpt->copies[id] = btf_is_ptr(type)
                                  ? btf__add_ptr(excerpt->types, 0)
                                  : btf__add_type(excerpt->types, excerpt->kernel, type);
    return excerpt->copies[id];
}

static bool copy_namesakes(struct excerpt *excerpt, const struct btf *wanted)
{
    struct map names = {0};
    bool ok = true;

    for (__u32 id = 1; ok && id < btf__type_cnt(wanted); id++) {
        struct bytes name = name_of(wanted, id);

        ok = !name.data || map_put(&names, name.data, name.size);
    }
    for (__u32 id = 1; ok && id < btf__type_cnt(excerpt->kernel); id++) {
        struct bytes name = name_of(excerpt->kernel, id);

        if (name.data && map_find(&names, name.data, name.size))
            ok = copy_type(excerpt, id) > 0;
    }
    map_free(&names, NULL);
    return ok;
}

/* Where a type names the one of its parts with this index, or NULL. Valid until the next copy. */
static __u32 *part_of(const struct btf *btf, __u32 id, unsigned index)
{
    struct btf_type *type = (struct btf_type *)btf__type_by_id(btf, id);

    if (btf_is_composite(type))
        return index < btf_vlen(type) ? &btf_members(type)[index].type : NULL;
    if (btf_is_array(type) && index < 2)
        return index == 0 ? &btf_array(type)->type : &btf_array(type)->index_type;
    return index == 0 && (btf_is_typedef(type) || btf_is_mod(type)) ? &type->type : NULL;
}

/* Parts are added at the end, so the loop comes to theirs in turn. */
static bool copy_parts(struct excerpt *excerpt)
{
    for (__u32 id = 1; id < btf__type_cnt(excerpt->types); id++) {
        for (unsigned index = 0; part_of(excerpt->types, id, index); index++) {
            int copy = copy_type(excerpt, *part_of(excerpt->types, id, index));

            if (copy < 0)
                return false;
            *part_of(excerpt->types, id, index) = (__u32)copy;
        }
    }
    return true;
}

static bool write_types(int file, const struct btf *btf)
{
    __u32 size;
    const char *data = btf__raw_data(btf, &size);

    return data && write_all(file, (struct bytes){data, size});
}

bool excerpt_write(int file, const struct btf *kernel, const struct btf *wanted)
{
    struct excerpt excerpt = {kernel, btf__new_empty(), calloc(btf__type_cnt(kernel), sizeof(int))};
    bool ok = excerpt.types && excerpt.copies && copy_namesakes(&excerpt, wanted) &&
              copy_parts(&excerpt) && write_types(file, excerpt.types);

    btf__free(excerpt.types);
    free(excerpt.copies);
    return ok;
}
