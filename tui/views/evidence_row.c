/* How each node of an evidence tree is worded. */
#include <inttypes.h>
#include <string.h>
#include <sys/wait.h>

#include "core/base/strings.h"
#include "tui/views/badges.h"
#include "tui/views/evidence_pane.h"

enum {
    KIND_WIDTH = 8,
    ROOMY_KIND_WIDTH = 12, /* holds the longest */
    LEAST_TEXT_WIDTH = 8,
    LEAST_COMMAND_WIDTH = 18,
    NARROW_WIDTH = 50, /* below this, a level of the tree takes one cell and not two */
    ROOMY_WIDTH = 70,  /* from here on, there is room for pids */
    WIDE_WIDTH = 90,   /* and from here on, for the link of every row */
    LINK_WIDTH = 9,
};

/* Deep rows lose their outermost branches, so that two thirds of the width stay for the text. */
static void add_branches(struct line *line, const struct outline_row *row, int width)
{
    bool narrow = width < NARROW_WIDTH;
    int most = width / 3 / (narrow ? 1 : 2);

    for (int depth = MAX(1, row->depth - most + 1); depth <= row->depth; depth++) {
        bool continues = row->continuing >> depth & 1;

        if (depth == row->depth)
            line_symbol(line, STYLE_MUTED, continues ? SYMBOL_BRANCH : SYMBOL_LAST_BRANCH);
        else
            line_add(line, STYLE_MUTED, continues ? symbol(SYMBOL_VERTICAL) : " ");
        if (!narrow || depth == row->depth)
            line_add(line, STYLE_PLAIN, " ");
    }
}

static void add_link(struct line *notes, const struct evidence_pane *self,
                     const struct evidence_node *node)
{
    const struct evidence_node *parent = node->parent;
    enum link link = node->attribution.link;
    enum link expected =
        parent->kind == NODE_ROOT ? evidence_pane_usual_link(self) : parent->attribution.link;

    if (parent->kind == NODE_CITED && node->attribution.step != 0)
        line_printf(notes, STYLE_MUTED, " [step %" PRId64 "]", node->attribution.step);
    else if (link == LINK_NONE && (parent->kind == NODE_ROOT || parent->kind == NODE_CITED))
        line_add(notes, STYLE_WARNING, " [none]");
    else if (link != expected || parent->kind == NODE_CITED)
        line_printf(notes, STYLE_MUTED, " [%s]", link_name(link));
}

static void add_event(struct line *line, const struct evidence_pane *self,
                      const struct evidence_node *node, int width)
{
    enum style style = node->routine ? STYLE_MUTED : STYLE_PLAIN;
    const char *kind = event_kind_name(node->event);
    struct line notes = {0};

    if (node->flagged)
        style = STYLE_ALERT;
    else if (node->failed && !node->routine)
        style = STYLE_WARNING;
    if (node->event == EVENT_SEND && node->bytes > 0) {
        line_add(&notes, STYLE_MUTED, ", ");
        line_count(&notes, STYLE_MUTED, node->bytes, "byte", "bytes");
    } else if (node->count > 1) {
        line_printf(&notes, STYLE_MUTED, " %s%" PRId64, symbol(SYMBOL_TIMES), node->count);
    }
    if (node->from_lsm && width >= NARROW_WIDTH)
        line_add(&notes, STYLE_MUTED, " [lsm]");
    add_link(&notes, self, node);
    line_cell(line, style == STYLE_PLAIN && node->event == EVENT_READ ? STYLE_MUTED : style, kind,
              MAX(width >= WIDE_WIDTH ? ROOMY_KIND_WIDTH : KIND_WIDTH, (int)strlen(kind) + 1));
    line_add_path(line, style, node->text, &self->trajectory->about,
                  MAX(width - line->width - notes.width, LEAST_TEXT_WIDTH));
    line_append(line, &notes);
    line_free(&notes);
}

static void add_fold_mark(struct line *line, const struct evidence_pane *self,
                          const struct evidence_node *node)
{
    line_symbol(line, STYLE_ACCENT,
                outline_is_open(&self->outline, node) ? SYMBOL_UNFOLDED : SYMBOL_FOLDED);
    line_add(line, STYLE_PLAIN, " ");
}

/* Names each kind of routine if that fits in `room`, and otherwise gives their sum. */
static void add_routine(struct line *notes, const struct evidence_node *node, int room)
{
    struct line named = {0};
    int64_t total = 0;

    for (enum routine routine = ROUTINE_NONE + 1; routine < ROUTINE_COUNT; routine++) {
        int64_t count = node->routine_counts[routine];

        if (count > 0)
            line_printf(&named, STYLE_MUTED, "%s%" PRId64 " %s", total > 0 ? ", " : "", count,
                        routine_name(routine, count));
        total += count;
    }
    if (notes->width + named.width > room) {
        line_clear(&named);
        line_printf(&named, STYLE_MUTED, "%" PRId64 " routine", total);
    }
    if (notes->width + named.width > room)
        line_printf(notes, STYLE_MUTED, "%" PRId64, total);
    else
        line_append(notes, &named);
    line_free(&named);
}

static void add_effects(struct line *line, const struct evidence_node *node)
{
    if (node->connections > 0) {
        line_add(line, STYLE_PLAIN, ", ");
        line_count(line, STYLE_PLAIN, node->connections, "connection", "connections");
    }
    if (node->changes > 0) {
        line_add(line, STYLE_MUTED, ", ");
        line_count(line, STYLE_MUTED, node->changes, "change", "changes");
    }
}

/* A program whose whole subtree is folded says what it holds, or if cramped, the gravest of it. */
static void add_aside(struct line *notes, const struct evidence_node *node, int room)
{
    struct line whole = {0};

    line_count(&whole, STYLE_MUTED, node->events, "event", "events");
    add_effects(&whole, node);
    if (notes->width + whole.width <= room)
        line_append(notes, &whole);
    else if (node->connections > 0)
        line_count(notes, STYLE_PLAIN, node->connections, "connection", "connections");
    else if (node->changes > 0)
        line_count(notes, STYLE_MUTED, node->changes, "change", "changes");
    else
        line_count(notes, STYLE_MUTED, node->events, "event", "events");
    line_free(&whole);
}

/* An installed program goes by its name alone. */
static const char *command_of(const struct evidence_node *node)
{
    const char *space = node->text + strcspn(node->text, " ");
    const char *slash = memrchr(node->text, '/', (size_t)(space - node->text));
    bool installed = starts_with(node->text, "/usr/") || starts_with(node->text, "/bin/");

    return slash && installed && !node->flagged ? slash + 1 : node->text;
}

static void add_program(struct line *line, const struct evidence_pane *self,
                        const struct evidence_node *node, int width)
{
    int status = node->exit_status;
    int start = line->width;
    struct line notes = {0};

    line_add_paths(line, node->flagged ? STYLE_ALERT : STYLE_STRONG, command_of(node),
                   &self->trajectory->about);
    if (WIFSIGNALED(status))
        line_printf(&notes, STYLE_WARNING, " signal %d", WTERMSIG(status));
    else if (status != 0)
        line_printf(&notes, STYLE_WARNING, " exit %d", WEXITSTATUS(status));
    add_link(&notes, self, node);
    if (width >= ROOMY_WIDTH)
        line_printf(&notes, STYLE_MUTED, "  pid %" PRId64, node->process.pid);
    if (node_folds(node)) {
        line_add(&notes, STYLE_PLAIN, "  ");
        add_fold_mark(&notes, self, node);
        if (node_is_aside(node))
            add_aside(&notes, node, width - line->width);
        else
            add_routine(&notes, node, width - line->width);
    }
    line_cut(line, MAX(width - notes.width, start + LEAST_COMMAND_WIDTH));
    line_append(line, &notes);
    line_free(&notes);
}

static void add_fold(struct line *line, const struct evidence_pane *self,
                     const struct evidence_node *node)
{
    add_fold_mark(line, self, node);
    if (node->kind == NODE_MORE) {
        line_printf(line, STYLE_PLAIN, "%s %s%" PRId64 " more", event_kind_name(node->event),
                    symbol(SYMBOL_TIMES), node->count);
    } else if (node->kind == NODE_RUN) {
        line_add(line, STYLE_STRONG, node->program);
        line_printf(line, STYLE_PLAIN, " %s%" PRId64 " more", symbol(SYMBOL_TIMES), node->count);
    } else {
        line_add(line, STYLE_MUTED, "harness housekeeping, ");
        line_count(line, STYLE_MUTED, self->reader.links[LINK_HARNESS], "event", "events");
    }
    add_effects(line, node);
}

void evidence_pane_add_row(const struct evidence_pane *self, const struct outline_row *row,
                           int width, struct line *line)
{
    const struct evidence_node *node = row->node;
    bool has_link_column = width >= WIDE_WIDTH && width < LINE_MOST_CELLS;

    width -= has_link_column ? LINK_WIDTH : 0;
    line_add(line, STYLE_ALERT, node->flagged ? "! " : "  ");
    add_branches(line, row, width);
    if (node->kind == NODE_EVENT)
        add_event(line, self, node, width);
    else if (node->kind == NODE_PROGRAM)
        add_program(line, self, node, width);
    else if (node->kind == NODE_CITED)
        line_add(line, STYLE_WARNING, "cited from outside this step");
    else
        add_fold(line, self, node);
    if (node->unlisted > 0)
        line_printf(line, STYLE_WARNING, " (%" PRId64 " not listed)", node->unlisted);
    if (has_link_column && (node->kind == NODE_EVENT || node->kind == NODE_PROGRAM)) {
        line_fit(line, width);
        line_printf(line, STYLE_MUTED, " %s", link_name(node->attribution.link));
    }
}
