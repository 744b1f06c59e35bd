//! `lumirig test` as a gate for CI: baselines, strict runs, seeds and known failures.

use serde_json::{Value, json};

use crate::emulator::image;
use crate::support::Home;

const RIGHT: &str =
    "[[case]]\nname = 'right'\nlevel = 1\nstart = '1:2031'\nmoves = [3]\nexpect = 'rules'\n";
const WRONG: &str = "[[case]]\nname = 'wrong'\nlevel = 1\nstart = '1:2031'\nexpect = '1gggg'\n";

fn walk(level: u8, seconds: u32) -> String {
    format!("[[case]]\nname = 'walk'\nlevel = {level}\nwalk = {{ seconds = {seconds} }}\n")
}

/// Runs a suite, and saves its report as the baseline.
fn with_baseline(suite: &str, flags: &str, code: i32) -> Home {
    let home = Home::new();
    home.write("mine.toml", suite);
    home.write("main.json", home.run(&format!("test mine.toml --json {flags}")).exits(code).stdout);
    home
}

fn compare(home: &Home, flags: &str, code: i32) -> Value {
    let line = format!("test mine.toml --baseline main.json --junit j.xml --json {flags}");
    home.run(&line).exits(code).json()["comparison"].take()
}

#[test]
fn a_failure_is_fixed_only_once_its_sequence_passes() {
    let [faulty, sound] = ["faulty/rule", "replica"].map(|it| format!("--toy-image {}", image(it)));
    let home = with_baseline(&walk(2, 100), &format!("--seed 1 {faulty}"), 1);
    // This passes on the faulty image too, as a walk may with another seed.
    home.write("mine.toml", RIGHT.replace("right", "walk"));
    assert_eq!(compare(&home, &format!("--seed 2 {faulty}"), 1)["fixed"], json!([]));
    assert_eq!(compare(&home, &format!("--seed 2 {sound}"), 0)["fixed"], json!(["mine: walk"]));
}

#[test]
fn lost_coverage_a_missing_case_and_another_target_are_listed_and_fail_a_strict_run() {
    let home = with_baseline(&(walk(3, 60) + RIGHT), "--seed 1", 0);
    assert_eq!(compare(&home, "--strict", 0)["lost_coverage"], json!([]));
    let emulated = format!("--toy-image {}", image("replica"));
    for (suite, flags, field, words) in [
        (walk(3, 10) + RIGHT, "", "lost_coverage", "lost coverage: mine: walk"),
        (walk(3, 60), "", "missing", "missing: mine: right"),
        (RIGHT.into(), &emulated, "other_target", "another target: simulated"),
    ] {
        home.write("mine.toml", suite);
        let listed = compare(&home, flags, 0)[field].take();
        assert!(listed.is_string() || listed[0] != Value::Null, "{field}");
        assert!(home.text("j.xml").contains(words) && !home.text("j.xml").contains("<failure"));
        compare(&home, &format!("--strict {flags}"), 1);
        assert!(home.text("j.xml").contains("<failure"));
    }
}

#[test]
fn two_saved_reports_are_compared_without_a_run() {
    let home = with_baseline(&RIGHT.replace("'right'", "'wrong'"), "--seed 1", 0);
    home.write("mine.toml", WRONG);
    home.write("now.json", home.run("test mine.toml --json --seed 1").exits(1).stdout);
    let compared = home.run("test --report now.json --baseline main.json").exits(1);
    assert!(!compared.says("new failure: mine: wrong").stdout.contains("Configuration"));
}

#[test]
fn seeds_give_each_case_its_pass_rate_and_the_trace_of_its_worst_run() {
    let home = Home::new();
    let lucky = "[[case]]\nname = 'lucky'\nlevel = 1\nsteps = [{ solve = { moves = 8 } }]\n";
    home.write("mine.toml", [RIGHT, WRONG, lucky].concat());
    let report = home.run("test mine.toml --seeds 1..8 --no-shrink --json").exits(1).json();
    let rates = [0, 1, 2].map(|case| report["cases"][case]["pass_rate"].as_f64().unwrap());
    assert!(rates[..2] == [1.0, 0.0] && rates[2] > 0.0 && rates[2] < 1.0, "{rates:?}");
    for case in report["cases"].as_array().unwrap() {
        let shown = home.run(&format!("trace show --to 0 {}", case["trace"].as_str().unwrap()));
        shown.says(&format!("seed     {}\n", case["seed"]));
    }
}

#[test]
fn a_known_failure_runs_fails_no_run_and_is_reported_when_it_passes() {
    let home = Home::new();
    home.write("mine.toml", format!("{WRONG}known_failure = 'the LED is dead'"));
    let report = home.run("test mine.toml --seed 1 --json").exits(0).json();
    assert_eq!(
        (&report["known_failures"], &report["cases"][0]["verdict"]),
        (&json!(1), &json!("failed"))
    );
    home.write("mine.toml", format!("{RIGHT}known_failure = 'the LED is dead'"));
    home.run("test mine.toml --seed 1").exits(0).says("the LED is dead");
}

#[test]
fn every_report_carries_the_diagnosis_and_failures_that_share_it_are_grouped() {
    let home = Home::new();
    home.write("mine.toml", walk(2, 100) + &walk(2, 100).replace("'walk'", "'again'"));
    let line = format!("test mine.toml --seed 1 --toy-image {}", image("faulty/rule"));
    let ran = home.run(&format!("{line} --json --junit j.xml --html r.html")).exits(1);
    let cause = ran.json()["causes"][0].take();
    assert_eq!(cause["cases"], json!(["mine: walk", "mine: again"]));
    let diagnosis = cause["diagnosis"].as_str().unwrap();
    assert!(diagnosis.starts_with("level 2: "), "{diagnosis}");
    for report in [ran.stderr, home.text("j.xml"), home.text("r.html")] {
        assert!(report.contains(diagnosis) && report.contains("[[case]]"), "{report}");
    }
}
