//! Reads a UF2 or an ELF file, and refuses what an RP2040 would not start.
//!
//! Neither format has a checksum but that of the second-stage boot loader, so a changed byte of code
//! goes unnoticed.

mod elf;
mod error;
#[cfg(test)]
mod tests;
mod uf2;

use std::borrow::Cow;
use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use lumirig_rp2040::{FLASH_START, MAX_FLASH_LEN, Program, RAM_LEN, RAM_START, boot2_checksum};
use sha2::{Digest, Sha256};

pub use self::error::{ImageError, Uf2Error};

/// The largest file that is taken, in bytes. The UF2 file of a full 16 MB flash is half as large,
/// which leaves room for an ELF file's debugging information.
pub const MAX_FILE_LEN: usize = 64 << 20;

/// The flash is written in pages, of which the second-stage boot loader is the first.
const PAGE_LEN: usize = 256;
/// Followed by the role, a space, the version and a zero.
const MARKER: &[u8] = b"lumirig-image/1 ";

/// Which board an image is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The rig's controller.
    Controller,
    /// The toy.
    Replica,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Controller => "controller",
            Self::Replica => "replica",
        })
    }
}

/// An image that has passed every check. Its copies share their bytes.
#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    /// What reports call it: the path that it was read from, or the name that it was uploaded under.
    pub name: Arc<str>,
    contents: Arc<Contents>,
}

#[derive(PartialEq, Eq)]
struct Contents {
    file: Vec<u8>,
    program: Program,
    marker: Option<(Role, String)>,
}

/// Bytes, and the address at which they are loaded.
type Piece<'a> = (u32, &'a [u8]);

impl Image {
    /// Reads and checks a file.
    pub fn read(path: &Path) -> Result<Self, ImageError> {
        let mut file = Vec::new();
        File::open(path)
            .and_then(|opened| opened.take(MAX_FILE_LEN as u64 + 1).read_to_end(&mut file))
            .map_err(|error| Uf2Error::Unreadable(error.to_string()))
            .and_then(|_| Self::parse(file))
            .map(|image| Self { name: path.to_string_lossy().into(), ..image })
            .map_err(|problem| ImageError { path: path.into(), problem })
    }

    /// As [`read`](Self::read), and refuses an image that is marked for the other board too.
    pub fn read_for(role: Role, path: &Path) -> Result<Self, ImageError> {
        let image = Self::read(path)?;
        image.is_for(role).map_err(|problem| ImageError { path: path.into(), problem })?;
        Ok(image)
    }

    /// Checks the bytes of a file.
    pub fn parse(file: Vec<u8>) -> Result<Self, Uf2Error> {
        let pieces = match &file {
            file if file.len() > MAX_FILE_LEN => return Err(Uf2Error::TooLarge),
            file if file.starts_with(elf::MAGIC) => elf::unpack(file)?,
            file => uf2::unpack(file)?,
        };
        let program = lay_out(&pieces)?;
        let marker = find_marker(loaded(&program).1);
        if let Program::Flash(flash) = &program {
            check_boot_loader(flash)?;
            // Other people's boot loaders may look for the vector table elsewhere.
            if marker.is_some() {
                check_vectors(flash)?;
            }
        }
        Ok(Self { name: Arc::default(), contents: Arc::new(Contents { file, program, marker }) })
    }

    /// Which board its marker says that it is for. Only lumirig's own images have one.
    pub fn role(&self) -> Option<Role> {
        self.contents.marker.as_ref().map(|(role, _)| *role)
    }

    /// Refuses an image that is marked for the other board. One with no marker suits both.
    pub fn is_for(&self, wanted: Role) -> Result<(), Uf2Error> {
        match self.role() {
            Some(found) if found != wanted => Err(Uf2Error::OtherRole { found, wanted }),
            _ => Ok(()),
        }
    }

    /// The version in its marker, like `0.1.0`, which a controller also gives in its handshake.
    pub fn version(&self) -> Option<&str> {
        self.contents.marker.as_ref().map(|(_, version)| version.as_str())
    }

    /// Whether its marker says that it was built with a deliberate mistake.
    pub fn is_faulty(&self) -> bool {
        self.version().is_some_and(|version| version.contains("+fault"))
    }

    /// The very bytes that were checked.
    pub fn file(&self) -> &[u8] {
        &self.contents.file
    }

    /// The SHA-256 of the file, in lower-case hexadecimal.
    pub fn sha256(&self) -> String {
        hex::encode(Sha256::digest(self.file()))
    }

    /// What to copy to a Pico's boot drive: the file itself, or an ELF file's program as UF2.
    pub fn uf2(&self) -> Cow<'_, [u8]> {
        match self.elf() {
            Some(_) => uf2::pack(loaded(self.program())).into(),
            None => self.file().into(),
        }
    }

    /// What is loaded into the chip.
    pub fn program(&self) -> &Program {
        &self.contents.program
    }

    /// The bytes of the program, from its lowest address to its highest.
    pub fn bytes(&self) -> &[u8] {
        loaded(self.program()).1
    }

    pub(crate) fn elf(&self) -> Option<&[u8]> {
        self.file().starts_with(elf::MAGIC).then(|| self.file())
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "an image of {} bytes with the marker {:?}",
            self.file().len(),
            self.contents.marker
        )
    }
}

fn loaded(program: &Program) -> Piece<'_> {
    match program {
        Program::Flash(flash) => (FLASH_START, flash),
        Program::Ram { start, bytes } => (*start, bytes),
    }
}

fn word(bytes: &[u8], index: usize) -> u32 {
    bytes.as_chunks().0.get(index).copied().map_or(0, u32::from_le_bytes)
}

/// Joins the pieces into the contents of the flash or, if none is for the flash, of the RAM.
fn lay_out(pieces: &[Piece]) -> Result<Program, Uf2Error> {
    let fits = |(start, len): (u32, usize), &(address, bytes): &Piece| {
        address >= start && (address - start) as usize + bytes.len() <= len
    };
    let (flash, ram) = ((FLASH_START, MAX_FLASH_LEN), (RAM_START, RAM_LEN));
    if let Some(stray) = pieces.iter().find(|piece| !fits(flash, piece) && !fits(ram, piece)) {
        return Err(Uf2Error::OutsideFlash(stray.0));
    }
    let lowest = pieces.iter().map(|piece| piece.0).min().ok_or(Uf2Error::Empty)?;
    // What a program in the flash has for the RAM is lost when a Pico restarts to run it.
    let (region, start) = if lowest < RAM_START { (flash, FLASH_START) } else { (ram, lowest) };
    let mut bytes = Vec::new();
    for &(address, piece) in pieces.iter().filter(|piece| fits(region, piece)) {
        let offset = (address - start) as usize;
        bytes.resize(bytes.len().max(offset + piece.len()), 0xFF);
        bytes[offset..][..piece.len()].copy_from_slice(piece);
    }
    if region == ram {
        return Ok(Program::Ram { start, bytes });
    }
    bytes.resize(bytes.len().next_multiple_of(PAGE_LEN), 0);
    Ok(Program::Flash(bytes))
}

/// What the boot ROM checks.
fn check_boot_loader(flash: &[u8]) -> Result<(), Uf2Error> {
    /// The RP2350 has no such loader, and looks for this word in the first 4 KB instead.
    const RP2350_BLOCK: u32 = 0xFFFF_DED3;
    if boot2_checksum(&flash[..PAGE_LEN - 4]) == word(flash, PAGE_LEN / 4 - 1) {
        Ok(())
    } else if (0..1024).any(|index| word(flash, index) == RP2350_BLOCK) {
        Err(Uf2Error::OtherChip(uf2::PICO_2.into()))
    } else {
        Err(Uf2Error::BadBootLoader)
    }
}

/// What the second stage relies on.
fn check_vectors(flash: &[u8]) -> Result<(), Uf2Error> {
    let [stack_top, entry] = [0, 1].map(|index| word(&flash[PAGE_LEN..], index));
    let sound = (4..=RAM_LEN).contains(&(stack_top.wrapping_sub(RAM_START) as usize))
        && (PAGE_LEN..flash.len()).contains(&(entry.wrapping_sub(FLASH_START) as usize))
        && entry & 1 == 1;
    if sound { Ok(()) } else { Err(Uf2Error::BadVectors) }
}

fn find_marker(bytes: &[u8]) -> Option<(Role, String)> {
    let start = bytes.windows(MARKER.len()).position(|window| window == MARKER)? + MARKER.len();
    let text = std::ffi::CStr::from_bytes_until_nul(&bytes[start..]).ok()?.to_str().ok()?;
    let (name, version) = text.split_once(' ')?;
    let role =
        [Role::Controller, Role::Replica].into_iter().find(|role| role.to_string() == name)?;
    let printable =
        (1..=64).contains(&version.len()) && version.bytes().all(|b| b.is_ascii_graphic());
    printable.then(|| (role, version.to_owned()))
}
