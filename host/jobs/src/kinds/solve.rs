//! The job that solves the puzzle.

use anyhow::{Context as _, ensure};
use lumirig_host::pilot::{Goal, Plan, Style};
use lumirig_host::{AnyGame, play_any};
use lumirig_protocol::DeviceKind;
use lumirig_sim::Simulation;
use lumirig_solver::luminations::{Exact, Level, State};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::context::{Context, Kind, needs_luminations};
use crate::outcome::{Outcome, counted};
use crate::target::{Target, TargetSpec};

/// Solve the puzzle.
#[derive(Clone, Debug, Default, clap::Args, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Solve {
    /// The puzzle to insist on: `luminations`, `alien-tiles`, `lights-on` or `saturn`.
    #[arg(skip)]
    #[schema(value_type = Option<String>)]
    pub device: Option<DeviceKind>,
    /// For Luminations: 1 to 5, or all, the default. Level 5 is reached by winning level 4.
    #[arg(long)]
    #[schema(example = 1)]
    pub level: Option<Value>,
    /// For a simulated Luminations: the exact state that it first scrambles to, like 2:1410.
    #[arg(long, value_name = "EXACT", conflicts_with_all = ["port", "wild"])]
    pub start: Option<String>,
    /// Finish the game that the device is in, without switching it off.
    #[arg(long)]
    pub take_over: bool,
    /// For Luminations: stop after every move until all four lights are certain.
    #[arg(long)]
    pub stop_and_look: bool,
    /// For the other puzzles: pause before each move, so that a person can follow the game.
    #[arg(skip)]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub slowly: bool,
}

/// The result of a [`Solve`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Solved {
    /// Whether the goal was reached.
    pub solved: bool,
    /// Every game that was opened.
    pub games: Vec<AnyGame>,
}

impl Solve {
    fn level(&self) -> anyhow::Result<Option<Level>> {
        let Some(level) = &self.level else { return Ok(None) };
        let word = level.as_str().map_or(level.to_string(), str::to_lowercase);
        let level = (word != "all").then(|| word.parse()).transpose();
        level.ok().with_context(|| format!("there is no level {word}; give 1 to 5, or all"))
    }

    fn start(&self) -> anyhow::Result<Option<Exact>> {
        let Some(text) = &self.start else { return Ok(None) };
        let (start, level) =
            (text.parse::<Exact>().context("--start")?, self.level()?.unwrap_or(Level::ONE));
        let own = level.start_corner();
        ensure!(!self.take_over, "--start deals a new game; leave it out with --take-over");
        ensure!(
            level != Level::FIVE,
            "--start is for levels 1 to 4; level 5 follows from a win at level 4"
        );
        ensure!(
            start.up != own,
            "--start {start} has corner {own} up, but level {level} begins there and its opening \
             tilt raises another; choose a different corner"
        );
        let state = State::new(level, start, &[own]).with_context(|| format!("--start {start}"))?;
        ensure!(
            !state.is_solved(),
            "--start {start} is already solved; give a corner some steps to go"
        );
        Ok(Some(start))
    }

    fn goal(&self) -> Goal {
        match (self.level().ok().flatten(), self.take_over) {
            (Some(level), true) => Goal::Continue(level),
            (Some(level), false) => Goal::Level(level),
            (None, true) => Goal::TakeOver,
            (None, false) => Goal::All,
        }
    }
}

impl Kind for Solve {
    fn title(&self) -> String {
        match self.goal() {
            Goal::All => "Solve".into(),
            Goal::Level(level) => format!("Solve level {level}"),
            _ => "Finish the game".into(),
        }
    }

    fn resolve(&mut self, device: Option<DeviceKind>) -> anyhow::Result<()> {
        ensure!(
            self.device != Some(DeviceKind::Unknown),
            "device must be luminations, alien-tiles, lights-on or saturn"
        );
        if self.level()?.is_some() | self.start()?.is_some() | self.stop_and_look {
            needs_luminations("--level, --start and --stop-and-look are", self.device.or(device))?;
            self.device = Some(DeviceKind::Luminations);
        }
        Ok(())
    }

    fn agree_with(&mut self, spec: &mut TargetSpec) -> anyhow::Result<()> {
        self.device = self.device.or(spec.board.device);
        Ok(())
    }

    fn shapes_simulation(&self) -> bool {
        self.start.is_some()
    }

    fn shape(&self, simulation: &mut Simulation) {
        simulation.setup.first_scramble = self.start().ok().flatten().map(|start| start.steps);
    }

    fn admit(&self, target: &Target) -> anyhow::Result<()> {
        ensure!(
            self.start.is_none() || target.simulation().is_some(),
            "start is for a simulated toy"
        );
        Ok(())
    }

    fn run(&self, context: &mut Context) -> Outcome {
        let plan =
            Plan { goal: self.goal(), opening: self.start().ok().flatten().map(|start| start.up) };
        let style = match (self.stop_and_look, self.slowly) {
            (true, _) => Style::StopAndLook,
            (false, true) => Style::Watched,
            (false, false) => Style::Flowing,
        };
        let run = context.rig.session(|session| play_any(session, self.device, plan, style));
        let ((moves, seconds), last) = (AnyGame::effort(&run.games), run.games.last());
        let effort = format!("{} and {seconds:.1} s", counted(moves, "move"));
        let summary = match run.games.len() {
            1 if run.solved => Some(format!("Won in {effort}")),
            games if run.solved => Some(format!("Won {games} games in {effort}")),
            _ if run.fault.is_some() => None,
            _ => last.and_then(AnyGame::reason).map(|reason| format!("Not won: {reason}")),
        };
        let outcome =
            Outcome::answer(run.solved, "", Solved { solved: run.solved, games: run.games });
        Outcome { summary, ..outcome }.unless(run.fault)
    }
}
