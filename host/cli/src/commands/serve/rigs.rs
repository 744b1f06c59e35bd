//! The file that lists a daemon's rigs. Each key means what the flag of that name does.

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use clap::Parser;
use lumirig_daemon::{MAX_RIGS, RigSetup};
use lumirig_jobs::files::{MEBIBYTE, is_same_file, name_of, read_text};
use lumirig_jobs::{Pace, TargetSpec};
use serde::Deserialize;
use toml::Spanned;

use crate::boards::DeviceArgs;
use crate::job::load;

const FORMAT_VERSION: i64 = 1;
const MAX_NAME_CHARS: usize = 32;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    _version: Option<i64>,
    #[serde(default)]
    rig: Vec<Spanned<Entry>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    name: String,
    port: Option<String>,
    baud: Option<u32>,
    toy_serial: Option<String>,
    config: Option<PathBuf>,
    device: Option<String>,
    size: Option<toml::Value>,
    colours: Option<u64>,
    pattern: Option<String>,
    image: Option<PathBuf>,
    toy_image: Option<PathBuf>,
    toy_wiring: Option<PathBuf>,
    seed: Option<u64>,
    speed: Option<f64>,
    #[serde(default)]
    faults: Vec<String>,
}

#[derive(Parser)]
#[command(no_binary_name = true)]
struct Flags {
    #[command(flatten)]
    target: TargetSpec,
    #[command(flatten)]
    device: DeviceArgs,
}

/// The rig that these flags describe.
pub fn setup(name: &str, mut spec: TargetSpec, device: &DeviceArgs) -> anyhow::Result<RigSetup> {
    spec.board = device.spec();
    load(&mut spec, Pace::Real(1.0))?;
    // Mistakes are found now, where the line of the file can still be named.
    spec.simulation(&spec.read_config()?.0)?;
    Ok(RigSetup { name: name.into(), spec })
}

pub fn read(path: &Path) -> anyhow::Result<Vec<RigSetup>> {
    let text = read_text(path, MEBIBYTE)?;
    parse(&text, path.parent().unwrap_or(Path::new(""))).with_context(|| name_of(path))
}

fn parse(text: &str, folder: &Path) -> anyhow::Result<Vec<RigSetup>> {
    let line = |offset: usize| text.get(..offset).unwrap_or_default().matches('\n').count() + 1;
    let syntax = |error: toml::de::Error| {
        anyhow!("line {}: {}", line(error.span().map_or(0, |span| span.start)), error.message())
    };
    // The version comes first: a later format's keys would only be "unknown" to us.
    let table: toml::Table = toml::from_str(text).map_err(syntax)?;
    match table.get("version").and_then(toml::Value::as_integer) {
        Some(FORMAT_VERSION) | None => {}
        Some(other) => bail!("version {other} is not {FORMAT_VERSION}; upgrade lumirig"),
    }
    let entries = toml::from_str::<File>(text).map_err(syntax)?.rig;
    ensure!(!entries.is_empty(), "it lists no rig; add a [[rig]] with a name");
    ensure!(entries.len() <= MAX_RIGS, "one daemon owns at most {MAX_RIGS} rigs; start another");
    let setups = entries.iter().enumerate().map(|(index, entry)| {
        let earlier = entries[..index].iter().map(Spanned::get_ref);
        let setup = entry.get_ref().setup(earlier, folder);
        setup.with_context(|| format!("the rig at line {}", line(entry.span().start)))
    });
    setups.collect()
}

impl Entry {
    fn setup<'a>(
        &self,
        earlier: impl Iterator<Item = &'a Self>,
        folder: &Path,
    ) -> anyhow::Result<RigSetup> {
        let plain = |character: char| character.is_ascii_alphanumeric() || "-_".contains(character);
        ensure!(
            (1..=MAX_NAME_CHARS).contains(&self.name.len()) && self.name.chars().all(plain),
            "a name is 1 to {MAX_NAME_CHARS} letters, digits, - or _"
        );
        for other in earlier {
            ensure!(other.name != self.name, "there is a rig named {} already", self.name);
            if let Some((ours, theirs)) = self.port.as_deref().zip(other.port.as_deref()) {
                let resolved = |port: &str| lumirig_jobs::files::resolved(Path::new(port.trim()));
                ensure!(
                    resolved(ours) != resolved(theirs),
                    "rig {} has that port already",
                    other.name
                );
                let config = |entry: &Self| {
                    entry
                        .config
                        .as_ref()
                        .map_or_else(crate::home::rig_config, |path| folder.join(path))
                };
                ensure!(
                    !is_same_file(&config(self), &config(other)),
                    "it would share its calibration with rig {}; give each its own config",
                    other.name
                );
            }
        }
        let file = |path: &Option<PathBuf>| Some(folder.join(path.as_ref()?).display().to_string());
        let text = |value: &toml::Value| value.as_str().map_or(value.to_string(), str::to_owned);
        let values = [
            ("port", self.port.clone()),
            ("baud", self.baud.map(|baud| baud.to_string())),
            ("toy-serial", self.toy_serial.clone()),
            ("config", file(&self.config)),
            ("image", file(&self.image)),
            ("toy-image", file(&self.toy_image)),
            ("toy-wiring", file(&self.toy_wiring)),
            ("size", self.size.as_ref().map(text)),
            ("colours", self.colours.map(|colours| colours.to_string())),
            ("pattern", self.pattern.clone()),
            ("device", self.device.clone()),
            ("seed", self.seed.map(|seed| seed.to_string())),
            ("speed", self.speed.map(|speed| speed.to_string())),
        ];
        let faults = self.faults.iter().map(|fault| ("fault", Some(fault.clone())));
        let flags = values.into_iter().chain(faults);
        let flags = flags.filter_map(|(flag, value)| Some(format!("--{flag}={}", value?)));
        let Flags { target, device } = Flags::try_parse_from(flags).map_err(as_keys)?;
        setup(&self.name, target, &device)
    }
}

/// A complaint about flags, as one about the keys that they came from.
fn as_keys(error: clap::Error) -> anyhow::Error {
    if error.kind() == clap::error::ErrorKind::ArgumentConflict {
        return anyhow!(
            "a rig with a port is not simulated; remove its port, or the simulator's keys"
        );
    }
    let message = error.to_string();
    let complaint = message.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
    anyhow!("{}", complaint.replace("'--", "'"))
}
