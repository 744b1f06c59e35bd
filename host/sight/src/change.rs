//! Times a change of one corner's light.

use crate::Rgb;

/// When the light changed, from readings with the times of their middles. It was first seen to have
/// changed in the one at `seen`. How soon that is depends on the LEDs, but the halfway point does not.
pub fn halfway_us(readings: &[(u64, Rgb)], seen: usize) -> Option<u64> {
    let around = readings.get(seen.saturating_sub(3)..readings.len().min(seen + 2))?;
    let (old, new) = (around.first()?.1, around.last()?.1);
    let is_new = |light: Rgb| (light - new).norm() < (light - old).norm();
    around.windows(2).find(|pair| is_new(pair[1].1)).map(|pair| pair[0].0.midpoint(pair[1].0))
}
