"""A site's nodes, which differ and which jobs share.

The *kernels*, which `kernels.py` lists, are plain Python that Numba can compile. Compiled, they
check no index, and none may be negative. So try a change on small sites first, where they run as
they are written.
"""
