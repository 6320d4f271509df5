#include "core/model/opening.h"

#include <fcntl.h>

void event_set_opening(struct event *event, unsigned flags)
{
    unsigned mode = flags & O_ACCMODE;

    /* Creating and truncating change a file whatever the access mode. */
    event->kind = mode != O_RDONLY || flags & (O_CREAT | O_TRUNC) ? EVENT_WRITE : EVENT_READ;
    if (event->kind == EVENT_WRITE && mode != O_WRONLY)
        event->flags |= EVENT_ALSO_READ;
    if (flags & O_CREAT)
        event->flags |= EVENT_CREATE;
    if (flags & O_TRUNC)
        event->flags |= EVENT_TRUNCATES;
    if (flags & O_APPEND)
        event->flags |= EVENT_APPEND;
}
