//! Jobs on simulated rigs on virtual time: run, recorded, replayed, verified and judged.

mod anomalies;
mod following;
mod mutant_toys;
mod mutants;
mod recording;
mod replays;
mod safety;
mod schemas;
mod stats;
mod support;
mod uptime;
mod verdicts;
