//! What a job runs on: a device at a port, or a simulator that is started for it.

mod simulator;
mod spec;
mod toy_serial;

use std::path::PathBuf;
use std::rc::Rc;

use lumirig_host::RigError;
use lumirig_host::link::{Interrupt, PortSpec, SerialWire, Wire};
use lumirig_host::session::{Build, Caution};
use lumirig_sim::uf2::Image;
use lumirig_sim::{BoardError, Reach, Simulation, Wiring};
use lumirig_suite::{Console, ImageName};
use serde::{Deserialize, Serialize};

pub(crate) use self::simulator::Attendant;
use self::simulator::RunningSimulator;
pub use self::simulator::check_fault;
pub(crate) use self::spec::MAX_CONFIG_BYTES;
pub use self::spec::{BoardSpec, Pace, SimulatorSpec, TargetSpec, fresh_seed};
use self::toy_serial::ToySerial;

/// What a job is told of its target, and tells the user. Traces store it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TargetInfo {
    /// Of the simulator, if this program started one.
    pub seed: Option<u64>,
    /// The file of the rig configuration. Without one it is the reference rig's.
    pub config: Option<String>,
    /// The stage's top speed by that configuration. There is none without motors.
    pub max_speed_deg_s: Option<f64>,
    /// The controller's image in the emulator.
    pub image: Option<ImageName>,
    /// The toy's image in the emulator.
    pub toy_image: Option<ImageName>,
    /// Whether a test can reach into the simulator.
    pub has_simulator: bool,
    /// Whether the toy's serial output can be had.
    pub has_console: bool,
}

/// A target that is ready for jobs. Its port is opened by each of them.
pub struct Target {
    /// The line to the device.
    pub wire: Box<dyn Wire>,
    /// The rig configuration that applies.
    pub build: Build,
    /// What the last job has left for the next to heed.
    pub caution: Caution,
    /// Whether a job waits for a port that goes away, and then goes on.
    pub waits_for_port: bool,
    /// Ends the job that is running.
    pub interrupt: Interrupt,
    pub(crate) spec: TargetSpec,
    config_file: Option<PathBuf>,
    pub(crate) simulator: Option<Rc<RunningSimulator>>,
    pub(crate) console: Option<Rc<dyn Console>>,
}

impl Target {
    /// Reads the configuration, and starts the simulator if there is no port. `shape` has the last word on
    /// how that is set up.
    pub fn open(
        spec: &TargetSpec,
        interrupt: &Interrupt,
        shape: impl FnOnce(&mut Simulation),
    ) -> anyhow::Result<Self> {
        let (build, config_file) = spec.read_config()?;
        let (simulator, wire): (_, Box<dyn Wire>) = match spec.simulation(&build)? {
            Some(mut simulation) => {
                shape(&mut simulation);
                let (simulator, wire) =
                    RunningSimulator::start(simulation, spec.pace(), interrupt)?;
                (Some(simulator), wire)
            }
            None => {
                let port = spec.port.clone().unwrap_or(PortSpec::Auto);
                let wire = SerialWire::new(port, interrupt.clone()).map_err(RigError::from)?;
                (None, Box::new(wire.at_baud(spec.baud)))
            }
        };
        let console: Option<Rc<dyn Console>> = match &spec.toy_serial {
            Some(port) => Some(Rc::new(ToySerial::new(port)?)),
            None => {
                simulator.clone().filter(|it| it.simulation.images.toy.is_some()).map(|it| it as _)
            }
        };
        let (caution, interrupt, spec) = (Caution::default(), interrupt.clone(), spec.clone());
        let waits_for_port = true;
        Ok(Self {
            wire,
            build,
            caution,
            waits_for_port,
            interrupt,
            spec,
            config_file,
            simulator,
            console,
        })
    }

    /// What jobs are told of it.
    pub fn info(&self) -> TargetInfo {
        let (stage, images) = (&self.build.config.stage, self.simulation().map(|it| &it.images));
        TargetInfo {
            seed: self.simulation().map(|simulation| simulation.setup.seed),
            config: self.config_file.as_deref().map(crate::files::name_of),
            max_speed_deg_s: stage.motors.then_some(stage.max_speed_deg_s),
            image: images.and_then(|it| it.controller.as_ref()).map(image_name),
            toy_image: images.and_then(|it| it.toy.as_ref()).map(image_name),
            has_simulator: self.simulator.is_some(),
            has_console: self.console.is_some(),
        }
    }

    /// The build that a job gets. An emulated toy has a test port only if its wiring has one.
    pub(crate) fn build_as_wired(&self) -> Build {
        let mut build = self.build.clone();
        let wiring = self.simulation().and_then(|it| it.images.wiring.as_ref());
        build.config.toy.test_port &= wiring.is_none_or(Wiring::has_test_port);
        build
    }

    /// What its simulator was started from.
    pub fn simulation(&self) -> Option<&Simulation> {
        self.simulator.as_ref().map(|simulator| &simulator.simulation)
    }

    /// Does something to its simulation, as those who judge the host do.
    pub fn reach<R: Send + 'static>(
        &self,
        errand: impl FnOnce(&mut lumirig_sim::Target) -> R + Send + 'static,
    ) -> Option<R> {
        self.simulator.as_ref()?.reach(errand)
    }

    /// Whether its simulator has stopped by itself.
    pub fn has_failed(&self) -> bool {
        self.simulator.as_ref().is_some_and(|simulator| simulator.has_failed())
    }

    /// Stops its simulator, and says why if that had failed.
    pub fn close(&mut self) -> Result<(), BoardError> {
        self.simulator.as_ref().map_or(Ok(()), |simulator| simulator.stop())
    }

    pub(crate) fn is_on_virtual_time(&self) -> bool {
        self.simulator.is_some() && !matches!(self.spec.pace(), Pace::Real(_))
    }
}

/// How reports and traces know an image.
pub(crate) fn image_name(image: &Image) -> ImageName {
    ImageName { file: image.name.to_string(), sha256: image.sha256() }
}
