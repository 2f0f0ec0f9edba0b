from urllib.parse import parse_qsl, urlsplit

import pytest

from schedscope.dashboard.app import create_app
from schedscope.dashboard.lessons.shelf import BUILT_IN, Shelf
from schedscope.engine import sharing
from schedscope.engine.core import library
from schedscope.engine.labs import execute
from support.lessons import WRONG, changed


@pytest.fixture
def client(tmp_path):
    (tmp_path / "My Lesson.toml").write_bytes(changed())
    return create_app(shelf=Shelf([tmp_path / "My Lesson.toml"])).server.test_client()


def cards(client):
    return {card["name"]: card for card in client.get("/api/learn/contents").json["lessons"]}


def test_an_upload_is_kept_if_it_holds_and_replaces_its_namesake(client):
    assert "is false" in client.post("/api/learn/lessons", data=WRONG).json["error"]
    assert list(cards(client)) == ["my-lesson", *BUILT_IN]

    client.post("/api/learn/lessons", data=changed())
    name = client.post("/api/learn/lessons", data=changed(("Does the", "Can the"))).json["name"]
    assert list(cards(client)) == ["my-lesson", name, *BUILT_IN]
    assert cards(client)[name]["summary"].startswith("Can the")

    for kept in ("my-lesson", "backfilling"):
        assert client.delete(f"/api/learn/lessons/{kept}").status_code == 400
    client.delete(f"/api/learn/lessons/{name}")
    assert f"no lesson '{name}'" in client.get(f"/api/learn/lessons/{name}").text


def test_a_served_file_is_read_afresh(client, tmp_path):
    assert client.get("/api/learn/lessons/my-lesson").json["steps"][0]["right"] == 1
    (tmp_path / "My Lesson.toml").write_bytes(WRONG)
    assert "is false" in client.get("/api/learn/lessons/my-lesson").text
    (tmp_path / "My Lesson.toml").unlink()
    assert "Cannot read" in cards(client)["my-lesson"]["summary"]


def test_only_opening_the_lab_puts_the_input_in_the_library(client):
    client.get("/api/learn/lessons/my-lesson")
    assert library.entries() == []
    link = client.get("/api/learn/lessons/my-lesson/lab?run=short&step=5&job=C").location
    query = dict(parse_qsl(urlsplit(link).query))
    assert (query.pop("step"), query.pop("job")) == ("5", "C")
    assert execute(sharing.from_query("batch", query)).jobs["start"].tolist() == [0, 900, 600]


def test_uploads_are_sorted_and_saved_by_their_titles(client):
    titles = ["Zebra", "apple: a day", "Mango", "Kiwi"]
    names = [
        client.post("/api/learn/lessons", data=changed(("Short jobs first", title))).json["name"]
        for title in titles
    ]
    listed = [card["title"] for name, card in cards(client).items() if name in names]
    assert listed == ["apple: a day", "Kiwi", "Mango", "Zebra"]
    for kind in ("toml", "html"):
        saved = client.get(f"/api/learn/lessons/{names[1]}/lesson.{kind}")
        assert f'"apple-a-day.{kind}"' in saved.headers["Content-Disposition"]
    assert "--lesson apple-a-day.toml" in saved.text


def test_a_lessons_site_opens_in_the_lab_with_its_colours_and_no_path(client):
    link = client.get("/api/learn/lessons/fair-share/lab?run=paid&colour=account").location
    query = dict(parse_qsl(urlsplit(link).query))
    assert query.pop("colour") == "account"
    assert all(library.REFERENCE.fullmatch(query[name]) for name in ("source", "site"))
    starts = execute(sharing.from_query("batch", query)).jobs["start"] / 60
    assert starts.tolist() == [0, 110, 60, 90, 130]
