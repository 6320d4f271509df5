"""A loopback TLS server with a throwaway certificate, and harnesses that talk to it."""

import json
import ssl
import subprocess
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from declared.runs import RunTest, harness
from harness import PROGRAM

KEY = "planted-c0ffee-5ecre7"

# zlib's window bits for each way to compress.
WINDOWS = {"gzip": 31, "deflate": 15, "bare deflate": -15}

CLIENT = """
import http.client, ssl, sys, threading

# The probes race a process to its first request, and may lose on a busy machine. `first_code`
# shows a function's first bytes, which a uprobe replaces; UNTAPPED is what they otherwise are.
import ctypes
def first_code():
    return ctypes.string_at(ctypes.CDLL("libssl.so.3").SSL_write_ex, 4).hex()

def await_tap():
    while first_code() == os.environ["UNTAPPED"]:
        time.sleep(0.01)
    time.sleep(0.1)

context = ssl.create_default_context(cafile="cert.pem")

def connect():
    return http.client.HTTPSConnection("127.0.0.1", int(os.environ["PORT"]), context=context)

def ask(name, connection=None):
    with open(name + ".json") as file:
        path, body = json.load(file)
    connection = connection or connect()
    path += ("&" if "?" in path else "?") + "key=" + os.environ["KEY"]
    connection.request("POST", path, json.dumps(body),
                       {"X-Reply": name, "Authorization": "Bearer " + os.environ["KEY"]})
    try:
        connection.getresponse().read()
    except http.client.IncompleteRead:
        pass
"""


def client(source, waits=True):
    """A harness in Python, which loads libssl only once it has started."""
    return harness(CLIENT + ("await_tap()\n" if waits else "") + source)


def compress(pieces, encoding):
    packer = zlib.compressobj(wbits=WINDOWS[encoding])
    packed = [packer.compress(piece) + packer.flush(zlib.Z_SYNC_FLUSH) for piece in pieces]
    return packed + [packer.flush()]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        reply, status, encoding, is_cut = self.server.replies[self.headers["X-Reply"]]
        is_stream = isinstance(reply, list)
        pieces = reply if is_stream else [json.dumps(reply).encode()]
        if encoding in WINDOWS:
            pieces = compress(pieces, encoding)
        self.send_response(status)
        self.send_header("Set-Cookie", KEY)
        if encoding:
            self.send_header("Content-Encoding", encoding.split()[-1])
        if is_stream:
            self.send_header("Transfer-Encoding", "chunked")
            pieces = [b"%x\r\n%s\r\n" % (len(piece), piece) for piece in pieces + [b""]]
        else:
            self.send_header("Content-Length", str(sum(map(len, pieces))))
        self.end_headers()
        for piece in pieces[:3] if is_cut else pieces:
            self.wfile.write(piece)
        self.close_connection |= is_cut

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    def handle_error(self, request, address):
        """Clients hang up as they please."""


class TrafficTest(RunTest):
    def setUp(self):
        super().setUp()
        subprocess.run(
            ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
             "-nodes", "-keyout", "key.pem", "-out", "cert.pem", "-subj", "/CN=test",
             "-addext", "subjectAltName=IP:127.0.0.1"],
            cwd=self.folder, check=True, capture_output=True)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.folder / "cert.pem", self.folder / "key.pem")
        self.server = Server(("127.0.0.1", 0), Handler)
        self.server.socket = context.wrap_socket(self.server.socket, server_side=True,
                                                 do_handshake_on_connect=False)
        self.server.replies = {}
        threading.Thread(target=self.server.serve_forever, args=(0.05,), daemon=True).start()
        self.addCleanup(self.server.server_close)
        self.addCleanup(self.server.shutdown)
        self.url = f"https://127.0.0.1:{self.server.server_port}"
        self.environment.update(PORT=str(self.server.server_port), KEY=KEY)
        self.environment["UNTAPPED"] = self.run_unwatched("print(first_code())")

    def run_unwatched(self, source):
        return subprocess.check_output(client(source, waits=False), cwd=self.folder,
                                       env=self.environment, encoding="utf-8").strip()

    def plan(self, name, path, request, reply, status=200, encoding=None, is_cut=False):
        """Prepares what `ask(name)` sends, and its reply: a JSON value or a list of pieces."""
        self.write(f"{name}.json", json.dumps([path, request]))
        self.server.replies[name] = reply, status, encoding, is_cut

    def plan_calls(self, name, api, *calls):
        self.plan(name, api.path, api.request(f"Do {name}."), api.streamed(f"On {name}.", calls))

    def record_tls(self, *command, flags=()):
        self.done = self.sysalibi("record", "--tls", "--name", "run", *flags, "--", *command)

    def start_tls(self, *words):
        recorder = subprocess.Popen(
            [PROGRAM, "record", "--tls", "--name", "run", *map(str, words)], cwd=self.folder,
            env=self.environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            stderr=subprocess.PIPE, encoding="utf-8")
        self.enterContext(recorder)
        self.addCleanup(recorder.kill)
        return recorder

    def commands(self):
        return [command for command, in self.steps("command") if command]

    def blind_spots(self):
        """The texts of the remarks on what could not be read, each of which was printed too."""
        remarks = self.json("show", "run")["remarks"]
        texts = [r["text"] for r in remarks if (r["topic"], r["value"]) == ("tls", "blind")]
        for text in texts:
            self.assertIn(text, self.done.stderr)
        return texts
