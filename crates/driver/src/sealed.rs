//! Files that are one value in `postcard`, inside an envelope.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::failure::{Failure, Outcome};
use crate::files;
use crate::modules::{DAMAGED, Envelope, STAMP};

pub trait Format: Serialize + Deserialize<'static> {
    const MAGIC: &'static [u8; 8];
    /// With its article.
    const NAME: &'static str;
    const STAMP: &'static str = STAMP;
    const ENVELOPE: Envelope = Envelope { magic: Self::MAGIC, stamp: Self::STAMP, name: Self::NAME };

    fn encode(&self) -> Vec<u8> {
        Self::ENVELOPE.seal(&postcard::to_stdvec(self).expect("encoding to memory cannot fail"))
    }

    /// `path` is for errors.
    fn decode(bytes: &'static [u8], path: &Path) -> Outcome<Self> {
        let (_, contents) = Self::ENVELOPE.open(bytes).map_err(Failure::cannot("use", path))?;
        postcard::from_bytes(contents).map_err(|_| Failure::cannot("use", path)(DAMAGED))
    }

    fn read(path: &Path) -> Outcome<Self> {
        Self::decode(files::read(path)?, path)
    }
}
