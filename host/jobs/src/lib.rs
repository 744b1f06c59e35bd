//! The job engine: a [`Job`] and a [`TargetSpec`] in, [`Update`]s and an [`Outcome`] out.
//!
//! The command line and the daemon both run their jobs here. All that a job takes from outside
//! crosses the `boundary` and is recorded, so [`replay`] can run any job again. [`follow`] reads a
//! game from the samples alone, for [`verify`], [`stats`] and the daemon's page.
//!
//! Part of the `lumirig` program, and no library of its own: nothing here is stable.
#![doc(hidden)]

mod boundary;
mod context;
mod engine;
pub mod files;
pub mod flags;
pub mod follow;
pub mod kinds;
mod outcome;
mod replay;
mod side_by_side;
pub mod stats;
pub mod store;
mod target;
mod verify;

pub use context::Kind;
pub use engine::{Here, Runner, Surroundings, resolved, run};
pub use kinds::Job;
pub use outcome::{Ending, Outcome, Update};
pub use replay::{Divergence, Replayed, replay};
pub use side_by_side::SideBySide;
pub use target::{
    BoardSpec, Pace, SimulatorSpec, Target, TargetInfo, TargetSpec, check_fault, fresh_seed,
};
pub use verify::{Verified, verify};
