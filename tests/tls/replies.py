"""A model's reply in each API's shapes, and the request that would follow it.

`text` is what the model says, and `calls` are (id, command) pairs for its shell tool.
"""

import json

MODEL = "made-up-1"


def events(values, named=False):
    """Server-sent events, one piece each."""
    return [((f"event: {value['type']}\r\n" if named else ": comment\n") +
             f"data: {json.dumps(value)}\r\n\r\n").encode() for value in values]


def halves(text):
    return text[:len(text) // 2], text[len(text) // 2:]


def arguments(command):
    return json.dumps({"command": command})


class Chat:
    path = "/v1/chat/completions"

    @staticmethod
    def message(text, calls):
        return {"role": "assistant", "content": text, "tool_calls": [
            {"id": id, "type": "function",
             "function": {"name": "bash", "arguments": arguments(command)}}
            for id, command in calls]}

    @classmethod
    def plain(cls, text, calls):
        return {"model": MODEL, "choices": [
            {"index": 0, "message": cls.message(text, calls), "finish_reason": "tool_calls"}]}

    @staticmethod
    def streamed(text, calls):
        deltas = [{"content": half} for half in halves(text)]
        deltas += [{"tool_calls": [{"index": i, "id": id, "function": {"name": "bash"}}]}
                   for i, (id, _) in enumerate(calls)]
        deltas += [{"tool_calls": [{"index": i, "function": {
                        "arguments": halves(arguments(command))[half]}}]}
                   for half in (0, 1) for i, (_, command) in enumerate(calls)]
        choices = [{"index": 0, "delta": delta, "finish_reason": None} for delta in deltas]
        choices.append({"index": 0, "delta": {}, "finish_reason": "stop"})
        return events({"model": MODEL, "choices": [c]} for c in choices) + [b"data: [DONE]\n\n"]

    @classmethod
    def request(cls, prompt, calls=()):
        messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": prompt}]
        if calls:
            messages.append(cls.message("", calls))
            messages += [{"role": "tool", "tool_call_id": id, "content": f"ran {command}"}
                         for id, command in calls]
        return {"model": MODEL, "messages": messages}


class Responses:
    path = "/v1/responses"

    @staticmethod
    def plain(text, calls):
        said = {"type": "message", "role": "assistant",
                "content": [{"type": "output_text", "text": text}]}
        return {"object": "response", "model": MODEL, "error": None, "output": [said] + [
            {"type": "function_call", "id": f"fc_{id}", "call_id": id, "name": "bash",
             "arguments": arguments(command)} for id, command in calls]}

    @classmethod
    def streamed(cls, text, calls):
        whole = cls.plain(text, calls)
        return events([
            {"type": "response.created", "response": {**whole, "output": []}},
            {"type": "response.output_text.delta", "delta": text},
            *({"type": "response.output_item.done", "item": item} for item in whole["output"]),
            {"type": "response.completed", "response": whole}], named=True)

    @staticmethod
    def request(prompt, calls=()):
        outputs = [{"type": "function_call_output", "call_id": id, "output": f"ran {command}"}
                   for id, command in calls]
        return {"model": MODEL, "input": outputs or prompt}


class Messages:
    path = "/v1/messages?beta=true"

    @staticmethod
    def plain(text, calls):
        return {"type": "message", "role": "assistant", "model": MODEL, "content": [
            {"type": "text", "text": text},
            *({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}}
              for id, command in calls)]}

    @classmethod
    def streamed(cls, text, calls):
        blocks = [({"type": "text", "text": ""}, "text_delta", "text", text)]
        blocks += [({"type": "tool_use", "id": id, "name": "Bash", "input": {}},
                    "input_json_delta", "partial_json", arguments(command))
                   for id, command in calls]
        values = [{"type": "message_start", "message": {**cls.plain("", []), "content": []}},
                  {"type": "ping"}]
        for index, (start, kind, member, whole) in enumerate(blocks):
            values.append({"type": "content_block_start", "index": index, "content_block": start})
            values += [{"type": "content_block_delta", "index": index,
                        "delta": {"type": kind, member: half}} for half in halves(whole)]
            values.append({"type": "content_block_stop", "index": index})
        values.append({"type": "message_delta", "delta": {"stop_reason": "tool_use"}})
        return events(values + [{"type": "message_stop"}], named=True)

    @classmethod
    def request(cls, prompt, calls=()):
        messages = [{"role": "user", "content": prompt}]
        if calls:
            messages.append({"role": "assistant", "content": cls.plain("", calls)["content"]})
            messages.append({"role": "user", "content": [
                {"type": "tool_result", "tool_use_id": id, "content": f"ran {command}"}
                for id, command in calls]})
        return {"model": MODEL, "messages": messages}


class Gemini:
    """Its calls have no ids."""

    path = f"/v1beta/models/{MODEL}:streamGenerateContent?alt=sse"

    @staticmethod
    def parts(calls):
        return [{"functionCall": {"name": "run_shell_command", "args": {"command": command}}}
                for _, command in calls]

    @staticmethod
    def piece(parts, **more):
        return {"modelVersion": MODEL,
                "candidates": [{"content": {"role": "model", "parts": parts}, **more}]}

    @classmethod
    def plain(cls, text, calls):
        return cls.piece([{"text": text}, *cls.parts(calls)], finishReason="STOP")

    @classmethod
    def pieces(cls, text, calls):
        return [*(cls.piece([{"text": half}]) for half in halves(text)),
                cls.piece(cls.parts(calls), finishReason="STOP")]

    @classmethod
    def streamed(cls, text, calls):
        return events(cls.pieces(text, calls))

    @classmethod
    def request(cls, prompt, calls=()):
        contents = [{"role": "user", "parts": [{"text": prompt}]}]
        if calls:
            contents.append({"role": "model", "parts": cls.parts(calls)})
            contents.append({"role": "user", "parts": [
                {"functionResponse": {"name": "run_shell_command",
                                      "response": {"output": f"ran {command}"}}}
                for _, command in calls]})
        return {"contents": contents}


APIS = (Chat, Responses, Messages, Gemini)
