//! `lumirig record`: watches and logs while a person plays, and moves nothing.

use std::io::Write;

use lumirig_jobs::kinds::Record;
use lumirig_jobs::{BoardSpec, Ending, Pace, Update};
use lumirig_trace::stored::Event;
use lumirig_trace::{describe, one_line};

use crate::exit::Answer;
use crate::job::{RigArgs, conclude};
use crate::output::Output;
use crate::signals;

/// Watch and log while a person turns the cradle by hand; the motors stay off
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lumirig record --seconds 8 --fault hand@2 --fault hand@5")]
pub struct Args {
    /// Stop after this much of the rig's time [default: at Ctrl-C]
    #[arg(long, value_name = "SECONDS", value_parser = crate::time::microseconds)]
    #[arg(required_if_eq("virtual_time", "true"))]
    seconds: Option<u64>,
    #[command(flatten)]
    rig: RigArgs,
}

pub fn run(Args { seconds, rig }: Args, output: Output) -> anyhow::Result<Answer> {
    let mut text = output.text();
    let mut show = |update: &Update| {
        let Update::Rig { stamp, event } = update else { return };
        let what = match event {
            Event::Connected { .. } => {
                describe(&lumirig_trace::Record::Event(event.clone()))
                    + "; turn the cradle by hand, and stop with Ctrl-C"
            }
            Event::Trouble { what } => one_line(what),
            Event::Lights { seen, .. } if !seen.contains('?') => one_line(seen),
            _ => return,
        };
        // A closed pipe must not end the recording.
        let _ = writeln!(text, "{:8.1} s  {what}", stamp.seconds());
    };
    let job = Record { seconds: seconds.map(|us| us.max(1) as f64 / 1e6) };
    let outcome =
        rig.run(job, rig.target.spec(BoardSpec::default(), Pace::Real(1.0))?, output, &mut show)?;
    // Ctrl-C is how a person ends a recording. Any other signal has cut it short.
    let is_cut_short =
        outcome.ending == Ending::Yes && signals::has_come() && !signals::was_ctrl_c();
    let error = is_cut_short.then_some("interrupted; the trace keeps what was recorded");
    conclude(outcome.ended_by(Ending::Cancelled, error), output)
}
