"""Conditions in balanced random blocks, and task orders from a balanced Latin square."""

from typing import NamedTuple

import numpy as np

from goodbot.workflows.study.plan import Plan


class Assignment(NamedTuple):
    """A participant's condition, and the names of their tasks in order."""

    condition: str
    task_order: list[str]


def assign(plan: Plan, slot: int) -> Assignment:
    """The assignment of the participant in a slot, counted from 0.

    Each block of as many slots as there are conditions holds each condition once. Within a condition, each run of as
    many participants as there are orders holds each order once.
    """
    conditions = list(plan.tasks)
    block, place = divmod(slot, len(conditions))
    chosen = _shuffled(len(conditions), plan.file.seed, 0, block)[place]
    tasks = list(plan.tasks[conditions[chosen]].values())
    movable = [task for task in tasks if task.counterbalance and not task.skip]
    orders = balanced_orders(len(movable))
    run, turn = divmod(block, len(orders))
    moved = (movable[index] for index in orders[_shuffled(len(orders), plan.file.seed, 1 + chosen, run)[turn]])
    order = [next(moved).name if task.counterbalance else task.name for task in tasks if not task.skip]
    return Assignment(conditions[chosen], order)


def balanced_orders(count: int) -> list[list[int]]:
    """Williams's design: each item comes in each place, and straight after each other item, equally often."""
    if count < 2:
        return [list(range(count))]
    first = [(step + 1) // 2 if step % 2 else -step // 2 for step in range(count)]
    rows = [[(item + shift) % count for item in first] for shift in range(count)]
    return rows + [row[::-1] for row in rows] if count % 2 else rows


def _shuffled(count: int, *seeds: int) -> list[int]:
    order: list[int] = np.random.default_rng(seeds).permutation(count).tolist()
    return order
