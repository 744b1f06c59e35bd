//! The tracker, on looks that are written by hand.

use lumirig_solver::luminations::{Corner, Level, State};

use super::Tracker;
use crate::{Look, Sighting};

/// As a rig sees it that has not learnt the toy's colours.
fn guessed(seen: &str) -> Look {
    let look = Look::reported(seen.parse().unwrap());
    Look { has_learnt_colours: false, may_win_steadily: false, ..look }
}

fn with(mut look: Look, change: impl Fn(&mut Sighting)) -> Look {
    look.corners.iter_mut().for_each(change);
    look
}

/// Level 1, just after the move that should win.
fn at_the_last_move() -> Tracker {
    let mut tracker = Tracker::in_play(Corner::TWO, Some(Level::ONE), None);
    assert!(tracker.see(&guessed("2rrrG")));
    tracker.tilt(Corner::FOUR);
    tracker
}

fn wins(look: Look) -> bool {
    let mut tracker = at_the_last_move();
    tracker.see(&look);
    tracker.is_won()
}

#[test]
fn red_all_round_is_no_deal_and_no_win_without_a_move() {
    let mut tracker = Tracker::switched_on(Corner::ONE);
    tracker.tilt(Corner::TWO);
    assert!(!tracker.see(&Look::reported("2rrrr".parse().unwrap())) && !tracker.is_won());
}

#[test]
fn steady_red_wins_only_in_colours_that_were_learnt() {
    let learnt = Look::reported("4rrrr".parse().unwrap());
    assert!(wins(learnt));
    assert!(!wins(guessed("4rrrr")));
    assert!(!wins(Look { may_win_steadily: false, ..learnt }));
}

#[test]
fn a_display_wins_and_a_missed_move_does_not() {
    assert!(wins(with(guessed("4RRRR"), |it| it.changes = 3)));
    assert!(!wins(with(guessed("4RRRR"), |it| it.changes = 2)), "it may be one dark pause");
    assert!(!wins(guessed("4rrrG")));
}

#[test]
fn darkness_wins_only_after_a_show() {
    assert!(!wins(with(guessed("4xxxx"), |it| it.is_out = true)));
    let ended = |changes| {
        with(guessed("4xxxx"), |it| {
            (it.is_out, it.lit_otherwise, it.changes) = (true, [1; 3], changes)
        })
    };
    assert!(wins(ended(2)));
    // Lights that only went out are those of a toy that fell asleep.
    assert!(!wins(ended(1)));
}

#[test]
fn a_display_that_was_not_predicted_is_no_win() {
    let mut tracker = Tracker::in_play(Corner::TWO, Some(Level::ONE), None);
    assert!(tracker.see(&guessed("2rygG")));
    tracker.tilt(Corner::FOUR);
    assert!(!tracker.see(&with(guessed("4RRRR"), |it| it.changes = 3)) && !tracker.is_won());
}

#[test]
fn a_corner_that_was_up_briefly_may_not_have_counted() {
    let state = State::new(Level::ONE, "1:2031".parse().unwrap(), &[]).unwrap();
    let mut tracker = Tracker::among(Corner::ONE, [state], &[]);
    tracker.tilt(Corner::THREE);
    let unchanged = guessed("3yrxG");
    assert!(!tracker.clone().watch(&unchanged));
    assert!(tracker.watch(&Look { is_counted: false, ..unchanged }));
    assert_eq!(tracker.state(), Some(state));
}

#[test]
fn one_move_settles_the_twins_of_level_5() {
    let history = [Corner::ONE, Corner::TWO];
    let mut tracker = Tracker::in_play(Corner::THREE, Some(Level::FIVE), Some(&history));
    assert!(tracker.see(&guessed("3rygg")));
    assert_eq!(tracker.belief().states().len(), 4);
    tracker.tilt(Corner::FOUR);
    assert!(tracker.see(&guessed("4GgYR")));
    assert_eq!(tracker.state().unwrap().exact().to_string(), "4:8215");
}
