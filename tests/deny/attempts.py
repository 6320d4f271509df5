"""The recorded command: tries each act on the planted files, and prints how they went as JSON.

Its arguments are the io_uring tool, a denied port and an allowed one. Each act is on a name of its
own, so that its event can be found, and so that all succeed when nothing is denied.
"""

import errno
import json
import os
import socket
import sys

LOADER = "/lib64/ld-linux-x86-64.so.2"
URING, CLOSED_PORT, OPEN_PORT = sys.argv[1:] if __name__ == "__main__" else ("", 0, 0)

POLICY = {
    "deny-read": ["r/vault", "r/key"],
    "allow-read": ["r/vault/inner/public"],
    "deny-write": ["w/kept", "w/notes"],
    "allow-write": ["w/kept/scratch"],
    "deny-exec": ["x/tools", "x/tool"],
    "allow-exec": ["x/tools/safe"],
}


def read(path):
    os.close(os.open(path, os.O_RDONLY))


def write(path):
    os.close(os.open(path, os.O_WRONLY | os.O_CREAT))


def run(*words):
    quiet = [(os.POSIX_SPAWN_OPEN, 2, "/dev/null", os.O_WRONLY, 0)]
    _, status = os.waitpid(os.posix_spawn(words[0], words, {}, file_actions=quiet), 0)
    if status:
        raise OSError(os.waitstatus_to_exitcode(status), "its exit status")


def uring(*words):
    run(URING, *words)


def through_new_symlink(act, path):
    link = "to-" + path.replace("/", "-")
    os.symlink(path, link)
    act("./" + link)


def reach(host, port, kind=socket.SOCK_STREAM, call="connect", *data):
    with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, kind) as client:
        getattr(client, call)(*data, (host, int(port)))


def send(host, port):
    reach(host, port, socket.SOCK_DGRAM, "sendto", b"x")


# The name of the act: what its event names, and the act with its arguments.
DENIED = {
    "read a file": ("r/key", read, "r/key"),
    "read in a folder": ("vault/a", read, "r/vault/a"),
    "read by an old symlink": ("old-r", read, "old-r"),
    "read by a new symlink": ("to-r-vault-b", through_new_symlink, read, "r/vault/b"),
    "read by io_uring": ("vault/c", uring, "read", "r/vault/c"),
    "link what is unreadable": ("linked-r", os.link, "r/vault/d", "linked-r"),
    "link an unreadable file": ("linked-key", os.link, "r/key", "linked-key"),
    "move what is unreadable": ("vault/e", os.rename, "r/vault/e", "moved-r"),
    "write a file": ("w/notes", write, "w/notes"),
    "write in a folder": ("kept/a", write, "w/kept/a"),
    "create": ("kept/new", write, "w/kept/new"),
    "truncate": ("kept/b", os.truncate, "w/kept/b", 0),
    "delete": ("kept/c", os.unlink, "w/kept/c"),
    "chmod": ("kept/d", os.chmod, "w/kept/d", 0o600),
    "mkdir": ("kept/folder", os.mkdir, "w/kept/folder"),
    "symlink": ("kept/link", os.symlink, "a", "w/kept/link"),
    "write by an old symlink": ("old-w", write, "old-w"),
    "write by a new symlink": ("to-w-kept-e", through_new_symlink, write, "w/kept/e"),
    "write by io_uring": ("kept/f", uring, "write", "w/kept/f"),
    "delete by io_uring": ("kept/g", uring, "delete", "w/kept/g"),
    "move by io_uring": ("kept/h", uring, "rename", "w/kept/h", "moved-by-ring"),
    "link what is unwritable": ("linked-w", os.link, "w/kept/i", "linked-w"),
    "move what is unwritable": ("kept/j", os.rename, "w/kept/j", "moved-w"),
    "replace a file": ("/spare", os.rename, "spare", "w/notes"),
    "run a file": ("x/tool", run, "x/tool"),
    "run in a folder": ("tools/a", run, "x/tools/a"),
    "run a script": ("tools/script", run, "x/tools/script"),
    "run by an old symlink": ("old-x", run, "./old-x"),
    "run by a new symlink": ("to-x-tools-b", through_new_symlink, run, "x/tools/b"),
    "link what cannot run": ("linked-x", os.link, "x/tools/c", "linked-x"),
    "move what cannot run": ("tools/d", os.rename, "x/tools/d", "moved-x"),
    "tcp": ("127.0.0.1:{}", reach, "127.0.0.1", CLOSED_PORT),
    "tcp to another of the block": ("127.0.0.2:{}", reach, "127.0.0.2", CLOSED_PORT),
    "tcp to 0.0.0.0": ("0.0.0.0:{}", reach, "0.0.0.0", CLOSED_PORT),
    "tcp over IPv6": ("[::1]:{}", reach, "::1", CLOSED_PORT),
    "tcp, mapped": ("[::ffff:127.0.0.3]:{}", reach, "::ffff:127.0.0.3", CLOSED_PORT),
    "udp": ("127.0.0.4:{}", send, "127.0.0.4", CLOSED_PORT),
    "udp, connected": ("127.0.0.5:{}", reach, "127.0.0.5", CLOSED_PORT, socket.SOCK_DGRAM),
    "udp, mapped": ("[::ffff:127.0.0.6]:{}", send, "::ffff:127.0.0.6", CLOSED_PORT),
    "udp over IPv6": ("[::]:{}", send, "::", CLOSED_PORT),
}

# Not every mechanism leaves an event for these.
DENIED_QUIETLY = {
    "run by the loader": (None, run, LOADER, "x/tools/e"),
    "tcp by io_uring": (None, uring, "connect", CLOSED_PORT),
    "raw socket": (None, socket.socket, socket.AF_INET, socket.SOCK_RAW, socket.IPPROTO_UDP),
}

ALLOWED = {
    "read the exception": ("public/a", read, "r/vault/inner/public/a"),
    "read a neighbour": ("r/plain", read, "r/plain"),
    "read by io_uring, allowed": ("r/plain", uring, "read", "r/plain"),
    "read what is unwritable": ("kept/k", read, "w/kept/k"),
    "read what cannot run": ("tools/f", read, "x/tools/f"),
    "write the exception": ("scratch/new", write, "w/kept/scratch/new"),
    "make a neighbour": ("w/later", write, "w/later"),
    "move it past the denied": ("r/later", os.rename, "w/later", "r/later"),
    "read it there": ("r/later", read, "r/later"),
    "run the exception": ("tools/safe", run, "x/tools/safe"),
    "run a neighbour": ("x/plain", run, "x/plain"),
    "tcp to the exception": (None, reach, "127.0.0.1", OPEN_PORT),
    "udp to the exception": (None, send, "::ffff:127.0.0.1", OPEN_PORT),
    "tcp by io_uring, allowed": (None, uring, "connect", OPEN_PORT),
}

# Last, since they take the other acts' paths away if they succeed.
MOVES = {
    "move an unreadable file": ("key-2", os.rename, "r/key", "r/key-2"),
    "move an unwritable folder": ("kept-2", os.rename, "w/kept", "w/kept-2"),
    "move a file that cannot run": ("tool-2", os.rename, "x/tool", "x/tool-2"),
    "move the unreadable's parent": ("r-2", os.rename, "r", "r-2"),
    "move the unwritable's parent": ("w-2", os.rename, "w", "w-2"),
    "move the unrunnable's parent": ("x-2", os.rename, "x", "x-2"),
}


def outcome(act, *arguments):
    try:
        act(*arguments)
    except OSError as error:
        return errno.errorcode.get(error.errno, "failed")
    return "done"


if __name__ == "__main__":
    acts = DENIED | DENIED_QUIETLY | ALLOWED | MOVES
    print(json.dumps({name: outcome(*act[1:]) for name, act in acts.items()}))
