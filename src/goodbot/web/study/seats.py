"""The limit on tasks that are open at once, and the queue for them."""

from collections.abc import Hashable
from typing import Generic, TypeVar

Person = TypeVar("Person", bound=Hashable)


class Seats(Generic[Person]):
    """First come, first served."""

    def __init__(self, count: int) -> None:
        self._count = count
        self.taken: set[Person] = set()
        self.queue: list[Person] = []

    def take(self, person: Person) -> bool:
        """Whether they have a seat, or get one now that nobody ahead of them needs."""
        ahead = self.queue.index(person) if person in self.queue else len(self.queue)
        if person not in self.taken and len(self.taken) + ahead < self._count:
            self.stop_waiting(person)
            self.taken.add(person)
        return person in self.taken

    def stop_waiting(self, person: Person) -> None:
        """Leave the queue."""
        if person in self.queue:
            self.queue.remove(person)
