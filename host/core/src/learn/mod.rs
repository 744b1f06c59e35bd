//! Learns a toy by playing it: its lights, its flashing, its switch and its manners at power-on.
//!
//! All of it needs only what a host sees of any rig, so no test port and no power switch.

mod power;
mod switch;
mod tour;

use lumirig_sight::learn::{self, Flash, Sample, Unlearnable, rounded, stray_light, weakness};
use lumirig_sight::{Doubt, Eye, ToyProfile};
use lumirig_solver::luminations::{Corner, Light};

pub(crate) use self::tour::Tour;
use crate::session::Session;
use crate::{Event, RigError};

/// Four flashes of the slowest toy, and less than the time after which any toy falls asleep.
const FLASH_WATCH_US: u64 = 6_500_000;

/// Learns the toy afresh, and makes the session believe the result. It ends any game that the toy
/// is in, and leaves it in one of level 1. `done` is the share of the whole that each stage ends at.
pub(crate) fn learn(session: &mut Session, done: [f64; 2]) -> Result<(), RigError> {
    let before = session.lights().profile().clone();
    let mut outcome = session.persist(|session| learn_once(session, done));
    // What one tour has measured may not fit the next lights, because it saw too few of them or
    // because a lamp went on or off meanwhile.
    if matches!(outcome, Err(RigError::Unreadable { doubt: Doubt::Hue | Doubt::Glare, .. })) {
        outcome = session.persist(|session| learn_once(session, done));
    }
    let outcome = outcome.map_err(|error| explained(session, error));
    if outcome.is_err() {
        session.lights().believe(|profile| *profile = before);
    }
    outcome
}

/// A toy that has been learnt and still does not fit may be one that is hard to read.
pub(crate) fn explained(session: &mut Session, error: RigError) -> RigError {
    let colours = session
        .lights()
        .profile()
        .colours
        .filter(|_| error.is_a_misfit() && error != RigError::ToyDark);
    let Some(colours) = colours else { return error };
    // The toy has followed the rules in a tour, so stray light is likelier than a strange toy.
    let stray = || Corner::ALL.into_iter().find_map(|it| stray_light(&colours, it));
    weakness(&colours).or_else(stray).map_or(error, Into::into)
}

fn learn_once(session: &mut Session, [from, to]: [f64; 2]) -> Result<(), RigError> {
    let share = |part: f64| from + (to - from) * part;
    let mut tour =
        Tour::take(session, |session, part| report(session, "lights", share(0.7 * part)))?;
    if let Some(error) = session.swapped_sensors(tour.learnt.faces) {
        return Err(error);
    }
    let colours = Some(tour.learnt.colours);
    session.lights().believe(|profile| {
        (profile.version, profile.colours) = (Some(ToyProfile::VERSION), colours)
    });
    report(session, "flash", share(0.7));
    let flash = time_flash(session, &mut tour)?;
    session.lights().believe(|profile| {
        profile.flash_period_ms = Some(rounded(flash.period_us / 1000.0, 0));
        profile.flash_duty = Some(rounded(flash.duty.clamp(0.1, 0.9), 2));
    });
    report(session, "switch", share(0.8));
    switch::measure(session, &mut tour)?;
    report(session, "power", share(0.95));
    power::measure_off_time(session)
}

fn time_flash(session: &mut Session, tour: &mut Tour) -> Result<Flash, RigError> {
    // A corner whose flash could not be timed is not tried again, because it may be the dimmest.
    let mut failed = Vec::new();
    for _ in 0..60 {
        let flashes = |it: &Corner| matches!(tour.lights()[it.index()], Light::Flashing(_));
        let Some(corner) = Corner::ALL.into_iter().filter(flashes).find(|it| !failed.contains(it))
        else {
            tour.advance(session)?;
            continue;
        };
        let mut eye = Eye::new(session.lights().profile());
        let mut readings = Vec::new();
        for (attitude, sample) in record(session, FLASH_WATCH_US)? {
            // How much more it looks lit than dark, which the other corners' light cannot blur.
            let seen = eye.see(&sample, &attitude)[corner.index()];
            let is_lit = learn::contradicts(&seen, Light::Off);
            let is_told = seen.doubt.is_none();
            readings.extend(
                is_told.then_some((attitude.time_us, if is_lit { seen.lit_share } else { 0.0 })),
            );
        }
        match Flash::of(&readings).filter(|it| (100e3..=4e6).contains(&it.period_us)) {
            Some(flash) => return Ok(flash),
            None if failed.len() + 1 == Corner::ALL.len() => break,
            None => {
                failed.push(corner);
                tour.advance(session)?;
            }
        }
    }
    let stray = Corner::ALL.into_iter().find_map(|it| stray_light(&tour.learnt.colours, it));
    Err(tour.learnt.barely_lit.clone().or(stray).unwrap_or(Unlearnable::UnevenFlash).into())
}

pub(crate) fn report(session: &mut Session, what: &str, done: f64) {
    session.emit(&Event::Calibrating { what: what.into(), done: rounded(done, 2) });
}

/// The samples of so much of the device's time, once every sensor gives readings.
pub(crate) fn record(session: &mut Session, duration_us: u64) -> Result<Vec<Sample>, RigError> {
    let mut samples = Vec::new();
    while samples.len() as u64 * lumirig_protocol::SAMPLE_PERIOD_US < duration_us {
        let frame = session.next_frame()?;
        if frame.readings.iter().all(Result::is_ok) {
            samples.push((frame.attitude, frame.readings));
        }
    }
    Ok(samples)
}
