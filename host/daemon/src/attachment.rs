//! Ties a job to the client that waits for it, so that no stage moves for somebody who has gone.
//!
//! The client asks again and again for the job's news. Each answer is whole and comes within a
//! moment, which also gets it through a proxy that holds streams back.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::lock::locked;

/// A client that has not asked for this long has gone.
const LEASE: Duration = Duration::from_secs(5);
/// A job that is taken up this soon after it was queued has its client's word already.
const JUST_QUEUED: Duration = Duration::from_millis(200);
/// A client that does not collect its news loses the oldest beyond so many.
const MAX_UNREAD: usize = 20_000;

struct State {
    unread: VecDeque<Value>,
    asked_at: Instant,
    has_hung_up: bool,
    has_heard_the_end: bool,
}

pub(crate) struct Attachment {
    queued_at: Instant,
    state: Mutex<State>,
    asked: Condvar,
}

impl Attachment {
    pub fn new() -> Self {
        let state = State {
            unread: VecDeque::new(),
            asked_at: Instant::now(),
            has_hung_up: false,
            has_heard_the_end: false,
        };
        Self { queued_at: Instant::now(), state: Mutex::new(state), asked: Condvar::new() }
    }

    pub fn add_news(&self, event: Value) {
        let unread = &mut locked(&self.state).unread;
        unread.drain(..unread.len().saturating_sub(MAX_UNREAD));
        unread.push_back(event);
    }

    /// The last news goes with the job's result.
    pub fn take_news(&self, is_last: bool) -> Vec<Value> {
        let mut state = locked(&self.state);
        state.has_heard_the_end |= is_last;
        state.unread.drain(..).collect()
    }

    pub fn awaits_the_end(&self) -> bool {
        !self.has_gone() && !locked(&self.state).has_heard_the_end
    }

    pub fn note_asked(&self) {
        locked(&self.state).asked_at = Instant::now();
        self.asked.notify_all();
    }

    pub fn note_hung_up(&self) {
        locked(&self.state).has_hung_up = true;
        self.asked.notify_all();
    }

    pub fn has_gone(&self) -> bool {
        let state = locked(&self.state);
        state.has_hung_up || state.asked_at.elapsed() > LEASE
    }

    /// Waits for the client to ask once more. Returns whether it did.
    pub fn is_still_there(&self) -> bool {
        let since = Instant::now();
        let is_silent = |state: &mut State| state.asked_at < since && !state.has_hung_up;
        if self.queued_at.elapsed() > JUST_QUEUED {
            drop(self.asked.wait_timeout_while(locked(&self.state), LEASE, is_silent));
        }
        !self.has_gone()
    }
}
