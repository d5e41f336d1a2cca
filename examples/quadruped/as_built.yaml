# The robot on the bench, for the emulator to play. Gaitkeeper learns these models from the bus.
format: gaitkeeper-robot/1
name: quadruped
urdf: quadruped.urdf
servo: XL430-W250
joints:
  "*_hip": {servo: XC430-W240}
  "*_lift": {servo: XM430-W210}
