//! Measures the toy's flashing and how it reacts to a tilt, on the device's clock.

use lumirig_protocol::SAMPLE_PERIOD_US;
use lumirig_sight::{Glimpse, counts_per_ms, halfway_us};
use lumirig_solver::luminations::{Corner, Light, State};

use super::CaseRun;
use crate::case::{Expectation, Quantity};
use crate::findings::{CaseResult, NotPassed};
use crate::report::Measurement;

/// At least four flashes at 1 Hz. A slower flash is watched for up to so many times as long.
const WATCH_US: u64 = 6_000_000;
const MOST_WATCHES: usize = 4;
/// Any state is a few moves from one that suits a measurement.
const MAX_MOVES: usize = 30;
const REACTION_LIMIT_US: u64 = 15_000_000;

/// The readings' spacing, and the toy's mounting, which shifts the moment when a corner takes over.
const REACTION_UNCERTAINTY_MS: f64 = 35.0;
/// The speed in percent and the number of the tilts that tell the switch's angle from its delay.
/// When they are slow, the delay adds little to the angle. Each is timed to within a sample.
const DELAY_TILTS: [(u8, usize); 2] = [(8, 6), (60, 24)];
/// Most of it is the inertia of a ball that lies off the stage's axes, which more tilts do not lessen.
const DELAY_UNCERTAINTY_MS: f64 = 10.0;
const DRIFT_MOVES: usize = 100;

/// A tilt, and the change of the lights that it caused.
struct Reaction {
    /// When the corner came uppermost.
    raised_us: u64,
    changed_us: u64,
    /// By how many degrees the corner led the next one, at each frame since it came uppermost.
    leads: Vec<(u64, f64)>,
}

impl Reaction {
    /// The lead so long before the change.
    fn lead_before(&self, delay_us: f64) -> f64 {
        interpolate(
            self.leads.iter().map(|&(us, deg)| (us as f64, deg)),
            self.changed_us as f64 - delay_us,
        )
    }

    /// How long before the change the lead was reached.
    fn delay_us(&self, lead_deg: f64) -> f64 {
        self.changed_us as f64
            - interpolate(self.leads.iter().map(|&(us, deg)| (deg, us as f64)), lead_deg)
    }
}

/// The value at `x` on the line through the two points around it, or through the nearest two.
fn interpolate(points: impl Iterator<Item = (f64, f64)>, x: f64) -> f64 {
    let points: Vec<_> = points.collect();
    let pair = points.windows(2).find(|pair| pair[1].0 >= x).or(points.windows(2).last());
    let Some(&[(x0, y0), (x1, y1)]) = pair else { return 0.0 };
    if x1 > x0 { y0 + (y1 - y0) * (x - x0) / (x1 - x0) } else { y1 }
}

impl CaseRun<'_, '_> {
    pub(super) fn measure(&mut self, quantity: Quantity) -> CaseResult<Measurement> {
        match quantity {
            Quantity::FlashRate => self.flashing().map(|[rate, _]| rate),
            Quantity::FlashDuty => self.flashing().map(|[_, duty]| duty),
            Quantity::FlashDrift => self.flash_drift(),
            Quantity::ReactionTime => {
                let Reaction { raised_us, changed_us, .. } = self.reaction(100)?;
                let delay_ms = changed_us.saturating_sub(raised_us) as f64 / 1e3;
                Ok(Measurement::new("reaction-time", delay_ms, "ms", REACTION_UNCERTAINTY_MS))
            }
            Quantity::SwitchDelay => self.switch_delay(),
            Quantity::ScrambleVariety | Quantity::ScrambleBias => self.measure_scrambles(quantity),
        }
    }

    /// Plays on until `suits` finds what it needs in the states that fit, and the corner that is up.
    fn play_until<T>(&mut self, suits: impl Fn(&[State], Corner) -> Option<T>) -> CaseResult<T> {
        self.be_in_play()?;
        for _ in 0..MAX_MOVES {
            let states: Vec<_> = self.tracker.states().collect();
            if let Some(found) =
                suits(&states, self.tracker.up()).filter(|_| !self.tracker.may_be_won())
            {
                return Ok(found);
            }
            self.play_at_random()?;
        }
        Err(NotPassed::Unclear("the toy never came to lights that suit the measurement".into()))
    }

    fn flash_drift(&mut self) -> CaseResult<Measurement> {
        let [before, _] = self.flashing()?;
        (0..DRIFT_MOVES).try_for_each(|_| self.play_at_random())?;
        let [after, _] = self.flashing()?;
        let percent = |hz: f64| 100.0 * hz / before.value;
        Ok(Measurement::new(
            "flash-drift",
            percent((after.value - before.value).abs()),
            "%",
            percent(before.uncertainty + after.uncertainty),
        ))
    }

    /// The switch trips at one angle whatever the speed, and the lights change one delay later.
    fn switch_delay(&mut self) -> CaseResult<Measurement> {
        let mut tilts = |(speed, count)| {
            (0..count).map(|_| self.reaction(speed)).collect::<CaseResult<Vec<_>>>()
        };
        let (slow, quick) = (tilts(DELAY_TILTS[0])?, tilts(DELAY_TILTS[1])?);
        let delay_us = (0..8).fold(0.0, |delay_us: f64, _| {
            let leads_deg = slow.iter().map(|it| it.lead_before(delay_us.max(0.0)));
            let lead_deg = leads_deg.sum::<f64>() / slow.len() as f64;
            quick.iter().map(|it| it.delay_us(lead_deg)).sum::<f64>() / quick.len() as f64
        });
        Ok(Measurement::new("switch-delay", delay_us.max(0.0) / 1e3, "ms", DELAY_UNCERTAINTY_MS))
    }

    /// The rate and the duty.
    fn flashing(&mut self) -> CaseResult<[Measurement; 2]> {
        let corner =
            self.play_until(|states, _| Corner::ALL.into_iter().find(|it| flashes(states, *it)))?;
        let mut readings = Vec::new();
        for _ in 0..MOST_WATCHES {
            let until_us = self.session.now_us() + WATCH_US;
            while self.session.now_us() < until_us {
                match self.session.next_frame()?.glimpses[corner.index()] {
                    (began_us, Glimpse::Lit { strength, .. }) => {
                        readings.push((began_us, strength))
                    }
                    (began_us, Glimpse::Dark) => readings.push((began_us, 0.0)),
                    (_, Glimpse::Unsure(_)) => {}
                }
            }
            if let Some(measured) = analyse(&readings) {
                return Ok(measured);
            }
        }
        Err(NotPassed::Unclear(format!("corner {corner} was not seen to flash at a steady pace")))
    }

    fn reaction(&mut self, speed_percent: u8) -> CaseResult<Reaction> {
        self.require_motors()?;
        let (to, (corner, before)) = self.play_until(|states, up| {
            let mut safe =
                up.others().filter(|&to| states.iter().all(|state| !state.tilt(to).is_solved()));
            safe.find_map(|to| Some((to, witness(states, to)?)))
        })?;
        self.foresee(to)?;
        self.session.stage().start_raising_at(to, speed_percent)?;
        let (mut leads, mut readings) = (Vec::new(), Vec::new());
        let give_up_us = self.session.now_us() + REACTION_LIMIT_US;
        let mut changed_at = None;
        let changed_at = loop {
            let frame = self.session.next_frame()?;
            let (began_us, glimpse) = frame.glimpses[corner.index()];
            leads.extend((frame.up == to).then_some((frame.time_us, frame.attitude.lead_deg)));
            let latest = readings.len();
            let reading = frame.readings[corner.index()].ok();
            readings.extend(
                reading.map(|it| (began_us + u64::from(it.length_us) / 2, counts_per_ms(&it))),
            );
            let changed = match glimpse {
                Glimpse::Lit { colour, .. } => Some(colour) != before.colour(),
                Glimpse::Dark => before != Light::Off,
                Glimpse::Unsure(_) => changed_at.is_some(),
            };
            // One odd reading is no change.
            match changed_at {
                Some(at) if changed && frame.up == to => break Some(at),
                _ if frame.time_us > give_up_us => break None,
                _ => changed_at = changed.then(|| changed_at.unwrap_or(latest)),
            }
        };
        let raised_us = self.session.lights().raised_at_us();
        // A toy that is slower than the rig allows for must still get its figure.
        self.session.stage().wait_for_rest()?;
        self.session.lights().look_afresh();
        self.expect(Expectation::Rules)?;
        let unseen =
            || NotPassed::Unclear("the moment when the lights changed was not seen".into());
        Ok(Reaction {
            raised_us,
            changed_us: changed_at.and_then(|at| halfway_us(&readings, at)).ok_or_else(unseen)?,
            leads,
        })
    }
}

fn flashes(states: &[State], corner: Corner) -> bool {
    let flashing = |state: &State| matches!(state.lights()[corner.index()], Light::Flashing(_));
    !states.is_empty() && states.iter().all(flashing)
}

/// A corner whose change shows at once, whatever the flashing's phase, and its light before.
fn witness(states: &[State], to: Corner) -> Option<(Corner, Light)> {
    let lights = states.first()?.lights();
    Corner::ALL.into_iter().zip(lights).find(|&(corner, before)| {
        states.iter().all(|state| match (before, state.tilt(to).lights()[corner.index()]) {
            (Light::Steady(colour), after) => after.colour() != Some(colour),
            (before, after) => before == Light::Off && matches!(after, Light::Steady(_)),
        })
    })
}

/// The rate and the duty of readings, each a time and a strength, over their whole flashes.
fn analyse(readings: &[(u64, f64)]) -> Option<[Measurement; 2]> {
    let mut lit: Vec<f64> = readings.iter().map(|it| it.1).filter(|&it| it > 0.0).collect();
    lit.sort_by(f64::total_cmp);
    // Readings at a flash's edges are only partly lit, and even a short flash fills a third.
    let full = *lit.get(lit.len() * 5 / 6)?;
    let is_on = |index: usize| readings[index].1 > full / 2.0;
    let rises: Vec<usize> = (1..readings.len()).filter(|&at| is_on(at) && !is_on(at - 1)).collect();
    let &[first, _, .., last] = &rises[..] else { return None };
    let span_us = readings[last].0.checked_sub(readings[first].0).filter(|&us| us > 0)? as f64;
    let (flashes, spacing_us) = ((rises.len() - 1) as f64, SAMPLE_PERIOD_US as f64);
    let period_us = span_us / flashes;
    // A flash that was missed, or split in two, would falsify the rate.
    let regular = rises.windows(2).all(|pair| {
        let gap_us = readings[pair[1]].0.saturating_sub(readings[pair[0]].0) as f64;
        (gap_us - period_us).abs() < 2.5 * spacing_us
    });
    let light: f64 = readings[first..last].iter().map(|it| (it.1 / full).min(1.0)).sum();
    let (rate, duty) = (1e6 / period_us, 100.0 * light / (last - first) as f64);
    // Multiplexing and flicker make lit readings differ, and faint edges count as dark.
    let duty_uncertainty = 4.0 + 25.0 * spacing_us / period_us;
    regular.then(|| {
        [
            Measurement::new("flash-rate", rate, "Hz", rate * spacing_us / span_us),
            Measurement::new("flash-duty", duty, "%", duty_uncertainty),
        ]
    })
}
