//! Why a file is refused as an image, and what to do about it.

use std::path::PathBuf;

use super::{MAX_FILE_LEN, Role};

/// A file that was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot use {path:?}: {problem}")]
pub struct ImageError {
    /// The file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub problem: Uf2Error,
}

const REBUILD: &str = "build or copy it again";
const LAYOUT: &str = "check the memory layout in its linker script";

/// What is wrong with a UF2 or an ELF file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum Uf2Error {
    #[error("{0}; give a UF2 or an ELF file, such as `firmware/build` makes in target/firmware/")]
    Unreadable(String),
    #[error("it is not a UF2 file or an ELF file; give one of those, as built for the Pico")]
    NotUf2,
    #[error("it is larger than {} MiB; strip it, or give the UF2 file", MAX_FILE_LEN >> 20)]
    TooLarge,
    #[error("it is truncated, with {found} of its {expected} blocks; {REBUILD}")]
    Truncated { found: usize, expected: usize },
    /// Blocks count from 1.
    #[error("its block {0} is damaged or out of place; {REBUILD}")]
    DamagedBlock(usize),
    #[error("it is a damaged ELF file ({0}); {REBUILD}")]
    DamagedElf(String),
    #[error("it holds no program; give the linked executable, and not an object file")]
    Empty,
    #[error("it is for {0}, not for the Pico's RP2040; build it for the RP2040")]
    OtherChip(String),
    #[error("it writes to {0:#010x}, which is no page of the Pico's flash or RAM; {LAYOUT}")]
    OutsideFlash(u32),
    #[error(
        "its boot loader fails the checksum, so a Pico would not start it; \
         link a second-stage boot loader into its first 256 bytes"
    )]
    BadBootLoader,
    #[error("its vector table points outside the image, so a Pico would crash; {REBUILD}")]
    BadVectors,
    #[error("it is the {found}'s image, and the {wanted}'s is needed here")]
    OtherRole { found: Role, wanted: Role },
}
