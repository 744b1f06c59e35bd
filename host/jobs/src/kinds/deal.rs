//! The job that deals a fresh game, for a person to play.

use anyhow::{Context as _, ensure};
use lumirig_host::board::is_playable;
use lumirig_host::pilot::{self, Style};
use lumirig_host::session::Session;
use lumirig_host::{Event, RigError, player};
use lumirig_protocol::{Command, DeviceKind};
use lumirig_solver::luminations::{Level, Light};
use lumirig_suite::{Options, Selection, Suite, TestPlan};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use super::look::{Look, described, settled_look};
use crate::context::{Context, Kind, needs_luminations};
use crate::outcome::{Ending, Outcome};
use crate::target::check_fault;

/// Deal a fresh game, and make no further move.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Deal {
    /// For Luminations: 1, the default, to 5.
    pub level: Option<u8>,
    /// For Luminations: an exact state like `1:2031` to start from, in place of a scramble.
    pub state: Option<String>,
    /// The corners that were up before that state's, oldest first.
    pub history: Vec<u8>,
}

impl Kind for Deal {
    fn title(&self) -> String {
        self.level.map_or("New game".into(), |level| format!("New game at level {level}"))
    }

    fn resolve(&mut self, device: Option<DeviceKind>) -> anyhow::Result<()> {
        if self.level.is_some() || self.state.is_some() {
            needs_luminations("level and state are", device)?;
        }
        ensure!(self.state.is_some() || self.history.is_empty(), "history needs a state");
        self.level().context("level must be 1 to 5")?;
        self.way_to_state().map(drop)
    }

    fn run(&self, context: &mut Context) -> Outcome {
        let Ok(Some(plan)) = self.way_to_state() else {
            let level = self.level().unwrap_or(Level::ONE);
            return context
                .rig
                .session(|session| deal(session, level))
                .unwrap_or_else(Outcome::from);
        };
        match lumirig_suite::run(&plan, &mut context.rig, &Options::default(), &mut |_| {}) {
            Ok(report) if report.passed == 1 => Look {}.run(context),
            Ok(report) => {
                let why =
                    report.cases.first().and_then(|case| case.message.clone()).unwrap_or_default();
                Outcome::default()
                    .ended(Ending::Fault, format!("the toy cannot be brought to that state: {why}"))
            }
            Err(fault) => fault.into(),
        }
    }
}

impl Deal {
    fn level(&self) -> Option<Level> {
        Level::new(self.level.unwrap_or(1))
    }

    /// A test case knows every way to a state: through a test port, or by play.
    fn way_to_state(&self) -> anyhow::Result<Option<TestPlan>> {
        let Some(state) = &self.state else { return Ok(None) };
        let (level, state) = (self.level.unwrap_or(1), toml::Value::from(state.as_str()));
        let case = format!(
            "[[case]]\nname = \"deal\"\nlevel = {level}\nstart = {state}\nhistory = {:?}\nexpect = \"rules\"",
            self.history
        );
        let suite = Suite::parse("", &case, check_fault)
            .map_err(|error| anyhow::anyhow!("state: {}", error.problem))?;
        Ok(Some(TestPlan::new(vec![suite], &Selection::default(), check_fault)?))
    }
}

fn deal(session: &mut Session, level: Level) -> Result<Outcome, RigError> {
    if is_playable(session.link().connect()?.device) {
        session.link().command(Command::Scramble)?;
        let (board, _) = player::read(session.link())?;
        session.emit(&Event::BoardGameBegan { board: board.clone() });
        return Ok(Outcome::answer(true, "Dealt", json!({ "board": board })));
    }
    // A scramble can leave all four corners off, but hardly twice in a row.
    for _ in 0..2 {
        pilot::deal(session, level, Style::Flowing)?;
        let look = settled_look(session)?;
        if !look.allows([Light::Off; 4]) {
            return Ok(Outcome {
                summary: Some(format!("Dealt level {level}")),
                ..described(&look)
            });
        }
    }
    Err(RigError::ToyDark)
}
