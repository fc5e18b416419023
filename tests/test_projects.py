"""`run`: statuses, scripts, reports and files."""

import os
import signal
import subprocess
import time
from xml.etree import ElementTree

import psutil
import pytest

from tests.support.cases import COMMAND
from tests.support.projects import READ, THROUGH_YOSYS, ask_symbiyosys, job_text, symbiyosys

COUNTER = """
module top #(parameter LIMIT = 9) (input clk, other, go, output reg [3:0] n = 0);
  always @(posedge clk) n <= n + 1;
  {}
endmodule
"""
TICKS = "(* gclk *) reg g; reg [3:0] m = 0; always @(posedge g) m <= m + 1;"
HARD = """
module top(input clk, input [63:0] a, b);
  localparam [127:0] PRODUCT = 128'd170141183460469231731687303715884105727;  // a prime
  always @* assert (a < 2 || b < 2 || a * b != PRODUCT);
endmodule
"""


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def invoke(*parts, arguments=(), **named):
        (tmp_path / "job.sby").write_text(job_text(*parts, **named))
        return cli("run", "job.sby", "--json", *arguments)

    return invoke


def only(outcome):
    [task] = outcome.json["tasks"]
    return task


# A statement, the job's options, and the least depth at which the status is the last word.
DEPTHS = {
    "plain": ("always @* assert (n != 3);", "mode bmc", 4, "FAIL"),
    "clocked": ("always @(posedge clk) assert (n != 3);", "mode bmc", 5, "FAIL"),
    "clocked at once": ("always @(posedge clk) assert (n != 0);", "mode bmc", 2, "FAIL"),
    "bare property": ("assert property (n != 3);", "mode bmc", 4, "FAIL"),
    "clocked property": ("always @(posedge clk) assert property (n != 3);", "mode bmc", 5, "FAIL"),
    "global clock": (f"{TICKS} always @(posedge g) assert (m != 3);", "mode bmc", 4, "FAIL"),
    "cover": ("always @* cover (n == 3);", "mode cover", 4, "PASS"),
    "clocked cover": ("always @(posedge clk) cover (n == 3);", "mode cover", 5, "PASS"),
    "clocked cover at once": ("always @(posedge clk) cover (go);", "mode cover", 2, "PASS"),
    "multiclock": ("always @* assert (n != 2);", "mode bmc\nmulticlock on", 4, "FAIL"),
    "multiclock, clocked": (
        "always @(posedge clk) assert (n != 2);",
        "mode bmc\nmulticlock on",
        6,
        "FAIL",
    ),
    "multiclock, global clock": (
        f"{TICKS} always @(posedge g) assert (m != 3);",
        "mode bmc\nmulticlock on",
        4,
        "FAIL",
    ),
    "two clocks as one": (
        "reg [3:0] m = 0; always @(negedge other) m <= m + 1; always @* assert (m == n && n != 3);",
        "mode bmc",
        4,
        "FAIL",
    ),
    "clock as data": ("always @* assert (!clk && n != 3);", "mode bmc", 4, "FAIL"),
    "skip": ("always @* assert (n[0]);", "mode bmc\nskip 3", 5, "FAIL"),
    "skip, clocked": ("always @(posedge clk) assert (n[0]);", "mode bmc\nskip 3", 4, "FAIL"),
    "dead end": ("always @* begin assume (n != 3); assert (n < 5); end", "mode bmc", 4, "ERROR"),
    "dead end, no assertion": ("always @* assume (n != 3);", "mode bmc", 4, "ERROR"),
    "dead end, clocked": (
        "always @(posedge clk) begin assume (n != 3); assert (n < 5); end",
        "mode bmc",
        4,
        "ERROR",
    ),
    "dead end of a proof": (
        "always @* begin assume (n != 3); assert (go | !go); end",
        "mode prove",
        4,
        "ERROR",
    ),
}


@pytest.mark.parametrize(
    "script", [READ, pytest.param(THROUGH_YOSYS, marks=pytest.mark.slow)], ids=["slang", "yosys"]
)
@pytest.mark.parametrize("case", DEPTHS)
def test_depth_counts_steps_as_symbiyosys_does(run, case, script):
    statement, options, least, status = DEPTHS[case]
    short, enough = (
        only(run(COUNTER.format(statement), f"{options}\ndepth {depth}", script))
        for depth in (least - 1, least)
    )
    assert (short["status"], enough["status"]) == ("FAIL" if status == "PASS" else "PASS", status)
    assert enough["frontend"] == ("slang" if script is READ else "yosys")


@pytest.mark.slow
@pytest.mark.skipif(not symbiyosys(), reason="needs sby")
@pytest.mark.parametrize("case", DEPTHS)
def test_symbiyosys_agrees_on_the_depths(tmp_path, case):
    statement, options, least, status = DEPTHS[case]
    tasks = f"{options}\nshort: depth {least - 1}\nenough: depth {least}"
    job = tmp_path / "job.sby"
    job.write_text(job_text(COUNTER.format(statement), tasks, before="[tasks]\nshort\nenough\n"))
    ask_symbiyosys(job, "--sequential")
    found = [(tmp_path / f"job_{t}" / "status").read_text().split()[0] for t in ("short", "enough")]
    assert found == ["FAIL" if status == "PASS" else "PASS", status]


def test_a_failure_just_past_the_depth_is_a_warning_and_hides_no_other(run):
    design = COUNTER.format(
        "always @(posedge clk) late: assert (n != 3); always @* now: assert (n != `AT);"
    )
    for at, status in ((3, "FAIL"), (4, "PASS")):
        task = only(run(design.replace("`AT", str(at)), "mode bmc\ndepth 4"))
        assert task["status"] == status
        assert any("late fails in frame 3" in warning for warning in task["warnings"])
        assert task["properties"][0]["verdict"] == "bounded_safe"


@pytest.mark.parametrize(
    ("statement", "options", "status", "code"),
    [
        ("always @* assert (n <= 15);", "mode prove", "PASS", 0),
        ("always @* assert (n != 15);", "mode prove\ndepth 2", "FAIL", 1),
        ("always @* assert (n != 15);", "mode prove\nexpect fail", "FAIL", 0),
        ("always @* assert (n <= 15);", "mode prove\nexpect fail,error", "PASS", 1),
        ("always @* begin assume (0); cover (1); end", "mode cover", "FAIL", 1),
        ("always @* begin assume (0); assert (0); end", "mode prove\nexpect error", "ERROR", 0),
        ("always @* assert (nowhere);", "mode bmc", "ERROR", 1),
        ("always @* assert (0);", "mode cover", "PASS", 0),
        ("always @* assert (0);", "mode prep", "PASS", 0),
        ("always @* assert (0);", "mode bmc\nsmtc rules.smtc", "UNKNOWN", 3),
        ("always @* begin cover (n == 3); assert (n != 2); end", "mode cover", "PASS", 0),
        (
            "always @* begin cover (n == 3); assert (n != 2); end",
            "mode cover\ncover_assert on",
            "FAIL",
            1,
        ),
        (
            "always @* begin cover (n == 3); assert (n != 4); end",
            "mode cover\ncover_assert on",
            "PASS",
            0,
        ),
    ],
)
def test_status_and_exit_code(run, statement, options, status, code):
    outcome = run(COUNTER.format(statement), options)
    assert (only(outcome)["status"], outcome.code) == (status, code)


@pytest.mark.parametrize(
    ("statements", "live", "prove"),
    [
        ("assert property (@(posedge clk) s_eventually n == 3);", "PASS", "PASS"),
        ("assert property (@(posedge clk) s_eventually go);", "FAIL", "PASS"),
        (
            "assume property (@(posedge clk) s_eventually go);"
            "assert property (@(posedge clk) s_eventually go);",
            "PASS",
            "PASS",
        ),
        (
            "always @* assert (go); assert property (@(posedge clk) s_eventually go);",
            "PASS",
            "FAIL",
        ),
        (
            "assert property (@(posedge clk) !go |-> ##[1:2] go);"
            "assert property (@(posedge clk) s_eventually go);",
            "PASS",
            "FAIL",
        ),
    ],
)
@pytest.mark.slow
def test_live_assumes_safety_and_prove_leaves_out_liveness(run, statements, live, prove):
    modes = "live: mode live\nprove: mode prove"
    tasks = run(COUNTER.format(statements), modes, before="[tasks]\nlive\nprove\n").json["tasks"]
    assert [task["status"] for task in tasks] == [live, prove]
    assert any("only mode live" in warning for warning in tasks[1]["warnings"])


@pytest.mark.slow
def test_timeout(run):
    for expect, code in (("pass", 3), ("timeout", 0)):
        outcome = run(HARD, f"mode bmc\ntimeout 1\nexpect {expect}")
        assert (only(outcome)["status"], outcome.code) == ("TIMEOUT", code)


@pytest.mark.slow
def test_a_failure_does_not_wait_for_a_hard_property(run):
    task = only(run(HARD.replace("endmodule", "always @* assert (a); endmodule"), "mode prove"))
    assert task["status"] == "FAIL"
    assert sorted(each["verdict"] for each in task["properties"]) == ["unknown", "violated"]


PARTS = """
module part(input [3:0] a, output [3:0] y); wire [3:0] inner = a; assign y = inner; endmodule
module top #(parameter W = 1) (input [3:0] a, input on, off, output bus);
  wire [3:0] y;
  part u(a, y);
  assign bus = on ? a[0] : 1'bz, bus = off ? a[1] : 1'bz;
  always @* begin
    same: assert (y == a);
    narrow: assert (W == 1);
    `ifdef BAD macro: assert (`BAD != 7); `endif
    `ifdef FORMAL formal: assert (0); `endif
    `ifdef SYNTHESIS synthesis: assert (0); `endif
    `ifdef VERIFIC verific: assert (0); `endif
  end
endmodule
"""


@pytest.mark.parametrize(
    ("script", "failing"),
    [
        ("read -formal top.sv; prep -top top", "formal"),
        ("read -sv top.sv  # a comment\nprep", "synthesis"),
        ("read_verilog -sv -nosynthesis *.sv; proc; opt -fast; memory -nomap", ""),
        ("read -verific\nread -formal top.sv\nprep -top top", "formal verific"),
        ("verific -sv top.sv; verific -import -chparam W 2 top", "narrow synthesis verific"),
        ("plugin -i slang\nread_slang --top top -G W=2 -D BAD=7 top.sv", "macro narrow synthesis"),
        ("read_slang --no-synthesis-define --top=top +define+BAD=7+FORMAL top.sv", "formal macro"),
        ("read -define BAD=7\nread -formal \\\n top.sv", "formal macro"),
        ("read -define BAD=7; read -undef BAD; read -formal top.sv", "formal"),
        ("read -formal -DBAD=7 empty.sv; read -sv top.sv", "synthesis"),
        ("read -sv empty.sv; read -formal -D BAD=7 top.sv", "formal macro"),
        ("verilog_defaults -add -DBAD=7 -formal; read_verilog -sv top.sv", "formal macro"),
        ("read -formal top.sv; hierarchy -top top -chparam W 2", "formal narrow"),
        ("read -formal top.sv; chparam -set W 2 top; prep -top top", "formal narrow"),
        ("read -formal top.sv; prep -top top; cutpoint top/y", "formal same"),
        ("read -formal top.sv; prep -top top; cutpoint part/inn*", "formal same"),
        ("read -formal top.sv; prep -top top; cutpoint top/u", "formal same"),
        ("read -formal top.sv; prep -top top; cutpoint t:part", "formal same"),
        ("read -formal top.sv; prep -flatten -top top; cutpoint top/u.inner", "formal same"),
        ("read -formal top.sv; blackbox part; prep -top top; cutpoint -blackbox", "formal same"),
        ("read -formal top.sv; prep -top top; flatten; tribuf -formal", "bus.one_driver formal"),
    ],
)
@pytest.mark.slow
def test_scripts_that_need_no_yosys(run, script, failing):
    task = only(run(f"{PARTS}[file empty.sv]", "mode bmc\ndepth 1", script))
    failed = sorted(each["name"] for each in task["properties"] if each["verdict"] == "violated")
    assert (task["frontend"], failed) == ("slang", failing.split())


def test_a_black_box_that_is_not_cut_is_an_error(run):
    task = only(run(f"(* blackbox *) {PARTS}"))
    assert (task["status"], "'cutpoint -blackbox'" in task["reason"]) == ("ERROR", True)


def test_paths_count_from_the_folder_that_symbiyosys_would_work_in(run, tmp_path):
    (tmp_path / "own.sv").write_text(COUNTER.format("always @* assert (n != 3);"))
    script = "read_slang ../../../own.sv"
    assert only(run("", script=script))["status"] == "ERROR"
    [found] = only(run("", script=script, arguments=["-d", "build/job"]))["properties"]
    assert (found["source"], found["frame"]) == ("own.sv:4", 3)
    assert not (tmp_path / "build").exists()


def test_a_file_that_waits_for_formal_draws_a_warning(run):
    design = "module top(input a);\n`ifdef FORMAL\nalways @* assert (a);\n`endif\nendmodule"
    task = only(run(design, script="read -sv top.sv"))
    assert task["status"] == "PASS"
    assert ["FORMAL" in w or "nothing was judged" in w for w in task["warnings"]] == [True, True]


def test_early_assumptions_hold_between_the_edges(run):
    design = COUNTER.format("always @(posedge clk) assume (go); always @* assert (go);")
    for more, status in (("", "FAIL"), ("\nchformal -early -assume", "PASS")):
        assert only(run(design, "mode bmc\nmulticlock on", READ + more))["status"] == status


def test_a_gated_clock_is_followed_at_twice_the_depth(run):
    gated = "wire g = clk & go; reg [3:0] m = 0; always @(posedge g) m <= m + 1;"
    task = only(run(COUNTER.format(f"{gated} always @* cover (m == 3);"), "mode cover\ndepth 4"))
    assert task["status"] == "PASS"
    assert "a cycle takes two steps, so the depth is 8" in task["warnings"]


def test_an_incomplete_event_list_is_read_as_yosys_reads_it(run):
    task = only(
        run(COUNTER.format("reg y; always @(go) y = go & other; always @* assert (y <= other);"))
    )
    assert (task["status"], task["frontend"]) == ("PASS", "slang")
    assert "without 'other'" in task["warnings"][0]


def test_a_wide_index_wraps_only_in_a_condition(run):
    memory = "reg [3:0] m [0:3]; initial for (int i = 0; i < 4; i++) m[i] = 0;"
    decided = COUNTER.format(f"{memory} always @* if (m[n] != 0) assert (0);")
    task = only(run(decided))
    assert (task["status"], "wraps" in task["warnings"][0]) == ("PASS", True)
    assert only(run(decided, script="read -formal top.sv; prep -memx"))["status"] == "FAIL"
    assert only(run(COUNTER.format(f"{memory} always @* assert (m[n] == 0);")))["status"] == "FAIL"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("more", "status"),
    [("chformal -assert -remove", "PASS"), ("chformal -assert -skip 1", "FAIL"), ("oops", "ERROR")],
)
def test_any_other_script_goes_to_yosys(run, more, status):
    task = only(run(COUNTER.format("always @* assert (n != 3);"), script=f"{READ}\n{more}"))
    assert task["status"] == status
    if status == "ERROR":
        assert "No such command: oops" in task["reason"]
    else:
        assert f"job.sby:8: only Yosys can run '{more}'" in task["warnings"][0]
    assert [each["source"] for each in task["properties"]] == ["job.sby:13"] * (status == "FAIL")


@pytest.mark.slow
def test_yosys_is_not_left_to_drop_a_bind(run):
    design = COUNTER.format("") + "module c; always @* assert (0); endmodule\nbind top c c();"
    assert only(run(design))["status"] == "FAIL"
    task = only(run(design, script=THROUGH_YOSYS))
    assert (task["status"], "'bind'" in task["reason"]) == ("ERROR", True)


@pytest.mark.parametrize(
    "script", [READ, pytest.param(THROUGH_YOSYS, marks=pytest.mark.slow)], ids=["slang", "yosys"]
)
def test_files_are_found_and_named_as_the_users_own(cli, tmp_path, monkeypatch, script):
    formal = tmp_path / "my project" / "formal"
    (formal.parent / "include").mkdir(parents=True)
    (formal / "headers").mkdir(parents=True)
    (formal.parent / "include" / "limit.vh").write_text("`define LIMIT 3\n")
    (formal / "headers" / "check.vh").write_text("\nalways @* assert (n != `LIMIT);\n")
    includes = '\n`include "limit.vh"\n`include "inc/check.vh"\n'
    (formal.parent / "rtl.sv").write_text(COUNTER.format(includes))
    (formal / "job.sby").write_text(
        f"[options]\nmode bmc\n[script]\nread -incdir ../../../include\n{script}\n"
        "[files]\ntop.sv ../rtl.sv\ninc headers\n"
    )
    before = sorted(tmp_path.rglob("*"))
    for home, source in ((formal, "headers"), (tmp_path, "my project/formal/headers")):
        monkeypatch.chdir(home)
        [found] = only(cli("run", os.path.relpath(formal / "job.sby"), "--json"))["properties"]
        assert (found["verdict"], found["source"]) == ("violated", f"{source}/check.vh:2")
    assert sorted(tmp_path.rglob("*")) == before


def test_an_error_in_the_design_has_the_jobs_line(run):
    task = only(run(COUNTER.format("always @* assert (nowhere);")))
    assert task["reason"].startswith("job.sby:12: ")


def test_options_that_are_not_honoured_are_named(run):
    outcome = run(COUNTER.format("always @* assert (1);"), "mode bmc\nappend 3")
    assert "job.sby:3: the option append is not honoured" in outcome.err


def test_options_that_mode_live_has_no_use_for_are_named(run):
    outcome = run(COUNTER.format(""), "mode live\nskip 3")
    assert "job.sby:3: the option skip is not honoured in mode live" in outcome.err


@pytest.mark.slow
def test_yosys_names_the_liveness_that_it_leaves_out(run):
    statements = "always @(posedge clk) assert property (s_eventually go);"
    task = only(run(COUNTER.format(statements), script=THROUGH_YOSYS))
    assert task["status"] == "PASS"
    assert any("only mode live" in warning for warning in task["warnings"])


def test_table_junit_and_evidence(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    options = "mode prove\nknown: expect fail"
    script = f"{READ}\ngood: chparam -set LIMIT 15 top"
    design = COUNTER.format("always @* low: assert (n <= LIMIT);")
    (tmp_path / "job.sby").write_text(
        job_text(design, options, script, "[tasks]\ngood\nknown\na/b\n")
    )
    code, out, _ = cli("run", "job.sby", "-o", "out", "--junit", "out.xml")
    assert code == 1
    assert [line.split()[:4] for line in out.splitlines() if " prove " in line] == [
        ["good", "prove", "PASS", "PASS"],
        ["known", "prove", "FAIL", "FAIL"],
        ["a/b", "prove", "FAIL", "PASS"],
    ]
    assert "low at job.sby:18 fails in frame 10" in out
    suites = ElementTree.parse("out.xml").iter("testsuite")
    assert [(each.get("tests"), each.get("failures")) for each in suites] == [
        ("2", "0"),
        ("2", "0"),
        ("2", "2"),
    ]
    assert cli("certify", "out/good/model.btor2", "out/good/b0.cert.btor2").code == 0
    assert cli("replay", "out/a%2Fb/model.btor2", "out/a%2Fb/b0.wit").code == 0
    assert "out/known/src/top.sv" in (tmp_path / "out/known/b0_tb.sv").read_text()


@pytest.mark.slow
def test_tasks_run_without_fork(cli, tmp_path):
    (job := tmp_path / "job.sby").write_text(job_text(COUNTER.format("always @* assert (n != 3);")))
    assert only(cli("run", job, "--json", fork=False))["status"] == "FAIL"


def test_ctrl_c_keeps_what_is_known(tmp_path):
    design = HARD.replace("always", "`ifdef HARD always").replace("endmodule", "`endif endmodule")
    script = f"hard: read -define HARD\n{READ}"
    (tmp_path / "job.sby").write_text(
        job_text(design, "mode bmc", script, "[tasks]\neasy\nhard\nlast\n")
    )
    command = [*COMMAND, "run", "job.sby", "--jobs", "1", "-o", "out"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as child:
        while not (tmp_path / "out" / "easy").exists() or not psutil.Process(child.pid).children():
            assert child.poll() is None
            time.sleep(0.05)
        child.send_signal(signal.SIGINT)
        rows = [line.split()[:3] for line in child.stdout if " bmc " in line]
    assert child.returncode == 3
    assert rows == [["easy", "bmc", "PASS"], ["hard", "bmc", "UNKNOWN"], ["last", "bmc", "UNKNOWN"]]
