cimport cython

from libc.stdint cimport int64_t

ctypedef int64_t i64
ctypedef long long[::1] Offsets

cdef int POOL_NEW, POOL_STRING, POOL_ENUM, POOL_CLASS, POOL_METHOD, POOL_NULL, POOL_NODE_CLASS
cdef int POOL_FIELD, POOL_SIGNATURE, POOL_POSITION, POOL_NODE
cdef int PROPERTY_POOL, PROPERTY_INT, PROPERTY_LONG, PROPERTY_DOUBLE, PROPERTY_FLOAT
cdef int PROPERTY_TRUE, PROPERTY_FALSE, PROPERTY_ARRAY, PROPERTY_GRAPH

@cython.final
cdef class Scanner:
    cdef readonly bytes content
    cdef const unsigned char* data
    cdef readonly i64 size
    cdef public bint long_counts
    cdef bint skimming
    cdef i64 max_nesting, max_string, id_count
    cdef readonly i64 definition_count
    cdef Offsets latest, definitions, first
    cdef dict shapes

    cdef inline i64 need(self, i64 end) except -1
    cdef i64 refuse_cut(self) except -1
    cdef inline i64 byte(self, i64 at) except -1
    cdef inline i64 uint16(self, i64 at) except -1
    @cython.locals(high=i64)
    cdef inline i64 int32(self, i64 at) except? -2
    @cython.locals(count=i64)
    cpdef i64 count(self, i64 at) except -1
    @cython.locals(length=i64)
    cpdef i64 skip_bytes(self, i64 at) except -1
    cdef inline i64 deeper(self, i64 depth, i64 at) except -1
    @cython.locals(token=i64)
    cdef inline i64 skip_pool(self, i64 at, i64 depth) except -1
    @cython.locals(kind=i64, at=i64)
    cdef i64 skip_definition(self, i64 start, i64 depth) except -1
    @cython.locals(_=i64)
    cpdef i64 skip_pools(self, i64 at, i64 count, i64 depth) except -1
    cdef inline i64 skip_location(self, i64 at, i64 depth) except -1
    @cython.locals(at=i64, count=i64, names=i64, _=i64)
    cdef i64 skip_node_class(self, i64 start, i64 depth) except -1
    @cython.locals(count=i64)
    cdef inline i64 property_count(self, i64 at) except -1
    cdef inline i64 first_property(self, i64 at) except -1
    @cython.locals(count=i64, _=i64)
    cpdef i64 skip_properties(self, i64 at, i64 depth) except -1
    @cython.locals(kind=i64)
    cpdef i64 skip_value(self, i64 at, i64 depth) except -1
    @cython.locals(count=i64, _=i64, properties=i64, shape=bytes)
    cpdef i64 skip_nodes(self, i64 at, i64 depth) except -1
    cdef inline bytes shape(self, i64 node_class)
    @cython.locals(is_list=cython.uchar)
    cdef inline i64 skip_edges(self, bytes shape, i64 at) except -1
    @cython.locals(grown=Offsets, index=i64, pool_id=i64)
    cdef i64 note_definition(self, i64 at) except -1
    @cython.locals(first=Offsets, ordered=Offsets, index=i64, pool_id=i64)
    cpdef end_skim(self)
    @cython.locals(token=i64)
    cdef inline i64 definition(self, i64 at) except -1
    @cython.locals(pool_id=i64, low=i64, high=i64, middle=i64)
    cdef i64 rank(self, i64 at) except -1
