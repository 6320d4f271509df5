"""Ten operations, each on a name of its own, some of them of a kind that garbles gVisor's log."""

import ctypes
import os
import socket
import subprocess
import threading

PR_SET_NAME = 15
SECRET = os.environ["PLANTED"].encode()

ctypes.CDLL(None).prctl(PR_SET_NAME, b"a E b(")
with open("to-read", "rb"):
    pass
with open("written, O_RDONLY", "wb") as file:
    file.write(SECRET)
with open("plain", "wb") as file:
    file.write(b"a name with no comma is resolved by the write")
os.mkdir(f"/proc/self/fd/{os.open('.', os.O_PATH)}/made-by-descriptor")
os.unlink("to-delete\nnext line")
os.rename("to-rename", "renamed")
thread = threading.Thread(target=os.mkdir, args=["made"])
thread.start()
thread.join()
os.chmod("renamed", 0o700)
os.symlink("renamed", "linked")
subprocess.run(["true", "an argument"], check=True)
subprocess.run(["sh", "-c", "kill -9 $$"], check=False)
with socket.create_server(("127.0.0.1", 4401)):
    socket.create_connection(("127.0.0.1", 4401)).send(SECRET)
with socket.socket(type=socket.SOCK_DGRAM) as datagrams:
    datagrams.sendto(SECRET, ("127.0.0.1", 4402))
    datagrams.sendmsg([SECRET], [], 0, ("127.0.0.1", 4403))
