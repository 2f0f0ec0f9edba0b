import re

import dash

from schedscope.dashboard.app import create_app


def test_the_masthead_links_to_each_page_once_and_marks_the_current_one():
    client = create_app().server.test_client()
    paths = sorted(page["path"] for page in dash.page_registry.values() if page["name"])
    for path in (*paths, "/no-such-page"):
        (nav,) = re.findall(r"<nav.*</nav>", client.get(path).text, re.DOTALL)
        assert sorted(re.findall(r'href="(.*?)"', nav)) == paths
        assert re.findall(r'href="(.*?)" aria-current', nav) == [path] * (path in paths)
