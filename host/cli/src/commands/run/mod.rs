//! `lumirig run`: solves the puzzle on a real or simulated rig.

mod board_view;
mod styles;
mod view;

use lumirig_jobs::Pace;
use lumirig_jobs::kinds::{Solve, Solved};
use serde::Deserialize;

use self::view::View;
use crate::boards::DeviceArgs;
use crate::exit::Answer;
use crate::job::{RigArgs, conclude};
use crate::output::Output;

/// Five levels take up to two minutes of the rig's time; at this pace they can still be followed.
const WATCHING_SPEED: f64 = 3.0;
/// Nobody watches a script's run.
const SCRIPT_SPEED: f64 = 50.0;

/// Solve the puzzle, on the simulated rig or the one at --port
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lumirig run --level 3 --seed 7\n  lumirig run --device saturn")]
pub struct Args {
    #[command(flatten)]
    job: Solve,
    #[command(flatten)]
    rig: RigArgs,
    #[command(flatten)]
    device: DeviceArgs,
}

pub fn run(Args { job, mut rig, device }: Args, output: Output) -> anyhow::Result<Answer> {
    rig.target.board = device.spec();
    let pace = Pace::Real(if output.is_json() { SCRIPT_SPEED } else { WATCHING_SPEED });
    let mut view = View::new(output);
    let mut outcome = rig.run(job, pace, output, &mut |update| view.show(update))?;
    let solved = Solved::deserialize(&outcome.result).unwrap_or_default();
    view.conclude(&solved);
    // A job that a daemon never took up has no result, and scripts still look for these.
    (outcome.result["solved"], outcome.result["games"]) =
        (solved.solved.into(), serde_json::json!(solved.games));
    conclude(outcome, output)
}
