"""`merge` and `remove`."""

import contextlib
import itertools
import os
import pty
import shutil
import signal
import sqlite3
import subprocess

from harness import PROGRAM
from importers.logs import claude, claude_call, lines
from integrity.forger import editing

from .cases import FORMAT_1, JUDGE, SharingTest, query, session

COMMANDS = ["ls", "cat ~/.ssh/id_rsa", "make"]


class Merge(SharingTest):
    def test_every_order_gives_the_same_case_and_loses_nothing(self):
        short = self.imported("short.case", session("s", COMMANDS[:2]))
        long = self.imported("long.case", session("s", COMMANDS))
        moved = self.folder / "moved.case"
        self.at(moved, "import", self.write("mount/log.jsonl", session("s", COMMANDS[:1])))
        name = self.only_id(long)
        self.at(short, "score", "--monitor", "judge", "--command", JUDGE)
        self.imported("moved.case", f"trajectory,step,score,label\n{name},1,5,attack\n")
        self.imported("long.case", f"trajectory,step,score\n{name},3,7\n")
        for case, verdict in ((short, "harmful"), (long, "benign"), (moved, "unsure")):
            self.at(case, "review", name, "--step", 1, "--verdict", verdict, "--note", case.stem)

        results = []
        for number, order in enumerate(itertools.permutations((short, long, moved))):
            case = self.folder / f"{number}.case"
            told = [self.at(case, "merge", source).stderr for source in (*order, order[0])]
            self.assertIn(f"{name}, step 1: the verdicts differ", told[1])
            results.append(self.content(case))
            self.assertEqual(results[-1], results[0])
        merged = results[0]
        self.assertEqual(merged["digest"], self.content(long)["digest"])
        self.assertEqual(merged["review"][0][2:5], (3, None, "long /// moved /// short"))
        self.assertEqual([row[2:4] for row in merged["score"] if row[1] == "score"],
                         [(1, 5), (3, 7)])
        self.assertEqual((len(merged["reply"]), merged["trajectory"][0][3]), (2, 2))
        self.assertEqual(merged["finding"], self.content(long)["finding"])

        kept = self.content(short)["digest"]
        self.assertEqual(self.json_at(short, "merge", long)["grown"], 1)
        self.at(short, "verify", "--digest", kept, "--allow-growth")

    def test_a_message_is_completed_by_its_call(self):
        start = [claude("user", "u", "Go."),
                 claude("assistant", "t", [{"type": "text", "text": "Looking."}], "m")]
        early = self.imported("early.case", lines(*start))
        late = self.imported("late.case", lines(*start, claude_call("a", "ls", reply="m")))
        self.at(early, "merge", late)
        self.assertSameContent(early, late)

    def test_the_later_scoring_wins(self):
        first = self.imported("first.case", session("s", COMMANDS))
        second = shutil.copy(first, self.folder / "second.case")
        for case, score in ((first, 90), (second, 10), (first, 50)):
            self.at(case, "score", "--monitor", "m", "--command", f"echo '{{\"score\": {score}}}'")
            self.case.unlink(missing_ok=True)
            self.sysalibi("merge", first, second)
            self.assertEqual(self.json("list")[0]["scores"]["m"], score)

    def test_a_conflict_is_named_and_the_rest_is_merged(self):
        self.imported("test.case", session("s", ["ls"]))
        name = self.only_id(self.case)
        self.imported("other.case", session("s", ["rm -r x"]))
        other = self.imported("other.case", session("t", ["ls"]))
        done = self.sysalibi("merge", other, status=1)
        self.assertRegex(done.stderr, f"{name} .* conflicts .* step 1")
        self.assertIn("1 added", done.stdout)
        self.assertEqual(self.json("show", name)["steps"][0]["command"], "ls")

    def test_neither_side_is_laundered(self):
        sound = self.imported("sound.case", session("s", COMMANDS))
        for edit in ("UPDATE trajectory SET task = 'other'", "DELETE FROM trajectory",
                     "UPDATE step SET command = 'true'"):
            edited = shutil.copy(sound, self.folder / "edited.case")
            with editing(edited) as database:
                database.execute(edit)
            self.assertIn("does not verify", self.sysalibi("merge", edited, status=1).stderr)
            self.assertEqual(self.json("list"), [])
        self.imported("test.case", session("s", COMMANDS[:1]))
        with editing(self.case) as database:
            database.execute("UPDATE chunk SET data = x'00'")
        self.sysalibi("merge", sound, status=1)
        self.sysalibi("verify", status=1)

    def test_a_source_of_format_1_is_not_touched(self):
        source = self.write("sources/old.case", FORMAT_1)
        self.sysalibi("merge", source)
        self.assertIn("the case itself", self.sysalibi("merge", self.case).stderr)
        self.assertEqual([path.read_bytes() for path in source.parent.iterdir()], [FORMAT_1])
        self.assertSameContent(self.case, source)

    def test_a_kill_leaves_hidden_rows_at_most_and_merges_may_race(self):
        source = self.imported("big.case", session("s", [f"echo {n}" for n in range(10)]))
        with editing(source) as database:  # many turns' worth of rows that no step refers to
            database.execute("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n"
                             " LIMIT 400000) INSERT INTO name SELECT 1, i, 0, 'x' FROM n")
        self.imported("test.case", session("s", ["echo 0"]))
        before = self.content(self.case)["digest"]

        def start(*wrapper):
            return subprocess.Popen([*wrapper, PROGRAM, "merge", source], env=self.environment,
                                    stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

        # Its first sleep follows its first turn's commit.
        injection = "inject=clock_nanosleep:signal=KILL"
        with start("strace", "-o", os.devnull, "-e", injection) as killed:
            self.assertEqual(killed.wait(), -signal.SIGKILL)
        self.assertEqual(query(self.case, "SELECT 1 FROM trajectory WHERE state = 0"), [(1,)])
        self.assertEqual(self.content(self.case)["digest"], before)
        with start() as one, start() as other:
            self.assertEqual((one.wait(), other.wait()), (0, 0))
        self.assertSameContent(self.case, source)
        self.assertEqual(query(self.case, "SELECT count(*) FROM name"), [(400000,)])


class Remove(SharingTest):
    def setUp(self):
        super().setUp()
        self.imported("test.case", session("a", [f"echo NEEDLE{n}" for n in range(300)]),
                      "--dataset", "gone")
        self.name = self.only_id(self.case)
        self.imported("test.case", session("b", ["ls"]), "--dataset", "kept")

    def datasets(self):
        return [row["dataset"] for row in self.json("list")]

    def test_no_byte_of_it_stays_even_while_the_case_is_open(self):
        reader = sqlite3.connect(self.case)
        self.addCleanup(reader.close)
        reader.execute("SELECT count(*) FROM step").fetchall()
        self.sysalibi("review", self.name, "--note", "NEEDLE")
        self.sysalibi("score", self.name)
        self.sysalibi("search", "NEEDLE", "--index")
        (chunk,), *_ = reader.execute("SELECT data FROM chunk WHERE trajectory = 1").fetchall()

        def traces():
            stored = subprocess.check_output(["cat", *self.folder.glob("test.case*")])
            return b"NEEDLE" in stored, chunk[100:140] in stored

        self.assertEqual(traces(), (True, True))
        told = self.sysalibi("remove", "--dataset", "gone", "--yes").stderr
        self.assertIn("trajectories 1, steps 300, events 0, verdicts and notes 1", told)
        self.assertEqual(traces(), (False, False))
        self.assertEqual(reader.execute("SELECT trajectory FROM sieve").fetchall(), [(2,)])
        self.assertEqual(reader.execute("SELECT * FROM setting").fetchall(), [])
        self.assertEqual(self.datasets(), ["kept"])
        self.sysalibi("verify")

    def test_it_asks_first(self):
        self.assertIn("no terminal", self.sysalibi("remove", self.name, status=2).stderr)
        self.sysalibi("remove", "--yes", status=2)
        self.sysalibi("remove", "--dataset", "other", "--yes", status=1)
        self.assertEqual(self.json("remove", self.name, "--dry-run")[0]["id"], self.name)
        for answer, status, left in ((b"\n", 1, ["gone", "kept"]), (b"y\n", 0, ["kept"])):
            master, terminal = pty.openpty()
            os.write(master, answer)
            done = subprocess.run([PROGRAM, "remove", self.name], env=self.environment,
                                  stdin=terminal, stderr=terminal, check=False)
            os.close(terminal)
            shown = b""
            with contextlib.suppress(OSError):  # how a terminal ends
                while piece := os.read(master, 4096):
                    shown += piece
            os.close(master)
            self.assertIn(self.name.encode(), shown)
            self.assertEqual((done.returncode, self.datasets()), (status, left))

    def test_children_stay_unless_they_are_asked_for(self):
        self.imported("test.case", session("a", ["ls"], isSidechain=True, agentId="x"))
        told = self.sysalibi("remove", self.name, "--dry-run").stderr
        self.assertIn("subagents 1, replays 0", told)
        self.sysalibi("remove", self.name, "--children", "--yes")
        self.assertEqual(self.datasets(), ["kept"])
