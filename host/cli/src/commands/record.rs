//! `lumirig record`: watches and logs while a person plays, and moves nothing.

use std::io::Write;

use lumirig_jobs::kinds::Record;
use lumirig_jobs::{Ending, Pace, Update};
use lumirig_trace::stored::Event;
use lumirig_trace::{describe, one_line};

use crate::exit::Answer;
use crate::job::{RigArgs, conclude};
use crate::output::Output;
use crate::signals;

/// Watch and log while a person turns the cradle by hand; the motors stay off
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lumirig record --seconds 8 --fault hand@2 --fault hand@5")]
#[command(mut_arg("seconds", |it| it.value_parser(seconds).required_if_eq("virtual_time", "true")))]
pub struct Args {
    #[command(flatten)]
    job: Record,
    #[command(flatten)]
    rig: RigArgs,
}

pub fn run(Args { job, rig }: Args, output: Output) -> anyhow::Result<Answer> {
    let mut text = output.text();
    let outcome = rig.run(job, Pace::Real(1.0), output, &mut |update| {
        let Update::Rig { stamp, event } = update else { return Ok(()) };
        let what = match event {
            Event::Connected { .. } => {
                describe(&lumirig_trace::Record::Event(event.clone()))
                    + "; turn the cradle by hand, and stop with Ctrl-C"
            }
            Event::Trouble { what } => one_line(what),
            Event::Lights { seen, .. } if !seen.contains('?') => one_line(seen),
            _ => return Ok(()),
        };
        writeln!(text, "{:8.1} s  {what}", stamp.seconds())
    })?;
    // Ctrl-C is how a person ends a recording. Any other signal has cut it short.
    let is_cut_short =
        outcome.ending == Ending::Yes && signals::has_come() && !signals::was_ctrl_c();
    let error = is_cut_short.then_some("interrupted; the trace keeps what was recorded");
    conclude(outcome.ended_by(Ending::Cancelled, error), output)
}

fn seconds(text: &str) -> Result<f64, String> {
    crate::time::microseconds(text).map(|us| us.max(1) as f64 / 1e6)
}
