#include "core/text/diff.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/array.h"
#include "core/base/strings.h"

enum {
    MOST_PAIRS = 1000000, /* which also keeps a count of shared lines within 16 bits */
};

struct lines {
    ARRAY_OF(struct bytes);
};

/* The lines of one text that are yet to be visited. */
struct stretch {
    const struct bytes *lines;
    size_t count;
};

struct bytes take_line(struct bytes *text)
{
    const char *feed = memchr(text->data, '\n', text->size);
    struct bytes line = {text->data, feed ? (size_t)(feed - text->data) : text->size};
    size_t taken = line.size + (feed != NULL);

    *text = (struct bytes){text->data + taken, text->size - taken};
    return line;
}

static bool split(struct bytes text, struct lines *lines)
{
    while (text.size > 0) {
        struct bytes *line = ARRAY_PUSH(lines);

        if (!line)
            return false;
        *line = take_line(&text);
    }
    return true;
}

/* Cell (i, k) counts the lines that the two can share from old line i and new line k on. */
static uint16_t *count_shared(struct stretch old, struct stretch new)
{
    size_t width = new.count + 1;
    uint16_t *shared = calloc((old.count + 1) * width, sizeof *shared);

    for (size_t i = old.count; shared && i-- > 0;) {
        for (size_t k = new.count; k-- > 0;) {
            uint16_t *cell = &shared[i * width + k];

            *cell = (uint16_t)(bytes_equal(old.lines[i], new.lines[k]) ? cell[width + 1] + 1
                                                                       : MAX(cell[width], cell[1]));
        }
    }
    return shared;
}

static bool visit_changed(struct stretch old, struct stretch new, diff_visitor *visit,
                          void *context)
{
    bool exact = old.count > 0 && new.count <= MOST_PAIRS / old.count;
    uint16_t *shared = exact ? count_shared(old, new) : NULL;
    size_t width = new.count + 1;
    size_t i = 0, k = 0;

    if (exact && !shared)
        return false;
    while (exact && i < old.count && k < new.count) {
        if (bytes_equal(old.lines[i], new.lines[k])) {
            visit(context, DIFF_SAME, old.lines[i++]);
            k++;
        } else if (shared[(i + 1) * width + k] >= shared[i * width + k + 1]) {
            visit(context, DIFF_REMOVED, old.lines[i++]);
        } else {
            visit(context, DIFF_ADDED, new.lines[k++]);
        }
    }
    while (i < old.count)
        visit(context, DIFF_REMOVED, old.lines[i++]);
    while (k < new.count)
        visit(context, DIFF_ADDED, new.lines[k++]);
    free(shared);
    return true;
}

static bool visit_all(const struct lines *old, const struct lines *new, diff_visitor *visit,
                      void *context)
{
    size_t fewer = MIN(old->count, new->count);
    size_t head = 0, tail = 0;

    while (head < fewer && bytes_equal(old->items[head], new->items[head]))
        visit(context, DIFF_SAME, old->items[head++]);
    while (head + tail < fewer &&
           bytes_equal(old->items[old->count - 1 - tail], new->items[new->count - 1 - tail]))
        tail++;
    if (!visit_changed((struct stretch){old->items + head, old->count - head - tail},
                       (struct stretch){new->items + head, new->count - head - tail}, visit,
                       context))
        return false;
    for (; tail > 0; tail--)
        visit(context, DIFF_SAME, old->items[old->count - tail]);
    return true;
}

bool diff_lines(struct bytes before, struct bytes after, diff_visitor *visit, void *context)
{
    struct lines old = {0}, new = {0};
    bool ok = ARRAY_RESERVE(&old, 1) && ARRAY_RESERVE(&new, 1) && split(before, &old) &&
              split(after, &new) && visit_all(&old, &new, visit, context);

    ARRAY_FREE(&old);
    ARRAY_FREE(&new);
    return ok;
}
