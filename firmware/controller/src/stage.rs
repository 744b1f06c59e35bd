//! The motion queue and the rules that keep the stage safe. Runs in the step timer's interrupt.

use core::convert::Infallible;

use embedded_hal::delay::DelayNs;
use embedded_hal::digital::{InputPin, OutputPin};
use lumirig_protocol::{
    Axis, AxisSettings, HaltCause, Position, Refusal, StageSettings, StageStatus,
};

use crate::StagePins;
use crate::homing::Homing;
use crate::motor::Motor;
use crate::ramp::{MAX_ACCELERATION, MAX_SPEED};
use crate::tilting::Tilting;

const QUEUE_LEN: usize = 8;
/// A TMC2209 tunes its chopper at standstill after it is enabled, which takes at least 130 ms.
const TUNING_US: u64 = 200_000;
/// A blend is a part of a move that is under way, so it never needs to wait for longer.
const MAX_BLEND_WAIT_US: u32 = 10_000_000;
/// Keeps all arithmetic on positions far from overflow.
const MAX_POSITION: i32 = 1 << 30;
const MAX_STEPS_PER_TURN: u32 = 1 << 20;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Motion {
    Move { target: Position, speed_percent: u8 },
    Blend { after_us: u32, target: Position, speed_percent: u8 },
    Home(Axis),
}

/// Both motors, and the queue of what they are to do.
pub struct Stage<Output, Input, Delay> {
    motors: [Motor<Output, Input>; 2],
    enable: Output,
    stop_button: Input,
    delay: Delay,
    settings: StageSettings,
    queue: heapless::Deque<Motion, QUEUE_LEN>,
    homing: Option<Homing>,
    located: bool,
    homed: [bool; 2],
    accepted: u16,
    halt: Option<HaltCause>,
    host_gone_at_us: u64,
    /// When the drivers are ready to move. `None` while they are switched off.
    tuned_at_us: Option<u64>,
    /// When the latest motion began.
    began_us: u64,
    /// When the motion at the head of the queue begins, unless it waits for the motors to stop.
    next_begins_us: Option<u64>,
}

impl<Output, Input, Delay> Stage<Output, Input, Delay>
where
    Output: OutputPin<Error = Infallible>,
    Input: InputPin<Error = Infallible>,
    Delay: DelayNs,
{
    /// A stage with the reference limits, an unknown position and its motors off.
    pub fn new(pins: StagePins<Output, Input>, delay: Delay) -> Self {
        let settings = StageSettings::REFERENCE;
        Self {
            motors: [Motor::new(pins.tilt, settings.tilt), Motor::new(pins.spin, settings.spin)],
            enable: pins.enable,
            stop_button: pins.emergency_stop,
            delay,
            settings,
            queue: heapless::Deque::new(),
            homing: None,
            located: false,
            homed: [false; 2],
            accepted: 0,
            halt: None,
            host_gone_at_us: 0,
            tuned_at_us: None,
            began_us: 0,
            next_begins_us: None,
        }
    }

    /// When the step timer must next call [`on_timer`](Self::on_timer), if at all.
    pub fn next_step_us(&self) -> Option<u64> {
        let [tilt, spin] = self.motors.each_ref().map(Motor::next_step_us);
        let [tilt, spin, next] = [tilt, spin, self.next_begins_us].map(|us| us.unwrap_or(u64::MAX));
        Some(tilt.min(spin).min(next)).filter(|&us| us != u64::MAX)
    }

    /// Makes the steps that are due. A call at any other time is harmless.
    ///
    /// The button and the host's silence are watched here, so they work even if the main loop hangs.
    pub fn on_timer(&mut self, now_us: u64) {
        self.watch_button();
        if self.is_moving() && now_us >= self.host_gone_at_us {
            self.halt_for_silence();
        }
        for motor in &mut self.motors {
            motor.step_if_due(now_us, &mut self.delay);
        }
        if self.homing.is_none() && self.motors[0].is_past_home() {
            self.emergency_stop(HaltCause::TiltLimit);
        }
        self.advance(now_us);
    }

    pub(crate) fn status(&mut self) -> StageStatus {
        self.watch_button();
        let [tilt, spin] = &self.motors;
        StageStatus {
            position: Position { tilt: tilt.position, spin: spin.position },
            located: self.located,
            homed: self.homed,
            accepted: self.accepted,
            pending: self.queue.len() as u8 + u8::from(self.is_stepping()),
            halt: self.halt,
            home_closed: self.motors.each_mut().map(Motor::home_closed),
        }
    }

    /// A copy, so that the sums on it do not hold off the step interrupt. There is none while the
    /// count means nothing.
    pub(crate) fn tilting(&mut self) -> Option<Tilting> {
        let is_home = self.motors[0].home_closed();
        let [tilt, spin] = &self.motors;
        (self.located && self.homing.is_none()).then(|| Tilting {
            settings: self.settings,
            count: tilt.position,
            is_home,
            target: tilt.is_moving().then_some(tilt.target),
            speeds: [tilt.speed(), spin.speed()],
            is_moving: self.is_stepping(),
        })
    }

    /// Slows to a stop, within the limits, because the count has proved wrong.
    pub(crate) fn halt_for_lost_steps(&mut self) {
        self.brake();
        self.forget_position();
        self.halt = Some(HaltCause::TiltLimit);
    }

    pub(crate) fn halt_for_silence(&mut self) {
        if self.halt.is_none() {
            self.brake();
            self.halt = Some(HaltCause::HostSilent);
        }
    }

    pub(crate) fn expect_host_until(&mut self, time_us: u64) {
        self.host_gone_at_us = time_us;
    }

    pub(crate) fn configure(&mut self, settings: StageSettings) -> Result<(), Refusal> {
        if settings == self.settings {
            return Ok(());
        }
        self.require_rest()?;
        let sound = |axis: AxisSettings| {
            (12..=MAX_STEPS_PER_TURN).contains(&axis.steps_per_turn)
                && (1..=MAX_SPEED).contains(&axis.max_speed)
                && (1..=MAX_ACCELERATION).contains(&axis.max_acceleration)
                && axis.home.unsigned_abs() <= axis.steps_per_turn
        };
        let StageSettings { tilt, spin, tilt_min, tilt_max } = settings;
        let within_a_turn = tilt_max.abs_diff(tilt_min) <= tilt.steps_per_turn;
        if !(sound(tilt)
            && sound(spin)
            && within_a_turn
            && (tilt_min..tilt_max).contains(&tilt.home))
        {
            return Err(Refusal::BadArgument);
        }
        self.settings = settings;
        self.motors[0].settings = tilt;
        self.motors[1].settings = spin;
        self.forget_position();
        Ok(())
    }

    pub(crate) fn set_position(&mut self, position: Position, now_us: u64) -> Result<(), Refusal> {
        self.require_rest()?;
        // A hand can leave the cradle past its travel, so only absurd values are refused.
        if position.tilt.unsigned_abs() > self.settings.tilt.steps_per_turn
            || !(-MAX_POSITION..MAX_POSITION).contains(&position.spin)
        {
            return Err(Refusal::BadArgument);
        }
        self.motors[0].position = position.tilt;
        self.motors[1].position = position.spin;
        self.located = true;
        self.homed = [false; 2];
        let Ok(()) = self.enable.set_low();
        self.tuned_at_us.get_or_insert(now_us + TUNING_US);
        Ok(())
    }

    pub(crate) fn enqueue(&mut self, motion: Motion, now_us: u64) -> Result<u16, Refusal> {
        self.watch_button();
        if self.halt.is_some() {
            return Err(Refusal::Halted);
        }
        if !self.located {
            return Err(Refusal::NotLocated);
        }
        if matches!(motion, Motion::Blend { after_us, .. } if after_us > MAX_BLEND_WAIT_US) {
            return Err(Refusal::BadArgument);
        }
        if let Motion::Move { target, speed_percent }
        | Motion::Blend { target, speed_percent, .. } = motion
        {
            if !(1..=100).contains(&speed_percent) {
                return Err(Refusal::BadArgument);
            }
            if !(self.settings.tilt_min..=self.settings.tilt_max).contains(&target.tilt)
                || !(-MAX_POSITION..MAX_POSITION).contains(&target.spin)
            {
                return Err(Refusal::BeyondTravel);
            }
        }
        self.queue.push_back(motion).map_err(|_| Refusal::QueueFull)?;
        self.accepted = self.accepted.wrapping_add(1);
        self.advance(now_us);
        Ok(self.accepted)
    }

    pub(crate) fn brake(&mut self) {
        self.queue.clear();
        self.next_begins_us = None;
        self.homing = None;
        self.motors.iter_mut().for_each(Motor::brake);
    }

    /// Ends all pulses now. The motors hold, but a rotor that was turning may have slipped.
    pub(crate) fn emergency_stop(&mut self, cause: HaltCause) {
        if self.is_stepping() {
            self.forget_position();
        }
        self.brake();
        self.motors.iter_mut().for_each(Motor::abort);
        self.halt = Some(cause);
    }

    pub(crate) fn resume(&mut self) -> Result<(), Refusal> {
        if self.halt.is_some() {
            self.require_rest()?;
        }
        self.halt = None;
        self.watch_button();
        self.halt.map_or(Ok(()), |_| Err(Refusal::Halted))
    }

    pub(crate) fn release(&mut self) -> Result<(), Refusal> {
        self.require_rest()?;
        let Ok(()) = self.enable.set_high();
        self.tuned_at_us = None;
        self.forget_position();
        Ok(())
    }

    pub(crate) fn require_rest(&self) -> Result<(), Refusal> {
        if self.is_moving() { Err(Refusal::Busy) } else { Ok(()) }
    }

    pub(crate) fn is_moving(&self) -> bool {
        self.is_stepping() || !self.queue.is_empty()
    }

    fn is_stepping(&self) -> bool {
        self.motors.iter().any(Motor::is_moving)
    }

    fn forget_position(&mut self) {
        self.located = false;
        self.homed = [false; 2];
    }

    pub(crate) fn watch_button(&mut self) {
        let Ok(open) = self.stop_button.is_high();
        if open {
            self.emergency_stop(HaltCause::StopButton);
        }
    }

    /// Finishes what is over, and starts what comes next.
    fn advance(&mut self, now_us: u64) {
        loop {
            if let Some(homing) = &mut self.homing {
                let axis = homing.axis as usize;
                match homing.advance(&mut self.motors[axis], now_us) {
                    None => return,
                    Some(Ok(())) => self.homed[axis] = true,
                    Some(Err(cause)) => {
                        self.emergency_stop(cause);
                        self.forget_position();
                    }
                }
                self.homing = None;
            }
            let ready_us = self.tuned_at_us.unwrap_or(0);
            self.next_begins_us = match self.queue.front() {
                Some(&Motion::Blend { after_us, .. }) => {
                    Some(ready_us.max(self.began_us + u64::from(after_us)))
                }
                Some(_) if !self.is_stepping() => Some(ready_us),
                _ => None,
            };
            if self.next_begins_us.take_if(|&mut us| us <= now_us).is_none() {
                return;
            }
            self.began_us = now_us;
            match self.queue.pop_front() {
                None => return,
                Some(Motion::Home(axis)) => self.start_homing(axis, now_us),
                Some(
                    Motion::Move { target, speed_percent }
                    | Motion::Blend { target, speed_percent, .. },
                ) => {
                    self.motors[0].head_for(target.tilt, speed_percent, now_us);
                    self.motors[1].head_for(target.spin, speed_percent, now_us);
                }
            }
        }
    }

    fn start_homing(&mut self, axis: Axis, now_us: u64) {
        let motor = &mut self.motors[axis as usize];
        let travel = match axis {
            Axis::Tilt => self.settings.tilt_min..=self.settings.tilt_max,
            Axis::Spin => {
                let reach = (motor.settings.steps_per_turn * 9 / 8) as i32;
                motor.position - reach..=motor.position + reach
            }
        };
        self.homing = Some(Homing::start(axis, travel, motor, now_us));
    }
}
