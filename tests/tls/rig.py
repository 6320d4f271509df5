"""A loopback TLS server with a throwaway certificate, and harnesses that talk to it."""

import json
import os
import ssl
import subprocess
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from capture.meddling import await_drained
from declared.runs import RunTest, harness
from harness import PROGRAM
from harness.capture import descendants, facts_of, require_root

KEY = "planted-c0ffee-5ecre7"

# zlib's window bits for each way to compress.
WINDOWS = {"gzip": 31, "deflate": 15, "bare deflate": -15}

CLIENT = """
import ctypes, http.client, ssl, sys, threading, urllib.request

# A uprobe replaces these bytes.
def first_code():
    return ctypes.string_at(ctypes.CDLL("libssl.so.3").SSL_write_ex, 4).hex()

def await_tap():
    urllib.request.urlopen(os.environ["GATE"]).close()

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


class Gate(BaseHTTPRequestHandler):
    """
    The probes race a process to its first request, so each client first asks here, in plain HTTP.
    Its socket has put it in the tapper's queue, and it is answered once that is empty.
    """

    def do_GET(self):
        for pid in descendants(os.getpid()):
            if facts_of(pid, "comm") == "sysalibi-tls\n":
                await_drained(pid, "candidates")
        self.send_response(204)
        self.end_headers()

    log_message = Handler.log_message


class Server(ThreadingHTTPServer):
    def handle_error(self, request, address):
        """Clients hang up as they please."""


class TrafficTest(RunTest):
    def setUp(self):
        require_root()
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
        self.url = f"https://{self.serve(self.server)}"
        self.gate = f"http://{self.serve(ThreadingHTTPServer(('127.0.0.1', 0), Gate))}"
        self.environment.update(PORT=str(self.server.server_port), KEY=KEY, GATE=self.gate)

    def serve(self, server):
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return f"127.0.0.1:{server.server_port}"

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
