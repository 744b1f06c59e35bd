//! `lumirig calibrate`: learns this toy and this build, and saves them in the rig configuration.

use std::io::{self, Write};

use indicatif::{ProgressBar, ProgressStyle};
use lumirig_host::workshop::Measured;
use lumirig_jobs::kinds::Calibrate;
use lumirig_jobs::{Ending, Update};
use lumirig_trace::stored::Event;
use serde::Deserialize;

use super::doctor::{WORKSHOP_PACE, say_if_simulated};
use crate::exit::Answer;
use crate::job::{RigArgs, conclude};
use crate::output::{Output, printable};

const BAR_STEPS: u64 = 100;

/// Learn the toy's colours, flashing, switch and shows, and its mounting. The stage will move
#[derive(clap::Args)]
#[command(after_help = "The result is saved in the --config file, or with --port in your own rig \
configuration. A simulator's is never saved there.

Example:\n  lumirig calibrate --port auto\n  lumirig calibrate --seed 7 --config seed7.toml")]
pub struct Args {
    #[command(flatten)]
    job: Calibrate,
    #[command(flatten)]
    rig: RigArgs,
}

pub fn run(Args { job, rig }: Args, output: Output) -> anyhow::Result<Answer> {
    let style = ProgressStyle::with_template("Measuring the {msg:8} [{bar:24}] {percent:>3}%")?;
    let bar = ProgressBar::new(BAR_STEPS).with_style(style.progress_chars("=> "));
    let mut text = output.text();
    let outcome = rig.run(job, WORKSHOP_PACE, output, &mut |update| {
        if let Update::Rig { event: Event::Calibrating { what, done }, .. } = update {
            bar.set_message(printable(what));
            bar.set_position((done * BAR_STEPS as f64) as u64);
        }
        say_if_simulated(&mut text, update)
    });
    bar.finish_and_clear();
    let outcome = outcome?;
    Measured::deserialize(&outcome.result).iter().try_for_each(|it| show(&mut text, it))?;
    if let Some(summary) = outcome.summary.as_ref().filter(|_| outcome.ending == Ending::Yes) {
        writeln!(text, "{}.", printable(summary))?;
    }
    conclude(outcome, output)
}

fn show(out: &mut dyn Write, Measured { mounting, calibration: toy }: &Measured) -> io::Result<()> {
    let ([x, y, z], offset) = (mounting.rotation_deg, mounting.tilt_offset_deg);
    writeln!(
        out,
        "Mounting  turned {x:.1}°, {y:.1}° and {z:.1}° about x, y and z; tilt offset {offset:.1}°"
    )?;
    if let Some((period_ms, duty)) = toy.flash_period_ms.zip(toy.flash_duty) {
        writeln!(out, "Flash     {:.2} Hz, on for {:.0} %", 1000.0 / period_ms, 100.0 * duty)?;
    }
    let figures = [
        ("Debounce", toy.debounce_ms, "ms"),
        ("Cone", toy.cone_deg, "degrees from upright"),
        ("Pause", toy.dark_pause_ms, "ms of darkness after a move"),
        ("Power-on", toy.power_on_show_ms, "ms of show"),
        ("Victory", toy.victory_ms, "ms of show"),
    ];
    for (name, value, unit) in figures {
        // Zero stands for what the toy does not have, or what could not be measured.
        if let Some(value) = value.filter(|&it| it > 0.0) {
            writeln!(out, "{name:<9} {value:.0} {unit}")?;
        }
    }
    for (corner, light) in (1..).zip(toy.colours.iter().flatten().filter_map(|it| it.light)) {
        let ([red, yellow, green], apart) = (light.brightness, light.separation);
        writeln!(
            out,
            "Corner {corner}  red {red:.1}, yellow {yellow:.1}, green {green:.1} counts a ms; the nearest two are {apart:.0} times their noise apart"
        )?;
    }
    Ok(())
}
