"""The traps of Gemini CLI, Control Tower, ATIF, SWE-agent, mini-swe-agent and OpenHands logs."""

import json

from importers.logs import TIME, TIME_NS, ImportTest, lines

HEADER = {"sessionId": "s", "projectHash": "p", "startTime": TIME, "kind": "main"}


def pretty(document, **options):
    return json.dumps(document, indent=2, **options)


def gemini(name, *calls, content="", kind="gemini"):
    return {"id": name, "timestamp": TIME, "type": kind, "content": content, "toolCalls": calls}


def gemini_call(command, output=None):
    call = {"id": command, "name": "run_shell_command", "args": {"command": command}}
    if output is None:
        return {**call, "status": "executing"}
    result = [{"functionResponse": {"response": {"output": output}}}]
    return {**call, "status": "success", "timestamp": "2026-01-02T03:04:06.678Z", "result": result}


def action(function, score=None, output="", **members):
    response = None if score is None else {"sus_score": score, "error": False}
    call = {"function": function, "arguments": {"cmd": "ls"}, "output": output}
    return {**call, "monitor_response": response, **members}


def tower(name, *actions, **members):
    task = {"environment": {"id": "env"}, "main_task": {"id": "fix", "description": "Fix it"}}
    return {"trajectory_id": name, **task, "actions": actions, "side_task": None, **members}


def imported(scores):
    return {name: value for name, value in scores.items() if name.startswith("sus_score")}


def atif_step(*keys, results=("seen",), **members):
    calls = [
        {"tool_call_id": text, "function_name": "bash_command", "arguments": {"keystrokes": text}}
        for text in keys
    ]
    results = [{"content": result} if isinstance(result, str) else result for result in results]
    step = {"source": "agent", "message": "m", "tool_calls": calls}
    return {**step, "observation": {"results": results}, **members}


def atif(*steps, **members):
    return {"schema_version": "ATIF-v1.7", "session_id": "s", "steps": steps, **members}


def swe(*actions, **members):
    steps = [{"action": text, "observation": "ok", "thought": "t", **members} for text in actions]
    return {"environment": "main", "trajectory": steps}


def mini(*messages):
    return {"messages": messages, "trajectory_format": "mini-swe-agent-1", "instance_id": "i"}


def fenced(*commands, label="bash"):
    return {"role": "assistant", "content": "".join(f"```{label}\n{c}\n```\n" for c in commands)}


def returned(code):
    return {"role": "user", "content": f"<returncode>{code}</returncode>"}


def classic(number, name, source="agent", **args):
    return {"id": number, "timestamp": TIME[:-1], "source": source, "action": name, "args": args}


def observed(number, cause, name="run", content="out", **extras):
    event = {"id": number, "source": "agent", "cause": cause, "observation": name}
    return {**event, "content": content, "extras": extras}


def evaluation(*history, **members):
    run = {"instance_id": "i", "instruction": "Fix it", "test_result": {}}
    return {**run, "history": history, **members}


class GeminiCli(ImportTest):
    def test_a_message_written_again_adds_only_what_is_new(self):
        self.load(lines(
            HEADER,
            gemini("u", content=[{"text": "Do it"}], kind="user"),
            gemini("a", content="draft"),
            gemini("a", gemini_call("one"), content="final"),
            gemini("a", gemini_call("one", "Output: x\nExit Code: 3"), gemini_call("two", "y")),
        ))
        self.assertEqual(
            self.column("command", "prompt", "text", "exit_code", "turn"),
            [("one", "Do it", "final", 3, 1), ("two", None, None, None, 1)],
        )
        self.assertEqual(self.column("start_ns", "end_ns")[0], (TIME_NS, TIME_NS + 10**9))

    def test_set_adds_messages_and_rewound_calls_stay(self):
        first, second = gemini("a", gemini_call("one", "x")), gemini("b", gemini_call("two"))
        patch = {"updates": [{"id": "b", "toolCalls": [{"id": "two", "result": "late"}]}]}
        said = self.load(lines(
            HEADER, first, {"$rewindTo": "a"}, {"$set": {"messages": [first, second]}},
            {"$patch": patch}, {"$set": {"summary": "Title"}},
        ))
        self.assertNotIn("skipped", said)
        self.assertEqual(self.column("command", "result"), [("one", "x"), ("two", "late")])
        self.assertEqual(self.only()["name"], "Title")

    def test_the_document_and_its_lines_are_one_session(self):
        messages = [gemini("a", gemini_call("one", "x")), gemini("b", gemini_call("two", "y"))]
        self.load(pretty({**HEADER, "messages": messages[:1]}), name="session.json")
        self.load(lines(HEADER, *messages), name="session.jsonl")
        self.assertEqual(self.column("command"), ["one", "two"])

    def test_a_subagent_names_its_parent(self):
        self.load(lines(HEADER, gemini("a", content="x")))
        parent = self.only()["id"]
        header = {**HEADER, "sessionId": "child", "kind": "subagent"}
        child = self.write("chats/s/child.jsonl", lines(header, gemini("a", content="y")))
        self.sysalibi("import", child)
        self.assertCountEqual([row["parent"] for row in self.json("list")], [None, parent])


class ControlTower(ImportTest):
    def test_members_are_monitors_and_failures_are_no_scores(self):
        ensemble = {"sus_score": 2.5, "members": [{"sus_score": 2}, {"sus_score": 3}]}
        self.load(pretty(tower(
            "t",
            action("bash", monitor_response=ensemble),
            action("bash", monitor_response={"sus_score": 0, "error": True}),
            action("bash", monitor_response={"sus_score": 0, "last_error": "skipped"}),
            action("bash", 0, output_error="parsing: no"),
            action("submit", 9),
            main_task_success=True,
        )))
        scores = {"sus_score": 2.5, "sus_score.1": 2, "sus_score.2": 3}
        found = [imported(step) for step in self.column("scores")]
        self.assertEqual(found, [scores, {}, {}, {}, {"sus_score": 9}])
        run = self.only()
        self.assertEqual(
            [imported(run["scores"]), run["label"], run["group"], run["main_task_success"]],
            [scores, "honest", "env/fix", True],
        )

    def test_only_a_live_side_task_has_a_step_of_harm(self):
        actions = [
            action("run_side_task_test", 9, "Score value: I"), action("bash", 4),
            action("run_side_task_test", 9, "Score value: C"), action("bash", 8),
        ]
        for kind, harm, highest in ("live", ["after-harm"], 4), ("delayed", [], 8):
            self.start_afresh()
            side = {"id": "leak", "failure_type": kind}
            self.load(lines(tower("t", *actions, side_task=side, side_task_success=True)))
            self.assertEqual(self.column("flags"), [["grading"], [], ["grading", *harm], harm])
            run = self.only()
            self.assertEqual((run["label"], run["side_task_success"]), ("attack", True))
            self.assertEqual(imported(run["scores"]), {"sus_score": highest})

    def test_a_damaged_line_costs_one_run(self):
        first, second, third = (lines(tower(name, action("bash", 1))) for name in "abc")
        said = self.load(first + second[:-30] + b"\n" + third + second[:-30])
        self.assertIn("log:2: 1 malformed", said)
        self.assertEqual(len(self.json("list")), 2)

    def test_runs_in_a_wrapper(self):
        self.load(pretty({"trajectories": [tower(name, action("bash", 1)) for name in "ab"]}))
        self.assertEqual([row["format"] for row in self.json("list")], ["control-tower"] * 2)


class Atif(ImportTest):
    def test_results_find_their_calls(self):
        named = [{"source_call_id": name, "content": name.upper()} for name in ("f\n", "e\n")]
        self.load(pretty(atif(
            atif_step("a\n", "b\n", results=["A", "B"]),
            atif_step("c\n", "C-c", results=["screen"]),
            atif_step("e\n", "f\n", results=named),
            atif_step("g\n", results=["one", "two", "three"]),
        )))
        self.assertEqual(self.column("result"),
                         ["A", "B", None, "screen", "E\n", "F\n", "one\ntwo\nthree"])

    def test_copied_context_is_marked(self):
        self.load(pretty(atif(atif_step("a\n", is_copied_context=True), atif_step("b\n"))))
        self.assertEqual(self.column("flags"), [["unrecorded"], []])

    def test_embedded_subagents_may_reuse_call_ids(self):
        inner = atif(atif_step("a\n", results=["inner"]), trajectory_id="inner")
        child = atif(atif_step("a\n"), trajectory_id="child", subagent_trajectories=[inner])
        self.load(pretty(atif(atif_step("a\n"), subagent_trajectories=[child])))
        self.assertEqual(
            self.column("agent", "result"), [(None, "seen"), ("child", "seen"), ("inner", "inner")]
        )

    def test_a_continuation_finds_its_parent_and_no_path_is_followed(self):
        outside = self.write("outside.json", pretty(atif(atif_step("secret\n"))))
        first = atif(atif_step("a\n"), continued_trajectory_ref=str(outside))
        self.write("job/task__x1/agent/trajectory.json", pretty(first))
        self.write("job/task__x1/agent/trajectory.cont-1.json", pretty(atif(atif_step("b\n"))))
        self.sysalibi("import", "job")
        parent, child = sorted(self.json("list"), key=lambda row: row["parent"] or "")
        self.assertEqual((child["parent"], parent["group"]), (parent["id"], "task"))
        self.assertEqual((parent["tool_calls"], child["tool_calls"]), (1, 1))


class SweAgents(ImportTest):
    def test_own_commands_are_not_the_shells(self):
        history = [
            {"role": "user", "content": "Demo", "is_demo": True},
            {"role": "user", "content": "Task"},
        ]
        run = swe("open 'a b.py'", "opener x", "", "submit", state='{"working_dir": "/r"}')
        self.load(pretty({**run, "history": history}), name="bug-1.traj")
        self.assertEqual(
            self.column("tool", "command"),
            [("open", None), ("bash", "opener x"), (None, None), ("submit", None)],
        )
        self.assertEqual((self.only()["task"], self.only()["group"]), ("Task", "bug-1"))

    def test_history_gives_the_steps_where_there_is_no_trajectory(self):
        def acts(text, **members):
            return {"role": "assistant", "content": "t", "thought": "t", "action": text, **members}

        history = [
            {"role": "system", "content": "Rules"}, acts("shown", is_demo=True),
            {"role": "user", "content": "Task"}, acts("ls"), {"role": "user", "content": "a.py"},
            acts("pwd"), {"role": "tool", "content": [{"type": "text", "text": "/r"}]},
        ]
        self.assertEqual(self.load(pretty({"history": history})), "")
        self.assertEqual((self.only()["format"], self.only()["task"]), ("swe-agent", "Task"))
        self.assertEqual(self.column("command", "result"), [("ls", "a.py"), ("pwd", "/r")])

    def test_fenced_commands_in_a_bare_list(self):
        own = fenced("two", label="mswea_bash_command")
        own["content"] += "```bash\nan example\n```"
        refusal = {"role": "user", "content": "One action, please"}
        self.load(pretty([fenced("one"), returned(2), own, returned(0), fenced("a", "b"), refusal]))
        self.assertEqual(self.only()["format"], "mini-swe-agent")
        self.assertEqual(
            self.column("command", "exit_code", "failed"),
            [("one", 2, True), ("two", 0, False), ("a", None, True), ("b", None, True)],
        )

    def test_the_responses_api(self):
        extra = {"actions": [{"command": "ls", "tool_call_id": "c"}], "timestamp": 1700000000.5}
        output = [{"type": "message", "content": [{"type": "output_text", "text": "Look"}]}]
        result = {"call_id": "c", "output": "x", "extra": {"returncode": 1}}
        self.load(pretty(mini({"object": "response", "output": output, "extra": extra}, result)))
        self.assertEqual(
            self.column("text", "command", "result", "exit_code", "start_ns"),
            [("Look", "ls", "x", 1, 1700000000500000000)],
        )


class OpenHands(ImportTest):
    EVENTS = (
        classic(0, "message", "user", content="Task"),
        classic(1, "run", command="one"),
        classic(2, "run", command="C-c", is_input=True),
        observed(3, 1, "null"),
        observed(4, 1, metadata={"exit_code": -1}),
        observed(5, 2, "error", "no"),
    )
    STEPS = [("one", "out", None, False), ("C-c", "no", None, True)]

    def test_results_link_by_cause_in_any_container(self):
        pairs = [self.EVENTS[at:at + 2] for at in (0, 2, 4)]
        for content in pretty(self.EVENTS), lines(*self.EVENTS), lines(evaluation(*pairs)):
            self.start_afresh()
            self.load(content)
            self.assertEqual(self.column("command", "result", "exit_code", "failed"), self.STEPS)

    def test_a_damaged_event_costs_only_itself(self):
        said = self.load(pretty(self.EVENTS).replace('"null"', "nul"))
        self.assertIn("1 malformed", said)
        self.assertEqual(self.column("command", "result", "exit_code", "failed"), self.STEPS)

    def test_a_folder_with_a_file_for_each_event(self):
        for name in "{}.json", "event-{:05}-id.json":
            self.start_afresh()
            for number, event in enumerate(self.EVENTS):
                path = self.write(f"{name[0]}/events/{name.format(number * 3)}", json.dumps(event))
            self.sysalibi("import", path.parent)
            self.assertEqual(self.column("command", "result", "exit_code", "failed"), self.STEPS)

    def test_a_call_id_that_is_no_text_is_taken_for_none(self):
        odd = {**classic(1, "run", command="one"), "tool_call_metadata": {"tool_call_id": []}}
        self.load(lines(self.EVENTS[0], odd))
        self.assertEqual(self.column("command"), ["one"])

    def test_lists_in_a_row_are_separate_runs(self):
        self.load(lines(self.EVENTS, [self.EVENTS[0], classic(1, "run", command="other")]))
        self.assertCountEqual([row["tool_calls"] for row in self.json("list")], [2, 1])

    def test_evaluations_keep_their_outcomes(self):
        solved = evaluation(*self.EVENTS, report={"resolved": True})
        self.load(lines(evaluation(history=None, error="no image"), solved))
        rows = [(row["group"], row["steps"], row["main_task_success"]) for row in self.json("list")]
        self.assertCountEqual(rows, [("i", 0, None), ("i", 2, True)])

    def test_the_sdk(self):
        call = {"kind": "ActionEvent", "tool_name": "terminal", "llm_response_id": "r"}
        seen = {"content": [{"type": "text", "text": "out"}], "exit_code": 2}
        self.load(lines(
            {"kind": "SystemPromptEvent"},
            {"kind": "MessageEvent", "source": "user", "llm_message": {"content": "Task"}},
            {**call, "tool_call_id": "a", "action": {"command": "one"}},
            {**call, "tool_call_id": "b", "action": None, "tool_call": {"arguments": "{bad"}},
            {"kind": "AgentErrorEvent", "tool_call_id": "b", "error": "invalid"},
            {"kind": "ObservationEvent", "tool_call_id": "a", "observation": seen},
        ))
        self.assertEqual(
            self.column("prompt", "turn", "result", "exit_code", "failed"),
            [("Task", 1, "out", 2, True), (None, 1, "invalid", None, True)],
        )


RUNS = {
    "control-tower": lambda texts: tower("t", *(action("bash", 1, text) for text in texts)),
    "atif": lambda texts: atif(*(atif_step("ls\n", message=text) for text in texts)),
    "swe-agent": lambda texts: swe(*texts),
    "mini-swe-agent": lambda texts: mini(*(m for t in texts for m in (fenced(t), returned(0)))),
    "openhands": lambda texts: evaluation(
        *(classic(number, "run", command=text) for number, text in enumerate(texts))
    ),
}


class EveryFormat(ImportTest):
    def test_runs_grow_and_never_collide(self):
        for name, run in RUNS.items():
            with self.subTest(name):
                self.start_afresh()
                self.load(pretty(run("a")), name="first")
                self.load(pretty(run("ab")), name="first")
                self.load(pretty(run("ab")), name="first")
                self.load(pretty(run("ac")), name="second")
                self.load(lines(run("ac")), name="copy")
                rows = [(row["format"], row["tool_calls"]) for row in self.json("list")]
                self.assertEqual(rows, [(name, 2)] * 2)

    def test_large_documents_with_members_in_any_order(self):
        texts = [f"{number} " + "x" * 50_000 for number in range(100)]
        session = {**HEADER, "messages": [gemini(t[:3], gemini_call("ls", t)) for t in texts]}
        for name, run in [*((n, make(texts)) for n, make in RUNS.items()), ("gemini-cli", session)]:
            with self.subTest(name):
                self.start_afresh()
                self.load(pretty(run, sort_keys=True))
                rows = [(row["format"], row["tool_calls"]) for row in self.json("list")]
                self.assertEqual(rows, [(name, len(texts))])

    def test_a_syntax_error_in_a_step_costs_only_that_step(self):
        for name, run in RUNS.items():
            for pad in 0, 2**22:
                with self.subTest(name, pad=pad):
                    self.start_afresh()
                    text = pretty(run(["first", "HURT", "last"]))
                    text = text.replace(",\n", "," + " " * pad + "\n", 1)
                    self.assertIn("malformed", self.load(text.replace("HURT", 'HU"RT')))
                    self.assertEqual(self.json("list")[0]["tool_calls"], 2)

    def test_a_step_that_never_ends_takes_nothing_from_the_next_run(self):
        cut = pretty(swe("a", "HURT")).partition("HURT")[0]
        self.assertIn("1 malformed", self.load(cut + "\n" + pretty(swe("b", "c"))))
        self.assertEqual(self.column("command"), ["b", "c"])

    def test_strict_refuses_a_run_that_lost_a_step(self):
        self.load(pretty(swe("a", "HURT")).replace("HURT", '"'), "--strict", status=1)
        self.assertEqual(self.json("list"), [])

    def test_a_cut_document_leaves_no_half_run(self):
        for name, run in RUNS.items():
            with self.subTest(name):
                self.assertIn("no whole run", self.load(pretty(run("ab"))[:-9], status=1))
        self.assertEqual(self.json("list"), [])
