//! Plays Luminations: chooses the level, opens a game, and sees it through.

mod game;
mod route;

use lumirig_solver::luminations::{Corner, Level};

use self::game::{Opening, Play};
use crate::learn::{explained, learn};
pub use crate::outcome::Game;
use crate::session::Session;
use crate::{Event, RigError};

/// The toy plays a short show between levels 4 and 5, and may not count a tilt during it.
const INTERLUDE_US: u64 = 1_200_000;
/// A toy that does not do as expected is switched on again, and learnt afresh before every other try.
const MAX_TRIES: u32 = 5;
/// Once so long has gone into lost games and into learning the toy afresh, no game is tried again.
const MAX_LOST_US: u64 = 2_400_000_000;

/// What to play.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// Levels 1 to 5.
    All,
    /// One level. Level 5 is reached by winning level 4.
    Level(Level),
    /// Whatever the toy is in the middle of, without switching it off.
    TakeOver,
    /// As that, when the level is known.
    Continue(Level),
}

/// A goal, and how to begin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Plan {
    /// What to play.
    pub goal: Goal,
    /// The corner to raise in the first game's opening tilt, if it matters.
    pub opening: Option<Corner>,
}

/// How a plan went.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Run {
    /// Whether the goal was reached.
    pub solved: bool,
    /// Every game that was opened.
    pub games: Vec<Game>,
    /// What ended it early.
    pub fault: Option<RigError>,
}

/// How the pilot spends its time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Style {
    /// Checks the lights while the stage moves on.
    #[default]
    Flowing,
    /// Stops after every move until all four lights are certain.
    StopAndLook,
    /// As `Flowing`, but a board gets a pause before each move, so that a person can follow it.
    Watched,
}

/// Carries out a plan, attaching to the rig first. The stage is at rest or braking afterwards.
pub fn play(session: &mut Session, plan: Plan, style: Style) -> Run {
    let mut pilot = Pilot { session, style, opening: plan.opening, games: Vec::new(), lost_us: 0 };
    let outcome = pilot.session.persist(Session::attach).and_then(|()| pilot.reach(plan.goal));
    if outcome.as_ref().is_err_and(|error| !error.is_of_the_link()) {
        pilot.session.link().brake_quietly();
    }
    // A toy that breaks the rules has lost its game. That is no fault of the rig.
    let fault = outcome.clone().err().filter(|it| !matches!(it, RigError::BrokenRules { .. }));
    Run { solved: outcome.is_ok(), games: pilot.games, fault }
}

/// Opens a game of a level and makes no further move, attaching to the rig first.
pub fn deal(session: &mut Session, level: Level, style: Style) -> Result<(), RigError> {
    let mut pilot = Pilot { session, style, opening: None, games: Vec::new(), lost_us: 0 };
    let dealt = pilot.session.persist(Session::attach).and_then(|()| {
        let (corner, _) = pilot.come_to_opening(level)?;
        pilot.session.emit(&Event::Move {
            corner: corner.number(),
            opening: true,
            from: None,
            plan: Vec::new(),
        });
        // Any other corner that a person raises opens the game just as well.
        match pilot.session.stage().raise(corner) {
            Err(RigError::OtherMove { .. }) => Ok(()),
            raised => raised,
        }
    });
    dealt.inspect_err(|error| {
        if !error.is_of_the_link() {
            pilot.session.link().brake_quietly();
        }
    })
}

/// Wins a level with what the session believes of the toy, and without learning it afresh.
pub(crate) fn win_once(session: &mut Session, level: Level, style: Style) -> Result<(), RigError> {
    let mut pilot = Pilot { session, style, opening: None, games: Vec::new(), lost_us: 0 };
    let mut outcome = pilot.try_level(level);
    for _ in 1..MAX_TRIES {
        if outcome.as_ref().is_err_and(RigError::is_a_misfit) {
            outcome = pilot.try_level(level);
        }
    }
    outcome.map_err(|error| explained(pilot.session, error))
}

struct Pilot<'p, 'a> {
    session: &'p mut Session<'a>,
    style: Style,
    opening: Option<Corner>,
    games: Vec<Game>,
    lost_us: u64,
}

impl Pilot<'_, '_> {
    fn reach(&mut self, goal: Goal) -> Result<(), RigError> {
        match goal {
            Goal::All => [Level::ONE, Level::TWO, Level::THREE, Level::FIVE]
                .into_iter()
                .try_for_each(|it| self.win(it)),
            Goal::Level(level) => self.win(level),
            Goal::TakeOver => self.take_over(None),
            Goal::Continue(level) => self.take_over(Some(level)),
        }
    }

    fn take_over(&mut self, level: Option<Level>) -> Result<(), RigError> {
        self.session.persist(|session| session.stage().locate())?;
        self.play_game(level, Opening::None).map(drop)
    }

    fn win(&mut self, level: Level) -> Result<(), RigError> {
        for tries in 1..MAX_TRIES {
            let began_us = self.host_us();
            let misfit = match self.try_level(level) {
                Err(error) if error.is_a_misfit() => error,
                outcome => return outcome,
            };
            if self.lost_us + (self.host_us() - began_us) > MAX_LOST_US {
                return Err(explained(self.session, misfit));
            }
            // A toy that was learnt gets a second game first, because a disturbance can spoil one.
            if !self.session.lights().profile().is_learnt() || tries % 2 == 0 {
                let cause = misfit.to_string();
                let cause = cause.split(';').next().unwrap_or_default();
                self.session
                    .emit(&Event::Trouble { what: format!("{cause}; learning the toy afresh") });
                learn(self.session, [0.0, 1.0])?;
            }
            self.lost_us += self.host_us() - began_us;
        }
        self.try_level(level).map_err(|error| explained(self.session, error))
    }

    /// The device's clock would start again with the controller.
    fn host_us(&mut self) -> u64 {
        self.session.link().stamp().host_us
    }

    fn try_level(&mut self, level: Level) -> Result<(), RigError> {
        let (corner, history) = self.come_to_opening(level)?;
        self.play_game(Some(level), Opening::Tilt { corner, history }).map(drop)
    }

    /// Has the toy wait for the tilt that opens a level. Returns that corner, and those before it.
    fn come_to_opening(&mut self, level: Level) -> Result<(Corner, Vec<Corner>), RigError> {
        if level < Level::FIVE {
            self.session.persist(|session| session.toy().restart(level.start_corner()))?;
            let history = vec![level.start_corner()];
            return Ok((
                self.opening.take().unwrap_or_else(|| self.fresh_corner(&history)),
                history,
            ));
        }
        let (corner, history) = self.come_to_opening(Level::FOUR)?;
        let raised = self.play_game(Some(Level::FOUR), Opening::Tilt { corner, history })?;
        // Level 5 remembers the last two corners of level 4, and is shortest when opened with a third.
        let history = raised[raised.len().saturating_sub(2)..].to_vec();
        let show_us =
            self.session.lights().profile().victory_ms.map_or(0, |ms| (ms * 1000.0) as u64);
        let ends_us = self.session.lights().raised_at_us() + show_us + INTERLUDE_US;
        self.session.persist(|session| session.wait(ends_us.saturating_sub(session.now_us())))?;
        Ok((self.fresh_corner(&history), history))
    }

    /// The nearest corner that has not been up lately. Corner 1 comes last: leaving it may cost a spin.
    fn fresh_corner(&self, lately: &[Corner]) -> Corner {
        let cost =
            |corner: Corner| self.session.seconds_to(corner) + f64::from(corner == Corner::ONE);
        let fresh = self.session.heading().others().filter(|corner| !lately.contains(corner));
        fresh.min_by(|&a, &b| cost(a).total_cmp(&cost(b))).unwrap_or(Corner::ONE)
    }

    /// Returns the last corners that were up. A win at another level than was wanted is an error.
    fn play_game(
        &mut self,
        level: Option<Level>,
        opening: Opening,
    ) -> Result<Vec<Corner>, RigError> {
        let (game, outcome) = Play::new(self.session, self.style, level).through(opening);
        let played = game.level.and_then(Level::new);
        self.games.push(game);
        match level.zip(played).filter(|(wanted, played)| outcome.is_ok() && wanted != played) {
            Some((wanted, played)) => Err(RigError::WrongLevel { wanted, fits: vec![played] }),
            None => outcome,
        }
    }
}
