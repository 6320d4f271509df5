/* Editing one line of text at the foot of the screen. */
#include "core/text/utf8.h"
#include "tui/screen/state.h"

enum {
    MOST_BYTES = 1024,
};

void screen_ask(struct screen *screen, const char *label, prompt_answer *answer)
{
    screen->prompt.label = label;
    screen->prompt.answer = answer;
    screen->prompt.goes_ahead = true;
    buf_clear(&screen->prompt.text);
}

void screen_suggest(struct screen *screen, const char *text)
{
    if (text)
        buf_add_text(&screen->prompt.text, text);
}

/* A suggested text may hold bytes of no character, which go one at a time. */
static void erase_character(struct buf *text)
{
    size_t last = 0;
    uint32_t code;

    for (size_t at = 0; at < text->size;) {
        size_t length = utf8_decode(text->data + at, text->size - at, &code);

        last = at;
        at += MAX(length, 1);
    }
    buf_resize(text, last);
}

static bool submit(struct screen *screen, struct error *err)
{
    /* The answer may ask another question, so it must not borrow the prompt's own text. */
    struct prompt prompt = screen->prompt;

    screen->prompt = (struct prompt){0};

    bool ok = prompt.text.failed ? fail_memory(err)
                                 : prompt.answer(screen->top, buf_text(&prompt.text), err);

    buf_free(&prompt.text);
    return ok;
}

bool prompt_press(struct screen *screen, int key, struct error *err)
{
    struct prompt *prompt = &screen->prompt;

    if (key == PRESS_ENTER)
        return submit(screen, err);
    if (key == PRESS_BACKSPACE && prompt->text.size > 0)
        erase_character(&prompt->text);
    else if (key == PRESS_BACKSPACE || key == PRESS_ESCAPE)
        prompt->label = NULL;
    else if (key == PRESS_CONTROL('U'))
        buf_clear(&prompt->text);
    else if (key >= ' ' && key < PRESS_UP && prompt->text.size < MOST_BYTES)
        utf8_encode(&prompt->text, (uint32_t)key);
    return true;
}
