//! Follows a rig by its raw samples, whoever makes the moves.
//!
//! It works out the states without the pilot's beliefs, so it can check them. `trace verify`, `trace stats`
//! and the daemon's page all see a game through it.

mod anomaly;
mod boards;
mod brightness;
mod course;
mod game;
mod health;
mod measures;
mod record;

use lumirig_host::session::{Build, Held, Posture};
use lumirig_kinematics::Pose;
use lumirig_protocol::{ChipFault, Command, Reply, TestPortMessage};
use lumirig_sight::{Rgb, Sight, ToyProfile, Tracker, counts_per_ms};
use lumirig_solver::luminations::{Corner, Exact, Level, State};
use lumirig_trace::stored::{Event, Sample};
use lumirig_trace::{Entry, Header, Note, Record, Stamp};

pub use self::anomaly::{Anomaly, AnomalyKind, Breach};
pub(crate) use self::boards::BoardReferee;
pub use self::game::Referee;
use self::health::Health;
pub use self::measures::{ToyFigures, ToyMeter};
pub use self::record::GameRecord;
use crate::store::restore_sample;

/// Beyond this the motors' count has lost the cradle, and the accelerometer is believed.
const LOST_POSE_DEG: f64 = 28.0;
/// So many samples after power-on show the room's light, once the toy has had time to start.
const ROOM_SAMPLES: std::ops::Range<u32> = 4..8;
/// With less lead than this at power-on, the toy may have taken another corner to be up.
const SURE_LEAD_DEG: f64 = 20.0;
/// For the test port's bytes to arrive, and the toy to act on them.
const TEST_PORT_US: u64 = 40_000;

/// One Luminations rig, as its samples show it.
pub struct Follower {
    build: Build,
    posture: Posture,
    /// Of the latest sample.
    pose: Pose,
    /// How many samples in a row have not told how the toy is held.
    unfelt_samples: u32,
    sight: Sight,
    /// The game.
    pub referee: Referee,
    /// What has been measured of the toy.
    pub meter: ToyMeter,
    health: Health,
    /// The device's clock at the latest sample, and what is added to make it run on over restarts.
    now_us: u64,
    offset_us: u64,
    /// Whether the toy has power, if that is known.
    is_on: Option<bool>,
    /// After power-on: whether it was surely off before, the samples since, and their light.
    starting: Option<(bool, u32, [Rgb; 4])>,
}

impl Follower {
    /// Nothing is known yet.
    pub fn new(build: Build) -> Self {
        Self {
            sight: Sight::new(build.config.calibration.clone()),
            build,
            posture: Posture::default(),
            pose: Pose::default(),
            unfelt_samples: 0,
            referee: Referee::default(),
            meter: ToyMeter::default(),
            health: Health::default(),
            now_us: 0,
            offset_us: 0,
            is_on: None,
            starting: None,
        }
    }

    /// For a trace. Without a header that can be used, it takes the reference rig.
    pub fn of(header: Option<&Header>) -> Self {
        let build = header.and_then(|header| crate::replay::build(header).ok());
        let mut follower = Self::new(build.unwrap_or_else(Build::reference));
        // The doctor tilts a toy in ways that no rule covers.
        follower.referee.is_lenient = header.is_some_and(|header| header.command == "doctor");
        follower
    }

    /// Takes in one entry of a trace.
    pub fn read(&mut self, Entry { stamp, record }: &Entry) {
        match record {
            Record::Event(event) => self.follow(*stamp, event),
            Record::Note(note @ (Note::Lost { .. } | Note::Dropped { .. })) => {
                self.health.note_hole(note);
                self.referee.note_gap();
            }
            _ => {}
        }
    }

    /// Takes in one event.
    pub fn follow(&mut self, stamp: Stamp, event: &Event) {
        self.health.follow(stamp, event, self.build.config.sensors.channels);
        match event {
            Event::Sample(sample) => self.see(stamp, sample),
            Event::Answered { command, outcome: Ok(reply) } => self.note_command(command, reply),
            Event::Learnt { calibration } => {
                calibration
                    .parse::<ToyProfile>()
                    .into_iter()
                    .filter(|it| it.check().is_ok())
                    .for_each(|it| self.sight.set_profile(it));
            }
            Event::Connected { .. } | Event::Trouble { .. } => self.referee.doubt(),
            Event::Gap { missed } if *missed >= health::BLIND_SAMPLES => self.referee.note_gap(),
            Event::PersonAsked => self.referee.lose_track(),
            Event::PersonAnswered => self.switch_on(true),
            // Learning a toy's switch takes tilts that it may or may not count.
            Event::Calibrating { .. } => self.referee.is_lenient = true,
            Event::GameBegan { .. } => self.referee.note_pilot(true),
            Event::GameEnded(game) => {
                self.referee.note_pilot(false);
                if game.solved {
                    self.referee.accept_win();
                }
            }
            _ => {}
        }
    }

    /// Uses another rig configuration from now on.
    pub fn rebuild(&mut self, build: Build) {
        self.sight.set_profile(build.config.calibration.clone());
        self.build = build;
    }

    /// The rig configuration that it goes by.
    pub fn build(&self) -> &Build {
        &self.build
    }

    /// How the stage held the toy at the latest sample.
    pub fn pose(&self) -> Pose {
        self.pose
    }

    /// Which sensors are failing now, and why.
    pub fn trouble(&self) -> Option<&str> {
        self.health.trouble.as_deref()
    }

    /// Ends what is still open, and returns all anomalies since the last call, in order of time.
    pub fn finish(&mut self) -> Vec<Anomaly> {
        self.referee.finish();
        let mut anomalies = self.health.anomalies.take();
        anomalies.extend(self.referee.anomalies.take());
        anomalies.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        anomalies
    }

    fn note_command(&mut self, command: &Command, reply: &Reply) {
        match (command, reply) {
            (_, Reply::Status { toy_power: Some(is_on), .. }) => self.is_on = Some(*is_on),
            (Command::ToyPower(false), _) => {
                (self.is_on, self.starting) = (Some(false), None);
                self.sight.look_afresh(self.now_us);
                self.referee.begin(Tracker::off(self.sight.look().up), false);
            }
            (Command::ToyPower(true), _) if self.is_on != Some(true) => {
                self.switch_on(self.is_on.is_some())
            }
            (Command::TestPort(TestPortMessage::Place { level, up, steps, history }), _) => {
                let history: Vec<_> = history.iter().copied().filter_map(Corner::new).collect();
                let placed = Level::new(*level).zip(Corner::new(*up));
                let placed = placed.and_then(|(level, up)| {
                    State::new(level, Exact { up, steps: *steps }, &history).ok()
                });
                self.sight.look_afresh(self.now_us + TEST_PORT_US);
                placed.into_iter().for_each(|state| self.referee.place(state, &history));
            }
            _ => {}
        }
    }

    fn switch_on(&mut self, was_off: bool) {
        (self.is_on, self.starting) = (Some(true), Some((was_off, 0, Default::default())));
    }

    fn see(&mut self, stamp: Stamp, sample: &Sample) {
        let mut sample = restore_sample(sample);
        // No real clock gets here, and a damaged one must not overflow the arithmetic on times.
        sample.time_us = sample.time_us.min(1 << 50);
        if sample.time_us + self.offset_us < self.now_us {
            self.offset_us = (self.now_us + 1_000_000 - sample.time_us).min(1 << 60);
        }
        self.now_us = (sample.time_us + self.offset_us).max(self.now_us);
        sample.time_us = self.now_us;
        let mut held = self.posture.clone().follow(&sample, &self.build);
        if held
            .gravity
            .is_some_and(|it| self.build.kinematics.pose_error_deg(held.pose, it) > LOST_POSE_DEG)
        {
            sample.stage.located = false;
            self.referee.doubt();
        }
        held = self.posture.follow(&sample, &self.build);
        self.pose = held.pose;
        // Only the accelerometer tells of moves by hand, so without it the lights prove nothing.
        let is_unfelt = held.gravity.is_none() && !held.attitude.is_exact;
        self.unfelt_samples = if is_unfelt { self.unfelt_samples + 1 } else { 0 };
        if self.unfelt_samples >= health::BLIND_SAMPLES {
            return self.referee.note_gap();
        }
        // Light that saturates a sensor at its lowest gain also hides what the others see.
        if held.readings.iter().flatten().any(|it| it.is_saturated() && it.gain <= 1) {
            held.readings = [Err(ChipFault::NotReady); 4];
        }
        let (glimpses, ended) = self.sight.add(&held.attitude, &held.readings);
        if self.starting.is_some() {
            self.watch_start(&held, ended.is_some());
        }
        self.referee.see(stamp, &held.attitude, &mut self.sight, ended);
        self.meter.add(
            &held.attitude,
            &held.readings,
            &glimpses,
            self.referee.shown_state(),
            self.sight.look().is_counted,
        );
    }

    /// The corner that is up at power-on chooses the level, and the dark toy shows the room's light.
    fn watch_start(&mut self, held: &Held, is_tilted: bool) {
        let Some((was_off, samples, room)) = &mut self.starting else { return };
        if *samples == 0 {
            let (up, is_sure) =
                (held.attitude.up, *was_off && held.attitude.lead_deg > SURE_LEAD_DEG);
            self.sight.look_afresh(self.now_us);
            self.referee.begin(
                if is_sure { Tracker::switched_on(up) } else { Tracker::unknown(up, None) },
                is_sure,
            );
        } else if is_tilted || !*was_off {
            self.starting = None;
            return;
        }
        if ROOM_SAMPLES.contains(samples) {
            for (room, reading) in room.iter_mut().zip(held.readings) {
                *room += reading.map(|it| counts_per_ms(&it)).unwrap_or_default()
                    / ROOM_SAMPLES.len() as f64;
            }
        }
        *samples += 1;
        if *samples == ROOM_SAMPLES.end {
            // A toy with a show at power-on is not dark yet.
            if self.sight.profile().power_on_show_ms.is_none_or(|ms| ms == 0.0) {
                self.sight.expect_first_light(*room);
            }
            self.sight.look_afresh(self.now_us);
            self.starting = None;
        }
    }
}
