//! The command, as a user or a script runs it.

mod bags;
mod cost;
mod export;
#[cfg(target_os = "linux")]
mod faults;
mod inspect;
mod labelling;
mod map_build;
mod plan;
mod vehicle;

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::{LazyLock, mpsc};
use std::time::Duration;

/// The demo's folder, in which every command here runs.
static DEMO: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("demo");
    let _ = fs::remove_dir_all(&folder);
    let output = Command::new(env!("CARGO_BIN_EXE_groundsense")).args(["demo", "-o"]).arg(&folder).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    folder
});

fn command(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_groundsense"));
    command.args(arguments.split(' ')).current_dir(&*DEMO);
    command
}

/// Checks the exit status, and returns standard output and standard error.
#[track_caller]
fn run(arguments: &str, status: i32) -> (String, String) {
    let output = command(arguments).output().unwrap();
    let (out, err) = (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap());
    assert_eq!(output.status.code(), Some(status), "{arguments}: {err}");
    (out, err)
}

fn json(arguments: &str) -> serde_json::Value {
    serde_json::from_str(&run(arguments, 0).0).unwrap()
}

fn read(name: &str) -> String {
    fs::read_to_string(DEMO.join(name)).unwrap()
}

#[test]
fn the_demo_leaves_files_that_its_own_commands_reproduce() {
    let (summary, _) = run("terrain train logs -o again.model --threads 1", 0);
    assert!(
        summary.contains("Chose ")
            && fs::read(DEMO.join("again.model")).unwrap() == fs::read(DEMO.join("terrain.model")).unwrap()
    );
    let (rows, notices) = run("terrain classify terrain.model drive.csv", 0);
    assert!(rows.starts_with(
        "file,start,end,label,confidence,raw_label,status,p_asphalt,p_grass,p_gravel,p_sand,novelty\ndrive.csv,0.0,1.28,"
    ));
    assert_eq!((rows.lines().count(), &*notices), (read("answers.csv").lines().count(), ""));
    let scores = json("terrain evaluate drive.csv --model terrain.model --report again.html --json");
    assert!(scores["filtered"]["accuracy"].as_f64().unwrap() > 0.8 && scores["still"].as_f64().unwrap() > 0.01);
    assert!(read("again.html").contains("<svg") && read("report.html").contains("<svg"));
}

#[test]
fn the_demo_overwrites_nothing_of_the_users() {
    assert!(run("demo -o logs", 1).1.contains("logs: holds other files"));
}

#[test]
fn json_holds_what_csv_does() {
    let (rows, objects) =
        (run("terrain classify terrain.model drive.csv", 0).0, json("terrain classify terrain.model drive.csv --json"));
    let last: Vec<&str> = rows.lines().last().unwrap().split(',').collect();
    let object = &objects[rows.lines().count() - 2];
    assert!(object["label"] == last[3] && object["p_sand"] == last[10].parse::<f64>().unwrap());
    assert_eq!(
        json("terrain train logs -o lda.model --classifier lda --json")["held_out"]["tried"][0]["classifier"],
        "lda"
    );
    assert_eq!(json("terrain compare logs --classifiers lda,knn --json")["contenders"].as_array().unwrap().len(), 2);
}

#[test]
fn a_live_stream_is_answered_before_it_ends_and_as_a_file_is() {
    let mut child =
        command("terrain classify terrain.model -").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, output, (sender, rows)) =
        (child.stdin.take().unwrap(), child.stdout.take().unwrap(), mpsc::channel());
    std::thread::spawn(move || BufReader::new(output).lines().try_for_each(|line| sender.send(line.unwrap())));
    let (drive, expected) =
        (read("drive.csv"), run("terrain classify terrain.model drive.csv", 0).0.replace("drive.csv,", "-,"));
    let (mut samples, mut expected) = (drive.lines(), expected.lines());
    // The header and a window give the header and a row. Each hop then gives another row.
    for (sent, answered) in [(129, 2)].into_iter().chain([(10, 1); 300]) {
        samples.by_ref().take(sent).for_each(|line| writeln!(input, "{line}").unwrap());
        for row in expected.by_ref().take(answered) {
            assert_eq!(rows.recv_timeout(Duration::from_secs(120)).expect("a complete window was not answered"), row);
        }
    }
    drop(input);
    assert!(child.wait().unwrap().success() && rows.recv().is_err());
}

#[test]
fn exit_statuses_tell_usage_failure_and_damage_apart() {
    run("terrain train logs", 2);
    run("terrain train logs -o m --classifier forest", 2);
    run("terrain train logs -o m --hop 0", 2);
    run("terrain evaluate logs --model terrain.model --window 2", 2);
    assert_eq!(run("terrain classify terrain.model missing.csv", 1).0, "");
    let (rows, notices) = run("terrain classify terrain.model missing.csv drive.csv", 3);
    assert!(rows.lines().count() > 900 && notices.starts_with("damaged: missing.csv: "));
    fs::write(DEMO.join("short.csv"), read("drive.csv").lines().take(20).collect::<Vec<_>>().join("\n")).unwrap();
    let (rows, notices) = run("terrain classify terrain.model short.csv", 0);
    assert!(rows.lines().count() == 1 && notices.contains("too short"));
}

#[test]
fn a_file_of_another_job_is_named_as_such() {
    for file in ["robots/field.tif", "roadside/20240514_080000.wav"] {
        assert!(run(&format!("terrain classify terrain.model {file}"), 1).1.contains("is a sound, a map or a picture"));
    }
}

#[test]
fn no_input_and_no_earlier_output_is_lost() {
    let overwriting = [
        "terrain classify terrain.model drive.csv -o ./drive.csv",
        "terrain classify terrain.model drive.csv -o terrain.model",
        "terrain train logs -o logs/sand/run1.csv",
        "terrain evaluate drive.csv --report drive.csv",
    ];
    overwriting.into_iter().for_each(|arguments| assert!(run(arguments, 1).1.contains("is an input of this job")));
    let (plan, predict) = (
        "plan robots/field.tif --model robots/rover.model --from 1,1 --to 2,2",
        "cost predict robots/rover.model robots/field.tif robots/walker.csv",
    );
    for job in ["terrain train logs", plan, predict] {
        for output in ["drive.csv", "robots/rover.csv"] {
            assert!(run(&format!("{job} -o {output}"), 1).1.contains("is a recording or a manifest"));
        }
    }
    for (output, text) in [("tum.txt", "0 1 1 0 0 0 0 1\n".repeat(20)), ("marks.txt", "0\t5\tice\n".into())] {
        fs::write(DEMO.join(output), &text).unwrap();
        assert!(run(&format!("{predict} -o {output}"), 1).1.contains("is a recording") && read(output) == text);
    }
    for _ in 0..2 {
        run(&format!("{plan} -o twice.png"), 0);
        run(&format!("{plan} -o twice.csv"), 0);
        run(&format!("{predict} -o twice.csv"), 0);
        run("terrain classify terrain.model drive.csv -o twice.csv", 0);
        run("terrain train logs/sand logs/gravel --classifier lda -o twice.model", 0);
        run("terrain evaluate drive.csv --model terrain.model -o twice.txt --report twice.html", 0);
    }
    fs::write(DEMO.join("earlier"), "kept").unwrap();
    run("terrain classify terrain.model missing.csv -o earlier", 1);
    run("terrain classify terrain.model - -o earlier", 1);
    run("terrain train logs/sand -o earlier", 1);
    assert_eq!(read("earlier"), "kept");
    assert!(run("terrain train logs -o no/such/model", 1).1.contains("no/such/model: cannot be written"));
}

#[test]
fn a_shell_can_complete_the_commands() {
    let script = run("completions bash", 0).0;
    assert!(script.contains("classify") && script.contains("--footprint"));
}

#[test]
fn the_window_and_the_hop_set_the_rows_times() {
    run("terrain train logs -o timed.model --classifier lda --window 0.8 --hop 0.5", 0);
    let rows = json("terrain classify timed.model drive.csv --json");
    assert!(rows[0]["end"] == 0.8 && rows[3]["start"] == 1.5 && rows[3]["end"] == 2.3, "{}", rows[3]);
}
