//! What can go wrong with a trace. Each message names the cause and a remedy.

use std::io::{self, ErrorKind};
use std::path::PathBuf;

/// Why a trace cannot be written, read or replayed.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum TraceError {
    #[error("{} exists already, and lumirig overwrites nothing; choose another name", .0.display())]
    Exists(PathBuf),
    #[error("cannot create {}: {reason}; {}", path.display(), remedy(reason))]
    Create { path: PathBuf, reason: io::Error },
    #[error(
        "cannot write the trace {}: {reason}; {}. What was written stays readable",
        path.display(), remedy(reason)
    )]
    Write { path: PathBuf, reason: io::Error },
    #[error("cannot read {}: {reason}", path.display())]
    Open { path: PathBuf, reason: io::Error },
    #[error("this is not a lumirig trace; give a .mcap file that lumirig recorded")]
    NotATrace,
    #[error(
        "this trace has format version {0}, and this lumirig reads up to {ours}; upgrade lumirig",
        ours = crate::stored::FORMAT_VERSION
    )]
    Newer(u64),
    #[error("this trace cannot be replayed: {0}")]
    NotReplayable(String),
}

/// What was left out of a trace because its disk fell behind.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, thiserror::Error)]
#[error(
    "the trace's disk fell behind, so {messages} messages, {samples} of them samples, were lost \
     between {from_s:.1} s and {to_s:.1} s; the rest is kept. Record to a faster disk with --trace"
)]
pub struct Loss {
    /// How many messages.
    pub messages: u64,
    /// How many of those were rounds of the sensors.
    pub samples: u64,
    /// When the first was lost, on the host's clock.
    pub from_s: f64,
    /// When the last was.
    pub to_s: f64,
}

fn remedy(reason: &io::Error) -> &'static str {
    match reason.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
            "the disk is full, so free some space or write to another one"
        }

        _ => "choose a place that you can write to",
    }
}

/// Something wrong with a file. Places count bytes from its start.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum Damage {
    #[error(
        "the trace is cut short after byte {at}: it was never closed, or only partly copied, or has a record beyond the limit of 256 MiB"
    )]
    Cut { at: u64 },
    #[error("{bytes} bytes from byte {at} on are damaged, and were skipped")]
    Skipped { at: u64, bytes: u64 },
    #[error("the checksum at byte {at} does not match what comes before it")]
    Checksum { at: u64 },
    #[error("the end of the file, from byte {at} on, is not that of a trace")]
    Ending { at: u64 },
    #[error("the file cannot be read beyond byte {at}: {reason}")]
    Unreadable { at: u64, reason: String },
    #[error("a message at {host_us} µs is malformed, or longer than the limit of 8 MiB")]
    Message { host_us: u64 },
}
