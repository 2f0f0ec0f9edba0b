from urllib.parse import parse_qs, urlsplit

import dash
import pytest

from schedscope.dashboard.app import create_app
from schedscope.dashboard.comparing import Comparing
from schedscope.engine.batch.scenario import BatchScenario

NO_PATHS = "only samples and files in the library"


@pytest.fixture(scope="module")
def server():
    return create_app().server


@pytest.mark.parametrize(
    ("link", "cause"),
    [
        ("/?v=9&source=tour", "newer SchedScope"),
        ("/?source=tour&fso=1&fso=2", "more than once"),
        ("/?source=june.swf@0123456789abcdef", "needs the file 'june.swf'"),
        ("/compare?run=source%3Dtour", "2 to 6 runs"),
        (f"/history?source={__file__}", NO_PATHS),
        ("/history?source=busy-site&by=colour", "no grouping 'colour'"),
        (f"/library?source={__file__}", NO_PATHS),
        (f"/library?site={__file__}", NO_PATHS),
        (f"/library?source=teaching&site={__file__}", NO_PATHS),
        (f"/papers?study=hu-fig4&trace={__file__}", NO_PATHS),
        (f"/plan?plan=version%3D1%0Abaseline.source%3D'{__file__}'", NO_PATHS),
        (f"/plan?scenario=source%3D{__file__}", NO_PATHS),
        ("/plan?plan=version%3D1%0Aoption%3D[", "not valid TOML"),
        (f"/sweep?scenario=source%3Dteaching&vary=source%3Dteaching,{__file__}", NO_PATHS),
    ],
)
def test_a_link_that_cannot_be_opened_gives_a_page_that_says_why(server, link, cause):
    address = urlsplit(link)
    query = {
        key: each[0] if len(each) == 1 else each for key, each in parse_qs(address.query).items()
    }
    (page,) = (page for page in dash.page_registry.values() if page["path"] == address.path)
    with server.test_request_context():
        parts = list(page["layout"](**query)._traverse())
    warnings = [part.children for part in parts if getattr(part, "className", "") == "warning"]
    assert any(cause in warning for warning in warnings)


@pytest.mark.parametrize(("typed", "kept"), [("416", "416"), ("100", None), ("+25%", None)])
def test_the_record_is_set_on_the_machine_that_was_typed_if_it_can_be_the_real_one(typed, kept):
    simulated = BatchScenario.parse({"source": "busy-site", "machine": typed})
    record, other = Comparing((simulated, simulated)).with_recorded().scenarios
    assert (record.policy, record.machine, other) == ("recorded", kept, simulated)
