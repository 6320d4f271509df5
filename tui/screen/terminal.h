/* Taking over the terminal and giving it back, on any signal too. One caller at a time. */
#pragma once

#include "core/base/error.h"
#include "tui/widgets/draw.h"

/* Whether stdin and stdout are a terminal that can move its cursor. */
bool terminal_usable(void);

MUST_USE bool terminal_start(struct error *err);
void terminal_stop(void);

/* Waits for a key (see keys.h), and returns PRESS_NONE if none came. */
int terminal_read_key(int timeout_ms);

/* Whether Ctrl-C waits to be taken; and whether that or any key does. */
bool terminal_has_interrupt(void);
bool terminal_has_input(void);

struct spot {
    int x;
    int y;
};

/* The mouse is off at first, as it takes the place of selecting text. May precede the start. */
void terminal_use_mouse(bool on);
bool terminal_uses_mouse(void);

/* Where the last key that came from the mouse was. */
struct spot terminal_pointer(void);

/* Another program may use the terminal between these two. Its Ctrl-C is forgotten. */
void terminal_lend(void);
void terminal_reclaim(void);

/* Whether the user has pressed Ctrl-C since the last call. */
bool terminal_take_interrupt(void);

void terminal_ring(void);

/* Whether the terminal has gone away. */
bool terminal_finished(void);

/* A frame is drawn between these two. Only what changed is sent, unless it was invalidated. */
struct rect terminal_begin_frame(void);
void terminal_end_frame(void);
void terminal_invalidate(void);
