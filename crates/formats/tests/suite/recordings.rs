use std::io::{Cursor, Read};

use groundsense_data::Reading;
use groundsense_formats::recording::{Frames, RecordingReader, Row};
use proptest::prelude::*;

use crate::pipes::{Pipe, seeded, sizes};

/// The time, az, wx and label of each sound row, and the complaints about the others.
pub type Samples = (Vec<(f64, [f32; 2], String)>, Vec<String>);

fn read_from(source: impl Read + Send + 'static) -> Result<Samples, String> {
    samples(RecordingReader::new("log.csv", source, &Reading::default()).map_err(|error| error.to_string())?)
}

pub fn samples(mut reader: RecordingReader) -> Result<Samples, String> {
    for (place, name) in ["az", "wx"].into_iter().enumerate() {
        reader.select(name, place).map_err(|error| error.to_string())?;
    }
    reader.select_label();
    let (mut samples, mut damage, mut frame) = (Vec::new(), Vec::new(), [f32::MAX; 2]);
    loop {
        match reader.next_row(&mut frame).map_err(|error| error.to_string())? {
            Row::Sample(time) => {
                samples.push((time, frame, reader.label().map_err(|error| error.to_string())?.to_owned()))
            }
            Row::Damaged(error) => damage.push(error.to_string()),
            Row::Drained => {}
            Row::End => return Ok((samples, damage)),
        }
    }
}

fn read(bytes: impl AsRef<[u8]>) -> Result<Samples, String> {
    let whole = read_from(Cursor::new(bytes.as_ref().to_vec()));
    assert_eq!(whole, read_from(Pipe::new(bytes.as_ref(), &[1])));
    whole
}

const CLEAN: &str = "time,az,wx,label\n0.5,9.75,-0.25,ice\n1.5,10,2e-1,snow\n";

#[test]
fn every_usual_way_of_saving_gives_the_same_samples() {
    let expected = vec![(0.5, [9.75, -0.25], "ice".to_owned()), (1.5, [10.0, 0.2], "snow".to_owned())];
    let utf16 = [0xff, 0xfe].into_iter().chain(CLEAN.encode_utf16().flat_map(u16::to_le_bytes)).collect();
    let texts = [
        CLEAN.to_owned(),
        CLEAN.trim_end().to_owned(),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace(',', "\t").replace("-0", "\u{2212}0"),
        CLEAN.replace(',', " , "),
        CLEAN.replace(',', "   "),
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace('\n', ",\n,,,,\n\n# paused\n"),
        format!("\u{feff}{CLEAN}"),
        format!("#{CLEAN}"),
        format!("Field trial, day 2\nTime: 10:30\n\n{CLEAN}"),
        "\"time\",\"az\",\"wx\",\"label\"\n\"0,5\",\"9.75\",\"-0.25\",\"ice\"\n1.5,+10,.2,\"snow\"\n".to_owned(),
        "Label,note,Gyro_X,T (ms),linear_acceleration.z\nice,\"a, b\",-0.25,500,9.75\nsnow,,0.2,1500,10\n".to_owned(),
        "time,Z (m/s^2),wx [rad/s],label\n0:00:00.5,9.75,-0.25,ice\n0:01.5,10,0.2,snow\n".to_owned(),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(read(&bytes), Ok((expected.clone(), Vec::new())), "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn units_in_the_header_are_converted() {
    for header in ["t,az (g),wx (deg/s)", "t,az_g,gx_dps", "t,Accel Z [G],Gyroscope x (°/s)"] {
        let [az, wx] = read(format!("{header}\n0,2,180\n")).unwrap().0[0].1;
        assert!((az - 19.6133).abs() < 1e-4 && (wx - std::f32::consts::PI).abs() < 1e-6, "{header}");
    }
}

#[test]
fn dates_and_counts_since_1970_are_seconds() {
    let spellings = [
        "1700000000.25",
        "1700000000250",
        "1700000000250000000",
        "2023-11-14T23:13:20.25+01:00",
        "2023/11/14 22:13:20.25",
    ];
    for time in spellings {
        assert!(
            (read(format!("timestamp,az,wx\n{time},1,2\n")).unwrap().0[0].0 - 1_700_000_000.25).abs() < 1e-6,
            "{time}"
        );
    }
}

#[test]
fn a_damaged_row_is_named_and_the_others_are_read() {
    let (samples, damage) =
        read("time,az,wx\n0,1,2\n1,NaN,2\n2,1e39,2\n3,,2\n4,1,2,5\nsoon,1,2\n6,\"1,2\n7,1,2\n8,1").unwrap();
    assert_eq!(samples.iter().map(|sample| sample.0).collect::<Vec<_>>(), [0.0, 7.0]);
    let expected = [
        "line 3: az is \"NaN\", not a finite number",
        "line 4: az is \"1e39\", not a finite number",
        "line 5: az is empty",
        "line 6: the row has 4 cells, and the header 3",
        "line 7: time is \"soon\", not seconds, h:m:s or a date",
        "line 8: a quote is not closed",
        "line 10: the row ends before its wx",
    ];
    assert_eq!(damage, expected.map(|what| format!("log.csv, {what}")));
}

#[test]
fn a_file_that_is_no_recording_says_why() {
    assert_eq!(read("").unwrap_err(), "log.csv: the file is empty");
    assert!(read("\n1,2,3\n4,5,6\n").unwrap_err().starts_with("log.csv, line 2: found no header with a time column"));
    assert!(read("t,az,acc_z,wx\n").unwrap_err().contains("\"az\" and \"acc_z\", both stand for az"));
    assert!(read_from(std::io::repeat(b'x')).unwrap_err().contains("longer than 1 MB"));
}

#[test]
fn numbers_of_any_length_are_those_of_the_standard_library() {
    let (mut text, mut expected) = ("time,az,wx\n".to_owned(), Vec::new());
    for at in 0..20_000_usize {
        let value = (at as f64 * 2.4).sin() * 10_f64.powi((at % 17) as i32 - 6);
        let cells = [format!("{:.*}", at % 4, at as f64 * 0.37), format!("{value:.*}", at % 26), format!("{value:e}")];
        let [time, az, wx] = cells.each_ref().map(|cell| cell.parse::<f64>().unwrap());
        expected.push((time, [az as f32, wx as f32], String::new()));
        text += &(cells.join(",") + "\n");
    }
    for text in [text.replace(',', ";").replace('.', ","), text] {
        assert!(read_from(Cursor::new(text)) == Ok((expected.clone(), Vec::new())));
    }
}

#[test]
fn what_only_resembles_a_decimal_is_damage() {
    let cells =
        ["-", ".", "-.", "1.2.3", "1.2345678.9", "..", "1-2", "--1", "1:", "/1", "1 2", "\u{ae}1", "x.123456789012345"];
    let rows: String = cells.iter().chain(&["5.", "-.5"]).map(|cell| format!("0;{cell};1\n")).collect();
    let (samples, damage) = read(format!("time;az;wx\n{rows}")).unwrap();
    assert_eq!((damage.len(), samples[0].1[0], samples[1].1[0]), (cells.len(), 5.0, -0.5));
}

#[test]
fn rows_that_are_appended_at_once_keep_their_values_and_line_numbers() {
    for ending in ["\n", "\r\n", "\r"] {
        let (mut lines, mut times, mut damaged) = (vec!["time,az,wx".to_owned()], Vec::new(), Vec::new());
        for at in 0..20_000 {
            // The primes put each oddity at many places of a block, and leave some blocks without any.
            let is = |prime: u32| at % prime == prime - 1;
            lines.extend(is(2003).then(String::new).into_iter().chain(is(2999).then(|| "# 1,2,3".into())));
            let az = if is(1009) {
                "1e39".into()
            } else if is(4001) {
                format!("\"{at}\"")
            } else {
                at.to_string()
            };
            lines.push(format!("{at},{az},-{at}.5{}", if is(701) { ",," } else { "" }));
            if is(1009) { damaged.push(lines.len()) } else { times.push(f64::from(at)) }
        }
        let mut reader = RecordingReader::new("log.csv", Cursor::new(lines.join(ending)), &Reading::default()).unwrap();
        let (mut frames, mut frame) = (Frames { width: reader.select_all().len(), ..Frames::default() }, [0.0; 2]);
        let (mut appended, mut damaged) = (0, damaged.into_iter());
        loop {
            match reader.next_row(&mut frame).unwrap() {
                Row::Sample(time) => {
                    frames.times.push(time);
                    frames.values.extend(frame);
                    appended += reader.append(&mut frames);
                }
                Row::Damaged(error) => {
                    assert!(error.to_string().contains(&format!("line {}:", damaged.next().unwrap())))
                }
                Row::Drained => {}
                Row::End => break,
            }
        }
        assert!(appended > 1000 && damaged.next().is_none() && frames.times == times);
        assert!(times.iter().flat_map(|&at| [at as f32, -at as f32 - 0.5]).eq(frames.values));
    }
}

#[test]
fn rows_may_be_longer_than_a_block() {
    let names: String = (0..4000).map(|at| format!(" c{at}")).collect();
    let text = format!("time az wx{names}\n{}", format!("1 2 3{}\n", " 0.125".repeat(4000)).repeat(3));
    assert_eq!(read_from(Cursor::new(text)), Ok((vec![(1.0, [2.0, 3.0], String::new()); 3], Vec::new())));
}

#[test]
fn a_time_that_overflows_is_damage() {
    let (samples, damage) = read("t (h),az,wx\n1,1,2\n1e308,1,2\n1e308:1e308,1,2\n").unwrap();
    assert_eq!((samples.len(), damage.len()), (1, 2));
}

fn odd_rows() -> impl Strategy<Value = String> {
    let cells = ["1", "-0.25", " 9.8066500000000001 ", "1e3", "", "\"2,5\"", "\"", "#", "é", "2024-05-14T08:00:01Z"];
    let odd = prop::sample::select(cells.map(String::from).to_vec());
    let cell = prop_oneof![4 => (0..99_999_u32).prop_map(|own| own.to_string()), 1 => odd];
    let row = (prop::collection::vec(cell, 2..6), prop::sample::select(&["\n", "\r\n", "\r", "\n\n"][..]));
    prop::collection::vec(row.prop_map(|(cells, ending)| cells.join(",") + ending), 1..30)
        .prop_map(|rows| rows.concat())
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn any_chunking_gives_the_same_rows(
        rows in odd_rows(),
        copies in prop_oneof![Just(1), 1..400_usize],
        lost in 0..4_usize,
        is_utf16: bool,
        sizes in sizes(),
    ) {
        let text = format!("\u{feff}Drive 3\r\ntime,az,wx,label\r\ns,g,-,-\r\n{}", rows.repeat(copies));
        let mut bytes = match is_utf16 {
            true => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            false => text.into_bytes(),
        };
        bytes.truncate(bytes.len() - lost);
        prop_assert!(read_from(Pipe::new(&bytes, &sizes)) == read_from(Cursor::new(bytes)));
    }
}
