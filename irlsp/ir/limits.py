"""Bounds on what a dump may ask for. Each is far above what real compilers write."""

MAX_STRING_BYTES = 64 * 2**20
MAX_NESTING = 200
MAX_NODES = 5_000_000
MAX_RECORDS = 2_000_000
"""Graphs and groups in one file."""
MAX_GZIP_RATIO = 200
"""Real dumps shrink about 5 to 50 times."""
GZIP_ALLOWANCE = 64 * 2**20
"""What any gzipped file may expand to, whatever its ratio."""
MAX_FRAMES = 10_000
"""In one inlining chain."""
MAX_CHUNK_BYTES = 512 * 2**20
"""Of a recording. The JDK starts a new chunk at 12 MB, and async-profiler at 100 MB."""
MAX_STACKS = 1_000_000
"""Distinct ones in a recording. Its distinct frames have the same limit."""
