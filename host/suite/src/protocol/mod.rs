//! The built-in checks of a device's protocol and of the controller's safety.

mod link;
mod raw;
mod stage;

use lumirig_host::RigError;
use lumirig_host::session::Session;
use lumirig_protocol::Abilities;
use lumirig_solver::luminations::Corner;

pub(crate) use self::raw::Raw;
use crate::case::Check;
use crate::findings::{CaseResult, Findings};
use crate::target::Target;

pub(crate) fn check(check: Check, target: &mut Target, findings: &mut Findings) -> CaseResult {
    use Check::{DuplicateCommands, EmergencyStop, HeartbeatLoss, Limits};
    if check == Check::Watchdog {
        return link::watchdog(target);
    }
    let identity = target.link().connect()?;
    if check == DuplicateCommands && identity.abilities.has(Abilities::BOARD) {
        return {
            let raw = &mut Raw::connect(target)?;
            let outcome = link::duplicate_moves(raw, identity.device);
            raw.rule_out_the_rig(outcome)
        };
    }
    let settings = target.build.config.stage_settings();
    if matches!(check, DuplicateCommands | Limits | EmergencyStop | HeartbeatLoss) {
        park(target)?;
    }
    let raw = &mut Raw::connect(target)?;
    let outcome = match check {
        Check::Sessions => link::sessions(raw),
        Check::UnknownCommand => link::unknown_command(raw),
        Check::DamagedFrames => link::damaged_frames(raw),
        Check::SampleStream => link::sample_stream(raw, findings),
        _ => stage::check(check, raw, settings, findings),
    };
    let outcome = raw.rule_out_the_rig(outcome);
    findings.rig_seconds = raw.rig_seconds();
    outcome
}

fn park(target: &mut Target) -> CaseResult {
    if !target.build.config.stage.motors {
        return Err(RigError::NoMotors.into());
    }
    let park = |session: &mut Session| {
        session.attach()?;
        session.stage().home()?;
        session.stage().raise(Corner::ONE)
    };
    Ok(target.session(|session| session.persist(park))?)
}
