//! The game that a rig is in, whoever plays it. The page draws this, and works out nothing itself.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use lumirig_host::session::Build;
use lumirig_jobs::follow::Follower;
use lumirig_jobs::kinds::Move;
use lumirig_jobs::{Job, store};
use lumirig_protocol::DeviceKind;
use lumirig_solver::luminations::Belief;
use lumirig_trace::stored::{Board, Event, Step};
use lumirig_trace::{Entry, Record, Stamp};
use serde::Serialize;
use utoipa::ToSchema;

use crate::hint::Position;

/// Samples come 30 times a second, and a link gives a device up after about one second without any.
pub(crate) const SILENCE: Duration = Duration::from_secs(2);

/// A game as it stands.
#[derive(Clone, Debug, Default, PartialEq, Serialize, ToSchema)]
pub(crate) struct GameView {
    /// `luminations`, `alien-tiles`, `lights-on` or `saturn`, once the device has answered.
    #[schema(value_type = Option<String>)]
    pub device: Option<DeviceKind>,
    /// Whether a win has been seen.
    pub solved: bool,
    /// Whether a game is under way, so that there is a hint to give.
    pub in_play: bool,
    /// Whether that game is a person's.
    pub by_hand: bool,
    /// The moves that were seen to be made, without the opening tilt.
    pub moves: Vec<Move>,
    /// How many moves win from here, if that is known.
    pub remaining: Option<usize>,
    /// Luminations: the moves that the pilot means to make next.
    pub plan: Vec<Move>,
    /// Luminations: the level, once it is known.
    pub level: Option<u8>,
    /// Luminations: the corner that is up and the lights that were seen, like `2xrg?`.
    pub lights: Option<String>,
    /// Luminations: the letters that each corner may be showing. A glance tells a light's colour, and
    /// not whether it flashes.
    #[schema(value_type = Option<Vec<String>>)]
    pub possible: Option<[String; 4]>,
    /// Luminations: whether the corners are numbered anticlockwise.
    pub anticlockwise: bool,
    /// The other puzzles: what the device shows.
    #[schema(value_type = Option<Object>)]
    pub board: Option<Board>,
    /// Why the device may no longer show those lights, or that board.
    pub stale: Option<String>,
    /// The surprise or the trouble that the job in hand is getting over.
    pub remark: Option<String>,
}

impl GameView {
    /// The same game, after [`SILENCE`] without a sample. A board sends none.
    pub fn unheard(mut self) -> Self {
        if self.lights.is_some() {
            self.stale = Some("no readings are coming from the sensors".into());
        }
        self
    }
}

pub(crate) struct Game {
    follower: Follower,
    view: GameView,
    heard_at: Instant,
    /// The corners that the pilot has set out for, and that have yet to come up. It runs ahead of
    /// the stage by a few moves.
    announced: VecDeque<u8>,
    /// Of a board. A search that runs out of time may give another way each time, and hints that
    /// changed their mind might never end.
    way_to_win: Vec<Step>,
}

impl Game {
    pub fn new(build: Build) -> Self {
        Self::following(Follower::new(build))
    }

    pub fn following(follower: Follower) -> Self {
        let (view, heard_at) = (GameView::default(), Instant::now());
        Self { follower, view, heard_at, announced: VecDeque::new(), way_to_win: Vec::new() }
    }

    pub fn rebuild(&mut self, build: Build) {
        self.follower.rebuild(build);
    }

    pub fn follower(&self) -> &Follower {
        &self.follower
    }

    /// The game at the latest event.
    pub fn view(&self) -> &GameView {
        &self.view
    }

    /// The game of a live rig, which may have fallen silent since then.
    pub fn view_now(&self) -> GameView {
        let view = self.view.clone();
        if self.heard_at.elapsed() > SILENCE { view.unheard() } else { view }
    }

    /// For a simulator that has been started afresh. Returns whether the view has changed, as do
    /// all the methods that can change it.
    pub fn forget(&mut self) -> bool {
        let device = self.view.device;
        *self = Self::new(self.follower.build().clone());
        self.view.device = device;
        true
    }

    pub fn begin_job(&mut self, job: &Job) -> bool {
        let by_hand = match job {
            Job::Look(_) => return false,
            Job::Deal(_) | Job::Move(_) | Job::Tilt(_) | Job::Record(_) => true,
            Job::Solve(_) | Job::Test(_) | Job::Doctor(_) | Job::Calibrate(_) => false,
        };
        replace(&mut self.view.by_hand, by_hand)
    }

    pub fn end_job(&mut self) -> bool {
        self.drop_plan(None)
    }

    /// Takes in an entry of a trace.
    pub fn read(&mut self, entry: &Entry) -> bool {
        match &entry.record {
            Record::Event(event) => self.follow(entry.stamp, event),
            _ => {
                self.follower.read(entry);
                false
            }
        }
    }

    pub fn follow(&mut self, stamp: Stamp, event: &Event) -> bool {
        let was_up = self.follower.referee.tracker().up();
        self.follower.follow(stamp, event);
        self.follower.referee.earlier_games.clear();
        match event {
            Event::Sample(_) => {
                self.heard_at = Instant::now();
                let up = self.follower.referee.tracker().up();
                (up != was_up && self.follow_plan(up.number())) | self.follow_lights()
            }
            Event::Connected { identity, .. } => {
                if self.view.device.is_some_and(|device| device != identity.device) {
                    self.forget();
                }
                replace(&mut self.view.device, Some(identity.device))
            }
            Event::Move { corner, opening: false, plan, .. } => {
                self.announced.push_back(*corner);
                let corners = self.announced.iter().chain(plan.iter().skip(1));
                (self.view.plan, self.view.remark) = (corners.map(tilt).collect(), None);
                true
            }
            Event::Surprise { expected, seen } => {
                self.drop_plan(Some(format!("expected {expected}, saw {seen}; looking again")))
            }
            Event::Trouble { what } => self.drop_plan(Some(what.clone())),
            Event::GameBegan { .. } => self.drop_plan(None),
            Event::GameEnded(_) => self.drop_plan(None) | self.follow_lights(),
            Event::BoardGameBegan { board } => {
                // A game that begins on the board as it stands finishes the one that was under way.
                let is_fresh = self.show_board(board);
                if is_fresh {
                    self.view.moves.clear();
                }
                is_fresh
            }
            Event::BoardPlan { count, .. } => replace(&mut self.view.remaining, Some(*count)),
            Event::BoardMove { step, left, board } => {
                self.follow_board_move(*step, *left, board);
                true
            }
            Event::BoardChanged { board } => self.show_board(board),
            _ => false,
        }
    }

    pub fn show_board(&mut self, board: &Board) -> bool {
        let view = &mut self.view;
        if view.board.as_ref() == Some(board) {
            return false;
        }
        // Whatever follows a win is another game.
        if view.solved {
            view.moves.clear();
        }
        let solved = store::restore_board(board).is_solved();
        (view.board, view.remaining) = (Some(board.clone()), None);
        (view.solved, view.in_play) = (solved, !solved);
        self.way_to_win.clear();
        true
    }

    /// `left` is 0 for a move that was made by hand, which belongs to no plan.
    fn follow_board_move(&mut self, step: Step, left: usize, board: &Board) {
        let mut way = std::mem::take(&mut self.way_to_win);
        self.show_board(board);
        self.view.moves.push(step.into());
        self.way_to_win = if way.first() == Some(&step) { way.split_off(1) } else { Vec::new() };
        self.view.remaining = [left, self.way_to_win.len()].into_iter().find(|&count| count > 0);
        self.view.remark = None;
    }

    fn follow_plan(&mut self, raised: u8) -> bool {
        if self.announced.pop_front() != Some(raised) {
            return self.drop_plan(self.view.remark.clone());
        }
        self.view.plan.remove(0);
        true
    }

    fn drop_plan(&mut self, remark: Option<String>) -> bool {
        self.announced.clear();
        replace(&mut self.view.plan, Vec::new()) | replace(&mut self.view.remark, remark)
    }

    fn follow_lights(&mut self) -> bool {
        let (follower, view) = (&self.follower, &mut self.view);
        let (referee, tracker) = (&follower.referee, follower.referee.tracker());
        let moves = referee.game.iter().flat_map(|game| &game.raised).map(tilt);
        let has_moved = !moves.clone().eq(view.moves.iter().cloned());
        if has_moved {
            view.moves = moves.collect();
        }
        let possible = referee.lights.map(|look| look.corners.map(|corner| corner.possible()));
        let state = tracker.state().filter(|state| !state.is_solved());
        let in_play = tracker.is_in_play() && !tracker.may_be_waiting();
        let is_accepted = tracker.may_be_won() && referee.game.as_ref().is_some_and(|it| it.solved);
        has_moved
            | replace(&mut view.solved, tracker.is_won() || is_accepted)
            | replace(&mut view.in_play, in_play)
            | replace(&mut view.remaining, state.map(|state| state.distance().into()))
            | replace(&mut view.level, tracker.level().map(|level| level.number()))
            | replace(&mut view.lights, referee.lights.map(|look| look.to_string()))
            | replace(&mut view.possible, possible.map(|it| it.map(|set| set.to_string())))
            | replace(&mut view.anticlockwise, follower.build().config.toy.anticlockwise)
            | replace(&mut view.stale, follower.trouble().map(String::from))
    }

    pub fn position(&self) -> Position {
        match &self.view.board {
            _ if self.view.solved => Position::Won,
            Some(board) => Position::Board(board.clone(), self.way_to_win.clone()),
            None => {
                let tracker = self.follower.referee.tracker();
                let is_unseen = tracker.is_open() || tracker.may_be_waiting();
                Position::Lights(Belief::from_states(
                    tracker.states().filter(|state| !state.is_solved() && !is_unseen),
                ))
            }
        }
    }

    /// Keeps the way that a hint has found, if the board is still the same.
    pub fn remember(&mut self, position: Position) -> bool {
        match position {
            Position::Board(board, way) if self.view.board.as_ref() == Some(&board) => {
                self.way_to_win = way;
                replace(&mut self.view.remaining, Some(self.way_to_win.len()))
            }
            _ => false,
        }
    }
}

fn tilt(corner: &u8) -> Move {
    Move { tilt: Some((*corner).into()), ..Move::default() }
}

/// Returns whether the value is another than before.
fn replace<T: PartialEq>(place: &mut T, value: T) -> bool {
    std::mem::replace(place, value) != *place
}
