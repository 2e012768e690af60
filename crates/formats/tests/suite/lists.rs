use groundsense_data::{Entry, Moment};
use groundsense_formats::{audacity, manifest};

pub fn with_file<T>(text: &str, read: impl Fn(&std::path::Path) -> groundsense_data::Result<T>) -> Result<T, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("list"), text).unwrap();
    read(&folder.path().join("list")).map_err(|error| format!("{:?}: {}", error.line, error.cause))
}

#[test]
fn a_manifests_paths_are_relative_to_it_and_its_names_stay_as_written() {
    let text = "The file list\n\nFile;Label;Start (s);END;notes;with\n\
                day1\\a.csv; wet grass ;1,5;2:03;\"two\nlines\";b.csv|c.csv\n;;;;;\nd.csv\n";
    let entries = with_file(text, manifest::read).unwrap().unwrap();
    let [Entry { name, path, with, spans, .. }, last] = &entries[..] else { panic!("{entries:?}") };
    assert_eq!((&**name, spans[0].label.as_deref()), ("day1\\a.csv", Some("wet grass")));
    assert_eq!((spans[0].start, spans[0].end), (Some(Moment::Seconds(1.5)), Some(Moment::TimeOfDay(123.0))));
    assert_eq!(
        [path, &with[0], &with[1]].map(Clone::clone),
        ["day1/a.csv", "b.csv", "c.csv"].map(|own| last.path.with_file_name(own))
    );
    assert!(last.path.is_absolute());
    assert_eq!((last.spans[0].label.clone(), last.spans[0].origin.as_ref().unwrap().1), (None, 7));
}

#[test]
fn a_recording_is_no_manifest() {
    assert_eq!(with_file("time,ax,file\n0,1,a\n", manifest::read), Ok(None));
}

#[test]
fn a_bad_manifest_names_its_line() {
    let complaint = |text| with_file(text, manifest::read).unwrap_err();
    assert_eq!(complaint("file,label\na.csv,ice\n,ice\n"), "Some(3): file is empty");
    assert_eq!(complaint("file,label\na.csv,wet,grass\n"), "Some(2): the row has 3 cells, and the header 2");
    assert_eq!(complaint("file,label,Label\n"), "Some(1): there are two label columns");
    assert_eq!(complaint("file,label\n"), "None: the manifest has no rows");
    assert!(
        complaint("file,start\na.csv,03/04/2025 10:00\n")
            .starts_with("Some(2): start is \"03/04/2025 10:00\", a date whose")
    );
}

#[test]
fn audacity_labels_may_have_frequency_rows_and_decimal_commas() {
    let spans = with_file("1,5\t2,75\twet grass\n\\\t100,0\t900,0\n3.0\t4.0\tice\n", audacity::read).unwrap();
    let found: Vec<_> =
        spans.iter().map(|span| (span.start.unwrap(), span.end.unwrap(), span.label.as_deref().unwrap())).collect();
    assert_eq!(
        found,
        [
            (Moment::Seconds(1.5), Moment::Seconds(2.75), "wet grass"),
            (Moment::Seconds(3.0), Moment::Seconds(4.0), "ice")
        ]
    );
    for text in [
        "1.5,2.75,wet grass\n",
        "1,5;2,75;\"wet grass\"\n;;\n",
        "Labels\nLabel;Start (ms);End\nwet grass;1500;0:02.75\n",
    ] {
        let other = with_file(text, audacity::read).unwrap();
        assert_eq!(
            (other.len(), other[0].start, other[0].end, &other[0].label),
            (1, spans[0].start, spans[0].end, &spans[0].label)
        );
    }
    assert!(with_file("1\t2\tice\nsee notes\n", audacity::read).unwrap_err().starts_with("Some(2)"));
}

#[test]
fn a_lists_times_have_the_unit_of_their_header() {
    for text in
        ["file,label,start (min),end_ms\na.csv,ice,1.5,95000\n", "file,label,start_s,end\n-,-,s,s\na.csv,ice,90,95\n"]
    {
        let [entry, label] = [
            with_file(text, manifest::read).unwrap().unwrap().remove(0).spans,
            with_file(text, audacity::read).unwrap(),
        ];
        for span in [&entry[0], &label[0]] {
            assert_eq!([span.start, span.end], [90.0, 95.0].map(Moment::Seconds).map(Some), "{text}");
        }
    }
}

#[test]
fn a_quote_in_a_comment_takes_no_rows() {
    let text = "file,label\na.csv,ice\n# new wheels,\"big\nb.csv,ice\nc.csv,\"snow\"\n";
    assert_eq!(with_file(text, manifest::read).unwrap().unwrap().len(), 3);
}

#[test]
#[cfg(target_os = "linux")]
fn a_list_may_come_through_a_pipe() {
    fn piped<T>(text: String, read: impl Fn(&std::path::Path) -> groundsense_data::Result<T>) -> T {
        let (from, mut to) = std::io::pipe().unwrap();
        std::thread::spawn(move || std::io::Write::write_all(&mut to, text.as_bytes()));
        read(format!("/dev/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&from)).as_ref()).unwrap()
    }
    for (header, row) in [("", "1.25\n"), ("Trigger time log\ntime,length\n", "1,4.5\n"), ("", "1\t2\tcar\n")] {
        assert_eq!(
            piped(header.to_owned() + &row.repeat(30_000), groundsense_formats::event_list::read).rows.len(),
            30_000
        );
    }
    assert_eq!(piped("1\t2\tcar\n".repeat(300), audacity::read).len(), 300);
}
