# Control tables from the ROBOTIS e-Manual. A register is [address, size in bytes].
# A register has one name in all tables: `torque_limit` is Goal PWM in X, and `profile_speed` is Moving Speed in the rest.
X:
  size: 148
  ram_start: 64
  twos_complement: true
  full_torque: 885
  rpm_per_count: 0.229
  max_profile_speed: 32767
  bulk_read: true
  goal_enables_torque: false
  status_from: realtime_tick
  position_mode: 3
  fault_bits: {0x01: voltage, 0x04: overheat, 0x08: encoder, 0x10: electrical, 0x20: overload}
  baud_codes: {0: 9600, 1: 57600, 2: 115200, 3: 1000000, 4: 2000000, 5: 3000000, 6: 4000000, 7: 4500000}
  registers:
    model_number: [0, 2]
    firmware: [6, 1]
    id: [7, 1]
    baud: [8, 1]
    return_delay: [9, 1]
    drive_mode: [10, 1]
    operating_mode: [11, 1]
    homing_offset: [20, 4]
    temperature_limit: [31, 1]
    max_voltage: [32, 2]
    min_voltage: [34, 2]
    max_torque: [36, 2]
    max_position: [48, 4]
    min_position: [52, 4]
    startup: [60, 1]
    shutdown: [63, 1]
    torque_enable: [64, 1]
    status_level: [68, 1]
    hardware_error: [70, 1]
    p_gain: [84, 2]
    watchdog: [98, 1]
    torque_limit: [100, 2]
    profile_acceleration: [108, 4]
    profile_speed: [112, 4]
    goal_position: [116, 4]
    realtime_tick: [120, 2]
    load: [126, 2]
    speed: [128, 4]
    position: [132, 4]
    voltage: [144, 2]
    temperature: [146, 1]

AX: &AX
  size: 50
  ram_start: 24
  twos_complement: false
  full_torque: 1023
  rpm_per_count: 0.111
  max_profile_speed: 1023
  bulk_read: false
  goal_enables_torque: true
  status_from: torque_enable
  fault_bits: {0x01: voltage, 0x02: angle_limit, 0x04: overheat, 0x20: overload}
  baud_codes: {1: 1000000, 3: 500000, 4: 400000, 7: 250000, 9: 200000, 16: 115200, 34: 57600, 103: 19200, 207: 9600}
  registers: &AX_registers
    model_number: [0, 2]
    firmware: [2, 1]
    id: [3, 1]
    baud: [4, 1]
    return_delay: [5, 1]
    min_position: [6, 2]
    max_position: [8, 2]
    temperature_limit: [11, 1]
    min_voltage: [12, 1]
    max_voltage: [13, 1]
    max_torque: [14, 2]
    status_level: [16, 1]
    shutdown: [18, 1]
    torque_enable: [24, 1]
    goal_position: [30, 2]
    profile_speed: [32, 2]
    torque_limit: [34, 2]
    position: [36, 2]
    speed: [38, 2]
    load: [40, 2]
    voltage: [42, 1]
    temperature: [43, 1]

MX:
  <<: *AX
  size: 74
  rpm_per_count: 0.114
  bulk_read: true
  baud_codes: {0: 2000000, 1: 1000000, 3: 500000, 4: 400000, 7: 250000, 9: 200000, 16: 115200, 34: 57600, 103: 19200,
    207: 9600, 250: 2250000, 251: 2500000, 252: 3000000}
  registers:
    <<: *AX_registers
    p_gain: [28, 1]

XL320:
  size: 53
  ram_start: 24
  twos_complement: false
  full_torque: 1023
  rpm_per_count: 0.111
  max_profile_speed: 1023
  bulk_read: true
  goal_enables_torque: true
  status_from: torque_enable
  position_mode: 2
  fault_bits: {0x01: overload, 0x02: overheat, 0x04: voltage}
  baud_codes: {0: 9600, 1: 57600, 2: 115200, 3: 1000000}
  registers:
    model_number: [0, 2]
    firmware: [2, 1]
    id: [3, 1]
    baud: [4, 1]
    return_delay: [5, 1]
    min_position: [6, 2]
    max_position: [8, 2]
    operating_mode: [11, 1]
    temperature_limit: [12, 1]
    min_voltage: [13, 1]
    max_voltage: [14, 1]
    max_torque: [15, 2]
    status_level: [17, 1]
    shutdown: [18, 1]
    torque_enable: [24, 1]
    p_gain: [29, 1]
    goal_position: [30, 2]
    profile_speed: [32, 2]
    torque_limit: [35, 2]
    position: [37, 2]
    speed: [39, 2]
    load: [41, 2]
    voltage: [45, 1]
    temperature: [46, 1]
    hardware_error: [50, 1]
