//! Getting going again after an error that passes.

use super::Session;
use crate::{Event, RigError};

const MAX_ATTEMPTS: u32 = 6;
/// Learning a slow toy takes half an hour, and would take hours if it began again every time.
const MAX_PERSISTING_US: u64 = 1_200_000_000;
/// A person's other moves are no faults, but work that they spoil this often is given up.
const MAX_OTHER_MOVES: u32 = 200;

impl Session<'_> {
    /// Gets going again after an error that [may pass](RigError::may_pass); returns any other.
    /// Afterwards a corner is up, and what the toy has counted meanwhile is unknown.
    pub fn recover(&mut self, mut error: RigError) -> Result<(), RigError> {
        if matches!(error, RigError::OtherMove { .. }) {
            return Ok(());
        }
        for _ in 0..MAX_ATTEMPTS {
            if !error.may_pass() {
                break;
            }
            // While the link or the accelerometer was out, a hand may have come unfelt.
            self.motion.interlock.disturb();
            if error.is_of_the_link() {
                self.link.reconnect(&error)?;
            } else {
                self.link.emit(&Event::Trouble { what: error.to_string() });
            }
            match self.attach().and_then(|()| self.stage().locate()) {
                Ok(()) => return Ok(()),
                Err(next) => error = next,
            }
        }
        Err(error)
    }

    /// Does `work`, from its start again after each error that passes.
    pub fn persist<T>(
        &mut self,
        mut work: impl FnMut(&mut Self) -> Result<T, RigError>,
    ) -> Result<T, RigError> {
        let too_late_us = self.link().stamp().host_us + MAX_PERSISTING_US;
        for _ in 0..MAX_ATTEMPTS {
            match self.despite_other_moves(&mut work) {
                Err(error) if self.link().stamp().host_us > too_late_us => {
                    return Err(self.give_up(error));
                }
                Err(error) => self.recover(error)?,
                done => return done,
            }
        }
        work(self).map_err(|error| self.give_up(error))
    }

    /// The error to report when trying again has not helped. A stage that fails so is not moved again.
    pub(crate) fn give_up(&mut self, error: RigError) -> RigError {
        if error.is_of_the_stage() { self.motion.interlock.give_up(error) } else { error }
    }

    /// Does `work`, from its start again whenever a person makes another move than it asked for.
    pub fn despite_other_moves<T>(
        &mut self,
        mut work: impl FnMut(&mut Self) -> Result<T, RigError>,
    ) -> Result<T, RigError> {
        for _ in 0..MAX_OTHER_MOVES {
            match work(self) {
                Err(RigError::OtherMove { .. }) => {}
                outcome => return outcome,
            }
        }
        Err(RigError::NobodyMoved)
    }
}
