//! Why a command stopped.

use std::fmt::Display;
use std::path::Path;

#[derive(Debug)]
pub enum Failure {
    /// The diagnostics have been printed already.
    Reported,
    Message(String),
}

pub type Outcome<T> = Result<T, Failure>;

impl Failure {
    pub fn new(message: impl Display) -> Self {
        Self::Message(message.to_string())
    }

    /// For `map_err`: "cannot `verb` 'path': cause".
    pub fn cannot<E: Display>(verb: &str, path: &Path) -> impl FnOnce(E) -> Self {
        move |cause| Self::new(format!("cannot {verb} '{}': {cause}", path.display()))
    }

    pub fn into_message(self) -> String {
        match self {
            Self::Reported => "the errors above stopped the build".to_owned(),
            Self::Message(message) => message,
        }
    }

    pub fn report(&self) {
        if let Self::Message(message) = self {
            eprintln!("error: {message}");
        }
    }
}
