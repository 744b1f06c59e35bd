//! Plays whichever puzzle is behind a port.

use lumirig_protocol::DeviceKind;
use serde::{Deserialize, Serialize};

use crate::board::{self, BoardGame};
use crate::pilot::{self, Game, Plan, Style};
use crate::session::Session;
use crate::{RigError, player};

/// A game of any puzzle.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum AnyGame {
    /// On the rig.
    Luminations(Game),
    /// On a board device.
    Board(BoardGame),
}

impl AnyGame {
    /// The moves and the seconds of all these games together.
    pub fn effort(games: &[Self]) -> (usize, f64) {
        games.iter().fold((0, 0.0), |(moves, seconds), game| match game {
            Self::Luminations(game) => (moves + game.moves.len(), seconds + game.rig_seconds),
            Self::Board(game) => (moves + game.moves.len(), seconds + game.rig_seconds),
        })
    }

    /// Why it was not won.
    pub fn reason(&self) -> Option<&str> {
        let (Self::Luminations(Game { reason, .. }) | Self::Board(BoardGame { reason, .. })) = self;
        reason.as_deref()
    }
}

/// How playing any device went.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AnyRun {
    /// Whether the goal was reached.
    pub solved: bool,
    /// Every game that was opened.
    pub games: Vec<AnyGame>,
    /// What ended it early.
    pub fault: Option<RigError>,
}

/// Plays `device`, or without one whatever answers the handshake. The other arguments are those of
/// [`pilot::play`]; of a board they decide only whether it is played slowly.
pub fn play_any(
    session: &mut Session,
    device: Option<DeviceKind>,
    plan: Plan,
    style: Style,
) -> AnyRun {
    let kind = match device {
        Some(kind) if kind != DeviceKind::Luminations => kind,
        _ => match pilot::play(session, plan, style) {
            pilot::Run { fault: Some(RigError::WrongDevice { found, .. }), .. }
                if device.is_none() && board::is_playable(found) =>
            {
                found
            }
            pilot::Run { solved, games, fault } => {
                let games = games.into_iter().map(AnyGame::Luminations).collect();
                return AnyRun { solved, games, fault };
            }
        },
    };
    let play = if style == Style::Watched { player::play_slowly } else { player::play };
    let player::BoardRun { game, fault } = play(session.link(), kind);
    let solved = game.as_ref().is_some_and(|game| game.solved);
    AnyRun { solved, games: game.into_iter().map(AnyGame::Board).collect(), fault }
}
