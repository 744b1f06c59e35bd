//! Counts in, beliefs out. Nothing here touches a port, a clock or the bench.
//!
//! The [`ToyProfile`] holds all that is believed about a toy, and [`learn`] fits it to a tour of
//! level 1. With it, [`Sight`] turns each sample into a likelihood for every light, and gathers
//! those into one [`Look`] for each time that a corner is up. The [`Tracker`] weighs the looks
//! against the rules, and alone decides whether a game is won.
//!
//! Part of the `lumirig` program, and no library of its own: nothing here is stable.
#![doc(hidden)]

mod attitude;
mod change;
mod evidence;
mod exposure;
mod eye;
pub mod learn;
mod look;
mod profile;
mod sight;
mod tracker;
mod watch;

pub use attitude::Attitude;
pub use change::halfway_us;
pub use eye::{Doubt, Eye, Glimpse, Likelihood, Readings, Rgb, counts_per_ms};
pub use look::{LightSet, Look, Sighting};
pub use profile::{CornerColours, CornerLight, Gait, OutOfRange, ToyProfile, VictoryKind};
pub use sight::Sight;
pub use tracker::Tracker;
