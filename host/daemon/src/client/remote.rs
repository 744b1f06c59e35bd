//! Runs jobs on a daemon's rig, as if it were here.

use std::fs::File;
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, ensure};
use lumirig_host::link::Interrupt;
use lumirig_host::person::{Answer, Person, Request};
use lumirig_jobs::{BoardSpec, Ending, Job, Outcome, Runner, Surroundings, TargetSpec, Update};
use lumirig_trace::{Destination, create_new};
use serde::Deserialize;
use serde_json::{Value, json};

use super::http::{Client, ClientError};
use crate::api::{News, route_of};
use crate::record::{JobRecord, JobState};

const POLL: Duration = Duration::from_millis(20);

/// One rig of a daemon.
pub struct Remote {
    /// The daemon.
    pub client: Client,
    /// The rig's name, if it has several.
    pub rig: Option<String>,
    /// What the user has said of the target. A daemon's rig is set up already, so most is refused.
    pub spec: TargetSpec,
    /// Is told once if the job has to wait for others.
    pub on_waiting: fn(&JobRecord),
}

impl Runner for Remote {
    fn run(
        &mut self,
        mut job: Job,
        interrupt: &Interrupt,
        surroundings: Surroundings,
    ) -> anyhow::Result<Outcome> {
        let Surroundings { destination, person, listener, .. } = surroundings;
        let TargetSpec {
            board: BoardSpec { size, colours, diagonal, .. },
            toy_serial,
            simulator,
            ..
        } = &self.spec;
        ensure!(
            size.is_none() && colours.is_none() && diagonal.is_none(),
            "--size, --colours and --pattern set up a simulator; give them to lumirig serve, and leave them out with --daemon"
        );
        ensure!(
            toy_serial.is_none(),
            "--toy-serial is a port of the daemon's machine; give it to lumirig serve"
        );
        ensure!(
            simulator.images.toy.is_none() || matches!(job, Job::Test(_)),
            "only lumirig test takes --toy-image with --daemon; give it to lumirig serve"
        );
        job.kind_mut().agree_with(&mut self.spec.clone())?;
        job.kind_mut().resolve(None)?;
        // A file that cannot take the trace is refused now, and not once the job is done.
        let file = match destination {
            Destination::Named(path) => Some((create_new(&path)?, path)),
            _ => None,
        };
        let record =
            self.queue(&job).and_then(|it| self.follow(it.id, interrupt, person, listener));
        let traced = record.as_ref().ok().filter(|record| record.trace.is_some());
        let trace = self.fetch_trace(traced.map(|record| record.id), file);
        let JobRecord { id, state, ending, summary, error, result, .. } = record?;
        let mut result = result.unwrap_or_default();
        result["job"] = id.into();
        // A job that the rig never took up, or that outlasted its daemon, has only its state.
        let unfinished =
            if state == JobState::Cancelled { Ending::Cancelled } else { Ending::Fault };
        let outcome =
            Outcome { ending: ending.unwrap_or(unfinished), summary, error, result, trace: None };
        Ok(match trace {
            Ok(trace) => Outcome { trace, ..outcome },
            // The daemon still has the trace, and what came of the job must not be lost with the copy.
            Err(error) => {
                let ending =
                    if error.is::<ClientError>() { Ending::Fault } else { Ending::Refused };
                outcome.also(ending, format!("{error:#}"))
            }
        })
    }
}

impl Remote {
    fn queue(&self, job: &Job) -> Result<JobRecord, ClientError> {
        if let Some(image) = &self.spec.simulator.images.toy {
            self.client.upload("/api/images", image.file())?;
        }
        let mut body = json!(job);
        body.as_object_mut().and_then(|fields| fields.remove("kind"));
        body["rig"] = json!(self.rig);
        self.client.post(&format!("{}?attached=true", route_of(job)), &body)
    }

    /// Copies a job's trace into the user's file, if they named one, and says where it is.
    fn fetch_trace(
        &self,
        job: Option<u64>,
        file: Option<(File, PathBuf)>,
    ) -> anyhow::Result<Option<String>> {
        let route = job.map(|id| format!("/api/jobs/{id}/trace"));
        let Some((mut file, path)) = file else {
            return Ok(route.map(|it| self.client.url_of(&it)));
        };
        let copy = |route: String| {
            std::io::copy(&mut self.client.open(&route)?, &mut file)?;
            anyhow::Ok(path.display().to_string())
        };
        let copied = route.map(copy).transpose();
        if !matches!(copied, Ok(Some(_))) && path.is_file() {
            std::fs::remove_file(&path)?;
        }
        copied.with_context(|| format!("cannot copy the trace to {}", path.display()))
    }

    fn follow(
        &self,
        id: u64,
        interrupt: &Interrupt,
        person: &mut dyn Person,
        listener: &mut dyn FnMut(&Update),
    ) -> Result<JobRecord, ClientError> {
        let ((sender, inbox), client) = (mpsc::channel(), self.client.clone());
        // A terminal that is slow to take the output must not pass for a client that has gone.
        std::thread::spawn(move || {
            loop {
                let news = client.get::<News>(&format!("/api/jobs/{id}/news"));
                let is_last = news.as_ref().map_or(true, |news| news.job.state.is_over());
                if sender.send(news).is_err() || is_last {
                    return;
                }
            }
        });
        let (mut asked, mut is_answered, mut was_told): (Option<(u64, Request)>, _, _) =
            (None, false, false);
        loop {
            if let Ok(news) = inbox.recv_timeout(POLL) {
                let News { job, events, asks, is_behind_others } = news?;
                events.iter().flat_map(Update::deserialize).for_each(|it| listener(&it));
                if job.state.is_over() {
                    return Ok(job);
                }
                if is_behind_others && !std::mem::replace(&mut was_told, true) {
                    (self.on_waiting)(&job);
                }
                if asks != asked {
                    (asked, is_answered) = (asks, false);
                    person.withdraw();
                    asked.inspect(|(_, request)| person.ask(request));
                }
            }
            if asked.is_some() && !is_answered && person.answer() == Some(Answer::Done) {
                is_answered = true;
                self.tell(id, "confirm")?;
            }
            if interrupt.take().is_some() {
                self.tell(id, "cancel")?;
            }
        }
    }

    fn tell(&self, id: u64, action: &str) -> Result<(), ClientError> {
        match self.client.post::<Value>(&format!("/api/jobs/{id}/{action}"), &json!({})) {
            // The job has gone on, or has ended, by itself.
            Ok(_) | Err(ClientError::Refused(_)) => Ok(()),
            Err(error) => Err(error),
        }
    }
}
