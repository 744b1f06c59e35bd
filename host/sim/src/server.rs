//! Runs a simulation in a thread of its own, on real time, behind a port that any host can open.

use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender, TryRecvError};
use std::time::{Duration, Instant};

use lumirig_bench::{BoardError, Medium, TrueBoard, TrueMove};

use crate::hosted::{Errand, Hosted};
use crate::pace::Pace;
use crate::simulation::{Reach, Simulation, Target};
use crate::socket::{Claim, Socket, Tcp};

/// The longest that the device runs before the host's bytes are looked at again.
const SLICE_US: u64 = 10_000;
/// What the toy prints beyond so many pieces is dropped, if nobody reads it.
const MAX_UNREAD_PRINTS: usize = 4096;

/// What kind of port to offer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Transport {
    /// A pseudo-terminal, or TCP on a system that has none.
    #[default]
    PseudoTerminal,
    /// TCP on loopback.
    Tcp,
}

/// Told of each move that the toy counts, at once.
type TruthSink<Truth> = Box<dyn FnMut(&Truth) -> io::Result<()> + Send>;

/// How to serve a simulation.
pub struct Serving {
    /// The most by which it may outrun real time.
    pub speed: f64,
    /// The kind of port.
    pub transport: Transport,
    /// Where the truth goes.
    pub truth: Option<TruthSink<TrueMove>>,
    /// Where it goes for a device with a board.
    pub board_truth: Option<TruthSink<TrueBoard>>,
}

impl Serving {
    /// On a pseudo-terminal, with the truth kept to itself.
    pub fn at_speed(speed: f64) -> Self {
        Self { speed, transport: Transport::default(), truth: None, board_truth: None }
    }
}

/// A running simulator. Dropping it stops it.
pub struct Server {
    thread: Hosted,
    port: String,
    printed: Receiver<Vec<u8>>,
    /// Outlives a crash, so that a host that reconnects cannot reach another program's port.
    _claim: Claim,
}

impl Server {
    /// Returns once the port exists.
    pub fn start(simulation: Simulation, serving: Serving) -> Result<Self, BoardError> {
        let ((ready, port), (print, printed)) =
            (mpsc::channel(), mpsc::sync_channel(MAX_UNREAD_PRINTS));
        let mut thread =
            Hosted::start(simulation, Medium::Instant, move |target, errands, turns| {
                let socket =
                    open(serving.transport).map_err(|error| failed("open a port", &error))?;
                let claim = socket.claim().map_err(|error| failed("open a port", &error))?;
                let _ = ready.send((socket.port(), claim));
                serve(target, socket, serving, &errands, &print, turns)
            })?;
        let Ok((port, claim)) = port.recv() else {
            return thread.stop().and(Err(BoardError("the simulator has no port".into())));
        };
        Ok(Self { thread, port, printed, _claim: claim })
    }

    /// What to give as `--port`.
    pub fn port(&self) -> &str {
        &self.port
    }

    /// The thread that it runs in.
    pub fn thread(&self) -> &Hosted {
        &self.thread
    }

    /// What the toy has printed since this was last called.
    pub fn take_printed(&self) -> Vec<u8> {
        self.printed.try_iter().flatten().collect()
    }

    /// Stops it, and says why if it had failed.
    pub fn stop(&mut self) -> Result<(), BoardError> {
        self.thread.stop()
    }
}

impl Reach for Server {
    fn reach<R: Send + 'static>(
        &self,
        errand: impl FnOnce(&mut Target) -> R + Send + 'static,
    ) -> Option<R> {
        self.thread.reach(errand)
    }
}

fn failed(what: &str, error: &io::Error) -> BoardError {
    BoardError(format!("the simulator cannot {what}: {error}"))
}

fn open(transport: Transport) -> io::Result<Box<dyn Socket>> {
    #[cfg(unix)]
    if transport == Transport::PseudoTerminal {
        match crate::socket::PseudoTerminal::open() {
            Ok(terminal) => return Ok(Box::new(terminal)),
            Err(error) => tracing::warn!(%error, "no pseudo-terminal; the simulator uses TCP"),
        }
    }
    tracing::debug!(?transport, "serving on TCP");
    Ok(Box::new(Tcp::open()?))
}

fn serve(
    mut target: Target,
    mut socket: Box<dyn Socket>,
    mut serving: Serving,
    errands: &Receiver<Errand>,
    print: &SyncSender<Vec<u8>>,
    turns: &AtomicUsize,
) -> Result<(), BoardError> {
    let mut pace = Pace::new(serving.speed);
    let (mut input, mut output) = ([0; 4096], Vec::new());
    let (mut last_turn, mut nap) = (Instant::now(), Duration::ZERO);
    loop {
        turns.fetch_add(1, Ordering::Relaxed);
        match errands.try_recv() {
            Ok(errand) => errand(&mut target),
            Err(TryRecvError::Empty) => {}
            Err(TryRecvError::Disconnected) => return Ok(()),
        }
        let count =
            socket.read(&mut input, nap).map_err(|error| failed("read its port", &error))?;
        let now_us = target.cable.now_us();
        if count > 0 {
            target.cable.write(&input[..count]);
            pace.hear_host(now_us);
        }
        let elapsed = std::mem::replace(&mut last_turn, Instant::now()).elapsed();
        let allowed_us = pace.allow(elapsed, now_us);
        output.clear();
        target.run(allowed_us.min(now_us + SLICE_US), &mut output)?;
        let printed = target.take_printed();
        if !printed.is_empty() {
            let _ = print.try_send(printed);
        }
        // The truth is written first, so that a host's verdict never precedes it.
        for true_move in target.take_truth() {
            if let Some(sink) = &mut serving.truth {
                sink(&true_move).map_err(|error| failed("write the truth", &error))?;
            }
        }
        if let Some((board, sink)) = target.board().zip(serving.board_truth.as_mut()) {
            let written = board.take_truth().iter().try_for_each(sink);
            written.map_err(|error| failed("write the truth", &error))?;
        }
        if !target.cable.is_plugged() {
            socket.unplug();
        } else if !output.is_empty() {
            socket.write(&output);
            pace.hear_device(now_us);
        }
        let now_us = target.cable.now_us();
        nap = if now_us + SLICE_US / 10 >= allowed_us { pace.nap(now_us) } else { Duration::ZERO };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crashed_simulators_port_goes_to_nobody_else() {
        let start = || Server::start(Simulation::new(1), Serving::at_speed(1.0)).unwrap();
        let mut crashed = start();
        crashed.reach(|_| -> () { panic!("on purpose") });
        assert!(crashed.stop().is_err());
        assert_ne!(start().port(), crashed.port());
    }
}
