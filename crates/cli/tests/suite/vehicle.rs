//! The vehicle commands, on the demo's roadside.

use super::*;

const ROAD: &str = "roadside/20240514_080000.wav";

fn sound() -> Vec<u8> {
    fs::read(DEMO.join(ROAD)).unwrap()
}

fn times(rows: &str) -> Vec<&str> {
    rows.lines().skip(1).map(|row| row.split(',').nth(1).unwrap()).collect()
}

#[test]
fn the_demos_roadside_is_what_its_own_commands_give() {
    run("vehicle train roadside/clips -o road.model --threads 1", 0);
    assert!(fs::read(DEMO.join("road.model")).unwrap() == fs::read(DEMO.join("roadside/vehicle.model")).unwrap());
    let count = format!("vehicle count {ROAD} --model road.model --zone UTC --interval 1m --truth roadside/truth.csv");
    let (rows, scores) = run(&count, 0);
    assert!(rows == read("roadside/counts.csv") && scores.contains("Against the truth"));
    let check = &json(&format!("{count} -o counts.json --json"))["check"];
    assert!(check["event_f1"].as_f64().unwrap() > 0.98 && check["class_accuracy"].as_f64().unwrap() > 0.9, "{check}");
    let (rows, _) = run("vehicle classify road.model roadside/clips/car/1.wav", 0);
    assert!(rows.starts_with("file,label,confidence,status,p_car,p_motorcycle,p_truck\nroadside/clips/car/1.wav,car,"));
}

#[test]
fn a_stream_gets_each_row_while_it_is_still_open() {
    let (from_file, _) = run(&format!("vehicle count {ROAD}"), 0);
    for (arguments, skipped) in [("vehicle count -", 0), ("vehicle count - --raw s16le:16000:2", 44)] {
        let mut child = command(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut input, output) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || output.lines().try_for_each(|line| sender.send(line.unwrap())));
        let first: f64 = times(&from_file)[0].parse().unwrap();
        input.write_all(&sound()[skipped..44 + 64_000 * (first + 4.0) as usize]).unwrap();
        let rows = [(); 2].map(|()| lines.recv_timeout(Duration::from_secs(60)).unwrap()).join("\n");
        assert_eq!(times(&rows), times(&from_file)[..1]);
        drop(input);
        child.wait().unwrap();
    }
}

#[test]
fn after_a_kill_the_same_command_loses_and_doubles_nothing() {
    let stored = || {
        let database = rusqlite::Connection::open(DEMO.join("killed.sqlite")).unwrap();
        database.query_row("SELECT count(*) FROM events", [], |row| row.get::<_, u32>(0)).unwrap_or(0)
    };
    let start =
        || command("vehicle count - -o killed.sqlite").stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    let (mut child, sound) = (start(), sound());
    child.stdin.as_mut().unwrap().write_all(&sound[..sound.len() / 2]).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    let all = times(&run(&format!("vehicle count {ROAD}"), 0).0).len() as u32;
    assert!((10..all - 10).contains(&stored()));
    let mut child = start();
    child.stdin.take().unwrap().write_all(&sound).unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!(stored(), all);
}

#[test]
fn an_unreadable_file_is_named_and_the_rest_are_counted() {
    let (rows, notices) = run("vehicle count missing.wav roadside/clips/car/1.wav", 3);
    assert!(times(&rows).len() == 1 && notices.contains("damaged: missing.wav"));
    assert!(run("vehicle count missing.wav", 1).1.contains("missing.wav"));
    assert!(
        run("vehicle count roadside/clips/car/1.wav -o roadside/clips/car/2.wav", 1)
            .1
            .contains("will not be overwritten")
    );
    assert!(run("vehicle count roadside/clips/car/1.wav --model terrain.model", 1).1.contains("another job"));
    run("vehicle count roadside/clips/car/1.wav --interval soon", 2);
    (0..2).for_each(|_| drop(run("vehicle count roadside/clips/car/1.wav --report twice.html -o twice.csv", 0)));
}
