//! What came of one case.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::rounded;
use crate::case::Case;

/// Who is to blame, if anyone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// All was as expected.
    Passed,
    /// The firmware is wrong.
    Failed,
    /// The rig or the link failed.
    Error,
    /// The rig could not see well enough to tell, or the case could not have failed.
    Unclear,
    /// It was not executed.
    #[default]
    Skipped,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["passed", "failed", "error", "unclear", "skipped"][*self as usize])
    }
}

/// A number that a case measured.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Measurement {
    /// Like `flash-rate`.
    pub name: String,
    /// Over several runs, the mean.
    pub value: f64,
    /// Empty for a count.
    pub unit: String,
    /// How far off the rig may be.
    pub uncertainty: f64,
    /// The lower limit.
    pub min: Option<f64>,
    /// The upper limit.
    pub max: Option<f64>,
}

impl Measurement {
    pub(crate) fn new(name: &str, value: f64, unit: &str, uncertainty: f64) -> Self {
        let (value, uncertainty) = (rounded(value), rounded(uncertainty));
        Self { name: name.into(), value, unit: unit.into(), uncertainty, min: None, max: None }
    }

    pub(crate) fn within(self, min: Option<f64>, max: Option<f64>) -> Self {
        Self { min, max, ..self }
    }
}

/// Like `flash-rate 2.5 ± 0.02 Hz (1 to 5)`.
impl fmt::Display for Measurement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let decimals = if self.uncertainty >= 1.0 { 1.0 } else { 100.0 };
        let short = |value: f64| (value * decimals).round() / decimals;
        write!(f, "{} {}", self.name, short(self.value))?;
        if short(self.uncertainty) > 0.0 {
            write!(f, " ± {}", short(self.uncertainty))?;
        }
        if !self.unit.is_empty() {
            write!(f, " {}", self.unit)?;
        }
        match (self.min, self.max) {
            (Some(min), Some(max)) => write!(f, " ({min} to {max})"),
            (Some(min), None) => write!(f, " (at least {min})"),
            (None, Some(max)) => write!(f, " (at most {max})"),
            (None, None) => Ok(()),
        }
    }
}

/// How much of something a generated test has checked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Coverage {
    /// Like `rules` or `transitions`.
    pub what: String,
    /// How many were checked.
    pub covered: usize,
    /// How many there are.
    pub total: usize,
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}/{}", self.what, self.covered, self.total)
    }
}

/// A failure, cut down.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shrunk {
    /// How many moves show it.
    pub moves: usize,
    /// How many the case had made when it failed.
    pub original_moves: usize,
    /// Where they start and what they are, for people.
    pub recipe: String,
    /// What should be shown after them.
    pub expected: String,
    /// What was shown.
    pub seen: String,
    /// The text of a suite file that makes them.
    pub suite: String,
    /// Where that was saved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
}

/// One case's verdict, and the evidence.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CaseReport {
    /// Its suite's name.
    pub suite: String,
    /// Its own.
    pub name: String,
    /// Who is to blame.
    pub verdict: Verdict,
    /// Why it did not pass.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// What should have been shown.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expected: Option<String>,
    /// What was shown.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seen: Option<String>,
    /// Its suite's file.
    pub file: String,
    /// Of the step that did not pass, or else of the case.
    pub line: usize,
    /// Its tags.
    pub tags: Vec<String>,
    /// How many times it was begun.
    pub runs: u32,
    /// On the wall clock.
    pub seconds: f64,
    /// On the device's clock, from the first step.
    pub rig_seconds: f64,
    /// Where its last run begins and ends in the trace, on the host's clock.
    pub trace_span_us: [u64; 2],
    /// That trace, if the run had several parts or seeds, which each have their own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trace: Option<String>,
    /// If it did not pass: when that showed, on the same clock.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failed_at_us: Option<u64>,
    /// Of the run that did not pass, or the means of all runs.
    pub measurements: Vec<Measurement>,
    /// Of its last run.
    pub coverage: Vec<Coverage>,
    /// The failure, cut down.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shrunk: Option<Shrunk>,
    /// The simplest broken rule that explains the failure.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub diagnosis: Option<String>,
    /// The trouble with the rig after which it was tried a second time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub retried: Option<String>,
    /// Why its suite says that it is known to fail.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub known_failure: Option<String>,
    /// The shortest cause of its failure in the baseline, which has now passed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub passed_cause: Option<String>,
    /// The share of several seeds with which it passed, from 0 to 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pass_rate: Option<f64>,
    /// Which of those seeds the rest of this tells of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// If it did not pass: its last moves, and the lines that the toy printed among them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub transcript: Vec<String>,
}

impl CaseReport {
    pub(crate) fn new(case: &Case) -> Self {
        let (suite, file) = (case.suite.to_string(), case.file.to_string());
        let (name, known_failure) = (case.name.clone(), case.known_failure.clone());
        Self {
            suite,
            name,
            tags: case.tags(),
            file,
            line: case.line,
            known_failure,
            ..Self::default()
        }
    }

    /// `suite: name`.
    pub fn title(&self) -> String {
        format!("{}: {}", self.suite, self.name)
    }

    /// The measurements, the coverage and what else is worth a remark, for people.
    pub fn figures(&self) -> Vec<String> {
        let measurements = self.measurements.iter().map(ToString::to_string);
        let known = self.known_failure.as_ref().and_then(|reason| match self.verdict {
            Verdict::Passed => Some(format!(
                "it passes, though it is marked as a known failure ({reason}); take the mark out"
            )),
            Verdict::Failed => Some(format!("a known failure: {reason}")),
            _ => None,
        });
        let retried = self.retried.iter().map(|trouble| format!("retried once, after: {trouble}"));
        let rate =
            self.pass_rate.map(|rate| format!("passed with {:.0} % of the seeds", 100.0 * rate));
        let coverage = self.coverage.iter().map(ToString::to_string);
        measurements.chain(coverage).chain(known).chain(retried).chain(rate).collect()
    }

    /// For people: where a case that was executed went wrong, and how to see it again.
    pub fn details(&self) -> Vec<String> {
        if matches!(self.verdict, Verdict::Passed | Verdict::Skipped) {
            return Vec::new();
        }
        let mut run = if self.runs > 1 { format!(", run {}", self.runs) } else { String::new() };
        run.extend(self.seed.map(|seed| format!(", seed {seed}")));
        let [from, to] = self.trace_span_us.map(|us| us as f64 * 1e-6);
        let (file, line) = (&self.file, self.line);
        let trace = self.trace.as_deref().unwrap_or("the trace");
        let mut lines = vec![format!("at {file}:{line}{run}; {from:.1} to {to:.1} s in {trace}")];
        lines.extend(self.diagnosis.iter().map(|diagnosis| format!("diagnosis: {diagnosis}")));
        if let Some(Shrunk { moves, original_moves, recipe, expected, seen, file, .. }) =
            &self.shrunk
        {
            lines.push(format!("shortest cause ({moves} of {original_moves} moves): {recipe}"));
            lines.push(format!("expected {expected}, saw {seen}"));
            lines.extend(file.iter().map(|file| format!("saved as {file}")));
        }
        lines
    }

    /// Whether it fails the run.
    pub fn is_a_new_failure(&self) -> bool {
        self.verdict == Verdict::Failed && self.known_failure.is_none()
    }

    /// Whether it was executed and gave no verdict on the firmware.
    pub fn is_undecided(&self) -> bool {
        matches!(self.verdict, Verdict::Error | Verdict::Unclear)
    }
}
