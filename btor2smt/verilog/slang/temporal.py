"""Turns slang's sequences and properties into the tree of `sva`, with terms as its expressions."""

from functools import reduce
from typing import Any, TypeAlias

from pyslang.ast import AssertionExprKind, ExpressionKind

from btor2smt.model.errors import quoted
from btor2smt.sva import forms, tree
from btor2smt.sva.tree import Expression, Property, Role, Sequence
from btor2smt.verilog.slang import expressions, local_variables, matching, timing
from btor2smt.verilog.slang.execution import Execution
from btor2smt.verilog.slang.locations import UnloweredError, in_words
from btor2smt.verilog.slang.netlist import Trigger
from btor2smt.verilog.slang.spelling import text_of
from btor2smt.verilog.slang.terms import TRUE, Term

Kind = AssertionExprKind
Form: TypeAlias = Sequence | Property


class FormReader:
    """Reads one assertion. `run` samples, and `clock` is that of the assertion's surroundings."""

    def __init__(self, run: Execution, role: Role, clock: Trigger | None) -> None:
        self._run, self._role, self._clock = run, role, clock
        self.variables = local_variables.LocalVariables(run)
        self.clocks: dict[Trigger, None] = {}  # all whose ticks it counts
        self.disable: Any = None  # slang's expression
        self.end_points: list[tree.EndPoint] = []
        run.end_point = self._end_point
        self._use(clock)

    def form(self, spec: Any, is_whole: bool = False) -> Form:
        """`is_whole` while nothing but clocks and names stands around it."""
        match spec.kind:
            case Kind.Simple if spec.expr.kind is ExpressionKind.AssertionInstance:
                inner = self._instance(spec.expr, is_whole and spec.repetition is None)
                return self._repeated(inner, spec.repetition)
            case Kind.Simple:
                return self._repeated(tree.Boolean(self._sampled(spec.expr)), spec.repetition)
            case Kind.SequenceConcat:
                return self._concatenation(spec.elements)
            case Kind.SequenceWithMatch:
                inner = self.form(spec.expr, is_whole and spec.repetition is None)
                return self._repeated(self._with_items(inner, spec.matchItems), spec.repetition)
            case Kind.FirstMatch:
                inner = self._with_items(self.form(spec.seq), spec.matchItems)
                return tree.FirstMatch(_as_sequence(inner))
            case Kind.StrongWeak:
                return tree.Match(self._sequence(spec.expr), spec.strength.name == "Strong")
            case Kind.Clocking:
                return self._clocked(spec, is_whole)
            case Kind.DisableIff if is_whole and self.disable is None:
                self.disable = spec.condition
                return self.form(spec.expr, is_whole)
            case Kind.Unary:
                return self._unary(spec)
            case Kind.Binary:
                return self._binary(spec)
            case Kind.Abort:
                operand, accept = self._property(spec.expr), spec.action.name == "Accept"
                read = self._sampled if spec.isSync else self.condition
                return tree.Abort(read(spec.condition), operand, accept, spec.isSync)
            case Kind.Conditional:
                branch = self._sampled(spec.condition), self._property(spec.ifExpr)
                return tree.Conditional((branch,), spec.elseExpr and self._property(spec.elseExpr))
            case Kind.Case:
                return self._case(spec)
        raise UnloweredError(f"a nested '{in_words(spec.kind)}' in a property")

    def condition(self, expression: Any) -> Expression:
        run = self._run
        if expression.kind is ExpressionKind.Dist:  # its weights only steer a simulator
            subject, items = expression.left, [item.value for item in expression.items]
            term = matching.inside(run, expressions.value_of(run, subject), subject, items)
        else:
            term = expressions.truth_of(run, expression)
        return Expression(term, text_of(expression))

    def starting(self, assignments: "local_variables.Assignments", form: Form) -> Form:
        """The form, with these made at its first tick."""
        if not assignments:
            return form
        start = _assigning(tree.Boolean(Expression(TRUE, "1")), assignments)
        if not isinstance(form, Sequence):
            return tree.Implication(start, form, followed_by=True)
        return forms.begun_with(start, form)

    def _sampled(self, expression: Any) -> Expression:
        self._count_ticks()
        return self.condition(expression)

    def _count_ticks(self) -> None:
        if self._clock:
            self.clocks[self._clock] = None

    def _use(self, clock: Trigger | None) -> None:
        """Where no clock is in force, `$past` goes on with the one that the assertion has shown."""
        self._clock = clock
        if clock:
            self._run.clock, self._run.enable = clock.edges, clock.enable

    def _clocked(self, spec: Any, is_whole: bool) -> Form:
        outer = self._clock
        self._use(timing.clocking_of(self._run, spec.clocking))
        inner = self.form(spec.expr, is_whole)
        if not is_whole:
            self._use(outer)
        return inner

    def _sequence(self, spec: Any) -> Sequence:
        return _as_sequence(self.form(spec))

    def _property(self, spec: Any) -> Property:
        return forms.as_property(self.form(spec), self._role)

    def _instance(self, instance: Any, is_whole: bool) -> Form:
        if instance.isRecursiveProperty:
            raise UnloweredError(f"the recursive property {quoted(instance.symbol.name)}")
        first, last = self.variables.enter(instance)
        self.variables.instances.append(instance)
        body = self.starting(first, self.form(instance.body, is_whole))
        self.variables.instances.pop()
        return _assigning(_as_sequence(body), last) if last else body

    def _end_point(self, call: Any) -> Term:
        [instance] = call.arguments
        outer = set(self.variables.declared.values())
        sequence = _as_sequence(self._instance(instance, False))
        terms = self._run.terms
        used = terms.support(each.node for each in tree.expressions(sequence))
        if any(variable.node in used for variable in outer):
            raise UnloweredError("a local variable that passes into or out of '.triggered'")
        flag = local_variables.placeholder(self._run.netlist, 1, "")
        self.end_points.append(tree.EndPoint(flag, sequence))
        return self.end_points[-1].signal.node

    def _repeated(self, body: Form, repetition: Any) -> Form:
        if repetition is None:
            return body
        bounds = repetition.range.min, repetition.range.max
        if repetition.kind.name == "Consecutive":
            return tree.Repetition(_as_sequence(body), *bounds)
        return tree.Occurrences(_as_condition(body), *bounds, repetition.kind.name == "GoTo")

    def _concatenation(self, listed: Any) -> Sequence:
        elements = [
            tree.Delayed(e.delay.min, e.delay.max, self._sequence(e.sequence)) for e in listed
        ]
        if elements[0].high != 0 or any(each.high not in (0, 1) for each in elements):
            self._count_ticks()
        return tree.Concatenation(tuple(elements))

    def _with_items(self, body: Form, items: Any) -> Form:
        assignments = [each for item in items for each in self.variables.perform(item)]
        return _assigning(_as_sequence(body), assignments) if assignments else body

    def _unary(self, spec: Any) -> Property:
        word = in_words(spec.op).replace("next time", "nexttime")
        if word == "not":
            return tree.Not(self._property(spec.expr))
        self._count_ticks()
        word = f"s_{word[1:]}" if word.startswith("s") else word
        bounds = None if spec.range is None else (spec.range.min, spec.range.max)
        return forms.temporal(word, self._property(spec.expr), bounds)

    def _binary(self, spec: Any) -> Form:
        name, left, right = spec.op.name, spec.left, spec.right
        if name in ("And", "Or"):
            chain = [right]
            while left.kind is Kind.Binary and left.op is spec.op:
                chain.append(left.right)
                left = left.left
            return forms.joined(name.lower(), [*map(self.form, [left, *chain[::-1]])], self._role)
        if name in ("Intersect", "Within"):
            return tree.Combination(
                tree.Combiner(name.lower()), *map(self._sequence, (left, right))
            )
        if name == "Throughout":
            return tree.Throughout(_as_condition(self.form(left)), self._sequence(right))
        if name in ("Iff", "Implies"):
            return tree.Connection(
                tree.Connective(name.lower()), *map(self._property, (left, right))
            )
        if "Until" in name:
            self._count_ticks()
            first, second = self._property(left), self._property(right)
            return tree.Until(first, second, name.startswith("S"), name.endswith("With"))
        antecedent, consequent = self._sequence(left), self._property(right)
        return tree.Implication(antecedent, consequent, name[0] == "O", name.endswith("By"))

    def _case(self, spec: Any) -> Property:
        self._count_ticks()
        run, branches = self._run, []
        subject = expressions.value_of(run, spec.expr)
        for item in spec.items:
            labels = [expressions.value_of(run, label) for label in item.expressions]
            hits = (matching.identical(run.netlist, subject, label) for label in labels)
            branches.append((Expression(reduce(run.terms.either, hits)), self._property(item.body)))
        return tree.Conditional(
            tuple(branches), spec.defaultCase and self._property(spec.defaultCase)
        )


def _assigning(sequence: Sequence, assignments: "local_variables.Assignments") -> Sequence:
    for variable, value in assignments:
        sequence = tree.Assignment(sequence, variable, value)
    return sequence


def _as_sequence(form: Form) -> Sequence:
    if not isinstance(form, Sequence):
        raise UnloweredError("a property", "expected a sequence")
    return form


def _as_condition(form: Form) -> Expression:
    if not isinstance(form, tree.Boolean):
        raise UnloweredError("a sequence", "expected an expression")
    return form.condition
