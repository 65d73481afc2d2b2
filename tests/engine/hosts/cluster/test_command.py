"""What `run --cluster` refuses, and how a stream carries on after a fault."""

import pytest

from headrace.expressions.python import unload_functions
from headrace.hosts.cluster import streaming
from headrace.hosts.cluster.folders import Watch
from headrace.hosts.durable.folder import StateFolder
from tests.engine.command import counting_flow, headrace, written
from tests.engine.splitting import without_spark

FLOW = """format: 1
nodes:
  In: {type: input, schema: {k: string}}
  Numbered: {type: sequence, from: In, partition_by: [k]}
  Out: {type: output, from: Numbered}
"""


@pytest.fixture
def here(tmp_path, monkeypatch):
    without_spark(monkeypatch)
    monkeypatch.chdir(tmp_path)
    written(tmp_path / "f.flow.yaml", FLOW)
    (tmp_path / "in").mkdir()
    written(tmp_path / "in/1.csv", "k\na\nb\n")
    return tmp_path


def run(*options):
    return headrace("run", "f.flow.yaml", "--cluster", "here", "--input", "in", *options)


def stream(*options):
    return run("--state", "state", "--once", "--keep-open", "--output", "out.csv", *options)


def delivered(here):
    return [line for part in sorted(here.glob("out.csv/*")) for line in part.read_text().split()[1:]]


def test_a_folder_is_read_in_the_order_of_its_names(here):
    written(here / "in/0.jsonl", '{"k": "b"}\n')
    written(here / "in/_SUCCESS", "no data")
    assert run().out.split() == ["k,id", "b,1", "a,1", "b,2"]


def test_events_are_played(here):
    written(here / "e.jsonl", '{"at": 1, "stream": "In", "row": ["a"]}\n{"at": 0, "stream": "In", "row": ["a"]}\n')
    arguments = ["run", "f.flow.yaml", "--events", "e.jsonl", "--format", "jsonl"]
    assert headrace(*arguments, "--cluster", "here") == headrace(*arguments)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--rate", "5"], "runs flat out"),
        (["--input", "-"], "only files that end"),
        (["--input", "gone.csv"], "gone.csv: cannot be read"),
        (["--output", "in/1.csv"], "also an input"),
        (["--scratch", "nowhere"], "nowhere: cannot be written"),
        (["--state", "state", "--output", "in"], "also an input"),
        (["--state", "state", "--output", "in/1.csv"], "writes a folder"),
    ],
)
def test_what_cannot_work_is_refused(here, options, message):
    done = run(*options)
    assert done.status == 2
    assert message in done.err


def test_a_flow_that_cannot_be_split_is_refused_before_spark_is_needed(tmp_path):
    data = written(tmp_path / "a.csv", "t,v\n1,1\n")
    done = headrace("run", counting_flow(tmp_path), "--input", data, "--cluster", "local[1]")
    assert done.status == 2
    assert "Count: this cannot be split across a cluster: it has no Group by" in done.err


def test_a_function_that_may_remember_its_calls_is_refused(here):
    source = "import headrace\n\n@headrace.function\ndef tag(text: str) -> str:\n    return text\n"
    written(here / "f.flow.yaml", FLOW + "  Tagged: {type: map, from: In, fields: {k: lower(tag(k))}}\n")
    try:
        done = run("--functions", written(here / "mine.py", source))
    finally:
        unload_functions(here / "mine.py")
    assert "Tagged: this cannot be split across a cluster: tag() may depend" in done.err


def test_the_wall_clock_is_never_used(here):
    written(here / "f.flow.yaml", FLOW.replace("type: sequence", "type: delay, by: 1"))
    assert "Numbered needs a clock" in run().err


def test_a_missing_extra_names_its_install_command(tmp_path, monkeypatch):
    monkeypatch.setattr("headrace.hosts.cluster.session.find_spec", lambda _: None)
    flow, data = written(tmp_path / "f.flow.yaml", FLOW), written(tmp_path / "a.csv", "k\na\n")
    done = headrace("run", flow, "--input", data, "--cluster", "local[1]")
    assert (done.status, done.err) == (2, "a cluster needs the spark extra: pip install 'headrace[spark]'\n")


class Crash(BaseException):
    pass


@pytest.mark.parametrize("after", [False, True])
@pytest.mark.parametrize(
    ("owner", "step", "call"),
    [
        (StateFolder, "write_checkpoint", 1),
        (streaming, "run_query", 1),
        (streaming, "gather", 1),
        (StateFolder, "write_checkpoint", 2),
    ],
)
def test_a_crash_at_any_step_of_a_round_loses_and_doubles_no_row(here, monkeypatch, owner, step, call, after):
    assert stream().status == 0
    written(here / "in/2.csv", "k\nb\nc\n")
    usual, calls = getattr(owner, step), []

    def crashing(*arguments):
        calls.append(arguments)
        if after or len(calls) != call:
            usual(*arguments)
        if len(calls) == call:
            raise Crash

    with monkeypatch.context() as patch, pytest.raises(Crash):  # noqa: PT012
        patch.setattr(owner, step, crashing)
        stream()
    written(here / "in/3.csv", "k\nb\n")
    assert stream().status == 0
    assert delivered(here) == ["a,1", "b,1", "b,2", "c,1", "b,3"]


def test_state_that_does_not_fit_is_kept_until_the_user_says(here):
    stream()
    assert "split into 8 partitions, not 2" in stream("--partitions", "2").err
    written(here / "f.flow.yaml", FLOW.replace("[k]", "[lower(k)]"))
    assert "the settings of Numbered have changed" in stream().err
    assert "holds the rows of another run" in stream("--fresh").err
    (here / "out.csv").rename(here / "old")
    assert stream("--fresh").status == 0
    assert delivered(here) == ["a,1", "b,1"]


def test_a_file_is_taken_once_it_has_stopped_growing(here):
    notices = []
    watch, arrival = Watch([("In", here / "in")], notices.append), ("In", str(here / "in/1.csv"))
    assert watch.arrivals({}, settled=True) == []
    written(here / "in/1.csv", "k\na\nb\nc\n")
    assert watch.arrivals({}, settled=True) == []
    assert watch.arrivals({}, settled=True) == [arrival]
    assert watch.arrivals({arrival: 3}, settled=True) == []
    assert notices == [f"{arrival[1]} has changed since it was read, and is not read again"]
