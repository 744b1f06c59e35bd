//! `--daemon URL`: the commands give what they give locally.

use std::process::{Command, Stdio};

use super::{Daemon, SWITCHED_BY_HAND, signal, until};
use crate::emulator::image;
use crate::foreign_firmware::{EXAMPLE, elf};
use crate::support::{Ran, command, lumirig};

fn through(daemon: &Daemon, args: &[&str]) -> Command {
    let mut command = command();
    command.args(args).args(["--daemon", daemon.url(), "--json"]);
    command.env_remove("LUMIRIG_TOKEN").current_dir(daemon.home.path());
    command
}

#[test]
fn a_run_prints_what_a_local_one_does_and_fetches_its_trace() {
    let daemon = Daemon::start(&["--seed", "7", "--speed", "30"]);
    let run = || Ran::of(&mut through(&daemon, &["run", "--level", "2", "--trace", "run.mcap"]));
    let remote = run().exits(0).complains("seed 7").complains("to scramble").complains("Won in");
    let local = lumirig(&["run", "--level", "2", "--seed", "7", "--virtual-time", "--json"]).json();
    let mut remote = remote.json();
    assert_eq!(remote.as_object_mut().unwrap().remove("job"), Some(1.into()));
    assert!(remote.as_object().unwrap().keys().eq(local.as_object().unwrap().keys()));
    assert_eq!(remote["games"][0]["level"], 2);
    let fetched = std::fs::read(daemon.home.path().join("run.mcap")).unwrap();
    assert_eq!(fetched, daemon.bytes("/api/jobs/1/trace"));

    run().exits(2).complains("run.mcap");
    Ran::of(&mut through(&daemon, &["run", "--rig", "b"])).exits(2).complains("the rigs are sim");
    Ran::of(&mut through(&daemon, &["run", "--seed", "1"])).exits(2).complains("--daemon");
    assert_eq!(daemon.ask("GET /api/jobs/2", &[], "").0, 404);
}

#[test]
fn a_fault_of_the_rig_is_exit_code_3_and_a_missing_token_2() {
    let home = tempfile::tempdir().unwrap();
    std::fs::write(home.path().join("token"), "0123456789abcdef").unwrap();
    let daemon = Daemon::start_in(home, &["--port", "./absent", "--token-file", "token"]);
    Ran::of(&mut through(&daemon, &["run"])).exits(2).complains("LUMIRIG_TOKEN");
    let ran = Ran::of(through(&daemon, &["run"]).env("LUMIRIG_TOKEN", "0123456789abcdef"));
    assert_eq!(ran.exits(3).complains("does not exist").json()["solved"], false);
}

#[test]
fn ctrl_c_cancels_the_job_and_a_dying_daemon_ends_the_client() {
    let daemon = Daemon::start(&SWITCHED_BY_HAND);
    let start = |id: u64| {
        let mut run = through(&daemon, &["run"]);
        let client = run.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        until(|| (daemon.rig()["job"] == id).then_some(()));
        client
    };
    let mut client = start(1);
    signal(client.id(), "INT");
    assert_eq!(client.wait().unwrap().code(), Some(3));
    assert_eq!(daemon.get("/api/jobs/1")["state"], "cancelled");

    let mut client = start(2);
    signal(daemon.served.process.id(), "TERM");
    assert_eq!(client.wait().unwrap().code(), Some(3));
}

#[test]
fn the_verdicts_so_far_outlast_a_daemon_that_is_shut_down_or_killed() {
    let wrong = "{ name = 'wrong', level = 1, start = '1:2031', expect = '1gggg' }";
    let endless = "{ name = 'endless', level = 1, repeat = 100000, steps = [{ play = [2, 3] }] }";
    for (name, why) in [("TERM", "the daemon was shut down"), ("KILL", "no answer from the daemon")]
    {
        let daemon = Daemon::start(&["--seed", "7", "--speed", "30"]);
        let file = |name| daemon.home.path().join(name);
        std::fs::write(file("a.toml"), format!("case = [{wrong}, {endless}]")).unwrap();
        let flags = ["test", "a.toml", "--no-shrink", "--junit", "j.xml", "--trace", "t.mcap"];
        let (mut test, junit) = (through(&daemon, &flags), file("j.xml"));
        let client = std::thread::spawn(move || Ran::of(&mut test));
        until(|| std::fs::read_to_string(&junit).ok()?.contains("<failure").then_some(()));
        signal(daemon.served.process.id(), name);
        assert_eq!(client.join().unwrap().exits(3).complains(why).json()["failed"], 1, "{name}");
    }
}

#[test]
fn a_daemon_that_shuts_down_waits_to_tell_an_attached_client_its_result() {
    let daemon = Daemon::start(&["--seed", "7"]);
    daemon.post("/api/recordings?attached=true", "{}");
    let news = || daemon.get("/api/jobs/1/news")["job"].take();
    until(|| (news()["state"] == "running").then_some(()));
    signal(daemon.served.process.id(), "TERM");
    until(|| (daemon.get("/api/jobs/1")["state"] == "interrupted").then_some(()));
    assert!(news()["result"]["seconds"].is_number());
}

#[test]
fn a_mistake_is_found_without_the_daemon() {
    let daemon = Daemon::start(&[]);
    signal(daemon.served.process.id(), "KILL");
    Ran::of(&mut through(&daemon, &["run", "--level", "9"])).exits(2).complains("no level 9");
}

#[test]
fn a_rig_of_another_puzzle_refuses_a_toy_image() {
    let daemon = Daemon::start(&["--device", "saturn"]);
    let flags = ["test", "--toy-image", &image("replica")];
    Ran::of(&mut through(&daemon, &flags)).exits(2).complains("a toy image is for luminations");
}

#[test]
fn a_suite_is_sent_and_its_verdicts_and_reports_come_back() {
    let daemon = Daemon::start(&["--seed", "7", "--speed", "30"]);
    let case = |name: &str, lights: &str| {
        format!(
            "[[case]]\nname='{name}'\nlevel=1\nstart='1:2031'\nmoves=[3,1]\nexpect='{lights}'\n"
        )
    };
    let suite = case("right", "1GryG") + &case("wrong", "1GryY");
    std::fs::write(daemon.home.path().join("suite.toml"), suite).unwrap();
    let test = |more: &[&str]| Ran::of(through(&daemon, &["test", "suite.toml"]).args(more));
    let report = test(&["--junit", "junit.xml", "--no-shrink"])
        .exits(1)
        .complains("passed  suite: right")
        .json();
    assert_eq!([&report["passed"], &report["failed"]], [1, 1]);
    let junit = std::fs::read_to_string(daemon.home.path().join("junit.xml")).unwrap();
    assert!(junit.contains("<failure"));
    assert_eq!(test(&["--shard", "1/2"]).exits(0).json()["passed"], 1);
    let jobs = daemon.get("/api/jobs")["jobs"].take();
    assert_eq!([&jobs[0]["state"], &jobs[1]["state"]], ["succeeded", "failed"]);
}

#[test]
fn an_image_is_uploaded_with_its_wiring_and_its_output_comes_back() {
    let daemon = Daemon::start(&["--seed", "7", "--speed", "100"]);
    let (toy, wiring) = (elf("example"), format!("{EXAMPLE}/wiring.toml"));
    let test = |more: &[&str]| {
        let flags = ["test", &format!("{EXAMPLE}/suite.toml"), "--toy-image", &toy];
        Ran::of(through(&daemon, &flags).args(more))
    };
    let report = test(&["--toy-wiring", &wiring, "--serial-log", "toy.log"]).exits(0).json();
    let sha256 = lumirig_sim::uf2::Image::read(toy.as_ref()).unwrap().sha256();
    assert_eq!((&report["passed"], &report["toy_image"]["sha256"]), (&2.into(), &sha256.into()));
    let log = std::fs::read_to_string(daemon.home.path().join("toy.log")).unwrap();
    assert!(log.contains("ready\r\nlevel 3\r\n"), "{log}");
    // Without its ball switches it boots, and never learns which corner is up.
    let report = test(&[]).exits(1).json();
    assert_eq!([&report["passed"], &report["failed"]], [1, 1]);

    let order =
        serde_json::json!({ "toy_image": report["toy_image"], "toy_wiring": "version = 2" });
    let (status, problem) = daemon.ask("POST /api/tests", &[], &order.to_string());
    assert!(status == 400 && problem.to_string().contains("toy_wiring: line 1"), "{problem}");
}

#[test]
fn a_toy_that_is_wired_without_a_test_port_has_none_on_a_daemon_either() {
    let daemon = Daemon::start(&["--seed", "7", "--speed", "100"]);
    let (toy, wiring) = (elf("example"), format!("{EXAMPLE}/wiring.toml"));
    let flags = ["test", "--toy-image", &toy, "--toy-wiring", &wiring, "mine.toml"];
    let suite =
        "case = [{ name = 'a', level = 1, steps = [{ scramble = '2031' }, { solve = {} }] }]";
    std::fs::write(daemon.home.path().join("mine.toml"), suite).unwrap();
    let report = Ran::of(&mut through(&daemon, &flags)).exits(2).json();
    assert_eq!(report["cases"][0]["message"], "it needs the replica's test port (toy.test_port)");
}

#[test]
fn an_upload_for_the_controller_or_for_another_chip_is_refused() {
    let daemon = Daemon::start(&[]);
    let client = lumirig_daemon::client::Client::new(daemon.url().parse().unwrap(), None);
    let mut for_a_pico_2 = std::fs::read(image("replica")).unwrap();
    for block in for_a_pico_2.chunks_mut(512) {
        block[28..32].copy_from_slice(&0xE48B_FF59_u32.to_le_bytes());
    }
    let controller = std::fs::read(image("controller")).unwrap();
    for (file, words) in [(for_a_pico_2, "RP2350"), (controller, "it is the controller's image")] {
        let refusal = client.upload("/api/images", &file).unwrap_err().to_string();
        assert!(refusal.contains(words), "{refusal}");
    }
}
