//! The jobs that make one move for a person who plays from afar.

use anyhow::{Context as _, bail, ensure};
use lumirig_host::board::{Ring, Step};
use lumirig_host::session::Session;
use lumirig_host::{Event, RigError, player};
use lumirig_protocol::{Command, DeviceKind, Reply};
use lumirig_solver::luminations::Corner;
use lumirig_trace::stored;
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use super::look::{described, settled_look};
use crate::context::{Context, Kind, needs_luminations};
use crate::outcome::{Ending, Outcome};

/// Raise one corner of a Luminations, switching the toy on first if it is off.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Tilt {
    /// The corner to raise.
    #[schema(minimum = 1, maximum = 4)]
    pub corner: i64,
}

impl Kind for Tilt {
    fn title(&self) -> String {
        format!("Raise corner {}", self.corner)
    }

    fn resolve(&mut self, device: Option<DeviceKind>) -> anyhow::Result<()> {
        needs_luminations("tilting is", device)?;
        self.corner().map(drop).context("corner must be 1 to 4")
    }

    fn run(&self, context: &mut Context) -> Outcome {
        let corner = self.corner().unwrap_or(Corner::ONE);
        context.rig.session(|session| {
            let raised = session.persist(|session| raise(session, corner));
            if raised.as_ref().is_err_and(|error| !error.is_of_the_link()) {
                session.link().brake_quietly();
            }
            raised.unwrap_or_else(Outcome::from)
        })
    }
}

impl Tilt {
    fn corner(&self) -> Option<Corner> {
        u8::try_from(self.corner).ok().and_then(Corner::new)
    }
}

fn raise(session: &mut Session, corner: Corner) -> Result<Outcome, RigError> {
    session.attach()?;
    session.stage().locate()?;
    // Tilting a toy that is off would show nothing. One that is on stays in its game.
    let is_on = matches!(
        session.link().command(Command::Status)?,
        Reply::Status { toy_power: Some(true), .. }
    );
    if session.build().config.toy.power_switch && !is_on {
        session.toy().switch(true)?;
        session.toy().await_start()?;
    }
    session.stage().raise(corner)?;
    settled_look(session).map(|look| described(&look))
}

/// Make one move on any device. Exactly one field is given, as in a step of a suite.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Move {
    /// Luminations: the corner to raise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tilt: Option<i64>,
    /// Alien Tiles and Lights On: the row and the column, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub press: Option<[u16; 2]>,
    /// Saturn: the disc to turn over.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reverse: Option<Reverse>,
    /// Saturn: the discs to exchange.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub swap: Option<Swap>,
    /// Saturn: the disc to take along its ring.
    #[serde(rename = "move", skip_serializing_if = "Option::is_none")]
    pub relocate: Option<Relocate>,
}

/// A disc of Saturn.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Reverse {
    /// `front` or `back`.
    #[schema(value_type = String)]
    side: Ring,
    /// From 1 to 16.
    at: u8,
}

/// A position on each ring of Saturn, from 1 to 16.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Swap {
    front: u8,
    back: u8,
}

/// Two positions on one ring of Saturn, from 1 to 16.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Relocate {
    /// `front` or `back`.
    #[schema(value_type = String)]
    side: Ring,
    from: u8,
    to: u8,
}

impl From<stored::Step> for Move {
    fn from(step: stored::Step) -> Self {
        let ring = |side| if side == stored::Ring::Front { Ring::Front } else { Ring::Back };
        match step {
            stored::Step::Press { row, column } => {
                Self { press: Some([row, column]), ..Self::default() }
            }
            stored::Step::Reverse { side, at } => {
                Self { reverse: Some(Reverse { side: ring(side), at }), ..Self::default() }
            }
            stored::Step::Swap { front, back } => {
                Self { swap: Some(Swap { front, back }), ..Self::default() }
            }
            stored::Step::Relocate { side, from, to } => {
                Self { relocate: Some(Relocate { side: ring(side), from, to }), ..Self::default() }
            }
        }
    }
}

impl Move {
    fn step(&self) -> Option<Step> {
        (self.press.map(|[row, column]| Step::Press { row, column }))
            .or(self.reverse.map(|Reverse { side, at }| Step::Reverse { side, at }))
            .or(self.swap.map(|Swap { front, back }| Step::Swap { front, back }))
            .or(self.relocate.map(|Relocate { side, from, to }| Step::Relocate { side, from, to }))
    }
}

impl Kind for Move {
    fn title(&self) -> String {
        self.step().map_or_else(
            || Tilt { corner: self.tilt.unwrap_or(0) }.title(),
            |step| format!("Move: {step}"),
        )
    }

    fn resolve(&mut self, device: Option<DeviceKind>) -> anyhow::Result<()> {
        let Self { tilt, press, reverse, swap, relocate } = self;
        let given = [
            tilt.is_some(),
            press.is_some(),
            reverse.is_some(),
            swap.is_some(),
            relocate.is_some(),
        ];
        ensure!(
            given.iter().filter(|&&it| it).count() == 1,
            r#"give exactly one move, like {{"tilt":3}} or {{"press":[2,5]}}"#
        );
        let Some(step) = self.step() else {
            return Tilt { corner: self.tilt.unwrap_or(0) }.resolve(device);
        };
        let (is_press, on_ring) = (self.press.is_some(), |at: u8| (1..=16).contains(&at));
        if let Some(device) = device
            .filter(|&it| it == DeviceKind::Luminations || (it == DeviceKind::Saturn) == is_press)
        {
            bail!("this rig is {}, which has no such move", device.name());
        }
        let is_sound = match step {
            Step::Press { row, column } => {
                row.min(column) >= 1 && row.max(column) <= lumirig_protocol::MAX_BOARD_SIDE
            }
            Step::Reverse { at, .. } => on_ring(at),
            Step::Swap { front: a, back: b } | Step::Relocate { from: a, to: b, .. } => {
                on_ring(a) && on_ring(b)
            }
        };
        ensure!(is_sound, "rows and columns are from 1 to 64, and Saturn's positions from 1 to 16");
        Ok(())
    }

    fn run(&self, context: &mut Context) -> Outcome {
        match self.step() {
            None => Tilt { corner: self.tilt.unwrap_or(0) }.run(context),
            Some(step) => context
                .rig
                .session(|session| play_on_board(session, step))
                .unwrap_or_else(Outcome::from),
        }
    }
}

fn play_on_board(session: &mut Session, step: Step) -> Result<Outcome, RigError> {
    let link = session.link();
    link.connect()?;
    let (before, summary) = player::read(link)?;
    let Some(expected) = before.after(step) else {
        let why = format!("the board has {} cells, too few to {step}", before.size());
        return Ok(Outcome::default().ended(Ending::Refused, why));
    };
    player::make_move(link, summary.revision, step)?;
    let (board, summary) = player::read(link)?;
    let (is_made, result) =
        (board == expected, json!({ "board": board, "solved": summary.solved }));
    link.emit(&if is_made {
        Event::BoardMove { step, left: 0, board }
    } else {
        Event::BoardChanged { board }
    });
    Ok(Outcome::answer(
        is_made,
        if is_made { "The move is made" } else { "The move did not take effect" },
        result,
    ))
}
