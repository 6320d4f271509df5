#include "core/text/formula.h"

#include <string.h>

bool is_formula(struct bytes cell)
{
    static const char starts[] = {'=', '+', '-', '@'};
    size_t at = 0;

    while (at < cell.size && cell.data[at] == ' ')
        at++;
    return at < cell.size && memchr(starts, cell.data[at], sizeof starts);
}
