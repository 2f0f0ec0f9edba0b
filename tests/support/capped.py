"""Try each case of a JSON list under a cap on memory and on processor time, and print the answers.

Usage: python -m support.capped CASES.json. A case is a route and its arguments.
"""

import io
import json
import resource
import sys
import time
from contextlib import redirect_stderr
from pathlib import Path

import psutil

from schedscope.cli import main
from schedscope.dashboard.app import create_app
from schedscope.engine.labs import all_labs

SPARE_MEMORY = 400_000_000
SPARE_SECONDS = 60  # a run that was not refused would take hours


def command(*words):
    with redirect_stderr(io.StringIO()) as written:
        try:
            main(list(words))
        except SystemExit as stop:
            return written.getvalue() if stop.code == 2 else f"It exited with {stop.code}."


def link(path, query):
    answer = client.get(path, query_string=query)
    return answer.text if answer.status_code == 400 else answer.status


def upload(lab, path):
    with Path(path).open("rb") as file:
        answer = client.post(f"/api/{lab}/upload?name={Path(path).name}", input_stream=file)
    return answer.json.get("error", "It was accepted.") if answer.is_json else answer.text


if __name__ == "__main__":
    client = create_app().server.test_client()
    all_labs()
    memory = psutil.Process().memory_info().vms + SPARE_MEMORY
    resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    resource.setrlimit(resource.RLIMIT_CPU, (int(time.process_time()) + SPARE_SECONDS,) * 2)
    for route, *arguments in json.loads(Path(sys.argv[1]).read_text()):
        answer = {"command": command, "link": link, "upload": upload}[route](*arguments)
        print(json.dumps(answer), flush=True)
