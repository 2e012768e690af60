//! `map build`.

use super::{DEMO, fs, json, run};

#[test]
fn a_cloud_becomes_a_map_and_a_cut_one_is_damage() {
    let header = "FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nPOINTS 2500\nDATA ascii\n".to_owned();
    let cloud =
        (0..2500).fold(header, |text, at| text + &format!("{}e-2 {}e-2 1.5\n", at % 50 * 2 + 1, at / 50 * 2 + 1));
    fs::write(DEMO.join("floor.pcd"), &cloud).unwrap();
    fs::write(DEMO.join("cut.pcd"), &cloud[..cloud.len() / 2]).unwrap();
    let summary = json("map build floor.pcd -o floor.asc --cell 0.1 --json");
    assert!(summary["known_cells"] == 100 && summary["max"] == 1.5 && DEMO.join("floor.asc").is_file());
    assert!(run("map build cut.pcd -o cut.tif", 3).1.contains("of 2500 points are whole"));
    assert!(
        run("map build floor.pcd -o none.tif --cell 0", 1).1.contains("the cell") && !DEMO.join("none.tif").exists()
    );
    run("map build floor.pcd -o none.tif --footprint 1,5", 2);
    assert!(run("map build floor.pcd -o none.tif --mount 0,0,0,0,0,0", 1).1.contains("--trail"));
}
