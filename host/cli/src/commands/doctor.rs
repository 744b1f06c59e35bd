//! `lumirig doctor`: checks a build, and names the likely wiring mistakes.

use std::io::Write;

use anstyle::AnsiColor;
use lumirig_host::workshop::BuildStage;
use lumirig_jobs::kinds::Doctor;
use lumirig_jobs::{Ending, Pace, TargetInfo, Update};
use lumirig_trace::stored::{Check, CheckResult, Event, Sample};
use serde::Deserialize;

use crate::exit::Answer;
use crate::job::{RigArgs, conclude};
use crate::output::{Output, printable};

/// There is little to watch, so the simulator may hurry.
pub const WORKSHOP_PACE: Pace = Pace::Real(50.0);
/// Readings are shown for one sample in so many, which is three times a second.
const SHOWN_SAMPLES: u32 = 10;

/// Check a build: port, chips, motors, homing, toy and sensors. The stage will move
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  lumirig doctor --port auto\n  lumirig doctor --stage sensor\n  lumirig doctor --fault reversed-motor=tilt  # exits with 3"
)]
pub struct Args {
    #[command(flatten)]
    job: Doctor,
    #[command(flatten)]
    rig: RigArgs,
}

pub fn run(Args { job, rig }: Args, output: Output) -> anyhow::Result<Answer> {
    let (mut text, stage, mut watched) = (output.text(), job.stage, job.stage);
    let outcome = rig.run(job, WORKSHOP_PACE, output, &mut |update| match (update, watched) {
        (Update::Rig { event: Event::Checked(Check { name, verdict, detail, .. }), .. }, _) => {
            let (word, style) = match verdict {
                CheckResult::Passed => ("ok", AnsiColor::Green.on_default()),
                _ => ("FAIL", AnsiColor::Red.on_default().bold()),
            };
            watched.take_if(|_| name == "readings");
            let (name, detail) = (printable(name), printable(detail));
            writeln!(text, "{style}{word:<4}{style:#}  {name:<16} {detail}")
        }
        (Update::Rig { event: Event::Sample(it), .. }, Some(stage))
            if it.index % SHOWN_SAMPLES == 0 =>
        {
            writeln!(text, "      {}", readings(stage, it))
        }
        _ => say_if_simulated(&mut text, update),
    })?;
    let checks = Vec::<Check>::deserialize(&outcome.result["checks"]).unwrap_or_default();
    let skipped = checks.iter().filter(|check| check.verdict == CheckResult::Skipped);
    let skipped = Vec::from_iter(skipped.map(|check| printable(&check.name)));
    if outcome.ending == Ending::Yes {
        writeln!(text, "All is well. Next: {}.", next_step(stage))?;
    } else if !skipped.is_empty() {
        writeln!(text, "Not checked until that is put right: {}.", skipped.join(", "))?;
    }
    conclude(outcome, output)
}

pub fn say_if_simulated(text: &mut dyn Write, update: &Update) -> std::io::Result<()> {
    let Update::Began { target: TargetInfo { seed: Some(seed), .. }, .. } = update else {
        return Ok(());
    };
    writeln!(text, "This is the simulated rig, seed {seed}. For yours, add --port auto.")
}

fn next_step(stage: Option<BuildStage>) -> String {
    match (stage, BuildStage::ALL.iter().find(|(later, _)| Some(*later) > stage)) {
        (None, _) => "lumirig calibrate".into(),
        (Some(BuildStage::Accelerometer), _) => {
            "lumirig doctor with motors = false, or add a motor for --stage motor".into()
        }
        (_, Some((_, name))) => format!("add the parts for lumirig doctor --stage {name}"),
        (_, None) => "put the toy in, and run lumirig doctor".into(),
    }
}

/// What the parts of a stage read, by the multiplexer's channels.
fn readings(stage: BuildStage, sample: &Sample) -> String {
    let mut line = format!("{:7.1} s", sample.time_us as f64 / 1e6);
    for (channel, reading) in
        sample.colours.iter().enumerate().filter(|_| stage >= BuildStage::Multiplexer)
    {
        line += &match reading.as_ref().map(|it| it.rgb.map(|counts| it.per_ms(counts))) {
            Ok([red, green, blue]) => format!("  {channel}: r {red:.1} g {green:.1} b {blue:.1}"),
            Err(_) => format!("  {channel}: none"),
        };
    }
    if stage >= BuildStage::Accelerometer {
        line += &sample
            .acceleration_mg
            .map_or("  no accelerometer".into(), |[x, y, z]| format!("  x {x} y {y} z {z} mg"));
    }
    if stage >= BuildStage::Motor {
        let [tilt, spin] =
            sample.stage.home_closed.map(|is_closed| if is_closed { "closed" } else { "open" });
        line += &format!("  home switches {tilt}, {spin}");
    }
    line
}
