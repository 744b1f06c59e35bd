//! Samples of the campaigns, and the pilot's ways out of trouble, judged by the bench's truth.

use std::cell::RefCell;
use std::rc::Rc;

use lumirig_host::person::{Answer, Nobody, Person, Request};
use lumirig_host::pilot::{self, Goal, Plan, Style};
use lumirig_host::{Event, RigError, Stamp};
use lumirig_kinematics::RigConfig;
use lumirig_protocol::{Command, Restart, TestPortMessage};
use lumirig_sim::campaign::Mix;
use lumirig_sim::{SimulatedPerson, Simulation, VirtualWire};
use lumirig_solver::luminations::{Corner, Level};

use crate::bench_support::{assert_flawless, play, play_observed, time_of_move, trial, with_rig};

fn plan(goal: Goal) -> Plan {
    Plan { goal, opening: None }
}

#[test]
fn clean_games_are_flawless_and_near_their_rest_to_rest_time() {
    let (mut rig_seconds, mut floor_seconds, mut estimate_seconds) = (0.0, 0.0, 0.0);
    for seed in 0..150 {
        let judged = play(&Mix::Clean.trial(seed));
        assert_flawless(&judged);
        for judged in judged.games {
            rig_seconds += judged.game.rig_seconds;
            estimate_seconds += judged.game.floor_seconds;
            floor_seconds += judged.floor.rest_to_rest_seconds;
        }
    }
    assert!(
        (0.7..=1.25).contains(&(rig_seconds / floor_seconds)),
        "{rig_seconds} for {floor_seconds}"
    );
    assert!((estimate_seconds / floor_seconds - 1.0).abs() < 0.01);
}

#[test]
fn a_noisy_line_costs_no_move() {
    (0..50).for_each(|seed| assert_flawless(&play(&Mix::Noisy.trial(seed))));
}

#[test]
fn a_switch_is_timed_safely_despite_a_saturated_sensor_inertia_and_lost_samples() {
    let trials = [(Mix::Clean, 8_200_785), (Mix::Clean, 8_208_457), (Mix::Noisy, 8_202_572)];
    trials.into_iter().for_each(|(mix, seed)| assert_flawless(&play(&mix.trial(seed))));
}

#[test]
fn lost_samples_are_no_reason_to_guess_whether_a_light_flashes() {
    assert_flawless(&play(&Mix::Noisy.trial(8_202_447)));
}

#[test]
fn mixed_faults_are_survived_or_named() {
    // The last two have a lamp that goes off while the toy is learnt, and one that drowns it.
    for seed in (0..200).chain([7_005_977, 7_000_452]) {
        let trial = Mix::Faulty.trial(seed);
        if let Some(complaint) = play(&trial).complaint() {
            assert!(
                trial.excuses.iter().any(|cause| complaint.contains(cause)),
                "seed {seed}: {complaint}"
            );
        }
    }
}

#[test]
fn no_move_starts_on_samples_or_a_request_that_a_stall_has_held_back_while_a_hand_came() {
    for seed in [3_015_176, 5_004_498, 10_118_874] {
        assert_eq!(play(&Mix::Faulty.trial(seed)).audit.early_restarts, 0, "seed {seed}");
    }
}

#[test]
fn leaks_dark_pauses_and_too_quick_a_flash_make_no_false_win() {
    for seed in [11_033, 11_263, 3_000_235, 4_000_667, 8_000_622, 8_100_876, 8_102_635, 10_201_377]
    {
        assert_eq!(play(&Mix::Beyond.trial(seed)).breach(), None, "seed {seed}");
    }
}

#[test]
fn a_display_that_goes_unrecognised_or_colours_that_are_close_make_no_false_win() {
    // A tilt after an unseen win deals a game; a display passes for a game; red and yellow pass for a display.
    for (mix, seed) in
        [(Mix::Wild, 10_103_754), (Mix::Beyond, 10_101_116), (Mix::Beyond, 10_101_753)]
    {
        assert_eq!(play(&mix.trial(seed)).breach(), None, "seed {seed}");
    }
}

#[test]
fn a_hand_that_works_the_home_switch_is_not_taken_for_a_reversed_motor() {
    assert_eq!(play(&Mix::Faulty.trial(10_100_649)).complaint(), None);
}

#[test]
fn a_win_that_a_bouncing_switch_deals_away_at_once_is_not_claimed() {
    for seed in [2_009_476, 4_002_139, 5_000_194] {
        assert_eq!(play(&Mix::Faulty.trial(seed)).breach(), None, "seed {seed}");
    }
}

#[test]
fn no_win_is_claimed_that_a_hand_or_a_switch_has_undone() {
    for seed in 0..2 {
        let moves = play(&trial(seed, &[])).games.iter().map(|it| it.game.moves.len()).sum();
        let last_move_s = time_of_move(&trial(seed, &[]), moves);
        for tenths in (0..30).step_by(3) {
            let at = last_move_s + f64::from(tenths) / 10.0;
            // `play` fails on a false win.
            play(&trial(seed, &[&format!("stall@{at}+0.9"), &format!("hand@{}", at + 0.2)]));
            play(&trial(seed, &[&format!("bouncing-switch@{at}+1")]));
            play(&trial(seed, &[&format!("sticking-switch@{}", at - 1.0)]));
        }
    }
}

#[test]
fn toys_of_other_designs_are_learnt_and_won() {
    let lost = (0..16).filter(|&seed| play(&Mix::Wild.trial(seed)).complaint().is_some());
    assert_eq!(Vec::from_iter(lost), [0; 0]);
}

#[test]
fn a_display_that_went_unrecognised_is_not_taken_for_the_next_moves_win() {
    // One toy's steady red could be yellow, and the other flashes all its LEDs, which looks yellow.
    for seed in [7577, 7961] {
        play(&Mix::Wild.trial(seed));
    }
}

#[test]
fn dark_pauses_after_a_rattle_and_an_led_that_leaks_drown_are_no_display() {
    for seed in [8_000_570, 8_102_845] {
        assert_eq!(play(&Mix::Wild.trial(seed)).breach(), None, "seed {seed}");
    }
}

#[test]
fn a_display_of_all_leds_is_known_though_corners_look_yellow_or_cannot_be_read() {
    for seed in [8_001_288, 8_106_419] {
        assert_eq!(play(&Mix::Wild.trial(seed)).complaint(), None, "seed {seed}");
    }
}

#[test]
fn a_toy_that_loses_game_after_game_is_given_up() {
    // In the second, the motors shake the rig so hard that learning the toy is broken off again and again.
    // In the third, the toy falls asleep before each look is done.
    for seed in [9_000_148, 10_001_586, 10_101_816] {
        let judged = play(&Mix::Beyond.trial(seed));
        assert!(!judged.run.solved && judged.seconds < 5400.0, "seed {seed}: {}", judged.seconds);
    }
}

#[test]
fn toys_beyond_the_expected_ranges_give_no_false_win() {
    for seed in 0..6 {
        play(&Mix::Beyond.trial(seed));
    }
}

#[test]
fn a_hand_that_errs_still_wins() {
    (0..20).for_each(|seed| assert_eq!(play(&Mix::ByHand.trial(seed)).complaint(), None));
}

#[test]
fn the_judge_notices_a_false_claim_and_an_unplanned_move() {
    let mut judged = play(&trial(0, &[]));
    judged.games[0].truth.pop();
    assert_eq!(judged.breach(), Some("a false win"));
    assert!(!judged.games[0].counted_only_planned_moves());
}

#[test]
fn the_same_seed_gives_the_same_run() {
    let events = || {
        let mut events = Vec::new();
        play_observed(&Mix::Faulty.trial(11), &mut |stamp: Stamp, event: &Event| {
            events.push((stamp, event.clone()))
        });
        events
    };
    assert!(events() == events());
}

#[test]
fn each_disturbance_in_mid_game_is_noticed_and_the_game_goes_on() {
    for seed in [2, 3] {
        let at = time_of_move(&trial(seed, &[]), 3) + 0.4;
        // A short slip can cancel itself, where the axis turns back in the middle of it.
        for fault in
            ["reboot@T", "hand@T", "unplug@T+2", "missed-steps=90@T", "sticking-switch@T+1.5"]
        {
            let judged = play(&trial(seed, &[&fault.replace('T', &at.to_string())]));
            assert_eq!(judged.complaint(), None, "{fault}");
            assert!(judged.games[0].game.surprises > 0, "{fault}");
        }
    }
}

#[test]
fn a_game_of_unknown_level_and_history_is_taken_over() {
    for seed in 0..25 {
        with_rig(&Simulation::new(seed), RigConfig::default(), |session, bench| {
            let level = (seed % 5) as u8 + 1;
            session.attach().unwrap();
            session.toy().restart(Corner::THREE).unwrap();
            let place = TestPortMessage::Place {
                level,
                up: 3,
                steps: [2, 4, 1, (seed / 5) as u8],
                history: [1, 2],
            };
            session.link().command(Command::TestPort(place)).unwrap();
            session.link().command(Command::Restart(Restart::Firmware)).unwrap();

            let run = pilot::play(session, plan(Goal::TakeOver), Style::Flowing);
            assert!(run.solved, "seed {seed}: {run:?}");
            let truth = bench.target().take_truth();
            assert!(truth.iter().all(|counted| counted.level == level && !counted.scrambled));
            assert!(truth.last().unwrap().won());
            assert_eq!(run.games[0].level, Some(level));
        });
    }
}

#[test]
fn taking_over_a_won_toy_starts_a_new_game() {
    for seed in 0..8 {
        with_rig(&Simulation::new(seed), RigConfig::default(), |session, bench| {
            assert!(pilot::play(session, plan(Goal::Level(Level::TWO)), Style::Flowing).solved);
            bench.target().take_truth();
            assert!(pilot::play(session, plan(Goal::TakeOver), Style::Flowing).solved);
            let truth = bench.target().take_truth();
            assert!(truth[0].scrambled && truth.last().unwrap().won());
        });
    }
}

/// Notes what is asked of a simulated person.
struct Helper(SimulatedPerson<VirtualWire>, Rc<RefCell<Vec<Request>>>);

impl Person for Helper {
    fn ask(&mut self, request: &Request) {
        self.1.borrow_mut().push(*request);
        self.0.ask(request);
    }

    fn answer(&mut self) -> Option<Answer> {
        self.0.answer()
    }
}

#[test]
fn without_a_power_switch_a_person_is_asked_at_each_level() {
    let (mut simulation, mut config) = (Simulation::new(5), RigConfig::default());
    (simulation.setup.power_switch, config.toy.power_switch) = (false, false);
    with_rig(&simulation, config, |session, bench| {
        let asked = Rc::new(RefCell::new(Vec::new()));
        session.set_person(Helper(SimulatedPerson::new(bench.clone(), 5), Rc::clone(&asked)));
        assert!(pilot::play(session, plan(Goal::All), Style::Flowing).solved);
        assert_eq!(asked.take(), [1, 2, 3, 4].map(|up| Request::SwitchToy { up, off_seconds: 1 }));
        let truth = bench.target().take_truth();
        assert!(
            truth.iter().filter(|counted| counted.won()).map(|counted| counted.level).eq(1..=5)
        );
        session.set_person(Nobody);
        let unattended = pilot::play(session, plan(Goal::All), Style::Flowing);
        assert_eq!(unattended.fault, Some(RigError::NobodyThere));
    });
}

#[test]
fn a_slower_stage_is_given_its_time() {
    let mut config = RigConfig::default();
    (config.stage.max_speed_deg_s, config.stage.max_acceleration_deg_s2) = (90.0, 200.0);
    for seed in 0..6 {
        with_rig(&Simulation::new(seed), config.clone(), |session, bench| {
            let run = pilot::play(session, plan(Goal::Level(Level::FOUR)), Style::Flowing);
            assert!(run.solved && run.games[0].surprises == 0, "seed {seed}: {run:?}");
            assert!(bench.target().bench().unwrap().world().audit().peak_speed_deg_s < 91.0);
        });
    }
}
