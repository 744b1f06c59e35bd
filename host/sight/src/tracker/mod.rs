//! Follows a game: which states fit all that has been seen, and whether it is won.

mod win;

use std::collections::VecDeque;

use lumirig_solver::luminations::{Belief, Corner, Level, Light, State};

use crate::Look;
use crate::look::RULED_OUT;

/// A look that leaves more combinations of lights than this says too little to list their states.
const MOST_COMBINATIONS: u32 = 300;
/// A wrong belief that went unnoticed is looked for this many moves back.
const DOUBTED_MOVES: usize = 3;

/// A state that the toy may be in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    now: State,
    /// How much all that was seen speaks against it.
    cost: u8,
    /// The state that led to it, from when the game was first followed.
    start: State,
}

/// States of which nothing has been seen yet. What is `None` is unknown.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Deal {
    level: Option<Level>,
    history: Option<Vec<Corner>>,
    steps: Option<[u8; 4]>,
}

/// What the toy may be doing.
#[derive(Clone, Debug, Default)]
struct Hypotheses {
    /// A solved state stands for the victory display.
    candidates: Vec<Candidate>,
    deals: Vec<Deal>,
    /// It shows no game, and its next tilt opens one: of this level, if that is known.
    waiting: Option<Option<Level>>,
    is_off: bool,
}

impl Hypotheses {
    fn is_empty(&self) -> bool {
        self.candidates.is_empty()
            && self.deals.is_empty()
            && self.waiting.is_none()
            && !self.is_off
    }
}

/// One toy, as far as its lights and the rules tell.
#[derive(Clone, Debug)]
pub struct Tracker {
    up: Corner,
    /// The last two corners that were up before, oldest first.
    history: Vec<Corner>,
    /// What the rules predict for the corner that is up, and what the toy was doing before it.
    predicted: Hypotheses,
    before: Hypotheses,
    /// What is left of that by the latest look.
    fitting: Hypotheses,
    /// That look, whether the move was taken as counted, and whether anything fitted.
    seen: Option<(Look, bool, bool)>,
    is_won: bool,
    /// Whether a look has failed to fit since the last one that left no light open.
    is_doubted: bool,
    /// Whether the lights before the last move could have been a victory display.
    was_like_a_win: bool,
    /// What was believed before each of the last few moves.
    earlier: VecDeque<Vec<State>>,
    next_scramble: Option<[u8; 4]>,
}

impl Tracker {
    fn new(up: Corner, predicted: Hypotheses) -> Self {
        Self {
            up,
            history: Vec::new(),
            fitting: predicted.clone(),
            predicted,
            before: Hypotheses::default(),
            seen: None,
            is_won: false,
            is_doubted: false,
            was_like_a_win: false,
            earlier: VecDeque::new(),
            next_scramble: None,
        }
    }

    /// A toy that may be doing anything, at any level or at one that is known.
    pub fn unknown(up: Corner, level: Option<Level>) -> Self {
        let deals = vec![Deal { level, history: None, steps: None }];
        Self::new(up, Hypotheses { deals, waiting: Some(level), ..Hypotheses::default() })
    }

    /// A toy in a game of which only the level and the corners that were up before may be known.
    pub fn in_play(up: Corner, level: Option<Level>, history: Option<&[Corner]>) -> Self {
        let deals = vec![Deal { level, history: history.map(Vec::from), steps: None }];
        let tracker = Self::new(up, Hypotheses { deals, ..Hypotheses::default() });
        Self { history: history.unwrap_or_default().into(), ..tracker }
    }

    /// A toy without power.
    pub fn off(up: Corner) -> Self {
        Self::new(up, Hypotheses { is_off: true, ..Hypotheses::default() })
    }

    /// A toy that has just been switched on, which chooses its level.
    pub fn switched_on(up: Corner) -> Self {
        Self::new(
            up,
            Hypotheses { waiting: Some(Some(Level::ALL[up.index()])), ..Hypotheses::default() },
        )
    }

    /// A toy in one of these states. `history` may be longer than their level remembers.
    pub fn among(up: Corner, states: impl IntoIterator<Item = State>, history: &[Corner]) -> Self {
        let candidates =
            states.into_iter().map(|now| Candidate { now, cost: 0, start: now }).collect();
        let tracker = Self::new(up, Hypotheses { candidates, ..Hypotheses::default() });
        Self { history: history.into(), ..tracker }
    }

    /// Says that the toy may have been tilted unseen, so that it may be in any state of its level.
    /// Lights that are as predicted do not rule that out, because they show no history.
    pub fn allow_unseen_tilts(&mut self) {
        let deal = Deal { level: self.level(), history: None, steps: None };
        if self.is_in_play() && !self.may_be_won() {
            self.settle();
            self.predicted.deals = vec![deal];
            self.fitting = self.predicted.clone();
        }
    }

    /// Says what the next scramble will be.
    pub fn expect_scramble(&mut self, steps: [u8; 4]) {
        self.next_scramble = Some(steps);
    }

    /// Another corner has come up.
    pub fn tilt(&mut self, to: Corner) {
        if to == self.up {
            return;
        }
        self.note_doubt();
        self.was_like_a_win = self.may_show_a_display();
        let from = std::mem::replace(&mut self.up, to);
        self.history.push(from);
        self.history.drain(..self.history.len().saturating_sub(2));
        self.earlier.push_back(self.states().collect());
        self.earlier.drain(..self.earlier.len().saturating_sub(DOUBTED_MOVES));
        self.before = std::mem::take(&mut self.fitting);

        let mut next = Hypotheses { is_off: self.before.is_off, ..Hypotheses::default() };
        let mut open = |level: Option<Level>, history: Option<Vec<Corner>>| {
            let deal = Deal { level, history, steps: self.next_scramble };
            if !next.deals.contains(&deal) {
                next.deals.push(deal);
            }
        };
        if let Some(level) = self.before.waiting {
            let is_fresh = self.history.len() == 1 && self.before.deals.is_empty();
            open(level, is_fresh.then(|| vec![from]));
        }
        for Candidate { now, .. } in self.before.candidates.iter().filter(|it| it.now.is_solved()) {
            let level = after_a_win(now.level());
            open(Some(level), Some(self.history.clone()));
            // Nobody has published whether a replay remembers the game before it.
            if level == now.level() {
                open(Some(level), Some(vec![from]));
            }
        }
        self.next_scramble.take_if(|_| !next.deals.is_empty());
        let unseen =
            self.before.deals.iter().map(|deal| Deal { history: None, steps: None, ..*deal });
        next.deals.extend(unseen);
        next.deals.dedup();
        let unsolved = self.before.candidates.iter().filter(|it| !it.now.is_solved());
        next.candidates = unsolved.map(|it| Candidate { now: it.now.tilt(to), ..*it }).collect();
        next.candidates.sort_unstable();
        next.candidates.dedup_by_key(|it| (it.now, it.start));
        (self.fitting, self.predicted, self.seen, self.is_won) = (next.clone(), next, None, false);
    }

    /// Weighs what has been seen since the last tilt, which the toy must have counted. It takes the
    /// place of any earlier look since then. Returns whether it fits; if not, nothing is ruled out.
    pub fn see(&mut self, look: &Look) -> bool {
        self.weigh(look, true)
    }

    /// As [`see`](Self::see), but a corner that was up only briefly may not have been counted.
    pub fn watch(&mut self, look: &Look) -> bool {
        self.weigh(look, look.is_counted)
    }

    /// Keeps what the latest look has ruled out, because the next will begin afresh.
    pub fn settle(&mut self) {
        self.note_doubt();
        (self.predicted, self.before, self.seen) =
            (self.fitting.clone(), Hypotheses::default(), None);
    }

    /// Rules out the victory display, which has had its time to show. Returns whether anything
    /// else fits; if not, nothing is ruled out.
    pub fn rule_out_a_win(&mut self) -> bool {
        let is_in_play = self.is_in_play();
        if is_in_play {
            self.predicted.candidates.retain(|it| !it.now.is_solved());
            self.fitting.candidates.retain(|it| !it.now.is_solved());
        } else if self.may_be_won() {
            // The lights of a game that goes on can later look like a display, as the toy falls asleep.
            self.is_doubted |=
                self.seen.is_some_and(|(look, ..)| look.has_evidence() && !win::is_like_one(&look));
        }
        is_in_play
    }

    fn may_show_a_display(&self) -> bool {
        let Some((look, ..)) = self.seen else { return false };
        // Level 5 often ends on four flashing yellows, and then the moves before vouch for them.
        let is_foretold = self.earlier.len() >= 2
            && !self.is_doubted
            && self.state().is_some_and(|it| !it.is_solved() && look.allows(it.lights()));
        // No move has yet shown that the first lights are of a game, so a doubt counts against them.
        let is_unproved = self.earlier.is_empty() && look.may_flash_alike();
        is_unproved || (win::is_like_one(&look) && !(is_foretold && look.flashes_alike()))
    }

    fn note_doubt(&mut self) {
        match self.seen {
            Some((_, _, false)) => self.is_doubted = true,
            Some((look, ..)) if look.is_settled() && !self.may_be_won() => self.is_doubted = false,
            _ => {}
        }
    }

    fn weigh(&mut self, look: &Look, is_counted: bool) -> bool {
        if let Some((_, _, fits)) = self.seen.filter(|it| (it.0, it.1) == (*look, is_counted)) {
            return fits;
        }
        let mut fitting = Hypotheses::default();
        if look.up == self.up {
            narrow(&self.predicted, look, &mut fitting);
        }
        if !is_counted && look.up == self.up {
            narrow(&self.before, look, &mut fitting);
        }
        let least = fitting.candidates.iter().map(|it| it.cost).min().unwrap_or(0);
        fitting.candidates.iter_mut().for_each(|it| it.cost -= least);
        fitting.candidates.retain(|it| it.cost < 2 * RULED_OUT || it.now.is_solved());
        let is_solved = |it: &Candidate| it.now.is_solved() && it.now.up() == look.up;
        let is_due = fitting.candidates.iter().any(is_solved);
        let origins = self
            .earlier
            .iter()
            .flatten()
            .copied()
            .chain(fitting.candidates.iter().map(|it| it.now));
        self.is_won |= is_due
            && win::is_shown(
                &if self.was_like_a_win { win::without_early_readings(look) } else { *look },
                self.earlier.back().map_or(&[], |it| it),
                origins,
                self.is_doubted,
            );
        if self.is_won {
            fitting = Hypotheses { candidates: fitting.candidates, ..Hypotheses::default() };
            fitting.candidates.retain(is_solved);
        }
        let fits = !fitting.is_empty();
        if fits {
            self.fitting = fitting;
        }
        self.seen = Some((*look, is_counted, fits));
        fits
    }

    /// The corner that is up.
    pub fn up(&self) -> Corner {
        self.up
    }

    /// The last two corners that were up before, oldest first.
    pub fn history(&self) -> &[Corner] {
        &self.history
    }

    /// Whether the lights before the last tilt could have been a display, so that it dealt a game.
    pub fn may_have_won_before(&self) -> bool {
        self.was_like_a_win
    }

    /// Whether the last move was predicted to win, and the toy has been seen to show it.
    pub fn is_won(&self) -> bool {
        self.is_won
    }

    /// Whether the last move may have won.
    pub fn may_be_won(&self) -> bool {
        self.states().any(State::is_solved)
    }

    /// Whether a game may be under way, so that a tilt is a move.
    pub fn is_in_play(&self) -> bool {
        self.states().any(|state| !state.is_solved()) || !self.fitting.deals.is_empty()
    }

    /// Whether the toy may be waiting for the tilt that opens a game.
    pub fn may_be_waiting(&self) -> bool {
        self.fitting.waiting.is_some()
    }

    /// Whether the toy has no power.
    pub fn is_off(&self) -> bool {
        self.fitting.is_off
    }

    /// Whether too little has been seen to list the states.
    pub fn is_open(&self) -> bool {
        !self.fitting.deals.is_empty()
    }

    /// The states that fit. There may be repeats.
    pub fn states(&self) -> impl Iterator<Item = State> + Clone {
        self.fitting.candidates.iter().map(|it| it.now)
    }

    /// The states that fit.
    pub fn belief(&self) -> Belief {
        Belief::from_states(self.states())
    }

    /// The state, if it is certain.
    pub fn state(&self) -> Option<State> {
        agreed(self.states()).filter(|_| !self.is_open() && !self.may_be_waiting())
    }

    /// The likeliest states, and at most so many.
    pub fn likeliest(&self, most: usize) -> Belief {
        let mut candidates = self.fitting.candidates.clone();
        candidates.sort_by_key(|it| (it.cost, it.now.distance()));
        Belief::from_states(candidates.into_iter().take(most).map(|it| it.now))
    }

    /// The state from which the game was followed, if all agree on it, and whether they also agree
    /// on its history.
    pub fn start(&self) -> Option<(State, bool)> {
        let starts = || self.fitting.candidates.iter().map(|it| it.start);
        agreed(starts().map(State::exact))?;
        Some((starts().next()?, agreed(starts().map(State::history)).is_some()))
    }

    /// The level in play or about to be opened, if that is certain. After a win it is the level won.
    pub fn level(&self) -> Option<Level> {
        let Hypotheses { deals, waiting, .. } = &self.fitting;
        let unseen = deals.iter().map(|deal| deal.level).chain(*waiting);
        agreed(self.states().map(|state| Some(state.level())).chain(unseen)).flatten()
    }

    /// The level that the next tilt plays or opens, if that is certain.
    pub fn coming_level(&self) -> Option<Level> {
        self.level().map(|level| {
            if self.may_be_won() && !self.is_in_play() { after_a_win(level) } else { level }
        })
    }

    /// What the rules predict, with `?` for a corner that may show several lights.
    pub fn prediction(&self) -> String {
        let letters = Corner::ALL.map(|corner| {
            agreed(self.states().map(|state| state.lights()[corner.index()]))
                .map_or('?', Light::letter)
        });
        match (self.level(), self.is_in_play()) {
            (_, false) if self.may_be_won() => "a win".into(),
            (_, false) => format!("{}xxxx", self.up),
            (_, true) if letters != ['?'; 4] && !self.is_open() => {
                format!("{}{}", self.up, String::from_iter(letters))
            }
            (Some(level), true) => format!("a state of level {level}"),
            (None, true) => "a state of the game".into(),
        }
    }
}

/// Adds to `fitting` the hypotheses that a look allows.
fn narrow(all: &Hypotheses, look: &Look, fitting: &mut Hypotheses) {
    for candidate in &all.candidates {
        // Nobody has published the victory display, so only time can rule it out.
        let cost =
            if candidate.now.is_solved() { Some(0) } else { look.cost(candidate.now.lights()) };
        let cost = cost.map(|cost| candidate.cost.saturating_add(cost));
        fitting.candidates.extend(cost.map(|cost| Candidate { cost, ..*candidate }));
    }
    for deal in &all.deals {
        let is_in_level = |light| deal.level.is_none_or(|level| level.cycle().contains(&light));
        let choices = look
            .corners
            .iter()
            .map(|it| it.possible().iter().filter(|&it| is_in_level(it)).count());
        if choices.product::<usize>() > MOST_COMBINATIONS as usize && deal.steps.is_none() {
            fitting.deals.push(deal.clone());
            continue;
        }
        let allows = |corner: Corner, light: Light| {
            look.corners[corner.index()].costs[light.index()] < RULED_OUT
        };
        let playable = |steps: &[u8; 4]| {
            deal.level
                .is_none_or(|level| steps.iter().all(|&it| usize::from(it) < level.cycle().len()))
        };
        let steps = deal.steps.filter(playable);
        for &now in Belief::fitting(deal.level, look.up, deal.history.as_deref(), allows).states() {
            // No toy deals a game that is already won.
            if !now.is_solved() && steps.is_none_or(|steps| steps == now.exact().steps) {
                let cost = look.cost(now.lights()).unwrap_or(0);
                fitting.candidates.push(Candidate { now, cost, start: now });
            }
        }
    }
    let is_dark = look.allows([Light::Off; 4]);
    fitting.is_off |= all.is_off && is_dark;
    // A toy that is not known to have been switched on may be showing a win from before.
    let may_celebrate = !all.deals.is_empty() && look.may_be_a_display();
    fitting.waiting = fitting.waiting.or(all.waiting.filter(|_| is_dark || may_celebrate));
}

fn after_a_win(level: Level) -> Level {
    if level == Level::FOUR { Level::FIVE } else { level }
}

fn agreed<T: PartialEq>(mut values: impl Iterator<Item = T>) -> Option<T> {
    let first = values.next()?;
    values.all(|value| value == first).then_some(first)
}

#[cfg(test)]
mod tests;
