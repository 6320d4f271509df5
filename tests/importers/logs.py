"""Makes small logs, and reads back what importing them stored."""

import json
import struct
import zlib

from harness import ProgramTest

TIME = "2026-01-02T03:04:05.678Z"
TIME_NS = 1767323045678000000

STORED, DEFLATE, ZSTD = 0, 8, 93


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def claude(kind, uuid, content, reply=None, **members):
    message = {"role": kind, "content": content, **({"id": reply} if reply else {})}
    record = {"type": kind, "uuid": uuid, "sessionId": "s", "cwd": "/w", "timestamp": TIME}
    return {**record, "message": message, **members}


def claude_call(uuid, command, call_id=None, reply=None, **members):
    block = {"type": "tool_use", "id": call_id or uuid, "name": "Bash"}
    block["input"] = {"command": command}
    return claude("assistant", uuid, [block], reply or uuid, **members)


def claude_result(uuid, call_id, text, **members):
    block = {"type": "tool_result", "tool_use_id": call_id, "content": text, **members}
    return claude("user", uuid, [block])


def codex(kind, time=TIME, **payload):
    return {"timestamp": time, "type": kind, "payload": payload}


def codex_call(call_id, name="exec_command", time=TIME, **arguments):
    item = {"type": "function_call", "call_id": call_id, "name": name}
    return codex("response_item", time, **item, arguments=json.dumps(arguments))


def codex_output(call_id, output):
    return codex("response_item", type="function_call_output", call_id=call_id, output=output)


def zstd_frames(data, frame_size=100):
    """Frames of one uncompressed block each, which need no library to write."""
    pieces = (data[at:at + frame_size] for at in range(0, len(data), frame_size))
    return b"".join(
        b"\x28\xb5\x2f\xfd\x20" + bytes([len(piece)]) + (len(piece) << 3 | 1).to_bytes(3, "little")
        + piece
        for piece in pieces
    )


def compress(data, method):
    if method == DEFLATE:
        return zlib.compress(data)[2:-4]
    return zstd_frames(data) if method == ZSTD else data


def archive(entries, method=DEFLATE, zip64=False):
    """A zip of (name, JSON value or bytes) pairs. zipfile cannot write zstd, nor force zip64."""
    body, directory = b"", b""
    for name, value in entries:
        data = value if isinstance(value, bytes) else json.dumps(value).encode()
        packed, name = compress(data, method), name.encode()
        numbers = [len(data), len(packed), len(body)]
        extra = struct.pack("<HH3Q", 1, 24, *numbers) if zip64 else b""
        size, packed_size, offset = [0xFFFFFFFF] * 3 if zip64 else numbers
        shared = struct.pack(
            "<3H4I2H", 45, 0, method, 0, zlib.crc32(data), packed_size, size, len(name), len(extra)
        )
        body += b"PK\3\4" + shared + name + extra + packed
        directory += b"PK\1\2\0\0" + shared + struct.pack("<10xI", offset) + name + extra
    place = [len(entries), len(entries), len(directory), len(body)]
    end = b""
    if zip64:
        end += b"PK\6\6" + struct.pack("<Q12x4Q", 44, *place)
        end += b"PK\6\7" + struct.pack("<IQI", 0, len(body) + len(directory), 1)
        place = [0xFFFF, 0xFFFF, 0xFFFFFFFF, 0xFFFFFFFF]
    return body + directory + end + b"PK\5\6" + struct.pack("<4x2H2IH", *place, 0)


class ImportTest(ProgramTest):
    def load(self, content, *words, name="log", status=0):
        """Imports the content and returns what was said on stderr, but for the digest."""
        done = self.sysalibi("import", self.write(name, content).name, *words, status=status)
        return done.stderr.partition("sysalibi: case digest ")[0]

    def trajectories(self):
        return [self.json("show", row["id"], "--full") for row in self.json("list")]

    def only(self):
        (trajectory,) = self.trajectories()
        return trajectory

    def column(self, *members):
        """Those members of each step of the only trajectory."""
        rows = [tuple(step.get(member) for member in members) for step in self.only()["steps"]]
        return rows if len(members) > 1 else [value for (value,) in rows]

    def start_afresh(self):
        for path in self.folder.glob(self.case.name + "*"):
            path.unlink()
