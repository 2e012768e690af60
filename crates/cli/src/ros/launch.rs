//! Turns a node's ROS parameters into its options, so that both are parsed and checked alike.

use std::ffi::OsString;

use clap::CommandFactory;
use groundsense::{Error, Notice, Observer, Result};
use groundsense_ros2::RosArguments;

use crate::command::Arguments;

/// Takes all after `--ros-args` out of a `ros` command line, and adds the options that its parameters stand for.
pub fn take_ros_arguments(words: &mut Vec<OsString>, observer: &dyn Observer) -> Result<RosArguments> {
    let program = Arguments::command();
    let mut commands = words.iter().skip(1).skip_while(|word| program.find_subcommand(word).is_none());
    let ros = commands.next().filter(|word| *word == "ros").and_then(|word| program.find_subcommand(word));
    let Some(node) = ros.and_then(|ros| commands.find_map(|word| ros.find_subcommand(word))) else {
        return Ok(RosArguments::default());
    };
    let arguments = RosArguments::take_from(words)?;
    for (name, values) in arguments.parameters(node.get_name())? {
        // `speeds.ice: 0.2` is `--speeds ice=0.2`.
        let (option, key) = name.split_once('.').map_or((name, String::new()), |(own, key)| (own, format!("{key}=")));
        let option = option.replace('_', "-");
        match node.get_arguments().find(|own| own.get_long().unwrap_or(own.get_id().as_str()) == option) {
            Some(own) if own.is_positional() => words.extend(values.iter().map(Into::into)),
            Some(own) if own.get_action().takes_values() => {
                words.extend(values.iter().map(|value| format!("--{option}={key}{value}").into()));
            }
            Some(_) => match &*values.concat().to_lowercase() {
                "true" => words.push(format!("--{option}").into()),
                "false" => {}
                other => return Err(Error::new(format!("the parameter {name} is {other}, and must be true or false"))),
            },
            None if name == "use_sim_time" => {}
            None => observer.notice(Notice::Note(Error::new(format!("this node has no parameter {name}")))),
        }
    }
    Ok(arguments)
}
