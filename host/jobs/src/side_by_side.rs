//! Runs the cases of one test on several simulators at once, and joins their reports.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::{bail, ensure};
use lumirig_host::link::Interrupt;
use lumirig_host::person::Nobody;
use lumirig_suite::{Progress, Report, Shard};
use lumirig_trace::Destination;

use crate::engine::{Here, Runner, Surroundings};
use crate::kinds::{Job, Test};
use crate::outcome::{Outcome, Update};
use crate::target::TargetSpec;

/// How often the caller's interrupt is looked at, to be handed on to each part.
const POLL: Duration = Duration::from_millis(20);

/// Splits a test into shards. Each is a job of its own, with its own simulator and its own trace.
pub struct SideBySide {
    /// The simulator, which is started once for each part.
    pub spec: TargetSpec,
    /// The most parts.
    pub parts: usize,
}

impl Runner for SideBySide {
    fn run(
        &mut self,
        job: Job,
        interrupt: &Interrupt,
        surroundings: Surroundings,
    ) -> anyhow::Result<Outcome> {
        let Surroundings { destination, details, listener, .. } = surroundings;
        let (Job::Test(test), None) = (job, &self.spec.port) else {
            bail!("only a test on the simulator can run in parts");
        };
        let folder = match destination {
            Destination::Folder(folder) => Some(folder),
            Destination::Nowhere => None,
            _ => bail!("each part of a test has a trace of its own; leave --trace out"),
        };
        let config = self.spec.read_config()?.0.config;
        ensure!(
            config.toy.power_switch || !config.stage.motors,
            "one person cannot switch the toys of several rigs; leave --jobs out"
        );
        let plan = test.plan()?;
        let total = plan.cases(Some(self.spec.board.device.unwrap_or(plan.device()))).len();
        let parts = self.parts.min(total).max(1);
        let interrupts = Vec::from_iter((0..parts).map(|_| Interrupt::default()));
        let mut news =
            News { listener, total, begun: 0, printed: vec![Vec::new(); parts], has_begun: false };

        let outcomes = std::thread::scope(|scope| {
            let (sender, updates) = mpsc::channel();
            let start = |(part, interrupt)| {
                let job =
                    Test { shard: Some(Shard::part(test.shard, part, parts)), ..test.clone() };
                let (mut here, sender) = (Here(self.spec.clone()), sender.clone());
                let (folder, details) = (folder.clone(), details.clone());
                scope.spawn(move || {
                    let destination = folder.map_or(Destination::Nowhere, Destination::Folder);
                    // What the rig sees is of one simulator, and would make no sense when mixed.
                    let listener = &mut |update: &Update| {
                        if !matches!(update, Update::Rig { .. } | Update::Ended(_)) {
                            let _ = sender.send((part, update.clone()));
                        }
                    };
                    let person = &mut Nobody;
                    here.run(
                        job.into(),
                        interrupt,
                        Surroundings { destination, details, person, listener },
                    )
                })
            };
            let threads = Vec::from_iter(interrupts.iter().enumerate().map(start));
            drop(sender);
            loop {
                match updates.recv_timeout(POLL) {
                    Ok((part, update)) => news.pass_on(part, update),
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => break,
                }
                if interrupt.take().is_some() {
                    interrupts.iter().for_each(Interrupt::cancel);
                }
            }
            let ended = threads.into_iter().map(|thread| thread.join());
            ended
                .map(|it| it.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect::<anyhow::Result<Vec<_>>>()
        })?;
        (0..parts).for_each(|part| news.print(part));
        let report_of = |part| Test::report_of(part, &Report::unfinished(0, ""));
        let report = Report::across_parts(&Vec::from_iter(outcomes.iter().map(report_of)));
        let outcome = Test::concluded(&report, &outcomes);
        (news.listener)(&Update::Ended(outcome.ending));
        Ok(outcome)
    }
}

/// Makes the updates of all parts look like those of one job.
struct News<'a> {
    listener: &'a mut dyn FnMut(&Update),
    has_begun: bool,
    total: usize,
    /// How many cases have begun.
    begun: usize,
    /// By part, what its toy has printed in this case. It is held back, so that cases do not mix.
    printed: Vec<Vec<Update>>,
}

impl News<'_> {
    fn pass_on(&mut self, part: usize, mut update: Update) {
        match &mut update {
            Update::Began { .. } if std::mem::replace(&mut self.has_begun, true) => return,
            Update::Serial { .. } => return self.printed[part].push(update),
            Update::Test(Progress::Began { number, total, .. }) => {
                self.begun += 1;
                (*number, *total) = (self.begun, self.total);
            }
            Update::Test(Progress::Ended(_)) => self.print(part),
            _ => {}
        }
        (self.listener)(&update);
    }

    fn print(&mut self, part: usize) {
        self.printed[part].drain(..).for_each(|update| (self.listener)(&update));
    }
}
