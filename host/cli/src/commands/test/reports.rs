//! The files of a test run. They tell of this run from its beginning, however it ends.

use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, SyncSender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::Context;
use lumirig_jobs::Update;
use lumirig_jobs::files::{MEBIBYTE, make_folder_of, name_of, read_text, replace};
use lumirig_jobs::kinds::Test;
use lumirig_suite::{Progress, Report};

use crate::exit::with_json;

const MAX_REPORT_BYTES: u64 = 64 * MEBIBYTE;
const MAX_NAME_CHARACTERS: usize = 60;
/// The files are brought up to date at most this often while the cases run.
const REFRESH: Duration = Duration::from_secs(1);
const UNFINISHED: &str = "the run has not come to its end; it is still going on, or was killed";

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Reports")]
pub struct ReportArgs {
    /// Write a JUnit XML report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write an HTML report
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write what the toy prints
    #[arg(long, value_name = "FILE")]
    serial_log: Option<PathBuf>,
    /// Compare with what an earlier run printed under --json; its seed becomes the default
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Report measurements that have moved by more than this
    #[arg(long, value_name = "PERCENT", default_value_t = 10, requires = "baseline")]
    drift: u16,
    /// Fail on a skipped case, and on drift, lost coverage, a missing case or another kind of target
    #[arg(long)]
    strict: bool,
    /// Save each shrunk failure in this folder [default: your folder of failures]
    #[arg(long, value_name = "FOLDER")]
    failures: Option<PathBuf>,
}

type Files<'a> = Vec<(&'static str, &'a Path)>;

impl ReportArgs {
    pub fn add_files<'a>(&'a self, inputs: &mut Files<'a>, outputs: &mut Files<'a>) {
        inputs.extend(self.baseline.as_deref().map(|path| ("--baseline", path)));
        let named =
            [("--junit", &self.junit), ("--html", &self.html), ("--serial-log", &self.serial_log)];
        outputs.extend(named.into_iter().filter_map(|(flag, path)| Some((flag, path.as_deref()?))));
    }

    pub fn logs_serial(&self) -> bool {
        self.serial_log.is_some()
    }

    /// A pipe or a device cannot be rewritten, so it gets only the `last` report.
    fn write(&self, report: &Report, is_last: bool) -> anyhow::Result<()> {
        type Format = fn(&Report) -> io::Result<String>;
        let formats: [(_, Format); 2] =
            [(&self.junit, Report::to_junit), (&self.html, Report::to_html)];
        let written = formats.map(|(path, format)| {
            let Some(path) =
                path.as_deref().filter(|it| is_last || it.is_file() || it.is_dir() || !it.exists())
            else {
                return Ok(());
            };
            let text = format(report)?;
            replace(path, text.as_bytes())
                .or_else(|error| {
                    // On a full disk the old report makes room, and none is better than one of another run.
                    let is_full = matches!(
                        error.kind(),
                        io::ErrorKind::StorageFull
                            | io::ErrorKind::QuotaExceeded
                            | io::ErrorKind::FileTooLarge
                    );
                    let is_gone = is_full
                        && path.is_file()
                        && std::fs::remove_file(lumirig_jobs::files::resolved(path)).is_ok();
                    if is_gone { replace(path, text.as_bytes()) } else { Err(error) }
                })
                .with_context(|| format!("cannot write {}", path.display()))
        });
        written.into_iter().collect()
    }
}

/// The files of one run.
pub struct Reports<'a> {
    args: &'a ReportArgs,
    pub baseline: Option<Report>,
    /// The verdicts of the job that is running.
    pub so_far: Report,
    /// When the files were last brought up to date, and with how many cases.
    refreshed: Option<(Instant, usize)>,
    /// Updates come in the rig's control loop, which must not wait for a disk.
    refresher: Option<(SyncSender<Report>, JoinHandle<()>)>,
    serial_log: Option<io::Result<File>>,
}

impl<'a> Reports<'a> {
    /// Finds, before anything moves, what could not be written afterwards.
    pub fn begin(args: &'a ReportArgs) -> anyhow::Result<Self> {
        let so_far = Report::unfinished(0, UNFINISHED);
        args.write(&so_far, false)?;
        args.failures.iter().try_for_each(|path| {
            std::fs::create_dir_all(path).with_context(|| format!("cannot make {}", path.display()))
        })?;
        let create = |path: &PathBuf| {
            make_folder_of(path)
                .and_then(|()| File::create(path))
                .with_context(|| format!("cannot write {}", path.display()))
        };
        let serial_log = args.serial_log.as_ref().map(create).transpose()?.map(Ok);
        let ((sender, drafts), files) = (mpsc::sync_channel(4), args.clone());
        // An error shows again when the last report is written.
        let thread = std::thread::spawn(move || {
            drafts.iter().for_each(|draft| drop(files.write(&draft, false)))
        });
        Ok(Self {
            args,
            baseline: None,
            so_far,
            refreshed: None,
            refresher: Some((sender, thread)),
            serial_log,
        })
    }

    pub fn read_baseline(&mut self) -> anyhow::Result<()> {
        self.baseline =
            self.args.baseline.as_deref().map(read).transpose().context("--baseline")?;
        Ok(())
    }

    pub fn follow(&mut self, seed: u64, update: &Update) {
        match update {
            Update::Began { target, .. } => {
                self.so_far = Test::described(Report::unfinished(seed, UNFINISHED), target)
            }
            Update::Serial { text, .. } => {
                self.serial_log = self.serial_log.take().map(|log| {
                    log.and_then(|mut file| file.write_all(text.as_bytes()).map(|()| file))
                });
            }
            Update::Test(Progress::Ended(case)) => self.so_far.add((**case).clone()),
            _ => {}
        }
        let cases = self.so_far.cases.len();
        let is_stale = self.refreshed.is_none_or(|(at, written)| {
            cases != written && (written == 0 || at.elapsed() >= REFRESH)
        });
        if is_stale && self.args.junit.is_some() | self.args.html.is_some() {
            self.refresher
                .iter()
                .for_each(|(sender, _)| drop(sender.try_send(self.so_far.clone())));
            self.refreshed = Some((Instant::now(), cases));
        }
    }

    /// Ends the run with an error. The verdicts so far stand, in the files and under `--json`.
    pub fn give_up(&mut self, error: anyhow::Error) -> anyhow::Error {
        self.stop_refreshing();
        self.so_far.stopped = Some(format!("{error:#}"));
        let _ = self.args.write(&self.so_far, true);
        if self.so_far.cases.is_empty() {
            error
        } else {
            with_json(error, serde_json::json!(self.so_far))
        }
    }

    /// Adds the comparison to a report, saves its failures, and writes it.
    pub fn finish(mut self, report: &mut Report) -> anyhow::Result<()> {
        self.stop_refreshing();
        report.strict = self.args.strict;
        report.comparison =
            self.baseline.as_ref().map(|it| report.compared_with(it, self.args.drift.into()));
        let saved = self.save_failures(report);
        self.args.write(report, true).and(saved)?;
        self.serial_log.transpose().map(drop).context("cannot write the --serial-log")
    }

    fn stop_refreshing(&mut self) {
        if let Some((sender, thread)) = self.refresher.take() {
            drop(sender);
            let _ = thread.join();
        }
    }

    fn save_failures(&self, report: &mut Report) -> anyhow::Result<()> {
        let folder = self.args.failures.clone().unwrap_or_else(crate::home::failures);
        for case in &mut report.cases {
            let Some(shrunk) = case.shrunk.as_mut().filter(|shrunk| shrunk.file.is_none()) else {
                continue;
            };
            let path = folder.join(file_name(&case.name, &shrunk.suite));
            replace(&path, shrunk.suite.as_bytes())
                .with_context(|| format!("cannot write {}", path.display()))?;
            shrunk.file = Some(path.display().to_string());
        }
        Ok(())
    }
}

/// Reads a saved report.
pub fn read(path: &Path) -> anyhow::Result<Report> {
    Report::from_json(&read_text(path, MAX_REPORT_BYTES)?).with_context(|| name_of(path))
}

/// Named after its content too, so that it never replaces another failure.
fn file_name(case: &str, content: &str) -> String {
    let words = case.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
    let mut name = words.map(|word| word.to_lowercase() + "-").collect::<String>();
    name.truncate(MAX_NAME_CHARACTERS);
    let mut hasher = DefaultHasher::new();
    content.hash(&mut hasher);
    format!("{name}{:08x}.toml", hasher.finish() as u32)
}
