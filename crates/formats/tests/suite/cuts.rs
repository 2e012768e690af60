//! Tables that a power loss or a broken copy has cut.

use std::fmt::Debug;
use std::path::Path;

use groundsense_data::{Reading, Result};
use groundsense_formats::{audacity, event_list, manifest, trail};

use crate::containers::{read, table};

/// The rows that were read, and whether anything was said to be lost.
type Outcome<T> = Option<(Vec<T>, bool)>;

fn recording(path: &Path) -> Outcome<(f64, [f32; 2], String)> {
    read(path).ok().map(|(samples, damage)| (samples, !damage.is_empty()))
}

fn list<T>(rows: Result<Vec<T>>) -> Outcome<T> {
    rows.ok().map(|rows| (rows, false))
}

/// Cuts 30 rows at each byte of the last three. Only a cut at a row's end may pass unseen, and that one must.
fn check_text<T: PartialEq + Debug>(header: &str, row: fn(f64) -> String, read: impl Fn(&Path) -> Outcome<T>) {
    let file = tempfile::NamedTempFile::new().unwrap();
    let rows: Vec<_> = (0..30).map(|at| row(95.0 + f64::from(at) * 1.37) + "\n").collect();
    let text = header.to_owned() + &rows.concat();
    let cut = |len: usize| std::fs::write(&file, &text[..len]).map(|()| read(file.path())).unwrap();
    let (whole, _) = cut(text.len()).unwrap();
    assert_eq!(whole.len(), 30);
    for len in text.len() - rows[27..].concat().len()..text.len() {
        let is_at_end = text[len - 1..=len].contains(['\n', '\r']);
        let outcome = cut(len);
        assert!(outcome.as_ref().is_none_or(|(rows, _)| whole.starts_with(rows)), "{}", &text[..len]);
        assert_eq!(outcome.is_some_and(|(_, is_damaged)| !is_damaged), is_at_end, "{}", &text[..len]);
    }
}

#[test]
fn a_recordings_last_row_does_not_pass_for_whole() {
    check_text("time,az,wx\n", |at| format!("{at:.2},9.81,{:.4}", at.sin()), recording);
    check_text("time;az;wx\r\n", |at| format!("{at:.2};9.81;{:.6E}\r", at.sin()).replace('.', ","), recording);
    check_text("time az wx\n", |at| format!("{at:.2}  1000  1{at:03.0}"), recording);
    check_text("time,az,wx,label\n", |at| format!("{at:.2},9.81,0.125,gravel"), recording);
    check_text("time,az,wx,unread\n", |at| format!("{at:.2},9.81,0.125,21.5"), recording);
    check_text("az,wx,time\n", |at| format!("9.81,0.125,2024-05-14T08:00:{:06.3}Z", at / 3.0), recording);
}

#[test]
fn nor_does_a_trails_or_a_lists() {
    let poses = |path: &Path| {
        let (mut trail, notices) = trail::read(path, &Reading::default()).ok()?;
        Some((trail.runs.remove(0).poses, !notices.is_empty()))
    };
    check_text("t,x,y,z,roll,pitch,yaw,v_cmd\n", |at| format!("{at:.2},1,2,3,0,0,{:.4},0.50", at.sin()), poses);
    check_text("", |at| format!("{at:.2} 1 2 3 0 0 0.7071 0.7071"), poses);
    check_text("x,y,yaw\n", |at| format!("{at},2,1.25"), |path| list(trail::read_poses(path, &Reading::default())));
    let entries = |path: &Path| list(manifest::read(path).map(Option::unwrap));
    check_text("file,label\n", |at| format!("{at:.0}.wav,truck"), entries);
    check_text("file,start,end\n", |at| format!("a.csv,{at:.3},{:.3}", at + 1.0), entries);
    let events = |path: &Path| list(event_list::read(path).map(|list| list.rows));
    check_text("time,length\n", |at| format!("{at:.1},4.25"), events);
    check_text("", |at| format!("{at:.2}"), events);
    check_text("", |at| format!("{at:.6}\t{:.6}\tcar", at + 1.0), |path| list(audacity::read(path)));
}

#[test]
fn a_last_row_like_some_above_it_needs_no_ending() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for (above, last) in [(["1.25", "1.5"], "1.5"), (["0.25", "0"], "7"), (["sandy", "sand"], "sand")]
        .into_iter()
        .chain([(["grass wet"; 2], "grass"), (["day10"; 2], "day1"), (["gravel"; 2], "ice"), (["ice", ""], "")])
    {
        let rows = above.map(|cell| format!("a.csv,{cell}\n")).concat().repeat(10);
        std::fs::write(&file, format!("file,label\n{rows}b.csv,{last}")).unwrap();
        assert_eq!(manifest::read(file.path()).unwrap().unwrap().len(), 21);
    }
}

#[test]
fn a_cut_gzip_gives_what_is_whole_and_other_cut_files_say_so() {
    let (file, (whole, _)) = (tempfile::NamedTempFile::new().unwrap(), read(&table("drive.csv")).unwrap());
    for name in ["drive.csv.gz", "drive.xlsx", "drive.parquet", "phyphox.zip", "phyphox.xls"] {
        let bytes = std::fs::read(table(name)).unwrap();
        for len in (8..bytes.len()).step_by(bytes.len() / 100).chain(bytes.len() - 30..bytes.len()) {
            std::fs::write(&file, &bytes[..len]).unwrap();
            match read(file.path()) {
                // Sectors that hold nothing end an old workbook.
                Ok(found) if name.ends_with("xls") => assert_eq!(Ok(found), read(&table(name)), "{len}"),
                Ok((found, damage)) => {
                    assert!(name.ends_with("gz") && whole.starts_with(&found), "{name} at {len}");
                    assert!(found.len() + 20 > whole.len() * len / bytes.len(), "{len}");
                    assert!(matches!(&damage[..], [only] if only.contains("cut short")), "{damage:?}");
                }
                Err(error) => assert!(error.contains("cut short"), "{name} at {len}: {error}"),
            }
        }
    }
}
