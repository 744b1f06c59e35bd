//! `lumirig test`: runs suites on a real, emulated or simulated target.

mod reports;
mod view;

use std::io::Write;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use lumirig_jobs::files::{check_distinct, name_of, read_text, set_aside};
use lumirig_jobs::kinds::{EarlierCause, SuiteFile, Test};
use lumirig_jobs::{Ending, Outcome, Pace, TargetSpec, fresh_seed};
use lumirig_suite::{MAX_SUITE_BYTES, Report, Shrunk, TestPlan};
use lumirig_trace::Reader;

use self::reports::{ReportArgs, Reports};
use self::view::View;
use crate::boards::DeviceArgs;
use crate::exit::Answer;
use crate::job::{RigArgs, conclude, load};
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
    #[command(flatten)]
    job: Test,
    /// Run the cases on so many simulators at once, each with a trace of its own
    #[arg(long, short = 'j', value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=64))]
    #[arg(conflicts_with_all = ["port", "daemon", "toy_serial", "gdb", "trace", "fail_fast"])]
    jobs: u8,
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

pub fn run(mut args: Args, output: Output) -> anyhow::Result<Answer> {
    args.rig.target.board = args.device.spec();
    if args.schema {
        writeln!(std::io::stdout(), "{:#}", lumirig_suite::schema())?;
        return Ok(Answer::Yes);
    } else if args.list {
        return list(&args.job()?.plan()?, output);
    }
    let (mut inputs, mut outputs) = (args.rig.target.files(), args.rig.outputs());
    inputs.extend(args.suites.iter().map(|path| ("a suite", &**path)));
    inputs.extend(args.report.as_deref().map(|path| ("--report", path)));
    args.reports.add_files(&mut inputs, &mut outputs);
    check_distinct(&inputs, &outputs)?;
    // From here on no report of an earlier run is left to be taken for this one's.
    let (mut reports, mut view) = (Reports::begin(&args.reports)?, View::new(output));
    let ran = args.run_all(&mut reports, &mut view, output);
    let (mut report, runs) = ran.map_err(|error| reports.give_up(error))?;
    let unwritten = reports.finish(&mut report).err().map(|error| format!("{error:#}"));
    view.conclude(&report);
    conclude(Test::concluded(&report, &runs).ended_by(Ending::Refused, unwritten), output)
}

impl Args {
    fn job(&self) -> anyhow::Result<Test> {
        let mut job = Test { device: self.device.device, ..self.job.clone() };
        for path in &self.suites {
            job.suites
                .push(SuiteFile { file: name_of(path), text: read_text(path, MAX_SUITE_BYTES)? });
        }
        Ok(job)
    }

    /// Returns the report, and the outcome of each seed's job.
    fn run_all(
        &self,
        reports: &mut Reports,
        view: &mut View,
        output: Output,
    ) -> anyhow::Result<(Report, Vec<Outcome>)> {
        reports.read_baseline()?;
        if let Some(path) = &self.report {
            return Ok((reports::read(path)?, Vec::new()));
        }
        let (mut job, mut rig) = (self.job()?, self.rig.clone());
        load(&mut rig.target, Pace::Guarded)?;
        let TargetSpec { port, toy_serial, simulator, .. } = &rig.target;
        let may_print =
            simulator.images.toy.is_some() || toy_serial.is_some() || rig.daemon.is_some();
        anyhow::ensure!(
            may_print || !self.reports.logs_serial(),
            "--serial-log needs a toy that prints; give --toy-image or --toy-serial"
        );
        for case in reports.baseline.iter().flat_map(|baseline| &baseline.cases) {
            let cause = |it: Shrunk| EarlierCause { case: case.title(), suite: it.suite };
            job.earlier_causes.extend(case.shrunk.clone().map(cause));
        }
        job.plan()?;
        // A CI job names the same file each time, and the trace of its last run is kept.
        let is_trace = |path: &Path| {
            path.is_file() && Reader::open(path).is_ok_and(|it| it.header().is_some())
        };
        if let Some(path) = rig.trace.as_deref().filter(|path| is_trace(path)) {
            let kept = printable(&set_aside(path)?.to_string_lossy());
            writeln!(output.text(), "The earlier trace is now {kept}.")?;
        }
        // Another seed is another simulated world, whose measurements could not be compared.
        let seed = job.seed.or(simulator.seed).or(reports.baseline.as_ref().map(|it| it.seed));
        let seed = seed.unwrap_or_else(fresh_seed);
        let (mut each, mut runs) = (Vec::new(), Vec::new());
        for seed in self.seeds.clone().unwrap_or(seed..=seed) {
            (job.seed, view.seed) = (Some(seed), seed);
            let run =
                rig.run_in_parts(self.jobs.into(), job.clone().into(), output, &mut |update| {
                    reports.follow(seed, update);
                    view.show(update)
                })?;
            let report = Test::report_of(&run, &reports.so_far);
            // Whatever has stopped a real rig must not be got round by the next seed.
            let is_over =
                matches!(run.ending, Ending::Cancelled | Ending::Stopped | Ending::Refused)
                    || (report.stopped.is_some() && (port.is_some() || rig.daemon.is_some()));
            each.push(report);
            runs.push(run);
            if is_over {
                break;
            }
        }
        Ok((if self.seeds.is_some() { Report::across_seeds(&each) } else { each.remove(0) }, runs))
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
            let line = format!("{} [{}]", case.title(), case.tags().join(", "));
            writeln!(text, "{}", printable(&line))?;
        }
    }
    if output.is_json() {
        output.json(&serde_json::json!({ "cases": cases }))?;
    }
    Ok(Answer::Yes)
}
