//! A session with a rig. It owns the link, takes in the samples and checks each of them, and hands
//! out narrow views: the [`Stage`], the [`Toy`]'s power switch and the [`Lights`].

mod build;
mod frame;
mod lights;
mod posture;
mod recover;
mod stage;
mod toy;

use lumirig_protocol::{Abilities, Command, DeviceKind, Refusal, Reply, StageStatus};
use lumirig_solver::luminations::Corner;

pub use self::build::Build;
pub use self::frame::Frame;
pub use self::lights::Lights;
use self::lights::Vision;
pub use self::posture::{Held, Posture};
use self::stage::Motion;
pub use self::stage::Stage;
pub(crate) use self::stage::{JOG_DEG, wrapped};
pub use self::toy::{Toy, placing};
use crate::link::Link;
use crate::person::{Answer, Hold, Nobody, Person, Request};
use crate::{Event, RigError};

/// No move is begun while a sensor has given nothing for this long.
const BLIND_US: u64 = 300_000;
/// The longest wait for anything that may yet come right by itself.
const PATIENCE_US: u64 = 10_000_000;
const BUSY_RETRY_US: u64 = 20_000;
/// A sample of this age still shows the present.
const FRESH_US: u64 = 100_000;

/// Why the motors of a rig must start with more care than usual.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Caution {
    /// Why they wait for a person's go-ahead.
    pub hold: Option<Hold>,
    /// Whether a hand may be on the cradle.
    pub is_disturbed: bool,
}

/// A controller with a Luminations in its cradle.
pub struct Session<'a> {
    link: Link<'a>,
    build: Build,
    person: Box<dyn Person + 'a>,
    motion: Motion,
    posture: Posture,
    vision: Vision,
    last: Option<Frame>,
}

impl<'a> Session<'a> {
    /// A session on an unattended rig. Nothing is sent yet.
    pub fn new(link: Link<'a>, build: Build) -> Self {
        Self {
            link,
            person: Box::new(Nobody),
            motion: Motion::new(&build.config.stage),
            posture: Posture::default(),
            vision: Vision::new(build.config.calibration.clone()),
            build,
            last: None,
        }
    }

    /// The same session, with a person at the rig.
    pub fn with_person(mut self, person: impl Person + 'a) -> Self {
        self.set_person(person);
        self
    }

    /// Says who is at the rig from now on.
    pub fn set_person(&mut self, person: impl Person + 'a) {
        self.person = Box::new(person);
    }

    /// The stage, to move it.
    pub fn stage(&mut self) -> Stage<'_, 'a> {
        Stage { session: self }
    }

    /// The toy's power switch.
    pub fn toy(&mut self) -> Toy<'_, 'a> {
        Toy { session: self }
    }

    /// The toy's lights.
    pub fn lights(&mut self) -> Lights<'_, 'a> {
        Lights { session: self }
    }

    /// Connects, sets the limits and starts the sensors. Nothing moves.
    pub fn attach(&mut self) -> Result<(), RigError> {
        self.link.connect_to(DeviceKind::Luminations)?;
        // The answer has the device's time, from which any wait before the first frame must count.
        self.link.command(Command::Status)?;
        self.command_at_rest(Command::Configure(self.build.config.stage_settings()))?;
        self.vision.exposures = None;
        self.expose()?;
        self.link.command(Command::Stream(true))?;
        self.last = None;
        self.withdraw_move();
        self.motion.restart(&self.build.config.stage);
        Ok(())
    }

    /// The link, for commands that no view has a word for.
    pub fn link(&mut self) -> &mut Link<'a> {
        &mut self.link
    }

    /// Tells the observer and the log.
    pub fn emit(&mut self, event: &Event) {
        self.link.emit(event);
    }

    /// Asks the person for something, and takes in frames until they have answered.
    pub fn ask(&mut self, request: Request) -> Result<(), RigError> {
        self.person.ask(&request);
        let outcome = loop {
            match (self.person.answer(), request) {
                (Some(Answer::Done), _) => break Ok(()),
                (Some(Answer::Absent), Request::GoAhead { after }) => {
                    break Err(RigError::NoGoAhead(after));
                }
                (Some(Answer::Absent), _) => break Err(RigError::NobodyThere),
                (None, _) => {}
            }
            // Their hand may shake the cradle, and that is no fault.
            if let Err(error) = self.next_frame_unguarded() {
                break Err(error);
            }
        };
        self.person.withdraw();
        outcome
    }

    /// What the next session on this rig must be told.
    pub fn caution(&self) -> Caution {
        let interlock = &self.motion.interlock;
        Caution { hold: interlock.hold, is_disturbed: interlock.is_disturbed }
    }

    /// The same session, after one that left this caution.
    #[must_use]
    pub fn with_caution(mut self, Caution { hold, is_disturbed }: Caution) -> Self {
        let (has_motors, interlock) = (self.has_motors(), &mut self.motion.interlock);
        (interlock.hold, interlock.is_disturbed) =
            (hold.filter(|_| has_motors), is_disturbed && has_motors);
        self
    }

    /// Whether motors turn the cradle. If not, the person is asked for each move.
    pub fn has_motors(&self) -> bool {
        self.build.config.stage.motors
    }

    /// The configuration and geometry.
    pub fn build(&self) -> &Build {
        &self.build
    }

    /// Uses another configuration for the same stage from now on.
    pub(crate) fn rebuild(&mut self, build: Build) {
        (self.build, self.vision.exposures) = (build, None);
    }

    /// The fault of a rig whose sensors, in the order of the configuration, face these corners.
    pub fn swapped_sensors(&self, faces: [Corner; 4]) -> Option<RigError> {
        let wired = self.build.config.sensors.channels;
        let mut channels = wired;
        faces.iter().zip(wired).for_each(|(corner, channel)| channels[corner.index()] = channel);
        let corners: Vec<_> =
            Corner::ALL.into_iter().filter(|&it| faces[it.index()] != it).collect();
        (!corners.is_empty()).then_some(RigError::SwappedSensors { corners, channels })
    }

    /// Whether the controller has announced these abilities.
    pub fn is_able(&self, abilities: Abilities) -> bool {
        self.link.identity().is_some_and(|identity| identity.abilities.has(abilities))
    }

    /// The device's clock at the latest frame.
    pub fn now_us(&self) -> u64 {
        self.last.map_or(self.link.stamp().device_us, |frame| frame.time_us)
    }

    /// The corner that is up once the queued moves are done.
    pub fn heading(&self) -> Corner {
        Corner::ALL[self.build.kinematics.uppermost(self.motion.target).corner]
    }

    /// Takes in the next sample, and fails if it shows that something is wrong with the rig.
    /// A wrong pose brakes the stage first.
    pub fn next_frame(&mut self) -> Result<Frame, RigError> {
        if self.has_motors() { self.next_frame_checked() } else { self.follow_hand() }
    }

    fn next_frame_checked(&mut self) -> Result<Frame, RigError> {
        let frame = self.next_frame_unguarded()?;
        self.guard_motion(&frame)?;
        self.vision.check(&frame)?;
        Ok(frame)
    }

    /// Takes in the next sample, whatever it shows: for diagnosis, and for watching a person play.
    pub fn next_frame_unguarded(&mut self) -> Result<Frame, RigError> {
        let sample = self.link.next_sample()?;
        let Held { pose, attitude, gravity, readings } = self.posture.follow(&sample, &self.build);
        let debounce_ms = self.vision.sight.profile().debounce_ms;
        let (glimpses, ended) = self.vision.add(&attitude, &readings);
        if self.vision.sight.profile().debounce_ms != debounce_ms {
            self.link.emit(&Event::Learnt(Box::new(self.vision.sight.profile().clone())));
        }
        let (time_us, stage, up) = (sample.time_us, sample.stage, attitude.up);
        // Without a course, the next move waits until the stage is at rest.
        self.motion.course.take_if(|course| !course.is_kept(time_us as f64 * 1e-6, pose));
        let accelerometer_fault = sample.acceleration_mg.err();
        let frame = Frame {
            time_us,
            stage,
            pose,
            up,
            attitude,
            gravity,
            accelerometer_fault,
            glimpses,
            readings,
        };
        self.link.emit(&Event::Frame {
            tilt_deg: pose.tilt_deg,
            spin_deg: pose.spin_deg,
            up: up.number(),
            pose_error_deg: gravity
                .map(|gravity| self.build.kinematics.pose_error_deg(pose, gravity)),
            glimpses: glimpses.map(|(_, glimpse)| glimpse),
        });
        self.motion.guard.note_accelerometer(accelerometer_fault);
        if let Some(ended) = ended {
            self.link.emit(&Event::from(&ended));
        }
        self.note_motion(&frame);
        self.last = Some(frame);
        if !self.link.has_backlog() {
            self.expose()?;
        }
        Ok(frame)
    }

    /// Takes in all that the device has seen by now, which after a stall is more than the latest
    /// frame. Returns whether the look so far still holds.
    pub fn catch_up(&mut self) -> Result<bool, RigError> {
        let seen_us = self.now_us();
        // The answer comes behind every earlier sample, and has the device's time.
        self.link.command(Command::Status)?;
        let asked_us = self.link.stamp().device_us;
        while self.link.has_backlog() || self.now_us() + FRESH_US < asked_us {
            self.next_frame()?;
        }
        Ok(self.vision.sight.is_unbroken_since(seen_us))
    }

    /// Lets so much of the device's time pass.
    pub fn wait(&mut self, duration_us: u64) -> Result<(), RigError> {
        // Samples that a stalled line has held back are of the past, and do not count.
        while self.link.has_backlog() {
            self.next_frame()?;
        }
        let until_us = self.next_frame()?.time_us + duration_us;
        while self.next_frame()?.time_us < until_us {}
        Ok(())
    }

    /// Whether the latest frame shows all queued motion done.
    pub fn is_at_rest(&self) -> bool {
        if !self.has_motors() {
            return self.motion.hand.is_over();
        }
        self.last.is_some_and(|Frame { stage, .. }| {
            stage.pending == 0 && self.motion.ticket.is_none_or(|ticket| ticket == stage.accepted)
        })
    }

    /// How long raising a corner would take, once the queued moves are done.
    pub fn seconds_to(&self, corner: Corner) -> f64 {
        let kinematics = &self.build.kinematics;
        kinematics.seconds(&kinematics.path(self.motion.target, corner.index()))
    }

    /// Turns "halted" into why.
    fn explain(&mut self, error: RigError) -> RigError {
        if !matches!(error, RigError::Refused { refusal: Refusal::Halted, .. }) {
            return error;
        }
        match self.link.command(Command::Status) {
            Ok(Reply::Status { stage: StageStatus { halt: Some(cause), .. }, .. }) => {
                RigError::Halted(cause)
            }
            Ok(_) => error,
            Err(other) => other,
        }
    }

    /// For commands that are refused while the stage is still slowing down.
    fn command_at_rest(&mut self, command: Command) -> Result<(), RigError> {
        for _ in 0..PATIENCE_US / BUSY_RETRY_US {
            match self.link.command(command.clone()) {
                Err(RigError::Refused { refusal: Refusal::Busy, .. }) => {
                    self.link.idle(BUSY_RETRY_US)?
                }
                other => return other.map(drop).map_err(|error| self.explain(error)),
            }
        }
        Err(RigError::Restless)
    }
}
