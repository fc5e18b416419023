# cython: language_level=3, boundscheck=False, wraparound=False
"""`subsumption.CubeIndex`, with a signature for each cube that rules out most others at once."""

cimport cython
from libc.stdint cimport uint64_t
from libc.stdlib cimport free, realloc

cdef enum:
    WORDS = 4

cdef struct Entry:
    uint64_t signature[WORDS]
    int frame


cdef Entry entry_of(frozenset cube, int frame) except *:
    cdef Entry entry
    cdef int literal, bit
    entry.signature[:], entry.frame = [0, 0, 0, 0], frame
    for literal in cube:
        bit = (<unsigned int>literal * 2654435761u) >> 24
        entry.signature[bit >> 6] |= (<uint64_t>1) << (bit & 63)
    return entry


cdef inline bint may_be_within(Entry* part, Entry* whole) noexcept:
    cdef uint64_t beyond = 0
    cdef int word
    for word in range(WORDS):
        beyond |= part.signature[word] & ~whole.signature[word]
    return not beyond


@cython.final
cdef class CubeIndex:
    cdef list cubes
    cdef Entry* entries
    cdef Py_ssize_t capacity

    def __cinit__(self):
        self.cubes = []

    def __dealloc__(self):
        free(self.entries)

    def add(self, frozenset cube not None, int frame):
        cdef Entry* entries
        if len(self.cubes) == self.capacity:
            entries = <Entry*>realloc(self.entries, (2 * self.capacity + 16) * sizeof(Entry))
            if not entries:
                raise MemoryError
            self.entries, self.capacity = entries, 2 * self.capacity + 16
        self.entries[len(self.cubes)] = entry_of(cube, frame)
        self.cubes.append(cube)

    def subsuming(self, frozenset cube not None, int lowest):
        cdef Entry own = entry_of(cube, 0)
        cdef Py_ssize_t at
        return [
            (self.entries[at].frame, self.cubes[at])
            for at in range(len(self.cubes))
            if self.entries[at].frame >= lowest
            and may_be_within(&self.entries[at], &own)
            and self.cubes[at] <= cube
        ]

    def highest_subsuming(self, frozenset cube not None, int lowest):
        cdef Entry own = entry_of(cube, 0)
        cdef Py_ssize_t at
        found = None
        for at in range(len(self.cubes)):
            if (
                self.entries[at].frame >= lowest
                and may_be_within(&self.entries[at], &own)
                and self.cubes[at] <= cube
            ):
                found, lowest = self.entries[at].frame, self.entries[at].frame + 1
        return found

    def take_subsumed(self, frozenset cube not None, int highest):
        cdef Entry own = entry_of(cube, 0)
        cdef Py_ssize_t at, last
        found = []
        for at in range(len(self.cubes) - 1, -1, -1):
            if (
                may_be_within(&own, &self.entries[at])
                and self.entries[at].frame <= highest
                and cube <= self.cubes[at]
            ):
                found.append((self.entries[at].frame, self.cubes[at]))
                last = len(self.cubes) - 1
                self.entries[at], self.cubes[at] = self.entries[last], self.cubes[last]
                self.cubes.pop()
        return found
