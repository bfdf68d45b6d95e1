cimport cython

from libc.stdint cimport int64_t

ctypedef int64_t i64

cdef int LONG, INT, BYTE, FLOAT, STRING, RECORD, ARRAY, UNKNOWN
cdef int _EMPTY, _POOLED, _CHARS, _LATIN1
cdef i64 _INT_SIGN, _LAST_BYTE

@cython.final
cdef class Layout:
    cdef public bytes kinds
    cdef public list parts

@cython.final
cdef class Tlabs:
    cdef dict room, left

    @cython.locals(left=i64)
    cdef i64 weigh_outside(self, i64 thread, i64 size) except -1
    @cython.locals(credited=i64)
    cdef i64 weigh_new(self, i64 thread, i64 tlab, i64 size) except -1

@cython.final
cdef class Tally:
    cdef Layout layout
    cdef i64 time, thread, stack, subject, weight, size
    cdef readonly dict sums
    cdef public dict earliest
    cdef public Tlabs tlabs

@cython.final
cdef class Table:
    cdef object work_out
    cdef dict known

@cython.final
cdef class Clock:
    cdef double slices_per_tick, at_zero
    cdef i64 first, last

    @cython.locals(place=double)
    cdef inline i64 slice_of(self, i64 ticks)

@cython.final
cdef class Scanner:
    cdef readonly bytes content
    cdef readonly i64 base, at, end
    cdef i64 max_nesting, max_string

    cdef i64 refuse_end(self) except -1
    cpdef i64 seek(self, i64 at) except -1
    @cython.locals(size=i64)
    cpdef i64 open_event(self, i64 at) except? -1
    cpdef inline i64 byte(self) except -1
    @cython.locals(value=i64, shift=i64, byte=i64)
    cpdef inline i64 int64(self) except? -1
    @cython.locals(value=i64)
    cdef inline i64 int32(self) except? -1
    @cython.locals(count=i64)
    cpdef i64 count(self) except -1
    @cython.locals(encoding=i64, length=i64, _=i64, data=bytes)
    cpdef string(self)
    @cython.locals(length=i64)
    cdef i64 string_length(self, i64 encoding) except -1
    @cython.locals(encoding=i64, length=i64, _=i64)
    cdef i64 skip_string(self) except -1
    @cython.locals(place=i64)
    cdef i64 skip(self, Layout layout, i64 depth) except -1
    @cython.locals(kind=i64, part=Layout, _=i64)
    cdef inline i64 number(self, Layout layout, i64 place, i64 depth) except? -1
    @cython.locals(place=i64, kind=i64, start=i64, number=i64)
    cpdef list values(self, Layout layout)
    @cython.locals(before=i64, part=Layout, found=list, start=i64, _=i64)
    cpdef bytes look_up_elements(self, Layout layout, i64 place, Table table)
    @cython.locals(key=i64, _=i64)
    cpdef index_constants(self, Layout layout, dict offsets)
    @cython.locals(_=i64, attributes=dict, children=list)
    cpdef tuple element(self, list strings, i64 depth)
    @cython.locals(index=i64)
    cdef listed(self, list strings)
    @cython.locals(at=i64)
    cpdef read_events(self, i64 start, dict wanted, Clock clock)
    @cython.locals(
        ticks=i64, thread=i64, stack=i64, subject=i64, size=i64, weight=i64, place=i64, value=i64,
        slices=dict, sums=list,
    )
    cdef i64 add(self, Tally tally, Clock clock) except -1
