//! Holds the lights to an expectation, looking carefully enough to blame the firmware.

use std::fmt;

use lumirig_sight::{Look, Tracker};
use lumirig_solver::luminations::{Colour, Light};

use super::{CaseRun, Journal};
use crate::case::Expectation;
use crate::findings::{CaseResult, NotPassed};

/// A victory display takes up to a few laps to prove itself.
const SHOW_US: u64 = 3_000_000;
/// So many separate looks in a row must show the same wrong thing.
const LOOKS_TO_BLAME: usize = 3;
const MAX_LOOKS: usize = 6;
/// A light that the readings fit worse than this may be another that the rig does not know.
const CONFIDENCE_TO_BLAME: f64 = 0.2;
const ALL_RED: [Light; 4] = [Light::Steady(Colour::Red); 4];

/// One look, and what the tracker makes of it.
struct Weighed {
    look: Look,
    tracker: Tracker,
    /// Whether the rules allow it.
    fits: bool,
}

impl Weighed {
    /// Whether it could be a victory display, though the one rule for a win is not met.
    fn may_be_a_win(&self) -> bool {
        let may_be_steady = self.look.may_win_steadily || !self.look.has_learnt_colours;
        self.look.is_a_show()
            || self.look.flashes_alike()
            || (may_be_steady && self.look.allows(ALL_RED))
    }

    fn meets(&self, expectation: Expectation) -> bool {
        let is_won = self.tracker.is_won();
        match expectation {
            Expectation::Rules => is_won || (self.fits && self.look.is_settled()),
            Expectation::Dark => self.look.is_dark(),
            Expectation::Win => is_won,
            Expectation::Lights(_, lights) if lights == ALL_RED.map(Some) => is_won,
            Expectation::Lights(up, lights) => self.look.seen().is_some_and(|seen| {
                let mut pairs = lights.into_iter().zip(seen.lights);
                seen.up == up && pairs.all(|(wanted, it)| wanted.is_none_or(|wanted| wanted == it))
            }),
        }
    }

    fn is_clear(&self) -> bool {
        let is_sure = |it: &lumirig_sight::Sighting| {
            it.possible().is_empty() || it.confidence() >= CONFIDENCE_TO_BLAME
        };
        self.tracker.is_won() || (self.look.is_settled() && self.look.corners.iter().all(is_sure))
    }
}

impl fmt::Display for Weighed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match () {
            () if self.tracker.is_won() => f.write_str(A_WIN),
            () if self.look.is_a_show() => f.write_str(A_SHOW),
            () => self.look.fmt(f),
        }
    }
}

pub(super) const A_WIN: &str = "a win";
pub(super) const A_SHOW: &str = "a show of lights";

impl CaseRun<'_, '_> {
    /// Looks until the expectation is met, or until it is certain that it never will be. Looks that
    /// cannot agree, or doubtful colours, blame nobody.
    pub(super) fn expect(&mut self, expectation: Expectation) -> CaseResult {
        // Where nearly any lights would do, a misreading would pass now and blame a later move.
        let times = if self.tracker.is_open() { 2 } else { 1 };
        let mut looks: Vec<String> = Vec::new();
        while looks.len() < MAX_LOOKS {
            if !looks.is_empty() {
                self.session.lights().look_afresh();
            }
            let weighed = self.weigh()?;
            looks.push(weighed.to_string());
            let alike = looks.iter().rev().take_while(|&look| Some(look) == looks.last()).count();
            if weighed.meets(expectation) && (alike >= times || weighed.tracker.is_won()) {
                self.findings.checks += u32::from(self.could_have_failed(expectation));
                self.tracker = match weighed.fits {
                    true => weighed.tracker,
                    false => Tracker::unknown(weighed.look.up, None),
                };
                self.tracker.settle();
                return Ok(());
            }
            if alike >= LOOKS_TO_BLAME {
                return Err(self.blame(expectation, &weighed));
            }
        }
        let looks = looks.join(", ");
        Err(NotPassed::Unclear(format!(
            "the lights look different each time ({looks}); run lumirig doctor"
        )))
    }

    fn weigh(&mut self) -> CaseResult<Weighed> {
        let mut tracker = self.tracker.clone();
        let look = self.session.lights().look_until(|look, taken_us| {
            tracker.see(look);
            let may_come = tracker.may_be_won() || look.may_be_a_display();
            tracker.is_won() || (look.is_settled() && (!may_come || taken_us > SHOW_US))
        })?;
        let mut fits = tracker.see(&look);
        if tracker.may_be_won() && !tracker.is_won() {
            fits &= tracker.rule_out_a_win();
        }
        Ok(Weighed { look, tracker, fits })
    }

    /// No firmware can light a toy that has no power, and any lights match four question marks.
    fn could_have_failed(&self, expectation: Expectation) -> bool {
        !self.tracker.is_off()
            && !matches!(expectation, Expectation::Lights(_, [None, None, None, None]))
    }

    fn blame(&mut self, expectation: Expectation, weighed: &Weighed) -> NotPassed {
        let expected = match expectation {
            Expectation::Rules => self.tracker.prediction(),
            Expectation::Dark => format!("{}xxxx", self.tracker.up()),
            Expectation::Win => A_WIN.into(),
            Expectation::Lights(_, lights) if lights == ALL_RED.map(Some) => A_WIN.into(),
            Expectation::Lights(up, lights) => {
                let letters = lights.map(|light| light.map_or('?', Light::letter));
                format!("{up}{}", String::from_iter(letters))
            }
        };
        if expected == A_WIN && weighed.may_be_a_win() {
            return match self.tracker.may_be_won() {
                true => NotPassed::Unclear(format!(
                    "a win is due, but the lights ({weighed}) could also be a game that goes on; \
                     lumirig calibrate learns this toy's victory display"
                )),
                false => NotPassed::Toothless(format!(
                    "the lights ({weighed}) look like a victory display, but no move has led to a \
                     win, so they prove none; make the winning move in the case"
                )),
            };
        }
        if !weighed.is_clear() {
            return NotPassed::Unclear(format!(
                "the lights look like {weighed}, which would be wrong, but their colours are too \
                 doubtful to blame the toy; run lumirig calibrate"
            ));
        }
        if weighed.look.has_an_odd_corner() {
            self.doubt.set(Some("a corner showed no light of the game, as it can under a lamp"));
        }
        let mut remark = String::new();
        if weighed.fits {
            self.journal = Journal::default();
            remark += "; the published rules allow what was seen, so check the case";
        }
        NotPassed::Mismatch { expected, seen: weighed.to_string(), remark }
    }
}
