use std::fs;

use crate::{DEMO, json, read, run};

#[test]
fn unlabelled_logs_become_a_model_and_the_labels_stay_safe() {
    let segment = "terrain segment logs -o stretches.csv";
    assert!(run(&format!("{segment} --report stretches.html"), 0).0.contains("longest stretch"));
    assert!(read("stretches.html").contains("<svg"));
    assert_eq!(json(&format!("{segment} --groups 3 --json"))["groups"].as_array().unwrap().len(), 3);
    let named = read("stretches.csv").replace("surface_1", "road").replace("surface_", "field ");
    fs::write(DEMO.join("stretches.csv"), &named).unwrap();
    let trained = json("terrain train stretches.csv -o named.model --classifier lda --json");
    assert!(trained["classes"][2] == "road" && trained["suspects"].is_array());
    for arguments in
        [segment, "terrain segment logs -o drive.csv", "terrain segment logs -o new.csv --report stretches.csv"]
    {
        assert!(run(arguments, 1).1.contains("will not be overwritten"));
    }
    assert!(read("stretches.csv") == named && !DEMO.join("new.csv").exists());
}

#[test]
fn a_geojson_output_needs_positions() {
    assert!(run("terrain classify terrain.model drive.csv -o none.geojson", 1).1.contains("drive.csv: no positions"));
    assert!(!DEMO.join("none.geojson").exists());
    let fixes: String = (0..200).map(|time| format!("{time},48.{:06},11.5\n", 9 * time)).collect();
    fs::write(DEMO.join("fixes_tour.csv"), format!("time,lat,lon\n{fixes}")).unwrap();
    fs::write(DEMO.join("located.csv"), "file,with\ndrive.csv,fixes_tour.csv\n").unwrap();
    run("terrain classify terrain.model located.csv -o track.geojson", 0);
    let track: serde_json::Value = serde_json::from_str(&read("track.geojson")).unwrap();
    assert_eq!(track["features"][0]["geometry"]["coordinates"][0], serde_json::json!([11.5, 48.0]));
    let (rows, _) = run("terrain classify terrain.model located.csv --report track.html", 0);
    assert!(rows.starts_with("file,start,end,") && read("track.html").contains("north (m)"));
}
