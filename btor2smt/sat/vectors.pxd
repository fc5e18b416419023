"""A growing array of C integers, for the compiled modules. It starts zeroed."""

from libc.stdlib cimport realloc

cdef struct Vector:
    int* items
    int size
    int capacity


cdef inline int grow(Vector* vector) except -1:
    cdef int* items = NULL
    if vector.capacity < 1 << 29:
        items = <int*>realloc(vector.items, (2 * vector.capacity + 4) * sizeof(int))
    if not items:
        raise MemoryError
    vector.items, vector.capacity = items, 2 * vector.capacity + 4
    return 0


cdef inline int push(Vector* vector, int item) except -1:
    if vector.size == vector.capacity:
        grow(vector)
    vector.items[vector.size] = item
    vector.size += 1
    return 0


cdef inline int ascending(const void* a, const void* b) noexcept nogil:
    return (<int*>a)[0] - (<int*>b)[0]
