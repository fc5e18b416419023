# cython: language_level=3, boundscheck=False, wraparound=False
"""`gates.Gates` on C arrays. The tests hold the two to the same gates under the same numbers."""

cimport cython
from libc.stdint cimport uint32_t
from libc.stdlib cimport abs, calloc, free, qsort, realloc

from btor2smt.sat.vectors cimport Vector, ascending, push

cdef enum:
    TRUE = 1
    FALSE = -1


@cython.final
cdef class Table:
    """Reads as a list of `Gate` tuples."""

    def __dealloc__(self):
        free(self.rows)

    def __len__(self):
        return self.count

    def __getitem__(self, at):
        if isinstance(at, slice):
            return [self[number] for number in range(self.count)[at]]
        cdef int gate = at
        if not 0 <= gate < self.count:
            raise IndexError(f"there is no gate {gate}")
        return self.rows[gate].kind, self.rows[gate].a, self.rows[gate].b, self.rows[gate].c

    cdef int append(self, Row row) except -1:
        cdef Row* rows = NULL
        if self.count == self.capacity:
            if self.capacity < 1 << 29:
                rows = <Row*>realloc(self.rows, (2 * <size_t>self.capacity + 64) * sizeof(Row))
            if not rows:
                raise MemoryError
            self.rows, self.capacity = rows, 2 * self.capacity + 64
        self.rows[self.count] = row
        self.count += 1
        return self.count - 1

    cdef int checked(self, int literal) except? 0:
        if not -self.count < literal < self.count:
            raise IndexError(f"there is no gate {literal}")
        return literal


cdef inline uint32_t hashed(Row row) noexcept:
    cdef uint32_t mixed = (
        <uint32_t>row.a * 2654435761u + <uint32_t>row.b * 2246822519u + <uint32_t>row.c * 3266489917u
    )
    return (mixed ^ mixed >> 15) + row.kind


@cython.final
cdef class Gates:
    cdef readonly Table table
    cdef int* slots  # open addressing; 0 is empty
    cdef uint32_t mask, shared

    def __cinit__(self):
        self.table = Table()
        self.fresh_word(2)
        self.rehash(255)

    def __dealloc__(self):
        free(self.slots)

    def fresh(self):
        return self.table.append(Row(FREE, False, 0, 0, 0))

    def fresh_word(self, int width):
        return [self.table.append(Row(FREE, False, 0, 0, 0)) for _ in range(width)]

    cpdef int and_(self, int a, int b) except 0:
        if a > b:
            a, b = b, a
        if a == FALSE or b == FALSE or a == -b:
            return FALSE
        if a == TRUE or a == b:
            return b
        if b == TRUE:
            return a
        return self.share(Row(AND, False, a, b, 0))

    def or_(self, int a, int b):
        return -self.and_(-a, -b)

    cpdef int xor(self, int a, int b) except 0:
        cdef int sign = 1 if (a < 0) == (b < 0) else -1
        a, b = min(abs(a), abs(b)), max(abs(a), abs(b))
        if a == b:
            return -sign
        if a == TRUE:
            return -sign * b
        return sign * self.share(Row(XOR, False, a, b, 0))

    cpdef int mux(self, int condition, int then, int otherwise) except 0:
        if condition < 0:
            condition, then, otherwise = -condition, otherwise, then
        if condition == TRUE or then == otherwise:
            return then
        if then == TRUE or then == condition:
            return -self.and_(-condition, -otherwise)
        if then == FALSE or then == -condition:
            return self.and_(-condition, otherwise)
        if otherwise == FALSE or otherwise == condition:
            return self.and_(condition, then)
        if otherwise == TRUE or otherwise == -condition:
            return -self.and_(condition, -then)
        if then == -otherwise:
            return self.xor(condition, otherwise)
        if then < 0:
            return -self.share(Row(MUX, False, condition, -then, -otherwise))
        return self.share(Row(MUX, False, condition, then, otherwise))

    cpdef int majority(self, int a, int b, int c) except 0:
        if abs(a) > abs(b):
            a, b = b, a
        if abs(b) > abs(c):
            b, c = c, b
            if abs(a) > abs(b):
                a, b = b, a
        if a == b or b == c:
            return b
        if a == -b:
            return c
        if b == -c:
            return a
        if a == TRUE:
            return -self.and_(-b, -c)
        if a == FALSE:
            return self.and_(b, c)
        if a < 0:
            return -self.share(Row(MAJORITY, False, -a, -b, -c))
        return self.share(Row(MAJORITY, False, a, b, c))

    def all_of(self, literals):
        return self.conjunction(list(literals))

    def any_of(self, literals):
        return -self.conjunction([-<int>literal for literal in literals])

    cpdef int make(self, int kind, int a, int b, int c) except 0:
        if kind == AND:
            return self.and_(a, b)
        if kind == MUX:
            return self.mux(a, b, c)
        return self.xor(a, b) if kind == XOR else self.majority(a, b, c)

    def cone(self, roots, dict successors=None):
        cdef Vector found = Vector(NULL, 0, 0)
        cdef int at = 0
        cdef Row row
        try:
            for root in roots:
                self.visit(&found, self.table.checked(root))
            while at < found.size:
                row = self.table.rows[found.items[at]]
                if row.kind == FREE and successors:
                    row.a = self.table.checked(successors.get(found.items[at], 0))
                self.visit(&found, row.a)
                self.visit(&found, row.b)
                self.visit(&found, row.c)
                at += 1
            qsort(found.items, found.size, sizeof(int), ascending)
            return [found.items[at] for at in range(found.size)]
        finally:
            for at in range(found.size):
                self.table.rows[found.items[at]].visited = False
            free(found.items)

    cdef inline int visit(self, Vector* found, int literal) except -1:
        if abs(literal) > TRUE and not self.table.rows[abs(literal)].visited:
            push(found, abs(literal))
            self.table.rows[abs(literal)].visited = True
        return 0

    cdef int conjunction(self, list level) except 0:
        cdef Py_ssize_t size = len(level), at
        if FALSE in level:
            return FALSE
        while size > 1:
            for at in range(size // 2):
                level[at] = self.and_(level[2 * at], level[2 * at + 1])
            if size & 1:
                level[size // 2] = level[size - 1]
            size = (size + 1) // 2
        return level[0] if size else TRUE

    cdef int share(self, Row row) except 0:
        cdef uint32_t slot = hashed(row) & self.mask
        cdef Row* other
        while self.slots[slot]:
            other = &self.table.rows[self.slots[slot]]
            if other.a == row.a and other.b == row.b and other.c == row.c and other.kind == row.kind:
                return self.slots[slot]
            slot = (slot + 1) & self.mask
        self.table.checked(max(abs(row.a), abs(row.b), abs(row.c)))
        self.slots[slot] = self.table.append(row)
        self.shared += 1
        if 2 * self.shared > self.mask:
            self.rehash(2 * self.mask + 1)
        return self.table.count - 1

    cdef int rehash(self, uint32_t mask) except -1:
        cdef int* slots = <int*>calloc(<size_t>mask + 1, sizeof(int))
        cdef uint32_t slot
        cdef int gate
        if not slots:
            raise MemoryError
        free(self.slots)
        self.slots, self.mask = slots, mask
        for gate in range(self.table.count):
            if self.table.rows[gate].kind != FREE:
                slot = hashed(self.table.rows[gate]) & mask
                while slots[slot]:
                    slot = (slot + 1) & mask
                slots[slot] = gate
        return 0


@cython.final
cdef class Valuation:
    """The value of every gate, later ones too, when these free gates are 1 and the others 0."""

    cdef Table table
    cdef bytearray truths
    cdef int known

    def __init__(self, Table table not None, ones):
        self.table, self.truths, self.known = table, bytearray(table.count), 0
        self.truths[TRUE] = 1
        for gate in ones:
            self.truths[abs(table.checked(gate))] = 1

    cpdef bint holds(self, int literal) except -1:
        if abs(literal) >= self.known:
            self.evaluate_through(abs(self.table.checked(literal)))
        return (<char*>self.truths)[abs(literal)] != (literal < 0)

    cdef int evaluate_through(self, int last) except -1:
        self.truths += bytes(self.table.count - len(self.truths))
        cdef char* truths = self.truths
        cdef char a, b, c
        cdef int gate
        cdef Row row
        for gate in range(self.known, last + 1):
            row = self.table.rows[gate]
            a = truths[abs(row.a)] ^ (row.a < 0)
            b = truths[abs(row.b)] ^ (row.b < 0)
            c = truths[abs(row.c)] ^ (row.c < 0)
            if row.kind == AND:
                truths[gate] = a & b
            elif row.kind == MUX:
                truths[gate] = b if a else c
            elif row.kind != FREE:
                truths[gate] = a ^ b if row.kind == XOR else a + b + c > 1
        self.known = last + 1
        return 0
