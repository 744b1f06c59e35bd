//! The one rule for a win.
//!
//! A game is won when the rules predict it, the toy has been seen to do something that a missed
//! move or a flat battery would not make it do, and no state that a few slips could have led to
//! fits the lights. Nobody has published the victory display, so several kinds count.

use lumirig_solver::luminations::{Colour, Light, State};

use crate::{Look, Sighting};

/// A switch that bounces can add this many moves to one tilt.
const SLIPS: u32 = 4;

/// Whether a look shows a win that was predicted. `before` are the states before the last move, and
/// `origins` those from which the toy could have slipped. A prediction `is_doubted` if the lights
/// have disagreed with it since they last confirmed it.
pub(super) fn is_shown(
    look: &Look,
    before: &[State],
    mut origins: impl Iterator<Item = State>,
    is_doubted: bool,
) -> bool {
    let changing = look.corners.iter().filter(|it| it.colour_changes >= 2).count();
    // In guessed colours, a flashing green that leaks can turn a red corner yellow, but not green.
    let has_changed = |it: &Sighting| it.changes >= 1 && (look.has_learnt_colours || it.was_green);
    if changing >= 3 && look.corners.iter().all(has_changed) {
        return true;
    }
    let has_sign = is_flashing(look) || is_red_all_round(look) || has_ended(look, before);
    // In colours that are only guessed, a lamp that comes on can make every corner fit nothing.
    let is_no_state = look.is_a_show() && look.has_learnt_colours;
    has_sign && !is_doubted && (is_no_state || !origins.any(|state| reaches(state, look, SLIPS)))
}

impl Look {
    /// Whether the lights after a win could be a game that a bouncing switch has dealt since.
    pub fn may_be_a_new_deal(&self) -> bool {
        !self.has_an_odd_corner() && !Light::ALL.into_iter().any(|light| self.allows([light; 4]))
    }
}

/// Whether a look that was taken for a game could have been a display that went unrecognised.
pub(super) fn is_like_one(look: &Look) -> bool {
    let all = |colour| look.allows([Light::Steady(colour); 4]);
    look.has_evidence()
        && (look.flashes_alike() || look.is_a_show() || all(Colour::Red) || all(Colour::Yellow))
}

/// Readings from before the toy surely counted a move may be of the display before it.
pub(super) fn without_early_readings(look: &Look) -> Look {
    let corners = look.corners.map(|it| {
        let is_red = it.light().and_then(Light::colour) == Some(Colour::Red);
        Sighting { was_red: is_red, was_all: false, lit_otherwise: [0; 3], ..it }
    });
    Look { corners, ..*look }
}

/// All four corners go on and off, in red or in any one colour. That needs no learnt colours.
fn is_flashing(look: &Look) -> bool {
    let all = |holds: fn(&Sighting) -> bool| look.corners.iter().all(holds);
    // In guessed colours, a yellow that looks red and one dark pause after the move would seem to flash.
    let least = if look.has_learnt_colours { 1 } else { 3 };
    // Red that gives way to other colours can be a win that a bouncing switch has dealt away again.
    look.corners.iter().all(|it| {
        it.was_red && it.changes >= least && it.possible().contains(Light::Flashing(Colour::Red))
    }) || (look.flashes_alike() && all(|it| it.changes >= 3))
}

/// Every corner has shown red, or all of its LEDs, in colours that have been learnt. A yellow that
/// has come to look red would seem the same, so the lights must also move on, unless this toy's
/// display is known to be steady. Where colours are close, a turn from red to yellow is no moving
/// on, and no corner may be left in doubt.
fn is_red_all_round(look: &Look) -> bool {
    let all = |holds: fn(&Sighting) -> bool| look.corners.iter().all(holds);
    let have_left = |colours: &[Colour]| {
        let may_be = |it: &&Sighting| {
            colours.iter().any(|&colour| it.possible().contains(Light::Steady(colour)))
        };
        look.corners.iter().filter(|it| !may_be(it)).count() >= 2
    };
    // All of a corner's LEDs together can be so unlike each of them that no reading is of use.
    let is_unread = |it: &Sighting| it.costs == [0; 7];
    let was_all = look.corners.iter().all(|it| it.was_all || (is_unread(it) && look.is_a_show()));
    let is_display = if have_left(&[Colour::Red]) {
        // Where colours are close, all LEDs together can fit red and yellow alike, but show only one.
        let is_all_lit = was_all && all(|it| it.light() != Some(Light::Steady(Colour::Red)));
        is_all_lit || look.has_distinct_colours || have_left(&[Colour::Red, Colour::Yellow])
    } else {
        let is_steady = all(|it| it.possible().iter().all(|it| matches!(it, Light::Steady(_))));
        is_steady && look.may_win_steadily && (look.has_distinct_colours || look.is_settled())
    };
    look.has_learnt_colours && (all(|it| it.was_red) || was_all) && is_display
}

/// The toy lit up in a way that it did not before the move, and then went dark for good. So does
/// one that falls asleep, so in guessed colours every corner must have done more than go out.
fn has_ended(look: &Look, before: &[State]) -> bool {
    let new_readings = |state: &State| -> u8 {
        let corners = look.corners.iter().zip(state.lights());
        corners.filter_map(|(it, light)| Some(it.lit_otherwise[light.colour()?.index()])).sum()
    };
    look.corners.iter().all(|it| it.is_out && (look.has_learnt_colours || it.changes >= 2))
        && !before.is_empty()
        && before.iter().all(|state| new_readings(state) >= 3)
}

/// Whether at most so many moves lead to a state that fits, without a win on the way.
fn reaches(state: State, look: &Look, moves: u32) -> bool {
    // A corner that fits nothing may only have been disturbed, so it rules no state out.
    let fits = |(it, light): (&Sighting, Light)| match it.possible() {
        possible if it.is_out => light == Light::Off || possible.contains(light),
        possible => possible.is_empty() || possible.contains(light) || may_have_paused(it, light),
    };
    !state.is_solved()
        && (look.corners.iter().zip(state.lights()).all(fits)
            || (moves > 0
                && state.up().others().any(|to| reaches(state.tilt(to), look, moves - 1))))
}

/// Some toys go dark for a moment after each move, so a slip can make a steady light seem to flash once.
fn may_have_paused(sighting: &Sighting, light: Light) -> bool {
    let Light::Steady(colour) = light else { return false };
    sighting.changes <= 2 && sighting.possible().contains(Light::Flashing(colour))
}
