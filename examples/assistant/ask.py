"""Streams an answer from OpenAI's API. With --careful, it asks again if the stream ends before the model has."""

import json
import os
import sys
from urllib.request import Request, urlopen


def ask() -> tuple[str, bool]:
    """The text, and whether the model said that it had finished."""
    question = {"model": "gpt-4o", "stream": True, "messages": [{"role": "user", "content": "Name some things."}]}
    request = Request(os.environ["OPENAI_BASE_URL"] + "/chat/completions", json.dumps(question).encode())
    choices = [
        json.loads(line[5:])["choices"][0] for line in urlopen(request, timeout=5) if line.startswith(b"data: {")
    ]
    return "".join(choice["delta"].get("content", "") for choice in choices), choices[-1]["finish_reason"] == "stop"


text, finished = ask()
if not finished and "--careful" in sys.argv:
    print("The stream ended early; asking again.")
    text, finished = ask()
print(text)
sys.exit(0 if text.endswith(".") else 1)
