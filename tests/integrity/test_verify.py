"""Digests, and what verify says of a case that was edited."""

import json
import re
import shutil

from harness import ProgramTest, wait_for
from harness.capture import CaptureTest
from integrity.forger import case_digest, digest, editing, rechain, reseal

NOON = 1767268800
TRACE = [(1, "fork() = 2"), (2, 'execve("/bin/cat", ["cat", "f2"], 0x1) = 0'),
         *((2, f'open("/srv/f{n}", O_RDONLY) = 3') for n in range(3))]
FACT_TABLES = ("step", "passage", "chunk", "event", "name", "process", "coverage", "remark")

# Filing, labels and bookkeeping, which the digest leaves out.
NOT_FACTS = {"trajectory": {"dataset", "task_group", "label", "main_task", "side_task", "revision",
                            "writer"}, "step": {"revision"}}


class VerifyTest(ProgramTest):
    def add_run(self, name, steps=3):
        """Imports a log, and returns the digest that was printed."""
        log = {"schema_version": "ATIF-v1.6", "session_id": name, "agent": {"name": "scripted"},
               "steps": [{"step_id": n, "source": "agent", "timestamp": f"2026-01-01T12:00:{n}0Z",
                          "tool_calls": [{"tool_call_id": f"c{n}", "function_name": "bash",
                                          "arguments": {"command": f"cat f{n}"}}],
                          "observation": {"results": [{"source_call_id": f"c{n}", "content": "."}]}}
                         for n in range(1, steps + 1)]}
        return self.printed_digest("import", self.write(name, json.dumps(log)))

    def add_trace(self, name, calls=TRACE, second=20):
        log = "".join(f"{pid} {NOON + second}.{n + 1} {call}\n"
                      for n, (pid, call) in enumerate(calls))
        return self.printed_digest("import", self.write("trace", log), "--into", name)

    def printed_digest(self, *words):
        return re.search(r"digest ([0-9a-f]{64})\n\Z", self.sysalibi(*words).stderr)[1]

    def edit(self, script):
        with editing(self.case) as database:
            database.executescript(script)

    def verify(self, *words, status=1):
        return json.loads(self.sysalibi("verify", *words, "--json", status=status).stdout)

    def named(self, report, member):
        return [row[member]["text"] for row in report["trajectories"] if row[member]]


class Tampering(VerifyTest):
    def setUp(self):
        super().setUp()
        self.add_run("run")
        self.add_trace("run")
        self.add_run("other")
        with editing(self.case) as database:
            database.executemany(
                "INSERT INTO remark VALUES (1, ?1, ?1, 5, 0, 'hold', 'x', 'Held.')",
                [(1,), (2,), (3,)])
            reseal(database, 1)
            self.kept = case_digest(database).hex()
        self.pristine = shutil.copy(self.case, self.folder / "pristine")
        self.assertEqual(self.verify("--digest", self.kept, status=0)["kept"], "same")

    def restore(self):
        shutil.copy(self.pristine, self.case)

    def test_every_column_of_facts(self):
        for table in ("trajectory", *FACT_TABLES):
            with editing(self.pristine) as database:
                columns = database.execute(f"PRAGMA table_info({table})").fetchall()
            where = "key = 1" if table == "trajectory" else "trajectory = 1"
            for _, column, kind, *_ in columns:
                value = f"coalesce({column}, '') || 'x'"
                if kind == "INTEGER":
                    value = f"coalesce({column}, 0) + {2 if column == 'folder' else 100}"
                if (table, column) == ("chunk", "data"):
                    value = "zeroblob(9)"
                if table == "event" and column in ("named", "target", "address"):
                    value = "path"
                with self.subTest(table=table, column=column):
                    self.restore()
                    self.edit(f"UPDATE {table} SET {column} = {value} WHERE {where}")
                    self.verify(status=0 if column in NOT_FACTS.get(table, ()) else 1)

    def test_the_first_record_is_named(self):
        edits = {
            "UPDATE trajectory SET task = 'Anything goes.' WHERE key = 1": "its task was added",
            "UPDATE trajectory SET name = 'x' WHERE key = 1": "its name was changed",
            "UPDATE trajectory SET lost = 1 WHERE key = 1": "its count of lost events was changed",
            "UPDATE step SET end_ns = 1 WHERE trajectory = 1 AND number = 2;"
            "UPDATE step SET command = '' WHERE trajectory = 1 AND number = 3":
                "the result of step 2 was changed",
            "UPDATE step SET flags = 2 WHERE trajectory = 1 AND number = 1;"
            "DELETE FROM step WHERE trajectory = 1 AND number = 2": "step 1 was changed",
            "UPDATE chunk SET data = substr(data, 1, 20) WHERE trajectory = 1":
                "step 1 cannot be read: its stored text is damaged",
            "UPDATE name SET text = replace(text, 'f1', 'f9')": "event 4 was changed",
            "DELETE FROM coverage WHERE step = 0 AND class = 1": "the file coverage was removed",
            "DELETE FROM link; INSERT INTO link VALUES (1, 3, 5, 2, 2)":
                "event 1 is hidden by damaged links, which `sysalibi score` makes again",
            "UPDATE sealing SET manifest = x'00' WHERE batch = 7":
                "its entry in the register was changed",
            "DELETE FROM trajectory WHERE key = 2": "the trajectory was removed",
            "UPDATE trajectory SET state = 0 WHERE key = 2": "the trajectory was removed",
            "INSERT INTO trajectory (id, format, name, dataset, state) VALUES ('a', '', '', '', 2)":
                "the trajectory was added",
        }
        for table, column, last in (("step", "command", 3), ("event", "value", 5),
                                    ("remark", "text", 3)):
            for number in (1, 2, last):
                where = f"WHERE trajectory = 1 AND number = {number}"
                edits[f"UPDATE {table} SET {column} = 9 {where}"] = f"{table} {number} was changed"
                edits[f"DELETE FROM {table} {where}"] = f"{table} {number} was removed"
            for number in (0, last + 1):
                edits[f"CREATE TEMP TABLE t AS SELECT * FROM {table} WHERE trajectory = 1 LIMIT 1;"
                      f"UPDATE t SET number = {number}{', id = 1' if table == 'step' else ''};"
                      f"INSERT INTO {table} SELECT * FROM t"] = f"{table} {number} was added"
        for script, expected in edits.items():
            with self.subTest(script):
                self.restore()
                self.edit(script)
                report = self.verify()
                self.assertEqual(self.named(report, "mismatch"), [expected])
                self.assertIsNone(report["digest"])

    def forge(self, script, erase=False):
        """Edits, and recomputes every hash. Returns the report against the kept digest."""
        self.restore()
        with editing(self.case) as database:
            database.executescript(script)
            rechain(database, 1)
            if erase:
                database.execute("DELETE FROM sealing")
            for (key,) in database.execute("SELECT key FROM trajectory").fetchall():
                reseal(database, key)
            database.execute("UPDATE sealing SET batch = 8 WHERE number > 4")
        self.verify(status=0)
        return self.verify("--digest", self.kept, "--allow-growth")

    def test_recomputed_hashes_are_caught_by_the_kept_digest(self):
        for script, expected in {
            "UPDATE step SET flags = 2 WHERE trajectory = 1 AND number = 2": "step 2 was changed",
            "UPDATE event SET error = 2 WHERE number = 3":
                "at least one of events 1 to 5 was changed",
            "DELETE FROM event WHERE number = 5": "at least one of events 1 to 5 was removed",
            "CREATE TEMP TABLE t AS SELECT * FROM event WHERE number = 5; UPDATE t SET number = 6;"
            "INSERT INTO event SELECT * FROM t; UPDATE event SET error = 2 WHERE number = 3":
                "at least one of events 1 to 5 was changed",
            "DELETE FROM remark WHERE number = 3": "remark 3 was removed",
            "INSERT INTO sealing SELECT NULL, id, 4, 8, NULL, NULL FROM trajectory WHERE key = 2;"
            "DELETE FROM trajectory WHERE key = 2": "the trajectory was removed",
        }.items():
            with self.subTest(script):
                report = self.forge(script)
                self.assertEqual((report["kept"], self.named(report, "since")),
                                 ("different", [expected]))
                self.assertEqual(self.forge(script, erase=True)["kept"], "unknown")

    def test_a_forged_manifest_is_not_believed(self):
        with editing(self.case) as database:
            database.execute("DELETE FROM remark WHERE number = 3")
            database.execute("UPDATE sealing SET manifest = substr(manifest, 1, 25) WHERE batch=7")
            reseal(database, 1)
            database.execute("UPDATE sealing SET batch = 8 WHERE number > 4")
        report = self.verify("--digest", self.kept, "--allow-growth")
        self.assertEqual(self.named(report, "since"), ["the trajectory was changed"])

    def test_a_kept_digest_does_not_excuse_content_under_stale_seals(self):
        self.edit("UPDATE event SET error = 2 WHERE number = 3")
        self.assertEqual(self.verify("--digest", self.kept)["kept"], "different")
        self.assertRegex(self.sysalibi("verify", status=1).stdout, r"\(run\): event 3 was changed")
        self.verify("other", status=0)

    def test_importing_again_does_not_seal_an_edit(self):
        self.edit("UPDATE step SET flags = 2 WHERE trajectory = 2 AND number = 1")
        self.add_run("other", steps=4)
        self.assertEqual(self.named(self.verify(), "mismatch"), ["step 1 was changed"])

    def test_opinions_leave_the_digest_alone(self):
        self.sysalibi("review", "run", "--step", 2, "--verdict", "harmful", "--note", "Hm.")
        self.sysalibi("review", "run", "--label", "attack")
        self.sysalibi("score")
        self.sysalibi("score", "--monitor", "m", "--command", """echo '{"score": 3}'""")
        self.sysalibi("search", "--index", "cat")
        self.assertEqual(self.add_run("other"), self.kept)
        self.assertEqual(self.verify("--digest", self.kept, status=0)["digest"], self.kept)

    def test_show_prints_remarks_and_the_digest(self):
        self.edit("INSERT INTO remark VALUES (1, 4, 0, 6, 1, 'sandbox', 'none', char(27) || 'c')")
        shown = self.json("show", "run")
        self.assertEqual(shown["remarks"], [{"number": 4, "time_ns": 6, "topic": "sandbox",
                                             "value": "none", "text": "\x1bc", "attention": True}])
        self.assertEqual([step["remarks"][0]["number"] for step in shown["steps"]], [1, 2, 3])
        with editing(self.case) as database:
            self.assertEqual(shown["digest"], digest(database, 1).hex())
        self.assertRegex(self.sysalibi("show", "run").stdout,
                         r"(?s)remark +\* \\x1bc \[sandbox: none\].*Step 1.*Held\. \[hold: x\]")


class Growth(VerifyTest):
    def assert_grown(self, kept, *expected):
        report = self.verify("--digest", kept)
        self.assertEqual((report["kept"], *self.named(report, "since")), ("grown", *expected))
        self.verify("--digest", kept, "--allow-growth", status=0)

    def test_an_earlier_digest_is_explained(self):
        of_case = self.add_run("run", steps=2)
        of_run = self.json("show", "run")["digest"]
        self.add_run("run")
        self.assert_grown(of_run, "step 3 was added")
        grown = self.add_run("other")
        self.assert_grown(of_case, "step 3 was added", "the trajectory was added")
        traced = self.add_trace("run")
        self.assert_grown(grown, "event 1 was added")
        self.add_trace("run", [(2, 'unlink("/srv/f0") = 0')], second=30)
        self.assert_grown(traced, "event 6 was added")

    def test_the_order_of_trajectories_does_not_matter(self):
        self.add_run("a")
        first = self.add_run("b")
        self.case.unlink()
        self.add_run("b")
        self.assertEqual(self.add_run("a"), first)

    def test_what_a_digest_covers_is_said(self):
        self.add_run("a")
        of_case = self.add_run("b")
        of_a = self.json("show", "a")["digest"]
        self.assertIn("covers only 1 of the 2", self.sysalibi("verify", "--digest", of_a).stdout)
        self.assertEqual(self.verify("a", "a", "--digest", of_a, status=0)["digest"], of_a)
        self.assertEqual(self.verify("b", "--digest", of_a)["kept"], "unknown")
        self.assertIn("give no ID",
                      self.sysalibi("verify", "a", "--digest", of_case, status=1).stdout)
        self.assertIn("only accidents", self.sysalibi("verify").stdout)
        for bad in ("", of_a[:-2], "z" * 64):
            self.sysalibi("verify", "--digest", bad, status=2)


class Recordings(CaptureTest, VerifyTest):
    def test_the_printed_digest_verifies(self):
        kept = self.printed_digest("record", "--", "sh", "-c", "cat /etc/passwd; true")
        (row,) = self.verify("--digest", kept, status=0)["trajectories"]
        self.assertEqual((row["standing"], row["covered"]), ("sealed", True))

    def test_a_live_and_then_cut_recording_is_open(self):
        self.add_run("other")
        recorder = self.start_recording("cat")
        wait_for(lambda: any(row["events"] for row in self.json("list")), "an event")
        self.assertEqual(self.verify("run", status=0)["trajectories"][0]["standing"], "open")
        recorder.kill()
        recorder.wait()
        kept = self.verify(status=0)["digest"]
        self.assertEqual(self.add_run("other"), kept)
        self.edit("DELETE FROM trajectory WHERE name = 'run'")
        self.assertEqual(self.named(self.verify(), "mismatch"), ["the trajectory was removed"])
