use std::fs;

use super::{DEMO, json, read, run};

#[test]
fn a_route_goes_out_in_each_format_and_never_over_its_map() {
    let costs = "ncols 3\nnrows 2\nxllcorner -6\nyllcorner -4\ncellsize 2\n1 -9999 5\n1 3 1\n";
    fs::write(DEMO.join("costs.asc"), costs).unwrap();
    let plan = "plan costs.asc --from -5,-3 --to -1,-3";
    assert_eq!(run(plan, 0).0, "x,y,yaw,cost\n-5.0,-3.0,0.0,0.0\n-3.0,-3.0,0.0,4.0\n-1.0,-3.0,0.0,8.0\n");
    let route = json(&format!("{plan} --json"));
    assert_eq!(
        route,
        serde_json::json!({ "cost": 8.0, "length_m": 4.0, "path": [[-5.0, -3.0], [-3.0, -3.0], [-1.0, -3.0]] })
    );
    run(&format!("{plan} -o route.geojson"), 0);
    assert!(read("route.geojson").contains("LineString"));
    run(&format!("{plan} -o route.png"), 0);
    assert!(run("plan route.png --from 1,1 --to 2,2 --cell 1 --height-scale 1", 1).1.contains("colour picture"));
    assert!(run(&format!("{plan} -o costs.asc"), 1).1.contains("is an input") && read("costs.asc") == costs);
    assert!(run(&format!("{plan} --max-step 1"), 1).1.contains("--model"));
    assert!(run("plan costs.asc --from -5,-3 --to -3,-1 -o none.csv", 1).1.contains("unknown ground"));
    assert!(!DEMO.join("none.csv").exists());
    run("plan costs.asc --from 1 --to 2,2", 2);
}
