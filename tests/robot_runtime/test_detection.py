import pytest

import gaitkeeper as gk


def alarms(walk):
    return [event for event in walk.events if event.kind == "damage_detected"]


@pytest.mark.parametrize("with_pose", [True, False])
@pytest.mark.parametrize("spec", ["remove:leg4", "unpower:leg4", "lock:leg4_lift=-0.5", "offset:leg4_lift=-20deg"])
def test_damage_is_noticed_once_within_three_seconds_and_its_leg_named(hexapod, spec, with_pose):
    with gk.connect(hexapod, gap=8) as rig:
        if not with_pose:
            rig = gk.Rig(hexapod, rig.backend, rig.loop._clock)
        first, *later = alarms(rig.walk(gk.load_gait(hexapod), 11, [f"{spec}@8"]))
    assert (first.leg, later) == ("leg4", [])
    assert 8 < first.t <= 11


def test_starts_stops_and_changes_of_gait_raise_no_alarm(hexapod):
    repertoire = gk.load_repertoire(hexapod)
    gaits = [gk.load_gait(hexapod), repertoire.gait(repertoire.best_cell), repertoire.gait(len(repertoire) // 2)]
    with gk.connect(hexapod, gap=9) as rig:
        for gait in gaits * 2:
            assert alarms(rig.walk(gait, 15)) == []
            rig.rest()


def test_what_broke_during_a_pause_is_noticed_when_the_walk_goes_on(hexapod):
    with gk.connect(hexapod, "batch") as rig:
        rig.walk(gk.load_gait(hexapod), 10)
        rig.rest()
        rig.damage("shorten:leg1=0.5")
        assert alarms(rig.trial(gk.load_gait(hexapod))) == []  # trials are not watched
        assert alarms(rig.walk(gk.load_gait(hexapod), 4))


def test_another_floor_is_not_damage(hexapod):
    with gk.connect(hexapod, "batch") as rig:
        assert alarms(rig.walk(gk.load_gait(hexapod), 20, ["friction:ground=0.3", "payload:body=1"])) == []
