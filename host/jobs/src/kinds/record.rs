//! The job that watches a person play. The motors are switched off, and no motion is asked for.

use anyhow::ensure;
use lumirig_host::session::{Frame, Session};
use lumirig_host::{Event, RigError};
use lumirig_protocol::DeviceKind;
use lumirig_sight::{Doubt, Glimpse};
use lumirig_solver::luminations::Corner;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::context::{Context, Kind, needs_luminations};
use crate::outcome::{Ending, Outcome, counted};

/// A sensor that gives nothing for longer than this has failed. One that restarts takes less.
const FAILED_US: u64 = 500_000;
/// By then it will not come back by itself, and more of the recording would be of no use.
const GONE_US: u64 = 20_000_000;
/// By then the accelerometer has started, and tells which corner is up.
const SETTLING_S: f64 = 0.3;

/// Switch the motors off, and record a person who plays a Luminations by hand.
#[derive(Clone, Debug, clap::Args, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Record {
    /// For how long; on a daemon, a day at most. Cancelling the job ends it sooner, as a success.
    #[arg(long, help = "Stop after this much of the rig's time [default: at Ctrl-C]")]
    #[schema(exclusive_minimum = 0)]
    pub seconds: Option<f64>,
}

impl Kind for Record {
    fn title(&self) -> String {
        self.seconds.map_or("Record".into(), |seconds| format!("Record for {seconds} s"))
    }

    fn resolve(&mut self, device: Option<DeviceKind>) -> anyhow::Result<()> {
        ensure!(self.seconds.is_none_or(|seconds| seconds > 0.0), "seconds must be over 0");
        needs_luminations("recording is", device)
    }

    fn is_repeatable(&self) -> bool {
        false
    }

    fn run(&self, context: &mut Context) -> Outcome {
        let mut watcher =
            Watcher { duration_us: self.seconds.map(|it| (it * 1e6) as u64), ..Watcher::default() };
        let fault = context.rig.session(|session| {
            loop {
                match watcher.follow(session) {
                    Ok(()) | Err(RigError::Cancelled) => break None,
                    Err(error) if !error.is_of_the_link() => break Some(error),
                    Err(error) => match session.link().reconnect(&error) {
                        Ok(_) => {}
                        Err(error) => break Some(error).filter(|it| *it != RigError::Cancelled),
                    },
                }
            }
        });
        let Watcher { watched, failure, .. } = watcher;
        let summary = format!(
            "{} in {:.1} s",
            counted(watched.raised.len().saturating_sub(1), "tilt"),
            watched.seconds
        );
        Outcome::answer(true, summary, watched).ended_by(Ending::Fault, failure).unless(fault)
    }
}

#[derive(Default, Serialize)]
struct Watched {
    /// For how long, on the device's clock.
    seconds: f64,
    /// The corners that were raised and stayed up, the one at the start first.
    raised: Vec<u8>,
    /// The lights that were last certain, like `2xrgx`.
    lights: Option<String>,
}

#[derive(Default)]
struct Watcher {
    duration_us: Option<u64>,
    began_us: Option<u64>,
    /// Lights that changed without a tilt, and have been seen only once.
    unconfirmed: Option<String>,
    /// Since when a sensor has been giving nothing, and whether that has been said.
    outage: Option<(u64, bool)>,
    /// The first failure of a sensor.
    failure: Option<String>,
    watched: Watched,
}

impl Watcher {
    fn follow(&mut self, session: &mut Session) -> Result<(), RigError> {
        session.attach()?;
        // A hand cannot turn the cradle against its motors.
        session.stage().release()?;
        if session.build().config.toy.power_switch {
            session.toy().switch(true)?;
        }
        session.link().discard_backlog();
        loop {
            let frame = session.next_frame_unguarded()?;
            let elapsed_us =
                frame.time_us.saturating_sub(*self.began_us.get_or_insert(frame.time_us));
            self.watched.seconds = (elapsed_us / 1000) as f64 / 1000.0;
            if !self.check_sensors(session, &frame)
                || self.duration_us.is_some_and(|us| elapsed_us >= us)
            {
                return Ok(());
            }
            self.read_lights(session);
        }
    }

    /// Says at once that a sensor has failed. Returns whether to go on.
    fn check_sensors(&mut self, session: &mut Session, frame: &Frame) -> bool {
        let unreadable =
            Corner::ALL.into_iter().find_map(|corner| match frame.glimpses[corner.index()].1 {
                Glimpse::Unsure(doubt @ (Doubt::Chip(_) | Doubt::Saturated)) => {
                    Some(RigError::Unreadable { corner, doubt })
                }
                _ => None,
            });
        let Some(error) = unreadable.or(frame.accelerometer_fault.map(RigError::Accelerometer))
        else {
            self.outage = None;
            return true;
        };
        let (since_us, is_said) = self.outage.get_or_insert((frame.time_us, false));
        if frame.time_us > *since_us + FAILED_US && !std::mem::replace(is_said, true) {
            let seconds = since_us.saturating_sub(self.began_us.unwrap_or(0)) as f64 / 1e6;
            self.failure.get_or_insert(format!(
                "from {seconds:.1} s on, {error}. The trace keeps what was recorded"
            ));
            session.emit(&Event::Trouble { what: error.to_string() });
        }
        let has_never_worked = Some(*since_us) == self.began_us;
        frame.time_us < *since_us + if has_never_worked { 4 * FAILED_US } else { GONE_US }
    }

    fn read_lights(&mut self, session: &mut Session) {
        let look = session.lights().look_so_far();
        // A cradle that lies askew at the start gives no evidence, but has a corner up all the same.
        let is_the_start = self.watched.raised.is_empty() && self.watched.seconds > SETTLING_S;
        if (look.has_evidence() || is_the_start)
            && self.watched.raised.last() != Some(&look.up.number())
        {
            self.watched.raised.push(look.up.number());
            self.watched.lights = None;
        }
        if !look.is_settled() {
            return;
        }
        // Looking afresh shows a change that comes without a tilt, as when the toy is switched off.
        // The look that spans the change is a mix, so such a change must be seen twice.
        session.lights().look_afresh();
        let lights = Some(look.to_string());
        let confirmed = std::mem::replace(&mut self.unconfirmed, lights.clone()) == lights;
        if self.watched.lights.is_none() || (confirmed && self.watched.lights != lights) {
            session.emit(&Event::from(&look));
            self.watched.lights = lights;
        }
    }
}
