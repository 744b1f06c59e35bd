//! `lumirig sim`: a simulated device behind a port, for any host to open.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Context;
use lumirig_jobs::files::{check_distinct, make_folder_of};
use lumirig_jobs::{Pace, SimulatorSpec, TargetSpec};
use lumirig_sim::{Server, Serving, Transport, TrueBoard, TrueMove};

use crate::boards::DeviceArgs;
use crate::exit::Answer;
use crate::job::load;
use crate::output::Output;

/// Serve a simulated device on a pseudo-terminal, whose path is the first line printed
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  lumirig sim --seed 7 --speed 3\n  lumirig sim --device lights-on --size 9"
)]
pub struct Args {
    /// Write a JSON line for each move that the toy counts
    #[arg(long, value_name = "FILE")]
    truth: Option<PathBuf>,
    /// Simulate the build that this rig configuration describes, such as one without motors
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Serve on a loopback TCP port instead, as on systems without pseudo-terminals
    #[arg(long)]
    tcp: bool,
    #[command(flatten)]
    simulator: SimulatorSpec,
    #[command(flatten)]
    device: DeviceArgs,
}

pub fn run(args: Args, output: Output) -> anyhow::Result<Answer> {
    let mut spec = TargetSpec::default();
    (spec.simulator, spec.board, spec.config) = (args.simulator, args.device.spec(), args.config);
    load(&mut spec, Pace::default())?;
    let simulation =
        spec.simulation(&spec.read_config()?.0)?.context("a simulator has no port to be given")?;
    let seed = simulation.setup.seed;
    let mut serving = Serving::at_speed(spec.simulator.speed.unwrap_or(1.0));
    if args.tcp {
        serving.transport = Transport::Tcp;
    }
    if let Some(path) = &args.truth {
        check_distinct(&spec.files(), &[("--truth", path)])?;
        let mut file = make_folder_of(path)
            .and_then(|()| File::create(path))
            .with_context(|| format!("cannot write {}", path.display()))?;
        let mut same_file = file.try_clone()?;
        serving.board_truth = Some(Box::new(move |board: &TrueBoard| {
            let line = serde_json::json!({ "rows": board.rows, "solved": board.solved });
            same_file.write_all(format!("{line}\n").as_bytes())
        }));
        serving.truth = Some(Box::new(move |counted: &TrueMove| {
            let line = serde_json::json!({ "level": counted.level, "state": counted.state() });
            file.write_all(format!("{line}\n").as_bytes())
        }));
    }
    // From here on a signal ends the simulator in good order.
    crate::signals::flag();
    let mut server = Server::start(simulation, serving)?;
    if output.is_json() {
        output.json(&serde_json::json!({ "port": server.port(), "seed": seed }))?;
    } else {
        writeln!(output.text(), "{}", server.port())?;
    }
    let _ = writeln!(
        std::io::stderr(),
        "Simulating with seed {seed}. Connect with --port {}; stop with Ctrl-C.",
        server.port()
    );
    crate::signals::wait_unless(|| server.thread().has_failed());
    server.stop()?;
    Ok(Answer::Yes)
}
