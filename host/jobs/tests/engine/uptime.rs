//! A real controller may have been switched on for hours before a job begins.

use lumirig_jobs::kinds::{Calibrate, Deal, Doctor, Test, Tilt};
use lumirig_jobs::{Ending, Job};
use rayon::prelude::*;

use crate::support::{Rig, record, simulation, solve};

/// Beyond where a count of microseconds overflows 32 bits.
const UPTIME_US: u64 = 75 * 60 * 1_000_000;

#[test]
fn every_job_works_on_a_controller_that_has_been_on_for_long() {
    ["", "stage.motors = false"].into_par_iter().for_each(|config| {
        let mut rig = Rig::of(simulation(7, &[]), config);
        rig.0.reach(|target| {
            while target.cable.now_us() < UPTIME_US {
                target.cable.run(UPTIME_US, &mut Vec::new()).unwrap();
            }
        });
        let jobs: [Job; 7] = [
            solve(1).into(),
            Doctor::default().into(),
            Calibrate::default().into(),
            Test { tags: vec!["quick".into()], seed: Some(1), ..Test::default() }.into(),
            Deal::default().into(),
            Tilt { corner: 1 }.into(),
            record(2.0).into(),
        ];
        for job in jobs {
            let outcome = rig.run(job.clone()).0;
            assert_eq!(
                (outcome.ending, outcome.error),
                (Ending::Yes, None),
                "{job:?} with {config:?}"
            );
        }
    });
}
