"""A second, slow account of kitchens and rules, written from docs/kitchens.md and docs/repair.md with sets and tuples.

It shares no dynamics, tables or searches with goodbot, so the two can be compared.
"""

from collections import deque
from functools import cache
from typing import NamedTuple

WON, LOST = "won", "lost"
MOVES = {"move up": (-1, 0), "move down": (1, 0), "move left": (0, -1), "move right": (0, 1)}
STATIONS = {"chop": "cutting board", "bake": "oven", "deliver": "delivery hatch"}


class State(NamedTuple):
    at: tuple
    tray: frozenset
    shelves: frozenset
    orders: tuple


def beside(square):
    return {(square[0] + down, square[1] + across) for down, across in MOVES.values()}


def flood(start, onward):
    """The distance to everything that can be reached."""
    distance, queue = {start: 0}, deque([start])
    while queue:
        here = queue.popleft()
        for there in onward(here):
            if there not in distance:
                distance[there] = distance[here] + 1
                queue.append(there)
    return distance


def winners(start, onward):
    """Of all that can be reached, whatever can go on to win."""
    before = {}
    for here in flood(start, onward):
        for there in onward(here):
            before.setdefault(there, []).append(here)
    return set(flood(WON, lambda node: before.get(node, ())))


class World:
    def __init__(self, design):
        self.design, self.layout = design, design.changed
        floor = flood(self.layout.start, lambda square: beside(square) & self.layout.floor)
        self.walkable = set().union(*map(beside, floor))
        shelves = frozenset(square for square in self.layout.items if square in self.walkable)
        self.start = State(self.layout.start, frozenset(), shelves, tuple(sorted(design.orders)))
        self.step = cache(self.step)

    def step(self, state, action):
        """The next state, or `WON` or `LOST`, and the trouble met."""
        layout, (verb, _, thing) = self.layout, action.partition(" ")
        reach = beside(state.at) if self.design.drives else self.walkable
        if verb == "move":
            to = state.at[0] + MOVES[action][0], state.at[1] + MOVES[action][1]
            if to in layout.coverings:
                return LOST, layout.coverings[to]
            return state._replace(at=to) if to in layout.floor else state, None
        stock = [square for square in layout.items if square in state.shelves and layout.items[square] == thing]
        product = f"chopped {thing}" if verb == "chop" else thing
        if thing not in state.orders if verb == "deliver" else product in state.tray:
            return state, None
        if verb == "fetch":
            if not (near := [square for square in stock if square in reach]):
                return state, "too far" if stock else f"no {thing}"
            return state._replace(tray=state.tray | {thing}, shelves=state.shelves - {near[0]}), None
        if verb == "chop" and thing not in state.tray and not stock:
            return state, f"no {thing}"
        if all(layout.stations.get(square) != STATIONS[verb] for square in reach):
            return state, "too far"
        tray = state.tray
        for choices in [(thing,)] if verb == "chop" else (layout.baked if verb == "bake" else layout.recipes)[thing]:
            if not (held := [item for item in choices if item in tray]):
                return (LOST, f"{choices[0]} left out") if verb == "deliver" else (state, f"{choices[0]} not on tray")
            tray -= {held[0]}
        if verb != "deliver":
            return state._replace(tray=tray | {product}), None
        orders = list(state.orders)
        orders.remove(thing)
        return state._replace(tray=tray, orders=tuple(orders)) if orders else WON, None


class Reference:
    """A node is a state with the steps of a replacement that are still to run."""

    def __init__(self, design, actions, rules):
        self.world, self.actions, self.rules = World(design), actions, rules
        self.start = self.world.start, ()
        self.edges = cache(self.edges)

    def banned(self, state, action):
        verb, _, thing = action.partition(" ")
        item = thing if verb not in ("move", "deliver") else "nothing"
        return any(
            rule.kind == "forbid" and self.holds(rule, state) and (rule.action == action or rule.item == item)
            for rule in self.rules
        )

    def risky(self, state, action):
        trouble, (down, across) = self.world.step(state, action)[1], MOVES.get(action, (0, 0))
        to = state.at[0] + down, state.at[1] + across
        entered = (to[0] + 1, to[1] + 1) if to != state.at and to in self.world.layout.floor else "nowhere"
        return any(
            rule.kind == "forbid"
            and self.holds(rule, state)
            and (rule.outcome == (trouble or "") or rule.square == entered)
            for rule in self.rules
        )

    def holds(self, rule, state):
        return all(each.holds(state.at[each.feature == "column"] + 1) for each in rule.where)

    def twin(self, rule, state, action):
        """The action that an alternative puts in this one's place, if any."""
        verb, _, thing = action.partition(" ")
        if rule.kind == "alternative" and rule.item == thing and f"{verb} {rule.use}" in self.actions:
            lacking = self.world.step(state, action)[1] == f"no {thing}" or self.banned(state, action)
            return f"{verb} {rule.use}" if lacking else None
        return None

    def replacement(self, state, action):
        for rule in self.rules:
            if self.twin(rule, state, action):
                return (action,)
            if rule.kind == "refine" and rule.action in (None, action) and self.holds(rule, state):  # noqa: SIM102
                if rule.when in (None, self.world.step(state, action)[1] or ""):
                    return rule.do
        return ()

    def swapped(self, state, action):
        for _ in self.rules:
            action = next(filter(None, (self.twin(rule, state, action) for rule in self.rules)), action)
        return action

    def due(self, state, steps):
        """The action that a replacement runs now, and the steps that remain."""

        def far(at):
            return self.world.step(at, self.swapped(at, steps[0]))[1] == "too far"

        def moves(at):
            lawful = (move for move in MOVES if not (self.banned(at, move) or self.risky(at, move)))
            return {move: after for move in lawful if (after := self.world.step(at, move)[0]) != LOST}

        def way(at):
            return min((n for to, n in flood(at, lambda s: moves(s).values()).items() if not far(to)), default=None)

        if self.world.design.drives and far(state) and (length := way(state)):
            return next(move for move, after in moves(state).items() if way(after) == length - 1), steps
        action = self.swapped(state, steps[0])
        return action, () if self.world.step(state, action)[1] else steps[1:]

    def edges(self, node):
        """For each legal proposal: the action that runs, the next node and the trouble."""
        if node in (WON, LOST):
            return {}
        (state, pending), found = node, {}
        for proposed in self.actions:
            steps = pending or self.replacement(state, proposed)
            action, rest = self.due(state, steps) if steps else (proposed, ())
            if steps and not pending and (again := self.replacement(state, action)):  # noqa: SIM102
                if self.due(state, again)[0] != action:
                    continue
            if not (self.banned(state, action) or self.risky(state, action)):
                after, trouble = self.world.step(state, action)
                found[proposed] = action, after if after in (WON, LOST) else (after, rest), trouble
        return found

    def verdict(self, fault, known):
        """The verdict and, for rules that pass, the length of the shortest way to finish with the known actions."""
        world = self.world
        hopeful = winners(
            world.start, lambda s: () if s in (WON, LOST) else [world.step(s, a)[0] for a in self.actions]
        )
        alive = winners(self.start, lambda node: [after for _, after, _ in self.edges(node).values()])

        def cornered(node):
            return node not in alive and node != LOST and node[0] in hopeful

        def allowed(node):
            return {key: edge for key, edge in self.edges(node).items() if cornered(node) or not cornered(edge[1])}

        reached = flood(self.start, lambda node: [after for _, after, _ in allowed(node).values()])
        if any(trouble == fault for node in reached for _, _, trouble in allowed(node).values()):
            return "recurs", 0
        if self.start not in alive:
            return "cut off", 0
        ways = flood(self.start, lambda n: [to for key, (_, to, bad) in allowed(n).items() if key in known and not bad])
        return ("passes", ways[WON]) if WON in ways else ("unfinished", 0)
