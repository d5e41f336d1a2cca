import logging

import numpy as np
import pytest

import gaitkeeper as gk
from calibration import recording
from calibration.identification.engines import replay_run
from calibration.identification.fitting import Fitted
from calibration.identification.runs import Run, read_runs
from firmware_bridge.servos.models import servo_model
from gaitkeeper.emulation.unknowns import with_hidden_servos
from robot_runtime.description.calibration import Calibration, JointCalibration
from robot_runtime.logs.reader import read_log
from robot_runtime.storage.tables import read_columns
from sim_twin.replay import replay

XL430 = servo_model("XL430-W250")


@pytest.mark.parametrize("engine", ["model", "twin", "batch"])
def test_friction_that_grows_with_load_stops_a_slow_lift_where_statics_says(engine):
    fitted, times = (
        Fitted(XL430.data_sheet.model_copy(update={"friction": 0.03, "load_friction": 0.3, "delay": 0.02})),
        np.linspace(0, 8, 100),
    )
    run = Run("lift", XL430, times, np.minimum(times / 6, 1), 0 * times, times >= 0, inertia=0.005, weight=0.5)
    angle = (fitted.simulate([run])[0] if engine == "model" else replay_run(run, fitted, engine))[-1]
    assert 1.4 * 3.68 * (1 - angle) * (1 - 0.3) - 0.03 == pytest.approx(0.5 * np.sin(angle), abs=0.015)


def test_the_real_logs_are_fitted_far_better_than_the_best_published_set(cli, data, tmp_path):
    result = cli("bench", "identify", data / "servo_logs", "--hold-out", "*kp200*", "--out", "fit.yaml")
    assert max(result[f"{name}_mae"] for name in ("train", "holdout", "twin", "batch")) < 0.033
    assert result["fits"]["XL330-M288"]["duty_per_radian"] == pytest.approx(400 * 0.002877, rel=0.03)
    assert not result["poor"] and (tmp_path / "fit.png").exists()


def test_a_fit_to_runs_that_no_servo_could_make_is_called_poor(cli, tmp_path):
    times = np.arange(100) / 50
    for number in range(2):
        rows = np.column_stack([times, np.sin(3 * times), -np.sin(3 * times)])
        np.savetxt(tmp_path / f"{number}.csv", rows, delimiter=",", header="t_s,goal_rad,position_rad", comments="")
    assert "--mass" in cli("bench", "identify", ".", "--out", "fit.yaml", code=2)["error"]
    assert cli("bench", "identify", ".", "--out", "fit.yaml", "--servo", "xl430", "--mass", 0.1, "--length", 0.1)[
        "poor"
    ]


def test_record_and_identify_find_hidden_servos_and_put_the_repertoire_out_of_date(hexapod, cli, tmp_path, caplog):
    truth = with_hidden_servos(hexapod, 1)
    with gk.connect(truth.on_stand(), "batch") as rig:
        jobs = [(joint, motion) for joint in (0, 1) for motion in recording.MOTIONS]
        list(recording.record(rig, tmp_path / "runs", jobs, "batch"))
    # A lift carries 0.18 kg at 42.5 mm and 0.06 kg at 85 mm, held level.
    lift = read_runs(tmp_path / "runs", {})[-1]
    assert -lift.weight * np.sin(lift.hang) == pytest.approx(9.81 * (0.18 * 0.0425 + 0.06 * 0.085))
    joints = {
        servo.joint: JointCalibration(id=servo.id, model=servo.model.name, protocol=2, zero=2048)
        for servo in hexapod.servos
    }
    Calibration(robot=hexapod.identity, baud=1_000_000, joints=joints).save(tmp_path / "mine.yaml")
    cli("bench", "identify", "runs", "--out", "fit.yaml", "--calibration", "mine.yaml")
    with gk.connect(truth, log=tmp_path / "walk.mcap", imc="off") as rig:
        rig.walk(gk.load_gait(hexapod), 5)
    ticks, fitted = read_log(tmp_path / "walk.mcap").ticks, gk.load_robot("hexapod", tmp_path / "mine.yaml")
    before, after = (
        np.abs(replay(robot, ticks)[0] - [t.observation.reading.position for t in ticks]).mean()
        for robot in (hexapod, fitted)
    )
    assert after < before / 3
    with caplog.at_level(logging.WARNING):
        gk.load_repertoire(fitted)
    assert "out of date" in caplog.text


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffBench 3\r\n\r\nT_S;Note;Goal rad;position_rad\r\n0;a b;0,5;0,25\r\n;;;\r\n0,1;;1;-1\r\n",
        '# t_s,goal_rad,,position_rad\n"0",.5,"x, y",.25\n1e-1,1,,-1,\n',
    ],
)
def test_a_csv_file_as_people_save_it_gives_its_numbers(tmp_path, text):
    (tmp_path / "run.csv").write_text(text, newline="")
    columns, _ = read_columns(tmp_path / "run.csv", ("t_s", "goal_rad", "position_rad"), ("pwm",))
    assert np.array(list(columns.values())).tolist() == [[0, 0.1], [0.5, 1], [0.25, -1]]


@pytest.mark.parametrize("row", ["#DIV/0!,1,2", "0,1", "0,1,5,2", "0,,2"])
def test_a_spoiled_row_is_never_skipped(tmp_path, row):
    (tmp_path / "run.csv").write_text(f"t_s,goal_rad,position_rad\n{row}\n1,1,1\n")
    with pytest.raises(gk.BadInput, match="line 2"):
        read_columns(tmp_path / "run.csv", ("t_s", "goal_rad", "position_rad"), ())
