//! Adds up one corner's readings into a cost for each of the seven lights.

use lumirig_protocol::SAMPLE_PERIOD_US;
use lumirig_solver::luminations::{Colour, Light};

use crate::eye::MOST_COST;
use crate::look::RULED_OUT;
use crate::{Doubt, Glimpse, Likelihood, Sighting};

/// A run of readings overstates a flash or a gap by the readings at its edges.
const READING_US: u64 = 30_000;
/// A missing reading may have been the only one inside a short flash or gap. Each one therefore
/// makes a run longer to prove, by enough for another to come round.
const GAP_PENALTY: u64 = 3;
/// One reading in so many may be odd without counting against a light.
const READINGS_TO_AN_ODD_ONE: u32 = 32;
/// No flash and no pause keeps a corner dark for this long.
const OUT_US: u64 = 1_600_000;

/// Readings in a row that all speak against something.
#[derive(Clone, Copy, Debug, Default)]
struct Run {
    /// How long it has surely lasted, and when its last reading began.
    lasted: Option<(u64, u64)>,
    longest_us: u64,
}

impl Run {
    fn add(&mut self, began_us: u64, belongs: bool) {
        self.lasted = belongs.then(|| {
            let Some((lasted_us, last_us)) = self.lasted else { return (0, began_us) };
            let elapsed_us = began_us.saturating_sub(last_us);
            if elapsed_us < SAMPLE_PERIOD_US * 3 / 2 {
                return (lasted_us + elapsed_us, began_us);
            }
            (lasted_us.saturating_sub((elapsed_us - SAMPLE_PERIOD_US) * GAP_PENALTY), began_us)
        });
        self.longest_us = self.longest_us.max(self.lasted_us());
    }

    fn lasted_us(&self) -> u64 {
        self.lasted.map_or(0, |(lasted_us, _)| lasted_us.saturating_sub(READING_US))
    }
}

/// Counts changes that lasted, and ignores single odd readings.
#[derive(Clone, Copy, Debug, Default)]
struct Changes {
    count: u8,
    believed: Option<Option<Colour>>,
    previous: Option<Option<Colour>>,
}

impl Changes {
    fn note(&mut self, shown: Option<Colour>) {
        if self.previous.replace(shown) == Some(shown) {
            let has_changed = self.believed.replace(shown).is_some_and(|before| before != shown);
            self.count = (self.count + u8::from(has_changed)).min(3);
        }
    }
}

/// What one corner has shown while one corner was up.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Evidence {
    readings: u32,
    /// By light.
    costs: [u32; 7],
    lit: Run,
    /// By colour: runs without that LED fully lit.
    unlit: [Run; 3],
    dark: Run,
    changes: Changes,
    colour_changes: Changes,
    was_green: bool,
    doubt: Option<Doubt>,
    /// A bit for each of the latest readings, set if it was no evidence.
    doubts: u64,
    /// These also count the readings from before the toy had surely counted the move.
    red_readings: u8,
    all_readings: u8,
    lit_otherwise: [u8; 3],
}

impl Evidence {
    /// Adds a reading that may still be of the lights before the move. A short victory display can
    /// be over before any reading is surely of the new ones.
    pub fn add_early(&mut self, likelihood: &Likelihood) {
        let Likelihood { dark, partly, fully, all, .. } = *likelihood;
        if Likelihood::excludes(dark) {
            let count =
                |counter: &mut u8, holds: bool| *counter = (*counter + u8::from(holds)).min(3);
            count(&mut self.red_readings, Likelihood::cost(fully[Colour::Red.index()]) == 0);
            count(&mut self.all_readings, Likelihood::cost(all) == 0);
            for (counter, misfit) in self.lit_otherwise.iter_mut().zip(partly) {
                count(counter, Likelihood::excludes(misfit));
            }
        }
    }

    /// Adds a reading that began at `began_us`, and is of the lights after the move.
    pub fn add(&mut self, began_us: u64, likelihood: &Likelihood, glimpse: Glimpse) {
        self.add_early(likelihood);
        self.doubts <<= 1;
        if let Some(doubt) = likelihood.doubt {
            (self.doubt, self.doubts) = (Some(doubt), self.doubts | 1);
            return;
        }
        self.readings += 1;
        self.costs[Light::Off.index()] += u32::from(Likelihood::cost(likelihood.dark));
        for colour in Colour::ALL {
            let (fully, partly) =
                (likelihood.fully[colour.index()], likelihood.partly[colour.index()]);
            self.costs[Light::Steady(colour).index()] += u32::from(Likelihood::cost(fully));
            let flashing = Likelihood::cost(partly.min(likelihood.dark));
            self.costs[Light::Flashing(colour).index()] += u32::from(flashing);
            self.unlit[colour.index()].add(began_us, Likelihood::excludes(fully));
        }
        let is_lit = Likelihood::excludes(likelihood.dark);
        self.lit.add(began_us, is_lit && !likelihood.fully.into_iter().all(Likelihood::excludes));
        self.dark.add(began_us, !is_lit);
        match glimpse {
            Glimpse::Dark => self.changes.note(None),
            Glimpse::Lit { colour, .. } => {
                self.changes.note(Some(colour));
                self.colour_changes.note(Some(colour));
                self.was_green |= colour == Colour::Green;
            }
            Glimpse::Unsure(_) => {}
        }
    }

    /// Why readings are no evidence, if lately more than the odd one was not.
    pub fn doubt(&self) -> Option<Doubt> {
        self.doubt.filter(|_| self.doubts.count_ones() > u64::BITS / 12)
    }

    /// The bounds are the longest that a flashing light stays on, and off.
    pub fn sighting(&self, [on_us, off_us]: [u64; 2]) -> Sighting {
        let forgiven = u32::from(MOST_COST) * (1 + self.readings / READINGS_TO_AN_ODD_ONE);
        let mut costs =
            self.costs.map(|cost| cost.saturating_sub(forgiven).min(RULED_OUT.into()) as u8);
        for colour in Colour::ALL {
            if self.lit.longest_us > on_us || self.unlit[colour.index()].longest_us > off_us {
                costs[Light::Flashing(colour).index()] = RULED_OUT;
            }
        }
        Sighting {
            costs,
            changes: self.changes.count,
            colour_changes: self.colour_changes.count,
            was_green: self.was_green,
            is_out: self.dark.lasted_us() > OUT_US.max(off_us),
            was_red: self.red_readings > 0,
            was_all: self.all_readings > 1,
            lit_otherwise: self.lit_otherwise,
        }
    }
}
