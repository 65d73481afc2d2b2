"""`headrace test`."""

from collections.abc import Sequence
from pathlib import Path
from textwrap import indent

from headrace.cli.messages import DONE, say
from headrace.hosts.flow_tests.cases import SUFFIX, find_tests
from headrace.hosts.flow_tests.reports import junit_xml, tally
from headrace.hosts.flow_tests.running import run_test
from headrace.runtime.tiers import Engine
from headrace.values.files import write_document
from headrace.values.problems import HeadraceError

TESTS_FAILED = 1


def run_tests(paths: Sequence[Path], junit: Path | None, engine: Engine) -> int:
    if not (tests := find_tests(paths)):
        raise HeadraceError(f"no tests in {', '.join(map(str, paths))}: a test's name ends in {SUFFIX}")
    if junit and junit.exists() and any(junit.samefile(test) for test in tests):
        raise HeadraceError(f"{junit}: will not be written, as it is also a test")
    verdicts = []
    for test in tests:
        verdicts.append(verdict := run_test(test, engine))
        if not verdict.passed:
            say(f"FAIL {test}\n{indent(verdict.report, '  ')}")
    if junit:
        write_document(junit, junit_xml(verdicts))
    say(tally(verdicts))
    return DONE if all(verdict.passed for verdict in verdicts) else TESTS_FAILED
