//! `lumirig trace verify` and `replay`.

use std::io::Write;

use lumirig_jobs::{Divergence, Replayed};
use lumirig_trace::{TraceError, one_line};

use super::source::{Source, open, warn_of_damage};
use crate::exit::Answer;
use crate::output::Output;

pub fn verify(source: &Source, output: Output) -> anyhow::Result<Answer> {
    let mut reader = open(&source.file)?;
    let verified = lumirig_jobs::verify(&mut reader);
    let damage = warn_of_damage(&reader, &source.file);
    let (intact, obeyed) = (damage.is_empty(), verified.breach.is_none());

    let mut text = output.text();
    writeln!(text, "{}", verified.tally)?;
    if !intact {
        writeln!(text, "The file is damaged; lumirig trace recover keeps what is whole.")?;
    } else if verified.tally.success.is_none() {
        writeln!(
            text,
            "The checksums match. It is a part of a longer trace, or the recording broke off before its end."
        )?;
    } else {
        writeln!(text, "The checksums match.")?;
    }
    for anomaly in &verified.anomalies {
        writeln!(text, "{:9.1} s  {}", anomaly.seconds, one_line(&anomaly.detail))?;
    }
    match (&verified.breach, verified.moves_checked) {
        (Some(breach), _) => {
            writeln!(text, "The toy broke the rules, or was misread, at {breach}.")?
        }
        (None, 0) => writeln!(text, "There is no move to hold against the rules.")?,
        (None, 1) => writeln!(text, "The toy obeyed the rules in the one move that was checked.")?,
        (None, moves) => {
            writeln!(text, "The toy obeyed the rules in all {moves} moves that were checked.")?
        }
    }
    if output.is_json() {
        let mut result = serde_json::to_value(&verified)?;
        result["valid"] = (intact && obeyed).into();
        result["damage"] = damage.into();
        output.json(&result)?;
    }
    Ok((intact && obeyed).into())
}

pub fn replay(source: &Source, output: Output) -> anyhow::Result<Answer> {
    let mut reader = open(&source.file)?;
    let replayed = match lumirig_jobs::replay(&mut reader) {
        Err(TraceError::NotReplayable(_)) if !reader.damage().is_empty() => Replayed::default(),
        other => other?,
    };
    let damage = warn_of_damage(&reader, &source.file);
    let Replayed { decisions, divergence, complete, .. } = &replayed;

    let mut text = output.text();
    match divergence {
        Some(Divergence { recorded, replayed, stamp }) => writeln!(
            text,
            "After {decisions} identical decisions, at {:.3} s:\n  recorded: {}\n  now:      {}",
            stamp.host_us as f64 * 1e-6,
            one_line(recorded),
            one_line(replayed)
        )?,
        None if *complete => writeln!(text, "All {decisions} decisions are identical.")?,
        None if *decisions == 0 => writeln!(
            text,
            "The trace lacks the beginning of its job, so nothing can be decided again."
        )?,
        None => writeln!(text, "{decisions} decisions are identical; then the trace breaks off.")?,
    }
    let answer = divergence.is_none() && damage.is_empty();
    if output.is_json() {
        let mut result = serde_json::to_value(&replayed)?;
        result["identical"] = divergence.is_none().into();
        result["damage"] = damage.into();
        output.json(&result)?;
    }
    Ok(answer.into())
}
