//! `lumirig test`: runs suites on a real, emulated or simulated target.

mod reports;
mod view;

use std::io::Write;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use lumirig_jobs::files::{check_distinct, name_of, read_text, set_aside};
use lumirig_jobs::kinds::{EarlierCause, SuiteFile, Test};
use lumirig_jobs::{Ending, Outcome, Pace, TargetSpec, fresh_seed};
use lumirig_suite::{MAX_SUITE_BYTES, Report, Shard, TestPlan};
use serde::Deserialize;

use self::reports::{ReportArgs, Reports};
use self::view::View;
use crate::boards::DeviceArgs;
use crate::exit::Answer;
use crate::job::{RigArgs, conclude};
use crate::output::{Output, printable};

const MAX_SEEDS: u64 = 1000;
/// What needs a run, and so has no effect on a command that makes none.
const OF_A_RUN: [&str; 17] = [
    "jobs",
    "port",
    "daemon",
    "config",
    "simulator",
    "virtual_time",
    "toy_serial",
    "trace",
    "no_trace",
    "failures",
    "serial_log",
    "fail_fast",
    "no_shrink",
    "test_seed",
    "seeds",
    "size",
    "colours",
];
const OF_A_REPORT: [&str; 4] = ["junit", "html", "baseline", "strict"];

/// Test firmware against the solver, and find the cause of each failure
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lumirig test --tag quick --junit results.xml\n\n\
Exits with 0 if all passed, 1 if the firmware is wrong, 2 for a mistake in a suite or if no case \
was executed, and 3 if the rig failed or could not tell.")]
pub struct Args {
    /// Suite files [default: the built-in suite]
    #[arg(value_name = "SUITE")]
    suites: Vec<PathBuf>,
    /// Run only cases whose "suite: name" contains this; may be repeated
    #[arg(long = "filter", short = 'k', value_name = "TEXT")]
    filters: Vec<String>,
    /// Run only cases with this tag; may be repeated
    #[arg(long = "tag", value_name = "TAG", value_delimiter = ',')]
    tags: Vec<String>,
    /// Leave out cases with this tag; may be repeated
    #[arg(long = "skip-tag", value_name = "TAG", value_delimiter = ',')]
    skip_tags: Vec<String>,
    /// Run only part I of N
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Run the cases on so many simulators at once, each with a trace of its own
    #[arg(long, short = 'j', value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=64))]
    #[arg(conflicts_with_all = ["port", "daemon", "toy_serial", "gdb", "trace", "fail_fast"])]
    jobs: u8,
    /// Stop at the first case that does not pass
    #[arg(long)]
    fail_fast: bool,
    /// Neither cut failures down, nor look for their causes
    #[arg(long)]
    no_shrink: bool,
    /// Decides the generated tests, on a real rig too [default: the simulator's seed, or a new one]
    #[arg(long, value_name = "SEED", conflicts_with = "seed")]
    test_seed: Option<u64>,
    /// Run the cases once for each of these seeds, and give each case's pass rate
    #[arg(long, value_name = "FIRST..LAST", value_parser = seeds, conflicts_with_all = ["seed", "test_seed", "trace"])]
    seeds: Option<RangeInclusive<u64>>,
    /// Check the suites and list the chosen cases, without running them
    #[arg(long, conflicts_with_all = OF_A_RUN, conflicts_with_all = OF_A_REPORT)]
    list: bool,
    /// Print the JSON Schema of a suite file
    #[arg(long, conflicts_with_all = OF_A_RUN, conflicts_with_all = OF_A_REPORT, conflicts_with_all = ["list", "suites"])]
    schema: bool,
    /// Run nothing, and take what an earlier run printed under --json as this run's report
    #[arg(long, value_name = "FILE", conflicts_with_all = OF_A_RUN)]
    #[arg(conflicts_with_all = ["list", "schema", "suites", "filters", "tags", "skip_tags", "shard", "device"])]
    report: Option<PathBuf>,
    #[command(flatten)]
    rig: RigArgs,
    #[command(flatten)]
    device: DeviceArgs,
    #[command(flatten)]
    reports: ReportArgs,
}

pub fn run(args: Args, output: Output) -> anyhow::Result<Answer> {
    if args.schema {
        writeln!(std::io::stdout(), "{:#}", lumirig_suite::schema())?;
        return Ok(Answer::Yes);
    } else if args.list {
        return list(&args.job()?.plan()?, output);
    }
    let [mut inputs, mut outputs] = args.rig.files();
    inputs.extend(
        args.suites
            .iter()
            .map(|path| ("a suite", &**path))
            .chain(args.report.as_deref().map(|path| ("--report", path))),
    );
    args.reports.add_files(&mut inputs, &mut outputs);
    check_distinct(&inputs, &outputs)?;
    // From here on no report of an earlier run is left to be taken for this one's.
    let mut reports = Reports::begin(&args.reports)?;
    let mut view = View::new(output);
    let (mut report, ran) = args
        .run_all(&mut reports, &mut view, output)
        .inspect_err(|error| reports.give_up(&format!("{error:#}")))?;
    let written = reports.finish(&mut report);
    view.conclude(&report);
    let mut outcome = Outcome { trace: report.trace.clone(), ..Test::judged(report) };
    // The report does not know what went wrong around it, such as a trace that was not written.
    if let Some(ran) = ran {
        outcome.result["config"] = ran.result["config"].clone();
        ran.result.get("job").into_iter().for_each(|job| outcome.result["job"] = job.clone());
        outcome = outcome.ended_by(ran.ending, ran.error);
    }
    let unwritten = written.err().map(|error| format!("{error:#}"));
    conclude(outcome.ended_by(Ending::Refused, unwritten), output)
}

impl Args {
    fn job(&self) -> anyhow::Result<Test> {
        let read = |path: &PathBuf| {
            anyhow::Ok(SuiteFile { file: name_of(path), text: read_text(path, MAX_SUITE_BYTES)? })
        };
        Ok(Test {
            suites: self.suites.iter().map(read).collect::<Result<_, _>>()?,
            device: self.device.device,
            filters: self.filters.clone(),
            tags: self.tags.clone(),
            skip_tags: self.skip_tags.clone(),
            shard: self.shard,
            fail_fast: self.fail_fast,
            no_shrink: self.no_shrink,
            ..Test::default()
        })
    }

    /// Returns the report, and the outcome of the last job.
    fn run_all(
        &self,
        reports: &mut Reports,
        view: &mut View,
        output: Output,
    ) -> anyhow::Result<(Report, Option<Outcome>)> {
        reports.read_baseline()?;
        if let Some(path) = &self.report {
            return Ok((reports::read(path)?, None));
        }
        let (mut job, mut spec) =
            (self.job()?, self.rig.target.spec(self.device.spec(), Pace::Guarded)?);
        let has_console = spec.simulator.toy_image.is_some()
            || spec.toy_serial.is_some()
            || self.rig.daemon.is_some();
        anyhow::ensure!(
            has_console || !self.reports.logs_serial(),
            "--serial-log needs a toy that prints; give --toy-image or --toy-serial"
        );
        let failures = reports.baseline.iter().flat_map(|baseline| &baseline.cases);
        job.earlier_causes = failures
            .filter_map(|case| {
                Some(EarlierCause { case: case.title(), suite: case.shrunk.clone()?.suite })
            })
            .collect();
        job.toy_image = spec.simulator.toy_image.as_ref().map(|image| image.name.clone());
        job.toy_wiring = spec.simulator.toy_wiring.as_ref().map(|wiring| wiring.text.clone());
        spec.board.device =
            spec.board.device.or(Some(job.plan()?.device()).filter(|_| spec.port.is_none()));
        // A CI job names the same file each time, and the trace of its last run is kept.
        if let Some(path) = self.rig.trace.as_deref().filter(|path| {
            path.is_file()
                && lumirig_trace::Reader::open(path).is_ok_and(|it| it.header().is_some())
        }) {
            writeln!(
                output.text(),
                "The earlier trace is now {}.",
                printable(&set_aside(path)?.to_string_lossy())
            )?;
        }
        // Another seed is another simulated world, whose measurements could not be compared.
        let seed = self
            .test_seed
            .or(spec.simulator.seed)
            .or(reports.baseline.as_ref().map(|it| it.seed))
            .unwrap_or_else(fresh_seed);
        let (mut runs, mut last) = (Vec::new(), None::<Outcome>);
        for seed in self.seeds.clone().unwrap_or(seed..=seed) {
            let is_over = |it: &Outcome| {
                matches!(it.ending, Ending::Cancelled | Ending::Stopped | Ending::Refused)
            };
            // Whatever has stopped a real rig must not be got round by the next seed.
            let is_stopped = runs.last().is_some_and(|run: &Report| run.stopped.is_some())
                && (spec.port.is_some() || self.rig.daemon.is_some());
            if last.as_ref().is_some_and(is_over) || is_stopped {
                break;
            }
            let mut spec: TargetSpec = spec.clone();
            (spec.simulator.seed, view.seed) = (Some(seed), seed);
            let outcome = self.rig.run_in_parts(
                self.jobs.into(),
                Test { seed: Some(seed), ..job.clone() },
                spec,
                output,
                &mut |update| {
                    view.show(update);
                    reports.follow(seed, update);
                },
            )?;
            let report = Report::deserialize(&outcome.result)
                .unwrap_or_else(|_| reports.so_far(outcome.error.as_deref().unwrap_or_default()));
            runs.push(Report { trace: outcome.trace.clone(), ..report });
            last = Some(outcome);
        }
        let mut report =
            if self.seeds.is_some() { Report::across_seeds(&runs) } else { runs.swap_remove(0) };
        // With a failure at another seed, this job's trouble is not the answer.
        last.iter_mut()
            .filter(|it| report.failed > 0 && it.ending == Ending::Fault && self.seeds.is_some())
            .for_each(|it| it.error = None);
        if report.why_undecided().is_none() && report.require_execution().is_ok() {
            report.stopped = last.as_ref().and_then(|it| it.error.clone());
        }
        Ok((report, last))
    }
}

fn seeds(text: &str) -> Result<RangeInclusive<u64>, String> {
    let ends = text.split_once("..").unwrap_or((text, text));
    let range = ends.0.trim().parse().ok().zip(ends.1.trim().trim_start_matches('=').parse().ok());
    let range =
        range.filter(|&(first, last): &(u64, u64)| first <= last && last - first < MAX_SEEDS);
    range
        .map(|(first, last)| first..=last)
        .ok_or_else(|| format!("write FIRST..LAST, like 1..20, with at most {MAX_SEEDS} seeds"))
}

fn list(plan: &TestPlan, output: Output) -> anyhow::Result<Answer> {
    let (mut text, mut cases) = (output.text(), Vec::new());
    for case in plan.cases(Some(plan.device())) {
        if output.is_json() {
            cases.push(serde_json::json!({
                "suite": *case.suite, "name": case.name, "tags": case.tags(), "file": *case.file, "line": case.line,
            }));
        } else {
            writeln!(
                text,
                "{}",
                printable(&format!("{} [{}]", case.title(), case.tags().join(", ")))
            )?;
        }
    }
    if output.is_json() {
        output.json(&serde_json::json!({ "cases": cases }))?;
    }
    Ok(Answer::Yes)
}
