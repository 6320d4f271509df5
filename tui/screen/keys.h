/* Keys, and the requests they make. A view's own bindings come before the general ones. */
#pragma once

#include "core/base/buf.h"
#include "tui/screen/request.h"

/* A key is a Unicode character or one of these. */
enum special_key {
    PRESS_NONE = 0,
    PRESS_TAB = '\t',
    PRESS_ENTER = '\n',
    PRESS_ESCAPE = 0x1B,
    PRESS_BACKSPACE = 0x7F,
    PRESS_UP = 0x110000,
    PRESS_DOWN,
    PRESS_LEFT,
    PRESS_RIGHT,
    PRESS_PAGE_UP,
    PRESS_PAGE_DOWN,
    PRESS_HOME,
    PRESS_END,
    PRESS_BACK_TAB,
    PRESS_F1,
    PRESS_F4,
    PRESS_CLICK, /* this and the next two come from the mouse */
    PRESS_WHEEL_UP,
    PRESS_WHEEL_DOWN,
    PRESS_OTHER, /* any other key, or a change of size */
};

#define PRESS_CONTROL(letter) ((letter) - 'A' + 1)

/* A table of bindings ends with a zeroed row. */
struct binding {
    int key;
    enum request request;
    bool hinted; /* shown at the foot of the screen, in the table's order, while there is room */
};

extern const struct binding general_bindings[];

/* For a view that has no keys of its own, and for one that has only Enter. */
extern const struct binding no_bindings[];
extern const struct binding open_bindings[];

/* REQUEST_NONE if the table does not bind the key. */
enum request binding_find(const struct binding *bindings, int key);

bool bindings_make(const struct binding *bindings, enum request request);

/* Appends a name such as "j", "Enter" or "Ctrl-L". */
void key_add_name(struct buf *out, int key);
