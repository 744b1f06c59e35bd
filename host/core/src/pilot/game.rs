//! One game: move by the best plan, check the lights on the way, and look again when they disagree.

use std::collections::VecDeque;

use lumirig_protocol::SAMPLE_PERIOD_US;
use lumirig_sight::{Look, Tracker};
use lumirig_solver::luminations::{Corner, Level, State};

use super::route::{Routes, sure_moves};
use super::{Game, Style};
use crate::session::Session;
use crate::{Event, RigError};

/// A victory display that has not shown itself by then, on a rig that sees well, is none.
const VERDICT_US: u64 = 4_500_000;
/// Lights that are still open after this long are played by the likeliest states.
const PONDER_US: u64 = 2_000_000;
/// Enough to keep the stage moving. More would only delay the answer to a surprise.
const MOST_QUEUED: usize = 3;
/// The most states to plan for then.
const LIKELIEST: usize = 12;
/// A show that keeps a toy from counting tilts ends within this time.
const SHOW_US: u64 = 8_000_000;
/// A game with so many surprises of any kind is given up.
const MAX_SURPRISES: u32 = 20;
/// So many wrong lights, with no run of good moves between, show that the toy is misread.
const SURPRISES_TO_DOUBT: u32 = 3;
const GOOD_MOVES_TO_FORGIVE: usize = 4;
const LOOKS_AT_NONSENSE: u32 = 3;
/// Off on all four corners is a state of the game, but no move leads from it to itself.
const DARK_LOOKS_OF_A_DEAD_TOY: u32 = 4;
/// No game needs half as many, even from the lights alone.
const MAX_MOVES: usize = 120;

/// How a game begins.
pub(super) enum Opening {
    /// With a tilt to this corner. The corners that were up before it are the history.
    Tilt { corner: Corner, history: Vec<Corner> },
    /// It is under way, or the toy is waiting for a tilt; only a look can tell.
    None,
}

/// What the pilot does next.
enum Step {
    Fly,
    /// Work out the state from the lights, at rest.
    Look,
    /// Make sure that the win which the lights showed is no old news.
    Confirm,
    Won,
}

pub(super) struct Play<'p, 'a> {
    session: &'p mut Session<'a>,
    style: Style,
    level: Option<Level>,
    tracker: Tracker,
    routes: Routes,
    /// The moves that have been queued, until the toy may have counted them.
    queued: VecDeque<Corner>,
    game: Game,
    /// Whether the tracker still leads back to the start of the game.
    unbroken: bool,
    began_us: Option<u64>,
    recent_surprises: u32,
    moves_at_last_surprise: usize,
    dark_looks: u32,
    reopenings: u32,
    /// Whether the last look was of the first lights of a game that was taken over.
    is_taking_over: bool,
}

impl<'p, 'a> Play<'p, 'a> {
    pub fn new(session: &'p mut Session<'a>, style: Style, level: Option<Level>) -> Self {
        Self {
            tracker: Tracker::unknown(session.heading(), level),
            session,
            style,
            level,
            routes: Routes::default(),
            queued: VecDeque::new(),
            game: Game::default(),
            unbroken: true,
            began_us: None,
            recent_surprises: 0,
            moves_at_last_surprise: 0,
            dark_looks: 0,
            reopenings: 0,
            is_taking_over: false,
        }
    }

    /// Plays the game. Also returns the last corners that were up, the present one last.
    pub fn through(mut self, opening: Opening) -> (Game, Result<Vec<Corner>, RigError>) {
        self.emit(Event::GameBegan { level: self.level.map(Level::number) });
        let mut step = self.open(opening);
        let outcome = loop {
            step = match step {
                Ok(Step::Confirm) if self.game.surprises > MAX_SURPRISES => {
                    break Err(RigError::UnknownDisplay(
                        self.session.lights().look_so_far().to_string(),
                    ));
                }
                Ok(Step::Fly) => self.fly(),
                Ok(Step::Look) => self.look(),
                Ok(Step::Confirm) => self.confirm(),
                Ok(Step::Won) => break Ok([self.tracker.history(), &[self.tracker.up()]].concat()),
                Err(RigError::OtherMove { .. }) => Ok(self.take_stock()),
                Err(error) if self.game.surprises >= MAX_SURPRISES => {
                    break Err(self.session.give_up(error));
                }
                Err(error) => match self.recover(error) {
                    Ok(step) => Ok(step),
                    Err(error) => break Err(error),
                },
            };
        };
        self.note_start();
        let now_us = self.session.now_us();
        let kinematics = &self.session.build().kinematics;
        let opened = self.game.start.as_ref().and_then(|it| it.get(..1)?.parse::<Corner>().ok());
        let raised = opened.iter().map(|it| it.number()).chain(self.game.moves.iter().copied());
        let floor_seconds =
            kinematics.rest_to_rest_seconds(raised.map(|number| usize::from(number) - 1));
        let game = Game {
            level: self.tracker.level().or(self.level).map(Level::number),
            solved: outcome.is_ok(),
            rig_seconds: to_ms(
                now_us.saturating_sub(self.began_us.unwrap_or(now_us)) as f64 * 1e-6,
            ),
            floor_seconds: to_ms(floor_seconds),
            reason: outcome.as_ref().err().map(ToString::to_string),
            ..self.game
        };
        self.session.emit(&Event::GameEnded(game.clone()));
        (game, outcome)
    }

    fn open(&mut self, opening: Opening) -> Result<Step, RigError> {
        let Opening::Tilt { corner, history } = opening else {
            (self.began_us, self.is_taking_over) = (Some(self.session.now_us()), true);
            return Ok(Step::Look);
        };
        self.game.history = history.iter().map(|corner| corner.number()).collect();
        self.tracker = Tracker::in_play(corner, self.level, Some(&history));
        let look = self.make_opening_tilt(corner)?;
        // If the tilt was not counted, the toy is still dark, or still shows its last win.
        let may_be_waiting =
            look.is_dark() || (self.level == Some(Level::FIVE) && look.may_be_a_display());
        Ok(if self.tracker.see(&look) && !may_be_waiting { Step::Fly } else { Step::Look })
    }

    /// Tilts a toy that is waiting for it, in an unknown level if it has just been won.
    fn reopen(&mut self) -> Result<Step, RigError> {
        let corner =
            if self.session.heading() == Corner::TWO { Corner::THREE } else { Corner::TWO };
        self.note_start();
        self.unbroken = self.game.moves.is_empty();
        self.game.history.clear();
        self.reopenings += 1;
        self.tracker = Tracker::in_play(corner, self.level, None);
        self.make_opening_tilt(corner)?;
        Ok(Step::Look)
    }

    fn make_opening_tilt(&mut self, corner: Corner) -> Result<Look, RigError> {
        let (from, plan) = (None, Vec::new());
        self.emit(Event::Move { corner: corner.number(), opening: true, from, plan });
        self.began_us.get_or_insert(self.session.now_us());
        self.session.stage().start_raising(corner)?;
        // Lights that the level never shows need not be waited for.
        let level = self.level;
        let in_level = move |light| level.is_none_or(|level| level.cycle().contains(&light));
        let look = self.session.lights().look_until(|look, _| {
            look.corners
                .iter()
                .all(|it| it.possible().iter().filter(|&it| in_level(it)).count() <= 1)
        })?;
        while self.session.lights().take_ended().is_some() {}
        if self.game.moves.is_empty() {
            self.began_us = Some(self.session.lights().raised_at_us());
        }
        Ok(look)
    }

    /// Moves and watches, for as long as the lights are as predicted.
    fn fly(&mut self) -> Result<Step, RigError> {
        let (mut waiting_since_us, mut blind_us, mut missed_us) = (self.session.now_us(), 0, 0);
        // The states and queued moves for which no move was sure, so as not to plan for them again.
        let mut undecided: Option<(Vec<State>, usize)> = None;
        loop {
            let now_us = self.session.now_us();
            while let Some((ended, raised)) = self.session.lights().take_ended() {
                if !self.tracker.see(&ended) || self.queued.pop_front() != Some(raised) {
                    return self.be_surprised(&ended, Some(raised));
                }
                self.tracker.rule_out_a_win();
                self.tracker.tilt(raised);
                (waiting_since_us, blind_us, missed_us) = (now_us, 0, 0);
            }
            let look = self.session.lights().look_so_far();
            let waited_us = now_us.saturating_sub(waiting_since_us + blind_us);
            let fits = self.tracker.see(&look);
            if self.tracker.is_won() {
                self.emit(Event::from(&look));
                return Ok(Step::Confirm);
            }
            let is_overdue = waited_us > VERDICT_US && self.tracker.may_be_won();
            if !fits || (is_overdue && !self.tracker.rule_out_a_win()) || waited_us > 2 * VERDICT_US
            {
                return self.be_surprised(&look, None);
            }
            let stops = self.style == Style::StopAndLook || !self.session.has_motors();
            // Each lost sample makes a steady light take longer to tell from a flashing one.
            let ponder_us = (PONDER_US + 16 * missed_us).min(3 * PONDER_US);
            let has_pondered =
                waited_us > ponder_us && self.queued.is_empty() && look.has_evidence();
            let is_content =
                !stops || (self.queued.is_empty() && (look.is_settled() || has_pondered));
            let is_ready = self.queued.len() < MOST_QUEUED
                && self.session.stage().may_flow()
                && self.session.lights().sees_well();
            if is_content && is_ready && !self.tracker.is_open() && !self.tracker.may_be_won() {
                let belief = if has_pondered {
                    self.tracker.likeliest(LIKELIEST)
                } else {
                    self.tracker.belief()
                };
                let question = (belief.states().to_vec(), self.queued.len());
                let moves = match () {
                    () if has_pondered => belief.best_moves(),
                    () if undecided.as_ref() == Some(&question) => Vec::new(),
                    () => sure_moves(belief.states(), self.queued.make_contiguous()),
                };
                if moves.is_empty() {
                    undecided = Some(question);
                } else {
                    self.make_move(belief.states(), &moves, &look)?;
                }
            }
            let elapsed_us = self.session.next_frame()?.time_us.saturating_sub(now_us);
            missed_us += elapsed_us.saturating_sub(SAMPLE_PERIOD_US * 3 / 2);
            if !self.session.lights().sees_well() {
                blind_us += elapsed_us;
            } else if !self.queued.is_empty() && !self.session.has_motors() {
                // A person takes their time.
                waiting_since_us = self.session.now_us();
            }
        }
    }

    fn make_move(
        &mut self,
        states: &[State],
        moves: &[Corner],
        look: &Look,
    ) -> Result<(), RigError> {
        if self.game.moves.len() >= MAX_MOVES {
            return Err(RigError::Nonsense(look.to_string()));
        }
        let ahead = self.queued.iter().fold(states[0], |state, &corner| state.tilt(corner));
        let raised =
            [self.tracker.history(), &[self.tracker.up()], self.queued.make_contiguous()].concat();
        let route = self.routes.quickest(raised.iter().rev().nth(1).copied(), ahead, moves);
        let Some(&corner) = route.first() else { return Ok(()) };
        let announce = |play: &mut Self| {
            play.emit(Event::from(&play.tracker));
            let plan = route.iter().map(|it| it.number()).filter(|_| states.len() == 1).collect();
            let from = look.seen().filter(|_| play.queued.is_empty()).map(|seen| seen.to_string());
            play.emit(Event::Move { corner: corner.number(), opening: false, from, plan });
            play.game.moves.push(corner.number());
            play.queued.push_back(corner);
        };
        // A person must be told the move before they make it. Motors may not be ready for it yet.
        if !self.session.has_motors() {
            announce(self);
            self.session.stage().flow(corner)?;
        } else if self.session.stage().flow(corner)? {
            announce(self);
        }
        Ok(())
    }

    fn recover(&mut self, error: RigError) -> Result<Step, RigError> {
        let was_blind = !error.is_of_the_stage();
        self.session.recover(error)?;
        self.game.surprises += 1;
        let step = self.take_stock();
        if was_blind {
            self.note_start();
            self.unbroken = false;
            self.tracker.allow_unseen_tilts();
        }
        Ok(step)
    }

    fn confirm(&mut self) -> Result<Step, RigError> {
        // Guessed colours that keep being wrong can also be wrong about a win and the move before it.
        let is_luck =
            self.recent_surprises >= 2 && self.game.moves.len() <= self.moves_at_last_surprise + 2;
        if is_luck && !self.session.lights().profile().is_learnt() {
            return Err(RigError::UnknownDisplay(self.session.lights().look_so_far().to_string()));
        }
        // A glance cannot tell a flashing display from a new deal in which a few corners flash.
        if self.game.surprises > 0 && self.tracker.may_have_won_before() {
            self.session
                .lights()
                .look_until(|look, _| look.is_settled() || look.has_an_odd_corner())?;
        }
        let is_unbroken = self.session.catch_up()?;
        let look = self.session.lights().look_so_far();
        // Only a game that has surprised is suspected of having been dealt anew.
        let is_a_game = self.game.surprises > 0 && look.may_be_a_new_deal();
        if is_unbroken && !is_a_game {
            return Ok(Step::Won);
        }
        self.game.surprises += 1;
        self.tracker = if is_a_game && look.is_settled() {
            self.note_start();
            self.unbroken = false;
            Tracker::in_play(self.tracker.up(), self.level, None)
        } else {
            Tracker::among(self.tracker.up(), self.tracker.states(), self.tracker.history())
        };
        Ok(self.take_stock())
    }

    /// `raised` is the corner that came up after the look, if one has.
    fn be_surprised(&mut self, look: &Look, raised: Option<Corner>) -> Result<Step, RigError> {
        let (expected, seen) = (self.tracker.prediction(), look.to_string());
        self.emit(Event::Surprise { expected: expected.clone(), seen: seen.clone() });
        if let Some(raised) = raised {
            self.queued.pop_front_if(|it| *it == raised);
            self.tracker.tilt(raised);
        }
        if self.game.moves.len()
            >= self.moves_at_last_surprise + GOOD_MOVES_TO_FORGIVE + self.queued.len()
        {
            self.recent_surprises = 0;
        }
        (self.recent_surprises, self.game.surprises) =
            (self.recent_surprises + 1, self.game.surprises + 1);
        self.moves_at_last_surprise = self.game.moves.len();
        self.session.stage().wait_for_rest()?;
        self.session.lights().take_more_care();
        let step = self.take_stock();
        // A toy that is taken over cannot be learnt without ending its game, so it gets every chance.
        let patience = if self.is_taking_over { MAX_SURPRISES } else { SURPRISES_TO_DOUBT };
        if self.recent_surprises > patience || self.game.surprises >= MAX_SURPRISES {
            return Err(RigError::BrokenRules { expected, seen });
        }
        Ok(step)
    }

    /// After a surprise or a disturbance, with the stage at rest: follows the corners that came up.
    fn take_stock(&mut self) -> Step {
        let planned = self.game.moves.len() - self.queued.len().min(self.game.moves.len());
        self.game.moves.truncate(planned);
        self.queued.clear();
        let mut last = None;
        while let Some((ended, raised)) = self.session.lights().take_ended() {
            self.tracker.watch(&ended);
            last = Some(raised);
            self.follow(raised);
        }
        if last != Some(self.session.heading()) {
            self.follow(self.session.heading());
        }
        self.tracker.settle();
        // By hand the look under this corner has only just begun, and may hold a short victory display.
        if self.session.has_motors() {
            self.session.lights().look_afresh();
        }
        Step::Look
    }

    fn follow(&mut self, raised: Corner) {
        if raised != self.tracker.up() {
            self.game.moves.push(raised.number());
            self.tracker.tilt(raised);
        }
    }

    /// Works out the state from the lights. It never moves on lights that fit no state.
    fn look(&mut self) -> Result<Step, RigError> {
        let heading = self.session.heading();
        self.session.stage().start_raising(heading)?;
        let mut seen = String::new();
        let (began_us, mut looks) = (self.session.now_us(), 0);
        while looks < LOOKS_AT_NONSENSE {
            let tracker = &mut self.tracker;
            let look = self.session.lights().look_until(|look, taken_us| {
                let may_come = tracker.may_be_won() || look.may_be_a_display();
                (tracker.see(look) && tracker.is_won())
                    || (look.is_settled() && (!may_come || taken_us > VERDICT_US / 2))
            })?;
            if self.tracker.see(&look) && self.tracker.is_won() {
                return Ok(Step::Confirm);
            }
            // A toy may count no tilt until its show is over, and then deal a game by itself.
            // All LEDs together can pass for yellow, so before the first move one odd corner is enough.
            let is_odd = look.has_an_odd_corner() || look.may_flash_alike();
            let is_a_show =
                look.is_a_show() || look.flashes_alike() || (is_odd && self.game.moves.is_empty());
            let waits_out = is_a_show && self.session.now_us() < began_us + SHOW_US;
            if let Some(step) = if waits_out { None } else { self.interpret(&look)? } {
                return Ok(step);
            }
            (seen, looks) = (look.to_string(), looks + u32::from(!waits_out));
            self.session.lights().look_afresh();
        }
        let is_due = self.tracker.may_be_won() && !self.tracker.is_in_play();
        Err(if is_due { RigError::UnknownDisplay(seen) } else { RigError::Nonsense(seen) })
    }

    fn interpret(&mut self, look: &Look) -> Result<Option<Step>, RigError> {
        self.dark_looks = if look.is_dark() { self.dark_looks + 1 } else { 0 };
        if self.dark_looks >= DARK_LOOKS_OF_A_DEAD_TOY {
            return Err(RigError::ToyDark);
        }
        // A dark toy is waiting for a tilt, asleep, or in a state that one move will light up.
        let is_known_dark =
            self.tracker.state().is_some_and(|it| look.allows(it.lights())) && self.dark_looks == 1;
        let may_reopen = self.game.surprises.max(self.reopenings) < MAX_SURPRISES;
        if may_reopen && ((look.is_dark() && !is_known_dark) || look.is_a_show()) {
            if self.dark_looks > 1 {
                self.session.lights().take_more_care();
            }
            self.game.surprises += u32::from(!self.is_taking_over || !self.game.moves.is_empty());
            return self.reopen().map(Some);
        }
        // If the prediction holds after all, the surprise was a misreading.
        if self.tracker.see(look) && self.tracker.rule_out_a_win() && !self.tracker.may_be_waiting()
        {
            return Ok(Some(Step::Fly));
        }
        let fitting = |level| {
            Some(Tracker::in_play(look.up, level, None))
                .map(|mut it| (it.see(look), it))
                .filter(|it| it.0)
        };
        let doubts_level = self.recent_surprises >= 2;
        let Some((_, tracker)) = fitting(self.level.filter(|_| !doubts_level)) else {
            if may_reopen && look.flashes_alike() {
                return self.reopen().map(Some);
            }
            let fits = fitting(None).map(|(_, it)| it.belief().levels()).unwrap_or_default();
            return match self.level.filter(|_| !fits.is_empty() && look.is_settled()) {
                Some(wanted) => Err(RigError::WrongLevel { wanted, fits }),
                None => Ok(None),
            };
        };
        self.note_start();
        self.unbroken = self.game.moves.is_empty();
        self.tracker = tracker;
        Ok(Some(Step::Fly))
    }

    fn note_start(&mut self) {
        if let Some((start, knows_history)) = self.tracker.start().filter(|_| self.unbroken) {
            self.game.start = Some(start.exact().to_string());
            if knows_history && self.game.history.is_empty() {
                self.game.history = start.history().into_iter().map(Corner::number).collect();
            }
        }
    }

    fn emit(&mut self, event: Event) {
        self.session.emit(&event);
    }
}

fn to_ms(seconds: f64) -> f64 {
    (seconds * 1000.0).round() / 1000.0
}
