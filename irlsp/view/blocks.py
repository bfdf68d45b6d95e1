"""The whole function as basic blocks with nodes as rows.

A folded path is a row under its branch, and blocks that then simply follow each other share a box.
"""

from collections import Counter
from collections.abc import Collection
from math import isclose

from irlsp.findings.wording import counted, number
from irlsp.ir.graph import Block, EdgeKind, Role
from irlsp.view.hot_paths import folded_regions, predecessors, shown_blocks
from irlsp.view.listing import list_nodes, note_lines
from irlsp.view.picture import Box, Cell, Link, Loop, Options, Picture, Row, printable
from irlsp.view.rows import Scene

_ROWS_IN_FULL = 100
"""A picture with more than this is brief."""
_MARKED_BLOCKS = 40
_HEAT = ((99.5, "hottest"), (1.95, "hot"), (0.495, "usual"))


def frequency_text(block: Block) -> str:
    return f"{'~' if block.estimated else ''}{number(block.frequency)} per call"


def draw_blocks(scene: Scene, options: Options, hot: float) -> Picture:
    return _Blocks(scene, options, hot).picture()


class _Blocks:
    def __init__(self, scene: Scene, options: Options, hot: float) -> None:
        self.scene = scene
        self.graph = graph = scene.folded.graph
        self.opened = set(options.opened)
        self.hot = hot
        marked = self._blocks_of([*scene.findings, *scene.changes])[:_MARKED_BLOCKS]
        wanted = self._blocks_of(scene.focus)[:_MARKED_BLOCKS] + marked
        coolest = 0 if "cold" in options.unfolded else hot
        self.shown = shown_blocks(graph.blocks, coolest, self._blocks_of(options.opened), wanted)
        listed = {node for block in self.shown for node in graph.blocks[block].nodes} - scene.folded.hidden
        self.brief = "routine" not in options.unfolded and len(listed) > _ROWS_IN_FULL
        self.regions = folded_regions(graph.blocks, self.shown)
        self.predecessors = predecessors(graph.blocks)
        self.branch_names = {
            (graph.nodes[edge.source].block, graph.nodes[edge.target].block): edge.name
            for edge in graph.edges
            if edge.kind is EdgeKind.CONTROL and edge.name
        }
        self.id_width = len(str(max(graph.nodes)))

    def _blocks_of(self, nodes: Collection[int]) -> list[int]:
        blocks = (self.graph.nodes[node].block for node in nodes if node in self.graph.nodes)
        return [block for block in dict.fromkeys(blocks) if block is not None]

    def picture(self) -> Picture:
        blocks = [self.graph.blocks[block] for block in sorted(self.shown)]
        blocks = [block for block in blocks if not self._is_passage(block)]
        jumps = {block.id: self._jumps(block) for block in blocks}
        arrivals = Counter(target for leaving in jumps.values() for target, _, _ in leaving)

        picture = Picture()
        box_of: dict[int, int] = {}
        frequencies = []
        for block in blocks:
            rows = self._rows(block)
            if block.id not in box_of:
                box_of[block.id] = len(picture.boxes)
                picture.boxes.append(Box(self._heading(block), f"block {self._heat(block)}", block.loop))
                frequencies.append(block.frequency)
                self._add_loops(picture, block.loop)
            elif rows:
                rows[0].aside = f"B{block.id}"
                rows[0].divided = True
            picture.boxes[box_of[block.id]].rows += rows
            if len(jumps[block.id]) == 1:
                follower = self.graph.blocks[jumps[block.id][0][0]]
                # The box's heading must be true of all its blocks.
                as_often = isclose(follower.frequency, frequencies[box_of[block.id]], rel_tol=0.05)
                if (
                    as_often
                    and follower.loop == block.loop
                    and arrivals[follower.id] == 1
                    and follower.id > block.id
                ):
                    box_of[follower.id] = box_of[block.id]
                    jumps[block.id] = []
        note_lines(self.graph, picture.boxes)
        for block in blocks:
            for target, label, share in jumps[block.id]:
                back = target <= block.id
                style = "control back" if back else "control"
                weight = 1 if back else 1 + round(4 * share)
                picture.links.append(Link(box_of[block.id], box_of[target], style, label, back, weight))
        return picture

    def _is_passage(self, block: Block) -> bool:
        """An empty block on the way from one block to another is drawn as that edge."""
        return (
            block.loop != block.id
            and len(block.successors) == len(self.predecessors[block.id]) == 1
            and self.shown.issuperset([*block.successors, *self.predecessors[block.id]])
            and self.scene.folded.hidden.issuperset(block.nodes)
        )

    def _jumps(self, block: Block) -> list[tuple[int, str, float]]:
        jumps = []
        branches = sum(target in self.shown for target in block.successors) > 1
        for target, share in zip(block.successors, block.probabilities, strict=True):
            if target in self.shown:
                label = f"{self._branch(block, target)} {_percent(share)}" if branches else ""
                while self._is_passage(self.graph.blocks[target]):
                    target = self.graph.blocks[target].successors[0]
                jumps.append((target, label.strip(), share))
        return jumps

    def _branch(self, block: Block, target: int) -> str:
        return printable(self.branch_names.get((block.id, target), ""), 16)

    def _heat(self, block: Block) -> str:
        cool = "rare" if block.frequency >= self.hot else "cold"
        return next((heat for least, heat in _HEAT if block.frequency >= least), cool)

    def _heading(self, block: Block) -> list[Row]:
        title = [Cell(f"B{block.id}", "label"), *([Cell("loop header")] if block.loop == block.id else [])]
        rows = [Row([title], "heading", aside=frequency_text(block))]
        sources = self.predecessors[block.id]
        if sources and self.shown.isdisjoint(sources):
            line = [Cell(f"↑ from B{sources[0]}, which is folded")]
            rows.append(Row([line], "fold", opens=self.graph.blocks[sources[0]].nodes[0]))
        return rows

    def _rows(self, block: Block) -> list[Row]:
        rows = list_nodes(self.scene, block.nodes, self.opened, self.id_width, self.brief)
        exits = [target for target in dict.fromkeys(block.successors) if target not in self.shown]
        return rows + [self._exit(block, target) for target in exits]

    def _exit(self, block: Block, target: int) -> Row:
        region = [self.graph.blocks[member] for member in self.regions.get(target, [target])]
        cold = all(member.frequency < self.hot for member in region)
        ends = [self.graph.nodes[member.nodes[-1]] for member in region if not member.successors]
        if len(region) == 1 and ends and ends[0].role is not Role.MARKER:
            content = printable(ends[0].label, 36)
        else:
            content = counted(len(region), "block")
        way = f"{self._branch(block, target)} → {'cold' if cold else 'folded'}: {content}".strip()
        return Row([[Cell(" " * (self.id_width + 1) + way)]], "fold", opens=region[0].nodes[0])

    def _add_loops(self, picture: Picture, header: int | None) -> None:
        blocks = self.graph.blocks
        while header is not None and header not in picture.loops:
            parent = blocks[self.predecessors[header][0]].loop if self.predecessors[header] else None
            picture.loops[header] = Loop(parent, f"loop B{header}, depth {blocks[header].loop_depth}")
            header = parent


def _percent(share: float) -> str:
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"
