rosbag2_bagfile_information:
  compression_format: zstd
  compression_mode: file
  custom_data: null
  duration:
    nanoseconds: 790000000
  files:
  - duration:
      nanoseconds: 790000000
    message_count: 85
    path: sqlite_file.db3.zstd
    starting_time:
      nanoseconds_since_epoch: 1700000000002000000
  message_count: 85
  relative_file_paths:
  - sqlite_file.db3.zstd
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 1700000000002000000
  storage_identifier: sqlite3
  topics_with_message_count:
  - message_count: 2
    topic_metadata:
      name: /terrain
      offered_qos_profiles: []
      serialization_format: cdr
      type: std_msgs/msg/String
      type_description_hash: 
        RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18
  - message_count: 80
    topic_metadata:
      name: /imu
      offered_qos_profiles: []
      serialization_format: cdr
      type: sensor_msgs/msg/Imu
      type_description_hash: 
        RIHS01_7d9a00ff131080897a5ec7e26e315954b8eae3353c3f995c55faf71574000b5b
  - message_count: 3
    topic_metadata:
      name: /camera
      offered_qos_profiles: []
      serialization_format: cdr
      type: sensor_msgs/msg/CompressedImage
      type_description_hash: 
        RIHS01_15640771531571185e2efc8a100baf923961a4d15d5569652e6cb6691e8e371a
  version: 9
