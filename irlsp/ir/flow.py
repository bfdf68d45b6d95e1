"""Blocks, loops and frequencies, derived from control edges. Dumps' own block lists are often stale."""

from collections.abc import Collection, Mapping, Sequence

from irlsp.ir.graph import Block

MAX_TRIPS = 1e6
MAX_FREQUENCY = 1e9


def build_blocks(
    entry: int,
    successors: Mapping[int, Sequence[int]],
    probabilities: Mapping[int, Sequence[float]],
    unprofiled: Collection[int] = (),
) -> list[Block]:
    """The blocks that `entry` reaches, in reverse postorder, with their loops and frequencies.

    The arguments are keyed by control node. A split with no probabilities is taken as even.
    """
    following = dict(successors)
    order = _reverse_postorder(entry, following)
    arrivals = dict.fromkeys(order, 0)
    arrivals[entry] = 1
    for node in order:
        for target in following.get(node, ()):
            arrivals[target] += 1

    blocks: list[Block] = []
    block_of: dict[int, int] = {}
    for node in order:
        if node in block_of:
            continue
        block = Block(len(blocks), [node])
        blocks.append(block)
        block_of[node] = block.id
        targets = following.get(node, ())
        while len(targets) == 1 and arrivals[targets[0]] == 1:
            block.nodes.append(targets[0])
            block_of[targets[0]] = block.id
            targets = following.get(targets[0], ())

    guessed: set[int] = set()
    for block in blocks:
        last = block.nodes[-1]
        targets = following.get(last, ())
        block.successors = [block_of[target] for target in targets]
        given = probabilities.get(last, ())
        if len(given) == len(targets) and all(0 <= share <= 1 for share in given):
            block.probabilities = list(given)
            if last in unprofiled:
                guessed.add(block.id)
        else:
            block.probabilities = [1 / len(targets) for _ in targets]
            if len(targets) > 1:
                guessed.add(block.id)
    _weigh(blocks, guessed)
    return blocks


def _reverse_postorder(entry: int, successors: dict[int, Sequence[int]]) -> list[int]:
    seen = set()
    order = []
    stack = [entry]
    finished = [False]
    while stack:
        node = stack.pop()
        if finished.pop():
            order.append(node)
        elif node not in seen:
            seen.add(node)
            stack.append(node)
            finished.append(True)
            for target in successors.get(node, ()):
                stack.append(target)
                finished.append(False)
    order.reverse()
    return order


def _weigh(blocks: list[Block], guessed: set[int]) -> None:
    """Wu and Larus's propagation: inner loops first, each giving its header a trip count."""
    loops = _loops(blocks)
    for header, body in loops:
        for member in body:
            blocks[member].loop_depth += 1
            blocks[member].loop = header
    frequencies, endless = _frequencies(blocks, loops)
    for block in blocks:
        block.frequency = min(frequencies.get(block.id, 0.0), MAX_FREQUENCY)
    if guessed:
        _mark_estimates(blocks, guessed, loops)
    for member in endless:
        blocks[member].estimated = True


def _frequencies(
    blocks: list[Block], loops: list[tuple[int, list[int]]]
) -> tuple[dict[int, float], set[int]]:
    """Also gives the blocks of loops that had never been left. Those count one trip: all that is known."""
    trips: dict[int, float] = {}
    endless: set[int] = set()
    for header, body in reversed(loops):
        leaving = 1 - _propagate(blocks, body, trips)[1]
        if leaving > 1e-12:
            trips[header] = min(1 / leaving, MAX_TRIPS)
        else:
            endless.update(body)
    return _propagate(blocks, range(len(blocks)), trips)[0], endless


def _loops(blocks: list[Block]) -> list[tuple[int, list[int]]]:
    """Each header with its body in order, outer loops first."""
    predecessors: list[list[int]] = [[] for _ in blocks]
    for block in blocks:
        for target in block.successors:
            predecessors[target].append(block.id)
    loops = []
    for header, sources in enumerate(predecessors):
        pending = [source for source in sources if source >= header]
        if not pending:
            continue
        body = {header}
        while pending:
            member = pending.pop()
            if member > header and member not in body:
                body.add(member)
                pending.extend(predecessors[member])
        loops.append((header, sorted(body)))
    return loops


def _propagate(
    blocks: list[Block], region: Sequence[int], trips: Mapping[int, float]
) -> tuple[dict[int, float], float]:
    """Frequencies for one entry into the region, and the share that comes back to its first block."""
    frequencies = {region[0]: 1.0}
    back = 0.0
    for member in region:
        block = blocks[member]
        frequency = min(frequencies.get(member, 0.0) * trips.get(member, 1.0), MAX_FREQUENCY)
        frequencies[member] = frequency
        for place, target in enumerate(block.successors):
            share = block.probabilities[place]
            if target > member:
                frequencies[target] = frequencies.get(target, 0.0) + frequency * share
            elif target == region[0]:
                back += frequency * share
    return frequencies, back


def _mark_estimates(blocks: list[Block], guessed: set[int], loops: list[tuple[int, list[int]]]) -> None:
    """A frequency is an estimate if it moves when the guessed branches lean another way."""
    leaning = [
        Block(block.id, block.nodes, block.successors, _lean(block.probabilities))
        if block.id in guessed
        else block
        for block in blocks
    ]
    frequencies, _ = _frequencies(leaning, loops)
    for block in blocks:
        block.estimated = abs(frequencies.get(block.id, 0.0) - block.frequency) > 0.01 * block.frequency


def _lean(shares: list[float]) -> list[float]:
    weights = [share * (place + 1) for place, share in enumerate(shares)]
    total = sum(weights) or 1.0
    return [weight / total for weight in weights]
