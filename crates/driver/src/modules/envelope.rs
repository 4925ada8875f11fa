//! What goes around the contents of each file that Apus writes for itself.
//!
//! ```text
//! magic       8 bytes
//! stamp       64 bytes: the parts of the compiler that decide the contents
//! checksum    32 bytes: BLAKE3 of the contents
//! ```

pub const DAMAGED: &str = "it is truncated or damaged; build it again";

pub struct Envelope {
    pub magic: &'static [u8; 8],
    pub stamp: &'static str,
    /// With its article.
    pub name: &'static str,
}

impl Envelope {
    pub fn seal(&self, contents: &[u8]) -> Vec<u8> {
        [self.magic, self.stamp.as_bytes(), blake3::hash(contents).as_bytes(), contents].concat()
    }

    /// The checksum and the contents, or why they cannot be used.
    pub fn open<'a>(&self, bytes: &'a [u8]) -> Result<([u8; 32], &'a [u8]), String> {
        let bytes = bytes.strip_prefix(self.magic).ok_or_else(|| format!("it is not {} of Apus", self.name))?;
        let (stamp, bytes) = bytes.split_at_checked(self.stamp.len()).ok_or(DAMAGED)?;
        if stamp != self.stamp.as_bytes() {
            return Err("another build of Apus wrote it; build it again".into());
        }
        let (sum, contents) =
            bytes.split_first_chunk().filter(|(sum, rest)| blake3::hash(rest) == **sum).ok_or(DAMAGED)?;
        Ok((*sum, contents))
    }
}
