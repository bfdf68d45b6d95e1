cimport cython

from irlsp.formats.bgv.decoder cimport Decoder
from irlsp.formats.bgv.scanner cimport Scanner, i64

cdef int POOL_NODE_CLASS

cdef class RawNode

@cython.final
cdef class RawGraph:
    cdef readonly Decoder decoder
    cdef readonly dict nodes, by_class

    @cython.locals(scanner=Scanner, node=RawNode, count=i64, _=i64)
    cdef read_nodes(self, i64 at)
    @cython.locals(users=dict, user=RawNode, slot=i64)
    cpdef dict usages(self, list of, tuple ignoring)

@cython.final
cdef class RawNode:
    cdef readonly RawGraph graph
    cdef readonly object id, node_class, name
    cdef bytes lists
    cdef i64 properties_at, edges_at

    cpdef get(self, str name)
    @cython.locals(scanner=Scanner, at=i64, earlier=i64)
    cdef i64 slot_at(self, i64 slot) except -1
    cdef inline node_at(self, i64 at)
    @cython.locals(at=i64, index=i64)
    cpdef list slot(self, i64 slot)
    cpdef list all(self, str port)
    @cython.locals(slot=i64)
    cpdef list successors(self)
