//! The job that learns a toy and its mounting, and saves them in the rig configuration.

use std::path::Path;

use anyhow::{bail, ensure};
use lumirig_host::workshop::{Measured, calibrate};
use lumirig_kinematics::RigConfig;
use lumirig_protocol::DeviceKind;
use lumirig_sight::ToyProfile;
use lumirig_sim::is_simulated;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::context::{Context, Kind, needs_luminations};
use crate::files;
use crate::outcome::{Ending, Outcome};
use crate::target::{MAX_CONFIG_BYTES, Target, TargetSpec};

const NOT_SAVED: &str = "Not saved, because the rig is simulated. It holds until this lumirig ends; to keep it, give --config a file of its own";

/// Measure a Luminations and its mounting, for the jobs that follow.
#[derive(Clone, Debug, Default, clap::Args, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Calibrate {
    /// Give what was measured, and neither apply nor save it.
    #[arg(long)]
    pub dry_run: bool,
    /// Save it even in the place of another rig's calibration.
    #[arg(long)]
    pub replace: bool,
}

impl Kind for Calibrate {
    fn title(&self) -> String {
        "Calibrate".into()
    }

    fn resolve(&mut self, device: Option<DeviceKind>) -> anyhow::Result<()> {
        ensure!(!(self.dry_run && self.replace), "a dry run replaces nothing; give one of the two");
        needs_luminations("calibration is", device)
    }

    fn agree_with(&mut self, spec: &mut TargetSpec) -> anyhow::Result<()> {
        spec.saves_simulated = true;
        Ok(())
    }

    fn admit(&self, target: &Target) -> anyhow::Result<()> {
        let Some(path) = target.spec.calibration_file().filter(|_| !self.dry_run) else {
            return Ok(());
        };
        ensure!(path != "-", "--config must be a file, to be saved into");
        if target.simulation().is_some() && takes_simulated(target, path) {
            self.check_owner(&target.build.config.calibration, None, path)?;
        }
        Ok(())
    }

    fn run(&self, context: &mut Context) -> Outcome {
        context.rig.session(calibrate).map_or_else(Outcome::from, |measured| {
            let mut outcome = Outcome::answer(true, "Measured, and not saved", measured);
            outcome.result["saved"] = Value::Null;
            outcome
        })
    }

    fn keep(&self, target: &mut Target, mut outcome: Outcome) -> Outcome {
        let (Ok(measured), false) = (Measured::deserialize(&outcome.result), self.dry_run) else {
            return outcome;
        };
        if let Ok(build) = measured.applied_to(&target.build.config) {
            target.build = build;
        }
        let board = measured.calibration.board.as_deref().filter(|serial| !is_simulated(serial));
        let path = target.spec.calibration_file();
        let Some(path) = path.filter(|path| board.is_some() || takes_simulated(target, path))
        else {
            return Outcome { summary: Some(NOT_SAVED.into()), ..outcome };
        };
        let name = path.display().to_string();
        if let Err(error) = self.save(&measured, board, path) {
            return outcome.ended(Ending::Refused, format!("cannot save into {name}: {error:#}"));
        }
        (outcome.summary, outcome.result["saved"]) =
            (Some(format!("Saved in {name}")), name.into());
        outcome
    }
}

impl Calibrate {
    fn save(&self, measured: &Measured, board: Option<&str>, path: &Path) -> anyhow::Result<()> {
        let old = path.exists().then(|| files::read_text(path, MAX_CONFIG_BYTES));
        let old = old.transpose()?.unwrap_or_default();
        let before = RigConfig::from_toml(&old)?.calibration;
        self.check_owner(&before, board, path)?;
        if before != ToyProfile::default() && before.board.is_none() {
            // It does not say whose it is, so it may be another rig's.
            files::replace(&path.with_added_extension("old"), old.as_bytes())?;
        }
        Ok(files::replace(path, measured.written_into(&old)?.as_bytes())?)
    }

    /// A real rig's calibration gives way only to that of the same rig. `board` is the serial
    /// number of the rig that is measured, or none for a simulator.
    fn check_owner(
        &self,
        saved: &ToyProfile,
        board: Option<&str>,
        path: &Path,
    ) -> anyhow::Result<()> {
        let owner = match (saved.board.as_deref(), board) {
            _ if self.replace || *saved == ToyProfile::default() => return Ok(()),
            (Some(owner), _) if is_simulated(owner) || Some(owner) == board => return Ok(()),
            (None, Some(_)) => return Ok(()),
            (Some(owner), _) => format!("board {owner}"),
            (None, None) => "what may be a real rig".into(),
        };
        let (this, remedy) = board.map_or(("the simulator".into(), "add --port"), |it| {
            (format!("board {it}"), "check --port")
        });
        bail!(
            "{} holds the calibration of {owner}, and this is {this}; {remedy}, give --config another file, or add --replace",
            path.display()
        )
    }
}

/// A simulator's values would spoil the user's own file, even if that is named.
fn takes_simulated(target: &Target, path: &Path) -> bool {
    target.spec.saves_simulated
        && !target.spec.own_config.as_ref().is_some_and(|own| files::is_same_file(own, path))
}
