"""Results as JUnit XML, for CI servers, in the schema of Jenkins' xUnit plugin (`junit-10.xsd`)."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from btor2smt.model.verdict import Result, Verdict

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class TaskStatus(NamedTuple):
    """A task of a job. `fault` is "failure", "error", or None if it ended as the job expects."""

    name: str
    results: Sequence[Result]
    words: str
    fault: str | None
    seconds: float
    warnings: Sequence[str]


def format_junit(results: Iterable[Result]) -> bytes:
    """A suite for each model and a case for each property. An undecided one is an error."""
    return b"".join(junit_pieces((result, result.contradiction) for result in results))


def junit_pieces(results: Iterable[tuple[Result, str | None]]) -> Iterator[bytes]:
    """The document, a suite at a time. Each result comes with the error of its run, if any."""
    return _document(_suite(result, error) for result, error in results)


def format_tasks(tasks: Iterable[TaskStatus]) -> bytes:
    """A suite for each task, with a case for its status. A failure that it expects is none."""
    return b"".join(_document(map(_task_suite, tasks)))


def _document(suites: Iterable[Element]) -> Iterator[bytes]:
    yield b'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites>\n'
    for suite in suites:
        indent(suite, level=1)
        text = _NOT_XML.sub("\ufffd", tostring(suite, encoding="unicode"))
        yield f"  {text}\n".encode()
    yield b"</testsuites>\n"


def _suite(result: Result, error: str | None) -> Element:
    suite = Element("testsuite", name=result.model)
    _add_properties(suite, result)
    if result.fails_as_vacuous:
        vacuous = f"vacuous from frame {result.vacuous_from}"
        SubElement(_case(suite, "vacuity"), "failure", message=vacuous)
    if error:
        SubElement(_case(suite, "model"), "error", message=error).text = error
    return _summed_up(suite, result.seconds, result.warnings)


def _task_suite(task: TaskStatus) -> Element:
    suite = Element("testsuite", name=task.name)
    message = {"message": task.words} if task.fault else {}
    SubElement(_case(suite, "status"), task.fault or "system-out", message).text = task.words
    for result in task.results:
        _add_properties(suite, result, excused=not task.fault)
    return _summed_up(suite, task.seconds, task.warnings)


def _case(suite: Element, name: str) -> Element:
    return SubElement(suite, "testcase", classname=suite.attrib["name"], name=name)


def _add_properties(suite: Element, result: Result, excused: bool = False) -> None:
    uses = Counter(prop.name for prop in result.properties)
    for prop in result.properties:
        # A CI server tells cases apart by name, and Yosys repeats one in a generate loop.
        name = f"{prop.name} ({prop.id})" if prop.name and uses[prop.name] > 1 else prop.name
        tested = _case(suite, name or prop.id)
        words = result.describe(prop)
        if (prop.verdict is Verdict.UNKNOWN or result.fails(prop)) and not excused:
            report = SubElement(tested, "failure" if result.fails(prop) else "error", message=words)
        else:
            report = SubElement(tested, "system-out")
        report.text = " ".join(filter(None, [prop.id, prop.source, words]))
        if prop.attempt:
            report.text += f"\n{prop.attempt.summary}"


def _summed_up(suite: Element, seconds: float, warnings: Sequence[str]) -> Element:
    counted = {"tests": "testcase", "failures": "*/failure", "errors": "*/error"}
    suite.attrib |= {key: str(len(suite.findall(path))) for key, path in counted.items()}
    suite.set("time", f"{seconds:.3f}")
    if warnings:
        SubElement(suite, "system-err").text = "\n".join(warnings)
    return suite
