import contextlib
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from firmware_bridge.damage import KINDS
from gaitkeeper import BadInput, Damage


def test_reads_kind_target_value_and_time():
    assert Damage.parse("Lock:leg0_hip=45deg@2.5") == Damage("lock", "leg0_hip", math.pi / 4, 2.5)


@pytest.mark.parametrize("example", [kind.example for kind in KINDS.values()])
def test_every_kind_survives_being_written_out(example):
    damage = Damage.parse(example + "@3")
    again = Damage.parse(str(damage))
    assert (again.kind, again.target, again.at) == (damage.kind, damage.target, 3)
    assert again.value == pytest.approx(damage.value, rel=1e-5)


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("remove", "KIND:TARGET"),
        ("remvoe:leg1", "Did you mean 'remove'"),
        ("remove:leg1=2", "takes no value"),
        ("shorten:leg1", "needs a value"),
        ("shorten:leg1=1.5", "from 0.05 to 1"),
        ("weaken:all=nan", "share of torque"),
        ("lock:hip=45", "radians"),
        ("payload:leg1=1", "always 'body'"),
        ("remove:leg1@-1", "time in seconds"),
    ],
)
def test_bad_damage_names_its_cause(spec, cause):
    with pytest.raises(BadInput, match=cause):
        Damage.parse(spec)


@given(st.sampled_from(sorted(KINDS)), st.text("abdeglnif01.=@:- "))
def test_any_text_is_a_finite_damage_or_our_error(kind, rest):
    with contextlib.suppress(BadInput):
        damage = Damage.parse(f"{kind}:{rest}")
        assert math.isfinite(damage.value + damage.at)
