//! The steps that a suite can write.

use lumirig_host::RigError;
use lumirig_host::pilot::{self, Game, Goal, Plan, Style};
use lumirig_protocol::TestPortMessage;
use lumirig_sight::{Look, Tracker};
use lumirig_solver::luminations::{Corner, Exact, Level, State};
use rand::seq::IteratorRandom;

use super::start::INTERLUDE_US;
use super::{CaseRun, Journal};
use crate::case::{Expectation, Limits, Start, ToyStep};
use crate::findings::{CaseResult, NotPassed};
use crate::target::Errand;

/// A long wait looks at the time limit this often.
const WAIT_SLICE_US: u64 = 1_000_000;
/// No game needs more than 24 moves, even at level 5 from the lights alone.
const MAX_MOVES_TO_WIN: usize = 60;

impl CaseRun<'_, '_> {
    pub(super) fn step(&mut self, step: &ToyStep) -> CaseResult {
        match *step {
            ToyStep::Power(on) => self.power(on),
            ToyStep::Tilt(ref corners) => corners.iter().try_for_each(|&corner| self.tilt(corner)),
            ToyStep::Play(ref corners) => corners.iter().try_for_each(|&corner| self.play(corner)),
            ToyStep::PlayToWin => self.play_to_win(),
            ToyStep::Fumble(fumble, ref corners) => {
                corners.iter().try_for_each(|&corner| self.fumble(fumble, corner))
            }
            ToyStep::ExpectText { ref text, seconds } => self.expect_text(text, seconds),
            ToyStep::Scramble(steps) => {
                self.tracker.expect_scramble(steps);
                self.tell_toy(TestPortMessage::NextScramble { steps })
            }
            ToyStep::Wait { seconds } => self.wait((seconds * 1e6) as u64),
            ToyStep::Expect(expectation) => self.expect(expectation),
            ToyStep::Solve(limits) => self.solve(limits),
            ToyStep::Measure { quantity, min, max } => {
                let measurement = self.measure(quantity)?;
                self.findings.measure(measurement.within(min, max))
            }
            ToyStep::Inject(ref fault) => {
                self.simulator.map(|simulator| simulator.ask(Errand::Inject(fault.clone())));
                Ok(())
            }
            ToyStep::Walk { seconds } => self.walk(seconds),
            ToyStep::Transitions { level, count } => self.transitions(level, count as usize),
        }
    }

    fn power(&mut self, on: bool) -> CaseResult {
        let (up, was_off) = (self.tracker.up(), self.tracker.is_off());
        if on && was_off {
            self.forget_printed();
        }
        self.session.toy().switch(on)?;
        if !on {
            let off_us = self.session.lights().profile().off_us();
            self.session.wait(off_us)?;
            self.session.toy().see_room()?;
            self.begin(Tracker::off(up), Journal::default());
        } else if was_off {
            self.session.toy().await_start()?;
            self.begin(Tracker::switched_on(up), Start::Level(Level::ALL[up.index()]).into());
        }
        self.session.lights().look_afresh();
        Ok(())
    }

    fn wait(&mut self, duration_us: u64) -> CaseResult {
        let until_us = self.session.now_us() + duration_us;
        while self.session.now_us() < until_us {
            self.session.wait((until_us - self.session.now_us()).min(WAIT_SLICE_US))?;
            self.check_time()?;
        }
        if self.tracker.is_won() {
            // The win must be seen again, if the case asks for it.
            self.tracker =
                Tracker::among(self.tracker.up(), self.tracker.states(), self.tracker.history());
        }
        self.session.lights().look_afresh();
        Ok(())
    }

    /// Tells the journal and the tracker of a tilt that is about to be made.
    pub(super) fn foresee(&mut self, corner: Corner) -> CaseResult {
        self.check_time()?;
        if corner != self.tracker.up() {
            if self.tracker.may_be_won() {
                let show_us =
                    self.session.lights().profile().victory_ms.map_or(0, |ms| (ms * 1000.0) as u64);
                self.session.wait(show_us + INTERLUDE_US)?;
            }
            self.transcribe(Some(format!("raise corner {corner}")));
            self.journal.note_position(&self.tracker);
            self.journal.moves.push(corner);
            self.tracker.tilt(corner);
            // A scramble that the case has fixed is known without being seen.
            self.tracker.see(&Look::blank(corner));
        }
        Ok(())
    }

    fn tilt(&mut self, corner: Corner) -> CaseResult {
        self.foresee(corner)?;
        Ok(self.session.stage().raise(corner)?)
    }

    /// Tilts, and holds the lights to the rules.
    pub(super) fn play(&mut self, corner: Corner) -> CaseResult {
        self.tilt(corner)?;
        self.expect(Expectation::Rules)
    }

    /// As [`play`](Self::play), where another move will do too. Returns whether this one was made.
    pub(super) fn play_freely(&mut self, corner: Corner) -> CaseResult<bool> {
        let before = self.tracker.clone();
        while self.session.lights().take_ended().is_some() {}
        match self.play(corner) {
            Err(NotPassed::Rig(RigError::OtherMove { raised, .. })) => {
                (self.tracker, self.journal) = (before, Journal::default());
                let mut is_first = true;
                while let Some((look, next)) = self.session.lights().take_ended() {
                    if !std::mem::take(&mut is_first) {
                        self.tracker.watch(&look);
                    }
                    self.tracker.tilt(next);
                }
                self.tracker.tilt(raised);
                self.expect(Expectation::Rules).map(|()| false)
            }
            other => other.map(|()| true),
        }
    }

    /// Opens a game unless one is under way, and sees to it that its lights have been read.
    pub(super) fn be_in_play(&mut self) -> CaseResult {
        if self.tracker.is_off() {
            self.power(true)?;
        }
        self.expect(Expectation::Rules)?;
        if self.tracker.is_in_play() && !self.tracker.may_be_waiting() {
            return Ok(());
        }
        self.play_at_random()
    }

    /// Makes a move that wins no game, if there is one.
    pub(super) fn play_at_random(&mut self) -> CaseResult {
        let (states, up) = (self.tracker.states(), self.tracker.up());
        let safe = up
            .others()
            .filter(|&to| states.clone().all(|it| it.is_solved() || !it.tilt(to).is_solved()));
        let corner = safe.choose(self.random).or(up.others().next());
        drop(states);
        self.play_freely(corner.unwrap_or(Corner::ONE)).map(drop)
    }

    pub(super) fn play_to_win(&mut self) -> CaseResult {
        self.be_in_play()?;
        for _ in 0..MAX_MOVES_TO_WIN {
            if self.tracker.is_won() {
                return Ok(());
            }
            let Some(&corner) = self.tracker.belief().best_moves().first() else { break };
            self.play_freely(corner)?;
        }
        Err(NotPassed::Unclear("the best moves did not lead to a win".into()))
    }

    /// Unlike [`play_to_win`](Self::play_to_win), this is the pilot of `lumirig run`: it looks while
    /// it moves, and recovers from disturbances.
    fn solve(&mut self, limits: Limits) -> CaseResult {
        if self.tracker.is_off() {
            self.power(true)?;
        }
        let level = self.tracker.coming_level();
        let plan = Plan { goal: level.map_or(Goal::TakeOver, Goal::Continue), opening: None };
        let profile = self.session.lights().profile().clone();
        let run = pilot::play(&mut self.session, plan, Style::Flowing);
        self.session.lights().believe(|it| *it = profile);
        let (game, up) = (run.games.last().cloned().unwrap_or_default(), self.session.heading());
        self.tracker = won(&game, up).unwrap_or_else(|| Tracker::unknown(up, None));
        self.journal = Journal::default();
        run.fault.filter(|fault| !fault.is_a_misfit()).map_or(Ok(()), Err)?;
        let measured = if run.solved {
            self.findings.solved(game.moves.len(), game.rig_seconds, limits)
        } else {
            Err(NotPassed::Wrong(game.reason.unwrap_or("it was not solved".into())))
        };
        let Err(blame) = measured else { return Ok(()) };
        if run.solved && game.surprises == 0 {
            return Err(blame);
        }
        // The pilot looks while it moves, which is not careful enough to blame anyone.
        if let Some(trouble) = self.trouble.take() {
            return Err(blame.excused_by(&trouble));
        }
        self.go_to(&Start::Level(level.unwrap_or(Level::ONE)))?;
        self.play_to_win()?;
        Err(NotPassed::Unclear(format!(
            "the pilot met surprises ({blame}), but a careful game found nothing wrong"
        )))
    }
}

/// The toy after a game that the pilot has won.
fn won(game: &Game, up: Corner) -> Option<Tracker> {
    let opened = game.start.as_ref().and_then(|start| start.get(..1)?.parse().ok());
    let raised = game.history.iter().copied().chain(opened).chain(game.moves.iter().copied());
    let raised: Vec<_> = raised.filter_map(Corner::new).collect();
    let history = &raised[raised.len().saturating_sub(3)..raised.len().saturating_sub(1)];
    let level = Level::new(game.level.filter(|_| game.solved)?)?;
    let state = State::new(level, Exact { up, steps: [0; 4] }, history).ok()?;
    Some(Tracker::among(up, [state], history))
}
