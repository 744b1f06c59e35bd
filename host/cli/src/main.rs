//! The `lumirig` binary: reads the command line and turns each outcome into an exit code.

mod boards;
mod commands;
mod discs;
mod draw;
mod exit;
mod home;
mod input;
mod job;
mod length;
mod lights;
mod logging;
mod output;
mod person;
mod position;
mod search;
mod signals;
mod tiles;
mod time;

use std::process::ExitCode;

use clap::{ArgAction, Parser};

/// Solves the Luminations puzzle with a robot, and tests its firmware against the solver.
#[derive(Parser)]
#[command(name = "lumirig", version, after_help = "Example:\n  lumirig run --level 1")]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    /// Print one JSON value on standard output, and everything else on standard error
    #[arg(long, global = true, display_order = 100)]
    json: bool,
    /// Log to standard error; repeat for more (RUST_LOG works too)
    #[arg(short, long, global = true, action = ArgAction::Count, display_order = 100)]
    verbose: u8,
}

fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => return exit::without_running(&error),
    };
    logging::start(cli.verbose);
    let output = output::Output::new(cli.json);
    exit::conclude(cli.command.run(output), output)
}
