//! The main loop's half: answers the host, and streams the sensors while a host listens.

use lumirig_protocol::{
    Abilities, Command, Deframer, Device, DeviceKind, DeviceLink, Frame, HaltCause, Identity,
    Outcome, Refusal, Reply, ResetCause, Restart, TestPortMessage, ToHost,
};

use crate::power::PowerSwitch;
use crate::sensors::Sensors;
use crate::stage::Motion;
use crate::{Board, ControllerPins, Port};

const ABILITIES: Abilities = Abilities::STAGE
    .and(Abilities::SENSORS)
    .and(Abilities::POWER_SWITCH)
    .and(Abilities::TEST_PORT)
    .and(Abilities::RESTART)
    .and(Abilities::EXPOSURE)
    .and(Abilities::BLEND);
/// No timer runs while the stage rests, and even then no press of the stop button may go unnoticed.
const BUTTON_POLL_US: u64 = 20_000;
/// Time for the reply to a restart to leave, even on the UART.
const RESTART_DELAY_US: u64 = 30_000;
/// What a stalled line has held back arrives within this time, even on the UART.
const BACKLOG_US: u64 = 200_000;

/// The controller's firmware, apart from the step interrupt.
pub struct Controller<B: Board> {
    link: DeviceLink,
    deframers: [Deframer; 2],
    /// The port of the host that holds the session.
    host_port: Port,
    rig: Rig<B>,
}

/// What commands act on.
struct Rig<B: Board> {
    board: B,
    sensors: Sensors<B>,
    power: PowerSwitch<B::Output>,
    streaming: bool,
    restart: Option<(u64, Restart)>,
    /// After a silence of the host: until then its first request may be of any age.
    backlog_until_us: u64,
}

impl<B: Board> Controller<B> {
    /// `serial` names the board in up to 24 bytes. `entropy` should differ at each start.
    pub fn new(
        board: B,
        bus: B::Bus,
        pins: ControllerPins<B::Output>,
        serial: &str,
        last_reset: ResetCause,
        entropy: u32,
    ) -> Self {
        let (kind, version) = (DeviceKind::Luminations, env!("CARGO_PKG_VERSION"));
        let identity = Identity::new(kind, version, serial, ABILITIES, last_reset);
        Self {
            link: DeviceLink::new(identity, entropy),
            deframers: Default::default(),
            host_port: Port::Usb,
            rig: Rig {
                board,
                sensors: Sensors::new(bus, pins.multiplexer_reset),
                power: PowerSwitch::new(pins.power_off_coil, pins.power_on_coil),
                streaming: false,
                restart: None,
                backlog_until_us: 0,
            },
        }
    }

    /// The board, for the loop that moves its bytes.
    pub fn board(&mut self) -> &mut B {
        &mut self.rig.board
    }

    /// Whether a host holds the session and is alive.
    pub fn has_host(&self) -> bool {
        self.rig.board.now_us() < self.link.host_gone_at_us()
    }

    /// Acts on bytes from a port. Anything but an intact frame is ignored.
    pub fn receive(&mut self, port: Port, bytes: &[u8]) {
        for &byte in bytes {
            let Some(Ok(message)) = self.deframers[port as usize].push(byte) else { continue };
            if !self.has_host() {
                self.rig.backlog_until_us = self.rig.board.now_us() + BACKLOG_US;
            }
            let answer = self.link.handle(message, self.rig.board.now_us(), &mut self.rig);
            let host_gone_at_us = self.link.host_gone_at_us();
            self.rig.board.with_stage(|stage| stage.expect_host_until(host_gone_at_us));
            if let Some(answer) = answer {
                if matches!(answer, ToHost::Welcome { .. }) {
                    self.host_port = port;
                }
                self.send(port, &answer);
            }
        }
    }

    /// Does a few milliseconds of work at most. Returns when to call again, if no byte arrives
    /// before.
    pub fn poll(&mut self) -> u64 {
        let has_host = self.has_host();
        let rig = &mut self.rig;
        rig.board.with_stage(|stage| stage.watch_button());
        // The accelerometer guards the tilt, so it is read until an abandoned stage is at rest.
        let sampling =
            rig.streaming && (has_host || rig.board.with_stage(|stage| stage.is_moving()));
        if !sampling {
            rig.sensors.pause();
        } else if rig.board.now_us() >= rig.sensors.due_us()
            && let Some(sample) = rig.sensors.poll(&mut rig.board)
            && has_host
        {
            let message = match rig.sensors.is_exposed_by_host() {
                true => ToHost::Readings(sample),
                false => ToHost::Sample(sample.map(TryFrom::try_from)),
            };
            self.send(self.host_port, &message);
        }
        let rig = &mut self.rig;
        let deadlines = [
            sampling.then(|| rig.sensors.due_us()),
            rig.power.poll(rig.board.now_us()),
            rig.restart.map(|(due_us, _)| due_us),
        ];
        deadlines.into_iter().flatten().fold(rig.board.now_us() + BUTTON_POLL_US, u64::min)
    }

    /// The restart that the board must now carry out, if any.
    pub fn restart_due(&self) -> Option<Restart> {
        let (due_us, restart) = self.rig.restart?;
        (self.rig.board.now_us() >= due_us).then_some(restart)
    }

    fn send(&mut self, port: Port, message: &ToHost) {
        if let Ok(frame) = Frame::encode(message) {
            self.rig.board.send(port, frame.bytes());
        }
    }
}

impl<B: Board> Rig<B> {
    fn enqueue(&mut self, motion: Motion) -> Outcome {
        if self.restart.is_some() {
            return Err(Refusal::Busy);
        }
        let now_us = self.board.now_us();
        let ticket = self.board.with_stage(|stage| {
            // This very request shows that the host is alive; the first step may not wait to be told.
            stage.expect_host_until(now_us + lumirig_protocol::HOST_SILENCE_US);
            stage.enqueue(motion, now_us)
        })?;
        Ok(Reply::Queued { ticket })
    }
}

impl<B: Board> Device for Rig<B> {
    fn execute(&mut self, command: Command) -> Outcome {
        let now_us = self.board.now_us();
        // The host saw the cradle clear when it asked for the move, but a hand may have come since.
        let is_late = now_us < core::mem::take(&mut self.backlog_until_us);
        if is_late
            && matches!(command, Command::Move { .. } | Command::Blend { .. } | Command::Home(_))
        {
            self.board.with_stage(|stage| stage.halt_for_silence());
        }
        match command {
            Command::Ping => {}
            Command::Status => {
                let stage = self.board.with_stage(|stage| stage.status());
                return Ok(Reply::Status { time_us: now_us, stage, toy_power: self.power.state() });
            }
            Command::Stream(on) => self.streaming = on,
            Command::Configure(settings) => {
                self.board.with_stage(|stage| stage.configure(settings))?
            }
            Command::SetPosition(at) => {
                self.board.with_stage(|stage| stage.set_position(at, now_us))?;
                self.sensors.trust_the_count();
            }
            Command::Expose(exposures) => self.sensors.expose(Some(exposures)),
            Command::Blend { after_us, target, speed_percent } => {
                return self.enqueue(Motion::Blend { after_us, target, speed_percent });
            }
            Command::Home(axis) => return self.enqueue(Motion::Home(axis)),
            Command::Move { target, speed_percent } => {
                return self.enqueue(Motion::Move { target, speed_percent });
            }
            Command::Brake => self.board.with_stage(|stage| stage.brake()),
            Command::Resume => self.board.with_stage(|stage| stage.resume())?,
            Command::Release => self.board.with_stage(|stage| stage.release())?,
            Command::ToyPower(on) => self.power.switch(on, now_us)?,
            Command::TestPort(TestPortMessage::Unknown) | Command::Restart(Restart::Unknown) => {
                return Err(Refusal::Unsupported);
            }
            Command::TestPort(message) => {
                let frame = Frame::encode(&message).map_err(|_| Refusal::BadArgument)?;
                self.board.send_to_toy(frame.bytes());
            }
            Command::Probe => return Ok(Reply::Chips(self.sensors.probe(&mut self.board))),
            Command::Restart(restart) => {
                // The two self-tests must be possible in mid-move, where they matter most.
                if matches!(restart, Restart::Firmware | Restart::BootLoader) {
                    self.board.with_stage(|stage| stage.require_rest())?;
                }
                self.restart = Some((now_us + RESTART_DELAY_US, restart));
            }
            _ => return Err(Refusal::Unsupported),
        }
        Ok(Reply::Done)
    }

    fn begin_session(&mut self) {
        (self.streaming, self.backlog_until_us) = (false, 0);
        self.sensors.expose(None);
        self.board.with_stage(|stage| stage.brake());
    }

    fn emergency_stop(&mut self) {
        self.board.with_stage(|stage| stage.emergency_stop(HaltCause::StopMessage));
    }
}
