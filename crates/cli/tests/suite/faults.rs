//! Signals, full disks and closed pipes. An earlier output is never damaged, and no part passes for a whole.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::{Child, Output};
use std::time::Instant;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use tempfile::TempDir;

use super::*;

/// Jobs of every kind of output. `@` is the folder that they write to.
const JOBS: [&str; 9] = [
    "terrain train logs/sand logs/gravel --classifier lda -o @/a.model",
    "terrain classify terrain.model logs -o @/a.csv",
    "terrain evaluate drive.csv --model terrain.model -o @/a.txt --report @/a.html",
    "terrain segment logs/sand logs/gravel -o @/a.csv",
    "vehicle count roadside/20240514_080000.wav -o @/a.csv --report @/a.html",
    "cost map robots/walker.model robots/field.tif --yaw 0 -o @/a.yaml",
    "cost map robots/walker.model robots/field.tif --yaw 0 -o @/a.tif --uncertainty @/b.asc",
    "plan robots/field.tif --model robots/walker.model --from 1,1 --to 3,3 -o @/a.png",
    "export roadside/vehicle.model -o @",
];

type Files = BTreeMap<PathBuf, Vec<u8>>;

fn files(folder: &Path) -> Files {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect()
}

/// A new folder, and `job` with it.
fn in_a_folder(job: &str) -> (TempDir, String) {
    let folder = tempfile::tempdir_in(&*DEMO).unwrap();
    let job = job.replace('@', folder.path().file_name().unwrap().to_str().unwrap());
    (folder, job)
}

fn quiet(arguments: &str) -> Child {
    command(arguments).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap()
}

fn signal(child: &Child, name: &str) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap().success());
}

/// Writing past `blocks` of 512 bytes fails, as on a full disk.
fn with_little_room(blocks: u32, arguments: &str) -> Output {
    let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {arguments}");
    Command::new("sh").args(["-c", &script, env!("CARGO_BIN_EXE_groundsense")]).current_dir(&*DEMO).output().unwrap()
}

#[test]
fn a_signal_or_a_full_disk_leaves_each_output_as_it_was() {
    let mut random = Pcg32::seed_from_u64(0);
    for job in JOBS {
        let ((folder, job), began) = (in_a_folder(job), Instant::now());
        run(&job, 0);
        let (whole, took) = (files(folder.path()), began.elapsed());
        for blocks in [0, 1] {
            let output = with_little_room(blocks, &job);
            let said = String::from_utf8(output.stderr).unwrap();
            assert!(output.status.code() == Some(1) && said.contains("File too large"), "{job}: {said}");
            assert!(said.contains(folder.path().file_name().unwrap().to_str().unwrap()), "{job}: {said}");
            assert!(files(folder.path()) == whole, "{job}");
        }
        for name in ["INT", "TERM", "KILL", "KILL"] {
            let mut child = quiet(&job);
            std::thread::sleep(took.mul_f64(random.random()));
            signal(&child, name);
            child.wait().unwrap();
            // A job gives the same bytes each time, so any other bytes are a part. A hidden file may be left too.
            let left = files(folder.path());
            assert!(whole.iter().all(|(path, bytes)| left.get(path) == Some(bytes)), "{job} after {name}");
        }
    }
}

#[test]
fn costs_do_not_appear_without_their_uncertainty() {
    let (folder, job) =
        in_a_folder("cost map robots/walker.model robots/field.tif --yaw 0 -o @/a.yaml --uncertainty @/b.asc");
    // There is room for Nav2's byte a cell, and not for text.
    assert!(String::from_utf8(with_little_room(200, &job).stderr).unwrap().contains("b.asc"));
    assert!(files(folder.path()).is_empty());
}

#[test]
fn a_full_standard_output_is_an_error() {
    for job in ["terrain classify terrain.model drive.csv", "inspect drive.csv"] {
        let output = command(job).stdout(fs::File::create("/dev/full").unwrap()).output().unwrap();
        assert!(
            output.status.code() == Some(1) && String::from_utf8(output.stderr).unwrap().contains("standard output")
        );
    }
}

#[test]
fn a_reader_that_leaves_costs_no_other_output() {
    let (folder, reporting) = in_a_folder("vehicle count roadside/20240514_080000.wav --zone UTC --report @/a.html");
    for job in ["terrain classify terrain.model logs", "inspect drive.csv", "completions bash", &reporting] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = command(job).stdout(writer).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
    assert!(fs::read_to_string(folder.path().join("a.html")).unwrap().contains("</html>"));
}

#[test]
fn a_live_job_keeps_the_rows_of_its_earlier_runs_and_leaves_no_half_row() {
    let (folder, job) = in_a_folder("terrain classify terrain.model - -o @/a.csv < drive.csv");
    let rows = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    assert!(with_little_room(10_000, &job).status.success());
    let whole = rows("a.csv");
    assert!(String::from_utf8(with_little_room(10_000, &job).stderr).unwrap().contains("a.1.csv"));
    assert_eq!(with_little_room(50, &job).status.code(), Some(1));
    assert!(rows("a.1.csv") == whole && rows("a.2.csv") == whole);
    assert!(rows("a.csv").ends_with('\n') && whole.starts_with(&rows("a.csv")));
}

#[test]
fn a_live_count_ends_in_good_order_though_its_input_has_stalled() {
    let sound = fs::read(DEMO.join("roadside/20240514_080000.wav")).unwrap();
    for name in ["INT", "TERM"] {
        let (folder, job) = in_a_folder("vehicle count - --interval 1h -o @/a.csv --report @/a.html");
        let mut child = quiet(&job);
        let mut input = child.stdin.take().unwrap();
        input.write_all(&sound[..sound.len() / 4]).unwrap();
        signal(&child, name);
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "{output:?}");
        let lines: Vec<_> = files(folder.path()).values().map(|bytes| bytes.lines().count()).collect();
        assert!(lines.len() == 2 && lines[0] == 2, "{lines:?}");
    }
}
