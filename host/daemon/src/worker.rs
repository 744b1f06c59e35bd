//! A rig's thread: it owns the port, has the jobs run, and watches the device between them.

use std::convert::Infallible;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::Context;
use lumirig_host::link::{Link, fresh_nonce};
use lumirig_host::session::Session;
use lumirig_host::{Event, RigError, player};
use lumirig_jobs::{
    Ending, Job, Outcome, Surroundings, Target, TargetSpec, Update, fresh_seed, store,
};
use lumirig_protocol::{Abilities, Command, Identity};
use lumirig_sim::BoardError;
use lumirig_trace::Destination;
use serde_json::json;

use crate::game::Game;
use crate::history::History;
use crate::lock::locked;
use crate::meter::Metered;
use crate::queue::{RigQueue, RigStatus, Ticket, Turn};
use crate::record::JobState;
use crate::reporter::{AtDaemon, Reporter, file_name};

/// How often a rig that is out of reach is looked for.
const RETRY: Duration = Duration::from_millis(500);
/// How often an idle rig that nobody watches is asked for its status.
const IDLE_POLL_US: u64 = 400_000;
const SHUT_DOWN: &str = "the daemon was shut down; the stage was told to stop";

/// One rig for the daemon to own.
pub struct RigSetup {
    /// What requests call it.
    pub name: String,
    /// Where it is, or how to simulate it.
    pub spec: TargetSpec,
}

pub(crate) struct Worker {
    queue: Arc<RigQueue>,
    spec: TargetSpec,
    target: Target,
    /// Why the simulator has ended. Its port may be another program's by now, so it is left alone.
    breakdown: Option<String>,
    /// Whether the simulator is still set up for an earlier job.
    is_shaped: bool,
}

impl Worker {
    /// Starts the rig's thread, and its simulator if it has one.
    pub fn start(
        RigSetup { name, mut spec }: RigSetup,
        history: &Arc<History>,
    ) -> anyhow::Result<(Arc<RigQueue>, JoinHandle<()>)> {
        let simulated = spec.port.is_none();
        spec.simulator.seed = spec.simulator.seed.or_else(|| simulated.then(fresh_seed));
        let status =
            RigStatus { name, simulated, seed: spec.simulator.seed, ..RigStatus::default() };
        let queue = Arc::new(RigQueue::new(status, Arc::clone(history)));
        let (shared, (opened, is_open)) = (Arc::clone(&queue), mpsc::channel());
        // A target cannot leave the thread that has opened it.
        let work = move || match open(&spec, &shared, None) {
            Ok(target) => {
                locked(&shared.game).rebuild(target.build.clone());
                drop(opened);
                Self { queue: shared, spec, target, breakdown: None, is_shaped: false }.serve();
            }
            Err(error) => drop(opened.send(error)),
        };
        let thread = thread::Builder::new().name("rig".into()).spawn(work)?;
        is_open.recv().map_or(Ok(()), Err).with_context(|| format!("rig {}", queue.name))?;
        Ok((queue, thread))
    }

    fn serve(mut self) {
        // At the error level, so that every line that is logged at all names its rig and job.
        let _rig = tracing::error_span!("rig", name = self.queue.name).entered();
        loop {
            let turn = self.queue.next_turn();
            if self.breakdown.is_none() && self.target.has_failed() {
                self.breakdown = self.target.close().err().map(|error| error.to_string());
            }
            match turn {
                Turn::Work(ticket) => self.do_job(&ticket),
                Turn::Watch => {
                    if let Err(trouble) = self.keep_watch() {
                        self.queue.note_lost(trouble);
                        self.queue.answer_stoppers(false);
                        self.queue.nap(RETRY);
                    }
                }
                Turn::Close => return,
            }
        }
    }

    /// Starts the simulator afresh, shaped by a job or as it was at first. What has been learnt of the
    /// rig, and what must be heeded, stays.
    fn restart(&mut self, job: Option<&Job>) -> anyhow::Result<()> {
        let old = std::mem::replace(&mut self.target, open(&self.spec, &self.queue, job)?);
        (self.target.build, self.target.caution) = (old.build, old.caution);
        (self.breakdown, self.is_shaped) = (None, job.is_some());
        self.queue.change_game(None, Game::forget);
        Ok(())
    }

    fn do_job(&mut self, ticket: &Ticket) {
        let Ticket { id, job, .. } = ticket;
        let _job = tracing::error_span!("job", id, kind = job.name()).entered();
        tracing::info!(title = job.kind().title(), "job began");
        let mut outcome = match survive(|| self.run(ticket)) {
            Ok(Ok(outcome)) => outcome,
            Ok(Err(error)) => {
                let ending = if error.is::<BoardError>() { Ending::Fault } else { Ending::Refused };
                Outcome::default().ended(ending, format!("{error:#}"))
            }
            Err(why) => Outcome::default().ended(Ending::Fault, why),
        };
        // Only a person's cancelling ends a recording early as a success.
        let is_cut_short = outcome.ending == Ending::Cancelled || matches!(job, Job::Record(_));
        let state = match outcome.ending {
            _ if is_cut_short && self.queue.is_closing() => {
                outcome = outcome.ended(Ending::Fault, SHUT_DOWN);
                JobState::Interrupted
            }
            Ending::Yes => JobState::Succeeded,
            Ending::Cancelled | Ending::Stopped => JobState::Cancelled,
            Ending::No | Ending::Refused | Ending::Fault => JobState::Failed,
        };
        locked(&self.queue.game).rebuild(self.target.build.clone());
        self.queue.change_game(Some(*id), Game::end_job);
        let Outcome { ending, summary, error, result, trace } = outcome;
        tracing::info!(state = state.name(), summary, error, "job ended");
        self.queue.finish(*id, state, |job| {
            (job.ending, job.summary, job.error, job.result) =
                (Some(ending), summary, error, Some(result).filter(|it| !it.is_null()));
            job.trace = trace.and_then(|path| file_name(Path::new(&path))).or(job.trace.take());
        });
        // A fresh simulator would not be halted, and an emergency stop must hold until the next job.
        if self.is_shaped && ending != Ending::Stopped && !self.queue.is_closing() {
            self.breakdown = self.restart(None).err().map(|error| format!("{error:#}"));
        }
    }

    fn run(&mut self, Ticket { id, job, attachment }: &Ticket) -> anyhow::Result<Outcome> {
        if attachment.as_ref().is_some_and(|attachment| !attachment.is_still_there()) {
            let why = "cancelled, because its client has gone";
            return Ok(Outcome::default().ended(Ending::Cancelled, why));
        }
        let is_simulated = self.spec.port.is_none();
        let shaping = Some(job).filter(|job| is_simulated && job.kind().shapes_simulation());
        if shaping.is_some() || self.is_shaped || self.breakdown.is_some() {
            self.restart(shaping)?;
        }
        let queue = &*self.queue;
        queue.change_game(Some(*id), |game| game.begin_job(job));
        let resolved = lumirig_jobs::resolved(job, &self.target);
        queue.history.update(*id, |record| record.resolved = Some(resolved));
        // Nobody may be near the rig, so a job does not go on by itself after an unplugging. Test
        // cases unplug a simulator on purpose, and some fall silent on purpose too.
        let is_a_test = matches!(job, Job::Test(_));
        self.target.waits_for_port = is_a_test && is_simulated;
        queue.counters.is_silence_meant.store(is_a_test, Relaxed);
        let mut reporter = Reporter::new(queue, Some(*id), attachment.as_deref());
        let surroundings = Surroundings {
            destination: Destination::Folder(queue.history.traces.clone()),
            details: vec![("rig", queue.name.clone()), ("job", id.to_string())],
            person: &mut AtDaemon { queue, asked: None },
            listener: &mut |update| reporter.report(update),
        };
        lumirig_jobs::run(job, &mut self.target, surroundings)
    }

    /// Watches until there is something else to do. The error says why the rig is out of reach.
    fn keep_watch(&mut self) -> Result<(), String> {
        if let Some(cause) = &self.breakdown {
            return Err(format!("its simulator failed, and the next job restarts it: {cause}"));
        }
        self.queue.counters.is_silence_meant.store(false, Relaxed);
        let Err(ending) = survive(|| self.watch())?;
        match ending {
            RigError::Cancelled => {}
            RigError::EmergencyStop => self.queue.answer_stoppers(true),
            error => return Err(error.to_string()),
        }
        Ok(())
    }

    /// Holds a session until something interrupts it. It moves nothing, and runs the sensors only
    /// while someone watches.
    fn watch(&mut self) -> Result<Infallible, RigError> {
        let (queue, target) = (&*self.queue, &mut self.target);
        let mut reporter = Reporter::new(queue, None, None);
        let mut observer = |stamp, event: &Event| {
            reporter.report(&Update::Rig { stamp: store::stamp(stamp), event: store::event(event) })
        };
        let link =
            Link::new(&mut *target.wire, &mut observer, queue.interrupt.clone(), fresh_nonce());
        let mut session = Session::new(link, target.build.clone()).with_caution(target.caution);
        let Err(ending) = idle(&mut session, queue);
        target.caution = session.caution();
        Err(ending)
    }
}

fn open(spec: &TargetSpec, queue: &RigQueue, job: Option<&Job>) -> anyhow::Result<Target> {
    let shape = |simulation: &mut _| job.iter().for_each(|job| job.kind().shape(simulation));
    let mut target = Target::open(spec, &queue.interrupt, shape)?;
    queue.set_status(|status| status.port = target.wire.name());
    target.wire = Box::new(Metered::new(target.wire, Arc::clone(&queue.counters)));
    Ok(target)
}

fn idle(session: &mut Session, queue: &RigQueue) -> Result<Infallible, RigError> {
    let Identity { abilities, device, .. } = session.link().connect()?;
    let mut streaming = None;
    while !queue.has_work() {
        let watched = queue.feed.is_watched() && abilities.has(Abilities::SENSORS);
        if abilities.has(Abilities::SENSORS) && streaming.replace(watched) != Some(watched) {
            session.link().command(Command::Stream(watched))?;
            session.link().discard_backlog();
        }
        if watched {
            session.next_frame_unguarded()?;
            continue;
        }
        if abilities.has(Abilities::STAGE) {
            session.link().command(Command::Status)?;
        } else if lumirig_host::board::is_playable(device) {
            let board = store::board(player::read(session.link())?.0);
            queue.change_game(None, |game| game.show_board(&board));
            queue.feed.publish_reading(None, json!({ "event": "board", "board": board }));
        }
        session.link().idle(IDLE_POLL_US)?;
    }
    Err(RigError::Cancelled)
}

/// A panic must not end the rig's thread, or its queue would wait for ever.
fn survive<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work))
        .map_err(|_| "the rig's thread crashed, which is a bug in lumirig; see the log".into())
}
