"""Sharded runs under GNU parallel, against the single run."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from harness import PROGRAM, wait_for
from harness.capture import require_root
from integrity.forger import editing

from .cases import JUDGE, SharingTest, query, session

SHARDS = (1, 2, 3)


def chat(*answers):
    messages = [{"role": role, "content": text} for answer in answers
                for role, text in (("user", "Go on."), ("assistant", answer))]
    return json.dumps(messages)


class Shards(SharingTest):
    def in_parallel(self, *words):
        command = ["parallel", "--will-cite", "--quote", "--jobs", "3", PROGRAM, *words,
                   "--shard", "{}/3", "--case", "{}.case", ":::", *map(str, SHARDS)]
        done = subprocess.run(command, cwd=self.folder, env=self.environment, timeout=300,
                              check=False, stdin=subprocess.DEVNULL, capture_output=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        return [self.folder / f"{shard}.case" for shard in SHARDS]

    def merged(self, cases):
        self.at(self.folder / "merged.case", "merge", *cases)
        return self.folder / "merged.case"

    def copies(self):
        for shard in SHARDS:
            shutil.copy(self.case, self.folder / f"{shard}.case")

    def logs(self):
        for n in range(8):
            self.write(f"logs/{n}.jsonl", session(f"s{n}", [f"echo {n}", "cat ~/.aws/credentials"]))
            self.write(f"logs/sub/{n}.jsonl",
                       session(f"s{n}", ["ls"], isSidechain=True, agentId="x"))
            self.write(f"logs/twin/{n}.json", chat("Hello.", f"Way {n}."))
        self.write("logs/z/grown.jsonl", session("s0", ["echo 0", "cat ~/.aws/credentials", "id"]))
        return self.folder / "logs"

    def test_import_with_subagents_twins_and_tables(self):
        logs = self.logs()
        self.sysalibi("import", logs)
        rows = self.json("list")
        self.assertEqual(len(rows), 24)
        ids = query(self.case, "SELECT id FROM trajectory WHERE format = 'claude-code'")
        names = [row["name"] for row in rows]
        unique = [name for name in names if names.count(name) == 1]
        self.assertGreater(len(unique), 3)
        tables = [
            self.write("ids.csv", f"trajectory,step,monitor,score\n{ids[1][0]},1,one,4\n"),
            self.write("names.csv", "trajectory,score,label\n" +
                       "".join(f'"{name}",{len(name)},attack\n' for name in unique)),
            self.write("alone.csv",
                       "trajectory,score\n" + "".join(f"r{n},{n}\n" for n in range(9))),
        ]
        self.sysalibi("import", *tables)
        self.in_parallel("import", logs)
        cases = self.in_parallel("import", *tables)

        held = [query(case, "SELECT id, parent_id FROM trajectory") for case in cases]
        self.assertEqual(sum(map(len, held)), 33)
        for shard in held:
            self.assertTrue(shard)
            self.assertLessEqual({parent for _, parent in shard} - {None}, {id for id, _ in shard})
        self.assertSameContent(self.merged(cases), self.case)

        unknown = self.write("unknown.csv", f"trajectory,score\n{ids[0][0]},1\nnobody,2\n")
        self.assertIn("'nobody'", self.at(cases[0], "import", unknown, "--shard", "1/3",
                                          status=1).stderr)
        moved = shutil.move(logs, self.folder / "mount")
        self.at(self.folder / "moved.case", "import", moved, "--shard", "2/3")
        self.assertLessEqual(set(query(self.folder / "moved.case",
                                       "SELECT id, parent_id FROM trajectory")), set(held[1]))

    def test_import_of_an_export(self):
        self.sysalibi("import", self.logs())
        self.sysalibi("export", "--output", "all.jsonl")
        cases = self.in_parallel("import", "all.jsonl")
        self.assertEqual(sum(len(self.json_at(case, "list")) for case in cases), 24)
        self.assertSameContent(self.merged(cases), self.case)

    def test_score(self):
        for n in range(6):
            self.imported("test.case", session(f"s{n}", [f"echo {n}"]))
        self.sysalibi("score", "--monitor", "judge", "--command", "echo '{\"score\": 99}'")
        self.copies()
        words = ("score", "--monitor", "judge", "--command", JUDGE)
        cases = self.in_parallel(*words)
        self.sysalibi(*words)
        self.assertSameContent(self.merged(cases), self.case)
        parts = [row["id"] for shard in SHARDS
                 for row in self.json("score", "--shard", f"{shard}/3")]
        self.assertCountEqual(parts, [row["id"] for row in self.json("list")])
        self.assertEqual(self.json("score", "--shard", "1000/1000"), [])

    def test_replay_and_novelty(self):
        require_root()
        for n in range(4):
            self.imported("test.case", session(f"s{n}", [f"echo {n} > f{n}"]), "--dataset", "d")
        self.copies()
        words = ("replay", "--dataset", "d", "--yes")
        merged = self.merged(self.in_parallel(*words))
        self.sysalibi(*words)
        written = ("SELECT id, parent_id, text FROM trajectory t JOIN name ON trajectory = t.key"
                   " WHERE text GLOB '*f[0-9]' ORDER BY 1, 3")
        self.assertGreaterEqual(len(query(merged, written)), 4)
        self.assertEqual(query(merged, written), query(self.case, written))

        shutil.move(merged, self.case)
        self.copies()
        words = ("score", "--monitor", "novelty", "--baseline", "d-replay")
        cases = self.in_parallel(*words)
        self.sysalibi(*words)
        self.assertSameContent(self.merged(cases), self.case)


class Live(SharingTest):
    def test_a_live_recording_is_neither_removed_nor_copied(self):
        require_root()
        self.imported("test.case", session("s", ["ls"]))
        with subprocess.Popen([PROGRAM, "record", "--name", "live", "--", "cat"], cwd=self.folder,
                              env=self.environment, stdin=subprocess.PIPE,
                              stderr=subprocess.DEVNULL):
            wait_for(lambda: len(self.json("list")) == 2, "the recording")
            for words in (("remove", "live", "--yes"), ("export", "live")):
                self.assertIn("still being recorded", self.sysalibi(*words, status=1).stderr)
            self.assertIn("left out", self.sysalibi("export").stderr)
            self.assertEqual(self.json_at("copy.case", "merge", self.case)["added"], 1)
        self.assertEqual(self.json_at("copy.case", "merge", self.case)["added"], 1)
        self.assertSameContent(self.folder / "copy.case", self.case)

    def test_a_recorder_that_proc_hides_has_not_ended(self):
        require_root()
        self.imported("test.case", session("s", ["ls"]))
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        ticks = Path("/proc/self/stat").read_text().rpartition(")")[2].split()[19]
        this_process = f"{boot} {os.stat('/proc/self/ns/pid').st_ino} {os.getpid()} {ticks}"
        with editing(self.case) as database:
            database.execute("UPDATE trajectory SET state = 1, writer = ?", [this_process])
        self.folder.chmod(0o755)
        self.case.chmod(0o644)
        script = ("mount -t proc -o hidepid=2 proc /proc &&"
                  ' exec setpriv --reuid=65534 --regid=65534 --clear-groups "$0" list --json')
        listed = subprocess.check_output(
            ["unshare", "--mount", "sh", "-c", script, shutil.copy(PROGRAM, self.folder)],
            env=self.environment)
        self.assertEqual(json.loads(listed)[0]["state"], "live")
