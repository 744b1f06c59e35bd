//! The job that reads what a device shows.

use lumirig_host::board::is_playable;
use lumirig_host::session::Session;
use lumirig_host::{Event, RigError, player};
use lumirig_protocol::DeviceKind;
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use crate::context::{Context, Kind};
use crate::outcome::Outcome;

/// A victory display takes up to a few laps to prove itself.
const DISPLAY_US: u64 = 3_000_000;

/// Read the lights or the board, and move nothing.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Look {}

impl Kind for Look {
    fn title(&self) -> String {
        "Look".into()
    }

    fn resolve(&mut self, _: Option<DeviceKind>) -> anyhow::Result<()> {
        Ok(())
    }

    fn run(&self, context: &mut Context) -> Outcome {
        let looked = context.rig.session(|session| {
            if is_playable(session.link().connect()?.device) {
                let (board, summary) = player::read(session.link())?;
                session.emit(&Event::BoardChanged { board: board.clone() });
                return Ok(Outcome::answer(
                    true,
                    "Read the board",
                    json!({ "board": board, "solved": summary.solved }),
                ));
            }
            session.attach()?;
            settled_look(session).map(|look| described(&look))
        });
        looked.unwrap_or_else(Outcome::from)
    }
}

/// Looks for long enough that whoever follows the samples can tell a win.
pub(super) fn settled_look(session: &mut Session) -> Result<lumirig_sight::Look, RigError> {
    session.lights().look_until(|look, taken_us| {
        look.is_settled() && (!look.may_be_a_display() || taken_us > DISPLAY_US)
    })
}

pub(super) fn described(look: &lumirig_sight::Look) -> Outcome {
    let result = json!({ "up": look.up.number(), "lights": look.to_string() });
    Outcome::answer(true, format!("Corner {} is up", look.up), result)
}
