cimport cython

@cython.locals(seen=set, order=list, stack=list, finished=list)
cdef list _reverse_postorder(entry, dict successors)

@cython.locals(frequencies=dict, back=double, frequency=double, share=double)
cdef tuple _propagate(list blocks, region, dict trips)
