//! Shows a run as it goes: a line for each move, with the four corners as the rig saw them.

use std::collections::VecDeque;
use std::io::{self, Write};

use lumirig_host::AnyGame;
use lumirig_jobs::Update;
use lumirig_jobs::kinds::Solved;
use lumirig_protocol::DeviceKind;
use lumirig_solver::luminations::{Corner, Light};
use lumirig_trace::stored::{Event, Game};

use super::board_view::BoardView;
use super::styles::{BAD, BOLD, DIM, GOOD, ODD};
use crate::length::counted_moves;
use crate::output::{Output, printable};
use crate::position::painted;

pub struct View {
    text: Box<dyn Write + Send>,
    /// Of our own simulator.
    seed: Option<u64>,
    /// Moves that are under way, each with its outlook, until the lights before it are seen.
    unshown: VecDeque<(u8, String)>,
    greeted: bool,
    moves: u32,
    states: usize,
    board: BoardView,
}

impl View {
    pub fn new(output: Output) -> Self {
        Self {
            text: output.text(),
            seed: None,
            unshown: VecDeque::new(),
            greeted: false,
            moves: 0,
            states: 0,
            board: BoardView::default(),
        }
    }

    pub fn conclude(&mut self, run: &Solved) {
        if run.solved && run.games.len() > 1 {
            let (moves, seconds) = AnyGame::effort(&run.games);
            let games = run.games.len();
            let _ = writeln!(
                self.text,
                "\n{GOOD}Won {games} games{GOOD:#} in {moves} moves and {seconds:.1} s."
            );
        }
    }

    pub fn show(&mut self, update: &Update) -> io::Result<()> {
        match update {
            Update::Began { target, .. } => self.seed = target.seed,
            Update::Rig { event, .. } => self.show_event(event)?,
            _ => {}
        }
        Ok(())
    }

    /// `seen` is what was seen before the oldest move that has no line yet.
    fn show_move(&mut self, seen: &str, possible: &[String; 4]) -> io::Result<()> {
        let Some((corner, outlook)) = self.unshown.pop_front() else { return Ok(()) };
        self.moves += 1;
        writeln!(
            self.text,
            "{:>4}  {}raise {BOLD}{corner}{BOLD:#}  {DIM}{outlook}{DIM:#}",
            self.moves,
            corners(seen, possible)
        )
    }

    fn show_event(&mut self, event: &Event) -> io::Result<()> {
        match event {
            // The moves that are under way are still made, but their plan no longer holds.
            Event::Surprise { .. } => self.unshown.iter_mut().for_each(|it| it.1.clear()),
            // These may never be made.
            Event::Trouble { .. } | Event::GameEnded(_) => self.unshown.clear(),
            _ => {}
        }
        match event {
            Event::Lights { seen, possible, .. } => self.show_move(seen, possible),
            Event::Connected { port, identity } if !std::mem::replace(&mut self.greeted, true) => {
                let is_rig = identity.device == DeviceKind::Luminations;
                let kind = if is_rig { "rig" } else { identity.device.name() };
                let rig = match self.seed {
                    Some(seed) => format!("the simulated {kind}, seed {seed}"),
                    None => format!("board {}", identity.serial.escape_debug()),
                };
                let (port, firmware) = (printable(port), identity.firmware.escape_debug());
                writeln!(self.text, "Connected to {rig}, on {port} (firmware {firmware}).")?;
                if !is_rig {
                    return Ok(());
                }
                writeln!(
                    self.text,
                    "{DIM}● steady  ✶ flashing  · off  ~ glimpsed too briefly to tell  ▲ the corner that is up{DIM:#}"
                )
            }
            Event::GameBegan { level } => {
                self.moves = 0;
                let title = level.map_or("Game".into(), |level| format!("Level {level}"));
                writeln!(
                    self.text,
                    "\n{BOLD}{title:<8}{BOLD:#}{DIM}corner 1   corner 2   corner 3   corner 4{DIM:#}"
                )
            }
            Event::Belief { count, .. } => {
                self.states = *count;
                Ok(())
            }
            Event::Move { corner, opening: true, .. } => {
                writeln!(
                    self.text,
                    "{:50}raise {BOLD}{corner}{BOLD:#}  {DIM}to scramble{DIM:#}",
                    ""
                )
            }
            Event::Move { corner, plan, .. } => {
                let outlook = match plan.len() {
                    0 => format!("{} states fit", self.states),
                    1 => "to win".into(),
                    left => format!("{left} to go"),
                };
                self.unshown.push_back((*corner, outlook));
                Ok(())
            }
            Event::Surprise { expected, seen } => {
                let what = printable(&format!("Expected {expected}, saw {seen}; looking again."));
                writeln!(self.text, "      {ODD}{what}{ODD:#}")
            }
            Event::Trouble { what } => {
                writeln!(self.text, "      {ODD}Recovering: {}.{ODD:#}", printable(what))
            }
            Event::GameEnded(game) => self.show_verdict(game),
            other => self.board.show(&mut self.text, other),
        }
    }

    fn show_verdict(&mut self, game: &Game) -> io::Result<()> {
        let Game { rig_seconds, floor_seconds, .. } = game;
        let moves = counted_moves(game.moves.len());
        if game.solved {
            let times = format!(
                "{rig_seconds:.1} s; from rest to rest the moves take {floor_seconds:.1} s"
            );
            writeln!(self.text, "      {GOOD}Won{GOOD:#} in {moves} and {times}.")
        } else {
            let reason = printable(game.reason.as_deref().unwrap_or_default());
            writeln!(self.text, "      {BAD}Not won{BAD:#} after {moves}: {reason}.")
        }
    }
}

/// Each corner's light as a sign and a word, so that colour is never the only clue. A light that
/// the rig had no time to make sure of is shown as that, and never as what was predicted.
fn corners(seen: &str, possible: &[String; 4]) -> String {
    let cell = |(corner, letter): (Corner, char)| {
        let light = Light::from_letter(letter).ok();
        let glimpsed = glimpsed(&possible[corner.index()]);
        let words = match light {
            None => match glimpsed {
                None => "? unseen".into(),
                Some(light) => light.colour().map_or("~ dark".into(), |it| format!("~ {it}")),
            },
            Some(Light::Off) => "· off".into(),
            Some(Light::Steady(colour)) => format!("● {colour}"),
            Some(Light::Flashing(colour)) => format!("✶ {colour}"),
        };
        let mark = if seen.starts_with(&corner.to_string()) { '▲' } else { ' ' };
        format!(
            " {mark}{}",
            painted(light.or(glimpsed).unwrap_or(Light::Off), format!("{words:<9}"))
        )
    };
    Corner::ALL.into_iter().zip(seen.chars().skip(1)).map(cell).collect()
}

/// What a corner was showing at a glance, given the letters of the lights that it may have. One that
/// was dark may be between two flashes, and one that was lit may be in the middle of one.
fn glimpsed(possible: &str) -> Option<Light> {
    let lights = possible.chars().filter_map(|letter| Light::from_letter(letter).ok());
    let mut unflashing = lights.filter(|light| !matches!(light, Light::Flashing(_)));
    unflashing.next().filter(|_| unflashing.next().is_none())
}
