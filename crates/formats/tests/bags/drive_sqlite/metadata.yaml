rosbag2_bagfile_information:
  compression_format: zstd
  compression_mode: file
  custom_data: null
  duration:
    nanoseconds: 3990000000
  files:
  - duration:
      nanoseconds: 3990000000
    message_count: 400
    path: drive_sqlite.db3.zstd
    starting_time:
      nanoseconds_since_epoch: 1700000000002000000
  message_count: 400
  relative_file_paths:
  - drive_sqlite.db3.zstd
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 1700000000002000000
  storage_identifier: sqlite3
  topics_with_message_count:
  - message_count: 400
    topic_metadata:
      name: /imu
      offered_qos_profiles: []
      serialization_format: cdr
      type: sensor_msgs/msg/Imu
      type_description_hash: 
        RIHS01_7d9a00ff131080897a5ec7e26e315954b8eae3353c3f995c55faf71574000b5b
  version: 9
