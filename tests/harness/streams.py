"""Writes the stream of `sysalibi collect`, from its description in docs/collecting.md."""

import struct

HELLO, CLOCK, EVENT, GAP, END, KERNEL = range(1, 7)
EXEC, FORK, EXIT, READ, WRITE = range(1, 6)
SECOND = 10**9
NOON = 1_750_000_000 * SECOND


def encode(value):
    if isinstance(value, int):
        return struct.pack("<q", value)
    if value is None:
        return encode(-1)
    data = value if isinstance(value, bytes) else value.encode() + b"\0"
    return encode(len(data)) + data


def frame(kind, *members):
    body = b"".join(map(encode, members))
    return encode(kind) + encode(len(body)) + body


def opening(now=NOON, version=1):
    return (b"sysalibi" + encode(version) + frame(HELLO, "agent", "/work", "/home/agent")
            + frame(CLOCK, 0, now))


def event(number, kind=READ, time=NOON, **given):
    members = {"time": time, "last": time, "count": 1, "flags": 0, "error": 0, "value": 0,
               "pid": 7, "start": NOON, "parent": 1, "parent_start": NOON,
               "path": f"/work/{number}", "named": None, "to": None, "address": None, "argv": None}
    return frame(EVENT, number, kind, *{**members, **given}.values())


def end(number, status=0, survivors=0):
    return frame(END, number, status, survivors)


def sample():
    """One with every kind of frame."""
    return (opening() + event(1, EXEC, argv=b"sh\0-c\0true\0") + event(3, WRITE, named="/w")
            + frame(GAP, "a reason") + frame(KERNEL, 1, "6.1.0", "none")
            + frame(CLOCK, 4, NOON + SECOND) + end(5))
