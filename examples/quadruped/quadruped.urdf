<?xml version="1.0"?>
<!-- Four sprawling legs of three joints. At angle 0 it stands. The meshes are in millimetres. -->
<robot name="quadruped">
  <link name="trunk">
    <inertial><origin xyz="0 0 0"/><mass value="0.7"/><inertia ixx="0.001" iyy="0.0025" izz="0.0032" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><geometry><mesh filename="meshes/trunk.stl" scale="0.001 0.001 0.001"/></geometry></visual>
    <collision><geometry><mesh filename="meshes/trunk.stl" scale="0.001 0.001 0.001"/></geometry></collision>
  </link>
  <joint name="back_left_hip" type="revolute">
    <parent link="trunk"/><child link="back_left_coxa"/><origin xyz="-0.1 0.06 0" rpy="0 0 2.1"/><axis xyz="0 0 1"/>
    <limit lower="-0.6" upper="0.6" effort="1.5" velocity="5"/>
  </joint>
  <link name="back_left_coxa">
    <inertial><origin xyz="0.0225 0 0"/><mass value="0.09"/><inertia ixx="1e-05" iyy="2e-05" izz="2e-05" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><geometry><mesh filename="meshes/coxa.stl" scale="0.001 0.001 0.001"/></geometry></visual>
    <collision><geometry><mesh filename="meshes/coxa.stl" scale="0.001 0.001 0.001"/></geometry></collision>
  </link>
  <joint name="back_left_lift" type="revolute">
    <parent link="back_left_coxa"/><child link="back_left_thigh"/><origin xyz="0.045 0 0" rpy="0 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-0.5" upper="0.5" effort="1.5" velocity="5"/>
  </joint>
  <link name="back_left_thigh">
    <inertial><origin xyz="0.05 0 0"/><mass value="0.08"/><inertia ixx="1e-05" iyy="4e-05" izz="4e-05" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><geometry><mesh filename="meshes/thigh.stl" scale="0.001 0.001 0.001"/></geometry></visual>
    <collision><geometry><mesh filename="meshes/thigh.stl" scale="0.001 0.001 0.001"/></geometry></collision>
  </link>
  <joint name="back_left_knee" type="revolute">
    <parent link="back_left_thigh"/><child link="back_left_shin"/><origin xyz="0.075 0 0" rpy="0 1.4 0"/><axis xyz="0 1 0"/>
    <limit lower="-0.5" upper="0.5" effort="1.5" velocity="5"/>
  </joint>
  <link name="back_left_shin">
    <inertial><origin xyz="0.05 0 0"/><mass value="0.025"/><inertia ixx="1e-06" iyy="2.3e-05" izz="2.3e-05" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><geometry><mesh filename="meshes/shin.stl" scale="0.001 0.001 0.001"/></geometry></visual>
    <collision><geometry><mesh filename="meshes/shin.stl" scale="0.001 0.001 0.001"/></geometry></collision>
  </link>
  <joint name="back_right_hip" type="revolute">
    <parent link="trunk"/><child link="back_right_coxa"/><origin xyz="-0.1 -0.06 0" rpy="0 0 -2.1"/><axis xyz="0 0 1"/>
    <limit lower="-0.6" upper="0.6" effort="1.5" velocity="5"/>
  </joint>
  <link name="back_right_coxa">
    <inertial><origin xyz="0.0225 0 0"/><mass value="0.09"/><inertia ixx="1e-05" iyy="2e-05" izz="2e-05" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><geometry><mesh filename="meshes/coxa.stl" scale="0.001 0.001 0.001"/></geometry></visual>
    <collision><geometry><mesh filename="meshes/coxa.stl" scale="0.001 0.001 0.001"/></geometry></collision>
  </link>
  <joint name="back_right_lift" type="revolute">
    <parent link="back_right_coxa"/><child link="back_right_thigh"/><origin xyz="0.045 0 0" rpy="0 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-0.5" upper="0.5" effort="1.5" velocity="5"/>
  </joint>
  <link name="back_right_thigh">
    <inertial><origin xyz="0.05 0 0"/><mass value="0.08"/><inertia ixx="1e-05" iyy="4e-05" izz="4e-05" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><geometry><mesh filename="meshes/thigh.stl" scale="0.001 0.001 0.001"/></geometry></visual>
    <collision><geometry><mesh filename="meshes/thigh.stl" scale="0.001 0.001 0.001"/></geometry></collision>
  </link>
  <joint name="back_right_knee" type="revolute">
    <parent link="back_right_thigh"/><child link="back_right_shin"/><origin xyz="0.075 0 0" rpy="0 1.4 0"/><axis xyz="0 1 0"/>
    <limit lower="-0.5" upper="0.5" effort="1.5" velocity="5"/>
  </joint>
  <link name="back_right_shin">
    <inertial><origin xyz="0.05 0 0"/><mass value="0.025"/><inertia ixx="1e-06" iyy="2.3e-05" izz="2.3e-05" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><geometry><mesh filename="meshes/shin.stl" scale="0.001 0.001 0.001"/></geometry></visual>
    <collision><geometry><mesh filename="meshes/shin.stl" scale="0.001 0.001 0.001"/></geometry></collision>
  </link>
  <joint name="front_left_hip" type="revolute">
    <parent link="trunk"/><child link="front_left_coxa"/><origin xyz="0.1 0.06 0" rpy="0 0 1.04"/><axis xyz="0 0 1"/>
    <limit lower="-0.6" upper="0.6" effort="1.5" velocity="5"/>
  </joint>
  <link name="front_left_coxa">
    <inertial><origin xyz="0.0225 0 0"/><mass value="0.09"/><inertia ixx="1e-05" iyy="2e-05" izz="2e-05" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><geometry><mesh filename="meshes/coxa.stl" scale="0.001 0.001 0.001"/></geometry></visual>
    <collision><geometry><mesh filename="meshes/coxa.stl" scale="0.001 0.001 0.001"/></geometry></collision>
  </link>
  <joint name="front_left_lift" type="revolute">
    <parent link="front_left_coxa"/><child link="front_left_thigh"/><origin xyz="0.045 0 0" rpy="0 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-0.5" upper="0.5" effort="1.5" velocity="5"/>
  </joint>
  <link name="front_left_thigh">
    <inertial><origin xyz="0.05 0 0"/><mass value="0.08"/><inertia ixx="1e-05" iyy="4e-05" izz="4e-05" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><geometry><mesh filename="meshes/thigh.stl" scale="0.001 0.001 0.001"/></geometry></visual>
    <collision><geometry><mesh filename="meshes/thigh.stl" scale="0.001 0.001 0.001"/></geometry></collision>
  </link>
  <joint name="front_left_knee" type="revolute">
    <parent link="front_left_thigh"/><child link="front_left_shin"/><origin xyz="0.075 0 0" rpy="0 1.4 0"/><axis xyz="0 1 0"/>
    <limit lower="-0.5" upper="0.5" effort="1.5" velocity="5"/>
  </joint>
  <link name="front_left_shin">
    <inertial><origin xyz="0.05 0 0"/><mass value="0.025"/><inertia ixx="1e-06" iyy="2.3e-05" izz="2.3e-05" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><geometry><mesh filename="meshes/shin.stl" scale="0.001 0.001 0.001"/></geometry></visual>
    <collision><geometry><mesh filename="meshes/shin.stl" scale="0.001 0.001 0.001"/></geometry></collision>
  </link>
  <joint name="front_right_hip" type="revolute">
    <parent link="trunk"/><child link="front_right_coxa"/><origin xyz="0.1 -0.06 0" rpy="0 0 -1.04"/><axis xyz="0 0 1"/>
    <limit lower="-0.6" upper="0.6" effort="1.5" velocity="5"/>
  </joint>
  <link name="front_right_coxa">
    <inertial><origin xyz="0.0225 0 0"/><mass value="0.09"/><inertia ixx="1e-05" iyy="2e-05" izz="2e-05" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><geometry><mesh filename="meshes/coxa.stl" scale="0.001 0.001 0.001"/></geometry></visual>
    <collision><geometry><mesh filename="meshes/coxa.stl" scale="0.001 0.001 0.001"/></geometry></collision>
  </link>
  <joint name="front_right_lift" type="revolute">
    <parent link="front_right_coxa"/><child link="front_right_thigh"/><origin xyz="0.045 0 0" rpy="0 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-0.5" upper="0.5" effort="1.5" velocity="5"/>
  </joint>
  <link name="front_right_thigh">
    <inertial><origin xyz="0.05 0 0"/><mass value="0.08"/><inertia ixx="1e-05" iyy="4e-05" izz="4e-05" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><geometry><mesh filename="meshes/thigh.stl" scale="0.001 0.001 0.001"/></geometry></visual>
    <collision><geometry><mesh filename="meshes/thigh.stl" scale="0.001 0.001 0.001"/></geometry></collision>
  </link>
  <joint name="front_right_knee" type="revolute">
    <parent link="front_right_thigh"/><child link="front_right_shin"/><origin xyz="0.075 0 0" rpy="0 1.4 0"/><axis xyz="0 1 0"/>
    <limit lower="-0.5" upper="0.5" effort="1.5" velocity="5"/>
  </joint>
  <link name="front_right_shin">
    <inertial><origin xyz="0.05 0 0"/><mass value="0.025"/><inertia ixx="1e-06" iyy="2.3e-05" izz="2.3e-05" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><geometry><mesh filename="meshes/shin.stl" scale="0.001 0.001 0.001"/></geometry></visual>
    <collision><geometry><mesh filename="meshes/shin.stl" scale="0.001 0.001 0.001"/></geometry></collision>
  </link>
</robot>
