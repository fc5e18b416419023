"""Reading `.sby` files."""

import random
import subprocess

import pytest

from btor2smt.projects.stand_ins import tasks_without_us
from btor2smt.projects.tasks import read_job
from tests.support.cases import COMMAND
from tests.support.projects import differences_from_dumpcfg, job_text, symbiyosys

GOOD = job_text("module top; endmodule", "mode bmc\nb: depth 5", before="[tasks]\na\nb\n")


def random_job(seed):
    choose = random.Random(seed).choice
    names, tags = ["t1", "t2", "u1"], ["x", "y1", "y2"]
    declared = [f"{name} {tag}" for name, tag in zip(names, tags, strict=True)]
    forms = ["t. : x", "t1 u1 : default", "u1 y.", "# t3", "", "t2 t1", ".*1 : y2", "t2 default"]
    lines = ["# top: comment", "[tasks]", *declared, *(choose(forms) for _ in range(3)), "[script]"]
    for number in range(25):
        tag = f"{choose(['', '~'])}{choose(names + tags)}:"
        python = f"output('{tag} ' + str(task))\nfor t in sorted(tags): output(t)"
        block = f"--pycode-begin--\n{python}\n--pycode-end--"
        plain = f"line {number}"
        lines.append(choose([plain, plain, f"{tag} {plain}", f"{tag}x", tag, " -- ", "--", block]))
    return "\n".join(lines) + "\n"


@pytest.mark.skipif(not symbiyosys(), reason="needs sby")
@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 12))]
)
def test_tags_and_python_give_what_dumpcfg_gives(tmp_path, seed):
    (job := tmp_path / "job.sby").write_text(random_job(seed))
    assert differences_from_dumpcfg(job) == ([], 3)


def test_python_finds_a_file_beside_the_job(tmp_path):
    (tmp_path / "depth.txt").write_text("depth 7\n")
    python = "--pycode-begin--\nwith open('depth.txt') as f: output(f.read())\n--pycode-end--"
    (job := tmp_path / "job.sby").write_text(GOOD.replace("b: depth 5", python))
    assert [task.settings.depth for task in read_job(str(job))] == [7, 7]


def test_default_and_named_tasks(tmp_path):
    (job := tmp_path / "job.sby").write_text(GOOD.replace("\nb\n", "\nb default\nc.* : b\n", 1))
    assert [(task.name, task.settings.depth) for task in read_job(str(job))] == [("b", 5)]
    named = read_job(str(job), ["a", "c7", "a"])
    assert [(task.name, task.settings.depth) for task in named] == [("a", 20), ("c7", 5)]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: b"\xef\xbb\xbf" + text,
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: text.replace(b"\n", b"\r"),
        lambda text: text.replace(b"\n", b" \t\n"),
        lambda text: b"# caf\xe9\n" + text.rstrip(),
    ],
)
def test_a_job_as_people_save_it(tmp_path, saved):
    (job := tmp_path / "job.sby").write_bytes(saved(GOOD.encode()))
    assert [(task.name, task.settings.depth) for task in read_job(str(job))] == [
        ("a", 20),
        ("b", 5),
    ]


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("mode bmc", "mode bcm", 5, "'bcm' for mode"),
        ("mode bmc", "mode", 5, "expected a value"),
        ("mode bmc", "depth 3", 5, "no mode"),
        ("depth 5", "depth -1", 6, "a number from 1"),
        ("depth 5", "dept 5", 6, "did you mean depth"),
        ("depth 5", "expect maybe", 6, "pass, fail"),
        ("depth 5", "multiclock yes", 6, "on or off"),
        ("b: depth", "c: depth", 6, "'c:'"),
        ("[engines]", "[engine]", 7, "did you mean [engines]"),
        ("[engines]", "[options]", 7, "second [options]"),
        ("[tasks]", "hello\n[tasks]", 1, "expected a section"),
        ("a\n", "a : b : c\n", 2, "several colons"),
        ("a\n", "a( : b\n", 2, "pattern"),
        ("[file top.sv]", "[file ../top.sv]", 12, "no '..'"),
        ("[file top.sv]", "[file]", 12, "[file NAME]"),
        ("[file top.sv]", "[files]\n/top.sv top.sv\n[file x]", 13, "no '..' or root"),
        ("[file top.sv]", "[files]\nabsent.sv\n[file x]", 13, "absent.sv'"),
        ("prep", "--pycode-begin--\nprep", 11, "no end"),
        ("prep", "--pycode-begin--\npass\n1 / 0\n--pycode-end--\nprep", 13, "ZeroDivisionError"),
        ("prep", "--pycode-begin--\npass\nif\n--pycode-end--\nprep", 13, "SyntaxError"),
        ("prep", "--pycode-begin--\nsys.exit(1)\n--pycode-end--\nprep", 12, "SystemExit"),
    ],
)
def test_a_bad_job_gets_its_line_and_exit_2(cli, tmp_path, old, new, line, words):
    (job := tmp_path / "job.sby").write_text(GOOD.replace(old, new, 1))
    code, _, err = cli("run", job)
    assert code == 2
    assert err.startswith(f"{job}:{line}: ")
    assert words in err


@pytest.mark.parametrize(
    ("arguments", "titles"),
    [
        ("-f JOB", ["a"]),
        ("-j 2 -d out JOB b", []),
        ("-T a JOB", ["a"]),
        ("--dumpcfg JOB a", []),
        ("absent.sby", []),
        ("", []),
    ],
)
def test_tasks_whose_engine_lines_leave_us_out(tmp_path, arguments, titles):
    engines = "smtbmc\nb: btor --opt btormc\n[engines cover]\nbtor btormc"
    (job := tmp_path / "job.sby").write_text(GOOD.replace("smtbmc yices", engines))
    assert tasks_without_us([w.replace("JOB", str(job)) for w in arguments.split()]) == titles


@pytest.mark.slow
def test_sby_warns_when_we_sit_out(tmp_path):
    (tmp_path / "job.sby").write_text(GOOD.replace("smtbmc yices", "none"))
    done = subprocess.run([*COMMAND, "sby", "job.sby", "b"], cwd=tmp_path, capture_output=True)
    assert b"warning: btor2smt takes no part in b: " in done.stderr


def test_an_unknown_task_is_bad_input(cli, tmp_path):
    (job := tmp_path / "job.sby").write_text(GOOD)
    assert cli("run", job, "c")[::2] == (2, f"{job}: found no task 'c'; it has a, b\n")
