/* The stream that `sysalibi collect` writes. docs/collecting.md is its specification. */
#pragma once

#include "core/base/clock.h"

#define STREAM_MAGIC "sysalibi"
#define STREAM_VERSION 1

/* Every number takes eight bytes, little-endian. So does the size before a text. */
#define STREAM_NUMBER_SIZE ((size_t)8)
#define STREAM_ABSENT_TEXT (-1)

/* The magic and the version, or a frame's type and the size of its body. */
#define STREAM_HEAD_SIZE (2 * STREAM_NUMBER_SIZE)
#define STREAM_BODY_MAX (512 * KIB)

#define STREAM_HEARTBEAT_NS NS_PER_SECOND

/* In an end mark, for a target or a command that never started. */
#define STREAM_NO_STATUS (-1)

/* Add, never renumber. */
enum frame_type {
    FRAME_HELLO = 1,
    FRAME_CLOCK,
    FRAME_EVENT,
    FRAME_GAP,
    FRAME_END,
    FRAME_KERNEL,
    FRAME_TYPE_END
};

/* What is being watched, as the guest names it. Any member may be NULL. */
struct stream_subject {
    const char *name;
    const char *workspace;
    const char *home;
};

struct stream_ending {
    int status;    /* the command's wait status, or STREAM_NO_STATUS */
    int survivors; /* processes that were still running */
};
