# cython: language_level=3, boundscheck=False, wraparound=False
"""`clauses.Definer` on C arrays. The tests hold the two to the same clauses in the same order."""

cimport cython
from cpython.ref cimport Py_INCREF
from cpython.tuple cimport PyTuple_New, PyTuple_SET_ITEM
from libc.stdlib cimport abs, free, qsort, realloc

from btor2smt.bits.compiled_gates cimport AND, FREE, MAJORITY, MUX, XOR, Row, Table
from btor2smt.sat.vectors cimport Vector, ascending, push

cdef enum:
    MOST_CLAUSES = 8
    LONGEST_CLAUSE = 4
    WIDEST_AND = 32

cdef enum:  # when an operand's clauses may be merged into its user's
    NEVER = 0
    IF_SMALL = 1
    IF_IT_NEGATES_TO_A_CLAUSE = 2

cdef struct Cnf:  # a stretch of the pool, in which each clause ends with 0
    int start
    int end
    int count
    int longest

cdef struct Meaning:
    Cnf holds
    Cnf fails

cdef struct Gate:
    int kind
    int operands[3]
    int uses
    int variable
    int waiting  # where its meaning is in the pool, or 0
    bint found

cdef Cnf EMPTY_CLAUSE = Cnf(0, 1, 1, 0)


cdef bint fits(Meaning meaning, int rule) noexcept:
    cdef Cnf holds = meaning.holds, fails = meaning.fails
    if rule & IF_IT_NEGATES_TO_A_CLAUSE:
        if fails.count == 1 and fails.longest < WIDEST_AND and holds.count < WIDEST_AND:
            return True
    if not rule & IF_SMALL or holds.count + fails.count > MOST_CLAUSES:
        return False
    return max(holds.longest, fails.longest) <= LONGEST_CLAUSE


@cython.final
cdef class Definer:
    cdef Table table
    cdef list clauses
    cdef list numbers  # each solver literal as one Python object: 0, 0, 1, -1, 2, -2, ...
    cdef Gate* gates
    cdef int count, capacity
    cdef Vector pool, cone
    cdef readonly int variables
    cdef readonly dict leaves

    def __init__(self, Table table not None, list clauses not None):
        self.table, self.clauses, self.numbers, self.variables = table, clauses, [0, 0, 1, -1], 1
        self.leaves = {}
        self.read_new_gates()
        self.gates[1].variable = 1

    def __dealloc__(self):
        free(self.gates)
        free(self.pool.items)
        free(self.cone.items)

    def literal(self, int gate):
        return self.solver_literal(gate) if abs(gate) < self.count else 0

    def define(self, roots):
        cdef int root, at
        self.read_new_gates()
        self.cone.size = self.pool.size = 0
        push(&self.pool, 0)  # EMPTY_CLAUSE
        for root in roots:
            if abs(root) >= self.count:
                raise IndexError(f"there is no gate {root}")
            self.gates[abs(root)].uses += 2
            self.find(abs(root))
        self.complete_cone()
        for at in range(self.cone.size):
            self.define_or_keep(self.cone.items[at])

    cdef int read_new_gates(self) except -1:
        cdef Gate* gates
        cdef Gate gate
        cdef Row row
        cdef int count = self.table.count
        if count > self.capacity:
            gates = <Gate*>realloc(self.gates, 2 * <size_t>count * sizeof(Gate))
            if not gates:
                raise MemoryError
            self.gates, self.capacity = gates, 2 * count
        gate.uses = gate.variable = gate.waiting = gate.found = 0
        while self.count < count:
            row = self.table.rows[self.count]
            gate.kind = row.kind
            gate.operands[0], gate.operands[1], gate.operands[2] = row.a, row.b, row.c
            self.gates[self.count] = gate
            self.gates[abs(row.a)].uses += 1
            self.gates[abs(row.b)].uses += 1
            self.gates[abs(row.c)].uses += 1
            self.gates[0].uses = 0
            self.count += 1
        return 0

    cdef inline int solver_literal(self, int gate) noexcept:
        return self.gates[gate].variable if gate >= 0 else -self.gates[-gate].variable

    cdef inline int find(self, int gate) except -1:
        if gate and not self.gates[gate].variable and not self.gates[gate].found:
            self.gates[gate].found = True
            push(&self.cone, gate)
        return 0

    cdef int complete_cone(self) except -1:
        cdef int at = 0, side
        while at < self.cone.size:
            for side in range(3):
                self.find(abs(self.gates[self.cone.items[at]].operands[side]))
            at += 1
        qsort(self.cone.items, self.cone.size, sizeof(int), ascending)
        return 0

    cdef int define_or_keep(self, int number) except -1:
        cdef Gate* gate = &self.gates[number]
        cdef int used = self.pool.size, at
        cdef Meaning meaning = self.meaning_of(gate)
        gate.found = False
        if gate.uses == 1 and gate.kind != FREE:
            gate.waiting = self.pool.size
            for at in range(sizeof(Meaning) // sizeof(int)):
                push(&self.pool, (<int*>&meaning)[at])
        else:
            self.give_variable(gate, meaning)
            self.pool.size = used
        return 0

    cdef Meaning meaning_of(self, Gate* gate) except *:
        cdef Meaning x, y, z, out
        cdef int either = IF_SMALL | IF_IT_NEGATES_TO_A_CLAUSE
        if gate.kind == AND:
            x = self.take(gate.operands[0], either)
            y = self.take(
                gate.operands[1], either if x.fails.count == 1 else IF_IT_NEGATES_TO_A_CLAUSE
            )
            out.holds = self.extended(self.either(x.holds, EMPTY_CLAUSE), y.holds, EMPTY_CLAUSE)
            out.fails = self.either(x.fails, y.fails)
        elif gate.kind == MUX:
            x = self.take(gate.operands[0], NEVER)
            y = self.take(gate.operands[1], IF_SMALL)
            z = self.take(gate.operands[2], IF_SMALL)
            out.holds = self.extended(self.either(x.fails, y.holds), x.holds, z.holds)
            out.fails = self.extended(self.either(x.fails, y.fails), x.holds, z.fails)
        elif gate.kind == XOR:
            x = self.take(gate.operands[0], NEVER)
            y = self.take(gate.operands[1], NEVER)
            out.holds = self.extended(self.either(x.holds, y.holds), x.fails, y.fails)
            out.fails = self.extended(self.either(x.holds, y.fails), x.fails, y.holds)
        elif gate.kind == MAJORITY:
            x = self.take(gate.operands[0], NEVER)
            y = self.take(gate.operands[1], NEVER)
            z = self.take(gate.operands[2], NEVER)
            out.holds = self.two_of(x.holds, y.holds, z.holds)
            out.fails = self.two_of(x.fails, y.fails, z.fails)
        else:
            out.holds = out.fails = Cnf(0, 0, 0, 0)
        return out

    cdef Meaning take(self, int literal, int rule) except *:
        cdef Gate* gate = &self.gates[abs(literal)]
        cdef Meaning kept, signed_meaning
        cdef int own
        if gate.waiting:
            kept = (<Meaning*>&self.pool.items[gate.waiting])[0]
            signed_meaning = kept if literal > 0 else Meaning(kept.fails, kept.holds)
            gate.waiting = 0
            if fits(signed_meaning, rule):
                return signed_meaning
            self.give_variable(gate, kept)
        own = self.solver_literal(literal)
        signed_meaning.holds = self.unit(own)
        signed_meaning.fails = self.unit(-own)
        return signed_meaning

    cdef inline Cnf unit(self, int literal) except *:
        push(&self.pool, literal)
        push(&self.pool, 0)
        return Cnf(self.pool.size - 2, self.pool.size, 1, 1)

    cdef inline Cnf two_of(self, Cnf x, Cnf y, Cnf z) except *:
        return self.extended(self.extended(self.either(x, y), x, z), y, z)

    cdef inline Cnf either(self, Cnf x, Cnf y) except *:
        return self.extended(Cnf(self.pool.size, self.pool.size, 0, 0), x, y)

    cdef Cnf extended(self, Cnf last, Cnf x, Cnf y) except *:
        """The pool's last clauses, extended by those that say `x` or `y`."""
        cdef int first = x.start, second, first_end
        while first < x.end:
            second = y.start
            while second < y.end:
                first_end = self.copy_clause(first)
                second = self.copy_clause(second)
                push(&self.pool, 0)
            first = first_end
        return Cnf(
            last.start,
            self.pool.size,
            last.count + x.count * y.count,
            max(last.longest, x.longest + y.longest),
        )

    cdef inline int copy_clause(self, int at) except -1:
        """Returns where the next clause starts."""
        while self.pool.items[at]:
            push(&self.pool, self.pool.items[at])
            at += 1
        return at + 1

    cdef int give_variable(self, Gate* gate, Meaning meaning) except -1:
        self.variables += 1
        gate.variable = self.variables
        self.numbers.append(gate.variable)
        self.numbers.append(-gate.variable)
        if gate.kind == FREE:
            self.leaves[gate.variable] = gate - self.gates
        self.emit(-gate.variable, meaning.holds)
        self.emit(gate.variable, meaning.fails)
        return 0

    cdef int emit(self, int first, Cnf cnf) except -1:
        cdef int start = cnf.start, size, at, literal
        cdef tuple clause
        while start < cnf.end:
            size = 0
            while self.pool.items[start + size]:
                size += 1
            clause = PyTuple_New(size + 1)
            for at in range(size + 1):
                literal = self.pool.items[start + at - 1] if at else first
                number = self.numbers[2 * abs(literal) + (literal < 0)]
                Py_INCREF(number)
                PyTuple_SET_ITEM(clause, at, number)
            self.clauses.append(clause)
            start += size + 1
        return 0
