//! What is kept of each game that has been followed.

use serde::Serialize;

/// One game.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct GameRecord {
    /// Unknown if the lights never told.
    pub level: Option<u8>,
    /// Whether a win was seen.
    pub solved: bool,
    /// How many moves were made after the opening tilt.
    pub moves: u64,
    /// The fewest that would have won, if the start is known.
    pub fewest: Option<u64>,
    /// From the opening tilt to the last move, on the device's clock.
    pub seconds: f64,
    /// The state after the opening tilt, if it is known.
    pub start: Option<String>,
    /// When it began, on the host's clock.
    pub began_s: f64,
    /// The corners of its moves.
    #[serde(skip)]
    pub raised: Vec<u8>,
    #[serde(skip)]
    pub(super) began_us: u64,
    /// Whether the tracker still leads back to the start.
    #[serde(skip)]
    pub(super) is_unbroken: bool,
}

impl GameRecord {
    pub(crate) fn of_a_board(
        solved: bool,
        moves: u64,
        fewest: Option<u64>,
        [began_s, seconds]: [f64; 2],
    ) -> Self {
        Self { solved, moves, fewest, seconds, began_s, ..Self::default() }
    }
}
