//! Where requests meet a rig's thread: its queue, its status, and the ways to stop it.
//!
//! The interrupt is raised and lowered only under the state's lock, so that a cancellation can
//! never hit the job after the one it was meant for. Nothing waits for a disk under that lock.

use std::collections::{HashMap, VecDeque};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Condvar, Mutex};
use std::time::{Duration, Instant};

use lumirig_host::RigError;
use lumirig_host::link::Interrupt;
use lumirig_host::person::Request;
use lumirig_host::session::Build;
use lumirig_jobs::Job;
use lumirig_protocol::{DeviceKind, HaltCause};
use serde::Serialize;
use serde_json::json;
use tokio::sync::oneshot;
use utoipa::ToSchema;

use crate::attachment::Attachment;
use crate::feed::Feed;
use crate::game::Game;
use crate::history::History;
use crate::lock::locked;
use crate::meter::Counters;
use crate::progress::JobProgress;
use crate::readings::RecentReadings;
use crate::record::{JobRecord, JobState, now_ms};

pub(crate) const MAX_QUEUED: usize = 64;
/// Queued jobs wait this long for a rig that went away. Later they fail, so that no forgotten
/// job starts the motors in the hands of whoever plugs it back in.
const GRACE: Duration = Duration::from_secs(10);

/// A rig, as the daemon last saw it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, ToSchema)]
pub(crate) struct RigStatus {
    /// What requests call it.
    pub name: String,
    /// Its serial port.
    pub port: String,
    /// Whether the daemon simulates it.
    pub simulated: bool,
    /// The seed of that simulation.
    pub seed: Option<u64>,
    /// Whether the device answers.
    pub connected: bool,
    /// Why it does not.
    pub error: Option<String>,
    /// `luminations`, `alien-tiles`, `lights-on` or `saturn`, once it has answered.
    #[schema(value_type = Option<String>)]
    pub device: Option<DeviceKind>,
    /// The board's serial number.
    pub serial: Option<String>,
    /// The version of its firmware.
    pub firmware: Option<String>,
    /// Why the stage is halted. The next job that moves it clears the halt.
    pub halted: Option<String>,
    /// How to go on after that halt, for people.
    pub advice: Option<String>,
    /// Which of its sensors were failing when they were last read, and why.
    pub trouble: Option<String>,
    /// The job in hand.
    pub job: Option<u64>,
    /// The jobs that wait, next first.
    pub queue: Vec<u64>,
    /// What the job in hand needs a person to do. All but a move is then to be confirmed.
    pub asks: Option<String>,
    /// The same for programs: its `request` is `switch_toy`, `raise_corner` or `go_ahead`.
    #[schema(value_type = Option<Object>)]
    pub asks_for: Option<Request>,
}

/// A job that waits for its turn.
pub(crate) struct Ticket {
    pub id: u64,
    pub job: Job,
    pub attachment: Option<Arc<Attachment>>,
}

/// What a worker should do next.
pub(crate) enum Turn {
    Work(Box<Ticket>),
    Watch,
    Close,
}

/// Why a job was not queued.
#[derive(Debug, thiserror::Error)]
pub(crate) enum NotQueued {
    #[error("rig {0} has {MAX_QUEUED} jobs waiting; wait, or cancel some")]
    Full(String),
    #[error("the daemon is shutting down")]
    Closing,
    #[error("{0}")]
    Unstored(String),
}

#[derive(Default)]
struct State {
    status: RigStatus,
    queue: VecDeque<Ticket>,
    attachments: HashMap<u64, Arc<Attachment>>,
    /// How many requests have been put to a person, which tells one from the next that is like it.
    requests: u64,
    /// Those who wait to hear whether the device confirmed their emergency stop.
    stoppers: Vec<oneshot::Sender<bool>>,
    lost_at: Option<Instant>,
    closing: bool,
}

impl State {
    fn has_work(&self) -> bool {
        !self.queue.is_empty() && self.lost_at.is_none_or(|lost_at| lost_at.elapsed() > GRACE)
    }
}

pub(crate) struct RigQueue {
    pub name: String,
    pub feed: Feed,
    pub counters: Arc<Counters>,
    pub interrupt: Interrupt,
    pub history: Arc<History>,
    pub game: Mutex<Game>,
    pub readings: Mutex<RecentReadings>,
    pub progress: Mutex<JobProgress>,
    state: Mutex<State>,
    bell: Condvar,
}

impl RigQueue {
    pub fn new(status: RigStatus, history: Arc<History>) -> Self {
        Self {
            name: status.name.clone(),
            feed: Feed::new(&status.name),
            counters: Arc::default(),
            interrupt: Interrupt::default(),
            history,
            game: Mutex::new(Game::new(Build::reference())),
            readings: Mutex::default(),
            progress: Mutex::default(),
            state: Mutex::new(State { status, ..State::default() }),
            bell: Condvar::new(),
        }
    }

    pub fn status(&self) -> RigStatus {
        locked(&self.state).status.clone()
    }

    pub fn set_status(&self, change: impl FnOnce(&mut RigStatus)) {
        self.change(|state| change(&mut state.status));
    }

    pub fn submit(
        &self,
        job: Job,
        attachment: Option<Arc<Attachment>>,
    ) -> Result<JobRecord, NotQueued> {
        let has_room = |state: &State| match state.closing {
            true => Err(NotQueued::Closing),
            false if state.queue.len() >= MAX_QUEUED => Err(NotQueued::Full(self.name.clone())),
            false => Ok(()),
        };
        let stops = self.counters.emergency_stops.load(Relaxed);
        has_room(&locked(&self.state))?;
        let record = self.history.add(&self.name, &job).map_err(NotQueued::Unstored)?;
        let id = record.id;
        // The state was not locked while the disk was written, so anything may have come between.
        let queued = self.change(|state| {
            self.announce(&record);
            state.attachments.extend(attachment.clone().map(|attachment| (id, attachment)));
            let has_room = has_room(state);
            if has_room.is_err() || stops != self.counters.emergency_stops.load(Relaxed) {
                let why =
                    if has_room.is_ok() { "emergency stop" } else { "it could not be queued" };
                self.end(id, JobState::Cancelled, |job| job.error = Some(why.into()));
                return has_room.map(|()| false);
            }
            state.queue.push_back(Ticket { id, job, attachment });
            if state.status.job.is_none() {
                self.wake_worker();
            }
            Ok(true)
        });
        if !matches!(queued, Ok(true)) {
            self.history.save(id);
        }
        queued.map(|_| record)
    }

    pub fn attachment(&self, id: u64) -> Option<Arc<Attachment>> {
        locked(&self.state).attachments.get(&id).cloned()
    }

    /// Whether a client has yet to hear how its job has ended.
    pub fn owes_news(&self) -> bool {
        locked(&self.state).attachments.values().any(|attachment| attachment.awaits_the_end())
    }

    /// Forgets a job's client, and cancels the job unless it is over.
    pub fn detach(&self, id: u64) {
        locked(&self.state).attachments.remove(&id);
        if self.history.outline(id).is_some_and(|job| !job.state.is_over()) {
            self.cancel(id);
        }
    }

    /// What a job asks of a person, and which request of this rig's that is.
    pub fn request_of(&self, id: u64) -> Option<(u64, Request)> {
        let state = locked(&self.state);
        state
            .status
            .asks_for
            .filter(|_| state.status.job == Some(id))
            .map(|request| (state.requests, request))
    }

    /// Drops a queued job, or tells a running one to brake and end.
    pub fn cancel(&self, id: u64) {
        self.change(|state| {
            if state.status.job == Some(id) {
                self.interrupt.cancel();
            } else if let Some(place) = state.queue.iter().position(|ticket| ticket.id == id) {
                state.queue.remove(place);
                self.end(id, JobState::Cancelled, |job| job.error = Some("cancelled".into()));
            }
        });
        self.history.save(id);
    }

    /// Halts the stage and empties the queue, whose next job would only start it again.
    /// Returns the jobs that it dropped, which the caller must save, and the device's confirmation.
    pub fn emergency_stop(&self) -> (Vec<u64>, oneshot::Receiver<bool>) {
        let (stopper, confirmed) = oneshot::channel();
        self.counters.emergency_stops.fetch_add(1, Relaxed);
        let dropped = self.change(|state| {
            self.interrupt.emergency_stop();
            self.bell.notify_one();
            state.stoppers.push(stopper);
            self.empty_queue(state, JobState::Cancelled, "emergency stop")
        });
        (dropped, confirmed)
    }

    /// Ends the job in hand and then the worker. Returns the jobs that it dropped, to be saved.
    pub fn close(&self) -> Vec<u64> {
        self.change(|state| {
            state.closing = true;
            self.wake_worker();
            self.empty_queue(state, JobState::Interrupted, "the daemon was shut down")
        })
    }

    pub fn is_closing(&self) -> bool {
        locked(&self.state).closing
    }

    pub fn has_work(&self) -> bool {
        locked(&self.state).has_work()
    }

    pub fn next_turn(&self) -> Turn {
        self.change(|state| {
            self.interrupt.take();
            if !state.stoppers.is_empty() {
                self.interrupt.emergency_stop();
                return Turn::Watch;
            } else if state.closing {
                return Turn::Close;
            }
            let next = state.has_work().then(|| state.queue.pop_front()).flatten();
            let Some(ticket) = next else { return Turn::Watch };
            let id = ticket.id;
            state.status.job = Some(id);
            *locked(&self.progress) = JobProgress::of(id);
            self.update_job(id, |job| {
                (job.state, job.started_at_ms) = (JobState::Running, Some(now_ms()));
            });
            Turn::Work(Box::new(ticket))
        })
    }

    pub fn update_job(&self, id: u64, change: impl FnOnce(&mut JobRecord)) {
        if let Some(job) = self.history.update(id, change) {
            self.announce(&job);
        }
    }

    /// Ends the job in hand.
    pub fn finish(&self, id: u64, ending: JobState, fill: impl FnOnce(&mut JobRecord)) {
        self.change(|state| {
            (state.status.job, state.status.asks, state.status.asks_for) = (None, None, None);
            self.end(id, ending, fill);
        });
        self.history.save(id);
    }

    /// Changes the game, and tells subscribers if `change` returns that this shows.
    pub fn change_game(&self, job: Option<u64>, change: impl FnOnce(&mut Game) -> bool) {
        if change(&mut locked(&self.game)) {
            self.feed.publish(job, json!({ "event": "game" }));
        }
    }

    pub fn answer_stoppers(&self, confirmed: bool) {
        // A client that reads the status before the controller's next report must not take the
        // stage for free, or its next job would undo the stop. Only a Luminations has a stage.
        if confirmed && self.status().device == Some(DeviceKind::Luminations) {
            let why = RigError::Halted(HaltCause::StopMessage).to_string();
            self.set_status(|status| status.halted = status.halted.take().or(Some(why)));
        }
        for stopper in locked(&self.state).stoppers.drain(..) {
            let _ = stopper.send(confirmed);
        }
    }

    pub fn note_connected(&self, describe: impl FnOnce(&mut RigStatus)) {
        self.change(|state| {
            (state.lost_at, state.status.connected, state.status.error) = (None, true, None);
            describe(&mut state.status);
        });
    }

    pub fn note_lost(&self, error: String) {
        let is_news = self.change(|state| {
            if std::mem::take(&mut state.status.connected) {
                state.lost_at = Some(Instant::now());
                self.counters.disconnections.fetch_add(1, Relaxed);
            }
            state.status.error.replace(error.clone()).as_ref() != Some(&error)
        });
        if is_news {
            tracing::error!(error, "the rig is out of reach");
        }
    }

    /// Sleeps until there may be something to do.
    pub fn nap(&self, longest: Duration) {
        let state = locked(&self.state);
        if !(state.closing || state.has_work()) && state.stoppers.is_empty() {
            drop(self.bell.wait_timeout(state, longest));
        }
    }

    fn wake_worker(&self) {
        self.interrupt.cancel();
        self.bell.notify_one();
    }

    fn empty_queue(&self, state: &mut State, ending: JobState, why: &str) -> Vec<u64> {
        let dropped: Vec<u64> = state.queue.drain(..).map(|ticket| ticket.id).collect();
        for &id in &dropped {
            self.end(id, ending, |job| job.error = Some(why.into()));
        }
        dropped
    }

    fn end(&self, id: u64, ending: JobState, fill: impl FnOnce(&mut JobRecord)) {
        if let Some(index) = JobState::ENDINGS.iter().position(|&state| state == ending) {
            self.counters.jobs[index].fetch_add(1, Relaxed);
        }
        self.update_job(id, |job| {
            (job.state, job.ended_at_ms) = (ending, Some(now_ms()));
            fill(job);
        });
    }

    fn announce(&self, job: &JobRecord) {
        self.feed.publish(Some(job.id), json!({ "event": "job", "record": job }));
    }

    /// Changes the state, and tells subscribers if that shows in the status.
    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let state = &mut *locked(&self.state);
        let before = state.status.clone();
        let outcome = change(state);
        state.status.queue = state.queue.iter().map(|ticket| ticket.id).collect();
        state.requests += u64::from(state.status.asks_for != before.asks_for);
        if state.status != before {
            self.feed.publish(None, json!({ "event": "rig", "status": state.status }));
        }
        outcome
    }
}
