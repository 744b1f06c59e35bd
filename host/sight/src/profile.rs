//! All that is believed about one toy. It is stored as `[calibration]` in the rig configuration.
//!
//! A value that is missing has not been measured. The host then assumes an ordinary toy, and the
//! constants below say what that means. Nobody has published these figures for the original.

use std::ops::RangeInclusive;

use lumirig_protocol::SAMPLE_PERIOD_US;
use serde::{Deserialize, Serialize};

/// The longest that a light flashing at 1 Hz, with a duty of 30 to 70 %, stays on or off.
const USUAL_PHASE_MS: f64 = 700.0;
/// Switches that bounce are commonly given up to this long to settle.
const USUAL_DEBOUNCE_MS: f64 = 300.0;
/// Corners change places 54.7° from upright, and a switch may have 15° of hysteresis.
const USUAL_CONE_DEG: f64 = 39.0;
/// Long enough for small capacitors to drain.
const USUAL_OFF_MS: f64 = 300.0;
/// The stage's acceleration and the toy's mounting can shift the cone by this much.
const CONE_MARGIN_DEG: f64 = 7.0;
/// A change is timed to within a sample, and a toy polls its switch.
const DEBOUNCE_MARGIN_MS: f64 = 45.0;
/// A cone that is narrower than this is entered only by coming to rest in it.
const NARROWEST_CONE_DEG: f64 = 14.0;
/// Lights that are closer than this, in standard deviations, are sometimes taken for each other.
pub(crate) const SAFE_SEPARATION: f64 = 8.0;
/// Where two corners are level, in degrees from upright.
const MIDWAY_DEG: f64 = 54.7;
/// Four readings are enough to see whether a move had its effect.
const GLANCE_MS: f64 = 4.0 * SAMPLE_PERIOD_US as f64 / 1000.0;

/// What is believed about a toy.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ToyProfile {
    /// Of this table's format. Version 1 has no such key, and only the next four.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<u32>,
    /// From one flash to the next.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub flash_period_ms: Option<f64>,
    /// The share of that period for which the light is on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub flash_duty: Option<f64>,
    /// From the toy's switch tripping to the lights changing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub debounce_ms: Option<f64>,
    /// By corner.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub colours: Option<[CornerColours; 4]>,
    /// How near to upright a corner must come for the switch to trip. 0 means at rest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cone_deg: Option<f64>,
    /// How long the old lights surely stay after another corner has come uppermost.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lights_stay_ms: Option<f64>,
    /// How long the lights go out after a move.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dark_pause_ms: Option<f64>,
    /// The share of the stage's top speed at which the switch does not rattle.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub speed_percent: Option<u8>,
    /// How long the power must be off for the toy to forget its game.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub off_ms: Option<f64>,
    /// The length of its show at power-on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub power_on_show_ms: Option<f64>,
    /// What its victory display is like.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub victory: Option<VictoryKind>,
    /// How long that lasts, if it ends by itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub victory_ms: Option<f64>,
    /// The serial number of the controller that measured all this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub board: Option<String>,
}

/// What a victory display is like.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum VictoryKind {
    /// It flashes or changes colour.
    Moving,
    /// It is steady, so only its colours tell it from a state of the game.
    Steady,
}

/// How a corner's LEDs divide among its sensor's red, green and blue channels.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CornerColours {
    /// The red LED.
    pub red: [f64; 3],
    /// The yellow LED.
    pub yellow: [f64; 3],
    /// The green LED.
    pub green: [f64; 3],
    /// The rest of what its sensor sees.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub light: Option<CornerLight>,
}

/// What one sensor sees. Light is in counts a millisecond at a gain of 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CornerLight {
    /// Of red, yellow and green, summed over the channels.
    pub brightness: [f64; 3],
    /// By corner and channel, the share of that corner's reading that is also in this one.
    pub leak: [[f64; 3]; 4],
    /// How much that share varies from reading to reading, as a share of itself.
    pub leak_spread: f64,
    /// The room's light, by the corner that is up and by channel.
    pub room: [[f64; 3]; 4],
    /// How far apart the two most similar of its lights are, in standard deviations.
    pub separation: f64,
}

/// How the stage must move for the toy to count each move, and for the sensors to see it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gait {
    /// How near to upright a corner must come. Without a cone it must come to rest there.
    pub cone_deg: Option<f64>,
    /// How long it must stay there to be counted.
    pub hold_s: f64,
    /// How long it must stay there to be seen as well.
    pub dwell_s: f64,
    /// Of the stage's top speed.
    pub speed_percent: u8,
}

/// A value of a profile that cannot be.
#[derive(Clone, Debug, PartialEq)]
pub struct OutOfRange {
    /// With its table.
    pub key: &'static str,
    /// As given.
    pub value: f64,
    /// What is allowed.
    pub range: RangeInclusive<f64>,
}

impl ToyProfile {
    /// The version that `calibrate` writes.
    pub const VERSION: u32 = 2;

    /// Whether its colours were named by moves whose effect the rules predict.
    pub fn is_learnt(&self) -> bool {
        self.colours.is_some_and(|corners| corners.iter().all(|it| it.light.is_some()))
    }

    /// Whether they were also found to be so far apart that one is never taken for another.
    pub(crate) fn has_distinct_colours(&self) -> bool {
        let is_distinct =
            |it: &CornerColours| it.light.is_some_and(|it| it.separation >= SAFE_SEPARATION);
        self.colours.is_some_and(|corners| corners.iter().all(is_distinct))
    }

    /// The longest that a flashing light can seem to stay on, and off.
    pub fn flash_bounds_us(&self) -> [u64; 2] {
        let Some(period_ms) = self.flash_period_ms else { return [micros(USUAL_PHASE_MS); 2] };
        let shares = self.flash_duty.map_or([0.7; 2], |duty| [duty, 1.0 - duty]);
        [0, 1].map(|phase| {
            // A phase that is shorter than two samples can fall between the readings, but not often.
            let is_other_brief =
                period_ms * shares[1 - phase] < 2.0 * SAMPLE_PERIOD_US as f64 / 1000.0;
            let periods = if is_other_brief { 4.0 } else { 1.15 * shares[phase] };
            micros((period_ms * periods + 40.0).max(150.0))
        })
    }

    /// How to move a stage whose top speed is `top_deg_s`.
    pub fn gait(&self, top_deg_s: f64) -> Gait {
        let speed_percent = self.speed_percent.unwrap_or(100);
        let cone_deg = self.sure_cone_deg();
        let hold_ms = self.hold_us() as f64 / 1000.0;
        // The old lights can still be read on the way out of the cone.
        let leaving_ms =
            1000.0 * (MIDWAY_DEG - CONE_MARGIN_DEG - cone_deg.unwrap_or(0.0)) / top_deg_s;
        let seen_ms = hold_ms + self.dark_pause_ms.unwrap_or(0.0) + GLANCE_MS
            - leaving_ms
            - self.lights_stay_ms.unwrap_or(0.0);
        Gait {
            cone_deg,
            hold_s: hold_ms / 1000.0,
            dwell_s: hold_ms.max(seen_ms) / 1000.0,
            speed_percent,
        }
    }

    /// After a move that did not register: goes all the way, then slower, and then waits longer.
    pub fn take_more_care(&mut self) {
        let debounce_ms = self.debounce_ms.unwrap_or(0.0).max(USUAL_DEBOUNCE_MS);
        let speed_percent = self.speed_percent.unwrap_or(100);
        self.lights_stay_ms = None;
        if self.sure_cone_deg().is_some() {
            (self.cone_deg, self.debounce_ms) = (Some(0.0), Some(debounce_ms));
        } else {
            self.speed_percent = Some(if speed_percent > 40 { 40 } else { 25 });
            self.debounce_ms = Some((debounce_ms + 250.0).min(2000.0));
            self.dark_pause_ms = Some(self.dark_pause_ms.unwrap_or(0.0).max(300.0));
        }
    }

    /// How long to leave the toy switched off.
    pub fn off_us(&self) -> u64 {
        micros(self.off_ms.unwrap_or(USUAL_OFF_MS))
    }

    /// The first value that is out of its range.
    pub fn check(&self) -> Result<(), OutOfRange> {
        let within = |key, value: f64, range: RangeInclusive<f64>| match range.contains(&value) {
            true => Ok(()),
            false => Err(OutOfRange { key, value, range }),
        };
        for (key, value, range) in [
            ("calibration.version", self.version.map(f64::from), 1.0..=Self::VERSION.into()),
            ("calibration.flash_period_ms", self.flash_period_ms, 100.0..=4000.0),
            ("calibration.flash_duty", self.flash_duty, 0.1..=0.9),
            ("calibration.debounce_ms", self.debounce_ms, 0.0..=2000.0),
            ("calibration.cone_deg", self.cone_deg, 0.0..=55.0),
            ("calibration.lights_stay_ms", self.lights_stay_ms, 0.0..=3000.0),
            ("calibration.dark_pause_ms", self.dark_pause_ms, 0.0..=3000.0),
            ("calibration.speed_percent", self.speed_percent.map(f64::from), 5.0..=100.0),
            ("calibration.off_ms", self.off_ms, 0.0..=60_000.0),
            ("calibration.power_on_show_ms", self.power_on_show_ms, 0.0..=60_000.0),
            ("calibration.victory_ms", self.victory_ms, 0.0..=60_000.0),
        ] {
            value.map_or(Ok(()), |value| within(key, value, range))?;
        }
        for corner in self.colours.iter().flatten() {
            for shares in [corner.red, corner.yellow, corner.green] {
                shares.iter().try_for_each(|&it| within("calibration.colours", it, 0.0..=1.0))?;
                within("the sum of each of calibration.colours", shares.iter().sum(), 0.9..=1.1)?;
            }
            let Some(light) = &corner.light else { continue };
            for (key, values, range) in [
                ("calibration.colours.light.brightness", &light.brightness[..], 1e-6..=1e6),
                ("calibration.colours.light.leak", light.leak.as_flattened(), -10.0..=10.0),
                ("calibration.colours.light.leak_spread", &[light.leak_spread], 0.0..=1.0),
                ("calibration.colours.light.room", light.room.as_flattened(), -1e6..=1e6),
            ] {
                values.iter().try_for_each(|&value| within(key, value, range.clone()))?;
            }
        }
        Ok(())
    }

    /// A corner that is this near to upright has surely tripped the switch.
    pub(crate) fn sure_cone_deg(&self) -> Option<f64> {
        let cone_deg = self.cone_deg.unwrap_or(USUAL_CONE_DEG);
        (cone_deg >= NARROWEST_CONE_DEG).then_some(cone_deg - CONE_MARGIN_DEG)
    }

    /// So long after that, the toy has surely counted the move.
    pub(crate) fn hold_us(&self) -> u64 {
        micros(self.debounce_ms.unwrap_or(USUAL_DEBOUNCE_MS) + DEBOUNCE_MARGIN_MS)
    }
}

pub(crate) fn micros(ms: f64) -> u64 {
    (ms * 1000.0) as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn more_care_goes_further_then_slower_then_for_longer() {
        let mut profile = ToyProfile::default();
        let gaits = [(); 4].map(|()| {
            let gait = profile.gait(360.0);
            profile.take_more_care();
            gait
        });
        assert_eq!(gaits.map(|it| it.cone_deg.is_some()), [true, false, false, false]);
        assert_eq!(gaits.map(|it| it.speed_percent), [100, 100, 40, 25]);
        assert!(gaits[1].hold_s < gaits[2].hold_s && gaits[2].hold_s < gaits[3].hold_s);
        assert_eq!(profile.check(), Ok(()));
    }
}
