//! Steps the corners through their lights at level 1, slowly enough for any switch.

use lumirig_sight::ToyProfile;
use lumirig_sight::learn::{self, Learnt, Sample, Stop, Unlearnable};
use lumirig_solver::luminations::{Corner, Exact, Level, Light, State};

use super::{power, record};
use crate::RigError;
use crate::session::Session;

/// For each attempt: the share of the top speed, how long the toy is given to count a move, and how
/// long it is left switched off. An attempt can also fail by chance, because the tour may win.
const ATTEMPTS: [(u8, u64, f64); 4] = [
    (28, 900_000, 7000.0),
    (28, 900_000, 7000.0),
    (20, 1_500_000, 15_000.0),
    (10, 2_500_000, 30_000.0),
];
const LOOK_US: u64 = 900_000;
/// After the first of these numbers of moves each corner has shown each light. More moves give
/// more combinations, for a toy whose corners are hard to tell from each other.
const MOVES: [usize; 2] = [22, 40];
/// A toy that is still dark after so many moves will stay so.
const MOVES_IN_THE_DARK: usize = 6;

/// A game of level 1 whose lights have been learnt.
pub(crate) struct Tour {
    pub learnt: Learnt,
    walk: Walk,
}

/// The moves of a tour, and what was seen.
struct Walk {
    speed_percent: u8,
    settle_us: u64,
    raised: [usize; 4],
    stops: Vec<Stop>,
    /// By stop: the samples from the start of its move.
    legs: Vec<Vec<Sample>>,
    /// Varies the order of the corners.
    shuffle: u32,
}

impl Tour {
    /// Switches the toy on afresh and tours it, with nothing believed about it. `progress` is told
    /// the share that is done.
    pub fn take(
        session: &mut Session,
        progress: impl Fn(&mut Session, f64),
    ) -> Result<Self, RigError> {
        let mut last_failure = None;
        for (attempt, (speed_percent, settle_us, off_ms)) in (0..).zip(ATTEMPTS) {
            let careful = ToyProfile {
                cone_deg: Some(0.0),
                debounce_ms: Some(settle_us as f64 / 1000.0),
                speed_percent: Some(speed_percent),
                off_ms: Some(off_ms),
                ..ToyProfile::default()
            };
            session.lights().believe(|profile| *profile = careful);
            let (raised, stops, legs) = ([0; 4], Vec::new(), Vec::new());
            let mut walk = Walk { speed_percent, settle_us, raised, stops, legs, shuffle: attempt };
            match walk.learn(session, &progress)? {
                Ok(learnt) => return Ok(Self { learnt, walk }),
                Err(failure @ Unlearnable::NotLevelOne(_)) => {
                    last_failure = last_failure.or(Some(failure));
                }
                // A switch that never closed leaves the toy dark too, so that gets a slower try.
                Err(failure @ (Unlearnable::Dark | Unlearnable::Room(_))) if attempt < 2 => {
                    last_failure = Some(failure)
                }
                Err(failure) if attempt == 0 => last_failure = Some(failure),
                Err(failure) => return Err(failure.into()),
            }
        }
        Err(last_failure.unwrap_or(Unlearnable::Dark).into())
    }

    /// The lights now, by sensor.
    pub fn lights(&self) -> [Light; 4] {
        self.learnt.lights(self.walk.raised)
    }

    /// The state now, if each sensor faces its own corner.
    pub fn state(&self, up: Corner) -> Option<State> {
        State::new(Level::ONE, Exact { up, steps: self.learnt.steps(self.walk.raised) }, &[]).ok()
    }

    /// Each move after the opening tilt: its samples, and the lights before and after it.
    pub fn legs(&self) -> impl Iterator<Item = (&[Sample], [[Light; 4]; 2])> {
        let lights = |pair: &[Stop]| [0, 1].map(|at| self.learnt.lights(pair[at].raised));
        self.walk.legs[1..].iter().map(Vec::as_slice).zip(self.walk.stops.windows(2).map(lights))
    }

    /// Makes one more move, which does not win.
    pub fn advance(&mut self, session: &mut Session) -> Result<(), RigError> {
        let state = self.state(session.heading());
        let corner = self
            .walk
            .next_corner(session.heading(), |to| state.is_none_or(|it| !it.tilt(to).is_solved()));
        self.walk.raise(session, corner, true)
    }
}

impl Walk {
    fn learn(
        &mut self,
        session: &mut Session,
        progress: &impl Fn(&mut Session, f64),
    ) -> Result<Result<Learnt, Unlearnable>, RigError> {
        progress(session, 0.0);
        let dark = power::switch_on_and_watch(session)?;
        self.raise(session, Corner::ALL[1 + self.shuffle as usize % 3], false)?;
        loop {
            let corner = self.next_corner(session.heading(), |_| true);
            self.raise(session, corner, true)?;
            let moves = self.stops.len() - 1;
            progress(session, (moves as f64 / MOVES[0] as f64).min(1.0));
            if moves == MOVES_IN_THE_DARK
                && let Some(cause) = learn::unlit(&dark, &self.stops)
            {
                return Ok(Err(cause));
            }
            if MOVES.contains(&moves) {
                let outcome = learn::colours(&dark, &self.stops);
                let is_plain = outcome.as_ref().is_ok_and(Learnt::is_plain);
                if is_plain || moves == MOVES[1] {
                    return Ok(outcome);
                }
            }
        }
    }

    /// One of the corners that have been raised least. A strict round would make each corner's
    /// light go with the others', and the leaks between them could not be told from its own.
    fn next_corner(&mut self, up: Corner, is_allowed: impl Fn(Corner) -> bool) -> Corner {
        self.shuffle = self.shuffle.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        let rank = |corner: &Corner| {
            4 * self.raised[corner.index()]
                + (self.shuffle >> (8 + 5 * corner.index())) as usize % 9
        };
        up.others().filter(|&it| is_allowed(it)).min_by_key(rank).unwrap_or(up)
    }

    fn raise(
        &mut self,
        session: &mut Session,
        corner: Corner,
        is_a_move: bool,
    ) -> Result<(), RigError> {
        let mut leg = Vec::new();
        session.lights().bear_with_sensors();
        let mut outcome = session.stage().start_raising_at(corner, self.speed_percent);
        while outcome.is_ok() && (leg.is_empty() || !session.is_at_rest()) {
            outcome = session.next_frame().map(|frame| leg.push((frame.attitude, frame.readings)));
        }
        // A person's other move is a move of the tour all the same.
        if !matches!(outcome, Err(RigError::OtherMove { .. })) {
            outcome?;
        }
        self.raised[session.heading().index()] += usize::from(is_a_move);
        leg.extend(record(session, self.settle_us)?);
        let samples = record(session, LOOK_US)?;
        leg.extend(&samples);
        self.stops.push(Stop { raised: self.raised, samples });
        self.legs.push(leg);
        Ok(())
    }
}
