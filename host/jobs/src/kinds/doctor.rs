//! The job that checks a build.

use anyhow::ensure;
use lumirig_host::workshop::{BuildStage, Diagnosis, Finding, Verdict, check_stage, doctor};
use lumirig_protocol::DeviceKind;
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use crate::context::{Context, Kind, needs_luminations};
use crate::flags::one_of;
use crate::outcome::{Ending, Outcome};

const WATCH_SECONDS: f64 = 5.0;
const MAX_WATCH_SECONDS: f64 = 3600.0;

/// Check a build of the rig, or the parts that it has so far.
#[derive(Clone, Debug, Default, clap::Args, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Doctor {
    /// How far the build has come: `pico`, `multiplexer`, `sensor`, `sensors`, `accelerometer`,
    /// `motor` or `motors`. Without it, the whole rig is checked, with its toy.
    #[arg(long, ignore_case = true, value_parser = one_of(BuildStage::ALL))]
    #[arg(help = "Check only the parts up to this stage of the build, and show their readings")]
    #[schema(value_type = Option<String>)]
    pub stage: Option<BuildStage>,
    /// For how long a stage shows its readings; 5 by default.
    #[arg(long, requires = "stage")]
    pub seconds: Option<f64>,
}

impl Kind for Doctor {
    fn title(&self) -> String {
        "Check the rig".into()
    }

    fn resolve(&mut self, device: Option<DeviceKind>) -> anyhow::Result<()> {
        ensure!(self.stage.is_some() || self.seconds.is_none(), "seconds goes with a stage");
        ensure!(
            self.seconds.is_none_or(|it| (0.0..=MAX_WATCH_SECONDS).contains(&it)),
            "seconds must be from 0 to {MAX_WATCH_SECONDS}"
        );
        needs_luminations("the doctor is", device)
    }

    fn run(&self, context: &mut Context) -> Outcome {
        let watch_us = (self.seconds.unwrap_or(WATCH_SECONDS) * 1e6) as u64;
        let Diagnosis { checks, findings } = context.rig.session(|session| match self.stage {
            Some(stage) => check_stage(session, stage, watch_us),
            None => doctor(session),
        });
        let result = json!({ "healthy": findings.is_empty(), "checks": checks });
        let Some(first) = findings.first() else {
            return Outcome::answer(true, "All is well", result);
        };
        let failed = checks.iter().filter(|check| check.verdict == Verdict::Failed);
        let failed = Vec::from_iter(failed.map(|check| &*check.name)).join(", ");
        let ending = findings.iter().find_map(|finding| match finding {
            Finding::Rig(fault) => Some(Ending::from(fault)),
            _ => None,
        });
        Outcome { result, ..Outcome::default() }
            .ended(ending.unwrap_or(Ending::Fault), format!("failed ({failed}): {first}"))
    }
}
