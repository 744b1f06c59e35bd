//! The flags that choose a kind of device and its board, and how a device's board looks.

use lumirig_host::board::Board;
use lumirig_jobs::BoardSpec;
use lumirig_jobs::flags::one_of;
use lumirig_protocol::{DeviceKind, MAX_BOARD_SIDE};
use lumirig_solver::alien_tiles::MAX_COLOURS;
use lumirig_solver::grid::Size;
use lumirig_solver::saturn::Colour;

use crate::draw::{Cell, Panel};
use crate::lights::{self, PatternArg};

const DEVICES: [DeviceKind; 4] =
    [DeviceKind::Luminations, DeviceKind::AlienTiles, DeviceKind::LightsOn, DeviceKind::Saturn];

/// `--device` and the simulated board's flags, for `#[command(flatten)]`.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Device")]
pub struct DeviceArgs {
    /// The puzzle [default: whatever answers on --port; else luminations]
    #[arg(long, ignore_case = true, value_parser = one_of(DEVICES.map(|it| (it, it.name()))))]
    pub device: Option<DeviceKind>,
    /// The simulated board, as N or ROWSxCOLUMNS up to 64 [default: 7 for alien-tiles, 5 for lights-on]
    #[arg(long, value_parser = size)]
    size: Option<(u16, u16)>,
    /// The colours of the simulated alien-tiles, 2 to 16 [default: 4]
    #[arg(long, alias = "colors", value_name = "K",
        value_parser = clap::value_parser!(u8).range(2..=i64::from(MAX_COLOURS)))]
    colours: Option<u8>,
    /// Which neighbours the simulated lights-on toggles [default: orthogonal]
    #[arg(long, value_enum, ignore_case = true)]
    pattern: Option<PatternArg>,
}

impl DeviceArgs {
    /// The puzzle and the board that the flags describe.
    pub fn spec(&self) -> BoardSpec {
        let Self { device, size, colours, pattern } = *self;
        BoardSpec { device, size, colours, diagonal: pattern.map(|it| it == PatternArg::Diagonal) }
    }
}

fn size(text: &str) -> Result<(u16, u16), String> {
    let Size { rows, columns } = text.parse::<Size>().map_err(|error| error.to_string())?;
    if rows.max(columns) > MAX_BOARD_SIDE.into() {
        return Err(format!("a device has at most {MAX_BOARD_SIDE} rows and columns"));
    }
    Ok((rows as u16, columns as u16))
}

/// What can be seen of a board that the player has read.
pub fn panel<'a>(title: &'static str, board: &'a Board) -> Panel<'a> {
    let mut size = board.size();
    if board.device == DeviceKind::Saturn {
        size.rows = 2;
    }
    Panel::new(title, size, |row, column| match (board.device, board.rows[row][column]) {
        (DeviceKind::AlienTiles, colour) => crate::tiles::cell(colour, board.variant),
        (DeviceKind::LightsOn, light) => lights::cell(light == 1),
        (DeviceKind::Saturn, face) if let Some(colour) = Colour::new(face) => {
            crate::discs::cell(colour)
        }
        (_, value) => Cell::new(crate::draw::number(value), None),
    })
}
