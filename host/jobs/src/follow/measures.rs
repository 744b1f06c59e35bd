//! Measures a toy while it is played: its flashing, its switch's delay and its brightness.

use lumirig_sight::learn::rounded;
use lumirig_sight::{Attitude, Glimpse, Readings, Rgb, counts_per_ms, halfway_us};
use lumirig_solver::luminations::{Corner, Light, State};
use serde::Serialize;

use super::brightness::{Brightness, Mean};

/// So many readings span a change: three before the one that shows it, that one, and one after.
const SPAN: usize = 5;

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
    /// When that corner came up, and whose light has changed in the latest reading.
    changed: Option<(u64, usize)>,
    /// By corner, the latest readings with the times of their middles.
    recent: [Vec<(u64, Rgb)>; 4],
}

impl ToyMeter {
    pub(super) fn add(
        &mut self,
        attitude: &Attitude,
        readings: &Readings,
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
        self.remember(readings, glimpses);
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

    fn remember(&mut self, readings: &Readings, glimpses: &[(u64, Glimpse); 4]) {
        for ((recent, reading), (began_us, _)) in self.recent.iter_mut().zip(readings).zip(glimpses)
        {
            match reading {
                Ok(it) => recent.push((began_us + u64::from(it.length_us) / 2, counts_per_ms(it))),
                // A change cannot be timed across a gap.
                Err(_) => recent.clear(),
            }
            recent.drain(..recent.len().saturating_sub(SPAN));
        }
    }

    /// A steady light that is due to become another colour, or to go out, shows the moment.
    fn time_change(&mut self, glimpses: &[(u64, Glimpse); 4]) {
        if let Some((raised_us, corner)) = self.changed.take()
            && self.recent[corner].len() == SPAN
            && let Some(changed_us) = halfway_us(&self.recent[corner], SPAN - 2)
        {
            self.delay_us.add(changed_us.saturating_sub(raised_us) as f64);
        }
        let Some((raised_us, before, to)) = self.awaited else { return };
        let lights = before.lights().into_iter().zip(before.tilt(to).lights());
        let witness = lights.enumerate().find_map(|(corner, (before, after))| match before {
            Light::Steady(colour) if after.colour() != Some(colour) => Some((corner, colour)),
            _ => None,
        });
        let is_unchanged = witness.is_some_and(|(corner, was)| {
            matches!(glimpses[corner].1, Glimpse::Lit { colour, .. } if colour == was)
        });
        if !is_unchanged {
            (self.awaited, self.changed) = (None, witness.map(|(corner, _)| (raised_us, corner)));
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

#[cfg(test)]
mod tests {
    use lumirig_protocol::{LightReading, SensorMake};
    use lumirig_solver::luminations::{Colour, Level};

    use super::*;

    /// What is measured of a toy whose steady lights go out `delay_us` after a corner has come up.
    fn measured_ms(raised_us: u64, delay_us: u64) -> f64 {
        const LENGTH_US: u64 = 24_000;
        let state = State::new(Level::ONE, "1:2041".parse().unwrap(), &[Corner::ONE]).unwrap();
        let mut meter = ToyMeter::default();
        for time_us in (100_000..1_000_000).step_by(33_333) {
            let up = if time_us < raised_us { Corner::ONE } else { Corner::THREE };
            let lead_deg = time_us.abs_diff(raised_us) as f64 / 1e4;
            let attitude = Attitude {
                time_us,
                up,
                lead_deg,
                off_upright_deg: 0.0,
                is_exact: true,
                is_still: false,
            };
            let began_us = time_us - LENGTH_US;
            let lit_us = (raised_us + delay_us).saturating_sub(began_us).min(LENGTH_US);
            let reading = LightReading {
                make: SensorMake::Tcs34725,
                age_us: LENGTH_US as u32,
                length_us: LENGTH_US as u32,
                gain: 1,
                rgb: [lit_us as u16; 3],
                clear: None,
                ceiling: u16::MAX,
            };
            // A tenth of an LED's light is still seen as that LED.
            let glimpse = |colour: Option<Colour>| match colour.filter(|_| lit_us > LENGTH_US / 10)
            {
                Some(colour) => Glimpse::Lit { colour, strength: 1.0, confidence: 1.0 },
                None => Glimpse::Dark,
            };
            let glimpses = state.lights().map(|light| (began_us, glimpse(light.colour())));
            meter.add(&attitude, &[Ok(reading); 4], &glimpses, Some(state), true);
        }
        meter.figures().switch_delay_ms.unwrap()
    }

    #[test]
    fn the_switch_delay_is_right_on_average_wherever_it_falls_between_samples() {
        let phases = (0..33).map(|ms| measured_ms(400_000 + 1000 * ms, 120_000));
        let mean_ms = phases.sum::<f64>() / 33.0;
        assert!((mean_ms - 120.0).abs() < 2.0, "{mean_ms}");
    }
}
