//! Decides which move each reading is evidence of.
//!
//! The toy counts a move some time after the new corner enters its switch's cone, and shows the
//! result until it counts the next. Only readings that lie wholly in between are kept, so the rig
//! can watch without stopping.

use std::collections::VecDeque;

use lumirig_solver::luminations::Corner;

use crate::evidence::Evidence;
use crate::profile::micros;
use crate::{Attitude, Doubt, Glimpse, Likelihood, Look, ToyProfile, VictoryKind};

/// With less lead than this, a switch without hysteresis may be about to trip.
const SAFE_LEAD_DEG: f64 = 8.0;
/// A corner that rests this near to upright has tripped any switch that can be tripped.
const RESTING_DEG: f64 = 14.0;
/// From the start of a reading to its latest end.
pub(crate) const READING_US: u64 = 29_000;
/// In a longer gap between samples, a hand may have turned the toy.
const UNSEEN_US: u64 = 300_000;

/// One time that a corner is up.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Visit {
    pub up: Corner,
    /// When it came uppermost.
    pub entered_us: u64,
    /// Whether that and its entering the cone are known closely: from exact samples that followed
    /// each other.
    pub is_timed: bool,
    /// When it entered the cone.
    pub tripped_us: Option<u64>,
    is_counted: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Watch {
    /// The visit whose lights the toy shows, and then any that it has yet to count.
    visits: VecDeque<Visit>,
    previous: Option<Attitude>,
    not_before_us: u64,
    /// When the toy was seen to count the first of the visits.
    seen_counted_us: Option<u64>,
    evidence: [Evidence; 4],
}

impl Watch {
    pub fn new() -> Self {
        let visit = Visit {
            up: Corner::ONE,
            entered_us: 0,
            is_timed: false,
            tripped_us: None,
            is_counted: false,
        };
        let (visits, evidence) = ([visit].into(), Default::default());
        Self { visits, previous: None, not_before_us: 0, seen_counted_us: None, evidence }
    }

    /// The visit whose lights the toy shows.
    pub fn visit(&self) -> &Visit {
        &self.visits[0]
    }

    /// Follows the toy's motion. When it may have counted another corner, returns the last look.
    pub fn turn(&mut self, attitude: &Attitude, profile: &ToyProfile) -> Option<Look> {
        let previous = self.previous.replace(*attitude);
        if previous.is_none_or(|previous| attitude.time_us > previous.time_us + UNSEEN_US) {
            self.disturb(attitude.time_us);
        }
        let previous = previous.filter(|previous| attitude.time_us < previous.time_us + 100_000);
        let between = |share: f64| {
            let elapsed_us = previous.map_or(0, |it| attitude.time_us.saturating_sub(it.time_us));
            attitude.time_us - (elapsed_us as f64 * share.clamp(0.0, 1.0)) as u64
        };
        let mut last = self.visits.len() - 1;
        if attitude.up != self.visits[last].up {
            let lead_before = previous.map_or(0.0, |it| it.lead_deg);
            self.visits.push_back(Visit {
                up: attitude.up,
                entered_us: between(
                    attitude.lead_deg / (attitude.lead_deg + lead_before).max(1e-9),
                ),
                is_timed: previous.is_some() && attitude.is_exact,
                tripped_us: None,
                is_counted: false,
            });
            last += 1;
        }
        let visit = &mut self.visits[last];
        let tripped_us = match profile.sure_cone_deg() {
            Some(cone_deg) if attitude.off_upright_deg <= cone_deg => {
                let before_deg =
                    previous.filter(|it| it.up == attitude.up).map(|it| it.off_upright_deg);
                let inside = |before_deg: f64| {
                    (cone_deg - attitude.off_upright_deg)
                        / (before_deg - attitude.off_upright_deg).max(1e-9)
                };
                Some(between(before_deg.filter(|&it| it > cone_deg).map_or(0.0, inside)))
            }
            _ => (attitude.is_still && attitude.off_upright_deg < RESTING_DEG)
                .then_some(attitude.time_us),
        };
        if let Some(tripped_us) = tripped_us {
            visit.is_timed &= visit.tripped_us.is_some() || previous.is_some();
            let since_us = *visit.tripped_us.get_or_insert(tripped_us);
            // The next sample may find it just out of the cone.
            visit.is_counted |= attitude.time_us + READING_US >= since_us + profile.hold_us();
        }
        let next = self.visits.get(1)?;
        let stay_us = profile.lights_stay_ms.filter(|_| next.is_timed).map_or(0, micros);
        if attitude.time_us < next.entered_us + stay_us {
            return None;
        }
        let ended = self.look(profile);
        self.visits.pop_front();
        (self.evidence, self.seen_counted_us) = (Default::default(), None);
        Some(ended)
    }

    /// Takes each corner's reading, with the time when it began.
    pub fn add(&mut self, readings: &[(u64, Likelihood, Glimpse); 4], profile: &ToyProfile) {
        let is_sure = self.previous.is_none_or(|it| match it.is_exact {
            true => profile.lights_stay_ms.is_some() || it.lead_deg >= SAFE_LEAD_DEG,
            false => {
                it.lead_deg >= 2.0 * SAFE_LEAD_DEG || (it.is_still && it.lead_deg >= SAFE_LEAD_DEG)
            }
        });
        let settled_us = self.settled_us(profile).filter(|_| is_sure);
        for (evidence, (began_us, likelihood, glimpse)) in self.evidence.iter_mut().zip(readings) {
            if settled_us.is_some_and(|settled_us| *began_us >= settled_us) {
                evidence.add(*began_us, likelihood, *glimpse);
            } else if *began_us >= self.not_before_us {
                evidence.add_early(likelihood);
            }
        }
    }

    pub fn look(&self, profile: &ToyProfile) -> Look {
        let (bounds, has_learnt_colours) = (profile.flash_bounds_us(), profile.is_learnt());
        Look {
            up: self.visit().up,
            corners: self.evidence.each_ref().map(|evidence| evidence.sighting(bounds)),
            is_counted: self.visit().is_counted || self.seen_counted_us.is_some(),
            has_learnt_colours,
            may_win_steadily: has_learnt_colours && profile.victory != Some(VictoryKind::Moving),
            has_distinct_colours: profile.has_distinct_colours(),
        }
    }

    pub fn doubt(&self, corner: Corner) -> Option<Doubt> {
        self.evidence[corner.index()].doubt()
    }

    /// Only readings that begin from now on are evidence.
    pub fn restart(&mut self, now_us: u64) {
        (self.not_before_us, self.evidence) = (now_us, Default::default());
    }

    /// The toy may have been turned unseen, so its debounce starts now.
    pub fn disturb(&mut self, now_us: u64) {
        self.restart(now_us);
        self.seen_counted_us = None;
        if let Some(visit) = self.visits.back_mut() {
            *visit = Visit {
                entered_us: now_us,
                is_timed: false,
                tripped_us: None,
                is_counted: false,
                ..*visit
            };
        }
    }

    /// The toy has been seen to count the move, in a reading that ended by then.
    pub fn note_counted(&mut self, by_us: u64) {
        (self.seen_counted_us, self.evidence) = (Some(by_us), Default::default());
    }

    /// Whether nothing that was seen by that time has been forgotten since.
    pub fn is_unbroken_since(&self, time_us: u64) -> bool {
        self.visits.len() == 1 && self.visit().entered_us.max(self.not_before_us) <= time_us
    }

    /// From when on the lights are those of the first visit.
    pub fn settled_us(&self, profile: &ToyProfile) -> Option<u64> {
        let wait_us = profile.hold_us() + profile.dark_pause_ms.map_or(0, micros);
        let expected_us = self.visit().tripped_us.map(|tripped_us| tripped_us + wait_us);
        self.seen_counted_us.or(expected_us).map(|us| us.max(self.not_before_us))
    }

    /// Whether the toy shows the lights of the corner that is up.
    pub fn has_settled(&self, now_us: u64, profile: &ToyProfile) -> bool {
        self.visits.len() == 1 && self.settled_us(profile).is_some_and(|us| now_us >= us)
    }
}
