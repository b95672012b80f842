"""Turns presses, silence and take-over into evidence about steps, and schedules the work by counting them."""

import math

import numpy as np

from goodbot.learners.boundary import Vector
from goodbot.learners.files import Arrays
from goodbot.learners.heed.change import Watch
from goodbot.learners.heed.cues import weighed_support, without_cues
from goodbot.learners.heed.features import Floats
from goodbot.learners.heed.fit import Slots
from goodbot.learners.heed.memory import RING, Memory
from goodbot.learners.heed.person import OPEN_PRESSES, Person
from goodbot.learners.heed.recent import KEPT, NO_ROW, Recent
from goodbot.records import Credit, Press

LONG_VALUE, LONG_TRACE = 4.0, 0.99
DEMONSTRATED, REWARDED = 5.0, 2.5
_MOST_REWARDED, _MOST_SILENT = 160, 48
_COMMONEST_WEIGHT, _RAREST_WEIGHT = 0.5, 4.0
# Doubt about which action was blamed adds up to a muddle, unless it fades first.
MUDDLE, _DOUBT_S = 0.8, 4.0
_QUARTILES = np.array([0.125, 0.375, 0.625, 0.875])
# A silence longer than this many usual gaps between presses may only mean that the person has looked away.
PATIENCE = 4.0
SILENCE_AGAINST, BELIEVED = 0.2, 0.75
_ASSENT, _MOST_SLIPS = 0.7, 0.2
_RESCALE_GROWTH = 1.12
_EVENTS, _NEXT_RESCALE, _BLAMES, _USUAL_SIZE, _USUAL_GAP, _SILENT_FROM = range(6)


class Listener:
    """Everything that happens when the person does something."""

    caution = 0.0
    """How far credit leans towards longer delays."""

    def __init__(self, memory: Memory, options: int) -> None:
        self.memory = memory
        self.recent = Recent(memory.features.size, options)
        self.person = Person(self.caution)
        self.watch = Watch(memory)
        self.tallies = np.array([0, 1, 0, 1, 4, 0], dtype=np.float64)
        self.doubt = np.zeros(3)
        """How much recent blame could be for several actions, when it last grew, and how often it passed `MUDDLE`."""

    def state(self) -> Arrays:
        """Views of everything that belongs in a snapshot."""
        return {"tallies": self.tallies, "doubt": self.doubt}

    @property
    def blames(self) -> float:
        """How many presses have been negative."""
        return float(self.tallies.item(_BLAMES))

    @property
    def objects(self) -> bool:
        """Whether the person blames more often than slips would explain, so that what they let pass may be right."""
        return self.blames > _MOST_SLIPS * float(self.tallies.item(_EVENTS))

    @property
    def muddles(self) -> float:
        """How many runs of blame have left it unclear which action was meant."""
        return float(self.doubt.item(2))

    def unrest(self, now_s: float) -> float:
        """1 at the moment of blame, and fading from then on."""
        since_s: float = now_s - self.doubt.item(1)
        return math.exp(-abs(since_s) / _DOUBT_S) if self.blames and math.isfinite(since_s) else 0.0

    def new_lesson(self) -> None:
        """Settle the evidence so far, since the times that follow are on another clock."""
        self.person.close_before(self.memory.added)
        self.tallies[_SILENT_FROM], self.doubt[1] = 0, -math.inf

    def follow(self, step: int) -> None:
        """The person chose this step's action."""
        slots = self._slots(np.array([step]))
        self.memory.rows.evidence[slots] += DEMONSTRATED
        self._learn(slots, slots, True, step + 1)

    def hear(self, press: Press, steps_seen: int) -> Credit:
        """Learn from a press."""
        recent, person, memory = self.recent, self.person, self.memory
        shown = recent.shown_by(steps_seen, press.at_s if press.step is None else math.inf)
        if not (press.value and len(shown) and (press.step is None or press.step in shown)):
            return Credit()
        steps = recent.candidates(shown, press.at_s) if press.step is None else np.array([press.step])
        slots = self._attend(shown[shown <= steps[-1]], steps)
        size = abs(press.value) / self.tallies[_USUAL_SIZE]
        delays_s = press.at_s - recent.shown_at_s[steps % KEPT] if press.step is None else None
        person.add(press.value > 0, min(math.sqrt(size), 3.0), slots, recent.row[steps % KEPT].min(), delays_s)
        heard = int(person.open[1])
        thorough = heard < 32 or heard % 4 == 0
        watched = memory.latest(person.first_row())
        if thorough:
            person.reconsider(memory.rows, watched)
        self._weigh_silence(watched if thorough else watched[-128:], press)
        shares = person.weigh(memory.rows, OPEN_PRESSES if thorough else 16)
        credit = dict(zip(steps.tolist(), shares.tolist(), strict=True))
        fresh = slots[shares > 0.02]
        if _is_long(press, size):
            behaviour = recent.behaviour(shown, int(steps[shares.argmax()]))
            fresh = np.concatenate([fresh, self._reward(behaviour)])
            credit |= dict.fromkeys(behaviour.tolist(), 1.0)
        elif press.value != LONG_VALUE:
            self._count_press(size, slots, shares)
        timeliness = person.timeliness()
        if press.value < 0:
            self._count_blame(timeliness, recent.match[steps % KEPT], press.at_s)
        self._learn(fresh, slots[timeliness.cumsum().searchsorted(_QUARTILES)], press.value > 0, steps_seen)
        return Credit(*zip(*sorted(item for item in credit.items() if item[1] > 0.01), strict=True))

    def _count_press(self, size: float, slots: Slots, shares: Vector) -> None:
        """Take in a press for a single step, which is each of some slots with the chance in `shares`."""
        self.tallies[_USUAL_SIZE] *= size ** (1 / min(int(self.person.open[1]) + 3, 50))

    def _count_blame(self, timeliness: Vector, match: Floats, at_s: float) -> None:
        """Take in blame for one of some steps. It is unclear as far as two draws from them differ in their actions."""
        doubt, _, muddles = self.doubt.tolist()
        unclear = 1 - np.sum((timeliness @ match) ** 2) / (timeliness @ np.sum(match**2, axis=1))
        doubt = doubt * self.unrest(at_s) + unclear
        self.tallies[_BLAMES] += 1
        self.doubt[:] = (0.0, at_s, muddles + 1) if doubt > MUDDLE else (doubt, at_s, muddles)

    def _attend(self, shown: Slots, steps: Slots) -> Slots:
        """Give rows to the steps that a press may be about, and to a sample of the silent ones since the last."""
        memory, tallies = self.memory, self.tallies
        since = shown[shown >= tallies[_SILENT_FROM]]
        silent = since[since < steps[0]]
        first_row, gap = memory.added, len(since)
        slots = self._slots(np.concatenate([silent[:: 1 + len(silent) // _MOST_SILENT], steps]))[-len(steps) :]
        new = memory.latest(first_row)
        if len(new):
            usual = max(1.0, tallies[_USUAL_GAP])
            memory.attention[new, 0] = min(1.0, PATIENCE * usual / len(new))
            # Praise that fades must not read as blame, so silence never counts against what is already believed.
            memory.attention[new, 1] = min(1.0, usual / len(new)) * (memory.rows.chance[new] < BELIEVED)
        tallies[_USUAL_GAP] += (min(gap, _MOST_SILENT) - tallies[_USUAL_GAP]) / min(tallies[_EVENTS] + 2, 30)
        tallies[_SILENT_FROM] = max(tallies[_SILENT_FROM], steps[-1] + 1)
        return slots

    def _weigh_silence(self, slots: Slots, press: Press) -> None:
        memory, silence = self.memory, self.person.silence()
        worth = (
            silence * memory.attention[slots, 0]
            if silence > 0
            else SILENCE_AGAINST * silence * memory.attention[slots, 1]
        )
        if memory.features.local:
            # Few people praise what a trained policy did all along, so for its own action the lack of blame counts.
            own = memory.rows.match[slots, memory.rows.offset[slots].argmax(axis=1)] > 0.99
            worth = np.where(own, _ASSENT * self.person.unblamed() * memory.attention[slots, 0], worth)
        if press.step is None:
            ages_s = press.at_s - memory.shown_at_s[slots]
            worth = worth * self.person.answered(ages_s)
        memory.rows.silence[slots] = worth

    def _reward(self, behaviour: Slots) -> Slots:
        """Count a whole behaviour as right, both as it was and without whatever cued it."""
        rows = self.memory.rows
        slots = self._slots(behaviour[:: -1 - (len(behaviour) - 1) // _MOST_REWARDED][::-1])
        copies, others = self._uncue(slots)
        slots = np.concatenate([slots, copies])
        rows.evidence[slots] += REWARDED
        # A few turns matter to a behaviour as much as the long straight between them.
        alike = rows.match[slots] @ rows.match[slots].sum(axis=0)
        rows.weight[slots] = np.minimum(_COMMONEST_WEIGHT * alike.max() / alike, _RAREST_WEIGHT)
        return np.concatenate([others, slots])

    def _uncue(self, slots: Slots) -> tuple[Slots, Slots]:
        """Add copies of a behaviour's slots without their cues. Returns those, and any other slots that were added."""
        return self._copy(*without_cues(self.memory, slots, weighed_support(self.memory, slots))), slots[:0]

    def _copy(self, slots: Slots, numbers: Vector) -> Slots:
        """Add rows that have the actions of some slots, but other numbers."""
        rows = self.memory.rows
        return self._add(numbers, rows.idle[slots], rows.offset[slots], rows.match[slots]) if len(slots) else slots

    def _slots(self, steps: Slots) -> Slots:
        """The slots of some recent steps, which get rows if they have none that will last."""
        recent, memory, places = self.recent, self.memory, steps % KEPT
        rows = recent.row[places]
        new = places[(rows == NO_ROW) | (rows < memory.added - RING // 2)]
        if len(new):
            recent.row[new] = memory.added + np.arange(len(new))
            slots = self._add(recent.numbers[new], recent.idle[new], recent.offset[new], recent.match[new])
            memory.shown_at_s[slots] = np.nan_to_num(recent.shown_at_s[new])
        return recent.row[places] % RING

    def _add(self, *columns: np.ndarray) -> Slots:
        if (overwritten := self.memory.added + len(columns[0]) - RING) > 0:
            self.person.close_before(overwritten)
        return self.memory.add(*columns)

    def _learn(self, fresh: Slots, judged: Slots, praise: bool, steps_seen: int) -> None:
        """Refit after praise or blame for one of the `judged` slots."""
        memory, tallies = self.memory, self.tallies
        tallies[_EVENTS] += 1
        if tallies[_EVENTS] >= tallies[_NEXT_RESCALE]:
            tallies[_NEXT_RESCALE] = tallies[_EVENTS] * _RESCALE_GROWTH
            memory.rescale(max(1, round(tallies[_USUAL_GAP])), *self.recent.moves(steps_seen))
        if changed_at := self.watch.follow(int(tallies[_EVENTS]), judged, self.person.rates, praise):
            self.person.settle_before(changed_at)
        memory.refit(fresh, int(tallies[_EVENTS]))


def _is_long(press: Press, size: float) -> bool:
    """Whether a press praises a whole behaviour. Blame never does: one wrong step does not make the rest wrong."""
    if press.trace is not None:
        return press.value > 0 and press.trace >= LONG_TRACE
    return press.value == LONG_VALUE or (press.value > LONG_VALUE and size > 3)
