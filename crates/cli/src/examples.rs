//! The examples in each command's help.

use clap::Command;

/// Each begins with the names of its command. A group of commands shows those of its members.
const EXAMPLES: [&str; 28] = [
    "demo -o first-look",
    "inspect drive.csv",
    "terrain segment logs/ -o labels.csv --report labels.html",
    "terrain train logs/ -o robot.model",
    "terrain train labels.csv -o small.model --flash 128k --ram 16k",
    "terrain classify robot.model drive.csv -o answers.csv",
    "terrain evaluate logs/ --report report.html",
    "terrain compare logs/ --classifiers lda,svm,mlp",
    "vehicle count day1/ --clips clips/",
    "vehicle count week/ --model road.model --interval 15m --zone Europe/Helsinki --report week.html",
    "vehicle count - --raw s16le:16000:1 --start now -o road.sqlite",
    "vehicle train clips/manifest.csv -o road.model",
    "vehicle classify road.model clips/ -o answers.csv",
    "vehicle evaluate clips/audit.csv --model road.model --report report.html",
    "vehicle compare clips/manifest.csv --classifiers lda,svm,mlp",
    "cost train drive.csv --map yard.tif --cost velocity --footprint 1.0x0.67 -o rover.model",
    "cost evaluate later.csv --map yard.tif --model rover.model --report report.html",
    "cost predict rover.model yard.tif poses.csv",
    "cost map rover.model yard.tif -o costs.yaml",
    "plan costs.tif --from 2,-3.5 --to 40,18",
    "plan yard.tif --model rover.model --from 2,-3.5 --to 40,18 -o route.png",
    "map build site.laz -o site.tif",
    "map build scans/ --trail drive.csv --footprint 1.0x0.67 -o yard.tif",
    "export robot.model -o firmware/groundsense",
    "ros terrain robot.model --speeds asphalt=1.5,ice=0.2 --ros-args -r imu:=/imu/data",
    "ros cost rover.model --learn --ros-args -r points:=/ouster/points",
    "ros vehicle --model road.model --ros-args -r audio:=/audio/audio",
    "completions bash > ~/.local/share/bash-completion/completions/groundsense",
];

const OVERVIEW: &str = "\
Examples:
  groundsense demo
  groundsense terrain train logs/ -o robot.model
  groundsense vehicle count --help

Exit status: 0 done; 1 failed; 2 wrong usage; 3 done, but some input was damaged.";

fn add_below(command: Command, parents: &str) -> Command {
    let names = format!("{parents}{} ", command.get_name());
    let mut help = command.get_after_help().map_or_else(String::new, |own| format!("{own}\n\n")) + "Examples:";
    help.extend(EXAMPLES.iter().filter(|own| own.starts_with(&names)).map(|own| format!("\n  groundsense {own}")));
    command.after_help(help).mut_subcommands(|member| add_below(member, &names))
}

pub fn add_to(program: Command) -> Command {
    program.after_help(OVERVIEW).mut_subcommands(|command| add_below(command, ""))
}

#[cfg(test)]
mod tests {
    use clap::{CommandFactory, Parser};

    use super::*;
    use crate::command::Arguments;

    #[test]
    fn every_command_shows_an_example_that_parses() {
        let program = add_to(Arguments::command());
        let mut commands = vec![&program];
        while let Some(command) = commands.pop() {
            let help = command.get_after_help().unwrap().to_string();
            assert!(help.contains("Examples:\n  groundsense "), "{}", command.get_name());
            commands.extend(command.get_subcommands());
        }
        for example in EXAMPLES {
            let words = example.split(' ').take_while(|word| !matches!(*word, ">" | "--ros-args"));
            assert!(Arguments::try_parse_from(["groundsense"].into_iter().chain(words)).is_ok(), "{example}");
        }
    }
}
