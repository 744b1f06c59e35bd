//! Holds the lights against the rules, and keeps the record of each game.
//!
//! Whenever the toy may have been moved unseen, lights that do not fit start it afresh, and the toy
//! is not blamed.

use lumirig_sight::{Attitude, Look, Sight, Tracker};
use lumirig_solver::luminations::{Colour, Corner, Level, Light, State};
use lumirig_trace::Stamp;

use super::anomaly::{Anomalies, AnomalyKind, Breach};
use super::course::Course;
use super::record::GameRecord;

/// Lights that are certain are looked at afresh this often, to notice a change without a tilt.
const REFRESH_US: u64 = 1_000_000;
/// A victory display that has not shown itself by then is none.
const VERDICT_US: u64 = 4_500_000;
/// Wrong lights that follow each other more closely than this have one cause.
const ONE_CAUSE_US: u64 = 8_000_000;
/// Of a longer game, the moves are counted and not kept.
const MAX_KEPT_MOVES: usize = 10_000;

/// What the coming up of a corner was to the game.
#[derive(Clone, Copy, Default, PartialEq)]
enum Role {
    #[default]
    Nothing,
    Opening,
    Move,
}

/// The time for which one corner is up.
#[derive(Default)]
struct Visit {
    role: Role,
    /// Whether the rules predict its lights, and those have yet to be seen.
    is_unchecked: bool,
    /// Whether its lights have been certain, and whether they were dark then.
    was_dark: Option<bool>,
    look_began_us: u64,
    /// Whether its lights still fitted when the next corner came up. A switch that is quicker than
    /// was believed puts the next move's lights at the end of the look.
    fitted_until_left: bool,
}

/// Lights that did not fit, while the next look is awaited.
struct Suspicion {
    breach: Breach,
    /// Whether they were the first lights after a move, and certain. Later looks can span a change.
    is_firm: bool,
    /// In colours that are only guessed, the room's light can make a corner fit nothing.
    is_misread: bool,
}

/// Follows the games of one toy.
pub struct Referee {
    tracker: Tracker,
    /// Whether a misfit is the toy's fault.
    is_sure: bool,
    pub(super) is_lenient: bool,
    visit: Visit,
    /// The last corner that the toy has surely counted.
    counted: Corner,
    course: Option<Course>,
    suspicion: Option<Suspicion>,
    last_misfit_us: Option<u64>,
    has_gone_dark: bool,
    /// How many games the pilot has begun, and whether it is playing.
    pilot: (u64, bool),
    /// The game that is under way, or the last one until the next begins.
    pub game: Option<GameRecord>,
    /// The games before that one, until somebody takes them.
    pub earlier_games: Vec<GameRecord>,
    /// What has been seen under the corner that is up.
    pub lights: Option<Look>,
    /// How many moves had a result that could be held against the rules.
    pub checked: u64,
    /// The first that broke them.
    pub breach: Option<Breach>,
    pub(super) anomalies: Anomalies,
}

impl Default for Referee {
    fn default() -> Self {
        Self {
            tracker: Tracker::unknown(Corner::ONE, None),
            is_sure: false,
            is_lenient: false,
            visit: Visit::default(),
            counted: Corner::ONE,
            course: None,
            suspicion: None,
            last_misfit_us: None,
            has_gone_dark: false,
            pilot: (0, false),
            game: None,
            earlier_games: Vec::new(),
            lights: None,
            checked: 0,
            breach: None,
            anomalies: Anomalies::default(),
        }
    }
}

impl Referee {
    /// The states that fit what has been seen.
    pub fn tracker(&self) -> &Tracker {
        &self.tracker
    }

    /// The state that the toy shows, if that is certain.
    pub(super) fn shown_state(&self) -> Option<State> {
        self.tracker.state().filter(|state| self.suspicion.is_none() && !state.is_solved())
    }

    /// Says that the toy may have been moved unseen.
    pub(super) fn doubt(&mut self) {
        self.is_sure = false;
        self.course.iter_mut().for_each(Course::doubt);
        self.suspicion.take_if(|suspicion| !suspicion.is_firm);
    }

    /// Says that samples are missing for long enough to hide whole moves.
    pub(super) fn note_gap(&mut self) {
        self.doubt();
        self.tracker.allow_unseen_tilts();
        self.game.iter_mut().for_each(|game| game.is_unbroken = false);
    }

    pub(super) fn lose_track(&mut self) {
        self.begin(Tracker::unknown(self.tracker.up(), None), false);
        self.has_gone_dark = true;
    }

    /// Takes the pilot's word for a win that the rules predict. The pilot stops the samples as soon
    /// as it has seen the display, which can be a reading before this has.
    pub(super) fn accept_win(&mut self) {
        let is_due = self.tracker.may_be_won();
        self.game.iter_mut().for_each(|game| game.solved |= is_due);
    }

    pub(super) fn note_pilot(&mut self, is_playing: bool) {
        self.pilot = (self.pilot.0 + u64::from(is_playing), is_playing);
        self.is_lenient &= !is_playing;
    }

    /// Ends the game, and follows the toy from what this tracker knows.
    pub(super) fn begin(&mut self, tracker: Tracker, is_sure: bool) {
        self.finish();
        (self.counted, self.visit, self.lights) = (tracker.up(), Visit::default(), None);
        (self.tracker, self.is_sure, self.has_gone_dark) = (tracker, is_sure, false);
    }

    /// A toy may ignore its test port, so its first lights after this are not held against it.
    pub(super) fn place(&mut self, state: State, history: &[Corner]) {
        self.begin(Tracker::among(state.up(), [state], history), false);
        self.game =
            Some(GameRecord { is_unbroken: true, began_s: f64::NAN, ..GameRecord::default() });
    }

    pub(super) fn finish(&mut self) {
        if let Some(suspicion) = self.suspicion.take().filter(|suspicion| suspicion.is_firm) {
            self.report(suspicion.breach, false, 0);
        }
        self.earlier_games.extend(self.game.take());
        self.course = None;
    }

    /// Takes in the look so far, and the last one under the corner before if another has come up.
    pub(super) fn see(
        &mut self,
        stamp: Stamp,
        attitude: &Attitude,
        sight: &mut Sight,
        ended: Option<Look>,
    ) {
        let (look, now_us) = (sight.look(), attitude.time_us);
        if let Some(ended) =
            ended.filter(|ended| ended.up == self.tracker.up() && self.lights.is_some())
        {
            self.weigh(stamp, now_us, &ended, true);
            self.end_visit(&ended);
            self.correct_moves();
            self.enter(look.up, stamp, sight.raised_at_us());
        } else if look.up != self.tracker.up() {
            // Nothing has been seen yet, so no corner was ever known to be up.
            let tracker = if self.tracker.is_off() {
                Tracker::off(look.up)
            } else {
                Tracker::unknown(look.up, None)
            };
            self.begin(tracker, false);
        }
        if self.visit.was_dark.is_none() {
            self.lights = Some(look);
        }
        if let Some(game) = self.game.as_mut().filter(|game| game.began_s.is_nan()) {
            (game.began_s, game.began_us) = (stamp.seconds(), now_us);
        }
        let is_overdue = now_us > sight.raised_at_us() + VERDICT_US;
        let fits = self.weigh(stamp, now_us, &look, false)
            && !(is_overdue && self.lacks_its_win(stamp, now_us, &look));
        self.visit.fitted_until_left =
            attitude.up != look.up && (fits || self.visit.fitted_until_left);
        let may_go_on = !self.tracker.is_won() && self.tracker.may_be_won() && !is_overdue;
        let is_due = now_us > self.visit.look_began_us + REFRESH_US && !may_go_on;
        if look.is_settled() && (is_due || !fits) {
            self.visit.was_dark = Some(look.is_dark());
            if fits {
                self.lights = Some(look);
                self.correct_moves();
                // States that look alike can still differ in the moves that led to them.
                self.course.take_if(|_| self.tracker.state().is_some());
            }
            if !self.tracker.is_won() {
                self.tracker.settle();
            }
            sight.look_afresh(now_us);
            self.visit.look_began_us = now_us;
        }
        let has_begun = self.course.as_ref().is_some_and(Course::has_begun);
        if fits && !has_begun && (look.is_counted || look.is_settled()) {
            let game = self.game.as_ref().filter(|game| game.raised.len() < MAX_KEPT_MOVES);
            self.course = game.and_then(|game| Course::from(&self.tracker, game.raised.len()));
        }
    }

    /// Returns whether the look fits.
    fn weigh(&mut self, stamp: Stamp, now_us: u64, look: &Look, is_last: bool) -> bool {
        if self.tracker.is_won() {
            return true;
        }
        let fits = self.tracker.watch(look);
        let is_whole = look.is_settled() || (is_last && look.has_evidence());
        self.checked += u64::from(
            self.visit.is_unchecked && (is_whole || self.tracker.is_won()) && self.is_sure,
        );
        self.visit.is_unchecked &= !is_whole && !self.tracker.is_won();
        if fits {
            self.note_game();
            if self.tracker.is_won() {
                self.correct_moves();
                self.course = None;
            }
            if is_whole {
                if let Some(suspicion) = self.suspicion.take().filter(|suspicion| suspicion.is_firm)
                {
                    self.report(suspicion.breach, false, now_us);
                }
                self.has_gone_dark &= look.allows([Light::Off; 4]);
                self.is_sure = !self.has_gone_dark && !self.tracker.is_off();
            }
        } else if is_whole {
            self.misfit(stamp, now_us, look);
        }
        fits
    }

    /// Returns whether nothing but a win was predicted, and the toy plainly shows none.
    fn lacks_its_win(&mut self, stamp: Stamp, now_us: u64, look: &Look) -> bool {
        if self.tracker.is_won()
            || !self.tracker.may_be_won()
            || !look.is_settled()
            || self.tracker.rule_out_a_win()
        {
            return false;
        }
        let may_be_one = look.is_dark()
            || look.is_a_show()
            || look.flashes_alike()
            || look.allows([Light::Steady(Colour::Red); 4]);
        if !may_be_one {
            self.misfit(stamp, now_us, look);
        }
        !may_be_one
    }

    fn misfit(&mut self, stamp: Stamp, now_us: u64, look: &Look) {
        // Level 5 has a state for nearly any lights, so a wrong level would never be left.
        let doubts_level = self.has_just_misfit(now_us);
        let moves = self.game.as_ref().map_or(0, |game| game.moves);
        let first_number = self.suspicion.as_ref().map_or(moves, |it| it.breach.number);
        // No rule says what a toy shows while it waits for a tilt.
        self.is_sure &= !(self.tracker.may_be_waiting() && look.may_be_a_display());
        let (latest, is_dark) = (self.suspect(stamp, moves, look), look.allows([Light::Off; 4]));
        match self.suspicion.take() {
            Some(first) if first.is_misread || (latest.is_misread && !first.is_firm) => {
                self.is_sure = false
            }
            Some(first) => self.report(first.breach, is_dark, now_us),
            None if self.is_sure && !self.is_lenient => {
                self.suspicion = Some(latest);
                return;
            }
            None => {}
        }
        self.follow_afresh(look, !is_dark && self.is_sure && !doubts_level);
        // Lights that change before the first move were not the game's start.
        if let Some(game) = self.game.as_mut().filter(|_| first_number == 0) {
            (game.start, game.fewest) = (None, None);
        }
    }

    /// How much these lights, which do not fit after so many moves, say against the toy.
    fn suspect(&self, stamp: Stamp, moves: u64, look: &Look) -> Suspicion {
        let breach = Breach {
            game: self.pilot.1.then_some(self.pilot.0),
            number: moves,
            action: format!("raise {}", look.up),
            expected: self.tracker.prediction(),
            seen: look.to_string(),
            stamp,
        };
        let is_misread = !look.has_learnt_colours && !look.is_a_show() && look.has_an_odd_corner();
        let is_firm = self.visit.was_dark.is_none()
            && self.visit.role == Role::Move
            && !look.allows([Light::Off; 4])
            && !is_misread
            && !self.visit.fitted_until_left
            && look.is_counted;
        Suspicion { breach, is_firm, is_misread }
    }

    /// Gives up what was believed, and goes on from these lights.
    fn follow_afresh(&mut self, look: &Look, keeps_level: bool) {
        let levels = [self.tracker.level().filter(|_| keeps_level), None];
        let trackers = levels.map(|level| Tracker::unknown(look.up, level));
        let fitting = trackers.into_iter().find_map(|mut it| it.watch(look).then_some(it));
        self.tracker = fitting.unwrap_or_else(|| Tracker::unknown(look.up, None));
        (self.is_sure, self.lights) = (false, Some(*look));
        self.game.iter_mut().for_each(|game| game.is_unbroken = false);
    }

    fn has_just_misfit(&self, now_us: u64) -> bool {
        self.last_misfit_us.is_some_and(|last_us| now_us.abs_diff(last_us) <= ONE_CAUSE_US)
    }

    fn report(&mut self, breach: Breach, is_dark: bool, now_us: u64) {
        let is_news = !self.has_just_misfit(now_us);
        self.last_misfit_us = Some(now_us);
        if is_dark && !std::mem::replace(&mut self.has_gone_dark, true) {
            self.anomalies.add(
                breach.stamp,
                AnomalyKind::ToyDark,
                format!("the toy went dark, where the rules give {}", breach.expected),
            );
        } else if is_news && !is_dark {
            self.anomalies.add(breach.stamp, AnomalyKind::BrokenRule, breach.to_string());
        }
        // A person may switch their toy off, but nobody does while the pilot plays.
        if !is_dark || breach.game.is_some() {
            self.breach.get_or_insert(breach);
        }
    }

    fn note_game(&mut self) {
        let Some(game) = self.game.as_mut().filter(|game| !game.solved) else { return };
        (game.solved, game.level) =
            (self.tracker.is_won(), self.tracker.level().map(Level::number).or(game.level));
        if game.start.is_none()
            && game.is_unbroken
            && !self.tracker.is_open()
            && let Some((start, true)) =
                self.tracker.start().filter(|_| self.tracker.level().is_some())
        {
            (game.start, game.fewest) =
                (Some(start.exact().to_string()), Some(start.distance().into()));
        }
    }

    /// Makes the game's moves those that explain the lights.
    fn correct_moves(&mut self) {
        let Some((course, game)) = self.course.as_mut().zip(self.game.as_mut()) else { return };
        let Some(moves) = course.explain(&self.tracker) else { return };
        game.raised.truncate(course.moves_before);
        game.raised.extend(moves.iter().map(|corner| corner.number()));
        game.moves = game.raised.len() as u64;
        self.counted = moves.last().copied().unwrap_or(course.first_up());
    }

    fn end_visit(&mut self, ended: &Look) {
        if ended.has_evidence() && !ended.may_be_a_display() {
            self.tracker.rule_out_a_win();
        }
        let has_changed =
            self.tracker.states().all(|it| it.up() == ended.up) && self.tracker.state().is_some();
        let is_counted = ended.is_counted || self.visit.was_dark.is_some() || has_changed;
        if is_counted {
            self.counted = ended.up;
        } else {
            self.course.iter_mut().for_each(|course| course.cut_short(self.pilot.1));
        }
        let is_dark = self.visit.was_dark.unwrap_or(ended.allows([Light::Off; 4]));
        let tracker = &self.tracker;
        let is_waiting = (tracker.may_be_won() && !tracker.is_in_play())
            || (tracker.may_be_waiting()
                && (is_dark || ended.is_a_show() || !tracker.is_in_play()));
        self.visit.role = match (self.visit.role, &mut self.game) {
            _ if tracker.is_off() => Role::Nothing,
            // A corner that was up too briefly for the toy is left out of the game.
            (Role::Opening, game) if !is_counted => {
                *game = None;
                Role::Opening
            }
            (Role::Move, Some(game)) if !is_counted => {
                game.moves = game.moves.saturating_sub(1);
                game.raised.truncate(game.moves as usize);
                Role::Move
            }
            _ if is_waiting => Role::Opening,
            (_, game) => {
                game.iter_mut().for_each(|game| game.is_unbroken &= !tracker.is_open());
                Role::Move
            }
        };
    }

    /// The role of the visit has been set to what a tilt now is.
    fn enter(&mut self, corner: Corner, stamp: Stamp, raised_us: u64) {
        let role = if corner == self.counted { Role::Nothing } else { self.visit.role };
        // The toy may well be waiting still, if the opening tilt was broken off and undone, or if
        // it lay so askew that it may have had this corner up all along.
        let is_undone =
            role == Role::Nothing && self.visit.role == Role::Opening && self.game.is_none();
        if is_undone || (self.tracker.is_open() && self.tracker.may_be_waiting()) {
            self.tracker = Tracker::unknown(corner, self.tracker.level());
        } else {
            self.tracker.tilt(corner);
        }
        self.course =
            self.course.take().filter(|_| role != Role::Opening).and_then(|it| it.enter(corner));
        let is_unchecked = role == Role::Move && !self.tracker.is_open();
        self.visit = Visit { role, is_unchecked, look_began_us: raised_us, ..Visit::default() };
        let fresh = GameRecord {
            began_s: (stamp.host_us / 1000) as f64 / 1e3,
            began_us: raised_us,
            ..GameRecord::default()
        };
        match role {
            Role::Nothing => {}
            Role::Opening => self
                .earlier_games
                .extend(self.game.replace(GameRecord { is_unbroken: true, ..fresh })),
            Role::Move => {
                self.earlier_games.extend(self.game.take_if(|game| game.solved));
                let game = self.game.get_or_insert(fresh);
                game.raised
                    .extend(Some(corner.number()).filter(|_| game.raised.len() < MAX_KEPT_MOVES));
                game.moves += 1;
                game.seconds = (raised_us.saturating_sub(game.began_us) / 1000) as f64 / 1e3;
            }
        }
    }
}
