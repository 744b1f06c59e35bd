//! The job that runs test suites.

use anyhow::{Context as _, ensure};
use lumirig_host::RigError;
use lumirig_protocol::DeviceKind;
use lumirig_sim::uf2::Image;
use lumirig_sim::{Simulation, Wiring, WiringError};
use lumirig_suite::{
    ImageName, Options, Progress, Report, Selection, Shard, Suite, TargetKind, TestPlan, Verdict,
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use crate::context::{Context, Kind, needs_luminations};
use crate::outcome::{Ending, Outcome};
use crate::target::{Target, TargetInfo, TargetSpec, check_fault, fresh_seed, image_name};

/// Run test suites.
#[derive(Clone, Debug, Default, clap::Args, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Test {
    /// Without any, the built-in suite.
    #[arg(skip)]
    pub suites: Vec<SuiteFile>,
    /// The puzzle to insist on.
    #[arg(skip)]
    #[schema(value_type = Option<String>)]
    pub device: Option<DeviceKind>,
    /// Run only cases whose "suite: name" contains one of these.
    #[arg(help = "Run only cases whose \"suite: name\" contains this; may be repeated")]
    #[arg(long = "filter", short = 'k', value_name = "TEXT")]
    pub filters: Vec<String>,
    /// Run only cases with one of these tags.
    #[arg(help = "Run only cases with this tag; may be repeated")]
    #[arg(long = "tag", value_name = "TAG", value_delimiter = ',')]
    pub tags: Vec<String>,
    /// Leave out cases with any of these tags.
    #[arg(help = "Leave out cases with this tag; may be repeated")]
    #[arg(long = "skip-tag", value_name = "TAG", value_delimiter = ',')]
    pub skip_tags: Vec<String>,
    /// Run only part I of N, written I/N.
    #[arg(long, value_name = "I/N")]
    #[schema(value_type = Option<String>)]
    pub shard: Option<Shard>,
    /// Decides the generated tests; a new one by default.
    #[arg(id = "test_seed", long = "test-seed", value_name = "SEED", conflicts_with = "seed")]
    #[arg(
        help = "Decides the generated tests, on a real rig too [default: the simulator's seed, or a new one]"
    )]
    pub seed: Option<u64>,
    /// Stop at the first case that does not pass.
    #[arg(long)]
    pub fail_fast: bool,
    /// Neither cut failures down, nor look for their causes.
    #[arg(long)]
    pub no_shrink: bool,
    /// Failures of an earlier run. Each is tried again, if its case now passes.
    #[arg(skip)]
    pub earlier_causes: Vec<EarlierCause>,
    /// For a daemon's simulated rig: the `file` and `sha256` of a toy image that has been uploaded.
    #[arg(skip)]
    #[schema(value_type = Option<Object>)]
    pub toy_image: Option<ImageName>,
    /// The text of that image's wiring file.
    #[arg(skip)]
    pub toy_wiring: Option<String>,
    /// That image itself, which travels beside the job.
    #[arg(skip)]
    #[serde(skip)]
    pub upload: Option<Image>,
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
        let (filters, tags, skip_tags) =
            (self.filters.clone(), self.tags.clone(), self.skip_tags.clone());
        let selection = Selection { filters, tags, skip_tags, shard: self.shard };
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

    fn agree_with(&mut self, spec: &mut TargetSpec) -> anyhow::Result<()> {
        let (simulator, board) = (&mut spec.simulator, &mut spec.board);
        simulator.seed = self.seed.or(simulator.seed);
        self.upload.clone_from(&simulator.images.toy);
        self.toy_image = self.upload.as_ref().map(image_name);
        self.toy_wiring.clone_from(&simulator.wiring_text);
        self.device = self.device.or(board.device);
        board.device = self.device.or(spec.port.is_none().then_some(self.plan()?.device()));
        Ok(())
    }

    fn shapes_simulation(&self) -> bool {
        true
    }

    /// What is tested is the user's firmware, so the seed draws only the world around it.
    fn shape(&self, simulation: &mut Simulation) {
        simulation.setup.unknowns.toy = Default::default();
        // An uploaded image is never wired like the one that the daemon's rig was started with.
        if let (Some(image), Ok(wiring)) = (&self.upload, self.wiring()) {
            (simulation.images.toy, simulation.images.wiring) = (Some(image.clone()), wiring);
        }
    }

    fn admit(&self, target: &Target) -> anyhow::Result<()> {
        let device = target.simulation().map(|simulation| simulation.device);
        needs_luminations("a toy image is", device.filter(|_| self.upload.is_some()))
    }

    fn run(&self, context: &mut Context) -> Outcome {
        let plan = match self.plan() {
            Ok(plan) => plan,
            Err(error) => return Outcome::default().ended(Ending::Refused, error),
        };
        let (seed, Context { rig, info, verdict, progress }) = (self.seed.unwrap_or(0), context);
        let options = Options { seed, fail_fast: self.fail_fast, shrink: !self.no_shrink };
        let ran = lumirig_suite::run(&plan, rig, &options, &mut |news| {
            if let Progress::Ended(case) = news
                && case.verdict != Verdict::Skipped
            {
                let detail = case.message.as_deref().unwrap_or_default();
                verdict(&case.title(), case.verdict == Verdict::Passed, detail);
            }
            progress(news);
        });
        match ran {
            Ok(report) => Self::judged(&Self::described(report, info)),
            Err(fault) => {
                let report = Self::described(Report::unfinished(seed, &fault.to_string()), info);
                Outcome { result: json!(report), ..fault.into() }
            }
        }
    }
}

impl Test {
    /// Says in a report what the cases ran on.
    pub fn described(mut report: Report, target: &TargetInfo) -> Report {
        (report.image, report.toy_image) = (target.image.clone(), target.toy_image.clone());
        report.target = match (target.image.as_ref().or(target.toy_image.as_ref()), target.seed) {
            (Some(_), _) => Some(TargetKind::Emulated),
            (None, Some(_)) => Some(TargetKind::Simulated),
            // A simulator behind a port is known by its serial number.
            (None, None) => (!report.serial.is_empty()).then(|| report.target_kind()),
        };
        report
    }

    /// What a report comes to. Wrong firmware is the answer even if the rig had trouble elsewhere.
    fn judged(report: &Report) -> Outcome {
        let is_yes = report.failed == 0 && report.strict_complaints().is_empty();
        let outcome = Outcome::answer(is_yes, report.summary(), report);
        let mut interruptions = [RigError::Cancelled, RigError::EmergencyStop].into_iter();
        let fault = interruptions.find(|fault| report.stopped == Some(fault.to_string()));
        let Report { passed, failed, .. } = report;
        match report.why_undecided() {
            _ if fault.is_some() => {
                let summary = Some(format!("Cancelled after {passed} passed, {failed} failed"));
                Outcome { summary, ..outcome }.unless(fault)
            }
            _ if *failed > 0 => outcome,
            Some(why) => {
                outcome.ended(Ending::Fault, format!("the rig could not judge every case: {why}"))
            }
            None => outcome.ended_by(Ending::Refused, report.require_execution().err()),
        }
    }

    /// The report of a run. One that never came to a report gets the verdicts `so_far`. It says what
    /// went wrong around the cases too, such as a trace that was not written.
    pub fn report_of(run: &Outcome, so_far: &Report) -> Report {
        let report = Report::deserialize(&run.result);
        let mut report =
            report.unwrap_or_else(|_| Report { stopped: run.error.clone(), ..so_far.clone() });
        if report.why_undecided().is_none() && report.require_execution().is_ok() {
            report.stopped.clone_from(&run.error);
        }
        Report { trace: run.trace.clone(), ..report }
    }

    /// What `report` comes to, which was made from the reports of these `runs`.
    pub fn concluded(report: &Report, runs: &[Outcome]) -> Outcome {
        // A run whose cases were all skipped is refused by itself, which is no fault of the whole.
        let own_error = |run: &Outcome| {
            Report::deserialize(&run.result).ok().and_then(|it| Self::judged(&it).error)
        };
        let mishap = runs.iter().find(|run| run.error.is_some() && run.error != own_error(run));
        let mut whole = Self::judged(report);
        let is_wrong = report.failed > 0 && whole.ending == Ending::No;
        if let Some(run) = mishap.filter(|run| !is_wrong || run.ending != Ending::Fault) {
            whole = whole.ended_by(run.ending, run.error.as_ref());
        }
        let telling = runs.iter().find(|run| run.ending == whole.ending).or(runs.last());
        whole.trace = report.trace.clone().or(telling.and_then(|run| run.trace.clone()));
        for field in ["config", "job"] {
            telling
                .and_then(|run| run.result.get(field))
                .inspect(|&it| whole.result[field] = it.clone());
        }
        whole
    }
}
