//! Every kind of job comes to the same here, on a daemon and in a replay.

use lumirig_daemon::client::{Client, Remote};
use lumirig_host::link::Interrupt;
use lumirig_host::person::Nobody;
use lumirig_jobs::{Ending, Here, Job, Outcome, Runner, Surroundings, TargetSpec, replay};
use lumirig_protocol::DeviceKind;
use lumirig_trace::{Destination, Reader};
use serde_json::{Value, json};

use super::Daemon;

/// Each job with its rig, and the fields of its result that do not depend on timing.
fn jobs() -> [(Value, &'static str, &'static [&'static str]); 10] {
    let suite = "case = [{name='a', level=1, start='1:2031', moves=[3, 1], expect='1GryG'}]";
    let test = json!({ "kind": "test", "seed": 7, "suites": [{ "file": "a", "text": suite }] });
    [
        (
            json!({ "kind": "solve", "level": 1, "start": "2:1020" }),
            "toy",
            &["/solved", "/games/0/start"],
        ),
        (json!({ "kind": "solve" }), "lights", &["/games/0/moves", "/games/0/start"]),
        (json!({ "kind": "tilt", "corner": 3 }), "toy", &["/up"]),
        (test, "toy", &["/passed", "/target", "/cases/0/verdict"]),
        (json!({ "kind": "doctor", "stage": "motors", "seconds": 0 }), "toy", &["/healthy"]),
        (json!({ "kind": "record", "seconds": 1 }), "toy", &["/seed"]),
        (json!({ "kind": "deal", "level": 1, "state": "1:2031" }), "toy", &["/lights"]),
        (json!({ "kind": "move", "press": [2, 3] }), "lights", &["/board"]),
        (json!({ "kind": "look" }), "lights", &["/board", "/solved"]),
        (json!({ "kind": "calibrate", "dry_run": true }), "toy", &["/calibration/victory"]),
    ]
}

/// Runs a job, and checks that its trace replays to the same outcome.
fn run_and_replay(runner: &mut dyn Runner, job: &Job) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("job.mcap");
    let surroundings = Surroundings {
        destination: Destination::Named(path.clone()),
        details: Vec::new(),
        person: &mut Nobody,
        listener: &mut |_| {},
    };
    let outcome = runner.run(job.clone(), &Interrupt::default(), surroundings).unwrap();
    let replayed = replay(&mut Reader::open(&path).unwrap()).unwrap();
    assert_eq!(replayed.divergence, None, "{job:?}");
    let again = replayed.outcome.unwrap();
    assert_eq!((again.ending, &again.summary), (outcome.ending, &outcome.summary), "{job:?}");
    // A test report also says how long this machine took.
    let fields = again.result.as_object().unwrap().iter();
    for (name, value) in fields.filter(|(name, _)| !["seconds", "cases"].contains(&name.as_str())) {
        assert_eq!(*value, outcome.result[name], "{name} of {job:?}");
    }
    outcome
}

#[test]
fn every_kind_of_job_comes_to_the_same_here_on_a_daemon_and_in_a_replay() {
    let mut routes = Vec::new();
    for (job, rig, fields) in jobs() {
        let job: Job = serde_json::from_value(job).unwrap();
        let mut spec = TargetSpec::default();
        spec.simulator.seed = Some(7);
        spec.board.device = (rig == "lights").then_some(DeviceKind::LightsOn);
        let here = run_and_replay(&mut Here(spec.clone()), &job);

        let device = if rig == "lights" { "lights-on" } else { "luminations" };
        let daemon = Daemon::start(&["--seed", "7", "--speed", "50", "--device", device]);
        let client = Client::new(daemon.url().parse().unwrap(), None);
        let remote = &mut Remote { client, rig: None, spec, on_waiting: |_| {} };
        let there = run_and_replay(remote, &job);

        assert_eq!((here.ending, there.ending), (Ending::Yes, Ending::Yes), "{here:?} {there:?}");
        for field in fields {
            let [here, there] = [&here, &there].map(|it| it.result.pointer(field).unwrap());
            assert_eq!(here, there, "{field} of {job:?}");
        }
        let description = daemon.get("/api/openapi.json").to_string();
        routes.push((job.name(), description.matches("\"queue_").count()));
    }
    routes.dedup();
    assert_eq!(routes.len(), routes[0].1, "a kind of job is missing from the table");
}
