"""Gives each new servo its id, baud rate and return delay, with a backup first."""

import time
from pathlib import Path
from typing import Literal

from pydantic import Field

from calibration.troubleshooting import NOTHING_FOUND, is_shared
from firmware_bridge.dynamixel.port import Port
from firmware_bridge.dynamixel.scan import Found, group_of, scan
from firmware_bridge.errors import BadInput, RunFailed, unknown
from robot_runtime.storage.documents import Section, read_document, write_yaml

FACTORY_BAUDS = (57_600, 1_000_000)
EEPROM_SECONDS = 0.05


class Address(Section):
    id: int = Field(ge=0, le=252)
    baud: int = Field(ge=1200, le=12_000_000)
    return_delay: int = Field(default=0, ge=0, le=254)

    @classmethod
    def of(cls, servo: Found) -> "Address":
        return cls(id=servo.id, baud=servo.baud, return_delay=servo.registers.get("return_delay", 0))


class Change(Section):
    """`registers` is the servo's whole EEPROM before it, by name, for the record."""

    model: str
    before: Address
    after: Address
    registers: dict[str, int]
    done: bool = False


class Backup(Section):
    format: Literal["gaitkeeper-backup/1"] = "gaitkeeper-backup/1"
    changes: dict[str, Change] = Field(default_factory=dict)


class Numbering:
    """Changes are named for their joints. The backup is also the record of which are done."""

    def __init__(self, port: Port, path: Path) -> None:
        self._port, self._path = port, path
        self.changes = dict(read_document(Backup, path, "backup", 1).changes) if path.exists() else {}

    def is_done(self, name: str, wanted: Address) -> bool:
        return name in self.changes and self.changes[name].done and self.changes[name].after == wanted

    def assign(self, name: str, wanted: Address, model: str | None) -> None:
        """To the one servo on the bus that has not had its turn."""
        servo = self._newcomer(name)
        if model and servo.model_name != model:
            raise RunFailed(f"{name} needs {model}, but this servo is {servo.model_name}. Connect the right one.")
        group = group_of(self._port, servo)
        if wanted.baud not in (rates := sorted(group.table.baud_codes.values())):
            raise BadInput(f"The {servo.model_name} cannot run at {wanted.baud} baud. Choose from {rates}.")
        names = [name for name, register in group.table.registers.items() if register.address < group.table.ram_start]
        if not (eeprom := group.read([servo.id], names).get(servo.id)):
            raise RunFailed("The servo's settings could not be read, so none was changed. Check the cable.")
        change = Change(model=servo.model_name, before=Address.of(servo), after=wanted, registers=eeprom.values)
        earlier = self.changes.get(name)
        if earlier and (not earlier.done or earlier.after == change.before):  # the same servo: keep its first settings
            change = earlier.model_copy(update={"after": wanted, "done": False})
        self._record(name, change)
        self._move(servo, wanted)
        self._record(name, change.model_copy(update={"done": True}))

    def restore(self, name: str) -> Address:
        if name not in self.changes:
            raise unknown("backed-up servo", name, self.changes)
        change = self.changes[name]
        ids, rates = {change.after.id, change.before.id}, {change.after.baud, change.before.baud}
        found = [servo for servo in scan(self._port, sorted(rates), sorted(ids)) if servo.model_name == change.model]
        if len(found) != 1 or (change.done and found[0].id != change.after.id):
            raise RunFailed(f"{name} was not found by itself on the bus. Connect only that servo.")
        self._move(found[0], change.before)
        self._record(name, change.model_copy(update={"done": False}))
        return change.before

    def _newcomer(self, name: str) -> Found:
        finished = [change.after for other, change in self.changes.items() if change.done and other != name]
        # A new servo is found at once. Any other takes a whole scan.
        for rates, ids in (*(((rate,), [1]) for rate in FACTORY_BAUDS), ((), range(253))):
            found = [servo for servo in scan(self._port, rates, ids) if Address.of(servo) not in finished]
            if len(found) == 1 and (not rates or found[0].registers.get("return_delay")):
                return found[0]
        if found or is_shared(self._port, 1, FACTORY_BAUDS):
            raise RunFailed(f"More than one new servo is connected. Connect only the one for {name}.")
        raise RunFailed(f"No new servo was found for {name}. {NOTHING_FOUND.partition('. ')[2]}")

    def _move(self, servo: Found, wanted: Address) -> None:
        if servo.registers.get("torque_enable"):
            raise RunFailed(
                "Torque is on, which locks the servo's settings. Support the robot, and run `gaitkeeper release`."
            )
        group = group_of(self._port, servo)
        code = next((code for code, rate in group.table.baud_codes.items() if rate == wanted.baud), None)
        if code is None:
            raise BadInput(f"The {servo.model_name} cannot run at {wanted.baud} baud. Correct the backup.")
        if wanted != Address.of(servo).model_copy(update={"return_delay": wanted.return_delay}) and any(
            scan(self._port, [wanted.baud], [wanted.id])
        ):
            raise RunFailed(f"Another servo already has id {wanted.id}. Disconnect it first.")
        for _ in range(3):
            self._port.set_baud(servo.baud)
            # One packet, so that the servo is never left half way between two addresses.
            group.write({servo.id: {"id": wanted.id, "baud": code, "return_delay": wanted.return_delay}})
            time.sleep(EEPROM_SECONDS)
            if any(Address.of(found) == wanted for found in scan(self._port, [wanted.baud], [wanted.id])):
                return
        raise RunFailed(f"The servo did not take id {wanted.id} at {wanted.baud} baud. Check its power, and try again.")

    def _record(self, name: str, change: Change) -> None:
        self.changes[name] = change
        write_yaml(self._path, Backup(changes=self.changes), force=True)
