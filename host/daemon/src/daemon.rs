//! The daemon's life: it starts the rigs, serves until it is told to end, and leaves them at rest.

use std::net::SocketAddr;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::{anyhow, ensure};
use tokio::net::TcpListener;
use tokio::runtime::{Builder, Runtime};

use crate::api::{self, Access, Shared};
use crate::history::History;
use crate::queue::RigQueue;
use crate::worker::{RigSetup, Worker};

/// With the limit on connections, this keeps the daemon under the usual 1,024 open files.
pub const MAX_RIGS: usize = 48;
/// The most that clients get to read the last events, once the rigs are at rest.
const FAREWELL: Duration = Duration::from_secs(3);
/// How long the first status may wait for the rigs' first answers.
const GREETING: Duration = Duration::from_secs(1);

/// A daemon whose rigs are running and whose port is open.
pub struct Daemon {
    address: SocketAddr,
    listener: TcpListener,
    shared: Arc<Shared>,
    workers: Workers,
    runtime: Runtime,
}

impl Daemon {
    /// Nothing moves until a job is queued.
    pub fn start(
        address: SocketAddr,
        access: Access,
        history: History,
        rigs: Vec<RigSetup>,
    ) -> anyhow::Result<Self> {
        ensure!(
            address.ip().to_canonical().is_loopback() || access.token.is_some(),
            "{address} can be reached from other machines, and the daemon moves motors: give it a token \
 with --token-file or LUMIRIG_TOKEN, or listen on 127.0.0.1"
        );
        let runtime = Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
        let listener = runtime.block_on(TcpListener::bind(address));
        let listener = listener.map_err(|error| anyhow!("cannot listen on {address}: {error}; give --listen another address, or port 0 for any"))?;

        let history = Arc::new(history);
        let mut workers = Workers(Vec::new());
        for rig in rigs {
            workers.0.push(Worker::start(rig, &history)?);
        }
        let queues: Vec<_> = workers.0.iter().map(|(queue, _)| Arc::clone(queue)).collect();
        await_rigs(&queues, GREETING, |queue| {
            let status = queue.status();
            status.connected || status.error.is_some()
        });
        let shared = Arc::new(Shared::new(queues, history, access));
        Ok(Self { address: listener.local_addr()?, listener, shared, workers, runtime })
    }

    /// Where a browser on this machine finds it.
    pub fn url(&self) -> String {
        let mut address = self.address;
        match address {
            _ if !address.ip().is_unspecified() => {}
            SocketAddr::V4(_) => address.set_ip(std::net::Ipv4Addr::LOCALHOST.into()),
            SocketAddr::V6(_) => address.set_ip(std::net::Ipv6Addr::LOCALHOST.into()),
        }
        format!("http://{address}")
    }

    /// Serves until `wait` returns; then stops the stages and closes the traces.
    pub fn serve(self, wait: impl FnOnce()) {
        let Self { listener, shared, workers, runtime, address } = self;
        tracing::info!(%address, "listening");
        let server = runtime.spawn(api::serve(listener, Arc::clone(&shared)));
        wait();
        tracing::info!("shutting down");
        drop(workers);
        await_rigs(&shared.queues, FAREWELL, |queue| !queue.owes_news());
        shared.closed.send_replace(true);
        let _ = runtime.block_on(async { tokio::time::timeout(FAREWELL, server).await });
        runtime.shutdown_timeout(FAREWELL);
    }
}

fn await_rigs(queues: &[Arc<RigQueue>], longest: Duration, is_ready: fn(&RigQueue) -> bool) {
    let began = Instant::now();
    for queue in queues {
        while !is_ready(queue) && began.elapsed() < longest {
            std::thread::sleep(Duration::from_millis(2));
        }
    }
}

/// The rigs' threads. Dropping them brings every rig to rest, all at the same time.
struct Workers(Vec<(Arc<RigQueue>, JoinHandle<()>)>);

impl Drop for Workers {
    fn drop(&mut self) {
        let dropped: Vec<_> = self.0.iter().map(|(queue, _)| queue.close()).collect();
        for ((queue, thread), jobs) in self.0.drain(..).zip(dropped) {
            jobs.into_iter().for_each(|id| queue.history.save(id));
            let _ = thread.join();
        }
    }
}
