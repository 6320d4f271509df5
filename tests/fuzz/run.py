"""Runs libFuzzer targets one after another: run.py FOLDER SECONDS NAME...

Seeds are the fixtures of our own tests, and the public logs where present. What the fuzzer
learns, and any input that fails, stays in FOLDER.
"""

import codecs
import hashlib
import json
import re
import subprocess
import sys
import unittest
import zlib
from pathlib import Path
from unittest import mock

TESTS = Path(__file__).resolve().parents[1]
LONGEST = 16384

READ_LOGS = ("csv", "formats", "json", "zip")
C_STRINGS = re.compile(rb'(?:"(?:[^"\\\n]|\\.)*"\s*)+')


def written_logs():
    """What the importers' tests write. With no program to run, most stop after their first."""
    sys.path.insert(0, str(TESTS))
    from harness import ProgramTest

    logs = []

    def keep(test, name, content):
        logs.append((content if isinstance(content, bytes) else content.encode())[:LONGEST])
        return test.folder / name

    # A test that made a named pipe would wait for ever for the program to open it.
    with mock.patch.object(ProgramTest, "write", keep), mock.patch("subprocess.run"), \
            mock.patch("subprocess.Popen", side_effect=OSError), \
            mock.patch("os.mkfifo", side_effect=OSError):
        suite = unittest.defaultTestLoader.discover(str(TESTS / "importers"), top_level_dir=TESTS)
        suite.run(unittest.TestResult())
    return logs


def unit_strings(name):
    """The string constants of the unit test of that name."""
    source = TESTS / "unit" / f"{name}.c"
    for run in C_STRINGS.findall(source.read_bytes() if source.exists() else b""):
        pieces = re.findall(rb'"((?:[^"\\\n]|\\.)*)"', run)
        yield b"".join(codecs.escape_decode(piece, "ignore")[0] for piece in pieces)


def conversations():
    """A request to each model API and its reply, as tests/fuzz/traffic.c takes them."""
    sys.path.insert(0, str(TESTS))
    from tls.replies import APIS

    calls = [("id", "ls")]
    for api in APIS:
        request = json.dumps(api.request("Go.", calls))
        head = f"POST {api.path} HTTP/1.1\r\nContent-Length: {len(request)}\r\n\r\n{request}"
        start = f"{head}\fHTTP/1.1 200 OK\r\n".encode()
        stream = b"".join(api.streamed("Yes.", calls))
        yield start + b"\r\n" + json.dumps(api.plain("Yes.", calls)).encode()
        yield start + b"\r\n" + stream
        yield start + b"Content-Encoding: deflate\r\n\r\n" + zlib.compress(stream, 0)


def own_seeds(name):
    if name == "traffic":
        yield from conversations()
    if name == "stream":
        sys.path.insert(0, str(TESTS))
        from harness import streams

        yield streams.sample()
    yield from unit_strings(name)


def fuzz(folder, seconds, name, seeds):
    corpus = folder / "corpus" / name
    corpus.mkdir(parents=True, exist_ok=True)
    for seed in seeds:
        (corpus / hashlib.sha1(seed[:LONGEST]).hexdigest()).write_bytes(seed[:LONGEST])
    shared = TESTS.parents[1] / "shared" / "data"
    done = subprocess.run(
        [folder / "bin" / name, f"-max_total_time={seconds}", f"-max_len={LONGEST}", "-timeout=30",
         f"-artifact_prefix={folder}/{name}-", corpus,
         *([shared] if name in READ_LOGS and shared.is_dir() else [])],
        stderr=subprocess.PIPE, text=True, errors="replace",
    )
    said = [line for line in done.stderr.splitlines() if not re.match(r"#\d+\s+(NEW|RED)", line)]
    print(f"{name}:", "\n".join(said[-60:] if done.returncode else said[-1:]), flush=True)
    return done.returncode == 0


def main(folder, seconds, *names):
    logs = written_logs() if set(names) & set(READ_LOGS) else []
    passed = [fuzz(Path(folder), seconds, name, [*own_seeds(name), *logs * (name in READ_LOGS)])
              for name in names]
    return int(not all(passed))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
