use std::fs;
use std::io::Write;

use groundsense_formats::output::{self, OutputFile};
use groundsense_formats::rows::RowWriter;

#[test]
fn an_unfinished_file_leaves_the_old_one_and_no_litter() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model");
    output::write(&path, b"old").unwrap();
    let mut file = OutputFile::create(&path).unwrap();
    file.write_all(b"half").unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"old");
    drop(file);
    assert_eq!((fs::read(&path).unwrap(), fs::read_dir(&folder).unwrap().count()), (b"old".to_vec(), 1));
    output::write(&path, b"new").unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"new");
}

#[test]
#[cfg(unix)]
fn a_link_and_its_targets_permissions_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let (target, link) = (folder.path().join("target"), folder.path().join("link"));
    fs::write(&target, "old").unwrap();
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&target, &link).unwrap();
    output::write(&link, b"new").unwrap();
    assert!(link.is_symlink() && fs::read(&target).unwrap() == b"new");
    assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn text_stays_text_in_a_spreadsheet() {
    let mut out = Vec::new();
    let mut rows = RowWriter::new(&mut out);
    ["=1+1", "@sum", "-x", "-", "-3", "a,\"b\""].into_iter().for_each(|text| rows.text(text).unwrap());
    [1.28, 3.0, -1e-9, 0.123_456_789].into_iter().for_each(|value| rows.number(value, 6).unwrap());
    rows.end_row().unwrap();
    drop(rows);
    assert_eq!(String::from_utf8(out).unwrap(), "'=1+1,'@sum,'-x,-,-3,\"a,\"\"b\"\"\",1.28,3.0,0.0,0.123457\n");
}

#[test]
fn numbers_are_rounded_as_the_standard_library_does() {
    let ties =
        (1..2000).flat_map(|at| [f64::from(at) / 128.0, (f64::from(at) + 0.5) / 1e6, -(f64::from(at) + 0.5) / 1e3]);
    let others = (1..5000).map(|at| (f64::from(at) * 2.4).sin() * 10_f64.powi(at % 24 - 2));
    for (value, decimals) in ties.chain(others).flat_map(|value| [(value, 1), (value, 3), (value, 6)]) {
        let mut out = Vec::new();
        RowWriter::new(&mut out).number(value, decimals).unwrap();
        let [found, expected] = [String::from_utf8(out).unwrap(), format!("{value:.decimals$}")];
        assert_eq!(found.parse::<f64>(), expected.parse(), "{value}");
        assert!(found == "0.0" || expected.starts_with(&found), "{found} for {expected}");
    }
}
