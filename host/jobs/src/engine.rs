//! Runs one job on one target, and records it from before the port opens.

use std::cell::RefCell;

use lumirig_host::link::{Interrupt, fresh_nonce};
use lumirig_host::person::Person;
use lumirig_host::session::Caution;
use lumirig_suite::{Console, Simulator};
use lumirig_trace::{Destination, Header, Note, Record, Recorder};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::boundary::{Boundary, Recorded};
use crate::context::Context;
use crate::kinds::Job;
use crate::outcome::{Ending, Outcome, Update};
use crate::target::{Target, TargetInfo, TargetSpec};

/// A job with all that decides it, beside the rig configuration. A trace's header stores it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Resolved {
    pub version: u32,
    pub job: Job,
    pub target: TargetInfo,
    pub caution: Caution,
    pub waits_for_port: bool,
}

impl Resolved {
    pub const VERSION: u32 = 1;
}

/// Who watches a job, and where its trace goes.
pub struct Surroundings<'a> {
    /// Where the trace goes.
    pub destination: Destination,
    /// More facts for the trace's header.
    pub details: Vec<(&'static str, String)>,
    /// Whoever is at the rig.
    pub person: &'a mut dyn Person,
    /// Is called in the control loop, so it must not block.
    pub listener: &'a mut dyn FnMut(&Update),
}

/// Somewhere to run jobs: in this process, or on a daemon.
pub trait Runner {
    /// Runs a job to its end, or until `interrupt` is raised. An error means that it never began.
    fn run(
        &mut self,
        job: Job,
        interrupt: &Interrupt,
        surroundings: Surroundings,
    ) -> anyhow::Result<Outcome>;
}

/// Runs each job in this process, on a target that is opened for it.
pub struct Here(pub TargetSpec);

impl Runner for Here {
    fn run(
        &mut self,
        mut job: Job,
        interrupt: &Interrupt,
        surroundings: Surroundings,
    ) -> anyhow::Result<Outcome> {
        let mut spec = self.0.clone();
        job.kind_mut().agree_with(&mut spec)?;
        job.kind_mut().resolve(spec.board.device)?;
        let mut target = Target::open(&spec, interrupt, |simulation| job.kind().shape(simulation))?;
        let outcome = run(&job, &mut target, surroundings)?;
        // A simulator that fails takes the link with it, and its error explains more. A case that
        // has failed has found the cause already.
        Ok(match target.close() {
            Err(error) if outcome.ending != Ending::No => outcome.ended(Ending::Fault, error),
            _ => outcome,
        })
    }
}

/// Runs a job that has been resolved.
pub fn run(job: &Job, target: &mut Target, surroundings: Surroundings) -> anyhow::Result<Outcome> {
    job.kind().admit(target)?;
    let Surroundings { destination, details, person, listener } = surroundings;
    let (info, cancelled) = (target.info(), target.interrupt.clone());
    let header = details
        .into_iter()
        .fold(header(job, target), |it, (name, value)| it.with_detail(name, value));
    let recorder = Recorder::start(destination, header, move || cancelled.cancel())?;
    if target.is_on_virtual_time() {
        recorder.on_virtual_time();
    }
    listener(&Update::Began { target: info.clone(), trace: recorder.path().map(Into::into) });

    let outcome = cross_boundary(job, target, &info, &recorder, person, listener);
    listener(&Update::Ended(outcome.ending));
    let mut outcome = job.kind().keep(target, outcome);
    let is_yes = outcome.ending == Ending::Yes;
    let why_not = outcome.summary.as_ref().filter(|_| outcome.ending == Ending::No);
    recorder.verdict(job.command(), is_yes, outcome.error.as_ref().or(why_not).map_or("", |it| it));
    if outcome.result.get("seed").is_none() {
        outcome.result["seed"] = info.seed.into();
    }
    outcome.result["config"] = info.config.into();
    let finished = match recorder.finish(is_yes) {
        Ok(finished) => finished,
        // A trace that cannot be written cancels the job, so this is the cause.
        Err(error) => return Ok(outcome.ended(Ending::Refused, error)),
    };
    outcome.trace = finished.path.map(|path| path.display().to_string());
    let Some(loss) = finished.loss else { return Ok(outcome) };
    Ok(outcome.also(if is_yes { Ending::Fault } else { Ending::No }, loss.to_string()))
}

/// All that decides a job on a target, for a history to keep.
pub fn resolved(job: &Job, target: &Target) -> serde_json::Value {
    let header = header(job, target);
    json!({ "job": header.job, "config": header.config })
}

fn header(job: &Job, target: &Target) -> Header {
    let resolved = Resolved {
        version: Resolved::VERSION,
        job: job.clone(),
        target: target.info(),
        caution: target.caution,
        waits_for_port: target.waits_for_port,
    };
    let runs_images = resolved.target.image.is_some() || resolved.target.toy_image.is_some();
    let irreplaceable = runs_images || !job.kind().is_repeatable();
    let header = Header { irreplaceable, ..Header::new(job.command()) };
    let header = header.with_config(&target.build_as_wired().config).with_job(&resolved);
    match target.simulation() {
        Some(simulation) => header.with_simulator(simulation.setup.seed, &simulation.setup.faults),
        None => header,
    }
}

fn cross_boundary(
    job: &Job,
    target: &mut Target,
    info: &TargetInfo,
    recorder: &Recorder,
    person: &mut dyn Person,
    listener: &mut dyn FnMut(&Update),
) -> Outcome {
    let (build, on_virtual_time) = (target.build_as_wired(), target.is_on_virtual_time());
    let (tap, relayed) = (recorder.tap(), target.interrupt.relay());
    let wire = &mut *target.wire;
    tap.set_host_us(wire.now_us());
    // A simulation on virtual time repeats exactly, down to the bytes that a fault hits.
    let nonce = if on_virtual_time { wire.now_us() as u32 } else { fresh_nonce() };
    tap.push(Record::Note(Note::Session { nonce, port: wire.name() }));
    let simulator = target.simulator.as_ref();
    let mut attendant = crate::target::Attendant::new(person, simulator, build.config.stage.motors);
    let boundary = Boundary {
        tap,
        interrupt: target.interrupt.clone(),
        relayed: relayed.clone(),
        simulator: simulator.map(|it| &**it as &dyn Simulator),
        console: target.console.as_deref(),
        printed: RefCell::default(),
        listener: RefCell::new(listener),
    };
    let mut context = Context {
        rig: lumirig_suite::Target {
            wire: &mut Recorded::new(wire, &boundary),
            observer: &mut &boundary,
            interrupt: relayed,
            build,
            person: &mut Recorded::new(&mut attendant as &mut dyn Person, &boundary),
            simulator: info.has_simulator.then_some(&boundary as &dyn Simulator),
            console: info.has_console.then_some(&boundary as &dyn Console),
            caution: target.caution,
            waits_for_port: target.waits_for_port,
            nonce,
        },
        info,
        verdict: &|name, passed, detail| recorder.verdict(name, passed, detail),
        progress: &|progress| boundary.tell(&Update::Test(progress.clone())),
    };
    let outcome = job.kind().run(&mut context);
    target.caution = context.rig.caution;
    boundary.hand_back_interrupt();
    outcome
}
