"""Small cases to share, and what a case holds, read without the program."""

import contextlib
import gzip
import json
import sqlite3
import subprocess

from harness import ROOT, ProgramTest
from importers.logs import claude, claude_call, claude_result, lines

FORMAT_1 = gzip.decompress((ROOT / "tests/integrity/format-1.case.gz").read_bytes())

# Scores each call by the length of its question.
JUDGE = """printf '{"score": %d}' $(($(wc -c) % 97))"""

# Every table but the texts and events, which digests cover, by ids and names in place of keys.
CONTENT = {
    "trajectory": "SELECT id, dataset, task_group, label, main_task, side_task, state, steps,"
                  " tool_calls, events, lost FROM trajectory",
    "coverage": "SELECT id, step, class, sight, reason FROM coverage {of}",
    "link": "SELECT id, first, last, step, link FROM link {of}",
    "scoring": "SELECT id, m.name, digest, value FROM scoring {by}",
    "score": "SELECT id, m.name, step, value, echo, reason FROM score {by}",
    "finding": "SELECT id, m.name, step, position, rule, weight, unattributed, text, f.events"
               " FROM finding f {by}",
    "reply": "SELECT id, question, value, reason FROM reply {of}",
    "review": "SELECT id, step, verdict, r.label, note, time_ns FROM review r {of}",
}
OF = "JOIN trajectory t ON t.key = trajectory"


def session(name, commands, **members):
    records = [claude("user", "u", " ".join(["Do task", name, *members]))]
    for number, command in enumerate(commands):
        records += [claude_call(f"a{number}", command),
                    claude_result(f"r{number}", f"a{number}", "done")]
    return lines(*({**record, "sessionId": name, **members} for record in records))


def query(case, sql):
    with contextlib.closing(sqlite3.connect(case)) as database:
        return database.execute(sql).fetchall()


class SharingTest(ProgramTest):
    def at(self, case, *words, **options):
        return self.sysalibi(*words, "--case", case, **options)

    def json_at(self, case, *words, **options):
        return json.loads(self.at(case, *words, "--json", **options).stdout)

    def imported(self, name, log, *words):
        """Imports a log, always from one path, into the case of that name."""
        self.at(self.folder / name, "import", self.write("log.jsonl", log), *words)
        return self.folder / name

    def only_id(self, case):
        ((identifier,),) = query(case, "SELECT id FROM trajectory WHERE state != 0")
        return identifier

    def samples(self):
        case = self.folder / "samples.case"
        subprocess.run(["zstd", "-qd", ROOT / "samples/samples.case.zst", "-o", case], check=True)
        case.chmod(0o600)
        return case

    def content(self, case):
        """All that a case holds. It must verify."""
        joins = {"of": OF, "by": OF + " JOIN monitor m ON m.key = monitor"}
        found = {"digest": self.json_at(case, "verify")["digest"]}
        for table, sql in CONTENT.items():
            found[table] = sorted(query(case, sql.format(**joins)), key=repr)
        return found

    def assertSameContent(self, case, other):
        ours, theirs = self.content(case), self.content(other)
        for table, rows in ours.items():
            self.assertTrue(rows == theirs[table], (table, set(rows) ^ set(theirs[table])))
