"""Reading designs as users do: files, options, names and refusals."""

import os
import signal
from pathlib import Path

import pytest

import btor2smt
from btor2smt.verilog.request import Request
from btor2smt.verilog.slang import reader
from tests.support.cases import COUNTER, DATA, DESIGNS, table

SOURCES = sorted(path.stem for path in DESIGNS.glob("*.sv"))
CHECKED = "always @* assert (q == r);"


def module(body, ports="input clk, input other, input [3:0] d"):
    return f"module m({ports});\n  reg [3:0] q = 0, r = 0;\n  {body}\nendmodule\n"


def write(folder, **files):
    for name, text in files.items():
        path = folder / name.replace("__", "/").replace("_dot_", ".")
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)


def frames(outcome):
    return {prop["name"]: prop["frame"] for prop in outcome.json["properties"]}


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def lowered(here):
    def lower(text, **settings):
        write(here, m_dot_sv=text)
        return reader.lower(Request(["m.sv"], **settings))

    return lower


@pytest.mark.parametrize("variant", ["bug", pytest.param("ok", marks=pytest.mark.slow)])
@pytest.mark.parametrize("top", SOURCES)
def test_design_has_the_released_ids_labels_and_depths(top, variant):
    rows = [row for row in table(DESIGNS) if row["file"] == f"{top}_{variant}.btor2"]
    depths = [int(row["depth"]) if row["verdict"] == "sat" else None for row in rows]
    defines = {"BUG": "1"} if variant == "bug" else {}
    model = reader.lower(Request([str(DESIGNS / f"{top}.sv")], top, defines))
    result = btor2smt.check(model, max(depth or 4 for depth in depths), solver="sat")
    unlabelled = "._witness_.check_assert_skid_sv_35_13"
    assert [(p.name, p.frame and p.depth) for p in result.properties] == [
        (row["name"].replace(unlabelled, "@skid.sv:35"), depth)
        for row, depth in zip(rows, depths, strict=True)
    ]


def test_clocked_assertion_is_shown_at_its_frame_and_keeps_its_depth(cli, here):
    body = "always @(posedge clk) begin q <= q + 1; a: assert (q < 3); end"
    write(here, m_dot_sv=module(f"{body}\nalways @* b: assert (q < 3);"))
    outcome = cli("check", "m.sv", "-k", 3)
    assert outcome.code == 1
    assert f"a at m.sv:3 fails in frame 3\n  3 | {body}" in outcome.out
    results = cli("check", "m.sv", "--json").json["properties"]
    assert [(result["frame"], result["depth"]) for result in results] == [(3, 4), (3, 3)]


def test_files_anywhere_with_includes_macros_and_parameters(cli, tmp_path):
    home, headers = tmp_path / "my rtl; $(x) 'é' *", tmp_path / 'head "ers"'
    home.mkdir()
    headers.mkdir()
    (headers / "step.svh").write_text("`define STEP (`ONE + 1)\n")
    (home / "beside.svh").write_text('`include "step.svh"\n')
    (home / "the part.v").write_bytes(
        b'// \xe9\n`include "beside.svh"\nmodule part(input clk, output reg [3:0] q = 0);\n'
        b"always @(posedge clk) q <= q + `STEP;\nendmodule\n"
    )
    top = "module m #(parameter END = 2)(input clk);\nwire [3:0] q;\npart p(clk, q);\n"
    top += "always @* a_end: assert (q != END);\nendmodule\n"
    (home / "top.sv").write_bytes(top.replace("\n", "\r\n").encode("utf-8-sig"))
    options = ["-I", headers, "-D", "ONE", "-P", "END=6", "--json"]
    [result] = cli("check", home / "top.sv", home / "the part.v", *options).json["properties"]
    assert (result["name"], result["depth"]) == ("a_end", 3)
    assert result["source"] == f"{home / 'top.sv'}:4"


PROJECT = {
    "rtl__top_dot_sv": '`include "width.svh"\nmodule top(input clk);\n  wire [`W-1:0] q;\n'
    "  counter c(clk, q);\n  always @* limit: assert (q != `LIMIT);\nendmodule\n",
    "inc__width_dot_svh": "`define W 4\n",
    "lib__counter_dot_sv": "module counter(input clk, output reg [`W-1:0] q = 0);\n"
    "  always @(posedge clk) q <= q + steps::STEP;\nendmodule\nmodule unused; endmodule\n",
    "lib__steps_dot_sv": "package steps; localparam STEP = 2; endpackage\n",
    "lib__broken_dot_sv": "not Verilog",
}


class TestFileLists:
    @pytest.mark.parametrize(
        "text",
        [
            "rtl/top.sv +incdir+inc -y lib +define+LIMIT=6",
            "\ufeff// all\r\n# of it\r\n/* a\r\nb */ +libext+.v+.sv\r\n-Iinc -DLIMIT=6 \\\r\n"
            '-y "$HERE/lib"\r\nrtl\\top.sv\r\n-sv -top top',
            "-F rtl/inner.f\n-v lib/counter.sv -v lib/steps.sv +define+OTHER+LIMIT=6+",
        ],
        ids=["plain", "as saved on Windows", "nested"],
    )
    def test_list_gives_the_design(self, cli, here, monkeypatch, text):
        monkeypatch.setenv("HERE", str(here))
        write(here, **PROJECT, all_dot_f=text, rtl__inner_dot_f="top.sv +incdir+../inc")
        assert frames(cli("check", "-f", "all.f", "--json")) == {"limit": 3}

    @pytest.mark.parametrize(
        ("text", "words"),
        [
            ("\nabsent.sv", "all.f:2: found no file 'absent.sv'"),
            ("\n\n-gui", "all.f:3: found '-gui'"),
            ("$NOT_SET/a.sv", "all.f:1: found $NOT_SET"),
            ("-f all.f", "all.f:1: found 'all.f' within itself"),
            ("-y", "all.f:1: found -y at the end"),
        ],
    )
    def test_fault_is_named(self, cli, here, text, words):
        write(here, all_dot_f=text)
        outcome = cli("check", "-f", "all.f")
        assert (outcome.code, outcome.err[: len(words)]) == (2, words)


def test_library_folder_supplies_only_what_is_missing(cli, here):
    write(here, **PROJECT)
    outcome = cli("check", "rtl/top.sv", "-y", "lib", "-I", "inc", "-D", "LIMIT=4", "--json")
    assert frames(outcome) == {"limit": 2}


DOUBLER = """
module doubler(input [3:0] in, output [3:0] out);
  assign out = in << 1;
  always @* within_it: assert (!out[0]);
endmodule
module top(input [3:0] a);
  wire [3:0] b;
  doubler u(a, b);
  always @* even: assert (!b[0]);
endmodule
"""


@pytest.mark.parametrize(
    ("options", "expected", "cuts"),
    [
        ([], {"even": None, "u.within_it": None}, None),
        (["--cut", "b"], {"even": 0, "u.within_it": None}, ["b"]),
        (["--cut", "u.out"], {"even": 0, "u.within_it": 0}, ["u.out"]),
        (["--blackbox", "doubler"], {"even": 0}, ["u"]),
    ],
)
def test_cut_frees_a_signal_and_is_reported(cli, here, options, expected, cuts):
    write(here, m_dot_sv=DOUBLER)
    outcome = cli("check", "m.sv", *options, "--json")
    assert (frames(outcome), outcome.json.get("cuts")) == (expected, cuts)
    assert ("found with the cut" in cli("check", "m.sv", *options).out) == bool(cuts)


@pytest.mark.parametrize(("cycles", "expected"), [(1, 1), (2, 4)])
def test_reset_lasts_its_cycles_and_nothing_is_judged_in_them(cli, here, cycles, expected):
    body = "reg [3:0] a, b; always @(posedge clk) begin a <= other ? 0 : a + 1; b <= a; end"
    write(here, m_dot_sv=module(f"{body} always @* low: assert (b < 1);"))
    outcome = cli("check", "m.sv", "--reset", "other", "--reset-cycles", cycles, "--json")
    assert frames(outcome) == {"low": expected}


def test_reset_under_global_time_waits_for_every_clock(cli, here):
    body = "reg a, b; always @(posedge clk) if (d[0]) a <= 0;"
    body += "always @(negedge other) if (d[0]) b <= 0;"
    write(here, m_dot_sv=module(f"{body} always @* begin x: assert (!a && !b); y: assert (a); end"))
    assert frames(cli("check", "m.sv", "--reset", "d[0]", "--json")) == {"x": None, "y": 1}


def test_names_have_their_scopes_and_a_label_alone_finds_them(lowered):
    body = """if (1) begin : named always @* a: assert (d); end
        if (1) always @* begin : block b: assert (d); end
        always @* begin : one c: assert (d); end
        always @* begin : two c: assert (d); assert (d); end
        always @* if (0) off: assert (d);
        always @* for (int k = 0; k < 2; k++) each: assert (d[k]);"""
    model = lowered(module(body))
    assert [p.name for p in model.bads] == ["m.sv:6", "named.a", "b", "one.c", "two.c", "each"]
    assert [p.name for p in model.select(["a", "c"])] == ["named.a", "one.c", "two.c"]
    assert btor2smt.check(model, 0, properties="a")["a"].name == "named.a"


def test_memories_stay_arrays_and_words_stay_narrow():
    model = reader.lower(Request([str(DATA.parents[1] / "examples" / "queue.sv")]))
    assert model.nodes[model.find("slots")].sort == btor2smt.ArraySort(2, 8)
    assert max(node.sort for node in model.nodes if isinstance(node.sort, int)) == 8


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (
            "always @(posedge clk) q <= d; always @(posedge other) r <= d;",
            "posedge clk, posedge other",
        ),
        ("always @(edge clk) q <= d;", "negedge clk, posedge clk"),
        ("wire g = clk & other; always @(posedge g) q <= d;", "the derived clock posedge g"),
        ("always @(posedge clk) q <= d; always @* assert (q || clk);", "'clk' read as data"),
        (
            "wire n = !clk, out = clk; always @(negedge n) q <= d; always @(posedge clk) r <= d;",
            None,
        ),
    ],
)
def test_report_says_why_a_frame_is_no_cycle(lowered, body, reason):
    design = lowered(module(body)).design
    assert design.global_time == bool(reason)
    assert [reason in warning for warning in design.warnings] == [True] * bool(reason)


LOADED = module('reg [7:0] rom[2:5]; initial $readmemh("rom.hex", rom{});')


@pytest.mark.parametrize(
    ("text", "bounds", "words"),
    [
        ("a b\r\n// c\r\n0_C /* d */ 0d", "", [10, 11, 12, 13]),
        ("\ufeff@5 1 @2 2 3 4", "", [2, 3, 4, 1]),
        ("1 2 3 4", ", 5, 2", [4, 3, 2, 1]),
    ],
)
def test_memory_file_is_loaded(lowered, here, text, bounds, words):
    write(here, rom_dot_hex=text)
    model = lowered(LOADED.format(bounds))
    claims = [f"rom[{address}] == {word}" for address, word in enumerate(words, 2)]
    result = btor2smt.check(btor2smt.extend(model, assertions=" && ".join(claims)), 1)
    assert result.properties[0].verdict == "bounded_safe"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("1\n0x2", "hexadecimal"),
        ("\n1ff", "8 bits"),
        ("1\n@6", "2 to 5"),
        ("\n1,", "hex"),
    ],
)
def test_fault_in_a_memory_file_has_its_line(lowered, here, text, words):
    write(here, rom_dot_hex=text)
    with pytest.raises(btor2smt.InputError, match=f"^rom.hex:2: .*({words})"):
        lowered(LOADED.format(""))


REFUSED = {
    "expected expression": "always @(posedge clk) q <= ;",
    "unknown module 'absent'": "absent part(clk);",
    "undeclared identifier 'e'": "always @* assert (e);",
    "unknown system name": "always @* q = $absent(d);",
    r"\$random": "always @(posedge clk) q <= $random;",
    r"\$finish": "always @(posedge clk) if (other) $finish;",
    r"\$assertoff": "initial $assertoff;",
    "conflicting drivers of 'q'": "always @(posedge clk) q <= d; always @(posedge clk) q <= 0;",
    "conflicting drivers of 'w'": "wire w = other; assign w = d[0];",
    "an input of the top": "assign d = 1;",
    "declared free": "(* anyseq *) wire w = other;",
    "logic loop through 'w'": "wire [1:0] w = {w[0], !w[1]};",
    "logic loop through 'v'": "wire v = other ? !v : 0;",
    "'r' read before it is assigned": "always @* begin q = r; r = d; end",
    "'last' read before": "function f(); reg last; f = last; last = d; endfunction wire w = f();",
    "without 'd'": "always @(d[0]) q = d;",
    r"arguments of \$display": "function f(); q++; endfunction initial $display(f());",
    "inside a black box": "(* blackbox *) module b; reg x; endmodule b u(); wire w = u.x;",
    "without 'other'": "always @(d) q = d + other;",
    "very signal": "wire n = !other; always @(posedge clk, negedge other) if (n) q <= 0;",
    "delay that orders": "always @(posedge clk) #1 q = d;",
    "event that orders": "always @(posedge clk) begin q <= d; @(posedge clk) q <= 0; end",
    "no event control": "always q = d;",
    "fork": "always @(posedge clk) fork q <= d; join",
    "'procedural assign'": "always @(posedge clk) force q = d;",
    "type 'real'": "real x; always @(posedge clk) x <= x + 1;",
    "type '.*c'": "class c; endclass c handle;",
    "primitive 'tran'": "wire a, b; tran (a, b);",
    "net alias": "wire a, b; alias a = b;",
    r"\$past with no clock": "always @* assert ($past(d));",
    "allconst": "(* allconst *) reg a;",
    "z stored in 'z'": "reg z; always @(posedge clk) z <= 'z; wire w = z; assign w = other;",
    r"ending in \[n:0]": "wire signed [1:0][8:1] k = d; wire w = k[0][1];",
    "--max-loop-rounds": "initial for (int k = 0; k < 2000000000; k++) q = k;",
    "never ends": "always @* for (r = 0; r < 16; r++) q = d;",
    "separate words": "wire [7:0] w[1 << 24];",
    "signals may keep going": "always @* begin r = d; while (r) r = r & (r - 1); end",
    "calls nested": "function automatic f(input x); f = f(x); endfunction wire w = f(other);",
    "--max-width": "wire [999999:0] w;",
}


@pytest.mark.parametrize("words", REFUSED)
def test_what_is_not_lowered_is_named_with_its_line(lowered, words):
    with pytest.raises(btor2smt.InputError, match=f"^m.sv:3: .*{words}"):
        lowered(module(REFUSED[words]))


def test_tree_of_instances_is_refused_before_it_is_built(lowered):
    text = "module t #(N = 40); if (N) begin t #(N - 1) a(), b(); end endmodule"
    with pytest.raises(btor2smt.InputError, match=r"over 500 instances.*--max-instances"):
        lowered(text, limits=btor2smt.Limits(max_instances=500))


def test_only_the_first_few_errors_are_shown(cli, here):
    write(here, m_dot_sv=module("\n".join(f"wire w{n} = absent{n};" for n in range(9))))
    outcome = cli("check", "m.sv")
    assert outcome.code == 2
    lines = outcome.err.splitlines()
    assert [line.partition(": ")[0] for line in lines] == [
        *(f"m.sv:{number}" for number in range(3, 8)),
        "and 4 more",
    ]


def abort(_):
    os.kill(os.getpid(), signal.SIGABRT)


def test_crash_inside_slang_is_an_error_message(cli, monkeypatch):
    monkeypatch.setattr(reader, "lower", abort)
    outcome = cli("check", DESIGNS / "fifo.sv")
    assert outcome.code == 2
    assert "fifo.sv: the front end failed: the worker crashed (Aborted)" in outcome.err


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--top", "fifi"], "no module 'fifi' for --top; the files have fifo"),
        (["--top", "fifo; shell"], "expected the plain name of a module"),
        (["-D", "A=1\n`include"], "expected one line"),
        (["-P", "N=1; shell"], "expected a number"),
        (["-P", "ABSENT=1"], "no parameter 'ABSENT' in 'fifo'"),
        (["-I", "absent"], "no such folder"),
        (["-y", "absent"], "no such folder"),
        (["--cut", "cuont"], "did you mean 'count'"),
        (["--blackbox", "absent"], "no instance of a declared module 'absent'"),
        (["--frontend", "other"], "expected slang or yosys"),
        (["--reset-cycles", "2"], "expected --reset"),
        ([DESIGNS / "arbiter.sv"], "several top modules (arbiter, fifo)"),
        ([COUNTER], "only .v and .sv files"),
    ],
)
def test_bad_option_is_named(cli, options, words):
    outcome = cli("check", DESIGNS / "fifo.sv", *options)
    assert outcome.code == 2
    assert words in outcome.err


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("logic once = other;", "'once' is initialised once"),
        ("assign ohter = d[0];", "'ohter' is implicitly declared"),
        ("always @(posedge clk) q <= #1 d;", "delays on assignments"),
        ('always @(posedge clk) if (d) $error("no");', "$error is no assertion"),
    ],
)
def test_doubtful_construct_draws_a_warning(lowered, body, words):
    [warning] = lowered(module(body)).design.warnings
    assert warning.startswith("m.sv:3: ")
    assert words in warning


def test_clock_made_by_a_register_draws_a_warning(lowered):
    divided = "reg c = 0; always @(posedge clk) c <= !c;"
    gated = "reg on; always_latch if (!clk) on = q[0]; wire c = clk & on;"
    found = [
        lowered(module(f"{maker} always @(posedge c) q <= d;")).design.warnings
        for maker in (divided, gated)
    ]
    assert [len(warnings) for warnings in found] == [2, 1]
    assert found[0][1].startswith("m.sv:3: a register makes this clock")


def test_design_with_no_assertion_is_no_pass(cli, here):
    write(here, m_dot_sv=module("always @(posedge clk) q <= d;"))
    outcome = cli("check", "m.sv")
    assert (outcome.code, "no assert statement" in outcome.err) == (2, True)


@pytest.mark.slow
def test_dialect_of_yosys_is_left_to_yosys(cli, here):
    write(here, m_dot_sv=module("wire [3:0] w; always @* w = d; always @* a: assert (w != 3);"))
    assert cli("check", "m.sv", "--frontend", "slang").code == 2
    outcome = cli("check", "m.sv", "--json")
    assert frames(outcome) == {"a": 0}
    assert "so Yosys has read the design" in outcome.json["warnings"][0]


def test_library_reads_in_a_process_of_its_own():
    model = btor2smt.load_verilog(Path(DESIGNS, "fifo.sv"), defines={"BUG": True}, cover=True)
    assert [goal.name for goal in model.properties] == ["c_full", "c_wrapped_and_drained"]


def test_encrypted_text_is_refused_and_not_skipped(lowered):
    envelope = ["begin_protected", "data_block\nabcd", "end_protected"]
    with pytest.raises(btor2smt.InputError, match="protected envelopes"):
        lowered(module("".join(f"\n`pragma protect {line}\n" for line in envelope)))


def test_signal_may_be_named_like_an_unnamed_node(lowered):
    wires = ", ".join(f"n{number} = d" for number in range(30))
    model = lowered(module(f"wire [3:0] {wires}, floating = 'x;"))
    assert {model.aliased(model.find(f"n{number}")) for number in range(30)} == {model.find("d")}


def test_each_element_of_an_array_of_interface_ports_has_its_own_name(cli, tmp_path):
    (design := tmp_path / "ports.sv").write_text("""
        interface link; logic v; endinterface
        module top(link up [2], link down [1:0][3:2]);
          always @* assert (!(up[0].v && !up[1].v && down[1][2].v && !down[0][3].v));
        endmodule
    """)
    for name, can_fail in (("up[0]", 1), ("up[1]", 0), ("down[1][2]", 1), ("down[0][3]", 0)):
        assert cli("check", design, "-k", 0, "--assume", f"{name}.v").code == can_fail


def test_a_timeout_while_a_design_is_read_is_undecided(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("btor2smt.verilog.slang.reader.lower", lambda _: signal.pause())
    (design := tmp_path / "top.sv").write_text("module top; endmodule")
    assert cli("prove", design, "--timeout", 0)[::2] == (3, "btor2smt: timeout\n")
