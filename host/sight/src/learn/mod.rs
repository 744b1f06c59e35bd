//! Learns a toy from a tour of level 1, where each move steps only the corner that it raises.
//!
//! It works from raw counts. The rules say which visits must show the same light at a corner, and
//! in what order the lights come, so the clusters get their names without any band of colour.

mod colours;
mod regression;
mod timing;

use lumirig_solver::luminations::{Colour, Corner, Light};

pub use self::colours::{Learnt, colours, stray_light, unlit, weakness};
pub use self::timing::{Flash, Switch, Trial, contradicts, last_change_us};
use crate::{Attitude, Readings};

/// One sample, as it came.
pub type Sample = (Attitude, Readings);

/// The toy at rest after one move of a tour.
#[derive(Clone, Debug)]
pub struct Stop {
    /// How often each corner has been raised since the opening tilt.
    pub raised: [usize; 4],
    /// What the sensors saw.
    pub samples: Vec<Sample>,
}

/// Why a toy cannot be learnt. Each message names the cause and a remedy.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum Unlearnable {
    #[error(
        "no light from the toy; check its battery, its own switch and the relay's wiring, and that \
         its tilt switch closes when a corner is up"
    )]
    Dark,
    #[error(
        "the {colour} LED of corner {corner} is too dim: it gives {counts:.1} counts at the highest \
         gain, and about {least} are needed; replace the battery, bring the hood closer, or fit a \
         brighter LED"
    )]
    TooDim { corner: Corner, colour: Colour, counts: f64, least: u32 },
    #[error(
        "corner {0} cannot be read: its sensor is saturated at its lowest gain; seat its hood, shade \
         the rig, or put a sheet of paper over a very bright LED"
    )]
    Saturated(Corner),
    #[error(
        "white light floods the sensor of corner {0}: its board's white LED is probably left on; \
         tie that board's LED pin to ground, seat the hood, and shade the rig"
    )]
    Flooded(Corner),
    #[error(
        "at corner {corner}, {} and {} look too much alike ({separation:.1} standard deviations \
         apart, and {least} is the least); centre the hood on the LEDs, or replace the LED",
        lights[0], lights[1]
    )]
    Alike { corner: Corner, lights: [Light; 2], separation: f64, least: f64 },
    #[error(
        "at corner {0}, light from the other corners hides its own; line the shell or the hoods \
         with black tape"
    )]
    Leak(Corner),
    #[error(
        "at corner {0}, the room light hides the toy's; shade the rig, seat the hood, and tie off \
         the sensor board's white LED"
    )]
    Room(Corner),
    #[error(
        "the lights of corner {0} do not follow level 1, however slowly the toy is tilted; its tilt \
         switch may bounce or stick, its battery may be failing, or the room light may be changing. \
         Check these, and that the toy sits with corner 1 on the spin axis"
    )]
    NotLevelOne(Corner),
    #[error(
        "the lights flash unevenly, or outside the 0.25 to 10 Hz that can be followed; check the \
         toy's battery, and try again"
    )]
    UnevenFlash,
}

/// More digits than were measured would only clutter the file.
pub fn rounded(value: f64, decimals: i32) -> f64 {
    let scale = 10_f64.powi(decimals);
    // Adding zero turns −0 into 0.
    (value * scale).round() / scale + 0.0
}

/// The value below which a share of the values lie.
fn quantile(values: impl Iterator<Item = f64>, share: f64) -> Option<f64> {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get((values.len() as f64 * share) as usize).or(values.last()).copied()
}
