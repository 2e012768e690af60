MSG: geometry_msgs/Accel
geometry_msgs/Vector3 linear
geometry_msgs/Vector3 angular

MSG: geometry_msgs/AccelStamped
std_msgs/Header header
geometry_msgs/Accel accel

MSG: geometry_msgs/Point
float64 x
float64 y
float64 z

MSG: geometry_msgs/PointStamped
std_msgs/Header header
geometry_msgs/Point point

MSG: geometry_msgs/Pose
geometry_msgs/Point position
geometry_msgs/Quaternion orientation

MSG: geometry_msgs/Pose2D
float64 x
float64 y
float64 theta

MSG: geometry_msgs/PoseStamped
std_msgs/Header header
geometry_msgs/Pose pose

MSG: geometry_msgs/PoseWithCovariance
geometry_msgs/Pose pose
float64[36] covariance

MSG: geometry_msgs/PoseWithCovarianceStamped
std_msgs/Header header
geometry_msgs/PoseWithCovariance pose

MSG: geometry_msgs/Quaternion
float64 x
float64 y
float64 z
float64 w

MSG: geometry_msgs/QuaternionStamped
std_msgs/Header header
geometry_msgs/Quaternion quaternion

MSG: geometry_msgs/Transform
geometry_msgs/Vector3 translation
geometry_msgs/Quaternion rotation

MSG: geometry_msgs/TransformStamped
std_msgs/Header header
string child_frame_id
geometry_msgs/Transform transform

MSG: geometry_msgs/Twist
geometry_msgs/Vector3 linear
geometry_msgs/Vector3 angular

MSG: geometry_msgs/TwistStamped
std_msgs/Header header
geometry_msgs/Twist twist

MSG: geometry_msgs/TwistWithCovariance
geometry_msgs/Twist twist
float64[36] covariance

MSG: geometry_msgs/TwistWithCovarianceStamped
std_msgs/Header header
geometry_msgs/TwistWithCovariance twist

MSG: geometry_msgs/Vector3
float64 x
float64 y
float64 z

MSG: geometry_msgs/Vector3Stamped
std_msgs/Header header
geometry_msgs/Vector3 vector

MSG: geometry_msgs/Wrench
geometry_msgs/Vector3 force
geometry_msgs/Vector3 torque

MSG: geometry_msgs/WrenchStamped
std_msgs/Header header
geometry_msgs/Wrench wrench

MSG: nav_msgs/Odometry
std_msgs/Header header
string child_frame_id
geometry_msgs/PoseWithCovariance pose
geometry_msgs/TwistWithCovariance twist

MSG: sensor_msgs/BatteryState
std_msgs/Header header
float32 voltage
float32 temperature
float32 current
float32 charge
float32 capacity
float32 design_capacity
float32 percentage
uint8 power_supply_status
uint8 power_supply_health
uint8 power_supply_technology
bool present
float32[] cell_voltage
float32[] cell_temperature
string location
string serial_number

MSG: sensor_msgs/FluidPressure
std_msgs/Header header
float64 fluid_pressure
float64 variance

MSG: sensor_msgs/Imu
std_msgs/Header header
geometry_msgs/Quaternion orientation
float64[9] orientation_covariance
geometry_msgs/Vector3 angular_velocity
float64[9] angular_velocity_covariance
geometry_msgs/Vector3 linear_acceleration
float64[9] linear_acceleration_covariance

MSG: sensor_msgs/JointState
std_msgs/Header header
string[] name
float64[] position
float64[] velocity
float64[] effort

MSG: sensor_msgs/Joy
std_msgs/Header header
float32[] axes
int32[] buttons

MSG: sensor_msgs/MagneticField
std_msgs/Header header
geometry_msgs/Vector3 magnetic_field
float64[9] magnetic_field_covariance

MSG: sensor_msgs/NavSatFix
std_msgs/Header header
sensor_msgs/NavSatStatus status
float64 latitude
float64 longitude
float64 altitude
float64[9] position_covariance
uint8 position_covariance_type

MSG: sensor_msgs/NavSatStatus
int8 status
uint16 service

MSG: sensor_msgs/Range
std_msgs/Header header
uint8 radiation_type
float32 field_of_view
float32 min_range
float32 max_range
float32 range

MSG: sensor_msgs/Temperature
std_msgs/Header header
float64 temperature
float64 variance

MSG: std_msgs/Bool
bool data

MSG: std_msgs/Float32
float32 data

MSG: std_msgs/Float32MultiArray
std_msgs/MultiArrayLayout layout
float32[] data

MSG: std_msgs/Float64
float64 data

MSG: std_msgs/Float64MultiArray
std_msgs/MultiArrayLayout layout
float64[] data

MSG: std_msgs/Header
builtin_interfaces/Time stamp
string frame_id

MSG: std_msgs/Int16
int16 data

MSG: std_msgs/Int16MultiArray
std_msgs/MultiArrayLayout layout
int16[] data

MSG: std_msgs/Int32
int32 data

MSG: std_msgs/Int32MultiArray
std_msgs/MultiArrayLayout layout
int32[] data

MSG: std_msgs/Int64
int64 data

MSG: std_msgs/Int8
int8 data

MSG: std_msgs/MultiArrayDimension
string label
uint32 size
uint32 stride

MSG: std_msgs/MultiArrayLayout
std_msgs/MultiArrayDimension[] dim
uint32 data_offset

MSG: std_msgs/String
string data

MSG: std_msgs/UInt16
uint16 data

MSG: std_msgs/UInt32
uint32 data

MSG: std_msgs/UInt64
uint64 data

MSG: std_msgs/UInt8
uint8 data

MSG: tf2_msgs/TFMessage
geometry_msgs/TransformStamped[] transforms
