//! Learns the lights of a toy that cannot be read without that, as `lumirig calibrate` does.

use lumirig_host::workshop::calibrate;
use lumirig_sight::CornerColours;

use crate::findings::CaseResult;
use crate::target::Target;

/// Makes the rest of the run use what is learnt. Returns whether there is anything.
pub(crate) fn learn(target: &mut Target) -> CaseResult<bool> {
    let measured = target.session(calibrate)?;
    let is_plausible = measured.calibration.colours.iter().flatten().all(is_in_order);
    let build = measured.applied_to(&target.build.config).ok().filter(|_| is_plausible);
    Ok(build.map(|build| target.build = build).is_some())
}

/// Colours are named by the rules, so firmware that mixes them up would be learnt as sound.
fn is_in_order(CornerColours { red, yellow, green, .. }: &CornerColours) -> bool {
    [red, yellow, green].map(|shares| shares[1] - shares[0]).is_sorted()
}
