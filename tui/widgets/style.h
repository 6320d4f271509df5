/*
 * How things look. Views name what a text means, never a colour, and colour only ever repeats
 * what a word or a symbol already says.
 */
#pragma once

#include "core/base/common.h"

enum style {
    STYLE_PLAIN,
    STYLE_MUTED, /* rules, routine activity, secondary figures */
    STYLE_STRONG,
    STYLE_ACCENT, /* keys, tools, whatever has the focus */
    STYLE_GOOD,
    STYLE_WARNING, /* blind, lost, cut, failed */
    STYLE_ALERT,   /* findings and attacks */
    STYLE_ESCAPE,  /* stands for a byte that cannot be shown */
    STYLE_MATCH,
    STYLE_COUNT
};

enum symbol {
    SYMBOL_CURSOR,
    SYMBOL_LIVE,
    SYMBOL_ELLIPSIS,
    SYMBOL_TIMES,
    SYMBOL_ARROW,
    SYMBOL_FOLDED,
    SYMBOL_UNFOLDED,
    SYMBOL_HORIZONTAL,
    SYMBOL_HEAVY,
    SYMBOL_VERTICAL,
    SYMBOL_BRANCH,
    SYMBOL_LAST_BRANCH,
    SYMBOL_COUNT
};

/* Whether the locale is UTF-8. If not, draw with ASCII alone. */
bool unicode_available(void);

/* One cell wide, in Unicode or ASCII. */
const char *symbol(enum symbol which);

/* Call once ncurses has started. Honours NO_COLOR. */
void style_start(void);

/* Makes ncurses draw in `style`. */
void style_use(enum style style, bool selected);
