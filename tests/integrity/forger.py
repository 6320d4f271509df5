"""The hashes of docs/integrity.md, written again, as someone who edits a case would."""

import contextlib
import hashlib
import sqlite3
import struct

COLUMNS = ("id, parent_id, format, name, task, model, source, workspace, home, state,"
           " nullif(start_ns, 0), nullif(end_ns, 0), exit_status")
SOURCES = {
    2: "number, id, turn, action, flags, start_ns, agent, tool, call_id, summary, cwd, paths,"
       " command, call_seal FROM step WHERE trajectory = ?",
    3: "number, status, exit_code, end_ns, end_seal FROM step"
       " WHERE trajectory = ? AND end_seal NOT NULL",
    5: "events, event_chain FROM trajectory WHERE key = ? AND events",
    6: "step * 256 + class, step, class, sight, reason FROM coverage"
       " WHERE trajectory = ? AND step >= 0",
    7: "number, step, time_ns, attention, topic, value, text FROM remark WHERE trajectory = ?",
}


@contextlib.contextmanager
def editing(path):
    with contextlib.closing(sqlite3.connect(path)) as database:
        yield database
        database.commit()


def blake(data, size):
    return hashlib.blake2b(data, digest_size=size).digest()


def encode(value):
    if isinstance(value, int):
        return struct.pack("<cq", b"i", value)
    data = value.encode() if isinstance(value, str) else value or b""
    return struct.pack("<cq", b"n" if value is None else b"s", len(data)) + data


def entry(kind, number, *values):
    return struct.pack("<Bq", kind, number) + blake(b"".join(map(encode, values)), 16)


def manifest(database, key):
    row = database.execute(f"SELECT {COLUMNS} FROM trajectory WHERE key = ?", [key]).fetchone()
    entries = [entry(1, i, value) for i, value in enumerate(row) if value is not None]
    for kind, source in SOURCES.items():
        entries += [entry(kind, *r) for r in database.execute(f"SELECT {source} ORDER BY 1", [key])]
    return b"".join(entries)


def digest(database, key):
    return blake(b"sysalibi trajectory\n" + manifest(database, key), 32)


def case_digest(database):
    keys = database.execute("SELECT key FROM trajectory").fetchall()
    return blake(b"sysalibi case\n" + b"".join(sorted(digest(database, k) for k, in keys)), 32)


def reseal(database, key):
    database.execute(
        "INSERT INTO sealing SELECT NULL, id, 3, 7, ?, ? FROM trajectory WHERE key = ?",
        [digest(database, key), manifest(database, key), key])


def rechain(database, key):
    names = dict(database.execute(
        "SELECT n.key, CAST(coalesce(f.text, '') || n.text AS BLOB) FROM name n LEFT JOIN name f"
        " ON f.trajectory = n.trajectory AND f.key = n.folder WHERE n.trajectory = ?", [key]))
    rows = database.execute(
        "SELECT number, time_ns, time_ns + span_ns, count, kind, flags, error, value, pid,"
        " start_ns, parent_pid, parent_start_ns, program, path, named, target, address, argv"
        " FROM event e JOIN process p ON p.trajectory = e.trajectory AND p.key = process"
        " WHERE e.trajectory = ? ORDER BY number", [key]).fetchall()
    chain = bytes(32)
    for number, *fields in rows:
        texts = [names.get(name, b"") for name in fields[11:]]
        chain = blake(chain + struct.pack("<11q", *fields[:11])
                      + b"".join(struct.pack("<I", len(text)) + text for text in texts), 32)
        database.execute("UPDATE event SET seal = ? WHERE trajectory = ? AND number = ?",
                         [struct.unpack(">i", chain[:4])[0], key, number])
    database.execute("UPDATE trajectory SET events = ?, event_chain = ? WHERE key = ?",
                     [len(rows), chain, key])
