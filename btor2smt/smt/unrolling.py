"""A model's frames as pySMT terms, built only where a query looks."""

from itertools import islice

from btor2smt.model.model import Model, Node
from btor2smt.model.ops import Op
from btor2smt.model.sorts import ArraySort
from btor2smt.smt.memories import ReadsOverWrites
from btor2smt.smt.operators import lower
from btor2smt.smt.terms import BOOL, Term, Terms, is_constant

_ITE, _AND, _OR, _READ, _CONST = Op.ITE, Op.AND, Op.OR, Op.READ, Op.CONST


class TermUnrolling:
    """Terms hold only together with `equations`, which grows as they are made.

    With `name_states`, a state in a later frame is a symbol and an equation unless it is
    constant: Z3 is several times slower when states are replaced by their `next` terms.
    Unless `initialised`, frame 0 is any state at all.
    """

    def __init__(
        self,
        model: Model,
        initialised: bool = True,
        keep_arrays: bool = True,
        name_states: bool = True,
    ) -> None:
        self.model = model
        self.terms = Terms()
        self.equations: list[Term] = []
        self.symbols: dict[tuple[int, int], Term] = {}  # by frame and node
        self.free: dict[tuple[int, int], Term] = {}
        self.memories = None if keep_arrays else ReadsOverWrites(self.terms, self.equations)
        self._init = model.init if initialised else {}
        self._name_states = name_states
        self._frames: list[dict[int, Term]] = []
        self._constants: dict[Term, Term] = {}
        self._settled: dict[int, int] = {}  # for frames that may have grown, their size before

    def term(self, node: int, frame: int) -> Term:
        while len(self._frames) <= frame:
            self._frames.append({})
        work = [(frame, [node])]
        while work:
            number, stack = work[-1]
            earlier = self._lower(number, stack)
            if earlier is None:
                work.pop()
            else:
                work.append((number - 1, [earlier]))
        return self._frames[frame][node]

    def take_equations(self) -> list[Term]:
        """The equations that are new since the last call."""
        taken = [equation for equation in self.equations if equation is not self.terms.true]
        self.equations.clear()
        return taken

    def require(self, fact: Term) -> None:
        """Add an equation, and build on the values that it fixes as constants from now on."""
        self.equations.append(fact)
        if not self.terms.fix(fact, self._constants):
            return
        # Only what was lowered since the last fact, or many facts would cost quadratic time.
        for frame, settled in self._settled.items():
            known = self._frames[frame]
            for row, term in islice(reversed(known.items()), len(known) - settled):
                known[row] = self._constants.get(term, term)
        self._settled.clear()

    def _lower(self, frame: int, stack: list[int]) -> int | None:
        """Empty the stack, or return a node that is needed first in the frame before."""
        nodes, known = self.model.nodes, self._frames[frame]
        self._settled.setdefault(frame, len(known))
        equations = self.model.next if frame else self._init
        while stack:
            row = stack[-1]
            if row in known:
                stack.pop()
            elif (node := nodes[row]).args:
                needed = self._operator(row, node, known)
                if needed is not None:
                    stack.append(needed)
            elif node.op is _CONST:
                known[row] = self.terms.plain(self.terms.constant(node.width, node.number))
            elif row not in equations:
                known[row] = self.free[frame, row] = self._symbol(row, frame)
            elif (source := equations[row]) in self._frames[max(frame - 1, 0)]:
                known[row] = self._state(row, frame, self._frames[max(frame - 1, 0)][source])
            elif frame:
                return source
            else:
                stack.append(source)
        return None

    def _operator(self, row: int, node: Node, known: dict[int, Term]) -> int | None:
        """Record the node's term, or return an operand that is needed first."""
        t, op, args = self.terms, node.op, node.args
        first = known.get(args[0])
        if first is None:
            return args[0]
        if op is _ITE and (first is t.true or first is t.false):
            chosen = args[1] if first is t.true else args[2]
            if chosen not in known:
                return chosen
            known[row] = known[chosen]
        elif (op is _AND and first is t.false) or (op is _OR and first is t.true):
            known[row] = first
        else:
            for arg in args:
                if arg not in known:
                    return arg
            if op is _READ and self.memories:
                known[row] = t.plain(self.memories.read(first, t.word(known[args[1]])))
            else:
                known[row] = lower(t, node, [known[arg] for arg in args])
        return None

    def _symbol(self, row: int, frame: int) -> Term:
        sort = self.model.nodes[row].sort
        symbol = self.terms.symbol(f"n{self.model.ids[row]}@{frame}", BOOL if sort == 1 else sort)
        self.symbols[frame, row] = symbol
        return symbol

    def _state(self, row: int, frame: int, value: Term) -> Term:
        sort = self.model.nodes[row].sort
        if isinstance(sort, ArraySort):
            # An array stays a term: equations between arrays are costly, and where they link
            # constant arrays some solvers refuse them.
            fills = not isinstance(self.terms.sort(value), ArraySort)
            return self.terms.filled(sort, self.terms.word(value)) if fills else value
        if not frame or not self._name_states or is_constant(value) or value.is_symbol():
            return value
        symbol = self._symbol(row, frame)
        self.equations.append(self.terms.equal(symbol, value))
        return symbol
