//! Faults that other people's rigs have met. docs/faults.md lists them, with where the rest are tested.

use lumirig_host::pilot::{self, Goal, Plan, Style};
use lumirig_host::session::Session;
use lumirig_host::{Event, RigError, Stamp};
use lumirig_kinematics::RigConfig;
use lumirig_protocol::{Command, TestPortMessage};
use lumirig_sim::{Medium, Simulation, VirtualWire};
use lumirig_solver::luminations::{Corner, Level};

use crate::bench_support::{
    assert_flawless, leave_alone, play, play_observed, time_of_move, trial, with_rig,
};

#[test]
fn a_board_that_is_deaf_for_three_seconds_is_waited_for() {
    assert_flawless(&play(&trial(1, &["deaf+3"])));
}

#[test]
fn boot_text_before_the_first_frame_is_skipped() {
    let mut noise = 0;
    let mut count = |_: Stamp, event: &Event| noise += u32::from(*event == Event::Noise);
    assert_flawless(&play_observed(&trial(1, &["boot-text"]), &mut count));
    assert_eq!(noise, 1);
}

#[test]
fn at_commands_move_nothing() {
    let bench = VirtualWire::new(&trial(1, &["modem-probe@0.1"]).simulation, Medium::Usb).unwrap();
    leave_alone(&bench, 2_000_000);
    assert_eq!(bench.target().bench().unwrap().world().audit().steps, 0);
    assert_flawless(&play(&trial(1, &["modem-probe", "modem-probe@6"])));
}

#[test]
fn a_stall_of_600_ms_at_any_moment_makes_no_move_twice() {
    let first_move = time_of_move(&trial(3, &[]), 1);
    for tenth in 0..20 {
        let at = first_move - 1.0 + f64::from(tenth) * 0.13;
        assert_flawless(&play(&trial(3, &[&format!("stall@{at}+0.6")])));
    }
}

#[test]
fn a_toy_that_was_turned_while_the_board_was_away_is_read_afresh() {
    let at = time_of_move(&trial(3, &[]), 4);
    let judged = play(&trial(3, &[&format!("unplug@{at}+3"), &format!("hand@{}", at + 1.0)]));
    assert_eq!(judged.complaint(), None);
    assert_eq!(judged.games.len(), 1);
    assert!(judged.games[0].game.surprises > 0);
}

#[test]
fn the_gain_adapts_to_a_bright_toy_and_a_dim_one() {
    for (lux, wanted) in [(3000.0, 4), (10.0, 60)] {
        let mut trial = trial(3, &[]);
        let unknowns = &mut trial.simulation.setup.unknowns;
        (unknowns.lux, unknowns.lamps) = ([[lux; 3]; 4], Vec::new());
        let mut gains = Vec::new();
        assert_flawless(&play_observed(&trial, &mut |_: Stamp, event: &Event| {
            if let Event::Sample(sample) = event {
                gains.extend(sample.colours.iter().flatten().map(|reading| reading.gain));
            }
        }));
        assert!(gains.iter().any(|&gain| if wanted < 60 {
            gain <= wanted
        } else {
            gain == wanted
        }));
    }
}

#[test]
fn flicker_is_not_taken_for_flashing_at_any_beat() {
    // Against a sample every 33 ms these beat at 0 to 15 Hz, the toy's own rates among them.
    for flicker_hz in (0..32).map(|step| 91.0 + f64::from(step)) {
        let mut simulation = Simulation::new(4);
        let unknowns = &mut simulation.setup.unknowns;
        let dimmest = unknowns.lux.as_flattened().iter().copied().fold(f64::MAX, f64::min);
        unknowns.lamps.truncate(1);
        // A lux of white counts about three times as much as one of green.
        (unknowns.lamps[0].lux, unknowns.lamps[0].flicker) = (0.08 * dimmest, 1.0);
        unknowns.flicker_hz = flicker_hz;
        with_rig(&simulation, RigConfig::default(), |session, _| {
            place(session, 1, [0, 2, 3, 4]);
            assert_eq!(session.lights().look().unwrap().to_string(), "1ryxg", "{flicker_hz} Hz");
        });
    }
}

#[test]
fn lights_that_the_level_never_shows_move_nothing() {
    with_rig(&Simulation::new(4), RigConfig::default(), |session, bench| {
        // Flashing red belongs to level 3, and the pilot is told that this is level 1.
        place(session, 3, [4, 0, 1, 0]);
        let steps = |bench: &VirtualWire| bench.target().bench().unwrap().world().audit().steps;
        let before = steps(bench);
        let plan = Plan { goal: Goal::Continue(Level::ONE), opening: None };
        let run = pilot::play(session, plan, Style::Flowing);
        let fault = run.fault.unwrap();
        assert!(
            matches!(&fault, RigError::WrongLevel { fits, .. } if fits.contains(&Level::THREE))
        );
        assert!(
            fault.to_string().starts_with("the lights do not fit level 1, but level"),
            "{fault}"
        );
        assert_eq!(steps(bench), before);
    });
}

fn place(session: &mut Session, level: u8, steps: [u8; 4]) {
    session.attach().unwrap();
    session.toy().restart(Corner::ONE).unwrap();
    let place = TestPortMessage::Place { level, up: 1, steps, history: [0; 2] };
    session.link().command(Command::TestPort(place)).unwrap();
    session.wait(50_000).unwrap();
    session.lights().look_afresh();
}

#[cfg(unix)]
mod on_a_pseudo_terminal {
    use std::sync::{Arc, Mutex};

    use lumirig_host::link::{Interrupt, Link, PortError, PortInfo, PortSpec, SerialWire, Wire};
    use lumirig_host::{RigError, Unobserved};
    use lumirig_protocol::Command;
    use lumirig_sim::{Server, Serving, Simulation};

    fn board(seed: u64) -> Server {
        Server::start(Simulation::new(seed), Serving::at_speed(1.0)).unwrap()
    }

    fn wire(path: &str) -> SerialWire {
        SerialWire::new(PortSpec::Path(path.into()), Interrupt::default()).unwrap()
    }

    #[test]
    fn unplugging_is_a_disconnect_and_no_busy_loop() {
        let server = board(1);
        let mut wire = wire(server.port());
        wire.open().unwrap();
        drop(server);
        assert!(matches!(wire.receive(60_000_000, &mut Vec::new()), Err(PortError::Gone(_))));
        let deadline_us = wire.now_us() + 20_000;
        wire.receive(deadline_us, &mut Vec::new()).unwrap();
        assert!(wire.now_us() >= deadline_us);
    }

    #[test]
    fn a_pseudo_terminal_that_has_ended_is_not_opened_for_whoever_gets_its_name() {
        let server = board(1);
        let mut wire = wire(server.port());
        wire.open().unwrap();
        drop(server);
        assert!(wire.receive(60_000_000, &mut Vec::new()).is_err());
        // The system gives out the lowest names that are free.
        let _strangers = [2, 3, 4].map(board);
        assert!(matches!(wire.open(), Err(PortError::Missing(_))));
    }

    #[test]
    fn a_board_is_found_again_under_another_name() {
        let listed = |server: &Server, serial: &str| PortInfo {
            path: server.port().into(),
            serial: Some(serial.into()),
            ..PortInfo::default()
        };
        let (first, stranger, returned) = (board(1), board(2), board(1));
        let ports = Arc::new(Mutex::new(vec![listed(&first, "ours")]));
        let listing = Arc::clone(&ports);
        let mut wire =
            wire(first.port()).listing_ports_with(move || listing.lock().unwrap().clone());
        let mut observer = Unobserved;
        let mut link = Link::new(&mut wire, &mut observer, Interrupt::default(), 1);
        link.connect().unwrap();

        drop(first);
        *ports.lock().unwrap() = vec![listed(&stranger, "theirs"), listed(&returned, "ours")];
        let error = link.command(Command::Ping).unwrap_err();
        assert!(matches!(error, RigError::Port(PortError::Gone(_))));
        link.reconnect(&error).unwrap();
        assert_eq!(link.port(), returned.port());
    }

    #[test]
    fn missing_and_busy_ports_are_told_apart() {
        let server = board(1);
        let mut holder = wire(server.port());
        holder.open().unwrap();
        assert_eq!(wire(server.port()).open(), Err(PortError::Busy(server.port().into())));
        assert_eq!(
            wire("/dev/no-such-port").open(),
            Err(PortError::Missing("/dev/no-such-port".into()))
        );
    }
}
