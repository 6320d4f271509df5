#include "tui/report/tree.h"

#include <inttypes.h>

#include "tui/report/html.h"

/* For each step: of the rows in sight, and again of those in folds. */
enum {
    MOST_ROWS = 500,
};

struct tree {
    struct buf *out;
    const struct evidence_pane *pane;
    struct line line;
    int rows_in_sight;
    int rows_in_folds;
};

static void add_node(struct tree *tree, const struct evidence_node *node, bool in_fold);

static bool is_folded(const struct evidence_node *node)
{
    return node_folds(node->parent) && !node_escapes_fold(node);
}

/* Those that the parent's fold hides, or the others. Recursion ends at EVIDENCE_MOST_DEPTH. */
static void add_children(struct tree *tree, const struct evidence_node *parent, bool folded,
                         bool in_fold)
{
    int *rows = in_fold ? &tree->rows_in_folds : &tree->rows_in_sight;
    size_t left_out = 0;

    buf_add_text(tree->out, "<ul>");
    for (const struct evidence_node *node = parent->first_child; node; node = node->next) {
        if (is_folded(node) != folded)
            continue;
        if (*rows >= MOST_ROWS && !node->holds_flagged) {
            left_out++;
            continue;
        }
        ++*rows;
        add_node(tree, node, in_fold);
    }
    if (left_out > 0)
        buf_printf(tree->out,
                   "<li><div class=\"warning\">  %zu more rows are cut: "
                   "`sysalibi events` prints them</div></li>\n",
                   left_out);
    buf_add_text(tree->out, "</ul>");
}

static void add_node(struct tree *tree, const struct evidence_node *node, bool in_fold)
{
    bool folds = node_folds(node);

    buf_add_text(tree->out, folds ? "<li><details><summary>" : "<li><div>");
    evidence_pane_add_row(tree->pane, &(struct outline_row){.node = node}, LINE_MOST_CELLS,
                          &tree->line);
    html_line(tree->out, &tree->line);
    buf_add_text(tree->out, folds ? "</summary>" : "</div>");
    if (folds) {
        add_children(tree, node, true, true);
        buf_add_text(tree->out, "</details>");
    }
    if (node->first_child)
        add_children(tree, node, false, in_fold);
    buf_add_text(tree->out, "</li>\n");
}

void html_evidence(struct buf *out, const struct evidence_pane *pane)
{
    const struct evidence_node *root = &pane->reader.evidence.root;
    struct tree tree = {.out = out, .pane = pane};

    html_document(out, &pane->caveats);
    if (root->unlisted > 0)
        buf_printf(out, "<p class=\"row warning\">%" PRId64 " events are not listed</p>\n",
                   root->unlisted);
    buf_add_text(out, "<div class=\"tree\">");
    add_children(&tree, root, false, false);
    buf_add_text(out, "</div>\n");
    line_free(&tree.line);
}
