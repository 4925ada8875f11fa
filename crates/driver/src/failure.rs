//! Why a command stopped.

use std::fmt::Display;
use std::path::Path;
use std::process::ExitStatus;

#[derive(Debug)]
pub enum Failure {
    /// The diagnostics have been printed already.
    Reported,
    Message(String),
    /// What the linker printed, and how it ended.
    Linking(String, ExitStatus),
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
            Self::Linking(printed, status) => format!("linking failed ({status}):\n{}", printed.trim_end()),
        }
    }

    pub fn report(self) {
        if !matches!(self, Self::Reported) {
            eprintln!("error: {}", self.into_message());
        }
    }
}
