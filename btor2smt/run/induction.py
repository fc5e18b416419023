"""The worker that says where induction fails, in the design's names."""

from collections.abc import Iterator
from functools import partial

from btor2smt.engines.failed_steps import failed_steps
from btor2smt.formats.registers import outlets
from btor2smt.formats.signals import is_made_up, word_suffix
from btor2smt.model.builder import Builder
from btor2smt.model.errors import UnsupportedError
from btor2smt.model.explanations import Induction, Waveform
from btor2smt.model.graph import memory_widths
from btor2smt.model.model import Model, Port, Statement
from btor2smt.model.ops import VARIABLES, Op
from btor2smt.model.trace import Choices, Frame
from btor2smt.model.values import ArrayValue
from btor2smt.run.channel import Channel
from btor2smt.run.messages import Explained
from btor2smt.sim.justification import justification
from btor2smt.sim.simulator import Simulator, Values
from btor2smt.solving.paths import open_paths
from btor2smt.transforms.constants import constant_states, pinned_inputs


def work(
    channel: Channel, problem: Model, original: Model, stuck: list[str], proved: list[str]
) -> None:
    """On the unreduced model, whose every register has its name."""
    builder = Builder.extending(problem)
    # A register that never changes is no news to the engines, and would only mislead.
    changed = [
        builder.op(Op.NEQ, state, builder.const(problem.nodes[state].width, value))
        for state, value in constant_states(problem, pinned_inputs(problem)).items()
    ]
    model, reader = builder.build(), _Reader(problem, original)
    lines = [[problem.bad_by_id[key] for key in keys] for keys in (stuck, proved)]

    def explain_with(solver: str) -> None:
        unroll = partial(open_paths, solver=solver)
        for bad, choices in failed_steps(model, unroll, lines[0], lines[1], changed):
            if induction := reader.read(bad, choices):
                channel.send(Explained(bad.id, induction))

    try:
        explain_with("sat")
    except UnsupportedError:
        explain_with("z3")


class _Reader:
    def __init__(self, problem: Model, original: Model) -> None:
        self._simulator, self._model = Simulator(problem), original
        self._ports: dict[int, list[Port]] = {}
        for port in original.input_ports + original.state_ports + original.signal_ports:
            self._ports.setdefault(original.aliased(port.node), []).append(port)
        for state, outlet in outlets(original).items():
            self._ports[state] += [outlet.port] * (outlet.port not in self._ports[state])

    def read(self, bad: Statement, choices: Choices) -> Induction | None:
        """None unless the simulator agrees that these are legal steps to a first failure."""
        simulator, model = self._simulator, self._model
        run = [simulator.evaluate(choices[0])]
        for free in choices[1:]:
            run.append(simulator.advance(run[-1], free))
        is_legal = all(values[line.node] for values in run for line in model.constraints)
        if not is_legal or [values[bad.node] for values in run] != [0] * (len(run) - 1) + [1]:
            return None
        causes = justification(model, run, bad.node)
        rows = dict.fromkeys(row for row, _ in causes)
        addresses: dict[object, set[object]] = {}  # that are read, by the memory's sort
        for row, frame in causes:
            if (node := model.nodes[row]).op is Op.READ:
                array, index = node.args
                addresses.setdefault(model.nodes[array].sort, set()).add(run[frame][index])

        def waveforms(op: Op) -> tuple[Waveform, ...]:
            ports = [*{self._port(row, bad): 0 for row in rows if model.nodes[row].op is op}]
            shown = [port for port in ports if not is_made_up(model, port)]
            shown = shown or (ports if op is Op.STATE or not model.design else [])
            return tuple(each for port in shown for each in self._words(port, run, addresses))

        frames = tuple(
            Frame(*(tuple(values[n] for n in nodes) for nodes in (model.states, model.inputs)))
            for values in run
        )
        nodes = frozenset(
            port.node
            for row in rows
            for port in self._ports.get(row, ())
            if model.nodes[row].op in VARIABLES or not is_made_up(model, port)
        )
        return Induction(frames, waveforms(Op.STATE), waveforms(Op.INPUT), nodes)

    def _port(self, row: int, bad: Statement) -> Port:
        """Of a register's many names, a designer's; then the one in the property's instance."""
        scope = (bad.name or "").rpartition(".")[0]

        def rank(port: Port) -> tuple[bool, bool]:
            return is_made_up(self._model, port), port.name.rpartition(".")[0] != scope

        return min(self._ports[row], key=rank)

    def _words(
        self, port: Port, run: list[Values], addresses: dict[object, set[object]]
    ) -> Iterator[Waveform]:
        name, held = port.name, [values[port.node] for values in run]
        if len(self._model.nodes_by_name.get(name, ())) > 1:
            name += f"#{self._model.ids[port.node]}"
        if isinstance(port.sort, int):
            yield Waveform(name, port.sort, tuple(held))  # type: ignore[arg-type]
        elif widths := memory_widths(port.sort):
            design = self._model.design
            array = design.declarations.get(port.name) if design else None
            for address in sorted(addresses.get(port.sort, ())):  # type: ignore[type-var]
                assert isinstance(address, int)
                suffix = word_suffix(array, address) if array and array.unpacked else f"[{address}]"
                words = tuple(each[address] for each in held if isinstance(each, ArrayValue))
                if suffix:
                    yield Waveform(name + suffix, widths[1], words)  # type: ignore[arg-type]
