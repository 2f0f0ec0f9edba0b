"""Students' files as a student could take them apart, and answer files as the page writes them."""

import base64
import gzip
import json
import re


def data_of(path):
    packed = re.search(r'<script id="data"[^>]*>(.*?)</script>', path.read_text("utf-8"))[1]
    return json.loads(gzip.decompress(base64.b64decode(packed)))


def decoded(path):
    """The page, its scripts and its data, all as plain text."""
    page = path.read_text("utf-8")
    scripts = [base64.b64decode(each).decode() for each in re.findall(r';base64,([^"]+)', page)]
    return "\n".join([page, *scripts, json.dumps(data_of(path), ensure_ascii=False)])


def answer_file(path, answers, **changes):
    owner = {key: value for key, value in data_of(path)["owner"].items() if key != "file"}
    head = {"format": "schedscope-answers", "version": 1, "saved": "2026-03-01T10:00:00.000Z"}
    return json.dumps(head | owner | {"answers": answers} | changes)


def jobs_in(question):
    """Each job's numbers, from the first input that the student is shown."""
    _, *rows = next(iter(question["inputs"].values()))
    return {job: [float(cell) for cell in cells] for job, *cells in rows}
