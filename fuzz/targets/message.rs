//! Messages of one type, as a bag holds them and as a node hears them. The input's first byte picks the type and the
//! encoding; then come the definition and the messages.

#![no_main]

#[path = "common/bag.rs"]
mod bag;
#[path = "common/folder.rs"]
mod folder;

use groundsense_data::Reading;
use groundsense_formats::bag::{LiveTopic, Message};
use groundsense_formats::robot::{Frames, live};
use groundsense_formats::sound::live as sound;

const KINDS: [&str; 16] = [
    "acme/State",
    "sensor_msgs/Imu",
    "sensor_msgs/JointState",
    "sensor_msgs/NavSatFix",
    "nav_msgs/Odometry",
    "geometry_msgs/PoseStamped",
    "geometry_msgs/TwistStamped",
    "tf2_msgs/TFMessage",
    "sensor_msgs/PointCloud2",
    "grid_map_msgs/GridMap",
    "audio_common_msgs/AudioDataStamped",
    "audio_common_msgs/AudioInfo",
    "std_msgs/UInt8MultiArray",
    "std_msgs/Int16MultiArray",
    "std_msgs/Float32MultiArray",
    "std_msgs/Float64MultiArray",
];

/// An MCAP file of one topic, without chunks or a summary.
fn mcap(kind: &str, encoding: &str, definition: &[u8], messages: &[&[u8]]) -> Vec<u8> {
    let text = |bytes: &[u8]| [&(bytes.len() as u32).to_le_bytes(), bytes].concat();
    let mut file = b"\x89MCAP0\r\n".to_vec();
    let mut record = |opcode: u8, fields: &[&[u8]]| {
        let fields = fields.concat();
        file.extend([&[opcode], &(fields.len() as u64).to_le_bytes()[..], &fields].concat());
    };
    record(3, &[&[1, 0], &text(kind.as_bytes()), &text(b""), &text(definition)]);
    record(4, &[&[1, 0, 1, 0], &text(b"/topic"), &text(encoding.as_bytes()), &text(b"")]);
    for (message, tick) in messages.iter().zip(0_u64..) {
        let time = (1_700_000_000_000_000_000 + tick * 10_000_000).to_le_bytes();
        record(5, &[&[1, 0, 0, 0, 0, 0], &time, &time, message]);
    }
    record(15, &[&[1; 4]]);
    file
}

fn hear(kind: &str, messages: &[&[u8]]) {
    let (wanted, mut frames) = (["az", "speed", "left.velocity", "latitude"], Frames::default());
    let mut topic = LiveTopic::new("/topic", kind, &wanted, &Reading::default());
    for &bytes in messages {
        let (message, mut frame) = (Message::heard(bytes, 1.7e9), [0.0; 4]);
        if topic.as_mut().is_ok_and(|topic| topic.decode(bytes, &mut frame).is_ok()) {
            assert!(frame.iter().all(|value| value.is_finite()));
        }
        if let Some((_, _, Ok(map))) = live::grid_map(&message, None) {
            assert_eq!(map.values.len(), map.place.cells());
        }
        let poses = [true, false].into_iter().filter_map(|is_odometry| live::posed(&message, is_odometry));
        for (parent, child, pose) in poses.chain(live::transforms(&message).unwrap_or_default()) {
            frames.add(parent, child, pose, child.len() == 4);
            frames.find_near("odom", child, frames.latest("odom", child).unwrap_or(pose.time), 0.1);
        }
        assert!(live::sweep(&message).is_none_or(|sweep| sweep.delays.iter().all(|delay| delay.is_finite())));
        assert!(live::command(&message, kind).is_none_or(|speeds| speeds.iter().all(|speed| speed.is_finite())));
        live::acceleration(&message);
        live::labelled_bytes(&message);
        sound::format_in(message.cursor());
        sound::sound_in(kind, message.cursor());
        sound::trigger_in(kind, message.cursor(), &["time", "speed"]);
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, rest)) = input.split_first() else { return };
    let (kind, pieces) = (KINDS[usize::from(choice % 16)], Vec::from_iter(folder::pieces(rest).take(9)));
    let read = |encoding| bag::read(&folder::put("drive.mcap", Some(&mcap(kind, encoding, pieces[0], &pieces[1..]))));
    match choice / 16 % 3 {
        0 => read("ros1"),
        1 => read("cdr"),
        _ => hear(kind, &pieces[1..]),
    }
});
