cimport cython

from irlsp.formats.bgv.scanner cimport Scanner, i64

cdef int POOL_STRING, POOL_ENUM, POOL_CLASS, POOL_METHOD, POOL_NULL, POOL_NODE_CLASS
cdef int POOL_FIELD, POOL_SIGNATURE, POOL_POSITION, POOL_NODE
cdef int PROPERTY_POOL, PROPERTY_INT, PROPERTY_LONG, PROPERTY_DOUBLE, PROPERTY_FLOAT
cdef int PROPERTY_TRUE, PROPERTY_FALSE, PROPERTY_ARRAY

@cython.final
cdef class Decoder:
    cdef readonly Scanner scanner
    cdef list entries

    cpdef str string(self, i64 at)
    @cython.locals(rank=i64)
    cpdef entry(self, i64 at)
    @cython.locals(start=i64)
    cdef expect(self, i64 at, i64 kind)
    @cython.locals(scanner=Scanner, kind=i64, at=i64)
    cdef decode(self, i64 start)
    @cython.locals(_=i64)
    cdef list strings(self, i64 at, i64 count)
    @cython.locals(scanner=Scanner, names=i64, ordinal=i64)
    cdef enum_constant(self, i64 at)
    @cython.locals(scanner=Scanner, count=i64, _=i64)
    cdef node_class(self, i64 at)
    @cython.locals(scanner=Scanner, kind=i64, count=i64, _=i64)
    cpdef value(self, i64 at)
    @cython.locals(scanner=Scanner, count=i64, _=i64)
    cpdef dict properties(self, i64 at)
    @cython.locals(scanner=Scanner, count=i64, _=i64, found=bint)
    cdef find(self, i64 at, str name)

@cython.final
cdef class SourcePosition:
    cdef Decoder decoder
    cdef readonly object method
    cdef readonly i64 bci
    cdef i64 locations, location_count, caller_at

    @cython.locals(scanner=Scanner)
    cdef read(self, i64 at)
    cpdef caller(self)
    @cython.locals(scanner=Scanner, line=i64)
    cpdef host(self)
    @cython.locals(scanner=Scanner, caller=SourcePosition, at=i64, language=i64, numbers=i64)
    cpdef section(self)
