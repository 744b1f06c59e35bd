//! `lumirig serve`: the daemon that owns the rigs.

mod rigs;

use std::io::Write;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use anyhow::ensure;
use lumirig_daemon::{Access, Daemon, History, HistoryError};
use lumirig_jobs::TargetSpec;
use lumirig_jobs::flags::address;

use crate::boards::DeviceArgs;
use crate::exit::Answer;
use crate::home::trace_limit_bytes;
use crate::job::token;
use crate::output::{Output, printable};

/// Own the rigs, and share them through a web page and an API, whose URL is the first line printed
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lumirig serve --listen 127.0.0.1:7878")]
#[command(mut_arg("virtual_time", |arg| arg.hide(true)), mut_arg("gdb", |arg| arg.hide(true)))]
pub struct Args {
    /// Where to listen; port 0 is any free one, and an address beyond loopback needs a token
    #[arg(long, value_name = "ADDRESS:PORT", default_value = "127.0.0.1:0", value_parser = address)]
    listen: SocketAddr,
    /// Own the rigs that this TOML file lists, in place of one
    #[arg(long, value_name = "FILE", conflicts_with_all = ["port", "config", "toy_serial", "simulator", "DeviceArgs"])]
    rigs: Option<PathBuf>,
    /// Ask every client for the token in this file [default: LUMIRIG_TOKEN, if set]
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// Answer to this host name too; may be repeated
    #[arg(long = "allow-host", value_name = "NAME", value_parser = host_name)]
    hosts: Vec<String>,
    /// The folder for the job history and the traces [default: one of your own]
    #[arg(long, value_name = "FOLDER")]
    data: Option<PathBuf>,
    #[command(flatten)]
    target: TargetSpec,
    #[command(flatten)]
    device: DeviceArgs,
}

pub fn run(args: Args, output: Output) -> anyhow::Result<Answer> {
    ensure!(!args.target.virtual_time, "the daemon runs on real time; use --speed to hurry it");
    ensure!(
        args.target.simulator.gdb.is_none(),
        "a daemon cannot wait for a debugger; give --gdb to lumirig test or run"
    );
    let access = Access { token: token(args.token_file.as_deref())?, hosts: args.hosts };
    let rigs = match &args.rigs {
        Some(path) => rigs::read(path)?,
        None => {
            let name = if args.target.port.is_some() { "rig" } else { "sim" };
            vec![rigs::setup(name, args.target, &args.device)?]
        }
    };
    let (data, history) = open_history(args.data.as_deref(), trace_limit_bytes()?)?;
    // From here on a signal ends the daemon in good order.
    crate::signals::flag();
    let daemon = Daemon::start(args.listen, access, history, rigs)?;
    if output.is_json() {
        output.json(&serde_json::json!({ "url": daemon.url(), "data": data.to_string_lossy() }))?;
    } else {
        writeln!(output.text(), "{}", daemon.url())?;
    }
    let _ = writeln!(
        std::io::stderr(),
        "Open {} in a browser; stop with Ctrl-C. Jobs and traces are kept in {}.",
        daemon.url(),
        printable(&data.to_string_lossy())
    );
    daemon.serve(crate::signals::wait);
    Ok(Answer::Yes)
}

/// A user's second daemon gets a second folder, and so on.
fn open_history(
    named: Option<&Path>,
    limit_bytes: u64,
) -> Result<(PathBuf, History), HistoryError> {
    let mut number = 1;
    loop {
        let folder = named.map_or_else(|| crate::home::daemon_data(number), Path::to_owned);
        match History::open(&folder, limit_bytes) {
            Err(HistoryError::InUse(_)) if named.is_none() => number += 1,
            opened => return opened.map(|history| (folder, history)),
        }
    }
}

fn host_name(text: &str) -> Result<String, &'static str> {
    let plain = |character: char| character.is_ascii_alphanumeric() || "-._".contains(character);
    let name = Some(text).filter(|name| !name.is_empty() && name.chars().all(plain));
    name.map(Into::into).ok_or("give a name alone, like bench.local, with no scheme or port")
}
