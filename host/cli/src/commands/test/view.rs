//! Shows a run as it goes: a line for each case, over a bar for the one under way.

use std::io::{self, Write};
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use lumirig_jobs::Update;
use lumirig_suite::{CaseReport, Progress, Report, Verdict};

use crate::output::{Output, printable};

const DIM: Style = Style::new().dimmed();
const BOLD: Style = Style::new().bold();

pub struct View {
    text: Box<dyn Write + Send>,
    bar: ProgressBar,
    pub seed: u64,
}

impl View {
    pub fn new(output: Output) -> Self {
        let style = ProgressStyle::with_template("{spinner} {pos}/{len} {elapsed} {wide_msg}");
        let bar = ProgressBar::new(0).with_style(style.expect("the template is valid"));
        Self { text: output.text(), bar: bar.with_finish(ProgressFinish::AndClear), seed: 0 }
    }

    pub fn show(&mut self, update: &Update) -> io::Result<()> {
        let Update::Test(progress) = update else { return Ok(()) };
        match progress {
            Progress::Began { number, total, title } => {
                if *number == 1 {
                    writeln!(self.text, "Cases to run: {total} (seed {})", self.seed)?;
                    self.bar.enable_steady_tick(Duration::from_millis(120));
                }
                self.bar.set_length(*total as u64);
                self.bar.set_position(*number as u64);
                self.bar.set_message(printable(title));
            }
            Progress::Shrinking { moves } => {
                self.bar.set_message(format!("cutting a failure down: {moves} moves so far"));
            }
            Progress::Ended(case) => self.bar.suspend(|| line(&mut self.text, case))?,
        }
        Ok(())
    }

    pub fn conclude(mut self, report: &Report) {
        self.bar.finish_and_clear();
        let _ = summary(&mut self.text, report);
    }
}

fn heading(case: &CaseReport) -> String {
    let style = match case.verdict {
        Verdict::Passed => AnsiColor::Green.on_default(),
        Verdict::Failed => AnsiColor::Red.on_default().bold(),
        Verdict::Error | Verdict::Unclear => AnsiColor::Yellow.on_default().bold(),
        Verdict::Skipped => DIM,
    };
    format!("{style}{:<8}{style:#}{}", case.verdict, printable(&case.title()))
}

fn line(text: &mut dyn Write, case: &CaseReport) -> io::Result<()> {
    writeln!(text, "{}", heading(case))?;
    let figures = Some(case.figures().join("; ")).filter(|figures| !figures.is_empty());
    let mut remarks = case.message.iter().chain(&figures);
    remarks.try_for_each(|remark| writeln!(text, "          {DIM}{}{DIM:#}", printable(remark)))
}

fn summary(text: &mut dyn Write, report: &Report) -> io::Result<()> {
    for case in report.cases.iter().filter(|case| !case.details().is_empty()) {
        writeln!(text, "\n{}", heading(case))?;
        for detail in case.message.iter().chain(&case.details()) {
            writeln!(text, "          {}", printable(detail))?;
        }
        let suite = case
            .shrunk
            .iter()
            .flat_map(|shrunk| shrunk.suite.lines().skip_while(|line| *line != "[[case]]"));
        suite
            .into_iter()
            .try_for_each(|line| writeln!(text, "            {DIM}{}{DIM:#}", printable(line)))?;
    }
    for cause in &report.causes {
        writeln!(text, "\n{BOLD}Cause{BOLD:#}   {}", printable(&cause.diagnosis))?;
        cause
            .cases
            .iter()
            .try_for_each(|title| writeln!(text, "          {}", printable(title)))?;
    }
    if let Some(comparison) = &report.comparison {
        let lines = comparison.lines();
        writeln!(
            text,
            "\nSince the baseline:{}",
            if lines.is_empty() { " no change" } else { "" }
        )?;
        lines.iter().try_for_each(|line| writeln!(text, "  {}", printable(line)))?;
    }
    if report.skipped > 0 {
        let style = AnsiColor::Yellow.on_default().bold();
        writeln!(
            text,
            "\n{style}Not tested: {} of {} cases were skipped.{style:#}",
            report.skipped,
            report.cases.len()
        )?;
    }
    if !report.strict_complaints().is_empty() {
        writeln!(text, "\nThis fails the run, because of --strict.")?;
    }
    let rig_seconds: f64 = report.cases.iter().fold(0.0, |sum, case| sum + case.rig_seconds);
    let (summary, seconds, seed) = (report.summary(), report.seconds, report.seed);
    writeln!(
        text,
        "\n{BOLD}{summary}{BOLD:#} in {seconds:.1} s ({rig_seconds:.0} s of the rig's time), seed {seed}"
    )?;
    writeln!(text, "Target: {}", printable(&report.target_in_words()))
}
