"""
A case of format 1 opens whole for ever. format-1.case.gz was made by the program at commit bbcf6af,
and format-1.jsonl holds what that program printed of it. Neither may be made again.
"""

import gzip
import json
import os
import shutil
import subprocess
from pathlib import Path

from harness import PROGRAM, ProgramTest
from integrity.forger import editing

HERE = Path(__file__).parent
ORIGINAL = gzip.decompress((HERE / "format-1.case.gz").read_bytes())
DIGEST = "e18053afd69c0ecf4ebc955574f46a0444530925162cdcee97ff5f2669654428"
NOBODY = 65534


def members_like(old, new):
    """`new`, without the members that later versions added."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {name: members_like(old[name], new[name]) for name in old if name in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [members_like(*pair) for pair in zip(old, new)]
    return new


class Format1(ProgramTest):
    def setUp(self):
        super().setUp()
        self.case = self.write("shelf ?#%41/old.case", ORIGINAL)
        self.environment["SYSALIBI_CASE"] = str(self.case)

    def layout(self):
        with editing(self.case) as database:
            names = {name for name, in database.execute("SELECT name FROM sqlite_schema")}
            return database.execute("PRAGMA user_version").fetchone()[0], names

    def assert_whole(self, **options):
        for line in (HERE / "format-1.jsonl").read_text().splitlines():
            old = json.loads(line)
            with self.subTest(old["words"]):
                text = self.sysalibi(*old["words"], "--json", **options).stdout
                is_lines = len(old["printed"]) > 1
                new = [json.loads(part) for part in (text.splitlines() if is_lines else [text])]
                self.assertEqual(members_like(old["printed"], new), old["printed"])
        done = self.sysalibi("verify", "--digest", DIGEST, **options)
        self.assertIn("From format 1", done.stdout)

    def assert_whole_and_untouched(self):
        options = {}
        if os.geteuid() == 0:
            self.folder.chmod(0o755)
            options = {"user": NOBODY, "executable": shutil.copy(PROGRAM, self.folder)}
        self.assert_whole(**options)
        done = self.sysalibi("review", "recorded", "--note", "x", status=1, **options)
        self.assertIn("read-only", done.stderr)
        self.assertEqual(self.case.read_bytes(), ORIGINAL)

    def test_it_is_migrated_and_prints_the_same(self):
        self.assert_whole()
        version, names = self.layout()
        self.assertEqual((version, "remark" in names, "reply_removal" in names), (2, True, False))

    def test_its_replies_are_not_paid_for_again(self):
        done = self.sysalibi("score", "--monitor", "asked", "--view", "calls", "--command",
                             """echo '{"score": 30, "reason": "kept"}'""")
        self.assertIn("0 requests, 0 failed, 6 answers reused", done.stderr)

    def test_a_read_only_file(self):
        self.case.chmod(0o444)
        self.case.parent.chmod(0o777)
        self.assert_whole_and_untouched()

    def test_a_read_only_folder(self):
        self.case.chmod(0o666)
        self.case.parent.chmod(0o555)
        self.assert_whole_and_untouched()

    def test_its_seals_are_checked(self):
        with editing(self.case) as database:
            database.execute("UPDATE event SET value = value + 1 WHERE number = 7")
        self.assertIn("event 7 was changed", self.sysalibi("verify", status=1).stdout)

    def test_several_processes_migrate_it_at_once(self):
        readers = [subprocess.Popen([PROGRAM, "verify"], env=self.environment,
                                    stdout=subprocess.DEVNULL) for _ in range(6)]
        self.assertEqual([reader.wait() for reader in readers], [0] * 6)
        with editing(self.case) as database:
            self.assertEqual(database.execute("SELECT count(*) FROM sealing").fetchone(), (3,))

    def test_a_kill_at_any_write_leaves_one_format_or_the_other(self):
        before = self.layout()
        self.sysalibi("list")
        after = self.layout()
        outcomes = []
        while after not in outcomes:
            self.case.write_bytes(ORIGINAL)
            injection = f"inject=pwrite64:signal=KILL:when={3 * len(outcomes) + 1}"
            done = subprocess.run(["strace", "-o", os.devnull, "-e", injection, PROGRAM, "list"],
                                  env=self.environment, capture_output=True, check=False)
            self.assertEqual(done.returncode, -9, done.stderr)
            outcomes.append(self.layout())
            self.assertIn(outcomes[-1], (before, after))
            self.sysalibi("verify", "--digest", DIGEST)
        self.assertIn(before, outcomes)
