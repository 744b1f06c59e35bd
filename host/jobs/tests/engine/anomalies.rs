//! What `trace verify` finds, and what it must not.

use lumirig_jobs::follow::AnomalyKind::{self, BrokenRule, Gap, Reset, SensorFailed, ToyDark};
use lumirig_jobs::kinds::Calibrate;
use lumirig_jobs::{Ending, verify};
use lumirig_sim::TrueMove;
use lumirig_solver::luminations::{Corner, Exact, Level, State};
use lumirig_trace::{Filter, slice};
use rayon::prelude::*;

use crate::support::{Memory, Rig, read, record, seeds, solve};

/// A person makes a move this often.
const PACE_S: f64 = 3.0;
/// Each fault with its length, and what it must be called.
const FAULTS: [(&str, f64, AnomalyKind); 10] = [
    ("sticking-switch", 4.0, BrokenRule),
    ("dead-sensor=2", 3.0, SensorFailed),
    ("no-battery", 8.0, ToyDark),
    ("reboot", 0.0, Reset),
    ("drop-bytes=1", 0.7, Gap),
    ("sticking-switch", 4.0, BrokenRule),
    ("stuck-bus", 1.5, SensorFailed),
    ("unplug", 2.0, Reset),
    ("saturated-sensor=3", 2.0, SensorFailed),
    ("no-accelerometer", 2.0, SensorFailed),
];

/// A recording of play by hand, with faults at these times, and the moves that the toy counted.
fn recording(seed: u64, seconds: f64, faults: &[String]) -> (Vec<u8>, Vec<TrueMove>) {
    let hands =
        (1..(seconds / PACE_S) as u32).map(|number| format!("hand@{}", f64::from(number) * PACE_S));
    let faults: Vec<_> = hands.chain(faults.iter().cloned()).collect();
    let mut rig = Rig::new(seed, &Vec::from_iter(faults.iter().map(String::as_str)));
    (rig.run(record(seconds)).1, rig.truth())
}

/// The first move by which a switch that sticks at `stuck_s` makes the lights wrong, if one soon
/// does: at level 3 a move can change none. `counted` are the toy's moves, and `made` the hand's.
fn first_wrong_move_s(counted: &[TrueMove], made: &[TrueMove], stuck_s: f64) -> Option<f64> {
    let seconds = |it: &TrueMove| it.time_us as f64 / 1e6;
    let state_at = |time_s: f64| {
        let corner = |it: &TrueMove| Corner::new(it.up).unwrap();
        let [.., older, old, last] = &counted[..counted.partition_point(|it| seconds(it) < time_s)]
        else {
            panic!("too few moves before {time_s}")
        };
        let exact = Exact { up: corner(last), steps: last.steps };
        State::new(Level::new(last.level).unwrap(), exact, &[older, old].map(corner)).unwrap()
    };
    let mut due = state_at(stuck_s);
    let wrong = made.iter().filter(|it| seconds(it) > stuck_s).take(5).find(|it| {
        due = due.tilt(Corner::new(it.up).unwrap());
        due.lights() != state_at(seconds(it) + 1.0).lights()
    });
    wrong.map(seconds)
}

/// `LUMIRIG_MINUTES` makes the recordings longer.
fn seconds() -> f64 {
    60.0 * std::env::var("LUMIRIG_MINUTES").map_or(7.0, |text| text.parse().unwrap())
}

#[test]
fn each_of_ten_faults_is_found_within_five_seconds_and_again_in_a_slice() {
    // The others have a move while the accelerometer is out, room light that hides a corner, a
    // sensor that is blinded, and a cradle that lies askew at power-on.
    seeds(1).into_par_iter().chain([5_000_022, 5_000_143, 8_000_018, 8_000_176]).for_each(|seed| {
        // Each begins just before a move, which is when a switch that sticks first shows.
        let begins_s = |index: usize| {
            ((index as f64 + 0.5) * seconds() / 10.0 / PACE_S).round() * PACE_S - 0.2
        };
        let written = |(index, (fault, length_s, _)): (usize, &(&str, f64, _))| match length_s {
            0.0 => format!("{fault}@{}", begins_s(index)),
            _ => format!("{fault}@{}+{length_s}", begins_s(index)),
        };
        let mut faults = Vec::from_iter(FAULTS.iter().enumerate().map(written));
        let (bytes, counted) = recording(seed, seconds(), &faults);
        faults.retain(|it| !it.starts_with("sticking"));
        let (_, made) = recording(seed, seconds(), &faults);
        let found = verify(&mut read(&bytes)).anomalies;
        assert!(found.is_sorted_by(|a, b| a.seconds <= b.seconds));
        for (index, (fault, _, kind)) in FAULTS.into_iter().enumerate() {
            let shows_s = match kind {
                BrokenRule => first_wrong_move_s(&counted, &made, begins_s(index)),
                _ => Some(begins_s(index)),
            };
            let Some(shows_s) = shows_s else { continue };
            let shows = |found: &[lumirig_jobs::follow::Anomaly]| {
                // A switch that sticks while all lights are off leaves the toy dark.
                let fits = |seen| seen == kind || (kind, seen) == (BrokenRule, ToyDark);
                found.iter().any(|it| {
                    fits(it.kind) && (begins_s(index) - 0.2..shows_s + 5.0).contains(&it.seconds)
                })
            };
            assert!(shows(&found), "seed {seed}: no {fault} at {}: {found:#?}", begins_s(index));
            let ([from_us, to_us], part) = (
                [begins_s(index) - 20.0, shows_s + 10.0].map(|at_s| (at_s * 1e6) as u64),
                Memory::default(),
            );
            slice(
                Box::new(part.clone()),
                &mut read(&bytes),
                &Filter { from_us, to_us, ..Filter::default() },
            )
            .unwrap();
            assert!(
                shows(&verify(&mut read(&part.bytes())).anomalies),
                "seed {seed}: no {fault} in its slice"
            );
        }
        let is_unexplained = |seconds: f64| {
            (0..10).all(|index| !(begins_s(index) - 0.2..begins_s(index) + 15.0).contains(&seconds))
        };
        assert!(!found.iter().any(|it| is_unexplained(it.seconds)), "seed {seed}: {found:#?}");
    });
}

#[test]
fn nothing_is_found_in_a_sound_recording() {
    // In the last, a hand wins the first game in passing.
    seeds(3).into_par_iter().chain([8_001_037]).for_each(|seed| {
        let verified = verify(&mut read(&recording(seed, seconds(), &[]).0));
        assert_eq!(verified.anomalies, [], "seed {seed}");
        assert!(
            verified.moves_checked as f64 > 0.8 * seconds() / PACE_S,
            "seed {seed}: {verified:?}"
        );
    });
}

#[test]
fn a_calibration_does_not_keep_the_moves_from_being_checked() {
    let mut rig = Rig::new(7, &[]);
    assert_eq!(rig.run(Calibrate::default()).0.ending, Ending::Yes);
    let mut played = Rig::new(7, &["hand@2", "hand@5", "hand@8", "hand@11"]);
    played.0.build = rig.0.build;
    assert!(played.0.build.config.calibration.is_learnt());
    let verified = verify(&mut read(&played.run(record(14.0)).1));
    assert_eq!((verified.moves_checked, verified.breach), (3, None));
}

#[test]
fn a_sticking_switch_is_caught_at_the_move_that_it_missed() {
    let mut rig = Rig::new(3, &["sticking-switch@8+1.5"]);
    let breach = verify(&mut read(&rig.run(solve(4)).1)).breach.unwrap();
    // With the opening tilt, the moves counted before the fault number the first that was not.
    let missed = rig.truth().iter().filter(|counted| counted.time_us < 8_400_000).count() as u64;
    assert_eq!((breach.game, breach.number), (Some(1), missed), "{breach}");
}

#[test]
fn a_host_that_is_not_heard_for_a_while_neither_misses_its_win_nor_blames_the_toy() {
    (0..40).into_par_iter().for_each(|step| {
        let fault = format!("deaf@{}+2", 6.0 + 0.2 * f64::from(step));
        let mut rig = Rig::new(344, &[&fault]);
        let (outcome, bytes) = rig.run(solve(3));
        assert_eq!(outcome.ending, Ending::Yes, "{fault}");
        assert_eq!(rig.truth().iter().filter(|counted| counted.won()).count(), 1, "{fault}");
        assert_eq!(verify(&mut read(&bytes)).breach, None, "{fault}");
    });
}
