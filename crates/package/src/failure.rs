//! What went wrong, in words for the user.

use std::fmt;
use std::path::Path;

#[derive(Debug)]
pub struct Failure(pub(crate) String);

pub(crate) type Outcome<T> = Result<T, Failure>;

impl Failure {
    /// For `map_err`: "cannot read 'path': cause".
    pub(crate) fn cannot<'a, E: fmt::Display>(verb: &'a str, path: &'a Path) -> impl Fn(E) -> Failure + 'a {
        move |cause| Failure(format!("cannot {verb} '{}': {cause}", path.display()))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Failure {}

/// Returns a failure with a formatted message.
macro_rules! fail {
    ($($message:tt)*) => {
        return Err($crate::Failure(format!($($message)*)))
    };
}
pub(crate) use fail;
