//! Every signal that asks the program to end cancels its job, and leaves true files behind.

use std::process::Stdio;

use crate::support::{Home, signal, until};

const FIRST: &str = "[[case]]\nname = 'first'\ncheck = 'sessions'\n";

/// Runs a quick case and then one that takes hours, and sends a signal during the second.
fn interrupted(endless: &str, name: &str) -> Home {
    let home = Home::new();
    home.write(
        "mine.toml",
        format!("{FIRST}[[case]]\nname = 'endless'\nrepeat = 100000\n{endless}"),
    );
    home.write("j.xml", "an earlier run");
    let mut test = home.command("test mine.toml --seed 1 --junit j.xml --trace t.mcap");
    let mut child = test.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    until(|| home.text("j.xml").contains("name=\"first\"").then_some(()));
    signal(child.id(), name);
    assert_eq!(until(|| child.try_wait().unwrap()).code(), Some(3), "{name}");
    home
}

#[test]
fn the_stage_stops_the_trace_is_closed_and_the_report_says_what_ran() {
    // Under `nohup` every child ignores a hang-up, and so must lumirig.
    let survived = std::process::Command::new("sh").args(["-c", "kill -HUP $$"]).status().unwrap();
    for name in ["TERM", "INT", "QUIT"].into_iter().chain((!survived.success()).then_some("HUP")) {
        let home = interrupted("level = 1\nsteps = [{ play = [2, 3] }]", name);
        let junit = home.text("j.xml");
        assert!(junit.contains("name=\"endless\"") && junit.contains("interrupted"), "{junit}");
        let replayed = home.run("trace replay t.mcap --json").exits(0).json();
        assert_eq!(replayed["complete"], true, "{name}");
    }
}

#[test]
fn a_check_that_never_touches_the_link_is_cancelled_too() {
    assert!(interrupted("check = 'replica-logic'", "TERM").text("j.xml").contains("interrupted"));
}

#[test]
fn a_second_signal_ends_the_program_at_once_unless_it_comes_with_the_first() {
    let home = Home::new();
    // Nobody reads the pipe, so the first signal cannot end the job.
    assert!(
        std::process::Command::new("mkfifo").arg(home.path("j.xml")).status().unwrap().success()
    );
    let mut test = home.command("test --speed 1 --skip-tag logic --junit j.xml --trace t.mcap");
    let mut child = test.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    until(|| home.path("t.mcap").exists().then_some(()));
    // Two kinds, because two of one kind may be merged before the program sees them.
    let twice = format!("kill -TERM {0}; kill -INT {0}", child.id());
    assert!(std::process::Command::new("sh").args(["-c", &twice]).status().unwrap().success());
    until(|| {
        (child.try_wait().unwrap().is_some() || home.run("trace verify t.mcap").code == 0)
            .then_some(())
    });
    home.run("trace verify t.mcap").exits(0);
    let status = until(|| {
        child.try_wait().unwrap().or_else(|| {
            signal(child.id(), "TERM");
            None
        })
    });
    assert_eq!(status.code(), Some(128 + 15));
}
