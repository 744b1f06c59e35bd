//! How far the simulation's clock may run ahead, for a host on real time.

use std::time::Duration;

use lumirig_protocol::SAMPLE_PERIOD_US;

/// A host sends a heartbeat for every other sample, so one that keeps up is heard well within this.
const LEAD_US: u64 = 130_000;
/// The most that is made up for after the simulator itself was held up.
const CATCH_UP_US: u64 = 100_000;
/// A device that has said nothing for this long sends no samples, so little can come late.
const QUIET_US: u64 = 2 * SAMPLE_PERIOD_US;
/// A device answers its host within this time.
const ANSWER_US: u64 = 10_000;

/// Runs at up to `speed` times real time, but only just ahead of the host's latest word, and at
/// real time beyond that. So no host that could drive the real rig meets a time-out here.
pub(crate) struct Pace {
    speed: f64,
    allowed_us: u64,
    host_heard_us: u64,
    device_heard_us: u64,
}

impl Pace {
    pub fn new(speed: f64) -> Self {
        Self { speed, allowed_us: 0, host_heard_us: 0, device_heard_us: 0 }
    }

    pub fn hear_host(&mut self, device_us: u64) {
        self.host_heard_us = device_us;
    }

    pub fn hear_device(&mut self, device_us: u64) {
        self.device_heard_us = device_us;
    }

    /// The time up to which the device may run, now that `elapsed` more real time has passed.
    pub fn allow(&mut self, elapsed: Duration, device_us: u64) -> u64 {
        let after = |speed: f64| {
            self.allowed_us.saturating_add((elapsed.as_secs_f64() * speed * 1e6) as u64)
        };
        let regardless = after(self.speed.min(1.0)).min(device_us + CATCH_UP_US);
        self.allowed_us = after(self.speed).min(self.host_heard_us + LEAD_US).max(regardless);
        self.allowed_us
    }

    /// How long to sleep once the device has caught up, if no byte comes.
    pub fn nap(&self, device_us: u64) -> Duration {
        let speed =
            if device_us < self.host_heard_us + LEAD_US { self.speed.max(1.0) } else { 1.0 };
        // Waking up is most of what an idle simulator costs.
        let busy_until_us = (self.device_heard_us + QUIET_US).max(self.host_heard_us + ANSWER_US);
        let longest = if device_us > busy_until_us { 0.02 } else { 0.005 };
        Duration::from_secs_f64((0.02 / speed).min(longest))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_host_holds_a_fast_simulation_back_to_real_time() {
        let (mut pace, mut device_us) = (Pace::new(1000.0), 0);
        for _ in 0..80 {
            device_us = pace.allow(Duration::from_millis(10), device_us);
        }
        assert_eq!(device_us, LEAD_US + 790_000);
        assert!(device_us < lumirig_protocol::HOST_SILENCE_US);
    }

    #[test]
    fn only_a_device_that_owes_no_sample_and_no_answer_is_left_to_sleep() {
        let mut pace = Pace::new(1.0);
        pace.hear_device(1_000_000);
        assert_eq!(pace.nap(1_000_000 + SAMPLE_PERIOD_US), Duration::from_millis(5));
        assert_eq!(pace.nap(1_100_000), Duration::from_millis(20));
        pace.hear_host(1_100_000);
        assert_eq!(pace.nap(1_100_000), Duration::from_millis(5));
    }

    #[test]
    fn a_quick_host_gets_the_speed_and_no_more() {
        let (mut pace, mut device_us) = (Pace::new(4.0), 0);
        for _ in 0..100 {
            pace.hear_host(device_us);
            device_us = pace.allow(Duration::from_millis(10), device_us);
        }
        assert_eq!(device_us, 4_000_000);
    }
}
