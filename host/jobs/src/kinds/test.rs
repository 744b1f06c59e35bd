//! The job that runs test suites.

use anyhow::{Context as _, ensure};
use lumirig_host::RigError;
use lumirig_protocol::DeviceKind;
use lumirig_sim::{Simulation, Wiring, WiringError};
use lumirig_suite::{
    ImageName, Options, Progress, Report, Selection, Shard, Suite, TargetKind, TestPlan, Verdict,
};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::context::{Context, Kind};
use crate::outcome::{Ending, Outcome};
use crate::target::{TargetInfo, check_fault, fresh_seed};

/// Run test suites.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Test {
    /// Without any, the built-in suite.
    pub suites: Vec<SuiteFile>,
    /// The puzzle to insist on.
    #[schema(value_type = Option<String>)]
    pub device: Option<DeviceKind>,
    /// Run only cases whose "suite: name" contains one of these.
    pub filters: Vec<String>,
    /// Run only cases with one of these tags.
    pub tags: Vec<String>,
    /// Leave out cases with any of these tags.
    pub skip_tags: Vec<String>,
    /// Run only part I of N, written `I/N`.
    #[schema(value_type = Option<String>)]
    pub shard: Option<Shard>,
    /// Decides the generated tests; a new one by default.
    pub seed: Option<u64>,
    /// Stop at the first case that does not pass.
    pub fail_fast: bool,
    /// Neither cut failures down, nor look for their causes.
    pub no_shrink: bool,
    /// Failures of an earlier run. Each is tried again, if its case now passes.
    pub earlier_causes: Vec<EarlierCause>,
    /// For a daemon's simulated rig: the `file` and `sha256` of a toy image that has been uploaded.
    #[schema(value_type = Option<Object>)]
    pub toy_image: Option<ImageName>,
    /// The text of that image's wiring file.
    pub toy_wiring: Option<String>,
}

/// A suite, sent whole.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SuiteFile {
    /// What the report calls its file. Nothing is read from there.
    pub file: String,
    /// The TOML.
    pub text: String,
}

/// The shortest cause of a failure.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct EarlierCause {
    /// The title of the case that failed.
    pub case: String,
    /// The suite that shows the failure.
    pub suite: String,
}

impl Test {
    /// The cases that are chosen.
    pub fn plan(&self) -> anyhow::Result<TestPlan> {
        let Self { filters, tags, skip_tags, shard, .. } = self;
        let selection = Selection {
            filters: filters.clone(),
            tags: tags.clone(),
            skip_tags: skip_tags.clone(),
            shard: *shard,
        };
        let suites =
            self.suites.iter().map(|suite| Suite::parse(&suite.file, &suite.text, check_fault));
        let mut plan = TestPlan::new(suites.collect::<Result<_, _>>()?, &selection, check_fault)?;
        for EarlierCause { case, suite } in &self.earlier_causes {
            plan.retry_after(case, suite, Suite::parse("the baseline", suite, check_fault)?);
        }
        Ok(plan.insisting_on(self.device))
    }

    fn wiring(&self) -> Result<Option<Wiring>, WiringError> {
        self.toy_wiring.as_deref().map(Wiring::parse).transpose()
    }
}

impl Kind for Test {
    fn title(&self) -> String {
        "Test".into()
    }

    fn resolve(&mut self, _: Option<DeviceKind>) -> anyhow::Result<()> {
        ensure!(
            self.toy_image.is_some() || self.toy_wiring.is_none(),
            "toy_wiring goes with toy_image"
        );
        self.wiring().context("toy_wiring")?;
        self.seed.get_or_insert_with(fresh_seed);
        self.plan().map(drop)
    }

    fn shapes_simulation(&self) -> bool {
        true
    }

    /// What is tested is the user's firmware, so the seed draws only the world around it.
    fn shape(&self, simulation: &mut Simulation) {
        simulation.setup.unknowns.toy = Default::default();
        // An uploaded image is never wired like the one that the daemon's rig was started with.
        if let (Some(_), Ok(wiring)) = (&self.toy_image, self.wiring()) {
            simulation.images.wiring = wiring;
        }
    }

    fn run(&self, context: &mut Context) -> Outcome {
        let plan = match self.plan() {
            Ok(plan) => plan,
            Err(error) => return Outcome::default().ended(Ending::Refused, error),
        };
        let options = Options {
            seed: self.seed.unwrap_or(0),
            fail_fast: self.fail_fast,
            shrink: !self.no_shrink,
        };
        let ran = lumirig_suite::run(&plan, &mut context.rig, &options, &mut |progress| {
            if let Progress::Ended(case) = progress
                && case.verdict != Verdict::Skipped
            {
                (context.verdict)(
                    &case.title(),
                    case.verdict == Verdict::Passed,
                    case.message.as_deref().unwrap_or_default(),
                );
            }
            (context.progress)(progress);
        });
        match ran {
            Ok(report) => Self::judged(Self::described(report, context.info)),
            Err(fault) => {
                let report = Self::described(
                    Report::unfinished(options.seed, &fault.to_string()),
                    context.info,
                );
                Outcome { summary: None, ..Outcome::answer(false, "", report) }.unless(Some(fault))
            }
        }
    }
}

impl Test {
    /// Says in a report what the cases ran on.
    pub fn described(mut report: Report, target: &TargetInfo) -> Report {
        (report.image, report.toy_image) = (target.image.clone(), target.toy_image.clone());
        report.target = match () {
            () if target.image.is_some() || target.toy_image.is_some() => {
                Some(TargetKind::Emulated)
            }
            () if target.seed.is_some() => Some(TargetKind::Simulated),
            // A simulator behind a port is known by its serial number.
            () => (!report.serial.is_empty()).then(|| report.target_kind()),
        };
        report
    }

    /// What a report comes to. Wrong firmware is the answer even if the rig had trouble elsewhere.
    pub fn judged(report: Report) -> Outcome {
        let outcome = Outcome::answer(
            report.failed == 0 && report.strict_complaints().is_empty(),
            report.summary(),
            &report,
        );
        let mut interruptions = [RigError::Cancelled, RigError::EmergencyStop].into_iter();
        match (
            interruptions.find(|fault| report.stopped == Some(fault.to_string())),
            report.why_undecided(),
        ) {
            (Some(fault), _) => Outcome {
                summary: Some(format!(
                    "Cancelled after {} passed, {} failed",
                    report.passed, report.failed
                )),
                ..outcome
            }
            .unless(Some(fault)),
            _ if report.failed > 0 => outcome,
            (_, Some(why)) => {
                outcome.ended(Ending::Fault, format!("the rig could not judge every case: {why}"))
            }
            _ => outcome.ended_by(Ending::Refused, report.require_execution().err()),
        }
    }
}
