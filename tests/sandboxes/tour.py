"""Makes an event of nearly every kind, in an empty folder, as root. The first is its mkdir."""

import contextlib
import ctypes
import fcntl
import os
import signal
import socket
import struct
import threading

NEW_MOUNT, NEW_UTS, NEW_NET = 0x20000, 0x4000000, 0x40000000
BIND, PRIVATE_TREE, SET_INTERFACE_FLAGS, SEIZE = 0x1000, 0x44000, 0x8914, 0x4206
libc = ctypes.CDLL(None)
refused = contextlib.suppress(OSError)


def in_child(function, *arguments):
    if not os.fork():
        function(*arguments)
        os._exit(3)
    os.wait()


def change_files():
    fd = os.open("f", os.O_RDWR | os.O_CREAT)
    for size, file in enumerate(["f", fd, f"/proc/self/fd/{fd}"]):
        os.truncate(file, size)
        os.chmod(file, 0o750 + size)
        os.chown(file, 0, -1)
        os.utime(file, (size, size))
        os.setxattr(file, "user.note", b"x")
        os.removexattr(file, "user.note")
    os.link("f", "hard")
    os.symlink("f", "soft")
    os.mkfifo("fifo")
    os.open("soft", os.O_RDONLY)
    os.rename("hard", "moved")
    os.unlink("moved")
    with refused:
        os.chmod("absent", 0o600)


def run_programs():
    with open("job", "w") as job:
        job.write("#!/bin/sh\nexec true <f\n")
    os.chmod("job", 0o700)
    in_child(os.execve, "job", ["job", "a b"], {"PATH": "/usr/bin"})
    memory = os.memfd_create("hidden")
    with open("/usr/bin/true", "rb") as program:
        os.write(memory, program.read())
    in_child(os.execve, memory, ["true"], {})
    with refused:
        os.execv("absent", ["absent", "", "after an empty one"])
    in_child(os.setsid)
    in_child(os.setresuid, 7, 8, 9)
    thread = threading.Thread(target=os.mkdir, args=["by-thread"])
    thread.start()
    thread.join()


def meddle():
    """A signal is told as its call returns, so the child must not end before it is let to."""
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
    awaited, leave = os.pipe()
    if not (child := os.fork()):
        os.read(awaited, 1)
        os.kill(os.getpid(), signal.SIGKILL)
    libc.ptrace(SEIZE, child, 0, 0)
    signal.pidfd_send_signal(os.pidfd_open(child), signal.SIGTERM)
    os.write(leave, b".")
    os.wait()


def change_mounts():
    libc.mount(None, b"/", None, PRIVATE_TREE, None)
    os.mkdir("a")
    libc.mount(b"label", b"a", b"tmpfs", 0, None)
    libc.mount(b"a", b"by-thread", None, BIND, None)
    os.open("by-thread/inside", os.O_CREAT)
    libc.umount(b"a")
    in_child(os.chroot, "by-thread")


def talk():
    datagrams = socket.socket(type=socket.SOCK_DGRAM)
    fcntl.ioctl(datagrams, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", 1))
    for family, address in ((socket.AF_INET, ("127.0.0.1", 80)), (socket.AF_UNIX, "door"),
                            (socket.AF_UNIX, "\0abstract")):
        with socket.create_server(address, family=family), socket.socket(family) as client:
            client.connect(address)
            os.write(client.fileno(), b"123")
    datagrams.sendto(b"12", ("127.0.0.1", 9))
    datagrams.sendto(struct.pack("!6H", 1, 0x100, 1, 0, 0, 0) + b"\4drop\4test\0\0\1\0\1",
                     ("127.0.0.1", 53))


os.mkdir("tour")
os.chdir("tour")
assert libc.unshare(NEW_MOUNT | NEW_UTS | NEW_NET) == 0
change_files()
run_programs()
meddle()
change_mounts()
talk()
