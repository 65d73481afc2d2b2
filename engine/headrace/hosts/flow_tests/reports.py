"""Verdicts, summed up for a person or as JUnit XML."""

import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from headrace.hosts.flow_tests.running import Verdict


def tally(verdicts: Sequence[Verdict]) -> str:
    passed = sum(verdict.passed for verdict in verdicts)
    return f"{passed:,} passed, {len(verdicts) - passed:,} failed"


def junit_xml(verdicts: Sequence[Verdict]) -> str:
    totals = {
        "tests": str(len(verdicts)),
        "failures": str(sum(bool(verdict.failures) for verdict in verdicts)),
        "errors": str(sum(bool(verdict.error) for verdict in verdicts)),
        "time": f"{sum(verdict.seconds for verdict in verdicts):.3f}",
    }
    suite = SubElement(root := Element("testsuites", totals), "testsuite", {"name": "headrace", **totals})
    for verdict in verdicts:
        names = {"classname": verdict.path.parent.as_posix(), "name": verdict.path.name, "file": str(verdict.path)}
        case = SubElement(
            suite, "testcase", {key: _legal(name) for key, name in names.items()}, time=f"{verdict.seconds:.3f}"
        )
        if not verdict.passed:
            report = _legal(verdict.report)
            message = " ".join(line.strip() for line in report.splitlines()[:3])
            SubElement(case, "error" if verdict.error else "failure", message=message).text = report
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, "unicode")}\n'


def _legal(text: str) -> str:
    """XML cannot hold these characters, however they are escaped."""
    return re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]", lambda found: ascii(found[0])[1:-1], text)
