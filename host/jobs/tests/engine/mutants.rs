//! The built-in suite against toys with one bug each, judged through light and tilts alone.

use lumirig_bench::{Bench, Manners, ToyBoard};
use lumirig_jobs::kinds::Test;
use lumirig_sim::Device;
use lumirig_suite::Report;
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use crate::mutant_toys::{Flaw, all, sound};
use crate::support::{Rig, seeds, simulation};
use crate::verdicts::{draw_fault, report_of, without_logic};

/// Runs the suite up to its first failure, on a toy without a test port.
fn judge(seed: u64, faults: &[&str], build: fn(u64) -> Box<dyn ToyBoard>) -> Report {
    let mut simulation = simulation(seed, faults);
    simulation.setup.unknowns.manners = Some(Manners::like(&Default::default()));
    let setup = simulation.setup.clone();
    let mut rig = Rig::of(simulation, "toy.test_port = false");
    rig.0.reach(move |target| {
        *target.cable.device() = Device::Rig(Bench::with_boards(&setup, None, Some(build(seed))));
    });
    let test = Test { seed: Some(seed), fail_fast: true, ..without_logic() };
    let report = report_of(&mut rig, test.clone());
    // A case without a verdict also ends such a run, and a later one may still fail.
    if report.failed + report.unclear + report.errors > 0 && report.failed == 0 {
        return report_of(&mut rig, Test { fail_fast: false, ..test });
    }
    report
}

#[test]
fn the_toy_without_a_bug_passes() {
    let report = judge(seeds(1).start, &[], sound);
    assert_eq!((report.failed, report.unclear, report.errors, report.skipped), (0, 0, 0, 1));
    // Its ball takes 25 ms to roll, and its debounce is 100 ms.
    let mut measurements = report.cases.iter().flat_map(|it| &it.measurements);
    let delay = measurements.find(|it| it.name == "switch-delay").unwrap();
    assert!((delay.value - 125.0).abs() <= delay.uncertainty, "{delay}");
}

/// With `LUMIRIG_SEEDS` it tries every mutant on each seed, and every other seed has a fault of the
/// rig that passes. Otherwise it tries the first mutant of each kind. `LUMIRIG_MUTANTS` chooses
/// those whose names begin with it.
#[test]
fn every_mutant_is_caught_from_outside() {
    let mut mutants = all();
    if std::env::var_os("LUMIRIG_SEEDS").is_none() {
        mutants.dedup_by_key(|mutant| mutant.flaw);
    }
    mutants.retain(|it| it.name.starts_with(&std::env::var("LUMIRIG_MUTANTS").unwrap_or_default()));
    let runs: Vec<_> = mutants.iter().flat_map(|it| seeds(1).map(move |seed| (it, seed))).collect();
    let missed = runs.into_par_iter().filter(|&(mutant, seed)| {
        let random = &mut Pcg64Mcg::seed_from_u64(seed);
        let mut passing = std::iter::repeat_with(|| draw_fault(random, 60.0)).filter(|it| it.1);
        let fault = passing.next().filter(|_| seed % 2 == 1).map(|it| it.0);
        let report = judge(seed, fault.as_deref().as_slice(), mutant.build);
        let failure = report
            .cases
            .iter()
            .find(|it| it.is_a_new_failure())
            .and_then(|it| it.message.as_deref());
        let found = report.causes.first().map(|it| &*it.diagnosis).or(failure).unwrap_or_default();
        let verdict = if report.failed > 0 { "caught" } else { "MISSED" };
        let remark = if mutant.flaw == Flaw::Rule { mutant.bug } else { "" };
        println!("{verdict} {} (seed {seed}): {remark} => {found}", mutant.name);
        if report.failed == 0 {
            let doubted =
                report.cases.iter().filter(|it| it.message.is_some() || it.retried.is_some());
            doubted.for_each(|it| {
                println!("  {fault:?}, {}: {:?}, after {:?}", it.name, it.message, it.retried)
            });
        }
        report.failed == 0
    });
    assert_eq!(missed.map(|(mutant, seed)| (mutant.name, seed)).collect::<Vec<_>>(), []);
}

#[test]
fn the_diagnosis_names_the_broken_rule() {
    let mutants = all();
    [
        ("h-l2-corner-zero-is-false", "level 2: corner 1 does not advance when it is lowered"),
        ("m-l4-mask-for-3-lacks-2", "level 4: corner 2 does not advance when corner 3 is raised"),
        ("m-l1-mask-one-bit-high", "level 1: raising corner 1 advances corner 2 by one; raising"),
        ("m-l2-table-entry-4-to-2", "level 2: corner 3 gets the step of corner 4 when corner 2 is"),
        ("n-l1-masks-3-and-4-exchanged", "level 1: corners 3 and 4 get each other's steps"),
        (
            "n-l2-checks-history",
            "level 2: the raised corner does not advance when it is in the history",
        ),
        ("n-l3-history-never-shifts", "level 3: the history stays as it was when the game began"),
        ("m-l5-modulo-8", "level 5: every corner passes over red"),
    ]
    .into_par_iter()
    .for_each(|(name, diagnosis)| {
        let mutant = mutants.iter().find(|it| it.name == name).unwrap();
        let Report { causes, cases, .. } = judge(2, &[], mutant.build);
        let mut excuses = cases.iter().filter_map(|it| it.retried.as_ref());
        assert!(excuses.all(|it| !it.contains("had trouble")), "{name}: a sound rig is doubted");
        assert!(causes[0].diagnosis.starts_with(diagnosis), "{name}: {causes:?}");
    });
}
