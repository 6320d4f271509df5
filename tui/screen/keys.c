#include "tui/screen/keys.h"

#include "core/text/utf8.h"

const struct binding general_bindings[] = {
    {'j', REQUEST_DOWN, false},
    {PRESS_DOWN, REQUEST_DOWN, false},
    {'k', REQUEST_UP, false},
    {PRESS_UP, REQUEST_UP, false},
    {PRESS_PAGE_DOWN, REQUEST_PAGE_DOWN, false},
    {' ', REQUEST_PAGE_DOWN, false},
    {PRESS_PAGE_UP, REQUEST_PAGE_UP, false},
    {'-', REQUEST_PAGE_UP, false},
    {PRESS_HOME, REQUEST_FIRST, false},
    {'g', REQUEST_FIRST, false},
    {PRESS_END, REQUEST_LAST, false},
    {'G', REQUEST_LAST, false},
    {'P', REQUEST_PAIR, true},
    {'c', REQUEST_COMPARE, false},
    {'b', REQUEST_BUDGET, true},
    {'A', REQUEST_QUEUE, true},
    {'M', REQUEST_DISAGREEMENT, false},
    {'s', REQUEST_SUMMARY, true},
    {'w', REQUEST_PIVOT, false},
    {'V', REQUEST_VISIBILITY, false},
    {'W', REQUEST_OUTPUT, false},
    {'/', REQUEST_SEARCH, true},
    {'n', REQUEST_NEXT_MATCH, false},
    {'N', REQUEST_PREVIOUS_MATCH, false},
    {'S', REQUEST_SEARCH_ALL, true},
    {'}', REQUEST_LATER_FINDING, false},
    {'{', REQUEST_EARLIER_FINDING, false},
    {':', REQUEST_PROMPT, false},
    {'y', REQUEST_COPY, false},
    {'|', REQUEST_PAGER, false},
    {PRESS_CONTROL('T'), REQUEST_MOUSE, false},
    {'!', REQUEST_ALARM, false},
    {'H', REQUEST_HOLD, false},
    {'?', REQUEST_HELP, false},
    {PRESS_F1, REQUEST_HELP, false},
    {PRESS_CONTROL('L'), REQUEST_REDRAW, false},
    {PRESS_ESCAPE, REQUEST_BACK, false},
    {PRESS_BACKSPACE, REQUEST_BACK, false},
    {'q', REQUEST_CLOSE, true},
    {'Q', REQUEST_QUIT, false},
    {PRESS_CONTROL('C'), REQUEST_QUIT, false},
    {0},
};

const struct binding no_bindings[] = {{0}};
const struct binding open_bindings[] = {{PRESS_ENTER, REQUEST_OPEN, true}, {0}};

static const struct {
    int key;
    const char *name;
} key_names[] = {
    {' ', "Space"},
    {PRESS_TAB, "Tab"},
    {PRESS_ENTER, "Enter"},
    {PRESS_ESCAPE, "Esc"},
    {PRESS_UP, "Up"},
    {PRESS_DOWN, "Down"},
    {PRESS_LEFT, "Left"},
    {PRESS_RIGHT, "Right"},
    {PRESS_PAGE_UP, "PgUp"},
    {PRESS_PAGE_DOWN, "PgDn"},
    {PRESS_HOME, "Home"},
    {PRESS_END, "End"},
    {PRESS_F1, "F1"},
    {PRESS_F4, "F4"},
    {PRESS_BACK_TAB, "Shift-Tab"},
    {PRESS_BACKSPACE, "Backspace"},
};

enum request binding_find(const struct binding *bindings, int key)
{
    while (bindings->key && bindings->key != key)
        bindings++;
    return bindings->request;
}

bool bindings_make(const struct binding *bindings, enum request request)
{
    while (bindings->key && bindings->request != request)
        bindings++;
    return bindings->key != 0;
}

void key_add_name(struct buf *out, int key)
{
    for (size_t i = 0; i < COUNT_OF(key_names); i++) {
        if (key_names[i].key == key) {
            buf_add_text(out, key_names[i].name);
            return;
        }
    }
    if (key < ' ')
        buf_printf(out, "Ctrl-%c", key + 'A' - 1);
    else
        utf8_encode(out, (uint32_t)key);
}
