#include "tui/screen/terminal.h"

#define NCURSES_WIDECHAR 1

#include <curses.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <term.h>
#include <termios.h>
#include <unistd.h>

#include "tui/screen/keys.h"

enum {
    ESCAPE_DELAY_MS = 25,
};

/* ncurses itself deals with suspension and changes of size. */
static const int handled_signals[] = {SIGINT,  SIGTERM, SIGHUP,  SIGQUIT, SIGPIPE,
                                      SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ,
                                      SIGABRT, SIGSEGV, SIGBUS,  SIGFPE,  SIGILL};

static const char MOUSE_OFF[] = "\033[?1006;1000l";

/* Global, because signal handlers need it. */
static struct {
    SCREEN *curses;
    struct termios modes;
    char farewell[256]; /* the control sequences that undo ours */
    struct sigaction previous[COUNT_OF(handled_signals)];
    struct spot pointer;
    volatile sig_atomic_t uses_mouse;
    volatile sig_atomic_t interrupted;
    volatile sig_atomic_t finished;
} terminal;

static const struct {
    wint_t code;
    int key;
} function_keys[] = {
    {KEY_UP, PRESS_UP},         {KEY_DOWN, PRESS_DOWN},
    {KEY_LEFT, PRESS_LEFT},     {KEY_RIGHT, PRESS_RIGHT},
    {KEY_PPAGE, PRESS_PAGE_UP}, {KEY_NPAGE, PRESS_PAGE_DOWN},
    {KEY_HOME, PRESS_HOME},     {KEY_END, PRESS_END},
    {KEY_BTAB, PRESS_BACK_TAB}, {KEY_BACKSPACE, PRESS_BACKSPACE},
    {KEY_ENTER, PRESS_ENTER},   {KEY_F(1), PRESS_F1},
    {KEY_F(4), PRESS_F4},
};

bool terminal_usable(void)
{
    const char *type = getenv("TERM");

    return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) && type && *type &&
           strcmp(type, "dumb") != 0;
}

static void release_signals(void)
{
    for (size_t i = 0; i < COUNT_OF(handled_signals); i++)
        sigaction(handled_signals[i], &terminal.previous[i], NULL);
}

/* endwin is not safe in a handler, so a fatal signal undoes our changes by hand. */
static void on_signal(int number)
{
    if (number == SIGINT) {
        terminal.interrupted = true;
        return;
    }
    if (write(STDOUT_FILENO, MOUSE_OFF, terminal.uses_mouse ? sizeof MOUSE_OFF - 1 : 0) >= 0 &&
        write(STDOUT_FILENO, terminal.farewell, strlen(terminal.farewell)) >= 0)
        tcsetattr(STDIN_FILENO, TCSANOW, &terminal.modes);
    terminal.finished = true;
    release_signals();
    raise(number);
}

static void catch_signals(void)
{
    const struct sigaction action = {.sa_handler = on_signal};

    for (size_t i = 0; i < COUNT_OF(handled_signals); i++) {
        sigaction(handled_signals[i], NULL, &terminal.previous[i]);
        if (terminal.previous[i].sa_handler != SIG_IGN)
            sigaction(handled_signals[i], &action, NULL);
    }
}

static const char *capability(const char *text)
{
    return text ? text : "";
}

bool terminal_start(struct error *err)
{
    if (!terminal_usable())
        return fail(err, "the screen needs a terminal; `sysalibi list` prints without one");
    if (tcgetattr(STDIN_FILENO, &terminal.modes) != 0)
        return fail_errno(err, "cannot read the terminal's modes");
    terminal.finished = false;
    catch_signals();
    terminal.curses = newterm(NULL, stdout, stdin);
    if (!terminal.curses) {
        release_signals();
        return fail(err, "TERM names a terminal that this machine does not know; try TERM=xterm");
    }
    snprintf(terminal.farewell, sizeof terminal.farewell, "%s%s%s%s",
             capability(exit_attribute_mode), capability(cursor_normal), capability(keypad_local),
             capability(exit_ca_mode));
    cbreak();
    noecho();
    keypad(stdscr, true);
    nodelay(stdscr, true);
    set_escdelay(ESCAPE_DELAY_MS);
    curs_set(0);
    style_start();
    if (terminal.uses_mouse)
        terminal_use_mouse(true);
    return true;
}

void terminal_stop(void)
{
    endwin();
    release_signals();
    delscreen(terminal.curses);
    terminal.curses = NULL;
}

void terminal_use_mouse(bool on)
{
    terminal.uses_mouse = on;
    if (!terminal.curses)
        return;
    mouseinterval(0);
    terminal.uses_mouse =
        mousemask(on ? BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED : 0, NULL) != 0;
}

bool terminal_uses_mouse(void)
{
    return terminal.uses_mouse;
}

struct spot terminal_pointer(void)
{
    return terminal.pointer;
}

void terminal_lend(void)
{
    endwin();
}

void terminal_reclaim(void)
{
    terminal.interrupted = false;
    refresh();
}

static int mouse_key(void)
{
    MEVENT event;

    if (getmouse(&event) != OK)
        return PRESS_OTHER;
    terminal.pointer = (struct spot){event.x, event.y};
    if (event.bstate & BUTTON4_PRESSED)
        return PRESS_WHEEL_UP;
    if (event.bstate & BUTTON5_PRESSED)
        return PRESS_WHEEL_DOWN;
    return event.bstate & BUTTON1_PRESSED ? PRESS_CLICK : PRESS_OTHER;
}

static int pending_key(void)
{
    wint_t code;
    int kind = get_wch(&code);

    if (kind == ERR)
        return PRESS_NONE;
    if (kind == OK)
        return code == '\b' ? PRESS_BACKSPACE : (int)code;
    if (code == KEY_MOUSE)
        return mouse_key();
    for (size_t i = 0; i < COUNT_OF(function_keys); i++) {
        if (function_keys[i].code == code)
            return function_keys[i].key;
    }
    return PRESS_OTHER;
}

int terminal_read_key(int timeout_ms)
{
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    int key = pending_key();

    if (key != PRESS_NONE)
        return key;
    if (poll(&input, 1, timeout_ms) > 0 && (input.revents & (POLLHUP | POLLERR | POLLNVAL)))
        terminal.finished = true;
    return pending_key();
}

bool terminal_has_interrupt(void)
{
    return terminal.interrupted;
}

bool terminal_has_input(void)
{
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};

    return terminal.interrupted || poll(&input, 1, 0) > 0;
}

bool terminal_take_interrupt(void)
{
    if (!terminal.interrupted)
        return false;
    terminal.interrupted = false;
    return true;
}

bool terminal_finished(void)
{
    return terminal.finished;
}

struct rect terminal_begin_frame(void)
{
    erase();
    return (struct rect){.width = MIN(COLS, LINE_MOST_CELLS), .height = LINES};
}

/* ncurses ignores SIGTSTP while it writes, which would lose a Ctrl-Z. A blocked one is kept. */
void terminal_end_frame(void)
{
    sigset_t suspension, before;

    sigemptyset(&suspension);
    sigaddset(&suspension, SIGTSTP);
    sigprocmask(SIG_BLOCK, &suspension, &before);
    refresh();
    sigprocmask(SIG_SETMASK, &before, NULL);
}

void terminal_ring(void)
{
    beep();
}

void terminal_invalidate(void)
{
    clearok(curscr, true);
}
