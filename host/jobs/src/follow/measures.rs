//! Measures a toy while it is played: its flashing, its switch's delay and its brightness.

use lumirig_sight::learn::rounded;
use lumirig_sight::{Attitude, Glimpse};
use lumirig_solver::luminations::{Corner, Light, State};
use serde::Serialize;

use super::brightness::{Brightness, Mean};

/// A change shows in the first reading that overlaps it, on average this long after that began.
const INTO_READING_US: u64 = 10_000;

/// What was measured of a toy. What was never seen is null.
#[derive(Clone, Debug, Serialize)]
pub struct ToyFigures {
    /// Flashes a second.
    pub flash_rate_hz: Option<f64>,
    /// From a corner coming uppermost to the lights changing.
    pub switch_delay_ms: Option<f64>,
    /// By corner and then red, yellow and green, in counts a millisecond at a gain of 1.
    pub brightness: [[Option<f64>; 3]; 4],
    /// How much brighter the LEDs were at the end than at first. A fading battery makes it negative.
    pub brightness_drift_percent: Option<f64>,
    /// The seconds of play, and the brightness then in percent of what it was at first.
    #[serde(skip)]
    pub curve: Vec<(f64, f64)>,
}

/// Gathers those figures, in memory that does not grow.
#[derive(Default)]
pub struct ToyMeter {
    flash_period_us: Mean,
    delay_us: Mean,
    brightness: Brightness,
    played_us: u64,
    last: Option<Attitude>,
    last_state: Option<State>,
    was_dark: [bool; 4],
    /// When each corner last came on, while it has been flashing.
    rose_us: [Option<u64>; 4],
    /// The corner that has come up, when it did, and the state before, until the lights change.
    awaited: Option<(u64, State, Corner)>,
}

impl ToyMeter {
    pub(super) fn add(
        &mut self,
        attitude: &Attitude,
        glimpses: &[(u64, Glimpse); 4],
        state: Option<State>,
        is_counted: bool,
    ) {
        let last = self.last.replace(*attitude);
        let last_state = std::mem::replace(&mut self.last_state, state);
        let step_us =
            last.and_then(|it| attitude.time_us.checked_sub(it.time_us)).filter(|&us| us < 100_000);
        self.played_us += step_us.unwrap_or(0);
        if let Some((last, step_us)) = last.zip(step_us).filter(|(last, _)| last.up != attitude.up)
        {
            let share = attitude.lead_deg / (attitude.lead_deg + last.lead_deg).max(1e-9);
            let raised_us = attitude.time_us.saturating_sub((step_us as f64 * share) as u64);
            self.awaited = last_state
                .filter(|it| it.up() == last.up)
                .map(|state| (raised_us, state, attitude.up));
        }
        self.time_change(glimpses);
        let shown = state.filter(|it| {
            is_counted && step_us.is_some() && it.up() == attitude.up && self.awaited.is_none()
        });
        for (corner, &(began_us, glimpse)) in glimpses.iter().enumerate() {
            let was_dark = std::mem::replace(&mut self.was_dark[corner], glimpse == Glimpse::Dark);
            match (shown.map(|state| state.lights()[corner]), glimpse) {
                (Some(Light::Flashing(_)), Glimpse::Lit { .. }) if was_dark => {
                    let before_us = self.rose_us[corner].replace(began_us);
                    before_us.into_iter().for_each(|us| {
                        self.flash_period_us.add(began_us.saturating_sub(us) as f64)
                    });
                }
                (Some(Light::Flashing(_)), Glimpse::Lit { .. } | Glimpse::Dark) => {}
                (Some(Light::Steady(due)), Glimpse::Lit { colour, strength, .. })
                    if colour == due =>
                {
                    self.rose_us[corner] = None;
                    let second = (self.played_us / 1_000_000) as usize;
                    self.brightness.add(second, corner, colour.index(), strength);
                }
                _ => self.rose_us[corner] = None,
            }
        }
    }

    /// A steady light that is due to become another colour, or to go out, shows the moment.
    fn time_change(&mut self, glimpses: &[(u64, Glimpse); 4]) {
        let Some((raised_us, before, to)) = self.awaited else { return };
        let lights = before.lights().into_iter().zip(before.tilt(to).lights());
        let mut witnesses =
            lights.zip(glimpses).filter_map(|((before, after), seen)| match before {
                Light::Steady(colour) if after.colour() != Some(colour) => Some((colour, seen)),
                _ => None,
            });
        match witnesses.next() {
            Some((was, (_, Glimpse::Lit { colour, .. }))) if *colour == was => {}
            Some((_, (began_us, _))) => {
                self.delay_us.add((began_us + INTO_READING_US).saturating_sub(raised_us) as f64);
                self.awaited = None;
            }
            None => self.awaited = None,
        }
    }

    /// The figures so far.
    pub fn figures(&self) -> ToyFigures {
        let (curve, at_end) = self.brightness.drift().unzip();
        ToyFigures {
            flash_rate_hz: self.flash_period_us.value().map(|us| rounded(1e6 / us.max(1.0), 2)),
            switch_delay_ms: self.delay_us.value().map(|us| rounded(us / 1e3, 0)),
            brightness: std::array::from_fn(|corner| {
                std::array::from_fn(|colour| {
                    self.brightness.of(corner, colour).map(|it| rounded(it, 3))
                })
            }),
            brightness_drift_percent: at_end.map(|percent| rounded(percent - 100.0, 1)),
            curve: curve.unwrap_or_default(),
        }
    }
}
