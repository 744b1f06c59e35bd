//! What every command that uses a rig shares: it makes a job, has it run here or on a daemon, and
//! turns the outcome into text and an exit code.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use lumirig_daemon::client::{Client, DaemonUrl, Remote};
use lumirig_daemon::{JobRecord, Token};
use lumirig_jobs::files::{MEBIBYTE, check_distinct, name_of, read_text};
use lumirig_jobs::{
    Ending, Here, Job, Outcome, Pace, Runner, SideBySide, Surroundings, TargetSpec, Update,
};
use lumirig_trace::Destination;

use crate::exit::{Answer, RigFault, with_json};
use crate::output::{Output, printable};
use crate::person::AtTerminal;

const TOKEN_VARIABLE: &str = "LUMIRIG_TOKEN";

/// The flags of every command that uses a rig.
#[derive(clap::Args, Clone, Debug)]
pub struct RigArgs {
    /// Record to this new file [default: one in your folder of traces]
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
    /// Record nothing
    #[arg(long, conflicts_with = "trace")]
    no_trace: bool,
    /// Queue the work at this lumirig serve, with the token in LUMIRIG_TOKEN if it needs one
    #[arg(long, value_name = "URL")]
    #[arg(conflicts_with_all = ["port", "config", "seed", "speed", "faults", "wild", "sensor", "image", "gdb", "virtual_time", "no_trace"])]
    pub daemon: Option<DaemonUrl>,
    /// Which of the daemon's rigs, if it has several
    #[arg(long, value_name = "NAME", requires = "daemon")]
    rig: Option<String>,
    #[command(flatten)]
    pub target: TargetSpec,
}

impl RigArgs {
    /// Runs a job, and shows its updates as they come. `pace` is the simulator's, unless a flag gives
    /// another.
    pub fn run(
        mut self,
        job: impl Into<Job>,
        pace: Pace,
        output: Output,
        show: &mut dyn FnMut(&Update) -> io::Result<()>,
    ) -> anyhow::Result<Outcome> {
        check_distinct(&self.target.files(), &self.outputs())?;
        load(&mut self.target, pace)?;
        self.run_in_parts(1, job.into(), output, show)
    }

    /// The files that are written, each with its flag.
    pub fn outputs(&self) -> Vec<(&'static str, &Path)> {
        Vec::from_iter(self.trace.as_deref().map(|path| ("--trace", path)))
    }

    /// Runs a job on a target that is [loaded](load). A test may be split among so many simulators.
    pub fn run_in_parts(
        &self,
        parts: usize,
        job: Job,
        output: Output,
        show: &mut dyn FnMut(&Update) -> io::Result<()>,
    ) -> anyhow::Result<Outcome> {
        let destination = match &self.trace {
            Some(path) => Destination::Named(path.clone()),
            None if self.no_trace || self.daemon.is_some() => Destination::Nowhere,
            None => Destination::Folder(crate::home::trace_folder()?),
        };
        let (spec, rig) = (self.target.clone(), self.rig.clone());
        let mut runner: Box<dyn Runner> = match self.daemon.clone() {
            Some(url) => {
                Box::new(Remote { client: Client::new(url, token(None)?), rig, spec, on_waiting })
            }
            None if parts > 1 => Box::new(SideBySide { spec, parts }),
            None => Box::new(Here(spec)),
        };
        // Text that cannot be written must not stop the rig in mid-move.
        let listener =
            &mut |update: &Update| drop(say_configuration(update, output).and(show(update)));
        let person = &mut AtTerminal::default();
        let surroundings = Surroundings { destination, details: Vec::new(), person, listener };
        runner.run(job, crate::signals::interrupt(), surroundings)
    }
}

/// Reads the files that a target's flags name, and fills in what no flag says.
pub fn load(target: &mut TargetSpec, pace: Pace) -> anyhow::Result<()> {
    (target.usual_pace, target.own_config) = (pace, Some(crate::home::rig_config()));
    target.simulator.load()?;
    if let Some(address) = target.simulator.images.gdb {
        let _ = writeln!(io::stderr(), "The toy waits for a debugger: target remote {address}");
    }
    Ok(())
}

fn on_waiting(JobRecord { id, rig, .. }: &JobRecord) {
    let _ = writeln!(io::stderr(), "Job {id} waits for rig {}, which is busy.", printable(rig));
}

fn say_configuration(update: &Update, output: Output) -> io::Result<()> {
    let Update::Began { target, .. } = update else { return Ok(()) };
    let file = printable(target.config.as_deref().unwrap_or("the reference rig's"));
    let limit = target.max_speed_deg_s.map_or("no motors".into(), |it| format!("up to {it}°/s"));
    writeln!(output.text(), "Configuration: {file} ({limit}).")
}

/// Says where the trace is, prints the result under `--json`, and gives the exit code's cause.
pub fn conclude(outcome: Outcome, output: Output) -> anyhow::Result<Answer> {
    let Outcome { ending, error, mut result, trace, .. } = outcome;
    trace.iter().try_for_each(|trace| writeln!(output.text(), "Trace: {}", printable(trace)))?;
    result["trace"] = trace.into();
    let error = match (ending, error.unwrap_or_default()) {
        (Ending::Yes | Ending::No, _) => {
            if output.is_json() {
                output.json(&result)?;
            }
            return Ok((ending == Ending::Yes).into());
        }
        (Ending::Refused, error) => anyhow!(error),
        (Ending::Fault | Ending::Cancelled | Ending::Stopped, error) => anyhow!(RigFault(error)),
    };
    Err(with_json(error, result))
}

/// The token in a file, or else in the environment.
pub fn token(file: Option<&Path>) -> anyhow::Result<Option<Token>> {
    let (text, source) = match (file, std::env::var(TOKEN_VARIABLE)) {
        (Some(path), _) => (read_text(path, MEBIBYTE)?, name_of(path)),
        (None, Ok(text)) if !text.is_empty() => (text, TOKEN_VARIABLE.into()),
        (None, _) => return Ok(None),
    };
    text.parse().map(Some).map_err(anyhow::Error::msg).context(source)
}
