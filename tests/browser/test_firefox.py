"""The main path in Firefox, with every figure checked against Python's or worked by hand."""

import pytest
from marionette_driver.keys import Keys

import schedscope as ss
from schedscope.dashboard.services import page_of
from schedscope.engine import sharing
from schedscope.engine.labs import all_labs, execute
from support import firefox
from support.servers import until

# Each job has all four nodes for ten minutes, so they wait for 0, 9 and 18 minutes.
LOG = "; MaxNodes: 4\n" + "".join(
    f"{job + 1} {60 * job} -1 600 4 -1 -1 4 600 -1 1 1 1 1 1 1 -1 -1\n" for job in range(3)
)
# The share of a canvas that has colour, as jobs do and greys do not.
COLOURED = """((canvas) => {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  let count = 0;
  for (let at = 0; at < data.length; at += 4) {
    const pixel = data.subarray(at, at + 3);
    count += data[at + 3] > 0 && Math.max(...pixel) - Math.min(...pixel) > 20;
  }
  return (4 * count) / data.length;
})(document.querySelector(arguments[0]))"""
HEADLINE = """Object.fromEntries([...document.querySelectorAll("[id^=metric-]")].map(
  ({ id, dataset }) => [id.replace("metric-", ""), Number(dataset.value)]))"""
# Marionette cannot answer a file dialog, so the picker is put where it can be typed into.
CATCH_PICKER = """void (HTMLInputElement.prototype.click = function () {
  document.body.append(Object.assign(this, { id: "picker" }));
})"""


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    with firefox.launch(tmp_path_factory.mktemp("firefox")) as tab:
        yield tab


@pytest.fixture
def tab(started, server):
    yield started
    faults = started.faults()
    started.driver.navigate(f"{server}/api/health")
    started.evaluate("(localStorage.clear(), sessionStorage.clear())")
    started.faults()  # leaving a page cuts its requests short
    assert faults == []


def metric(tab, name):
    return float(tab.data(f"#metric-{name}", "value"))


def cursor(tab):
    return int(tab.data("#clock", "step")), float(tab.data("#clock", "time"))


def assert_drawn(tab):
    for canvas in "#machine canvas", "#gantt canvas":
        until(lambda canvas=canvas: tab.evaluate(COLOURED, canvas) > 0.01)


def test_a_run_is_played_stepped_and_changed(tab, server):
    run = ss.simulate("tour", machine="8x16", fso=3)
    tab.open_replay(server)
    assert metric(tab, "mean_wait") == run.metrics["mean_wait"]
    assert_drawn(tab)

    step, time = cursor(tab)
    tab.click("#step-forward")
    assert cursor(tab) == (step + 1, run.events["time"][step + 1])
    tab.click("#play")
    until(lambda: cursor(tab)[1] > time + 600)
    tab.type("#play", " ")
    assert tab.text("#play") == "Play"
    step, time = cursor(tab)
    assert run.events["time"][step] <= time < run.events["time"][step + 1]

    with tab.rerun():
        tab.type("#control-first input", "40" + Keys.ENTER)
    with tab.rerun():
        tab.click("#control-policy [aria-haspopup]")
        tab.click("[role=option]:has([value=fcfs])")
    assert metric(tab, "mean_wait") == run.vary(first=40, policy="fcfs").metrics["mean_wait"]
    assert cursor(tab)[1] == time

    tab.click_at("#play", times=2)  # a double click acts once
    assert tab.text("#play") == "Pause"


def test_a_log_is_uploaded_linked_to_reported_and_compared(tab, server, tmp_path):
    (log := tmp_path / "three.swf").write_text(LOG)
    tab.open_replay(f"{server}/?source=teaching")
    tab.evaluate(CATCH_PICKER)
    tab.click("#upload")
    with tab.rerun():
        tab.type("#picker", str(log))
    assert metric(tab, "mean_wait") == 540

    tab.click_at("#gantt canvas", across=0.25)  # the first job's
    assert tab.text("#job .tag") == "1"
    tab.click("#to-end")
    tab.click_at("#gantt canvas", across=0.5)
    tab.click("#step-back")
    until(lambda: tab.text("#job .tag") == "2")
    place = cursor(tab)
    assert place[1] == 1200

    def assert_in_place():
        assert (cursor(tab), tab.text("#job .tag")) == (place, "2")
        assert_drawn(tab)

    until(lambda: f"step={place[0]}" in tab.driver.get_url() and "job=2" in tab.driver.get_url())
    link = tab.driver.get_url()
    tab.driver.navigate("about:blank")
    tab.open_replay(link)
    assert_in_place()

    tab.click("#pin")
    with tab.rerun():
        tab.retype("#control-machine input", "8" + Keys.ENTER)
    assert metric(tab, "mean_wait") == 160  # only the third waits, from 2 to 10 minutes
    tab.click("#compare")
    tab.wait_for("#gantt-2[data-until]")
    assert tab.text("#metric-mean_wait") == "Mean wait2 min 40 s▼ 70.4%"
    assert_drawn(tab)

    tab.open_replay(link)
    tab.click("#open-share")
    tab.click("#download-report")
    tab.open_replay(tab.downloaded("report.html").as_uri())
    assert_in_place()
    assert "9 min" in tab.text("#slide")
    tab.click("#step-forward")
    assert cursor(tab) == (place[0] + 1, 1800)


@pytest.mark.parametrize("lab", all_labs(), ids=lambda lab: lab.name)
def test_each_lab_draws(tab, server, lab):
    tab.open_replay(server + page_of(lab.name))
    shown = tab.evaluate(HEADLINE)
    truth = execute(sharing.from_query(lab.name, {})).metrics
    assert len(shown) >= 3
    assert shown == {name: truth[name] for name in shown}
    assert_drawn(tab)


def test_a_pages_errors_are_noticed(tab, server):
    tab.driver.navigate(f"{server}/api/health")
    tab.evaluate("new Promise((done) => setTimeout(() => (setTimeout(done), null.thrown)))")
    tab.evaluate("console.error('logged')")
    thrown, logged = tab.faults()
    assert "thrown" in thrown and "logged" in logged
