# cython: boundscheck=False, wraparound=False
"""Steps over a BGV file's records without decoding them, and notes where each pool entry is defined.

Each `skip_` method takes the offset of a record and gives the offset after it. When compiled, `data` is
a bare pointer: every read must follow a check of the bounds, as in `byte`, `uint16` and `int32`.
"""

from array import array

from irlsp.formats.bgv.tokens import (
    POOL_CLASS,
    POOL_ENUM,
    POOL_FIELD,
    POOL_METHOD,
    POOL_NEW,
    POOL_NODE,
    POOL_NODE_CLASS,
    POOL_NULL,
    POOL_POSITION,
    POOL_SIGNATURE,
    POOL_STRING,
    PROPERTY_ARRAY,
    PROPERTY_DOUBLE,
    PROPERTY_FALSE,
    PROPERTY_FLOAT,
    PROPERTY_GRAPH,
    PROPERTY_INT,
    PROPERTY_LONG,
    PROPERTY_POOL,
    PROPERTY_TRUE,
)
from irlsp.formats.stream import CutError
from irlsp.ir.dump import DumpError
from irlsp.ir.limits import MAX_NESTING, MAX_NODES, MAX_STRING_BYTES

POOL_IDS = 65536


def damage(what: str, at: int) -> DumpError:
    return DumpError(f"damaged at byte {at}: {what}")


def _zeros(count: int) -> "array[int]":
    return array("q", [0]) * count


class Scanner:
    def __init__(self, content: bytes) -> None:
        self.content = content
        self.data = content
        self.size = len(content)
        self.long_counts = False
        self.max_nesting = MAX_NESTING
        self.max_string = MAX_STRING_BYTES
        self.skimming = True
        self.latest = _zeros(POOL_IDS)
        self.id_count = 0
        self.definitions = _zeros(1024)
        self.definition_count = 0
        self.first = _zeros(1)
        # By the offset of a node class: a byte for each of its edges, 1 where the edge is a list.
        self.shapes: dict[int, bytes] = {}

    def need(self, end: int) -> int:
        if end > self.size:
            self.refuse_cut()
        return end

    def refuse_cut(self) -> int:
        raise CutError(f"ends early, at byte {self.size}")

    def byte(self, at: int) -> int:
        self.need(at + 1)
        return self.data[at]

    def uint16(self, at: int) -> int:
        self.need(at + 2)
        return self.data[at] << 8 | self.data[at + 1]

    def int32(self, at: int) -> int:
        self.need(at + 4)
        high = (self.data[at] ^ 128) - 128
        return high * 16777216 + (self.data[at + 1] << 16 | self.data[at + 2] << 8 | self.data[at + 3])

    def count(self, at: int) -> int:
        """A length of -1, which means null, counts as empty."""
        count = self.int32(at)
        if count < -1:
            raise damage(f"a length of {count}", at)
        return max(count, 0)

    def skip_bytes(self, at: int) -> int:
        length = self.count(at)
        if length > self.max_string:
            raise damage(f"a string of {length} bytes, past the limit of {MAX_STRING_BYTES}", at)
        return self.need(at + 4 + length)

    def deeper(self, depth: int, at: int) -> int:
        if depth >= self.max_nesting:
            raise damage(f"nested past the limit of {MAX_NESTING} levels", at)
        return depth + 1

    def skip_pool(self, at: int, depth: int) -> int:
        token = self.byte(at)
        if token == POOL_NULL:
            return at + 1
        if token == POOL_NEW:
            return self.skip_definition(at, self.deeper(depth, at))
        if token > POOL_NODE:
            raise damage(f"an unknown kind of constant, {token}", at)
        return self.need(at + 3)

    def skip_definition(self, start: int, depth: int) -> int:
        # A position ends with its caller's. Those chains are long, so they take a loop and no depth.
        while self.byte(start + 3) == POOL_POSITION:
            self.note_definition(start)
            start = self.skip_pool(start + 4, depth) + 4
            while self.byte(start) != POOL_NULL:
                start = self.skip_location(start, depth)
            start += 1
            if self.byte(start) != POOL_NEW:
                return self.skip_pool(start, depth)
        self.note_definition(start)
        kind = self.byte(start + 3)
        at = start + 4
        if kind == POOL_STRING:
            return self.skip_bytes(at)
        if kind == POOL_ENUM:
            return self.need(self.skip_pool(at, depth) + 4)
        if kind == POOL_CLASS:
            at = self.skip_bytes(at)
            return at + 1 if self.byte(at) == 0 else self.skip_pools(at + 5, self.count(at + 1), depth)
        if kind == POOL_METHOD:
            return self.skip_bytes(self.skip_pools(at, 3, depth) + 4)
        if kind == POOL_FIELD:
            return self.need(self.skip_pools(at, 3, depth) + 4)
        if kind == POOL_SIGNATURE:
            return self.skip_pools(at + 2, self.uint16(at) + 1, depth)
        if kind == POOL_NODE:
            return self.skip_pool(at + 4, depth)
        if kind == POOL_NODE_CLASS:
            return self.skip_node_class(start, depth)
        raise damage(f"an unknown kind of constant, {kind}", start)

    def skip_pools(self, at: int, count: int, depth: int) -> int:
        for _ in range(count):
            at = self.skip_pool(at, depth)
        return at

    def skip_location(self, at: int, depth: int) -> int:
        return self.skip_bytes(self.skip_pool(at, depth)) + 12

    def skip_node_class(self, start: int, depth: int) -> int:
        at = self.skip_bytes(self.skip_pool(start + 4, depth))
        shape = bytearray()
        for names in (2, 1):  # an input has a name and a type, a successor a name
            count = self.uint16(at)
            at += 2
            for _ in range(count):
                shape.append(self.byte(at))
                at = self.skip_pools(at + 1, names, depth)
        self.shapes[start] = bytes(shape)
        return at

    def property_count(self, at: int) -> int:
        count = self.uint16(at)
        return self.count(at + 2) if count == 0xFFFF and self.long_counts else count

    def first_property(self, at: int) -> int:
        return at + 6 if self.uint16(at) == 0xFFFF and self.long_counts else at + 2

    def skip_properties(self, at: int, depth: int) -> int:
        count = self.property_count(at)
        at = self.first_property(at)
        for _ in range(count):
            # Most of a file is properties whose name and value are both references.
            if (
                at + 7 <= self.size
                and self.data[at] == POOL_STRING
                and self.data[at + 3] == PROPERTY_POOL
                and POOL_STRING <= self.data[at + 4] <= POOL_METHOD
            ):
                at += 7
            else:
                at = self.skip_value(self.skip_pool(at, depth), depth)
        return at

    def skip_value(self, at: int, depth: int) -> int:
        kind = self.byte(at)
        if kind == PROPERTY_POOL:
            return self.skip_pool(at + 1, depth)
        if kind in (PROPERTY_TRUE, PROPERTY_FALSE):
            return at + 1
        if kind in (PROPERTY_INT, PROPERTY_FLOAT):
            return self.need(at + 5)
        if kind in (PROPERTY_LONG, PROPERTY_DOUBLE):
            return self.need(at + 9)
        if kind == PROPERTY_GRAPH:
            depth = self.deeper(depth, at)
            return self.skip_nodes(self.skip_properties(at + 1, depth), depth)
        if kind == PROPERTY_ARRAY:
            kind = self.byte(at + 1)
            if kind == PROPERTY_POOL:
                return self.skip_pools(at + 6, self.count(at + 2), depth)
            if kind in (PROPERTY_INT, PROPERTY_DOUBLE):
                return self.need(at + 6 + self.count(at + 2) * (4 if kind == PROPERTY_INT else 8))
        raise damage(f"an unknown kind of property, {kind}", at)

    def skip_nodes(self, at: int, depth: int) -> int:
        count = self.count(at)
        if count > MAX_NODES:
            raise damage(f"a graph of {count} nodes, past the limit of {MAX_NODES}", at)
        at += 4
        for _ in range(count):
            properties = self.skip_pool(at + 4, depth) + 1
            shape = self.shape(at + 4)  # now, since the properties may reuse the class's id
            at = self.skip_edges(shape, self.skip_properties(properties, depth))
        count = self.count(at)
        at += 4
        for _ in range(count):  # blocks: an id, then a list of nodes and one of successors
            at += 8 + 4 * self.count(at + 4)
            at += 4 + 4 * self.count(at)
        return self.need(at)

    def shape(self, node_class: int) -> bytes:
        shape = self.shapes.get(self.definition(node_class))
        if shape is None:
            raise damage("a node without a class", node_class)
        return shape

    def skip_edges(self, shape: bytes, at: int) -> int:
        for is_list in shape:
            at += 2 + 4 * self.uint16(at) if is_list else 4
        return self.need(at)

    def note_definition(self, at: int) -> int:
        if self.skimming:
            if self.definition_count == len(self.definitions):
                grown = _zeros(4 * self.definition_count)
                for index in range(self.definition_count):
                    grown[index] = self.definitions[index]
                self.definitions = grown
            self.definitions[self.definition_count] = at
            self.definition_count += 1
            pool_id = self.uint16(at + 1)
            self.latest[pool_id] = at
            self.id_count = max(self.id_count, pool_id + 1)
        return at

    def end_skim(self) -> None:
        """Sorts the definitions by id, so that a reference anywhere in the file can be looked up."""
        first = _zeros(self.id_count + 2)
        for index in range(self.definition_count):
            first[self.uint16(self.definitions[index] + 1) + 2] += 1
        for pool_id in range(self.id_count):
            first[pool_id + 2] += first[pool_id + 1]
        ordered = _zeros(self.definition_count + 1)
        for index in range(self.definition_count):
            pool_id = self.uint16(self.definitions[index] + 1)
            ordered[first[pool_id + 1]] = self.definitions[index]
            first[pool_id + 1] += 1
        self.definitions = ordered
        self.first = first
        self.skimming = False

    def definition(self, at: int) -> int:
        """Where the entry that is named at `at` is defined; 0 for null."""
        token = self.byte(at)
        if token == POOL_NEW:
            return at
        if token == POOL_NULL:
            return 0
        return self.latest[self.uint16(at + 1)] if self.skimming else self.definitions[self.rank(at)]

    def rank(self, at: int) -> int:
        """The place among the sorted definitions of the entry that is named at `at`.

        Ids are reused, so that is the last definition of its id that starts no later.
        """
        pool_id = self.uint16(at + 1)
        if self.latest[pool_id] == 0 or self.definitions[self.first[pool_id]] > at:
            raise damage("a reference to nothing", at)
        low = self.first[pool_id]
        high = self.first[pool_id + 1]
        while high - low > 1:
            middle = (low + high) >> 1
            if self.definitions[middle] <= at:
                low = middle
            else:
                high = middle
        return low
