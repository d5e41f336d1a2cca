format: gaitkeeper-camera/1
device: 0
resolution: [1280, 720]
field_of_view: 1.2
distortion: [0.0, 0.0, 0.0, 0.0, 0.0]
tag: 0
tag_height: 0.1
floor:
  '1': [0.0, 0.0]
  '2': [2.0, 0.0]
  '3': [2.0, 1.0]
  '4': [0.0, 1.0]
