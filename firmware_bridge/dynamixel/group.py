"""Servos that share a protocol and a control table, and so can be read and written together."""

import time
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from firmware_bridge.dynamixel.wire import ALERT, Reply, Wire
from firmware_bridge.servos.faults import Fault
from firmware_bridge.servos.tables import ControlTable, control_tables

FIRST_PATIENCE = 0.05  # seconds of silence before a reply counts as lost, until the bus has been timed
TRIES = 3
MAX_PADDING = 20
SIGNED = ("position", "speed", "load", "homing_offset", "goal_position")


@dataclass(frozen=True)
class Registers:
    """Some of one servo's registers, as one reply gave them."""

    values: dict[str, int]
    error: int

    def __getitem__(self, name: str) -> int:
        return self.values[name]


class Group:
    def __init__(self, wire: Wire, table: ControlTable) -> None:
        self.wire, self.table = wire, table
        self.patience = FIRST_PATIENCE
        self.retries = 0
        self._in_doubt: defaultdict[tuple[int, int], list[int]] = defaultdict(list)

    @property
    def reads_together(self) -> bool:
        return self.wire.protocol == 2 or self.table.bulk_read

    def read(
        self, ids: Sequence[int], names: Collection[str], seconds: float = 1.0, unlikely: Sequence[int] = ()
    ) -> dict[int, Registers]:
        """The named registers of each servo that answers in time. `unlikely` ones are asked once, last."""
        deadline = time.monotonic() + seconds
        spans = {name: self.table.registers[name] for name in names if name in self.table.registers}
        first, end = min(span.address for span in spans.values()), max(span.end for span in spans.values())
        # Replies name no request. This read's length differs from any whose replies may still be on their way.
        in_doubt = self._in_doubt[first, end]
        padding = min(set(range(MAX_PADDING + 1)).difference(in_doubt))
        start = max(0, first - padding)
        answers: dict[int, Registers] = {}
        failures: Counter[int] = Counter()
        asking = [*ids, *unlikely]
        while asking and time.monotonic() < deadline:
            replies = self._exchange(asking, start, end - start, deadline)
            for reply in replies.values():
                values = {
                    name: self._decode(name, reply.data[at - start :][:size]) for name, (at, size) in spans.items()
                }
                answers[reply.id] = Registers(values, reply.error)
            missing = [servo for servo in asking if servo not in replies and servo in ids]
            # In a group read only the first missing servo is to blame for the silence after it.
            failures.update(missing[:1] if self.reads_together else missing)
            asking = sorted((servo for servo in missing if failures[servo] < TRIES), key=failures.__getitem__)
            self.retries += bool(asking)
        # Replies keep their order, so one answer shows that nothing older is left.
        in_doubt[:] = [padding] if answers else [*in_doubt, padding][-MAX_PADDING:]
        return answers

    def write(self, values: Mapping[int, Mapping[str, int]]) -> None:
        """The same registers for each servo: one packet for each run of adjacent ones, in the order given."""
        runs: list[list[str]] = []
        registers = self.table.registers
        for name in filter(registers.__contains__, next(iter(values.values()), {})):
            if runs and registers[runs[-1][-1]].end == registers[name].address:
                runs[-1].append(name)
            else:
                runs.append([name])
        for run in runs:
            data = {servo: b"".join(self._encode(name, row[name]) for name in run) for servo, row in values.items()}
            self.wire.write_all(registers[run[0]].address, data)

    def write_surely(self, values: Mapping[int, Mapping[str, int]], seconds: float = 1.0) -> set[int]:
        """Write, read back and repeat. Returns the servos that were not seen to hold the values."""
        pending, deadline = dict(values), time.monotonic() + seconds
        for _ in range(TRIES):
            if pending:
                self.write(pending)
                names = next(iter(pending.values()))
                for servo, found in self.read(list(pending), names, deadline - time.monotonic()).items():
                    if found.values.items() <= pending[servo].items():
                        del pending[servo]
        return set(pending)

    def faults(self, servo: int, error: int, seconds: float = 1.0) -> Fault | None:
        """What a reply's error byte means, or None if the servo would not say."""
        if self.wire.protocol == 1:
            return control_tables()["AX"].faults(error)
        if not error & ALERT:
            return Fault(0)
        status = self.read([servo], ["hardware_error"], seconds).get(servo)
        return self.table.faults(status["hardware_error"]) if status else None

    def _exchange(self, ids: Sequence[int], address: int, size: int, deadline: float) -> dict[int, Reply]:
        replies: dict[int, Reply] = {}
        for batch in [ids] if self.reads_together else [[servo] for servo in ids]:
            if time.monotonic() >= deadline:
                break
            if len(batch) > 1:
                self.wire.ask_all(batch, address, size)
            else:
                self.wire.ask_one(batch[0], address, size)
            patience = self.patience + self.wire.port.wire_seconds(size + self.wire.reply_overhead)
            for reply in self.wire.replies(patience, deadline):
                refused = self.wire.protocol == 2 and reply.error & ~ALERT
                if reply.id in batch and len(reply.data) == size and not refused:
                    replies[reply.id] = reply
                    # Late replies to an earlier try come in its order, so the last id asked need not be the last.
                    if replies.keys() >= set(batch):
                        break
        return replies

    def _decode(self, name: str, data: bytes) -> int:
        value = int.from_bytes(data, "little", signed=self.table.twos_complement and name in SIGNED)
        if not self.table.twos_complement and name in ("speed", "load"):
            return -(value & 1023) if value & 1024 else value
        return value

    def _encode(self, name: str, value: int) -> bytes:
        return int(value).to_bytes(self.table.registers[name].size, "little", signed=value < 0)
