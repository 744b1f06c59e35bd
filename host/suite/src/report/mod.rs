//! What came of a run. Its JSON is a stored format: a name or a field, once released, stays.

mod case;
mod compare;
mod html;
mod junit;

use lumirig_protocol::Identity;
use serde::{Deserialize, Serialize};

pub use self::case::{CaseReport, Coverage, Measurement, Shrunk, Verdict};
pub use self::compare::{Comparison, Drift};
use crate::plan::NoCases;

const REPORT_VERSION: u32 = 1;

/// Why a text is no report.
#[derive(Debug, thiserror::Error)]
pub enum ReportError {
    /// Not JSON, or not our fields.
    #[error("it is not a report of lumirig test --json: {0}")]
    Syntax(#[from] serde_json::Error),
    /// From a later release.
    #[error("it has format version {0}, and this lumirig reads version 1; upgrade lumirig")]
    Version(u32),
}

/// What the cases ran on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TargetKind {
    /// The firmware's logic, compiled into lumirig.
    Simulated,
    /// A firmware image in the emulator.
    Emulated,
    /// Hardware.
    Real,
}

/// Which firmware image was tested.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ImageName {
    /// As the user named it.
    pub file: String,
    /// Of its bytes, in hexadecimal.
    pub sha256: String,
}

/// A broken rule, and the failures that it explains.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cause {
    /// The rule, as it is broken.
    pub diagnosis: String,
    /// By title.
    pub cases: Vec<String>,
}

/// A whole run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// How many cases passed.
    pub passed: usize,
    /// In how many the firmware was wrong.
    pub failed: usize,
    /// How many were not executed.
    pub skipped: usize,
    /// In how many the rig or the link failed.
    pub errors: usize,
    /// In how many the rig could not see well enough to tell.
    pub unclear: usize,
    /// How many failed as their suite says that they do. They are not among `failed`.
    #[serde(default)]
    pub known_failures: usize,
    /// Of this format.
    pub version: u32,
    /// Of the generated tests, and of the simulator if the run started one.
    pub seed: u64,
    /// What the cases ran on. The earliest reports do not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<TargetKind>,
    /// The toy's firmware, if it was an image.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub toy_image: Option<ImageName>,
    /// The controller's firmware, if it was an image.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub image: Option<ImageName>,
    /// Whether a skip, or a loss against the baseline, fails the run.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub strict: bool,
    /// The port's name.
    pub port: String,
    /// The kind of device.
    pub device: String,
    /// The version that the device gave.
    pub firmware: String,
    /// The device's serial number.
    pub serial: String,
    /// On the wall clock.
    pub seconds: f64,
    /// The recording of the run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trace: Option<String>,
    /// The interruption or the fault of the rig that ended the run early.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stopped: Option<String>,
    /// In the order in which they ran.
    pub cases: Vec<CaseReport>,
    /// The failures that have a diagnosis, grouped by it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub causes: Vec<Cause>,
    /// With an earlier report.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comparison: Option<Comparison>,
}

impl Report {
    /// The report of a run that has not come to its end, for the reason given.
    pub fn unfinished(seed: u64, why: &str) -> Self {
        Self { version: REPORT_VERSION, seed, stopped: Some(why.into()), ..Self::default() }
    }

    pub(crate) fn of(seed: u64, port: String, identity: &Identity) -> Self {
        Self {
            version: REPORT_VERSION,
            seed,
            port,
            device: identity.device.name().into(),
            firmware: identity.firmware.to_string(),
            serial: identity.serial.to_string(),
            ..Self::default()
        }
    }

    /// Reads a stored report.
    pub fn from_json(text: &str) -> Result<Self, ReportError> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        match serde_json::from_str::<Header>(text)?.version {
            REPORT_VERSION => Ok(serde_json::from_str(text)?),
            other => Err(ReportError::Version(other)),
        }
    }

    /// Counts a case, and keeps it.
    pub fn add(&mut self, case: CaseReport) {
        *match case.verdict {
            Verdict::Passed => &mut self.passed,
            Verdict::Failed if case.known_failure.is_some() => &mut self.known_failures,
            Verdict::Failed => &mut self.failed,
            Verdict::Error => &mut self.errors,
            Verdict::Unclear => &mut self.unclear,
            Verdict::Skipped => &mut self.skipped,
        } += 1;
        if let Some(diagnosis) = &case.diagnosis {
            match self.causes.iter_mut().find(|cause| cause.diagnosis == *diagnosis) {
                Some(cause) => cause.cases.push(case.title()),
                None => self
                    .causes
                    .push(Cause { diagnosis: diagnosis.clone(), cases: vec![case.title()] }),
            }
        }
        self.cases.push(case);
    }

    /// The same run, before its first case.
    fn without_cases(self) -> Self {
        Self {
            passed: 0,
            failed: 0,
            skipped: 0,
            errors: 0,
            unclear: 0,
            known_failures: 0,
            cases: Vec::new(),
            causes: Vec::new(),
            trace: None,
            ..self
        }
    }

    /// One report of the [parts](crate::Shard::part) of a run, which ran at the same time.
    pub fn across_parts(parts: &[Self]) -> Self {
        let mut whole = Self {
            seconds: parts.iter().map(|part| part.seconds).fold(0.0, f64::max),
            stopped: parts.iter().find_map(|part| part.stopped.clone()),
            ..parts.first().cloned().unwrap_or_default().without_cases()
        };
        for index in 0..parts.iter().map(|part| part.cases.len()).max().unwrap_or(0) {
            for part in parts.iter().filter(|part| index < part.cases.len()) {
                whole.add(CaseReport { trace: part.trace.clone(), ..part.cases[index].clone() });
            }
        }
        whole
    }

    /// One report of runs with several seeds. Each case tells of the run in which it did worst.
    pub fn across_seeds(runs: &[Self]) -> Self {
        let (first, last) =
            (runs.first().cloned().unwrap_or_default(), runs.last().cloned().unwrap_or_default());
        let mut whole = Self {
            seconds: rounded(runs.iter().map(|run| run.seconds).sum()),
            stopped: runs.iter().find_map(|run| run.stopped.clone()).or(last.stopped),
            ..first.clone().without_cases()
        };
        let badness = |case: &CaseReport| match case.verdict {
            Verdict::Skipped => 0,
            Verdict::Passed => 1,
            Verdict::Unclear => 2,
            Verdict::Error => 3,
            Verdict::Failed => 4,
        };
        for (index, case) in first.cases.iter().enumerate() {
            let all: Vec<_> =
                runs.iter().filter_map(|run| Some((run, run.cases.get(index)?))).collect();
            let passed = all.iter().filter(|(_, it)| it.verdict == Verdict::Passed).count();
            let (run, worst) = all
                .iter()
                .rev()
                .max_by_key(|(_, it)| badness(it))
                .copied()
                .unwrap_or((&first, case));
            let pass_rate = Some(rounded(passed as f64 / all.len().max(1) as f64));
            let trace = worst.trace.clone().or(run.trace.clone());
            whole.add(CaseReport { pass_rate, seed: Some(run.seed), trace, ..worst.clone() });
        }
        whole
    }

    /// What the cases ran on. Of a report that does not say, the serial number tells most.
    pub fn target_kind(&self) -> TargetKind {
        let ran_an_image = self.cases.iter().any(|it| {
            it.message.as_ref().is_some_and(|why| why.ends_with("this target runs an image"))
        });
        self.target.unwrap_or(match () {
            () if self.serial.starts_with("E6E60000")
                || (self.serial.starts_with("SIM") && ran_an_image) =>
            {
                TargetKind::Emulated
            }
            () if self.serial.starts_with("SIM") => TargetKind::Simulated,
            () => TargetKind::Real,
        })
    }

    /// Like `simulated luminations`.
    pub fn target_in_words(&self) -> String {
        if self.device.is_empty() && self.target.is_none() {
            return "none that answered".into();
        }
        let kind = ["simulated", "emulated", "real"][self.target_kind() as usize];
        let images = [("toy", &self.toy_image), ("controller", &self.image)].into_iter();
        let images = images.filter_map(|(role, image)| {
            image.as_ref().map(|it| format!(", {role} image {} (SHA-256 {})", it.file, it.sha256))
        });
        format!("{kind} {}{}", self.device, String::from_iter(images)).trim_end().into()
    }

    /// What fails the run only because it is strict.
    pub fn strict_complaints(&self) -> Vec<String> {
        let skipped = self.cases.iter().filter(|case| case.verdict == Verdict::Skipped);
        let skipped = skipped.map(|case| format!("skipped: {}", case.title()));
        let losses = self.comparison.iter().flat_map(Comparison::losses);
        skipped.chain(losses).filter(|_| self.strict).collect()
    }

    /// Why the run gives no verdict on the firmware, if it gives none.
    pub fn why_undecided(&self) -> Option<String> {
        let undecided = self.cases.iter().find(|case| case.is_undecided());
        self.stopped.clone().or(undecided.and_then(|case| case.message.clone()))
    }

    /// A run in which no case was executed proves nothing, and must not look like a success.
    pub fn require_execution(&self) -> Result<(), NoCases> {
        match self.cases.first() {
            _ if self.skipped < self.cases.len() => Ok(()),
            Some(case) => Err(NoCases::AllSkipped(case.message.clone().unwrap_or_default())),
            None => Err(NoCases::Unselected),
        }
    }

    /// Like `41 passed, 1 failed, 2 skipped`.
    pub fn summary(&self) -> String {
        let mut text = format!("{} passed, {} failed", self.passed, self.failed);
        let others = [
            (self.known_failures, "known to fail"),
            (self.errors, "with a rig error"),
            (self.unclear, "unclear"),
            (self.skipped, "skipped"),
        ];
        for (count, word) in others.into_iter().filter(|&(count, _)| count > 0) {
            text += &format!(", {count} {word}");
        }
        text
    }
}

/// To three decimals, which is finer than anything here is known.
pub(crate) fn rounded(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0
}
