//! What a kind of job must say of itself, and what it is given to work with.

use anyhow::bail;
use lumirig_protocol::DeviceKind;
use lumirig_sim::Simulation;
use lumirig_suite::Progress;

use crate::outcome::Outcome;
use crate::target::{Target, TargetInfo, TargetSpec};

/// A kind of job. Its fields are the flags of its command and the body of its request to a daemon,
/// and traces store them.
pub trait Kind {
    /// What is asked, for people.
    fn title(&self) -> String;

    /// Refuses what cannot be done, and settles what was left open, before anything moves.
    /// `device` is the rig's, if that is known.
    fn resolve(&mut self, device: Option<DeviceKind>) -> anyhow::Result<()>;

    /// Does the job. It must take nothing from outside but through the context.
    fn run(&self, context: &mut Context) -> Outcome;

    /// Takes what it needs from a target that the user has described for this job alone, and fills in
    /// what that leaves open.
    fn agree_with(&mut self, _: &mut TargetSpec) -> anyhow::Result<()> {
        Ok(())
    }

    /// Whether it needs a simulator of its own, set up by [`shape`](Self::shape).
    fn shapes_simulation(&self) -> bool {
        false
    }

    /// Sets a simulation up for this job.
    fn shape(&self, _: &mut Simulation) {}

    /// Whether the simulator's seed is all that it takes to make its trace again.
    fn is_repeatable(&self) -> bool {
        true
    }

    /// Refuses a target before anything moves.
    fn admit(&self, _: &Target) -> anyhow::Result<()> {
        Ok(())
    }

    /// Keeps what the job has found for later jobs. A replay leaves this out.
    fn keep(&self, _: &mut Target, outcome: Outcome) -> Outcome {
        outcome
    }
}

/// The world outside a job: recorded as it happens, or played back.
pub struct Context<'a> {
    pub(crate) rig: lumirig_suite::Target<'a>,
    pub(crate) info: &'a TargetInfo,
    /// Takes the name of what was judged, whether it passed, and why.
    pub(crate) verdict: &'a dyn Fn(&str, bool, &str),
    pub(crate) progress: &'a dyn Fn(&Progress),
}

/// `what` is like "tilting is".
pub(crate) fn needs_luminations(what: &str, device: Option<DeviceKind>) -> anyhow::Result<()> {
    match device.filter(|&device| device != DeviceKind::Luminations) {
        Some(other) => bail!("{what} for luminations, and this rig is {}", other.name()),
        None => Ok(()),
    }
}
