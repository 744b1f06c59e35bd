//! A target as the user describes it, with flags or in a daemon's file of rigs.

use std::io::ErrorKind;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use lumirig_host::link::{PortSpec, fresh_nonce};
use lumirig_host::session::Build;
use lumirig_kinematics::RigConfig;
use lumirig_protocol::DeviceKind;
use lumirig_sim::uf2::{Image, Role};
use lumirig_sim::{
    BoardOptions, Fault, FaultKind, Images, SensorChip, Setup, Simulation, Unknowns, Wildness,
    Wiring, listen_for_debugger,
};

use crate::files::{MEBIBYTE, name_of, read_text};
use crate::flags::{address, one_of, speed};

pub(crate) const MAX_CONFIG_BYTES: u64 = MEBIBYTE;
/// The lowest rate of any serial port in common use.
const MIN_BAUD: i64 = 300;
const SENSORS: [(SensorChip, &str); 2] =
    [(SensorChip::Tcs34725, "tcs34725"), (SensorChip::Apds9999, "apds9999")];

/// A seed that is short enough to type again.
pub fn fresh_seed() -> u64 {
    u64::from(fresh_nonce() % 1_000_000)
}

/// A target.
#[derive(clap::Args, Clone, Debug, Default)]
pub struct TargetSpec {
    /// A device path, auto, or tcp://HOST:PORT [default: start the simulator]
    #[arg(long, conflicts_with = "simulator")]
    pub port: Option<PortSpec>,
    /// The port's rate, for a UART that is bridged at another [default: 115200]
    #[arg(long, value_name = "RATE", requires = "port", value_parser = clap::value_parser!(u32).range(MIN_BAUD..))]
    pub baud: Option<u32>,
    /// The port on which a real toy prints, at 115,200 baud
    #[arg(long, value_name = "PORT", conflicts_with = "toy_image")]
    pub toy_serial: Option<String>,
    /// The rig configuration [default: with --port, your saved one; else the reference rig]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// How to set up the simulator.
    #[command(flatten)]
    pub simulator: SimulatorSpec,
    /// Run the simulator in this process, as fast as it goes and exactly repeatably
    #[arg(long, conflicts_with_all = ["port", "speed"])]
    pub virtual_time: bool,
    /// How the simulator's time passes, unless a flag says otherwise.
    #[arg(skip)]
    pub usual_pace: Pace,
    /// The puzzle.
    #[arg(skip)]
    pub board: BoardSpec,
    /// The user's own rig configuration, which applies to a port unless another is named.
    #[arg(skip)]
    pub own_config: Option<PathBuf>,
    /// Whether a simulator's calibration goes into the named file, which then need not be there yet.
    #[arg(skip)]
    pub(crate) saves_simulated: bool,
}

/// How a simulator's time passes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Pace {
    /// As fast as it goes, and exactly repeatably.
    #[default]
    Virtual,
    /// The same, but in a thread that is given up if the firmware loops for ever.
    Guarded,
    /// Behind a port, at up to so many times real time.
    Real(f64),
}

/// How to set up a simulator.
#[derive(clap::Args, Clone, Debug, Default)]
#[group(id = "simulator")]
#[command(next_help_heading = "Simulator")]
pub struct SimulatorSpec {
    /// Draws the toy, the room and the scrambles [default: a new one each time]
    #[arg(long)]
    pub seed: Option<u64>,
    /// Run at most this many times faster than real time
    #[arg(long, value_name = "FACTOR", value_parser = speed)]
    pub speed: Option<f64>,
    /// Inject a fault, like stall@8+0.6 or dead-sensor=2; may be repeated
    #[arg(long = "fault", value_name = "KIND[=VALUE][@START][+LENGTH]", long_help = fault_help())]
    pub faults: Vec<Fault>,
    /// Draw a toy of somebody else's design, with other LEDs, another switch and other manners
    #[arg(long, conflicts_with = "toy_image")]
    pub wild: bool,
    /// The make of the colour sensors [default: tcs34725]
    #[arg(long, ignore_case = true, value_parser = one_of(SENSORS))]
    pub sensor: Option<SensorChip>,
    /// Run this controller image in the emulator
    #[arg(long, value_name = "FILE")]
    image: Option<PathBuf>,
    /// Run this toy's firmware in the emulator: any UF2 or ELF file for the RP2040
    #[arg(long, value_name = "FILE")]
    toy_image: Option<PathBuf>,
    /// How that toy is built [default: like the reference replica]
    #[arg(long, value_name = "FILE", requires = "toy_image")]
    toy_wiring: Option<PathBuf>,
    /// Halt that toy until GDB connects here; whoever can reach the address controls the toy
    #[arg(long, value_name = "ADDRESS:PORT", value_parser = address)]
    #[arg(requires = "toy_image", conflicts_with = "speed")]
    pub gdb: Option<SocketAddr>,
    /// Reach the emulated controller through its UART instead of USB
    #[arg(long, requires = "image")]
    uart: bool,
    /// What those flags come to, once [`load`](Self::load) has read the files.
    #[arg(skip)]
    pub images: Images,
    /// The wiring as it was written, which a test carries to a daemon and into its trace.
    #[arg(skip)]
    pub(crate) wiring_text: Option<String>,
}

impl SimulatorSpec {
    /// Reads and checks the files, and listens for the debugger. Every simulator that is started from
    /// here on runs the same images, even if their files are rebuilt meanwhile.
    pub fn load(&mut self) -> anyhow::Result<()> {
        let read = |role, path: &Option<PathBuf>| {
            path.as_deref().map(|path| Image::read_for(role, path)).transpose()
        };
        let images = &mut self.images;
        (images.controller, images.uart) = (read(Role::Controller, &self.image)?, self.uart);
        images.toy = read(Role::Replica, &self.toy_image)?;
        if let Some(path) = &self.toy_wiring {
            let wiring = Wiring::parse(self.wiring_text.insert(read_text(path, MAX_CONFIG_BYTES)?));
            images.wiring = Some(wiring.with_context(|| format!("wiring {}", name_of(path)))?);
        }
        images.gdb = self.gdb.map(listen_for_debugger).transpose().map_err(anyhow::Error::msg)?;
        Ok(())
    }
}

/// The puzzle, and the board to simulate for it.
#[derive(Clone, Copy, Debug, Default)]
pub struct BoardSpec {
    /// Without it, whatever answers at the port, or else Luminations.
    pub device: Option<DeviceKind>,
    /// Rows and columns.
    pub size: Option<(u16, u16)>,
    /// Of Alien Tiles.
    pub colours: Option<u8>,
    /// Whether Lights On toggles diagonal neighbours.
    pub diagonal: Option<bool>,
}

impl TargetSpec {
    /// The files that it names, each with its flag.
    pub fn files(&self) -> Vec<(&'static str, &Path)> {
        let SimulatorSpec { image, toy_image, toy_wiring, .. } = &self.simulator;
        let flags = ["--config", "--image", "--toy-image", "--toy-wiring"].into_iter();
        let named = flags.zip([&self.config, image, toy_image, toy_wiring]);
        named.filter_map(|(flag, path)| Some((flag, path.as_deref()?))).collect()
    }

    pub(crate) fn pace(&self) -> Pace {
        // On real time, the host would take a toy that a debugger has halted for a lost link.
        let is_virtual = self.virtual_time || self.simulator.gdb.is_some();
        match (self.simulator.speed, self.usual_pace) {
            (Some(speed), _) => Pace::Real(speed),
            (None, Pace::Real(_)) if is_virtual => Pace::Virtual,
            (None, pace) => pace,
        }
    }

    /// The file into which a calibration goes. A simulator's never goes into the user's own.
    pub fn calibration_file(&self) -> Option<&Path> {
        self.config.as_deref().or(self.own_config.as_deref().filter(|_| self.port.is_some()))
    }

    /// The rig configuration that applies, and its file. A real stage gets the reference limits only
    /// if no file is named and the user has none: one that cannot be read may hold lower limits.
    pub fn read_config(&self) -> anyhow::Result<(Build, Option<PathBuf>)> {
        let is_absent =
            |path: &Path| path.symlink_metadata().is_err_and(|it| it.kind() == ErrorKind::NotFound);
        // A folder that is a dangling link hides a file that exists elsewhere.
        let is_hidden = |path: &Path| path.ancestors().any(|it| it.is_symlink() && !it.exists());
        match self.calibration_file() {
            Some(path) if self.config.is_none() && is_absent(path) && !is_hidden(path) => {}
            // A simulator can do no harm, so it may calibrate into a file that a link leads to.
            Some(path)
                if self.saves_simulated && self.port.is_none() && path != "-" && !path.exists() => {
            }
            Some(path) if path != "-" && is_absent(path) => bail!(
                "cannot read the rig configuration {}: there is no such file; check its name, or \
                 make an empty one to take the reference rig's limits",
                path.display()
            ),
            Some(path) => {
                let build =
                    RigConfig::from_toml(&read_text(path, MAX_CONFIG_BYTES)?).and_then(Build::new);
                return Ok((
                    build.with_context(|| format!("rig configuration {}", name_of(path)))?,
                    Some(path.into()),
                ));
            }
            None => {}
        }
        Ok((Build::reference(), None))
    }

    /// The simulation to start, unless there is a port. Refuses what would have no effect.
    pub fn simulation(&self, build: &Build) -> anyhow::Result<Option<Simulation>> {
        use DeviceKind::{AlienTiles, LightsOn, Luminations};
        let BoardSpec { device, size, colours, diagonal } = self.board;
        let SimulatorSpec { seed, faults, wild, sensor, images, .. } = self.simulator.clone();
        let device = device.unwrap_or(Luminations);
        let flags: [(_, _, &[_]); 7] = [
            ("--size", size.is_some(), &[AlienTiles, LightsOn]),
            ("--colours", colours.is_some(), &[AlienTiles]),
            ("--pattern", diagonal.is_some(), &[LightsOn]),
            ("--wild", wild, &[Luminations]),
            ("--sensor", sensor.is_some(), &[Luminations]),
            ("--image", images.controller.is_some(), &[Luminations]),
            ("--toy-image", images.toy.is_some(), &[Luminations]),
        ];
        for (flag, _, devices) in flags.into_iter().filter(|&(_, given, _)| given) {
            ensure!(self.port.is_none(), "{flag} sets up the simulator; leave it out with --port");
            let names: Vec<_> = devices.iter().map(|device| device.name()).collect();
            ensure!(devices.contains(&device), "{flag} needs --device {}", names.join(" or "));
        }
        let is_bridge = matches!(self.port, Some(PortSpec::Tcp(_)));
        ensure!(
            self.baud.is_none() || !is_bridge,
            "a bridge sets the rate of its own port; leave --baud out"
        );
        if self.port.is_some() {
            return Ok(None);
        }
        if let Some(fault) = faults.iter().find(|fault| !can_happen(**fault, device)) {
            bail!("--fault {fault} cannot happen to {}; check --device", device.name());
        }
        let board = BoardOptions { size, colours, diagonal: diagonal == Some(true) };
        let mut setup = Setup { faults, ..Setup::new(seed.unwrap_or_else(fresh_seed)) };
        if wild {
            setup.unknowns = Unknowns::wild(setup.seed, Wildness::Expected);
        }
        setup.unknowns.sensor = sensor.unwrap_or_default();
        setup.power_switch = build.config.toy.power_switch;
        setup.motors = build.config.stage.motors;
        Ok(Some(Simulation { setup, images, device, board }))
    }
}

pub(super) fn can_happen(fault: Fault, device: DeviceKind) -> bool {
    fault.kind.is_of_the_link() || fault.kind.is_of_a_board() != (device == DeviceKind::Luminations)
}

fn fault_help() -> String {
    let kinds: Vec<_> =
        FaultKind::described().map(|(_, name, what)| format!("  {name}: {what}")).collect();
    format!(
        "Inject a fault, like stall@8+0.6 or dead-sensor=2; may be repeated. START and LENGTH are \
         seconds of the rig's time; without a LENGTH the fault stays.\n\n{}",
        kinds.join("\n")
    )
}
