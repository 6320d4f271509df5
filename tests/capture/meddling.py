"""Looks into and breaks a recording that a test started. All is found through its helper."""

import contextlib
import ctypes
import mmap
import os
import platform
import select
import signal
import struct
from pathlib import Path

import harness
from harness.capture import process_state

LIBC = ctypes.CDLL(None, use_errno=True)
LIBC.ptrace.argtypes = [ctypes.c_long, ctypes.c_long, ctypes.c_void_p, ctypes.c_void_p]

SYS_BPF = {"x86_64": 321, "aarch64": 280}[platform.machine()]

# These numbers and registers are those of x86-64.
SYS_CLOSE = 3
RAX, RDI, ORIG_RAX, RIP, REGISTERS = 10, 14, 15, 16, 27
SYSCALL_SIZE = 2
PTRACE_GETREGS, PTRACE_SETREGS, PTRACE_ATTACH, PTRACE_DETACH, PTRACE_SYSCALL = 12, 13, 16, 17, 24
MAP_DELETE_ELEM, MAP_GET_NEXT_KEY, PROG_GET_FD_BY_ID, MAP_GET_FD_BY_ID, GET_INFO = 3, 4, 13, 14, 15
NAME_OFFSETS = {PROG_GET_FD_BY_ID: 64, MAP_GET_FD_BY_ID: 24}
NAME_SIZE = 16
RECORD_HEADER_SIZE = 8


def require_x86_64():
    if platform.machine() != "x86_64":
        harness.unavailable("needs x86-64")


def checked(result):
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def bpf(command, layout, *members):
    attributes = struct.pack(layout, *members)
    return checked(LIBC.syscall(SYS_BPF, command, ctypes.create_string_buffer(attributes),
                                len(attributes)))


def descriptors(helper):
    """The number and the fdinfo of each."""
    for path in Path(f"/proc/{helper}/fdinfo").iterdir():
        with contextlib.suppress(FileNotFoundError):
            lines = (line.partition(":") for line in path.read_text().splitlines())
            yield int(path.name), {key: value.strip() for key, _, value in lines}


@contextlib.contextmanager
def opened(command, number):
    descriptor = bpf(command, "III", int(number), 0, 0)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def is_named(command, number, name):
    info = ctypes.create_string_buffer(NAME_OFFSETS[command] + NAME_SIZE)
    with opened(command, number) as descriptor:
        bpf(GET_INFO, "IIQ", descriptor, len(info), ctypes.addressof(info))
    return info.raw[-NAME_SIZE:].rstrip(b"\0").decode() == name[:NAME_SIZE - 1]


def open_map(helper, name):
    (number,) = {info["map_id"] for _, info in descriptors(helper)
                 if "map_id" in info and is_named(MAP_GET_FD_BY_ID, info["map_id"], name)}
    return opened(MAP_GET_FD_BY_ID, number)


def await_drained(reader, name):
    """Until a process has dealt with every record that is in its ring of that name."""
    with open_map(reader, name) as ring:
        harness.wait_for(lambda: not select.select([ring], [], [], 0)[0], f"{name} to be drained")


def empty_filter(helper):
    key = ctypes.c_uint32()
    with open_map(helper, "standings") as table, contextlib.suppress(FileNotFoundError):
        while True:
            bpf(MAP_GET_NEXT_KEY, "QQQ", table, 0, ctypes.addressof(key))
            with contextlib.suppress(FileNotFoundError):
                bpf(MAP_DELETE_ELEM, "QQ", table, ctypes.addressof(key))


@contextlib.contextmanager
def stopped(helper):
    """Stops it between two drains."""
    def stops_asleep():
        os.kill(helper, signal.SIGSTOP)
        harness.wait_for(lambda: process_state(helper) == "T", "the helper to stop")
        if Path(f"/proc/{helper}/syscall").read_text().split()[0] in ("7", "219"):  # poll, resumed
            return True
        os.kill(helper, signal.SIGCONT)
        return False

    harness.wait_for(stops_asleep, "the helper to be idle")
    try:
        yield
    finally:
        os.kill(helper, signal.SIGCONT)


def drop_records_through(helper, text):
    """Takes records from a stopped helper's ring, up to the one that holds `text`. Counts them."""
    page = mmap.PAGESIZE
    with open_map(helper, "ring") as ring, mmap.mmap(ring, page) as reader, \
            mmap.mmap(ring, page + (1 << 20), prot=mmap.PROT_READ, offset=page) as data:
        (position,), count, record = struct.unpack_from("Q", reader), 0, b""
        while text not in record:
            (size,) = struct.unpack_from("I", data, page + position)
            start = page + position + RECORD_HEADER_SIZE
            record = data[start:start + size]
            position += (RECORD_HEADER_SIZE + size + 7) // 8 * 8
            count += 1
        struct.pack_into("Q", reader, 0, position)
    return count


def detach(helper, program):
    """A tracepoint's link ends only with its descriptor, so the helper is made to close that."""
    (link,) = (number for number, info in descriptors(helper)
               if "link_id" in info and is_named(PROG_GET_FD_BY_ID, info["prog_id"], program))
    saved = (ctypes.c_uint64 * REGISTERS)()

    def run(request):
        checked(LIBC.ptrace(request, helper, None, None))
        os.waitpid(helper, 0)
        checked(LIBC.ptrace(PTRACE_GETREGS, helper, None, saved))

    run(PTRACE_ATTACH)
    while ctypes.c_int64(saved[RAX]).value != -38:  # ENOSYS, as a call is entered
        run(PTRACE_SYSCALL)
    again = type(saved)(*saved)
    again[RAX], again[RIP] = saved[ORIG_RAX], saved[RIP] - SYSCALL_SIZE
    saved[ORIG_RAX], saved[RDI] = SYS_CLOSE, link
    checked(LIBC.ptrace(PTRACE_SETREGS, helper, None, saved))
    run(PTRACE_SYSCALL)
    checked(LIBC.ptrace(PTRACE_SETREGS, helper, None, again))
    checked(LIBC.ptrace(PTRACE_DETACH, helper, None, None))
