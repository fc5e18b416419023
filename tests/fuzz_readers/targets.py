"""For each reader, sound files to start from, and what the commands do with one that is read."""

import json
import tempfile
from collections.abc import Callable
from contextlib import closing, suppress
from functools import cache, partial
from random import Random
from typing import NamedTuple
from xml.etree import ElementTree

import btor2smt
from btor2smt import Certificate, InputError, Limits, Trace
from btor2smt.batch.results import ResultsFile
from btor2smt.bits.aiger import format_aiger
from btor2smt.exports.systems import aiger_bytes
from btor2smt.exports.witness_circuits import ForCertifaiger
from btor2smt.formats.aiger_witness import format_aiger_witness
from btor2smt.formats.btor2_writer import format_model
from btor2smt.formats.certificate import format_certificate, parse_certificate
from btor2smt.formats.json_trace import format_json_trace, parse_json_trace
from btor2smt.formats.junit import junit_pieces
from btor2smt.formats.stimulus import parse_choices
from btor2smt.formats.traces import parse_traces
from btor2smt.formats.witness import expressible, format_witness, parse_witnesses
from btor2smt.model.errors import UnsupportedError
from btor2smt.run.certification import require_checkable, second_opinion
from btor2smt.sat.dimacs import parse_cnf
from btor2smt.sim.simulator import Simulator
from btor2smt.sim.stimulus import random_run
from tests.support.cases import CONFORMANCE, COUNTER, DATA, DESIGNS
from tests.support.exhaustive import shortest_violations
from tests.support.generate import tiny_model
from tests.support.inline import run_engine, worker
from tests.support.random_aiger import random_circuit
from tests.test_exports import cadical_reply, z3_reply

FILE = "<fuzzed>"

_SMALL = Limits(max_gates=5000, max_unrolled=10_000)  # the work that follows a reading
_ARRAYS = """(store (store ((as const (Array (_ BitVec 2) (_ BitVec 2))) #b00) #b01 #b10) #b11 #b01)
(let ((a!1 (store ((as const (Array (_ BitVec 2) (_ BitVec 2))) (_ bv1 2)) #b01 #b10))) a!1)
(lambda ((x!1 (_ BitVec 2))) (ite (= x!1 #b01) #b10 (ite (= #b10 x!1) #b11 #b00)))
@fun_1""".splitlines()
_YICES_TABLE = """(function @fun_1
 (type (-> (_ BitVec 2) (_ BitVec 2)))
 (= (@fun_1 #b01) #b10)
 (default #b00))"""
_MEMORY = """1 sort bitvec 1
2 sort bitvec 2
3 sort array 2 2
4 state 3
5 input 2
6 read 2 4 5
7 redor 1 6
8 bad 7
"""


class Sample(NamedTuple):
    data: bytes
    use: Callable[[bytes], object]


def _sample(text, use, *arguments):
    return Sample(text if isinstance(text, bytes) else text.encode(), partial(use, *arguments))


@cache
def _runs():
    """Models, each with a run of it: violating ones, and random ones for odd sorts."""
    runs = []
    for model in [btor2smt.load(COUNTER), *map(tiny_model, range(12))]:
        if trace := run_engine(model, worker("bmc", "sat"), 10)[1].get("b0"):
            runs.append((model, trace))
    for path in [*sorted(CONFORMANCE.glob("array_*")), *sorted(CONFORMANCE.glob("const_*"))]:
        simulator = Simulator(model := btor2smt.load(path))
        frames = tuple(map(simulator.frame, random_run(simulator, 2, seed=0)))
        runs.append((model, Trace(frames, "b0")))
    for path in sorted((CONFORMANCE / "liveness").glob("*.btor2")):
        model = btor2smt.load(path)
        if lasso := _lasso(model):
            runs.append((model, lasso))
    return runs


def _lasso(model):
    simulator = Simulator(model)
    for seed in range(40):
        frames = tuple(map(simulator.frame, random_run(simulator, 1 + seed % 6, seed)))
        if found := btor2smt.replay(model, Trace(frames, "j0")):
            return Trace(frames, "j0", found.loop_start)
    return None


def _use_model(data):
    model = btor2smt.parse(data, FILE)
    if sum(node.sort for node in model.nodes if isinstance(node.sort, int)) < 100_000:
        written = format_model(model)
        assert len(btor2smt.parse(written).nodes) == len(model.nodes)
        list(random_run(Simulator(model), 1 - bool(model.constraints), seed=0))


def btor2():
    paths = [COUNTER, DESIGNS / "skid_bug.btor2", *sorted(CONFORMANCE.rglob("*.btor2"))]
    return [_sample(path.read_bytes(), _use_model) for path in paths if path.stat().st_size < 5000]


def _use_witness(model, data):
    for each in parse_witnesses(model, data, FILE):
        btor2smt.replay(model, each)


def witness():
    return [
        _sample(format_witness(model, trace), _use_witness, model)
        for model, trace in _runs()
        if expressible(model)
    ]


def _use_json(model, data):
    btor2smt.replay(model, parse_json_trace(model, data, FILE))


def json_trace():
    return [_sample(format_json_trace(model, trace), _use_json, model) for model, trace in _runs()]


def _use_stimulus(model, data):
    list(Simulator(model).run(parse_choices(model, data, FILE)))


def stimulus():
    samples = []
    for model, trace in _runs():
        words = [port.name for port in model.input_ports if isinstance(port.sort, int)]
        by_name = [dict.fromkeys(words, 1), {}, dict.fromkeys(words, "0")]
        texts = [json.dumps(by_name, indent=1), format_json_trace(model, trace)]
        if expressible(model):
            texts.append(format_witness(model, trace).split("\n", 2)[2])
        samples += [_sample(text, _use_stimulus, model) for text in texts]
    return samples


def _decode(model, query, answer):
    """`decode` names its files itself."""
    try:
        result = btor2smt.decode(model, query, answer)
    except InputError as error:
        if error.file == "<answer>" and isinstance(answer, bytes):
            raise InputError(error.message, FILE, error.line) from error
        if error.file == "<query>" and isinstance(query, bytes):
            raise InputError(error.message, FILE, error.line) from error
        if not error.file:
            raise
    else:
        assert not result.trace or btor2smt.replay(model, result.trace)


def _use_query(model, answer, data):
    _decode(model, data, answer)


def _use_cnf(data):
    cnf = parse_cnf(data, FILE)
    assert all(0 < abs(literal) <= cnf.variables for clause in cnf.clauses for literal in clause)


def _solved(write, solve):
    for model in [btor2smt.load(COUNTER), btor2smt.parse(_MEMORY), *map(tiny_model, range(10))]:
        query = write(model, 1)
        yield model, query, solve(query)


def _solved_in_clauses():
    return _solved(lambda model, bound: btor2smt.cnf_query(model, bound).dimacs(), cadical_reply)


def dimacs():
    plain = [b"c three\np cnf 3 2\n1 -2 0\n2 3\n-1 0\n", b"p cnf 2 2\n1 2 0 0\n%\n0\n"]
    return [_sample(text, _use_cnf) for text in plain * 4] + [
        _sample(query, _use_query, model, answer)
        for model, query, answer in _solved_in_clauses()
        if len(query) < 6000
    ]


def replies():
    solved = [*_solved(btor2smt.smt2_query, z3_reply), *_solved_in_clauses()]
    samples = [_sample(answer, _decode, model, query) for model, query, answer in solved]
    model, query, _ = solved[1]
    for array in _ARRAYS:
        values = f"sat\n((n4@0 {array})\n(n5@0 #b01) (n4@1 {array}) (n5@1 #b00))\n{_YICES_TABLE}"
        definitions = "".join(
            f"(define-fun |n4@{n}| () A {array})\n(define-fun n5@{n} () (_ BitVec 2) (_ bv1 2))\n"
            for n in (0, 1)
        )
        for text in (values, f"success\nsat\n(model {definitions})\n{_YICES_TABLE}") * 2:
            samples.append(_sample(text, _decode, model, query))
    return samples


def _use_certificate(model, violated, data):
    certificate = parse_certificate(data, FILE, Limits(max_nodes=20_000))
    with suppress(InputError, UnsupportedError):
        require_checkable(certificate, _SMALL)
        valid = second_opinion(model, certificate, "sat").valid
        assert not (valid and certificate.property_id in violated), "a false property is certified"


def certificates():
    """Half of them are offered for a property that is false, where none may ever be valid."""
    samples = []
    for model in [btor2smt.load(COUNTER), *(tiny_model(seed, 2) for seed in range(16))]:
        violated = {key for key, depth in shortest_violations(model).items() if depth is not None}
        found = run_engine(model, worker("kind", "sat", simple_path=True), 6)[1].values()
        proofs = [each[0] for each in found if not isinstance(each, Trace)]
        proofs += [Certificate(model, key, 2, simple_path=True) for key in sorted(violated)[:1]]
        samples += [
            _sample(format_certificate(proof), _use_certificate, model, violated)
            for proof in proofs
        ]
    return samples


@cache
def _circuits():
    return [btor2smt.parse(random_circuit(seed).text(Random(seed))) for seed in range(40)]


def _use_aiger(data):
    model = btor2smt.parse(data, FILE, Limits(max_nodes=20_000))
    if model.from_aiger:
        again = btor2smt.parse(format_aiger(model, binary=True))
        assert (len(again.inputs), len(again.states)) == (len(model.inputs), len(model.states))
        assert [prop.id for prop in again.properties] == [prop.id for prop in model.properties]
        list(random_run(Simulator(model), 1 - bool(model.constraints), seed=0))


def aiger():
    paths = [COUNTER, DESIGNS / "skid_bug.btor2", *sorted(CONFORMANCE.glob("liveness/*.btor2"))]
    models = [*map(btor2smt.load, paths), *_circuits()]
    texts = [aiger_bytes(model, binary, Limits()) for model in models for binary in (False, True)]
    texts += [random_circuit(seed).text(Random(seed)) for seed in range(20)]
    return [_sample(text, _use_aiger) for text in texts if len(text) < 5000]


def _use_aiger_witness(model, data):
    for each in parse_traces(model, data, FILE):
        btor2smt.replay(model, each)


def aiger_witness():
    return [
        _sample(format_aiger_witness(trace), _use_aiger_witness, model)
        for model in _circuits()
        for trace in run_engine(model, worker("bmc", "sat"), 6)[1].values()
    ]


def aiger_certificates():
    """As `certificates`: a false property is offered the model itself as its proof."""
    samples = []
    for model in _circuits():
        violated = {key for key, depth in shortest_violations(model).items() if depth is not None}
        found = run_engine(model, worker("kind", "sat"), 4)[1].values()
        for binary in (False, True):
            writer = ForCertifaiger(model, Limits(), binary)
            texts = [writer.witness(each[0]) for each in found if not isinstance(each, Trace)]
            texts += [
                writer.cut(key) + f"WITNESS {key}\nMAPPING 1\n2 2\n".encode()
                for key in sorted(violated)
            ]
            samples += [_sample(text, _use_certificate, model, violated) for text in texts]
    return samples


def _use_results(data):
    with tempfile.NamedTemporaryFile() as file, closing(ResultsFile(file.name)) as results:
        results.append(data)
        try:
            found = list(results.recover(bool))
        except InputError as error:
            assert file.read() == data, "a refused file is changed"
            raise InputError(error.message, FILE, error.line) from error
        assert [offset for offset, _ in results.recover(bool)] == [offset for offset, _ in found]
    ElementTree.fromstring(b"".join(junit_pieces((each.result, each.error) for _, each in found)))


def results():
    return [_sample((DATA / "stored" / "v1" / "results.jsonl").read_bytes(), _use_results)]


READERS = {
    reader.__name__: reader
    for reader in (
        btor2,
        witness,
        json_trace,
        dimacs,
        replies,
        certificates,
        stimulus,
        results,
        aiger,
        aiger_witness,
        aiger_certificates,
    )
}
