"""Gives floating nodes a block, so that a picture can show them as rows."""

import networkx as nx

from irlsp.ir.graph import Block, EdgeKind, Graph, Role


def dominators(blocks: list[Block]) -> dict[int, int]:
    """Each block's immediate dominator. The entry has none."""
    flow: nx.DiGraph[int] = nx.DiGraph()
    flow.add_node(0)
    flow.add_edges_from((block.id, target) for block in blocks for target in block.successors)
    return {block: above for block, above in nx.immediate_dominators(flow, 0).items() if block != 0}


def schedule(graph: Graph) -> None:
    """Sets every node's block and lists it there, after its inputs.

    `graph.blocks` must hold the fixed nodes. A phi needs an association edge from its merge, and its
    data edges in the order of the merge's control edges. The rest floats as the compilers would have
    it: as late as its usages allow, but out of the loops that it does not depend on.
    """
    blocks = graph.blocks
    if not blocks:
        return
    inputs: dict[int, list[int]] = {node: [] for node in graph.nodes}
    arrivals: dict[int, list[int]] = {}
    merge_of: dict[int, int] = {}
    for edge in graph.edges:
        if edge.kind is EdgeKind.CONTROL:
            arrivals.setdefault(edge.target, []).append(edge.source)
        elif edge.kind is EdgeKind.ASSOCIATION and graph.nodes[edge.target].role is Role.PHI:
            merge_of[edge.target] = edge.source
        else:
            inputs[edge.target].append(edge.source)

    home = {node: block.id for block in blocks for node in block.nodes}
    phis = {phi: merge for phi, merge in merge_of.items() if merge in home and phi not in home}
    home.update({phi: home[merge] for phi, merge in phis.items()})
    floating = _inputs_first([node for node in graph.nodes if node not in home], inputs, set(home))

    above = dominators(blocks)
    earliest = dict(home)
    for node in floating:
        earliest[node] = max((earliest.get(source, 0) for source in inputs[node]), default=0)

    latest: dict[int, int] = {}
    rank, ruled = _subtrees(len(blocks), above)

    def use(node: int, block: int) -> None:
        common = latest.get(node, block)
        while rank[block] not in ruled[common]:
            common = above[common]
        latest[node] = common

    for node, block_id in home.items():
        ends = arrivals.get(phis[node], []) if node in phis else []
        for place, source in enumerate(inputs[node]):
            use(source, home.get(ends[place], block_id) if len(ends) == len(inputs[node]) else block_id)
    for node in reversed(floating):
        best = candidate = latest.get(node, earliest[node])
        while inputs[node] and candidate > earliest[node] and above[candidate] >= earliest[node]:
            candidate = above[candidate]
            if blocks[candidate].loop_depth < blocks[best].loop_depth:
                best = candidate
        home[node] = best
        for source in inputs[node]:
            use(source, best)

    for node, block_id in home.items():
        graph.nodes[node].block = block_id
    _order_rows(blocks, home, list(phis), floating, inputs)


def _subtrees(count: int, above: dict[int, int]) -> tuple[list[int], list[range]]:
    """Numbers the blocks so that those which one block dominates are a range."""
    sizes = [1] * count
    for block in range(count - 1, 0, -1):
        sizes[above.get(block, 0)] += sizes[block]
    rank, free = [0] * count, [1] * count
    for block in range(1, count):
        parent = above.get(block, 0)
        rank[block] = rank[parent] + free[parent]
        free[parent] += sizes[block]
    return rank, [range(first, first + size) for first, size in zip(rank, sizes, strict=True)]


def _order_rows(
    blocks: list[Block],
    home: dict[int, int],
    phis: list[int],
    floating: list[int],
    inputs: dict[int, list[int]],
) -> None:
    inputs = inputs | {phi: [] for phi in phis}
    is_phi = set(phis)
    members: dict[int, list[int]] = {}
    for node in phis + floating:
        members.setdefault(home[node], []).append(node)
    for block in blocks:
        own = members.get(block.id, [])
        local = set(own)
        first, *rest = block.nodes
        sources = {node: [source for source in inputs[node] if source in local] for node in own + rest}
        leading = [node for node in own if node in is_phi]
        block.nodes = [first, *_inputs_first([*leading, *rest[:-1], *own, *rest[-1:]], sources, set())]


def _inputs_first(nodes: list[int], inputs: dict[int, list[int]], seen: set[int]) -> list[int]:
    order = []
    for root in nodes:
        if root in seen:
            continue
        seen.add(root)
        stack = [(root, iter(inputs[root]))]
        while stack:
            source = next((source for source in stack[-1][1] if source not in seen), None)
            if source is None:
                order.append(stack.pop()[0])
            else:
                seen.add(source)
                stack.append((source, iter(inputs[source])))
    return order
