cimport cython

cdef enum:
    FREE, AND, XOR, MUX, MAJORITY

cdef struct Row:
    short kind
    char visited
    int a
    int b
    int c


@cython.final
cdef class Table:
    cdef Row* rows
    cdef int count, capacity

    cdef int append(self, Row row) except -1
    cdef int checked(self, int literal) except? 0
