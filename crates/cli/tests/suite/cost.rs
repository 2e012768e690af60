use std::fs;

use crate::{DEMO, json, read, run};

const WALKER: &str = "--map robots/field.tif --cost velocity --footprint 0.5x0.4";

fn bytes(name: &str) -> Vec<u8> {
    fs::read(DEMO.join(name)).unwrap()
}

#[test]
fn the_demos_robots_are_reproduced_by_their_commands() {
    let (summary, _) =
        run(&format!("cost train robots/walker.csv {WALKER} --teacher robots/rover.model -o walker.model"), 0);
    assert!(summary.contains("Teachers") && bytes("walker.model") == bytes("robots/walker.model"));
    run("cost map walker.model robots/field.tif -o costs.png", 0);
    run("plan robots/field.tif --model walker.model --from 1,1 --to 19,19 -o route.png", 0);
    assert!(bytes("costs.png") == bytes("robots/costs.png") && bytes("route.png") == bytes("robots/route.png"));
    let scores = json("cost evaluate robots/walker_later.csv --map robots/field.tif --model walker.model --json");
    assert!(scores["rmse"].as_f64() < scores["mean_rmse"].as_f64());
}

#[test]
fn figures_replace_those_of_an_earlier_run() {
    for _ in 0..2 {
        run("cost evaluate robots/walker_later.csv --map robots/field.tif --model robots/walker.model -o cost.txt", 0);
    }
}

#[test]
fn predictions_keep_their_order_and_are_empty_off_the_map() {
    fs::write(DEMO.join("poses.csv"), "Yaw;X;Y\n0;99;5\n1,5;10;5\n").unwrap();
    let (rows, _) = run("cost predict robots/rover.model robots/field.tif poses.csv", 0);
    assert!(rows.starts_with("x,y,yaw,cost,uncertainty\n99.0,5.0,0.0,,\n10.0,5.0,1.5,"), "{rows}");
}

#[test]
fn a_cost_map_can_be_planned_on_and_loaded_by_nav2() {
    for output in ["east.tif --yaw 0deg --uncertainty doubt.asc", "east.yaml --yaw 0"] {
        run(&format!("cost map robots/walker.model robots/field.tif -o {output}"), 0);
    }
    assert!(read("east.yaml").contains("mode: raw") && read("doubt.asc").starts_with("ncols 266"));
    assert!(json("plan east.tif --from 1,1 --to 19,19 --json")["length_m"].as_f64().unwrap() > 25.4);
}

#[test]
fn no_input_is_overwritten() {
    let before = ["robots/field.tif", "robots/rover.model", "robots/walker.csv"].map(bytes);
    for command in [
        format!("cost train robots/walker.csv {WALKER} -o robots/field.tif"),
        format!("cost train robots/walker.csv {WALKER} -o robots/walker.csv"),
        format!("cost train robots/walker.csv {WALKER} --teacher robots/rover.model -o robots/rover.model"),
        "cost map robots/rover.model robots/field.tif -o robots/field.tif".into(),
        "plan robots/field.tif --model robots/rover.model --trail robots/walker.csv --from 1,1 --to 2,2 -o robots/walker.csv".into(),
    ] {
        assert!(run(&command, 1).1.contains("will not be overwritten"), "{command}");
    }
    assert!(before == ["robots/field.tif", "robots/rover.model", "robots/walker.csv"].map(bytes));
    assert!(run("cost map terrain.model robots/field.tif -o none.tif", 1).1.contains("terrain"));
}
