//! `train --flash --ram` and `export`. `.ci/embedded` compiles what is exported, and runs its self-test.

use super::{DEMO, fs, json, read, run};

#[test]
fn a_model_fits_its_budget_and_says_what_that_cost() {
    let trained = json("terrain train logs -o small.model --flash 110k --ram 16KB --json");
    let needs = &json("export small.model -o small --json")["needs"];
    let sum = |a: &str, b: &str| needs[a].as_u64().unwrap() + needs[b].as_u64().unwrap();
    assert!(sum("model", "code") <= 110 << 10 && sum("memory", "stack") <= 16 << 10, "{needs}");
    assert_eq!(needs["model"], fs::metadata(DEMO.join("small.model")).unwrap().len());
    let (budget, accuracy) = (&trained["budget"], &trained["held_out"]["accuracy"]);
    assert!(budget["candidates"][0]["needs"] == *needs && budget["candidates"][0]["score"] == *accuracy);
    assert!(budget["unlimited"]["needs"]["model"].as_u64() > Some(110 << 10) && accuracy.as_f64() > Some(0.8));
}

#[test]
fn a_budget_that_nothing_fits_is_refused_with_the_least() {
    let (_, error) = run("vehicle train roadside/clips -o none.model --classifier lda --ram 1k", 1);
    assert!(error.contains("no model fits") && !DEMO.join("none.model").exists(), "{error}");
    run("terrain train logs -o none.model --flash much", 2);
}

#[test]
fn the_array_is_the_file_and_names_stay_text() {
    let rows = (1..5).map(|run| format!("logs/sand/run{run}.csv,\"*/ \"\"a\"\"\\\"\nlogs/gravel/run{run}.csv,é\n"));
    fs::write(DEMO.join("odd.csv"), format!("file,label\n{}", rows.collect::<String>())).unwrap();
    run("terrain train odd.csv -o odd.model --classifier lda", 0);
    run("export odd.model -o odd", 0);
    let source = read("odd/terrain_model.c");
    let bytes: Vec<u8> = source.split_once('{').unwrap().1.split(',').flat_map(|byte| byte.trim().parse()).collect();
    assert!(bytes == fs::read(DEMO.join("odd.model")).unwrap());
    assert!(read("odd/terrain_model.rs").contains(r#"= ["*/ \"a\"\\", "\u{e9}"];"#));
}

#[test]
fn only_an_earlier_export_is_replaced() {
    for _ in 0..2 {
        run("export roadside/vehicle.model -o project", 0);
    }
    fs::write(DEMO.join("project/terrain_model.rs"), "// mine").unwrap();
    assert!(run("export terrain.model -o project", 1).1.contains("will not be overwritten"));
    assert!(read("project/terrain_model.rs") == "// mine" && !DEMO.join("project/terrain_model.c").exists());
    assert!(run("export robots/rover.model -o project", 1).1.contains("not for microcontrollers"));
}
