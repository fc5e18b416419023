# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
"""A CDCL solver for many easy queries on one circuit; `definitions.ConeSolver` is its interface.

It propagates only inside a query's domain: the cones of the assumptions and of the clauses added
so far (Su, Yang, Ci, Li, Bu and Huang, CAV 2025). As a circuit solver does, it decides only what
justifies the gates that have a value. Inside, a literal is twice its variable, plus 1 if negative.
"""

cimport cython
from libc.stdlib cimport abs, free, realloc
from libc.string cimport memset

from btor2smt.sat.vectors cimport Vector, push

cdef enum:
    UNSET = 2  # a literal's value, beside 0 and 1
    OUTSIDE = 3  # unset, and not in the domain
    NO_REASON = -1
    HEADER = 2  # a clause is its size, its kind and its literals
    DEFINING = -4  # less the variable that it defines
    DEAD = -3
    TEMPORARY = -2
    PERMANENT = -1  # a learnt clause's kind is the conflict in which it was last used
    HARD = 30  # conflicts, after which a query decides by activity
    UNDECIDED = 2  # the answer of `search`, beside 0 and 1
    RESTART_CONFLICTS = 100
    FIRST_LEARNT_LIMIT = 8000
    GLUE = 3  # a learnt clause over so few levels stays (Audemard and Simon, IJCAI 2009)

cdef enum:  # for how long a variable is in the domain
    NOT_NOW, THIS_QUERY, ALWAYS

cdef struct Variable:
    double activity
    int level
    int reason
    int heap_slot  # from 1; 0 when outside the heap
    char domain
    char phase
    char rest  # its value in a solution that leaves it unset
    char in_fact
    char seen
    char loaded


cdef inline int inner(int literal) noexcept:
    return 2 * literal if literal > 0 else 1 - 2 * literal


cdef inline int outer(int literal) noexcept:
    return -(literal >> 1) if literal & 1 else literal >> 1


cdef void* grown(void* items, size_t size, size_t old_count, size_t count) except NULL:
    """With the new items zeroed."""
    items = realloc(items, size * count)
    if not items:
        raise MemoryError
    memset(<char*>items + size * old_count, 0, size * (count - old_count))
    return items


@cython.final
cdef class PackedDefinitions:
    """`Definitions` in flat arrays, shared by all solvers over them. They may grow."""

    cdef int count
    cdef Vector operands, operand_starts
    cdef Vector clauses, clause_starts  # for each literal, the clauses that it implies

    def __cinit__(self):
        push(&self.operand_starts, 0)
        push(&self.clause_starts, 0)

    def extend(self, int variables, list clauses not None):
        """Up to this variable. Clauses come in the order of the one they define, which is first."""
        cdef Py_ssize_t start = 0, end, at
        cdef int own
        while self.count <= variables:
            end = start
            while end < len(clauses) and abs(<int>(<tuple?>clauses[end])[0]) == self.count:
                end += 1
            for own in (self.count, -self.count):
                for at in range(start, end):
                    if <int>(<tuple>clauses[at])[0] == -own:
                        self.add_implied(clauses[at])
                push(&self.clause_starts, self.clauses.size)
            push(&self.operand_starts, self.operands.size)
            self.count, start = self.count + 1, end
        if start < len(clauses):
            raise ValueError(f"{clauses[start]} does not define the next variable")

    def operands_of(self, int variable):
        if not 0 <= variable < self.count:
            raise ValueError(f"{variable} is no variable of the definitions")
        cdef int* starts = self.operand_starts.items
        return [self.operands.items[at] for at in range(starts[variable], starts[variable + 1])]

    cdef int add_implied(self, tuple clause) except -1:
        cdef int literal, at, place, first = self.operand_starts.items[self.count]
        for at in range(1, len(clause)):
            literal = clause[at]
            if not 0 < abs(literal) < self.count:
                raise ValueError(f"{clause} reads a variable that is not an earlier one")
            push(&self.clauses, inner(literal))
            place = first
            while place < self.operands.size and self.operands.items[place] != abs(literal):
                place += 1
            if place == self.operands.size:
                push(&self.operands, abs(literal))
        return push(&self.clauses, 0)

    def __dealloc__(self):
        free(self.operands.items)
        free(self.operand_starts.items)
        free(self.clauses.items)
        free(self.clause_starts.items)


@cython.final
cdef class KernelSolver:
    cdef PackedDefinitions definitions
    cdef Variable* variables
    cdef char* values
    # Pairs: twice a clause, plus 1 if it is binary, and a literal that, when true, spares a visit.
    cdef Vector* watches
    cdef Vector arena, temporaries, trail, levels, heap, assumed, failed
    cdef Vector fixed_leaves, entered, stack, scratch, marked
    # Added clauses, each ended by 0. One is `unmet`, or listed under a literal that is true at rest.
    cdef Vector facts, unmet, gates_in_facts, own_clause
    cdef Vector* met_by
    cdef Vector roots, cursors  # level 0's unjustified gates, and each level's `cursor`
    cdef int cursor, rooted, rested  # how far the trail is justified, in `roots`, and at rest
    cdef int switch  # the variable that enables a query's own clause
    cdef int head, learnts, learnt_limit, garbage, conflicts
    cdef int capacity  # in variables
    cdef long long steps_left  # literals to propagate
    cdef double bump
    cdef bint inconsistent, hard

    def __cinit__(self, PackedDefinitions definitions not None):
        self.definitions, self.switch = definitions, -1
        self.bump, self.learnt_limit = 1, FIRST_LEARNT_LIMIT
        push(&self.heap, 0)
        self.take_new_variables()

    def __dealloc__(self):
        cdef int literal
        for literal in range(2 * self.switch + 2):
            free(self.watches[literal].items)
            free(self.met_by[literal].items)
        free(self.watches)
        free(self.met_by)
        free(self.variables)
        free(self.values)
        free(self.arena.items)
        free(self.temporaries.items)
        free(self.trail.items)
        free(self.levels.items)
        free(self.heap.items)
        free(self.assumed.items)
        free(self.failed.items)
        free(self.fixed_leaves.items)
        free(self.entered.items)
        free(self.facts.items)
        free(self.unmet.items)
        free(self.gates_in_facts.items)
        free(self.own_clause.items)
        free(self.roots.items)
        free(self.cursors.items)
        free(self.stack.items)
        free(self.scratch.items)
        free(self.marked.items)

    def add(self, clause):
        self.end_query()
        self.take_new_variables()
        for literal in clause:
            self.enter_domain(self.checked(literal) >> 1, ALWAYS)
        self.scratch.size = 0
        for literal in clause:
            push(&self.scratch, inner(literal))
        if self.add_scratch(PERMANENT):
            self.add_fact()

    def solve(self, assumptions, clause=()):
        self.start_query(assumptions, clause)
        self.steps_left = 1LL << 62
        return bool(self.search())

    def attempt(self, assumptions, long long steps):
        """As `solve`, but None once it has propagated about so many literals."""
        self.start_query(assumptions, ())
        self.steps_left = steps
        return (False, True, None)[self.search()]

    cdef int start_query(self, assumptions, clause) except -1:
        self.end_query()
        self.take_new_variables()
        self.own_clause.size = self.assumed.size = self.failed.size = 0
        if clause:
            push(&self.assumed, 2 * self.switch)
            for literal in clause:
                push(&self.own_clause, self.checked(literal))
                self.enter_domain(inner(literal) >> 1, THIS_QUERY)
            push(&self.own_clause, 0)
        for literal in assumptions:
            push(&self.assumed, self.checked(literal))
            self.enter_domain(inner(literal) >> 1, THIS_QUERY)
        if clause:
            self.scratch.size = 0
            push(&self.scratch, 2 * self.switch + 1)
            for literal in clause:
                push(&self.scratch, inner(literal))
            self.add_scratch(TEMPORARY)
        return 0

    def is_true(self, literal):
        return self.true_at_rest(self.checked(literal))

    def assigned(self, variables):
        cdef int literal
        found = []
        for variable in variables:
            literal = self.checked(variable)
            if self.values[literal] < UNSET:
                found.append(outer(literal + 1 - self.values[literal]))
        return found

    def core(self):
        return {outer(self.failed.items[i]) for i in range(self.failed.size)}

    cdef inline int checked(self, int literal) except -1:
        if not (literal and -self.switch < literal < self.switch):
            raise ValueError(f"{literal} is no literal of the definitions")
        return inner(literal)

    cdef int take_new_variables(self) except -1:
        """Between queries, when no clause reads the switch. It moves behind the new ones."""
        cdef size_t count = self.definitions.count, old = self.capacity, new = count + old + 1
        if self.switch == <int>count:
            return 0
        if count >= old:
            self.variables = <Variable*>grown(self.variables, sizeof(Variable), old, new)
            self.values = <char*>grown(self.values, 2, old, new)
            self.watches = <Vector*>grown(self.watches, 2 * sizeof(Vector), old, new)
            self.met_by = <Vector*>grown(self.met_by, 2 * sizeof(Vector), old, new)
            self.capacity = new
        old = max(self.switch, 0)
        memset(self.variables + old, 0, sizeof(Variable))
        memset(self.values + 2 * old, OUTSIDE, 2 * (count - old))
        memset(self.values + 2 * count, UNSET, 2)
        self.switch = count
        return 0

    # Clauses

    cdef int enter_domain(self, int root, char span) except -1:
        cdef int* starts = self.definitions.operand_starts.items
        cdef int* operands = self.definitions.operands.items
        cdef int variable, i
        if self.variables[root].domain >= span:
            return 0
        self.variables[root].domain = span
        push(&self.stack, root)
        while self.stack.size:
            self.stack.size -= 1
            variable = self.stack.items[self.stack.size]
            if self.values[2 * variable] == OUTSIDE:
                self.values[2 * variable] = self.values[2 * variable + 1] = UNSET
            if not self.variables[variable].loaded:
                self.load(variable)
            if span == THIS_QUERY:
                push(&self.entered, variable)
            elif starts[variable] == starts[variable + 1]:
                push(&self.fixed_leaves, variable)
            for i in range(starts[variable], starts[variable + 1]):
                if self.variables[operands[i]].domain < span:
                    self.variables[operands[i]].domain = span
                    push(&self.stack, operands[i])
        return 0

    cdef int load(self, int variable) except -1:
        cdef int* starts = self.definitions.clause_starts.items
        cdef int i, own
        self.variables[variable].loaded = True
        for own in range(2 * variable, 2 * variable + 2):
            self.scratch.size = 0
            for i in range(starts[own], starts[own + 1]):
                if self.definitions.clauses.items[i]:
                    push(&self.scratch, self.definitions.clauses.items[i])
                else:
                    push(&self.scratch, own ^ 1)
                    self.add_scratch(DEFINING - variable)
                    self.scratch.size = 0
        return 0

    cdef int add_scratch(self, int kind) except -1:
        """At level 0. Returns whether it is stored. The watched literals must differ."""
        cdef int i, literal, size = 0
        cdef int* literals = self.scratch.items
        cdef bint satisfied = False
        for i in range(self.scratch.size):
            literal = literals[i]
            if self.values[literal] == 1 or self.variables[literal >> 1].seen == 2 - (literal & 1):
                satisfied = True
            elif self.values[literal] and not self.variables[literal >> 1].seen:
                self.variables[literal >> 1].seen = 1 + (literal & 1)
                literals[size] = literal
                size += 1
        for i in range(size):
            self.variables[literals[i] >> 1].seen = 0
        self.scratch.size = size
        if satisfied:
            return 0
        if size > 1:
            self.store_scratch(kind)
        elif size:
            self.assign(literals[0], NO_REASON)
        else:
            self.inconsistent = True
        return size > 1

    cdef int store_scratch(self, int kind) except -1:
        cdef int i, clause = self.arena.size
        push(&self.arena, self.scratch.size)
        push(&self.arena, kind)
        for i in range(self.scratch.size):
            push(&self.arena, self.scratch.items[i])
        self.attach(clause)
        return clause

    cdef int attach(self, int clause) except -1:
        cdef int* stored = self.arena.items + clause
        cdef int i
        for i in range(2):
            push(&self.watches[stored[HEADER + i]], 2 * clause + (stored[0] == 2))
            push(&self.watches[stored[HEADER + i]], stored[HEADER + 1 - i])
        if stored[1] == TEMPORARY:
            push(&self.temporaries, clause)
        self.learnts += stored[1] >= 0 or stored[1] == TEMPORARY
        return 0

    cdef void detach(self, int clause) noexcept:
        cdef int* stored = self.arena.items + clause
        cdef Vector* watching
        cdef int i, j
        for i in range(2):
            watching = &self.watches[stored[HEADER + i]]
            j = watching.size = watching.size - 2
            while watching.items[j] >> 1 != clause:
                j -= 2
            watching.items[j] = watching.items[watching.size]
            watching.items[j + 1] = watching.items[watching.size + 1]
        stored[1] = DEAD
        self.learnts -= 1
        self.garbage += HEADER + stored[0]

    cdef int end_query(self) except -1:
        """Forget the query's own clause, and all that was learnt from it."""
        cdef int i, variable, kept = 0
        for i in range(1, self.heap.size):
            self.variables[self.heap.items[i]].heap_slot = 0
        self.heap.size = 1
        self.backtrack(0, False)
        self.cursor, self.hard = 0, False
        for i in range(self.entered.size):
            variable = self.entered.items[i]
            self.variables[variable].domain = NOT_NOW
            if self.values[2 * variable] == UNSET:
                self.values[2 * variable] = self.values[2 * variable + 1] = OUTSIDE
        self.entered.size = 0
        for i in range(self.temporaries.size - 1, -1, -1):
            self.detach(self.temporaries.items[i])
        self.temporaries.size = 0
        if self.values[2 * self.switch] != UNSET:
            self.values[2 * self.switch] = self.values[2 * self.switch + 1] = UNSET
            for i in range(self.trail.size):
                if self.trail.items[i] >> 1 != self.switch:
                    self.trail.items[kept] = self.trail.items[i]
                    kept += 1
                else:
                    self.head -= i < self.head
                    self.rooted -= i < self.rooted
                    self.rested -= i < self.rested
            self.trail.size = kept
        return 0

    cdef int collect(self) except -1:
        """At level 0, fully propagated: drop dead, satisfied and, if need be, idle clauses."""
        cdef int i, size, kind, source = 0, target = 0, oldest = 0
        cdef int* arena = self.arena.items
        cdef bint keep
        if self.learnts > self.learnt_limit:
            oldest = max(0, self.conflicts - self.learnt_limit // 4)
            self.learnt_limit += self.learnt_limit // 50
        for i in range(2 * self.switch + 2):
            self.watches[i].size = 0
        self.learnts = self.garbage = self.temporaries.size = 0
        while source < self.arena.size:
            size, kind = arena[source], arena[source + 1]
            keep = kind >= oldest or (kind < 0 and kind != DEAD)
            for i in range(source + HEADER, source + HEADER + size):
                keep = keep and self.values[arena[i]] != 1
            if keep:
                for i in range(HEADER + size):
                    arena[target + i] = arena[source + i]
                self.attach(target)
                target += HEADER + size
            source += HEADER + size
        self.arena.size = target
        self.learnt_limit = max(self.learnt_limit, self.learnts + FIRST_LEARNT_LIMIT // 2)
        return 0

    # Search

    cdef inline int assign(self, int literal, int reason) except -1:
        self.values[literal], self.values[literal ^ 1] = 1, 0
        self.variables[literal >> 1].level = self.levels.size
        self.variables[literal >> 1].reason = reason
        return push(&self.trail, literal)

    cdef int backtrack(self, int level, bint requeue) except -1:
        cdef int i, literal
        if self.levels.size <= level:
            return 0
        for i in range(self.levels.items[level], self.trail.size):
            literal = self.trail.items[i]
            self.values[literal] = self.values[literal ^ 1] = UNSET
            self.variables[literal >> 1].phase = not literal & 1
            if requeue and self.hard:
                self.enqueue(literal >> 1)
        self.head = self.trail.size = self.levels.items[level]
        self.cursor, self.rested = self.cursors.items[level], min(self.rested, self.trail.size)
        self.levels.size = self.cursors.size = level
        return 0

    cdef inline bint is_leaf(self, int variable) noexcept:
        cdef int* starts = self.definitions.operand_starts.items
        return variable != self.switch and starts[variable] == starts[variable + 1]

    cdef int propagate(self) except -2:
        """Returns a falsified clause, or NO_REASON. Level 0 ignores the domain."""
        cdef char mask = 1 if self.levels.size else 3  # under it, 1 is a value that spares a visit
        cdef char* values = self.values
        cdef int falsified, watch, other, k, size, conflict = NO_REASON
        cdef int *read
        cdef int *write
        cdef int *end
        cdef int *literals
        while self.head < self.trail.size and conflict == NO_REASON:
            falsified = self.trail.items[self.head] ^ 1
            self.head += 1
            self.steps_left -= 1
            read = write = self.watches[falsified].items
            end = read + self.watches[falsified].size
            while read < end:
                watch, other = read[0], read[1]
                write[0], write[1] = watch, other
                read += 2
                write += 2
                if values[other] & mask == 1 or conflict != NO_REASON:
                    continue
                if not watch & 1:
                    literals = self.arena.items + (watch >> 1) + HEADER
                    other = (write - 1)[0] = literals[0] ^ literals[1] ^ falsified
                    if values[other] & mask == 1:
                        continue
                    k, size = 2, self.arena.items[watch >> 1]
                    while k < size and values[literals[k]] == 0:
                        k += 1
                    literals[0] = other
                    if k < size:
                        literals[1], literals[k] = literals[k], falsified
                        push(&self.watches[literals[1]], watch)
                        push(&self.watches[literals[1]], other)
                        write -= 2
                        continue
                    literals[1] = falsified
                if values[other] == 0:
                    conflict = watch >> 1
                else:
                    self.assign(other, watch >> 1)
            self.watches[falsified].size = write - self.watches[falsified].items
        return conflict

    cdef int search(self) except -1:
        cdef int conflict, literal, conflicts = 0, since_restart = 0, restarts = 1
        while not self.inconsistent:
            conflict = self.propagate()
            if conflict != NO_REASON:
                self.inconsistent = not self.levels.size
                if not self.inconsistent:
                    self.learn(conflict)
                since_restart += 1
                conflicts += 1
                if self.steps_left < 0 and not self.inconsistent:
                    return UNDECIDED
                if conflicts == HARD:
                    self.enqueue_leaves()
            elif since_restart > RESTART_CONFLICTS * (restarts & -restarts):
                self.backtrack(0, True)
                since_restart, restarts = 0, restarts + 1
            elif not self.levels.size and self.rooted < self.trail.size:
                self.update_roots()
            elif not self.levels.size and (
                self.learnts > self.learnt_limit or self.garbage > self.arena.size // 2 + self.switch
            ):
                self.collect()
            elif self.levels.size < self.assumed.size:
                literal = self.assumed.items[self.levels.size]
                if self.values[literal] == 0:
                    self.explain(literal)
                    return 0
                self.open_level()
                if self.values[literal] == UNSET:
                    self.assign(literal, NO_REASON)
            else:
                literal = self.most_active() or self.justifying() or self.meeting_facts()
                if not literal:
                    return 1
                self.open_level()
                self.assign(literal, NO_REASON)
        return 0

    cdef inline int open_level(self) except -1:
        push(&self.cursors, self.cursor)
        return push(&self.levels, self.trail.size)

    cdef int learn(self, int conflict) except -1:
        """Adds the clause of the first unique implication point, and jumps back to assert it."""
        cdef int i, literal = 0, pending = 0, position = self.trail.size, kind, deepest = 1
        cdef int* stored
        cdef Variable* variable
        self.conflicts = (self.conflicts + 1) & 0x7FFFFFFF
        self.scratch.size = self.marked.size = 0
        push(&self.scratch, 0)
        while True:
            stored = self.arena.items + conflict
            if stored[1] >= 0:
                stored[1] = self.conflicts
            for i in range(HEADER, HEADER + stored[0]):
                variable = &self.variables[stored[i] >> 1]
                if not variable.seen and variable.level:
                    variable.seen = True
                    push(&self.marked, stored[i] >> 1)
                    self.reward(stored[i] >> 1)
                    if variable.level == self.levels.size:
                        pending += 1
                    else:
                        push(&self.scratch, stored[i])
            position -= 1
            while not self.variables[self.trail.items[position] >> 1].seen:
                position -= 1
            literal = self.trail.items[position]
            pending -= 1
            if not pending:
                break
            conflict = self.variables[literal >> 1].reason
        self.scratch.items[0] = literal ^ 1
        self.minimise()
        self.bump *= 1.05

        stored, kind = self.scratch.items, self.conflicts
        if self.scratch.size == 1:
            self.backtrack(0, True)
            return self.assign(stored[0], NO_REASON)
        if self.has_few_levels():
            kind = PERMANENT
        for i in range(self.scratch.size):
            if stored[i] >> 1 == self.switch:
                kind = TEMPORARY
            if i and self.variables[stored[i] >> 1].level > self.variables[stored[deepest] >> 1].level:
                deepest = i
        stored[1], stored[deepest] = stored[deepest], stored[1]
        self.backtrack(self.variables[stored[1] >> 1].level, True)
        return self.assign(stored[0], self.store_scratch(kind))

    cdef bint has_few_levels(self) noexcept:
        cdef int levels[GLUE + 1]
        cdef int i, at, count = 0
        for i in range(self.scratch.size):
            levels[count], at = self.variables[self.scratch.items[i] >> 1].level, 0
            while levels[at] != levels[count]:
                at += 1
            count += at == count
            if count > GLUE:
                return False
        return True

    cdef int minimise(self) except -1:
        cdef int i, size = 1
        for i in range(1, self.scratch.size):
            if not self.implied(self.scratch.items[i] >> 1, 0):
                self.scratch.items[size] = self.scratch.items[i]
                size += 1
        self.scratch.size = size
        for i in range(self.marked.size):
            self.variables[self.marked.items[i]].seen = 0
        return 0

    cdef int implied(self, int variable, int depth) except -1:
        """Whether the learnt clause's other literals force this one. Failures are marked 2."""
        cdef int i, other, reason = self.variables[variable].reason
        cdef bint holds
        if reason == NO_REASON or depth > 50:
            return 0
        for i in range(reason + HEADER, reason + HEADER + self.arena.items[reason]):
            other = self.arena.items[i] >> 1
            if other != variable and self.variables[other].level:
                if not self.variables[other].seen:
                    holds = self.implied(other, depth + 1)
                    self.variables[other].seen = 2 - holds
                    push(&self.marked, other)
                if self.variables[other].seen == 2:
                    return 0
        return 1

    cdef int explain(self, int assumption) except -1:
        """Collects the assumptions that made this one false."""
        cdef int i, j, literal, reason
        push(&self.failed, assumption)
        if not self.variables[assumption >> 1].level:
            return 0
        self.variables[assumption >> 1].seen = True
        for i in range(self.trail.size - 1, self.levels.items[0] - 1, -1):
            literal = self.trail.items[i]
            if self.variables[literal >> 1].seen:
                reason = self.variables[literal >> 1].reason
                if reason == NO_REASON:
                    push(&self.failed, literal)
                else:
                    for j in range(reason + HEADER, reason + HEADER + self.arena.items[reason]):
                        if self.variables[self.arena.items[j] >> 1].level:
                            self.variables[self.arena.items[j] >> 1].seen = True
                self.variables[literal >> 1].seen = False
        return 0

    # Justification

    cdef int justifying(self) noexcept:
        """A decision towards the value of some gate, or 0 if their operands force them all."""
        cdef int literal, choice, at
        cdef int first = self.levels.items[0] if self.levels.size else self.trail.size
        if self.own_clause.size and (choice := self.choice_in(self.own_clause.items)):
            return choice
        while self.cursor < self.roots.size + self.trail.size - first:
            at = self.cursor - self.roots.size
            literal = self.roots.items[self.cursor] if at < 0 else self.trail.items[first + at]
            if self.variables[literal >> 1].domain if at < 0 else not self.is_forced(literal >> 1):
                if choice := self.choice_for(literal):
                    return choice
            self.cursor += 1
        return 0

    cdef inline bint is_forced(self, int variable) noexcept:
        cdef int reason = self.variables[variable].reason
        if reason == NO_REASON:
            return variable == self.switch
        return self.arena.items[reason + 1] == DEFINING - variable

    cdef inline int choice_for(self, int literal) noexcept:
        """A literal of the first clause that this one implies and that is not yet true, or 0."""
        cdef int* starts = self.definitions.clause_starts.items
        cdef int* clause = self.definitions.clauses.items + starts[literal]
        cdef int* end = self.definitions.clauses.items + starts[literal + 1]
        cdef int choice
        while clause < end:
            if choice := self.choice_in(clause):
                return choice
            while clause[0]:
                clause += 1
            clause += 1
        return 0

    cdef inline int choice_in(self, int* clause) noexcept:
        """0 if the clause is true. Else its most active literal, of those in phase if any is."""
        cdef int best = 0, in_phase, best_in_phase = -1
        cdef Variable* variable
        while clause[0]:
            if self.values[clause[0]] == 1:
                return 0
            if self.values[clause[0]]:
                variable = &self.variables[clause[0] >> 1]
                in_phase = variable.phase != clause[0] & 1
                if in_phase > best_in_phase or (
                    in_phase == best_in_phase
                    and variable.activity > self.variables[best >> 1].activity
                ):
                    best, best_in_phase = clause[0], in_phase
            clause += 1
        return best

    cdef int update_roots(self) except -1:
        """At level 0, fully propagated, and before `collect` moves the reasons."""
        cdef int i, literal, kept = 0
        for i in range(self.rooted, self.trail.size):
            literal = self.trail.items[i]
            if literal >> 1 != self.switch and not self.is_forced(literal >> 1):
                push(&self.roots, literal)
        for i in range(self.roots.size):
            if self.choice_for(self.roots.items[i]):
                self.roots.items[kept] = self.roots.items[i]
                kept += 1
        self.roots.size, self.rooted, self.cursor = kept, self.trail.size, 0
        return 0

    # The added clauses

    cdef int add_fact(self) except -1:
        cdef int i, variable
        push(&self.unmet, self.facts.size)
        for i in range(self.scratch.size):
            variable = self.scratch.items[i] >> 1
            push(&self.facts, self.scratch.items[i])
            if not self.variables[variable].in_fact and not self.is_leaf(variable):
                push(&self.gates_in_facts, variable)
            self.variables[variable].in_fact = True
        return push(&self.facts, 0)

    cdef inline bint true_at_rest(self, int literal) noexcept:
        return self.variables[literal >> 1].rest != literal & 1

    cdef int meeting_facts(self) except -1:
        """A decision towards an added clause, or 0 if all hold with the unset variables at rest.

        The last solution met them, so only those that relied on a changed value are looked at.
        """
        cdef int i, j, literal
        cdef int* fact
        for i in range(self.rested, self.trail.size):
            literal = self.trail.items[i]
            if not self.true_at_rest(literal):
                self.variables[literal >> 1].rest ^= 1
                for j in range(self.met_by[literal ^ 1].size):
                    push(&self.unmet, self.met_by[literal ^ 1].items[j])
                self.met_by[literal ^ 1].size = 0
        self.rested = self.trail.size
        while self.unmet.size:
            fact = self.facts.items + self.unmet.items[self.unmet.size - 1]
            i = 0
            while fact[i] and not self.true_at_rest(fact[i]):
                i += 1
            if not fact[i]:
                return self.choice_in(fact)
            self.unmet.size -= 1
            push(&self.met_by[fact[i]], fact - self.facts.items)
        # A gate cannot simply be left at rest: its operands must agree.
        for i in range(self.gates_in_facts.size):
            literal = 2 * self.gates_in_facts.items[i]
            literal += not self.true_at_rest(literal)
            if self.values[literal] == UNSET and self.met_by[literal].size:
                return literal
        return 0

    # The heap of variables by activity. It is empty until a query proves hard.

    cdef int enqueue_leaves(self) except -1:
        """For a hard query, which then uses what earlier ones found to matter."""
        cdef int i
        for i in range(self.fixed_leaves.size):
            self.enqueue(self.fixed_leaves.items[i])
        for i in range(self.entered.size):
            if self.is_leaf(self.entered.items[i]):
                self.enqueue(self.entered.items[i])
        self.hard = True
        return 0

    cdef void reward(self, int variable) noexcept:
        cdef int i
        self.variables[variable].activity += self.bump
        if self.variables[variable].heap_slot:
            self.sift_up(variable, self.variables[variable].heap_slot)
        if self.bump > 1e100:
            for i in range(self.switch + 1):
                self.variables[i].activity /= self.bump
            self.bump = 1

    cdef inline int enqueue(self, int variable) except -1:
        cdef Variable* own = &self.variables[variable]
        if own.activity and not own.heap_slot and self.values[2 * variable] == UNSET:
            push(&self.heap, variable)
            self.sift_up(variable, self.heap.size - 1)
        return 0

    cdef inline void sift_up(self, int variable, int slot) noexcept:
        cdef int* heap = self.heap.items
        cdef double activity = self.variables[variable].activity
        while slot > 1 and self.variables[heap[slot // 2]].activity < activity:
            heap[slot] = heap[slot // 2]
            self.variables[heap[slot]].heap_slot = slot
            slot //= 2
        heap[slot] = variable
        self.variables[variable].heap_slot = slot

    cdef int most_active(self) noexcept:
        """The saved phase of the most active unassigned variable, or 0 if there is none."""
        cdef int* heap = self.heap.items
        cdef Variable* variables = self.variables
        cdef int best, last, slot, child
        while self.heap.size > 1:
            self.heap.size -= 1
            best, last, slot, child = heap[1], heap[self.heap.size], 1, 2
            while child < self.heap.size:
                if child + 1 < self.heap.size:
                    child += variables[heap[child + 1]].activity > variables[heap[child]].activity
                if variables[heap[child]].activity <= variables[last].activity:
                    break
                heap[slot] = heap[child]
                variables[heap[slot]].heap_slot = slot
                slot, child = child, 2 * child
            heap[slot] = last
            variables[last].heap_slot = slot
            variables[best].heap_slot = 0
            if self.values[2 * best] == UNSET:
                return 2 * best + 1 - variables[best].phase
        return 0
