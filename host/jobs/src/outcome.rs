//! What a job tells while it runs, and what it comes to.

use lumirig_host::RigError;
use lumirig_suite::Progress;
use lumirig_trace::Stamp;
use lumirig_trace::stored::Event;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::target::TargetInfo;

/// News of a job. As JSON it is an event of the daemon's API.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Update {
    /// The job begins.
    Began {
        /// What it runs on.
        target: TargetInfo,
        /// The file that is being recorded.
        #[serde(skip)]
        trace: Option<std::path::PathBuf>,
    },
    /// A test run has come further.
    Test(Progress),
    /// The toy has printed something.
    Serial {
        /// When, on the host's clock.
        host_us: u64,
        /// What. Bytes that are no UTF-8 are replaced.
        text: String,
    },
    /// The work is over, and only the trace has yet to be closed.
    #[serde(skip)]
    Ended(Ending),
    /// The host has seen, believed or decided something.
    #[serde(untagged)]
    Rig {
        /// When.
        #[serde(flatten)]
        stamp: Stamp,
        /// What.
        #[serde(flatten)]
        event: Event,
    },
}

/// How a job ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// It is done, and the answer is yes.
    Yes,
    /// It is done, and the answer is no.
    No,
    /// What was asked cannot be done, or its result cannot be written.
    Refused,
    /// The rig or the link failed.
    #[default]
    Fault,
    /// It was cancelled.
    Cancelled,
    /// An emergency stop ended it, and the device has confirmed that.
    Stopped,
}

impl From<&RigError> for Ending {
    fn from(fault: &RigError) -> Self {
        match fault {
            RigError::Cancelled => Self::Cancelled,
            RigError::EmergencyStop => Self::Stopped,
            _ => Self::Fault,
        }
    }
}

/// What came of a job.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Outcome {
    /// How it ended.
    pub ending: Ending,
    /// What came of it, for people.
    pub summary: Option<String>,
    /// Why it ended otherwise than with an answer.
    pub error: Option<String>,
    /// What the command of the same kind prints with `--json`.
    pub result: Value,
    /// The path or the URL of its trace.
    pub trace: Option<String>,
}

impl Outcome {
    /// A job that has come to its end.
    pub fn answer(is_yes: bool, summary: impl Into<String>, result: impl Serialize) -> Self {
        let (ending, result) =
            (if is_yes { Ending::Yes } else { Ending::No }, serde_json::json!(result));
        Self { ending, summary: Some(summary.into()), result, ..Self::default() }
    }

    /// The same result, of a job that has not come to its end after all.
    #[must_use]
    pub fn ended(self, ending: Ending, error: impl ToString) -> Self {
        Self { ending, error: Some(error.to_string()), ..self }
    }

    /// As [`ended`](Self::ended), if there is an error.
    #[must_use]
    pub fn ended_by(self, ending: Ending, error: Option<impl ToString>) -> Self {
        error.into_iter().fold(self, |outcome, error| outcome.ended(ending, error))
    }

    /// Adds a mishap that came after the job's work. A job that had an error keeps its ending.
    #[must_use]
    pub fn also(self, ending: Ending, mishap: String) -> Self {
        match &self.error {
            Some(error) => Self { error: Some(format!("{error}. Also, {mishap}")), ..self },
            None => self.ended(ending, mishap),
        }
    }

    /// As [`ended`](Self::ended), if there was a fault.
    #[must_use]
    pub fn unless(self, fault: Option<RigError>) -> Self {
        fault.into_iter().fold(self, |outcome, fault| outcome.ended(Ending::from(&fault), fault))
    }
}

impl From<RigError> for Outcome {
    fn from(fault: RigError) -> Self {
        Self::default().unless(Some(fault))
    }
}

/// Like `1 move` or `2 moves`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
