//! `inspect`.

use super::{DEMO, fs, json, run};

#[test]
fn a_model_shows_its_chain_and_scores_and_a_bad_file_among_several_is_damage() {
    let model = json("inspect terrain.model --json");
    assert!(model["job"] == "terrain" && model["chain"]["channels"][0] == "ax" && model["held_out"].is_object());
    fs::write(DEMO.join("brief.csv"), "time;az\n0;9,8\n0,5;9,9\n1;9,7\n").unwrap();
    let stream = &json("inspect brief.csv --json")["streams"][0];
    assert!(stream["samples"] == 3 && stream["rate_hz"] == 2.0, "{stream}");
    let (tables, notices) = run("inspect absent.csv brief.csv", 3);
    assert!(tables.contains("`terrain` would use az.") && notices.contains("absent.csv"), "{tables}{notices}");
}
