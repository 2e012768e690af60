//! `.ci/embedded` compiles an export with such names, as C and as Rust.

use std::fs;

use groundsense::export::export;

use crate::support::*;

#[test]
fn names_stay_text_in_every_exported_file() {
    let names = ["*/ ??/\\", "<b>{{ 1 }}\"\n```", "märkä \u{202e}jää"];
    let site = Site::with_plain_logs();
    let row = |run: usize| {
        let (folder, name) = ([ASPHALT, GRASS, GRAVEL][run % 3].name, names[run % 3].replace('"', "\"\""));
        format!("logs/{folder}/imu_{run}.csv,\"{name}\"\n")
    };
    site.write("odd.csv", format!("file,label\n{}", (0..9).map(row).collect::<String>()));
    site.write("1 odd'-name.model", site.train("odd.csv", &quick()).done().bytes());
    for file in export(&site.path("1 odd'-name.model"), &site.path("out")).unwrap().files {
        let text = fs::read_to_string(&file).unwrap();
        let expected: &[&str] = match file.extension().unwrap().to_str().unwrap() {
            "rs" => &[
                r#"pub const CLASSES: [&str; 3] = ["*/ ??/\\", "<b>{{ 1 }}\"\n```", "m\u{e4}rk\u{e4} \u{202e}j\u{e4}\u{e4}"];"#,
            ],
            "md" => &[r#"    classes: "*/ ??/\\", "<b>{{ 1 }}\"\n```", "märkä \u{202e}jää""#],
            _ => &[],
        };
        let has_name = |line: &&str| ["??/", "<b>", "202e", "\u{202e}", "odd'"].iter().any(|part| line.contains(part));
        assert_eq!(text.lines().filter(has_name).collect::<Vec<_>>(), expected, "{file:?}");
    }
}
