"""The driver and the emulator against the manual's packets, and against noise."""

import json
import struct
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firmware_bridge.dynamixel.group import Group
from firmware_bridge.dynamixel.wire import Wire
from firmware_bridge.emulator.bus import Bus
from firmware_bridge.emulator.framing import crc16, status_packet
from firmware_bridge.emulator.servo import EmulatedServo, Refusal
from firmware_bridge.servos.faults import Fault
from firmware_bridge.servos.models import servo_model, servo_models

INSTRUCTIONS = {"ping": 1, "read": 2, "write": 3, "reboot": 8, "sync_read": 0x82, "sync_write": 0x83, "bulk_read": 0x92}
VECTORS = """p2_ping p2_ping_broadcast p2_read p2_write p2_reboot p2_sync_read p2_sync_write p2_bulk_read
    p2_stuffed_reply_derived p2_stuffed_write_derived p2_alert_reply_derived p1_ping p1_read p1_write_broadcast
    p1_write_checksum_example p1_reboot p1_sync_write p1_bulk_read""".split()  # noqa: SIM905
BAUD = 1_000_000


class Recording:
    """A port that keeps what is sent, and answers every request with the same bytes."""

    is_using = False

    def __init__(self, answer=b""):
        self.answer, self.unread, self.sent = answer, b"", b""

    def writePort(self, packet):
        self.sent, self.unread = self.sent + bytes(packet), self.answer
        return len(packet)

    def readPort(self, count):
        taken, self.unread = self.unread[: max(count, 0)], self.unread[max(count, 0) :]
        return taken

    def isPacketTimeout(self):
        return not self.unread

    def wire_seconds(self, *_):
        return 0

    clearPort = listen = wire_seconds


@pytest.fixture(scope="module")
def manual(data):
    return {vector["name"]: vector for vector in json.loads((data / "dynamixel_packets.json").read_text())}


def test_every_vector_of_an_instruction_that_we_use_is_listed(manual):
    assert set(VECTORS) == {name for name, vector in manual.items() if vector["meaning"]["instruction"] in INSTRUCTIONS}


def payloads(vector):
    """Each servo's first address and its bytes."""
    found = {}
    for item in vector["meaning"].get("items", []):
        if "address" in item:
            address, data = found.get(item["id"], (item["address"], b""))
            found[item["id"]] = (
                address,
                data + item["value"].to_bytes(item["length"], "little", signed=item["value"] < 0),
            )
    return found


@pytest.mark.parametrize("name", VECTORS)
def test_the_driver_sends_and_reads_the_manuals_packets(manual, name):
    vector = manual[name]
    protocol, meaning, values = int(vector["protocol"]), vector["meaning"], payloads(vector)
    port = Recording(bytes.fromhex("".join(vector["replies_hex"])))
    wire = Wire(port, protocol)
    address, data = next(iter(values.values()), (0, b""))
    match meaning["instruction"]:
        case "read":
            wire.ask_one(meaning["packet_id"], address, len(data))
        case "sync_read":
            wire.ask_all(list(values), address, len(data))
        case "sync_write":
            wire.write_all(address, {servo: data for servo, (_, data) in values.items()})
        case "bulk_read" if protocol == 2:  # the driver has Sync Read here, so only the framing is its own
            entries = (struct.pack("<BHH", servo, address, len(data)) for servo, (address, data) in values.items())
            wire.send(254, 0x92, b"".join(entries))
        case "bulk_read":
            wire.ask_each({servo: (address, len(data)) for servo, (address, data) in values.items()})
        case other:
            wire.send(
                meaning["packet_id"], INSTRUCTIONS[other], address.to_bytes(protocol, "little") + data if data else b""
            )
    assert port.sent == bytes.fromhex(vector["request_hex"])
    replies = list(wire.replies(0, 0))
    assert [reply.error for reply in replies] == [meaning.get("error", 0)] * len(vector["replies_hex"])
    if meaning["instruction"].endswith("read"):
        assert {reply.id: reply.data for reply in replies} == {servo: data for servo, (_, data) in values.items()}


@pytest.mark.parametrize("name", VECTORS)
def test_the_emulator_answers_the_manuals_packets(manual, name):
    vector = manual[name]
    meaning, values = vector["meaning"], payloads(vector)
    model = servo_model("XM430-W210" if vector["protocol"] == 2 else "MX-28")
    servos = {number: EmulatedServo(model, number, BAUD) for number in values.keys() - {254} or (1, 2)}
    if name == "p1_write_broadcast":
        servos = {254: EmulatedServo(model, 9, BAUD)}
    if name == "p2_stuffed_write_derived":
        servos[1].set(operating_mode=4)
    if "error" in meaning:
        servos[1].trip(Fault.OVERLOAD)
    if meaning["instruction"].endswith("read"):
        for number, (address, data) in values.items():
            servos[number].memory[address : address + len(data)] = data
    replies = [reply for _, reply in Bus(list(servos.values())).receive(bytes.fromhex(vector["request_hex"]), 0, BAUD)]
    assert vector.get("reply_not_printed") or replies == [bytes.fromhex(reply) for reply in vector["replies_hex"]]
    for number, (address, data) in values.items():
        assert servos[number].memory[address : address + len(data)] == data


def test_a_protocol_1_error_byte_in_both(manual):
    packet = bytes.fromhex(manual["p1_status_error"]["replies_hex"][0])
    servo = EmulatedServo(servo_model("AX-12A"), 1, BAUD)
    servo.trip(Fault.OVERLOAD | Fault.OVERHEAT)
    assert status_packet(1, 1, servo.error_byte()) == packet
    wire = Wire(Recording(packet), 1)
    wire.send(1, 1, b"")
    assert Group(wire, servo.table).faults(1, next(wire.replies(0, 0)).error).words == ["overload", "overheating"]


def test_the_crc_of_the_standard_check_string():
    assert crc16(b"123456789") == 0xFEE8


@pytest.mark.parametrize(
    ("model", "bits", "word"),
    [
        ("XL-320", 2, "overheating"),
        ("AX-12A", 2, "angle limit"),
        ("XL-320", 1, "overload"),
        ("XL430-W250", 1, "voltage out of range"),
    ],
)
def test_fault_bits_mean_what_each_model_means(model, bits, word):
    """Field report 13."""
    assert servo_model(model).control_table.faults(bits).words == [word]


@pytest.mark.parametrize("answer", [status_packet(2, 1, 7), status_packet(2, 1, 0)], ids=["error", "acknowledgement"])
def test_a_reply_without_its_data_is_a_failed_read(answer):
    """Field report 5."""
    assert Group(Wire(Recording(answer), 2), servo_model("XL430-W250").control_table).read([1], ["position"]) == {}


def test_an_adapters_echo_is_not_a_protocol_1_reply():
    wire = Wire(Recording(bytes.fromhex("FF FF 01 04 02 24 02 D2")), 1)
    wire.ask_one(1, 36, 2)
    assert list(wire.replies(0, 0)) == []


def test_the_emulator_is_as_unkind_as_the_manual():
    servo = EmulatedServo(servo_model("XL430-W250"), 1, BAUD)
    assert servo.write(116, (3000).to_bytes(4, "little")) == servo.write(64, b"\1") == Refusal.NONE
    servo.elapse(0.01)
    assert servo.setpoint == 3000  # the old goal is kept, and chased at full speed
    assert servo.write(7, b"\2") == Refusal.ACCESS  # EEPROM is locked under torque
    assert servo.write(116, (4096).to_bytes(4, "little")) == Refusal.LIMIT
    assert servo.write(116, b"\0\0") == Refusal.LENGTH
    assert servo.read(140, 100) == (Refusal.ACCESS, b"")
    servo.write(98, b"\5")
    servo.elapse(0.2)
    assert (servo.memory[98], servo.write(116, bytes(4))) == (0xFF, Refusal.RANGE)
    servo.trip(Fault.OVERLOAD)
    servo.write(64, b"\1")
    assert (servo.memory[64], servo.memory[70], servo.memory[63]) == (0, 0x20, 52)
    servo.reboot()
    assert (servo.awake, servo.memory[98], servo.memory[70]) == (False, 0, 0)


def test_replies_take_wire_time_and_wait_for_the_adapter():
    bus = Bus([EmulatedServo(servo_model("XL430-W250"), 1, 57_600)])
    ping = bytes.fromhex("FF FF FD 00 01 03 00 01 19 4E")
    bus.conditions.latency = 0
    assert bus.receive(ping, 1, 57_600)[0][0] == pytest.approx(1 + (10 + 14) * 10 / 57_600 + 0.0005)
    bus.conditions.latency = 0.016
    assert bus.receive(ping, 2, 57_600)[0][0] == pytest.approx(2.016)
    assert bus.receive(ping, 3, BAUD) == []
    assert bus.receive(ping[:5], 4, 57_600) == bus.receive(ping[5:], 4.002, 57_600) == []  # a gap voids it


def framed(protocol, servo, body):
    """Any body at all, under a right checksum."""
    if protocol == 1:
        packet = bytes([servo, len(body) + 1, *body])
        return b"\xff\xff" + packet + bytes([~sum(packet) & 0xFF])
    packet = b"\xff\xff\xfd\0" + bytes([servo, len(body) + 2, 0, *body])
    return packet + crc16(packet).to_bytes(2, "little")


likely_bytes = st.lists(
    st.sampled_from([0, 1, 2, 3, 4, 8, 24, 30, 64, 116, 0xFD, 0xFF]) | st.integers(0, 255), max_size=30
).map(bytes)
bodies = st.builds(
    bytes.__add__,
    st.sampled_from([b"", b"\x55", b"\x55\0", *(bytes([code]) for code in INSTRUCTIONS.values())]),
    likely_bytes,
)
pieces = (
    st.builds(framed, st.sampled_from([1, 2]), st.sampled_from([1, 2, 254]), bodies)
    | st.sampled_from([b"\xff\xff", b"\xff\xff\xfd\0"])
    | likely_bytes
)
models = st.sampled_from(list(servo_models().values()))


@settings(max_examples=400)
@given(st.lists(pieces, max_size=8), models)
def test_no_bytes_upset_the_emulator(stream, model):
    bus = Bus([EmulatedServo(model, number, BAUD) for number in (1, 2)])
    for moment, piece in enumerate(stream):
        for due, reply in bus.receive(piece, moment / 1000, BAUD):
            assert due >= moment / 1000 and reply.startswith(b"\xff\xff")
        for servo in bus.servos:
            servo.elapse(0.001)
            servo.sense(servo.setpoint, 0, 0)


@settings(max_examples=400)
@given(st.lists(pieces, max_size=8).map(b"".join), models)
def test_no_bytes_upset_the_driver_or_become_a_reading_unchecked(answer, model):
    group = Group(Wire(Recording(answer), model.protocol), model.control_table)
    for servo, found in group.read([1, 2], ["temperature"], seconds=5).items():
        assert bytes([servo]) in answer and bytes([found["temperature"]]) in answer


@pytest.mark.realtime
def test_endless_noise_on_a_real_port_cannot_hold_a_read(rods, bench):
    emulator = bench(rods("XL430-W250", "AX-12A"))
    with emulator.connect() as rig:
        babble = b"\xff\xff\xfd\0\1\xff\3\x55" * 20
        emulator.bus.receive = lambda *_: [(time.monotonic() + moment / 1000, babble) for moment in range(5000)]
        assert not rig.backend.read().answered.any()
