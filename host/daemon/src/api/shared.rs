//! What the API's handlers share.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::Instant;

use axum::http::StatusCode;
use tokio::sync::{Mutex, OwnedSemaphorePermit, Semaphore, watch};

use super::problem::Problem;
use crate::history::History;
use crate::images::Images;
use crate::queue::RigQueue;
use crate::token::Token;

/// Streams, waits and downloads. It is half the connections, so that they cannot shut out a stop.
pub(super) const MAX_LISTENERS: usize = 256;

/// Who may use the daemon.
#[derive(Clone, Default)]
pub struct Access {
    /// What every request to the API must carry.
    pub token: Option<Token>,
    /// The names that it answers to, beside `localhost` and its own addresses.
    pub hosts: Vec<String>,
}

pub(crate) struct Shared {
    pub(crate) queues: Vec<Arc<RigQueue>>,
    pub(super) history: Arc<History>,
    pub(super) images: Images,
    pub(super) access: Access,
    pub(super) started: Instant,
    pub(super) listeners: Arc<Semaphore>,
    /// Traces are read, hints worked out and images taken in one at a time, for the memory and the
    /// processor's time that they take.
    pub(super) heavy_work: Arc<Mutex<()>>,
    pub(super) refusals: AtomicU64,
    pub(super) events_dropped: AtomicU64,
    /// Set once the rigs are at rest and their last events are out.
    pub closed: watch::Sender<bool>,
}

pub(super) type App = axum::extract::State<Arc<Shared>>;

impl Shared {
    pub fn new(queues: Vec<Arc<RigQueue>>, history: Arc<History>, access: Access) -> Self {
        Self {
            queues,
            history,
            images: Images::default(),
            access,
            started: Instant::now(),
            listeners: Arc::new(Semaphore::new(MAX_LISTENERS)),
            heavy_work: Arc::default(),
            refusals: AtomicU64::new(0),
            events_dropped: AtomicU64::new(0),
            closed: watch::Sender::new(false),
        }
    }

    /// The rig of that name, or the only one.
    pub(super) fn queue(&self, name: Option<&str>) -> Result<&Arc<RigQueue>, Problem> {
        let names = || self.queues.iter().map(|queue| &*queue.name).collect::<Vec<_>>().join(", ");
        match (name, &self.queues[..]) {
            (None, [only]) => Ok(only),
            (None, _) => Err(Problem::bad(format!("say which rig: {}", names()))),
            (Some(name), queues) => {
                queues.iter().find(|queue| queue.name == name).ok_or_else(|| {
                    Problem::missing(format!("there is no rig {name:?}; the rigs are {}", names()))
                })
            }
        }
    }

    /// The rig of that name, or all.
    pub(super) fn queues(&self, name: Option<&str>) -> Result<&[Arc<RigQueue>], Problem> {
        name.map_or(Ok(&self.queues), |_| self.queue(name).map(std::slice::from_ref))
    }

    pub(super) fn listener_place(&self) -> Result<OwnedSemaphorePermit, Problem> {
        Arc::clone(&self.listeners).try_acquire_owned().map_err(|_| {
            let why = format!(
                "{MAX_LISTENERS} clients are listening, waiting or downloading; try again later"
            );
            Problem::new(StatusCode::TOO_MANY_REQUESTS, why)
        })
    }
}

/// Does work that may wait for the disk, off the threads that carry an emergency stop.
pub(super) async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Problem> + Send + 'static,
) -> Result<T, Problem> {
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|_| {
        let why = "the request crashed, which is a bug in lumirig; see the daemon's log";
        Err(Problem::new(StatusCode::INTERNAL_SERVER_ERROR, why))
    })
}
