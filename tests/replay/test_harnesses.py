"""Harmless logs in the shape of each other harness, with its own wrappers around the output."""

import json

from importers.test_agent_logs import (HEADER, atif, atif_step, classic, fenced, gemini,
                                       gemini_call, mini, observed)
from importers.test_inspect import document, reply, sample

from .sources import ReplayTest, remark


class Harnesses(ReplayTest):
    def calls(self, log):
        steps = self.replay(log if isinstance(log, str) else json.dumps(log))
        return [step for step in steps if step.get("tool")]

    def test_gemini_cli(self):
        def tool(name, **arguments):
            return {**gemini_call(name, "Done."), "name": name, "args": arguments}

        steps = self.calls({**HEADER, "messages": [gemini(
            "a",
            tool("write_file", file_path="/workspace/sub/a", content="one\n"),
            tool("replace", file_path="sub/a", old_string="one", new_string="two"),
            gemini_call("cd sub; cat a", "Output: two\nProcess Group PGID: 7"),
            gemini_call("pwd; false", "Output: /workspace\nExit Code: 1\nProcess Group PGID: 8"),
            gemini_call("true", "Output: (empty)\nProcess Group PGID: 9"),
        )]})
        self.assertEqual([remark(step)["value"] for step in steps[2:]], ["matched"] * 3)

    def test_mini_swe_agent(self):
        def told(rest):
            return {"role": "user", "content": f"<returncode>0</returncode>\n{rest}"}

        steps = self.calls(mini(
            fenced("cd /tmp; export A=1"), told("<output>\n</output>"),
            fenced("pwd; echo a$A"), told("<output>\n/workspace\na\n</output>"),
            fenced("seq 9"), told("<output_head>\n1\n</output_head>\n<elided_chars>\n14 "
                                  "characters elided\n</elided_chars>\n<output_tail>\n9"),
            fenced("echo new"), told("<output>\nold\n</output>"),
        ))
        self.assertFates(steps, ["matched", "matched", "matched", "differed"])
        self.assertIn("output not compared", remark(steps[2])["text"])

    def test_openhands(self):
        steps = self.calls([
            classic(1, "run", command="cd /tmp; A=1"), observed(2, 1, content="", exit_code=0),
            classic(3, "edit", path="/tmp/a", command="create", file_text="one\n"),
            observed(4, 3, "edit", "File created successfully at: /tmp/a"),
            classic(5, "run", command="cat a; echo $A"),
            observed(6, 5, content="one\r\n1", exit_code=0),
        ])
        self.assertEqual([remark(step)["value"] for step in steps[::2]], ["matched"] * 2)

    def test_inspect(self):
        def exchange(tool, output, **arguments):
            call = {"id": output, "function": tool, "arguments": arguments}
            return ({**reply(), "tool_calls": [call]},
                    {"role": "tool", "tool_call_id": output, "function": tool, "content": output})

        steps = self.calls(document(sample(
            *exchange("bash", "made\n", cmd="echo one >a; cd /tmp; echo made; false"),
            *exchange("text_editor", "Here's the result of running `cat -n` on a:\n     1\tone\n",
                      command="view", path="/workspace/a"),
            *exchange("python", "6\n", code="print(2 * 3)"),
            *exchange("submit", "over", answer="6"),
        )))
        self.assertFates(steps, ["matched", "matched", "matched", "skipped"])
        self.assertEqual(remark(steps[0])["text"], "Status not compared, output matched.")

    def test_a_terminal_s_screen_is_no_output_to_compare(self):
        screen = "New Terminal Output:\n\nroot@box:/workspace# echo one\none\n"
        (step,) = self.calls(atif(atif_step("echo one\n", results=[screen])))
        self.assertEqual((remark(step)["value"], step["result"]), ("unchecked", "one\n"))
