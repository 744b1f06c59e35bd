//! The toy images that clients have uploaded, for the tests that they are about to queue.

use std::collections::VecDeque;
use std::sync::Mutex;

use lumirig_sim::uf2::{Image, Role, Uf2Error};
use lumirig_suite::ImageName;

use crate::lock::locked;

/// The largest file that is taken. An ELF file with its debugging information is large.
pub(crate) const MAX_IMAGE_BYTES: usize = 32 << 20;
/// Beyond this, the oldest uploads are forgotten. A job that is queued holds its own image.
const MAX_KEPT_BYTES: usize = 2 * MAX_IMAGE_BYTES;

/// Each with its SHA-256.
#[derive(Default)]
pub(crate) struct Images(Mutex<VecDeque<(String, Image)>>);

impl Images {
    /// Returns the image's SHA-256.
    pub fn add(&self, file: Vec<u8>) -> Result<String, Uf2Error> {
        let image = Image::parse(file)?;
        image.is_for(Role::Replica)?;
        let (sha256, images) = (image.sha256(), &mut *locked(&self.0));
        images.retain(|(kept, _)| *kept != sha256);
        images.push_back((sha256.clone(), image));
        while images.iter().map(|(_, kept)| kept.file().len()).sum::<usize>() > MAX_KEPT_BYTES {
            images.pop_front();
        }
        Ok(sha256)
    }

    pub fn get(&self, name: &ImageName) -> Option<Image> {
        let (_, mut image) = locked(&self.0).iter().find(|(kept, _)| *kept == name.sha256)?.clone();
        image.name = name.file.as_str().into();
        Some(image)
    }
}
