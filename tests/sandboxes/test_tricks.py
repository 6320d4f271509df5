"""A command cannot have the recorder read or remove files that it cannot reach itself."""

import json

from sandboxes import common

SESSION = "5f0c1f0e-0000-4000-8000-00000000000"


class Tricks:
    def test_symlinks_and_pipes_lead_nowhere(self):
        call = {"type": "tool_use", "id": "a", "name": "Bash", "input": {"command": "planted"}}
        planted = self.write(f"outside/{SESSION}2.jsonl", json.dumps({
            "type": "assistant", "sessionId": "s", "uuid": "1",
            "message": {"id": "1", "role": "assistant", "content": [call]}}) + "\n")
        # One process does it all, so that each swap is over before the recorder hears of the file.
        self.write(self.workspace / "swap.py", f"""if True:
            import os
            os.symlink("{planted}", "named.jsonl")
            os.symlink("{planted.parent}", "/tmp/to-be-removed")
            os.makedirs(".claude/projects/p")
            os.makedirs(".claude/projects/q")
            os.chdir(".claude/projects")
            os.symlink("{planted}", "link")
            os.mkfifo("pipe")
            open("p/{SESSION}1.jsonl", "w").close()
            os.rename("link", "p/{SESSION}1.jsonl")
            open("q/{SESSION}2.jsonl", "w").close()
            os.rename("q", "aside")
            os.symlink("{planted.parent}", "q")
            open("p/{SESSION}3.jsonl", "w").close()
            os.rename("pipe", "p/{SESSION}3.jsonl")
            """)
        done = self.confine("/usr/bin/python3 -IS swap.py",
                            "--transcript", self.workspace / "named.jsonl")

        steps = self.json("show", "run")["steps"]
        self.assertNotIn("planted", [step.get("command") for step in steps])
        self.assertIn("steps may be missing", done.stderr)
        self.assertTrue(planted.exists())


# A virtual machine's files are opened by the same code, and its 9p cannot make a pipe.
common.for_each_sandbox(globals(), Tricks, (*common.ON_THE_HOST_KERNEL, "gvisor"))
