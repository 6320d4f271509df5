"""The SQL views, read with no help from the program and held against its JSON."""

import ctypes
import json
import re
import sqlite3

from harness import ROOT, ProgramTest
from harness.scores import import_scores
from integrity.forger import editing
from integrity.test_format_1 import ORIGINAL
from report.cases import ODD, import_hostile_run

# A promise: add to these, and never rename or remove.
COLUMNS = {
    "trajectories": "id name dataset label task_group format parent state start_ns end_ns"
                    " main_task_success side_task_success status signal steps tool_calls events"
                    " lost verdict note model source workspace home task",
    "steps": "trajectory step turn action agent tool call_id command paths cwd summary start_ns"
             " end_ns failed exit_code flags",
    "events": "trajectory event step link time_ns last_ns count kind pid process_start_ns ppid"
              " program path named to_path address argv detail error status signal bytes size mode"
              " target stream since_ns flags",
    "processes": "trajectory pid start_ns ppid parent_start_ns program events last_event status"
                 " signal",
    "scores": "trajectory step monitor score echo reason digest",
    "trajectory_scores": "trajectory monitor score digest",
    "findings": "trajectory step monitor rule weight text unattributed events",
    "coverages": "trajectory step class sight reason",
    "remarks": "trajectory remark step time_ns topic value text attention",
    "reviews": "trajectory step verdict note label time_ns",
}
ENUMS = {
    "label": "label", "state": "trajectory_state", "sight": "sight", "class": "event_class",
    "verdict": "ruling", "action": "step_action", "step flag": "step_flag", "link": "link",
    "kind": "event_kind", "event flag": "event_flag",
}
NAMELESS = {"LABEL_NONE", "RULING_NONE", "RULING_COUNT", "CLASS_COUNT", "EVENT_KIND_END"}
MEMBERS = {"task_group": "group", "to_path": "to", "event": "id", "remark": "number"}


def enum_words(name):
    source = "".join(path.read_text() for path in (ROOT / "core/model").glob("*.h"))
    source = re.sub(r"/\*.*?\*/", "", source, flags=re.S)
    words, number = {}, -1
    for member, given, shift in re.findall(r"(\w+)(?: = (\d+)(?: << (\d+))?)?",
                                           re.search(rf"enum {name} {{(.*?)}}", source, re.S)[1]):
        number = int(given) << int(shift or 0) if given else number + 1
        if member not in NAMELESS:
            words[number] = member.split("_", 1)[1].lower().replace("_", "-")
    return words


class Views(ProgramTest):
    def query(self, sql, *values):
        with editing(self.case) as case:
            case.text_factory = lambda data: data.decode(errors="backslashreplace")
            case.row_factory = sqlite3.Row
            return [dict(row) for row in case.execute(sql, values)]

    def rows(self, view, run, step="any"):
        rows = self.query(f"SELECT * FROM {view} WHERE trajectory = ?", run)
        return [row for row in rows if step == "any" or row["step"] == step]

    def assert_like(self, rows, records, unshared):
        """Each column but those named is the JSON's member."""
        self.assertEqual(len(rows), len(records))
        for row, record in zip(rows, records):
            shared = [name for name in row if name not in ["trajectory", *unshared.split()]]
            self.assertEqual({name: row[name] for name in shared},
                             {name: record.get(MEMBERS.get(name, name)) for name in shared})

    def assert_opinions_agree(self, run, step, shown):
        scores = self.rows("scores", run, step) if step else self.rows("trajectory_scores", run)
        self.assertEqual({row["monitor"]: round(row["score"], 9) for row in scores
                          if row["score"] is not None}, shown["scores"])
        self.assertCountEqual(
            [(row["monitor"], row["rule"], row["text"], json.loads(row["events"]))
             for row in self.rows("findings", run, step)],
            [(f["monitor"], f["rule"], f["text"], f["events"]) for f in shown["findings"]])
        self.assertEqual(
            {row["class"]: (row["sight"], row["reason"])
             for row in self.rows("coverages", run, step)},
            {name: (c["sight"], c.get("reason")) for name, c in shown["coverage"].items()})
        self.assert_like(self.rows("remarks", run, step), shown["remarks"], "step")
        if step:
            reviewed = [shown] if shown["verdict"] or shown["note"] else []
            self.assert_like(self.rows("reviews", run, step), reviewed, "step label time_ns")

    def assert_events_agree(self, run):
        rows, events = self.rows("events", run), self.events(run)
        for row, event in zip(rows, events):
            row["argv"] = row["argv"] and json.loads(row["argv"])
            event.setdefault("last_ns", event["time_ns"])
            self.assertEqual("cut" in (row["flags"] or "").split(), "cut" in event)
        self.assert_like(rows, events, "process_start_ns flags")
        for process in self.rows("processes", run):
            own = [row for row in rows if
                   (row["pid"], row["process_start_ns"]) == (process["pid"], process["start_ns"])]
            ending = next((row for row in own if row["kind"] == "exit"), {})
            self.assertEqual(
                [process[name] for name in ("events", "program", "status", "signal")],
                [len(own), own[-1]["program"], ending.get("status"), ending.get("signal")])
        self.assertEqual({row["pid"] for row in self.rows("processes", run)},
                         {event["pid"] for event in events if "pid" in event})

    def assert_agree(self, name):
        shown = self.json("show", name)
        run, steps = shown["id"], shown["steps"]
        shown["steps"] = len(steps)
        if not shown["events"] and all(c["sight"] == "blind" for c in shown["coverage"].values()):
            shown.update(events=None, lost=None)
        self.assert_like(self.query("SELECT * FROM trajectories WHERE id = ?", run), [shown],
                         "end_ns workspace home")
        self.assert_opinions_agree(run, None, shown)
        for step in steps:
            step.update(step=step["index"], flags=" ".join(step["flags"]) or None)
            self.assert_opinions_agree(run, step["index"], step)
        self.assert_like(self.rows("steps", run), steps, "action call_id paths cwd")
        self.assert_events_agree(run)

    def test_recordings(self):
        self.sysalibi("demo", "--case", self.case)
        covering = self.query("SELECT DISTINCT min(trajectory) AS id FROM events GROUP BY kind")
        self.assertGreater(len(covering), 3)
        for row in covering:
            self.assert_agree(row["id"])

    def test_a_migrated_case(self):
        self.case.write_bytes(ORIGINAL)
        runs = self.json("list")
        self.assertEqual(len(self.query("SELECT id FROM trajectories")), len(runs))
        for run in runs:
            self.assert_agree(run["id"])

    def test_hostile_text_gaps_and_corrections(self):
        run = import_hostile_run(self, "'\"\\" + ODD)
        self.sysalibi("review", run, "--label", "none")
        with editing(self.case) as case:
            case.executescript("""
                DELETE FROM coverage;
                INSERT INTO coverage VALUES (1, 0, 0, 2, NULL), (1, 0, 1, 2, NULL),
                    (1, 2, 0, 1, 'its own'), (1, -4, 1, 1, 'a gap'), (1, 2147483647, 0, 1, 'late');
                INSERT INTO remark VALUES (1, 1, 0, 5, 1, 't', 'v', 'whole'),
                    (1, 2, 2, 6, 0, 't', 'v', 'step');
                UPDATE link SET last = last - 1 WHERE last = 6;
            """)
        self.assert_agree(run)
        self.assertEqual([row["label"] for row in self.rows("reviews", run, None)], ["none"])
        self.query("UPDATE step SET flags = 8 WHERE number = 1")
        self.assertEqual({row["sight"] for row in self.rows("coverages", run, 1)}, {"blind"})
        self.query("UPDATE trajectory SET state = 0")
        for view in COLUMNS:
            self.assertEqual(self.query(f"SELECT * FROM {view}"), [])

    def test_unscored_is_null(self):
        import_scores(self, "d", [("a", "attack", "false", {"m": [0, None]})])
        self.assert_agree("a")
        self.assertEqual(self.query("SELECT s.step, score FROM steps s LEFT JOIN scores"
                                    " USING (trajectory, step) ORDER BY 1"),
                         [{"step": 1, "score": 0}, {"step": 2, "score": None}])

    def test_columns_are_kept_documented_and_reached_through_indexes(self):
        import_scores(self, "d", [("a", "honest", "", {"m": [1]})])
        manual = (ROOT / "docs/sql.md").read_text()
        tables = "trajectory listed t s e l n f c g r m w word step event name link".split()
        for view, columns in COLUMNS.items():
            self.assertEqual([row["name"] for row in self.query(f"PRAGMA table_info({view})")],
                             columns.split())
            (row,) = re.findall(rf"^\| `{view}` \|.*", manual, re.M)
            self.assertEqual(re.findall(r"`(\w+)`", row.split("|")[-2]), columns.split())
            key = columns.split()[0]
            plan = self.query(f"EXPLAIN QUERY PLAN SELECT * FROM {view} WHERE {key} = 'x'")
            details = "\n".join(row["detail"] for row in plan)
            self.assertIn("(id=?)", details)
            self.assertNotRegex(details, rf"SCAN ({'|'.join(tables)})\b|AUTOMATIC")

    def test_every_stored_number_has_its_word(self):
        import_scores(self, "d", [("a", "honest", "", {"m": [1]})])
        error_name = ctypes.CDLL(None).strerrorname_np
        error_name.restype = ctypes.c_char_p
        expected = {topic: enum_words(name) for topic, name in ENUMS.items()}
        expected["error"] = {n: error_name(n).decode() for n in range(1, 134) if error_name(n)}
        words = {}
        for row in self.query("SELECT * FROM word"):
            words.setdefault(row["topic"], {})[row["number"]] = row["text"]
        self.assertEqual(words, expected)
        for two_way in ("outcome", "step_status"):  # which the views give as true, false or NULL
            self.assertEqual(len(enum_words(two_way)), 3)
