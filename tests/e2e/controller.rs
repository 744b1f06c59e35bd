//! The controller's logic guards itself, judged at its pins.

use lumirig_host::RigError;
use lumirig_host::session::Session;
use lumirig_kinematics::RigConfig;
use lumirig_protocol::{
    Axis, Command, HaltCause, Position, Refusal, Reply, Restart, StageSettings, StageStatus,
};
use lumirig_sim::{Simulation, VirtualWire};
use lumirig_solver::luminations::Corner;

use crate::bench_support::{leave_alone, with_rig};

fn homed<T>(seed: u64, test: impl FnOnce(&mut Session, &VirtualWire) -> T) -> T {
    with_rig(&Simulation::new(seed), RigConfig::default(), |session, bench| {
        session.attach().unwrap();
        session.stage().home().unwrap();
        test(session, bench)
    })
}

fn go(tilt: i32, spin: i32) -> Command {
    Command::Move { target: Position { tilt, spin }, speed_percent: 100 }
}

fn refusal(session: &mut Session, command: Command) -> Option<Refusal> {
    session.link().request(command).unwrap().err()
}

fn status(session: &mut Session) -> StageStatus {
    match session.link().command(Command::Status).unwrap() {
        Reply::Status { stage, .. } => stage,
        other => panic!("{other:?}"),
    }
}

fn angles_deg(bench: &VirtualWire) -> [f64; 2] {
    bench.target().bench().unwrap().world().angles_deg()
}

fn is_holding(bench: &VirtualWire) -> bool {
    bench.target().bench().unwrap().world().is_energised()
}

/// Starts a spin of many turns, and returns at full speed.
fn spin_up(session: &mut Session) {
    session.link().command(go(0, 100_000)).unwrap();
    session.link().idle(500_000).unwrap();
}

#[test]
fn homing_finds_zero_from_anywhere() {
    for seed in 0..20 {
        homed(seed, |session, bench| {
            session.stage().raise(Corner::THREE).unwrap();
            let [tilt, spin] = angles_deg(bench);
            assert!(
                (tilt - 109.47).abs() < 1.3 && (spin.rem_euclid(360.0) - 120.0).abs() < 1.3,
                "{seed}"
            );
        });
    }
}

#[test]
fn nothing_moves_before_the_position_is_known() {
    with_rig(&Simulation::new(3), RigConfig::default(), |session, bench| {
        session.attach().unwrap();
        assert_eq!(refusal(session, go(0, 0)), Some(Refusal::NotLocated));
        assert_eq!(refusal(session, Command::Home(Axis::Tilt)), Some(Refusal::NotLocated));
        assert!(!is_holding(bench));
    });
}

#[test]
fn limits_are_enforced() {
    homed(3, |session, _| {
        assert_eq!(refusal(session, go(1112, 0)), Some(Refusal::BeyondTravel));
        assert_eq!(refusal(session, go(-134, 0)), Some(Refusal::BeyondTravel));
        assert_eq!(refusal(session, go(0, i32::MAX)), Some(Refusal::BeyondTravel));
        let mut too_fast = StageSettings::REFERENCE;
        too_fast.spin.max_speed = 16_001;
        assert_eq!(refusal(session, Command::Configure(too_fast)), Some(Refusal::BadArgument));
        let refusals: Vec<_> =
            (1..=10).map(|turns| refusal(session, go(0, 3200 * (turns + 2)))).collect();
        assert_eq!(refusals[8..], [None, Some(Refusal::QueueFull)]);
    });
}

#[test]
fn a_silent_host_gets_a_controlled_stop_after_a_second() {
    homed(3, |session, bench| {
        spin_up(session);
        session.link().command(Command::Ping).unwrap();
        let before = angles_deg(bench)[1];
        leave_alone(bench, 3_000_000);
        // A second at 360°/s, and 45° to brake.
        assert!((angles_deg(bench)[1] - before - 405.0).abs() < 3.0);
        assert!(bench.target().bench().unwrap().world().audit().within_limits());
        assert!(is_holding(bench));
        assert_eq!(status(session).halt, Some(HaltCause::HostSilent));
    });
}

#[test]
fn a_move_that_ends_a_silence_is_refused_until_the_host_resumes() {
    homed(3, |session, bench| {
        leave_alone(bench, 1_100_000);
        assert_eq!(refusal(session, go(100, 100)), Some(Refusal::Halted));
        assert_eq!(status(session).halt, Some(HaltCause::HostSilent));
        session.link().command(Command::Resume).unwrap();
        // A host that has had an answer since the silence knows what it asks for.
        leave_alone(bench, 1_100_000);
        assert_eq!(status(session).halt, None);
        assert_eq!(refusal(session, go(100, 100)), None);
    });
}

#[test]
fn an_emergency_stop_is_at_once_and_holds_until_resumed() {
    homed(3, |session, bench| {
        spin_up(session);
        session.link().emergency_stop().unwrap();
        let steps = || bench.target().bench().unwrap().world().audit().steps;
        let stopped_at = steps();
        session.link().idle(500_000).unwrap();
        assert_eq!(steps(), stopped_at);
        assert!(is_holding(bench));
        assert_eq!(refusal(session, go(0, 0)), Some(Refusal::Halted));
        assert_eq!(refusal(session, Command::Resume), None);
        assert_eq!(refusal(session, go(0, 0)), Some(Refusal::NotLocated));
    });
}

#[test]
fn the_stop_button_cannot_be_overridden() {
    homed(3, |session, bench| {
        spin_up(session);
        bench.target().inject("stop-button".parse().unwrap());
        session.link().idle(10_000).unwrap();
        assert_eq!(status(session).pending, 0);
        assert_eq!(refusal(session, Command::Resume), Some(Refusal::Halted));
    });
}

#[test]
fn the_home_switch_stops_a_tilt_that_has_lost_count() {
    homed(3, |session, bench| {
        session.link().command(Command::SetPosition(Position { tilt: 200, spin: 0 })).unwrap();
        session.link().command(go(-100, 0)).unwrap();
        session.link().idle(1_000_000).unwrap();
        assert_eq!(status(session).halt, Some(HaltCause::TiltLimit));
        assert!(angles_deg(bench)[0] > -7.0);
    });
}

/// Tilts to corner 2's count, from one that is so much too low, and then says nothing more.
fn tilt_unattended(seed: u64, from: Corner, lost_steps: i32, spin_first: i32) -> StageStatus {
    homed(seed, |session, bench| {
        session.stage().raise(from).unwrap();
        let tilt = status(session).position.tilt - lost_steps;
        session.link().command(Command::SetPosition(Position { tilt, spin: 0 })).unwrap();
        if spin_first > 0 {
            session.link().command(go(tilt, spin_first)).unwrap();
        }
        session.link().command(go(973, spin_first)).unwrap();
        leave_alone(bench, 2_000_000);
        let audit = bench.target().bench().unwrap().world().audit();
        assert!(audit.within_limits(), "seed {seed}, {from}, {lost_steps} lost: {audit:?}");
        status(session)
    })
}

#[test]
fn the_accelerometer_stops_a_tilt_that_has_lost_count_short_of_the_upper_hard_stop() {
    for seed in 0..12 {
        for (from, lost_deg) in [(Corner::ONE, 30), (Corner::ONE, 60), (Corner::TWO, 40)] {
            let stage = tilt_unattended(seed, from, lost_deg * 3200 / 360, 0);
            assert_eq!((stage.halt, stage.located), (Some(HaltCause::TiltLimit), false));
        }
        assert_eq!(tilt_unattended(seed, Corner::ONE, 0, 0).halt, None);
    }
}

#[test]
fn a_slip_while_the_host_is_silent_neither_meets_the_stop_nor_ends_too_steeply() {
    for (seed, slip_deg) in (0..8).flat_map(|seed| (20..36).step_by(2).map(move |it| (seed, it))) {
        homed(seed, |session, bench| {
            session.stage().raise(Corner::TWO).unwrap();
            bench.target().inject(format!("missed-steps={slip_deg}").parse().unwrap());
            for tilt in [0, 973] {
                session.link().command(go(tilt, 0)).unwrap();
            }
            leave_alone(bench, 2_500_000);
            let audit = bench.target().bench().unwrap().world().audit();
            assert!(audit.within_limits(), "seed {seed}, {slip_deg}°: {audit:?}");
            assert_eq!((audit.steps_against_stop, audit.abrupt_stops), (0, 0), "{slip_deg}°");
        });
    }
}

#[test]
fn the_tilt_is_still_guarded_while_it_brakes_for_a_silent_host() {
    // The spin holds the tilt back for 0.9 s.
    let stage = tilt_unattended(3, Corner::TWO, 800, 2100);
    assert_eq!(stage.halt, Some(HaltCause::TiltLimit));
}

#[test]
fn the_whole_travel_is_open_to_a_true_count() {
    for seed in 0..12 {
        homed(seed, |session, _| {
            session.link().command(go(1111, 1600)).unwrap();
            session.link().idle(1_000_000).unwrap();
            let stage = status(session);
            assert_eq!((stage.position.tilt, stage.halt), (1111, None), "{seed}");
        });
    }
}

#[test]
fn a_dead_home_switch_ends_the_search_within_the_travel() {
    for (axis, name) in [(Axis::Tilt, "tilt"), (Axis::Spin, "spin")] {
        with_rig(&Simulation::new(3), RigConfig::default(), |session, bench| {
            bench.target().inject(format!("dead-home-switch={name}").parse().unwrap());
            session.attach().unwrap();
            assert_eq!(
                session.persist(|session| session.stage().home()),
                Err(RigError::KeepsFailing(Box::new(RigError::Halted(HaltCause::HomeNotFound(
                    axis
                )))))
            );
            assert!(bench.target().bench().unwrap().world().audit().within_limits());
        });
    }
}

#[test]
fn a_gentle_stage_homes_within_its_travel_though_its_count_is_off() {
    let config = RigConfig::from_toml("stage.max_acceleration_deg_s2 = 150").unwrap();
    let mut simulation = Simulation::new(3);
    simulation.setup.unknowns.start_deg[0] = 90.0;
    with_rig(&simulation, config, |session, bench| {
        session.attach().unwrap();
        // 8° too high, as a position from the accelerometer can be.
        session.link().command(Command::SetPosition(Position { tilt: 871, spin: 0 })).unwrap();
        session.link().command(Command::Home(Axis::Tilt)).unwrap();
        session.link().idle(4_000_000).unwrap();
        let stage = status(session);
        assert_eq!((stage.homed[0], stage.pending), (true, 0));
        assert!(stage.position.tilt >= StageSettings::REFERENCE.tilt_min, "{stage:?}");
        assert!(bench.target().bench().unwrap().world().audit().within_limits());
    });
}

#[test]
fn nothing_starts_to_move_once_a_restart_is_on_its_way() {
    homed(3, |session, _| {
        session.link().command(Command::Restart(Restart::Firmware)).unwrap();
        assert_eq!(refusal(session, go(0, 100)), Some(Refusal::Busy));
    });
}

#[test]
fn a_colour_sensor_that_browns_out_at_any_moment_is_set_up_again() {
    let counts_after = |faults: &[String]| {
        let mut simulation = Simulation::new(3);
        // A steady lamp, so that a short integration shows.
        simulation.setup.faults =
            faults.iter().chain([&"white-led=1".into()]).map(|f| f.parse().unwrap()).collect();
        with_rig(&simulation, RigConfig::default(), |session, _| {
            session.attach().unwrap();
            session.link().idle(500_000).unwrap();
            session.link().discard_backlog();
            let reading = session.link().next_sample().unwrap().colours[0].unwrap();
            lumirig_sight::counts_per_ms(&reading).sum()
        })
    };
    let sound = counts_after(&[]);
    for ms in (0..150).step_by(5) {
        let counts = counts_after(&[format!("dead-sensor=1@{}+0.005", f64::from(ms) / 1000.0)]);
        assert!((counts / sound - 1.0).abs() < 0.2, "at {ms} ms: {counts} of {sound}");
    }
}
