//! What the cases run on, and what they can ask of a simulator.

use lumirig_host::Observer;
use lumirig_host::link::{Interrupt, Link, Wire};
use lumirig_host::person::Person;
use lumirig_host::session::{Build, Caution, Session};
use serde::{Deserialize, Serialize};

/// Something that a case asks of the simulator. Traces store these, so the names stay.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Errand {
    /// From now on a panic of the firmware restarts its board.
    SurvivePanics,
    /// Adds a fault, whose start is counted from now.
    Inject(String),
    /// Ends the faults that were injected. Those that the simulator was started with remain.
    RestoreFaults,
    /// Tells the firmware's first crash since this was last asked.
    TakeCrash,
    /// Checks every transition of the replica's logic.
    CheckLogic,
}

/// What the simulator answers. Traces store these too.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SimulatorReply {
    /// It is done, and there is nothing to tell.
    Done,
    /// It cannot be done on this simulator, or was interrupted.
    Unable,
    /// The firmware crashed. The text continues "the firmware had".
    Crashed(String),
    /// The firmware is in an endless loop, and has taken the simulator with it.
    Hung,
    /// The logic is right.
    LogicHolds {
        /// How many transitions were checked.
        checked: usize,
        /// How many there are.
        total: usize,
    },
    /// The logic is wrong.
    LogicBreaks(LogicFault),
}

/// Where the replica's logic and the solver disagree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogicFault {
    /// What was done, for people.
    pub place: String,
    /// By the solver.
    pub expected: String,
    /// By the replica.
    pub seen: String,
    /// If one move shows it: the level, the exact state, and the corners of its history with the
    /// raised one last.
    pub transition: Option<(u8, String, Vec<u8>)>,
    /// Whether the logic never returned.
    pub hangs: bool,
}

/// A simulator that the program itself started.
pub trait Simulator {
    /// Carries out an errand, and returns when it is done.
    fn ask(&self, errand: Errand) -> SimulatorReply;
}

/// The toy's serial output.
pub trait Console {
    /// What the toy has printed since this was last called.
    fn take_printed(&self) -> Vec<u8>;
}

/// A device to test. Each case has a session of its own with it.
pub struct Target<'a> {
    /// The line to it; it need not be open.
    pub wire: &'a mut dyn Wire,
    /// Hears every event of every session.
    pub observer: &'a mut dyn Observer,
    /// Ends the run.
    pub interrupt: Interrupt,
    /// The rig configuration.
    pub build: Build,
    /// Switches and turns the toy, on a rig that cannot.
    pub person: &'a mut dyn Person,
    /// Without it, cases that inject faults are skipped.
    pub simulator: Option<&'a dyn Simulator>,
    /// Without it, cases that expect text are skipped.
    pub console: Option<&'a dyn Console>,
    /// What each session hands on to the next, so that the motors start with due care.
    pub caution: Caution,
    /// Whether to wait for a port that goes away. If not, that ends the run.
    pub waits_for_port: bool,
    /// Must differ from the previous host's.
    pub nonce: u32,
}

impl Target<'_> {
    pub(crate) fn next_nonce(&mut self) -> u32 {
        // A session counts up from its nonce each time that it reconnects.
        self.nonce = self.nonce.wrapping_add(1 << 12);
        self.nonce
    }

    pub(crate) fn link(&mut self) -> Link<'_> {
        let nonce = self.next_nonce();
        Link::new(self.wire, self.observer, self.interrupt.clone(), nonce)
            .waiting_for_port(self.waits_for_port)
    }

    /// Gives `work` a session that is not connected yet.
    pub fn session<T>(&mut self, work: impl FnOnce(&mut Session) -> T) -> T {
        let nonce = self.next_nonce();
        let link = Link::new(self.wire, self.observer, self.interrupt.clone(), nonce)
            .waiting_for_port(self.waits_for_port);
        let session = Session::new(link, self.build.clone()).with_person(&mut *self.person);
        let mut session = session.with_caution(self.caution);
        let result = work(&mut session);
        self.caution = session.caution();
        result
    }

    pub(crate) fn ask_simulator(&self, errand: Errand) -> SimulatorReply {
        self.simulator.map_or(SimulatorReply::Unable, |simulator| simulator.ask(errand))
    }
}
