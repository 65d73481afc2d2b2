import locale
import shutil
import subprocess

import pytest

from headrace.values.times import parse_timestamp
from tests.engine.expressions.test_expressions import mapping
from tests.engine.harness import Run, both_tiers

FORMATTING = mapping({"t": "timestamp", "pattern": "string"}, {"r": "format_time(t, pattern)"})
PARSING = mapping({"text": "string", "pattern": "string"}, {"r": "parse_time(text, pattern)"})
SHOWN = [
    ("2024-02-29 13:05:09.25", "{yyyy} {{}} {0} '{0.year}'", "{2024} {{}} {0} {0.year}"),
    ("2024-02-29 13:05:09.25", "d% %% '%Y' 100%", "29% %% %Y 100%"),
    ("2024-02-29 13:05:09.25", "h 'o''clock', ''yy \"d\"", "1 o'clock, '24 \"29\""),
    ("2024-02-29 13:05:09.25", "EEE EEEE MMM MMMM MM M", "Thu Thursday Feb February 02 2"),
    ("2024-02-29 13:05:09.25", "Z XXX z", "+0000 Z UTC"),
    ("2024-02-29 00:05:09", "h hh a H HH m s", "12 12 AM 0 00 5 9"),
    ("2024-02-29 11:59:59", "h hh a", "11 11 AM"),
    ("2024-02-29 12:00:00", "h hh a", "12 12 PM"),
    ("2024-02-29 13:00:00", "h hh a", "1 01 PM"),
    ("1969-12-31 23:59:59.9995", "yyyy-MM-dd HH:mm:ss", "1969-12-31 23:59:59"),
    ("1969-12-31 23:59:59.9995", "ss.SSS SSSSSS", "59.999 999500"),
    ("1969-12-31 23:59:59.001", "ss.SSS SSSSSS", "59.001 001000"),
    ("0001-01-01 00:00:00.5", "yyyy yy M d EEE HH:mm:ss", "0001 01 1 1 Mon 00:00:00"),
    ("9999-12-31 23:59:59.999999", "yyyyMMddHHmmss", "99991231235959"),
    ("2024-02-29", "", ""),
]
READ = [
    ("03/04", "dd/MM", "1900-04-03"),
    ("Oct  3 10:30:05", "MMM d HH:mm:ss", "1900-10-03 10:30:05"),
    ("thursday 3 OCTOBER 2024", "EEEE d MMMM yyyy", "2024-10-03"),
    ("68 12:10 am", "yy hh:mm a", "2068-01-01 00:10:00"),
    ("69 12:10\N{NARROW NO-BREAK SPACE}PM", "yy hh:mm a", "1969-01-01 12:10:00"),
    ("2024-02-29T13:05:09.25-05:30", "yyyy-MM-dd'T'HH:mm:ss.SSSXXX", "2024-02-29 18:35:09.25"),
    ("2024 7 o'clock {5%} UTC", "yyyy h 'o''clock' {m%} z", "2024-01-01 07:05:00"),
    ("12024", "Myyyy", "2024-01-01"),
    ("0001 Z", "yyyy XXX", "0001-01-01"),
]


def check_shown(engine="python"):
    run = Run(FORMATTING, engine).play([(parse_timestamp(moment), pattern) for moment, pattern, _ in SHOWN])
    assert run.rows["Out0"] == [(text,) for *_, text in SHOWN]


def check_read(engine="python"):
    run = Run(PARSING, engine).play([(text, pattern) for text, pattern, _ in READ])
    assert run.rows["Out0"] == [(parse_timestamp(moment),) for *_, moment in READ]


@both_tiers
def test_times_are_shown_and_read_by_a_pattern(engine):
    check_shown(engine)
    check_read(engine)


@pytest.mark.parametrize(
    ("text", "pattern", "cause"),
    [
        ("30/02/2024", "dd/MM/yyyy", "does not fit"),
        ("2024 and more", "yyyy", "does not fit"),
        ("2024 ", "yyyy Z", "does not fit"),
        ("0001 +0100", "yyyy Z", "does not fit"),
        ("1 1", "d dd", "reads one field twice"),
        ("2024 at", "yyyy at", "`t` means nothing"),
    ],
)
def test_text_that_does_not_fit_rejects_its_row(text, pattern, cause):
    (given,) = Run(PARSING).send((text, pattern)).causes
    assert cause in given


@pytest.fixture
def german(tmp_path, monkeypatch):
    """As Qt sets it for a user in Germany."""
    if shutil.which("localedef"):
        subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-15", tmp_path / "de_DE"], check=False)
        monkeypatch.setenv("LOCPATH", str(tmp_path))
    before = locale.setlocale(locale.LC_TIME)
    try:
        locale.setlocale(locale.LC_TIME, "de_DE")
    except locale.Error:
        pytest.skip("there is no German locale here")
    yield
    monkeypatch.undo()
    locale.setlocale(locale.LC_TIME, before)


@pytest.mark.usefixtures("german")
def test_names_are_english_in_any_locale():
    check_shown()
    check_read()
