cimport cython

from irlsp.formats.bgv.decoder cimport SourcePosition
from irlsp.formats.bgv.nodes cimport RawNode

cpdef source_position(RawNode node)

@cython.locals(chain=list)
cpdef list frames(SourcePosition position, until=*)

cdef class Chains:
    cdef frozenset _loop_methods
    cdef dict _known

    @cython.locals(frame=SourcePosition)
    cpdef activation(self, SourcePosition position)
    cdef _enter(self, outer, SourcePosition frame)
