//! Trails and lists of poses.

use std::f64::consts::FRAC_PI_2;
use std::path::Path;

use groundsense_data::{Notice, Reading, Result, Trail};
use groundsense_formats::trail;

fn with<T>(text: &str, read: impl Fn(&Path, &Reading) -> T) -> T {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    read(file.path(), &Reading::default())
}

fn read(text: &str) -> Result<(Trail, Vec<Notice>)> {
    with(text, trail::read)
}

#[test]
fn the_usual_spellings_give_one_pose() {
    let ros = ["position.x", "position.y", "position.z", "orientation.x", "orientation.y", "orientation.z"];
    let ros = format!("%time,field.pose.pose.{},field.pose.pose.orientation.w", ros.join(",field.pose.pose."));
    for text in [
        "t,x,y,z,qw,qx,qy,qz\n1700000000.25,500000.001,2,3,0.71,0,0,0.71\n",
        "Drive 3\n\nTime (s);X (m);Y (cm);Z;Roll (°);Pitch [deg];yaw_deg\r\n1700000000,25;500000,001;200;3;0;0;90\r\n",
        "t,x_m,y_m,z_m,roll_deg,pitch_deg,yaw_deg\ns,m,m,m,deg,deg,deg\n1700000000.25,500000.001,2,3,0,0,90\n",
        "# ground truth\n1700000000.25 500000.001 2 3 0 0 0.7071 0.7071\n",
        "# timestamp tx ty tz qx qy qz qw\n1700000000.25  500000.001 2 3 0 0 0.7071 0.7071",
        "#sec,nsec,x,y,z,roll,pitch,yaw\n1700000000,250000000,500000.001,2,3,0,0,1.5707963\n",
        "date,time,x,y,z,roll,pitch,yaw\n-,-,m,m,m,deg,deg,deg\n14.11.2023,22:13:20.25,500000.001,2,3,0,0,90\n",
        &format!(
            "__time,/odom/pose/pose/{}\n1700000000.2,,,,,,\n1700000000.25,500000.001,2,3,0,0,1.5707963\n",
            ["position/x", "position/y", "position/z", "roll", "pitch", "yaw"].join(",/odom/pose/pose/")
        ),
        &format!("{ros}\n1700000000250000000,500000.001,2,3,0,0,0.7071,0.7071\n"),
    ] {
        let (trail, notices) = read(text).unwrap();
        let pose = trail.runs[0].poses[0];
        assert!(notices.is_empty() && trail.columns.is_empty(), "{text}");
        assert!((pose.time - 1_700_000_000.25).abs() < 1e-6 && (pose.yaw() - FRAC_PI_2).abs() < 1e-6, "{text}");
        assert_eq!(pose.position, [500_000.001, 2.0, 3.0], "{text}");
    }
}

#[test]
fn options_name_a_trails_columns_and_give_its_rate() {
    let reading = crate::headers::options(Some(2.0), &[("x (cm)", "a"), ("y", "b"), ("z", "c")]);
    let (trail, _) =
        with("a,b,c,roll,pitch,yaw\n100,2,3,0,0,0\n200,2,3,0,0,0\n", |path, _| trail::read(path, &reading)).unwrap();
    assert_eq!((trail.runs[0].poses[1].time, trail.runs[0].poses[1].position), (0.5, [2.0, 2.0, 3.0]));
}

#[test]
fn angles_turn_as_rep_103_says() {
    // Facing north and pitched a quarter turn, the nose points down; a roll then turns left from west to north.
    let pose = read("t,x,y,z,roll (deg),pitch (deg),yaw (deg)\n0,0,0,0,90,90,90\n").unwrap().0.runs[0].poses[0];
    assert!((pose.turn([1.0, 0.0, 0.0])[2] + 1.0).abs() < 1e-9 && (pose.turn([0.0, 1.0, 0.0])[1] - 1.0).abs() < 1e-9);
}

#[test]
fn runs_are_gathered_and_split_and_a_cut_row_is_damage() {
    let rows =
        [("a", 0), ("b", 0), ("a", 1), ("b", 1), ("a", 0)].map(|(run, t)| format!("{run},{t},1,odom,0,0,0,0,0,0\n"));
    let (trail, notices) =
        read(&format!("run,t,acc_z (g),frame,x,y,z,roll,pitch,yaw\n{}a,2,1,od", rows.concat())).unwrap();
    let runs: Vec<_> = trail.runs.iter().map(|run| (&*run.name, run.line, run.poses.len())).collect();
    assert_eq!(runs, [("a", 2, 2), ("b", 3, 2), ("a", 6, 1)]);
    assert_eq!((&trail.columns[..], trail.runs[0].values[0][0]), (&["az".to_owned()][..], 9.80665));
    assert!(matches!(&notices[..], [Notice::Note(_), Notice::Damage(cut)] if cut.line == Some(7)), "{notices:?}");
}

#[test]
fn faults_name_their_line() {
    for (text, line, cause) in [
        ("t,x,y,z,qw,qx,qy,qz\n0,0,0,0,1,0,0,0\n1,0,0,0,2,0,0,0\n2,0,0,0,1,0,0,0\n", 3, "length is 2"),
        ("t,x,y,z,roll,pitch,yaw\n0,0,0,0,0,0,90\n", 2, "degrees"),
        ("t,x,y,z,roll,pitch,yaw\n0,east,0,0,0,0,0\n1,0,0,0,0,0,0\n", 2, "not a number"),
        ("t,x,y,z\n0,0,0,0\n", 1, "an attitude"),
        ("t,x_m,y_m,z_m\ns,cm,cm,cm\n", 2, "units do not fit"),
        ("a b c d e f g h\n0 0 0 0 1 0 0 0\n", 1, "no header"),
    ] {
        let error = read(text).unwrap_err();
        assert!(error.line == Some(line) && error.cause.contains(cause), "{error}");
    }
}

#[test]
fn poses_keep_their_order() {
    assert_eq!(with("yaw,x,y\n1,5,6\n-1,2,3\n", trail::read_poses).unwrap(), [[5.0, 6.0, 1.0], [2.0, 3.0, -1.0]]);
    assert!((with("x,y,qw,qx,qy,qz\n1,2,.7,0,0,.7\n", trail::read_poses).unwrap()[0][2] - FRAC_PI_2).abs() < 1e-9);
    assert_eq!(with("x,y,yaw\n1,2,0\n1,,0\n", trail::read_poses).unwrap_err().line, Some(3));
}
