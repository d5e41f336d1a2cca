{format: gaitkeeper-profile/1, backend: dynamixel, port: /dev/ttyUSB0, calibration: calibration.yaml,
  pose: 'udp:9750'}
