"""Packets in either protocol. The SDK frames and checks them; its group and register calls are not safe to use."""

import struct
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import dynamixel_sdk as sdk

from firmware_bridge.dynamixel.port import Port

READ, SYNC_READ, SYNC_WRITE, BULK_READ = 0x02, 0x82, 0x83, 0x92
BROADCAST = 254
ALERT = 0x80


class Reply(NamedTuple):
    id: int
    error: int
    data: bytes


class Wire:
    def __init__(self, port: Port, protocol: int) -> None:
        self.port, self.protocol = port, protocol
        self._handler = sdk.Protocol1PacketHandler() if protocol == 1 else sdk.Protocol2PacketHandler()
        self._span = struct.Struct("<BB" if protocol == 1 else "<HH")
        self._max_parameters = 244 if protocol == 1 else 700  # under the SDK's limits, with room for stuffing
        self._sent: list[int] = []
        self.reply_overhead = 6 if protocol == 1 else 11

    def ask_one(self, servo: int, address: int, size: int) -> None:
        self.send(servo, READ, self._span.pack(address, size))

    def ask_all(self, servos: Sequence[int], address: int, size: int) -> None:
        """They answer in this order, and one that is missing silences the rest."""
        if self.protocol == 1:
            self.ask_each(dict.fromkeys(servos, (address, size)))
        else:
            self.send(BROADCAST, SYNC_READ, self._span.pack(address, size) + bytes(servos))

    def ask_each(self, spans: Mapping[int, tuple[int, int]]) -> None:
        """Bulk Read, the only group read in Protocol 1.0."""
        entries = (bytes([size, servo, address]) for servo, (address, size) in spans.items())
        self.send(BROADCAST, BULK_READ, b"\0" + b"".join(entries))

    def write_all(self, address: int, values: Mapping[int, bytes]) -> None:
        """Nobody answers this, not even to refuse it."""
        entries = [bytes([servo]) + data for servo, data in values.items()]
        if entries:
            header = self._span.pack(address, len(entries[0]) - 1)
            room = (self._max_parameters - len(header)) // len(entries[0])
            for first in range(0, len(entries), room):
                self.send(BROADCAST, SYNC_WRITE, header + b"".join(entries[first : first + room]))

    def send(self, servo: int, instruction: int, parameters: bytes) -> None:
        body = bytes([instruction]) + parameters
        if self.protocol == 1:
            packet = [0, 0, servo, len(body) + 1, *body, 0]
        else:
            body = body.replace(b"\xff\xff\xfd", b"\xff\xff\xfd\xfd")  # the SDK throws its stuffed copy away
            packet = [0, 0, 0, 0, servo, *struct.pack("<H", len(body) + 2), *body, 0, 0]
        # An exception in the SDK leaves this flag set, and it would then send nothing, not even torque-off.
        self.port.is_using = False
        self._handler.txPacket(self.port, packet)
        self._sent = packet

    def replies(self, patience: float, deadline: float) -> Iterator[Reply]:
        """Each intact packet, until the line has been quiet for `patience` seconds."""
        self.port.listen(patience, deadline, self.port.wire_seconds(len(self._sent)))
        while True:
            if self.protocol == 1:
                packet, result = self._handler.rxPacket(self.port)
                # Some adapters echo the request, which in this protocol looks like a reply.
                if result == sdk.COMM_SUCCESS and packet[3] >= 2 and packet != self._sent:
                    yield Reply(packet[2], packet[4], bytes(packet[5 : packet[3] + 3]))
            else:
                packet, result = self._handler.rxPacket(self.port, False)
                if result == sdk.COMM_SUCCESS and (length := packet[5] | packet[6] << 8) >= 4:
                    yield Reply(packet[4], packet[8], bytes(packet[9 : length + 5]))
            if result == sdk.COMM_RX_TIMEOUT:
                return
