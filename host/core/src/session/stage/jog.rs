//! Proves that each axis follows its count, with moves that are too slow to do harm.
//!
//! Only the tilt axis has hard stops. Gravity shows the size of a tilt but not its sign, so near
//! zero the tilt creeps on until it is surely positive, or until the home switch tells its sign.

use std::ops::Range;

use lumirig_kinematics::Pose;
use lumirig_protocol::{Axis, Command};

use super::Stage;
use crate::session::Frame;
use crate::{AxisFault, RigError};

/// At this speed the cradle can meet a hard stop, or a finger, without harm.
const JOG_DEG_S: f64 = 36.0;
/// By axis. The tilt's is less than the room between the end of its travel and the hard stop.
pub(crate) const JOG_DEG: [f64; 2] = [4.0, 10.0];
/// The lower hard stop is at −20°, and the accelerometer may be 7° off.
const SURELY_POSITIVE_DEG: f64 = 28.0;
/// Where the home switch is closed, a tilt that is felt to grow beyond this is surely falling.
const SURELY_NEGATIVE_DEG: f64 = 10.0;
/// From the lower hard stop to well past [`SURELY_POSITIVE_DEG`].
const CREEP_DEG: f64 = 60.0;
/// The motors shake the accelerometer, so a creep stops after each so many degrees to feel its way.
const STRIDE_DEG: f64 = 10.0;
/// Half or double the microsteps is well outside this.
const RIGHT_RATIO: Range<f64> = 0.7..1.4;
/// Under this share of its count, an axis has not turned.
const STILL_RATIO: f64 = 0.2;
/// A cradle that is held, or a motor that skips, gets so many jogs to come free.
const MAX_JOGS: u32 = 32;

/// How a creep of the tilt ended.
#[derive(Clone, Copy, PartialEq)]
enum Creep {
    /// The tilt is now surely positive, or has left the home switch.
    Rose,
    /// The home switch has closed.
    Fell,
    /// The home switch was closed all along, and the tilt grew. It fell, unless the switch is stuck.
    GrewWhileClosed,
    Stalled,
}

impl Stage<'_, '_> {
    /// Jogs an axis until gravity shows whether it follows its count. Returns how far it turned, as
    /// a share of the jog. The tilt must be proved first. No other corner comes up.
    pub(crate) fn prove(&mut self, axis: Axis) -> Result<f64, RigError> {
        let outcome = self.jog_until_sure(axis);
        if let Err(fault @ RigError::Axis(_)) = &outcome {
            self.session.motion.interlock.fault = Some(fault.clone());
            self.reverse_tilt(false)?;
        }
        outcome
    }

    /// Moves at a jog's speed until `verdict` has something to say about a frame, or to the end.
    pub(crate) fn creep<T>(
        &mut self,
        to: Pose,
        mut verdict: impl FnMut(&Frame) -> Option<T>,
    ) -> Result<Option<T>, RigError> {
        let percent = 100.0 * JOG_DEG_S / self.session.build.config.stage.max_speed_deg_s;
        self.await_fresh_frame()?;
        self.queue_move(to, percent.clamp(1.0, 100.0) as u8)?;
        loop {
            let frame = self.session.next_frame()?;
            if let Some(verdict) = verdict(&frame) {
                self.session.link.command(Command::Brake)?;
                self.session.motion.target = self.wait_for_rest()?.pose;
                return Ok(Some(verdict));
            }
            if self.session.is_at_rest() {
                return Ok(None);
            }
        }
    }

    /// The pose that the accelerometer shows, once the cradle is still.
    pub(crate) fn feel(&mut self) -> Result<(Frame, Pose), RigError> {
        let (frame, gravity) = self.still_gravity()?;
        Ok((frame, self.session.build.kinematics.pose_from_gravity(gravity)))
    }

    /// Tells the controller where the stage is, which also switches the motors on.
    pub(super) fn assume(&mut self, pose: Pose) -> Result<(), RigError> {
        let position = self.session.build.kinematics.position(pose);
        self.session.link.command(Command::SetPosition(position))?;
        self.session.link.discard_backlog();
        self.session.motion.target = pose;
        Ok(())
    }

    fn jog_until_sure(&mut self, axis: Axis) -> Result<f64, RigError> {
        let stage = &self.session.build.config.stage;
        let configured = [stage.tilt, stage.spin][axis as usize].reversed;
        let reversed = Err(AxisFault::Reversed { axis, configured }.into());
        // A reversed tilt motor may be pushing at a hard stop, so after a stall it gets the other
        // direction. The controller is told to reverse it, and still counts away from the stop.
        let (mut other_way, mut last_creep, mut last_ratios) = (false, None, [f64::NAN; 2]);
        for _ in 0..MAX_JOGS {
            self.reverse_tilt(other_way)?;
            let (frame, felt) = self.feel()?;
            let is_home = frame.stage.home_closed[Axis::Tilt as usize];
            if axis == Axis::Tilt && felt.tilt_deg < SURELY_POSITIVE_DEG {
                let creep = self.creep_up(felt, is_home)?;
                match (creep, other_way, last_creep.replace(creep)) {
                    (Creep::Rose, true, _) | (Creep::Fell, false, _) => return reversed,
                    (Creep::GrewWhileClosed, _, Some(Creep::GrewWhileClosed)) => {
                        return Err(AxisFault::StuckHomeSwitch(axis).into());
                    }
                    (Creep::Rose, false, _) => {}
                    _ => other_way = !other_way,
                }
                continue;
            }
            if is_home {
                return Err(AxisFault::StuckHomeSwitch(Axis::Tilt).into());
            }
            let (ratio, across) = self.jog(axis, felt)?;
            let ratio = if other_way { -ratio } else { ratio };
            if ratio.abs() < STILL_RATIO {
                if across.abs() > RIGHT_RATIO.start {
                    return Err(AxisFault::Swapped(axis).into());
                }
                other_way = axis == Axis::Tilt && !other_way;
            } else if ratio < 0.0 {
                return reversed;
            } else if RIGHT_RATIO.contains(&ratio) {
                self.reverse_tilt(false)?;
                return Ok(ratio);
            } else if last_ratios.iter().all(|last| (ratio / last - 1.0).abs() < 0.2) {
                // Skipped steps can spoil a jog or two, but not three alike.
                return Err(AxisFault::WrongSteps { axis, ratio }.into());
            } else {
                other_way = false;
            }
            last_ratios = [last_ratios[1], ratio];
        }
        Err(AxisFault::Still(axis).into())
    }

    /// Jogs towards the pose in which the corner that is up is straight up, and so away from the
    /// hard stops. Returns how far this axis and the other turned, as shares of the jog.
    fn jog(&mut self, axis: Axis, felt: Pose) -> Result<(f64, f64), RigError> {
        let (config, kinematics) = (&self.session.build.config, &self.session.build.kinematics);
        let upright = kinematics.target(kinematics.uppermost(felt).corner, felt);
        let mut to = felt;
        let mut jog_deg = JOG_DEG[axis as usize];
        if axis == Axis::Spin {
            jog_deg = jog_deg.copysign(upright.spin_deg - felt.spin_deg);
            to.spin_deg += jog_deg;
        } else {
            // Lower down, gravity would show the spin's jog too faintly.
            let is_low = felt.tilt_deg < SURELY_POSITIVE_DEG + 2.0 * jog_deg;
            jog_deg = jog_deg.copysign(if is_low { 1.0 } else { upright.tilt_deg - felt.tilt_deg });
            to.tilt_deg += jog_deg;
        }
        // With the supply off, a cradle may have come to rest beyond the travel.
        let beyond_deg = (to.tilt_deg - config.stage.tilt_max_deg).max(0.0);
        to.tilt_deg -= beyond_deg;
        self.assume(Pose { tilt_deg: felt.tilt_deg - beyond_deg, ..felt })?;
        // A motor jumps a little when it is switched on, so the jog is measured from after that.
        let before = self.feel()?.1;
        self.creep(to, |_| None::<()>)?;
        let after = self.feel()?.1;
        let turned = [after.tilt_deg - before.tilt_deg, wrapped(after.spin_deg - before.spin_deg)];
        Ok((turned[axis as usize] / jog_deg, turned[1 - axis as usize] / jog_deg))
    }

    /// Counts the tilt forward from near zero, until it is clear which way it really goes.
    fn creep_up(&mut self, felt: Pose, was_home: bool) -> Result<Creep, RigError> {
        let stage = &self.session.build.config.stage;
        let tilt_deg = if was_home { -felt.tilt_deg } else { felt.tilt_deg };
        let from = Pose { tilt_deg: tilt_deg.max(stage.tilt_min_deg), ..felt };
        self.assume(from)?;
        let (mut before, mut before_deg) = (self.still_gravity()?.1, felt.tilt_deg);
        let mut to = from;
        while to.tilt_deg < from.tilt_deg + CREEP_DEG {
            to.tilt_deg += STRIDE_DEG;
            let has_switched =
                |it: &Frame| (it.stage.home_closed[Axis::Tilt as usize] != was_home).then_some(());
            let has_switched = self.creep(to, has_switched)?.is_some();
            // A hand can work the switch too, and is felt while this waits.
            let gravity = self.still_gravity()?.1;
            if has_switched {
                return Ok(if was_home { Creep::Rose } else { Creep::Fell });
            }
            let felt_deg = self.session.build.kinematics.pose_from_gravity(gravity).tilt_deg;
            let has_grown = felt_deg > before_deg + 2.0;
            match was_home {
                true if has_grown && felt_deg > SURELY_NEGATIVE_DEG => {
                    return Ok(Creep::GrewWhileClosed);
                }
                false if has_grown && felt_deg > SURELY_POSITIVE_DEG + 1.0 => {
                    return Ok(Creep::Rose);
                }
                _ if gravity.angle(&before).to_degrees() < STILL_RATIO * STRIDE_DEG => break,
                _ => (before, before_deg) = (gravity, felt_deg),
            }
        }
        Ok(Creep::Stalled)
    }

    /// Has the controller drive the tilt motor against its configured direction, or along it.
    fn reverse_tilt(&mut self, reverse: bool) -> Result<(), RigError> {
        let mut settings = self.session.build.config.stage_settings();
        settings.tilt.reversed ^= reverse;
        self.session.command_at_rest(Command::Configure(settings))
    }
}

/// The same angle, between −180° and 180°.
pub(crate) fn wrapped(angle_deg: f64) -> f64 {
    (angle_deg + 180.0).rem_euclid(360.0) - 180.0
}
