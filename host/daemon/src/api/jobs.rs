//! The routes that show, await, cancel and answer jobs.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use lumirig_host::person::Request;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::problem::{Asked, JobId, Problem};
use super::shared::{App, Shared, off_thread};
use crate::attachment::Attachment;
use crate::history::MAX_JOBS;
use crate::record::JobRecord;

const MAX_WAIT_SECONDS: u64 = 30;
const NEWS_WAIT: Duration = Duration::from_millis(100);
/// Braking and closing a trace take a moment.
const CANCEL_WAIT: Duration = Duration::from_secs(5);

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(super) struct Page {
    /// Only this rig's.
    rig: Option<String>,
    /// Only those with a lower id.
    before: Option<u64>,
    /// At most so many; 100 by default.
    limit: Option<usize>,
}

/// Some of the history.
#[derive(Serialize, ToSchema)]
pub(super) struct Jobs {
    /// Newest first, without their results.
    jobs: Vec<JobRecord>,
}

/// Lists jobs, newest first.
#[utoipa::path(get, path = "/api/jobs", params(Page), responses(
    (status = 200, body = Jobs, description = "The jobs"),
    (status = "4XX", body = Problem, description = "Refused"),
))]
pub(super) async fn list_jobs(
    State(shared): App,
    Asked(Page { rig, before, limit }): Asked<Page>,
) -> Result<Json<Jobs>, Problem> {
    shared.queues(rig.as_deref())?;
    let (before, limit) = (before.unwrap_or(u64::MAX), limit.unwrap_or(100));
    Ok(Json(Jobs { jobs: shared.history.list(rig.as_deref(), before, limit) }))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(super) struct Wait {
    /// Answer when the job has ended, or after so many seconds.
    #[param(maximum = 30)]
    wait: Option<u64>,
}

/// Shows a job with its result, at once or when it has ended.
#[utoipa::path(get, path = "/api/jobs/{id}", params(("id" = u64, Path), Wait), responses(
    (status = 200, body = JobRecord, description = "The job"),
    (status = "4XX", body = Problem, description = "Refused"),
))]
pub(super) async fn get_job(
    State(shared): App,
    JobId(id): JobId,
    Asked(Wait { wait }): Asked<Wait>,
) -> Result<Json<JobRecord>, Problem> {
    if let Some(seconds) = wait {
        if seconds > MAX_WAIT_SECONDS {
            return Err(Problem::bad(format!("wait at most {MAX_WAIT_SECONDS} s, then ask again")));
        }
        let _place = shared.listener_place()?;
        await_end(&shared, id, Duration::from_secs(seconds)).await;
    }
    whole(shared, id).await
}

/// What has happened to an attached job since its client last asked.
#[derive(Serialize, Deserialize, ToSchema)]
pub(crate) struct News {
    /// With its result, once it has ended.
    pub job: JobRecord,
    /// As in the stream of events, with one sample in ten.
    #[schema(value_type = Vec<Object>)]
    pub events: Vec<serde_json::Value>,
    /// A number that changes with each request to a person, and the request.
    #[schema(value_type = Option<Vec<Object>>)]
    pub asks: Option<(u64, Request)>,
    /// Whether it waits for another job.
    pub is_behind_others: bool,
}

/// The server drops a request whose client has hung up, and this with it.
struct Asking<'a>(Option<&'a Attachment>);

impl Drop for Asking<'_> {
    fn drop(&mut self) {
        self.0.inspect(|attachment| attachment.note_hung_up());
    }
}

/// Gives the news of a job that was queued as `attached`, and keeps it from being cancelled.
#[utoipa::path(get, path = "/api/jobs/{id}/news", params(("id" = u64, Path)), responses(
    (status = 200, body = News, description = "The news, within a tenth of a second"),
    (status = "4XX", body = Problem, description = "Refused; with 409 if the job is not attached"),
))]
pub(super) async fn get_news(State(shared): App, JobId(id): JobId) -> Result<Json<News>, Problem> {
    let queue = shared.queue(Some(&outline(&shared, id)?.rig))?;
    let attachment = queue.attachment(id).ok_or_else(|| {
        conflict(format!(
            "job {id} has no client; it was cancelled if it had one that stopped asking"
        ))
    })?;
    attachment.note_asked();
    let mut asking = Asking(Some(&attachment));
    await_end(&shared, id, NEWS_WAIT).await;
    asking.0 = None;
    // The job is read first, so that one that is over has all its events in this answer.
    let (job, status) = (outline(&shared, id)?, queue.status());
    let job = if job.state.is_over() { whole(Arc::clone(&shared), id).await?.0 } else { job };
    let events = attachment.take_news(job.state.is_over());
    let is_behind_others = status.job.is_some() && status.queue.contains(&id);
    Ok(Json(News { job, events, asks: queue.request_of(id), is_behind_others }))
}

/// Cancels a job. One that is running brakes the stage first; the queue goes on.
#[utoipa::path(post, path = "/api/jobs/{id}/cancel", params(("id" = u64, Path)), responses(
    (status = 200, body = JobRecord, description = "The job, once it has ended"),
    (status = "4XX", body = Problem, description = "Refused; with 409 if it had ended"),
))]
pub(super) async fn cancel_job(
    State(shared): App,
    JobId(id): JobId,
) -> Result<Json<JobRecord>, Problem> {
    let job = outline(&shared, id)?;
    if job.state.is_over() {
        return Err(conflict(format!("job {id} has already ended: {}", job.state.name())));
    }
    let queue = Arc::clone(shared.queue(Some(&job.rig))?);
    off_thread(move || {
        queue.cancel(id);
        Ok(())
    })
    .await?;
    await_end(&shared, id, CANCEL_WAIT).await;
    whole(shared, id).await
}

/// Says that a person has done what the rig's status `asks`.
#[utoipa::path(post, path = "/api/jobs/{id}/confirm", params(("id" = u64, Path)), responses(
    (status = 200, body = JobRecord, description = "The job, which goes on"),
    (status = "4XX", body = Problem, description = "Refused; with 409 if it asks nothing"),
))]
pub(super) async fn confirm_job(
    State(shared): App,
    JobId(id): JobId,
) -> Result<Json<JobRecord>, Problem> {
    let job = outline(&shared, id)?;
    let mut asked = false;
    shared.queue(Some(&job.rig))?.set_status(|status| {
        asked = status.job == Some(id) && status.asks_for.take_if(|it| it.needs_answer()).is_some();
        status.asks.take_if(|_| asked);
    });
    if asked { Ok(Json(job)) } else { Err(conflict(format!("job {id} is not waiting for anyone"))) }
}

fn outline(shared: &Shared, id: u64) -> Result<JobRecord, Problem> {
    shared.history.outline(id).ok_or_else(|| unknown(id))
}

async fn whole(shared: Arc<Shared>, id: u64) -> Result<Json<JobRecord>, Problem> {
    off_thread(move || shared.history.whole(id).map(Json).ok_or_else(|| unknown(id))).await
}

async fn await_end(shared: &Shared, id: u64, longest: Duration) {
    let ended = async {
        loop {
            let changed = shared.history.changed.notified();
            if shared.history.outline(id).is_none_or(|job| job.state.is_over()) {
                return;
            }
            changed.await;
        }
    };
    let _ = tokio::time::timeout(longest, ended).await;
}

fn unknown(id: u64) -> Problem {
    Problem::missing(format!("there is no job {id}; the latest {MAX_JOBS} are in /api/jobs"))
}

fn conflict(why: String) -> Problem {
    Problem::new(StatusCode::CONFLICT, why)
}
