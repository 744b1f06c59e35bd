//! Runs a plan's cases one after another, and gives each its verdict.

use std::collections::BTreeMap;
use std::time::Instant;

use lumirig_host::RigError;
use lumirig_host::link::PortError;
use lumirig_protocol::DeviceKind;
use rand::SeedableRng;

use crate::case::{Body, Case, Check};
use crate::findings::{CaseResult, Findings, NotPassed};
use crate::plan::TestPlan;
use crate::report::{CaseReport, Report, Verdict, rounded};
use crate::run_state::{Options, Progress, RunState};
use crate::target::{Errand, SimulatorReply, Target};
use crate::{Random, board, protocol, toy};

/// A case is begun again when a person makes another move than it asked for, up to so often.
const MAX_OTHER_MOVES: u32 = 30;

/// Runs the cases. An error means that the target could not be reached, and none was begun.
/// A run that ends early says why in [`Report::stopped`].
pub fn run(
    plan: &TestPlan,
    target: &mut Target,
    options: &Options,
    progress: &mut dyn FnMut(&Progress),
) -> Result<Report, RigError> {
    let began = Instant::now();
    target.ask_simulator(Errand::SurvivePanics);
    let identity = target.link().connect()?;
    if let Some(wanted) = plan.wanted.filter(|&wanted| wanted != identity.device) {
        return Err(RigError::WrongDevice { wanted, found: identity.device });
    }
    let mut report = Report::of(options.seed, target.wire.name(), &identity);
    let mut state = RunState {
        options,
        has_tried_to_learn: target.build.config.calibration.is_learnt(),
        test_port_works: None,
        broken_rules: BTreeMap::new(),
        stopped: None,
        progress,
    };
    let cases = plan.cases(Some(identity.device));
    let mut halt: Option<String> = None;
    for (number, case) in (1..).zip(&cases) {
        (state.progress)(&Progress::Began { number, total: cases.len(), title: case.title() });
        let mut runner = CaseRunner { target, state: &mut state, report: CaseReport::new(case) };
        let outcome = match &halt {
            Some(why) => Err(NotPassed::Skip(format!("the run ended early: {why}"))),
            None => runner
                .run(case, identity.device)
                .and_then(|()| runner.run_earlier_cause(plan, case)),
        };
        let mut result = runner.report;
        result.conclude(outcome);
        halt = halt.or(state.stopped.clone());
        if options.fail_fast && (result.is_a_new_failure() || result.is_undecided()) {
            halt.get_or_insert("an earlier case did not pass".into());
        }
        debug_assert!(result.runs > 0 || result.verdict != Verdict::Passed);
        (state.progress)(&Progress::Ended(Box::new(result.clone())));
        report.add(result);
    }
    (report.stopped, report.seconds) = (state.stopped, rounded(began.elapsed().as_secs_f64()));
    Ok(report)
}

struct CaseRunner<'r, 't, 'c> {
    target: &'r mut Target<'t>,
    state: &'r mut RunState<'c>,
    report: CaseReport,
}

impl CaseRunner<'_, '_, '_> {
    fn run(&mut self, case: &Case, device: DeviceKind) -> CaseResult {
        if let Some(wanted) = case.device.filter(|&wanted| wanted != device) {
            let (wanted, found) = (wanted.name(), device.name());
            return Err(NotPassed::Skip(format!("it is for {wanted}, and the target is {found}")));
        }
        if case.injects() && self.target.simulator.is_none() {
            let why = "it injects faults, which takes a simulator that this command started";
            return Err(NotPassed::Skip(why.into()));
        }
        // By name, so that a case does the same whatever else is run and in whichever shard.
        let seed = case.title().bytes().fold(self.state.options.seed, |seed, byte| {
            (seed ^ u64::from(byte)).wrapping_mul(0x0100_0000_01B3)
        });
        let mut random = Random::seed_from_u64(seed);
        (0..case.repeat).try_for_each(|_| self.run_with_retry(case, &mut random))
    }

    /// A case that failed in the baseline is fixed only if the sequence that failed there passes.
    fn run_earlier_cause(&mut self, plan: &TestPlan, case: &Case) -> CaseResult {
        let Some((text, cause)) = plan.earlier_causes.get(&case.title()) else { return Ok(()) };
        let passed = self.report.clone();
        let mut random = Random::seed_from_u64(self.state.options.seed);
        let outcome = (0..cause.repeat).try_for_each(|_| self.run_with_retry(cause, &mut random));
        match outcome {
            Ok(()) => self.report = CaseReport { passed_cause: Some(text.clone()), ..passed },
            Err(NotPassed::Skip(_)) => self.report = passed,
            Err(not_passed) => {
                (self.report.line, self.report.runs) = (passed.line, passed.runs);
                return Err(not_passed);
            }
        }
        Ok(())
    }

    fn run_with_retry(&mut self, case: &Case, random: &mut Random) -> CaseResult {
        let (began, mut other_moves, mut was_doubted) = (Instant::now(), 0, false);
        loop {
            let began_us = self.target.wire.now_us();
            let mut findings = Findings { was_doubted, ..Findings::default() };
            let outcome = self.attempt(case, random, &mut findings);
            self.state.note_stop(case, &outcome);
            let is_newly_doubted =
                findings.was_doubted && !std::mem::replace(&mut was_doubted, true);
            match &outcome {
                _ if self.state.stopped.is_some() => {}
                Err(NotPassed::Rig(RigError::OtherMove { .. }))
                    if other_moves < MAX_OTHER_MOVES =>
                {
                    other_moves += 1;
                    continue;
                }
                Err(
                    trouble @ (NotPassed::Rig(_) | NotPassed::Disturbed(_) | NotPassed::Unclear(_)),
                ) => {
                    self.state.stopped = self.why_out_of_reach(trouble);
                    let is_of_sight =
                        matches!((trouble, &case.body), (NotPassed::Unclear(_), Body::Toy(..)))
                            && findings.measurements.is_empty();
                    // Learning the toy, like a doubt, earns a try of its own.
                    let may_learn = is_of_sight && !self.state.has_tried_to_learn;
                    if self.state.stopped.is_none()
                        && (self.report.retried.is_none() || is_newly_doubted || may_learn)
                    {
                        let remark = if may_learn { self.learn(case) } else { "" };
                        self.report.retried = Some(format!("{trouble}{remark}"));
                        if self.state.stopped.is_none() {
                            continue;
                        }
                    }
                }
                _ => {}
            }
            let span_us = [began_us, self.target.wire.now_us()];
            self.report.add_run(findings, began.elapsed().as_secs_f64(), span_us, outcome.is_ok());
            return outcome;
        }
    }

    /// Returns what the report should say of it.
    fn learn(&mut self, case: &Case) -> &'static str {
        self.state.has_tried_to_learn = true;
        let learnt = toy::learn(self.target);
        self.state.note_stop(case, &learnt);
        if matches!(learnt, Ok(true)) { "; the rig then learnt the toy, for this run" } else { "" }
    }

    fn attempt(&mut self, case: &Case, random: &mut Random, findings: &mut Findings) -> CaseResult {
        // Some checks never touch the link, which is where an interrupt is otherwise noticed.
        if self.target.interrupt.is_raised() {
            self.target.link().connect()?;
        }
        let (target, state) = (&mut *self.target, &mut *self.state);
        let outcome = match &case.body {
            Body::Check(Check::ReplicaLogic) => toy::check_logic(case, target, state, findings),
            Body::Check(check) => protocol::check(*check, target, findings),
            Body::Board(steps) => board::run(case, steps, target, state, random, findings),
            Body::Toy(start, steps) => {
                toy::run(case, start, steps, target, state, random, findings)
            }
        };
        if case.injects() {
            target.ask_simulator(Errand::RestoreFaults);
        }
        match target.ask_simulator(Errand::TakeCrash) {
            SimulatorReply::Hung => {
                state.stopped =
                    Some("the firmware hangs, and has taken the simulator with it".into());
                Err(NotPassed::Wrong("the firmware loops for ever".into()))
            }
            // A program that prints and then returns has done all that such a case asks of it.
            SimulatorReply::Crashed(_) if case.judges_only_text() && outcome.is_ok() => outcome,
            SimulatorReply::Crashed(crash) => Err(blame_crash(case, state, outcome, &crash)),
            _ => outcome.and_then(|()| case.check_time(findings.rig_seconds)),
        }
    }

    /// `None` if the device answers, at once or after the usual wait.
    fn why_out_of_reach(&mut self, trouble: &NotPassed) -> Option<String> {
        let NotPassed::Rig(error) = trouble else { return None };
        if !self.target.waits_for_port && matches!(error, RigError::Port(PortError::Gone(_))) {
            return Some(error.to_string());
        }
        let mut link = self.target.link();
        let lost = RigError::LinkLost { port: link.port() };
        let back = link.connect().or_else(|cause| match cause {
            RigError::Cancelled | RigError::EmergencyStop => Err(cause),
            _ => link.reconnect(&lost),
        });
        back.err().map(|error| error.to_string())
    }
}

/// A crash fails a case even if the lights were right, and explains a dark toy or a lost link.
fn blame_crash(case: &Case, state: &mut RunState, outcome: CaseResult, crash: &str) -> NotPassed {
    let complaint = format!("the firmware had {crash}");
    state.test_port_works = None;
    state.note_stop(case, &outcome);
    match outcome {
        Err(NotPassed::Mismatch { expected, seen, remark }) => {
            NotPassed::Mismatch { expected, seen, remark: format!("{remark}; {complaint}") }
        }
        _ => NotPassed::Wrong(complaint),
    }
}
