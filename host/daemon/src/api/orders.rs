//! The routes that queue a job.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use axum::extract::rejection::JsonRejection;
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use lumirig_jobs::{Job, kinds};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use utoipa::ToSchema;
use utoipa::openapi::{RefOr, Schema};

use super::problem::{Asked, Problem, Sent, read_body};
use super::shared::{App, Shared, off_thread};
use crate::attachment::Attachment;
use crate::images::{Images, MAX_IMAGE_BYTES};
use crate::queue::{NotQueued, RigQueue, RigStatus};

const MAX_RECORD_SECONDS: f64 = 86_400.0;
const LEASE_CHECK: Duration = Duration::from_millis(50);

/// Each kind of job: its name, its route and its `operationId`.
const ROUTES: [Route; 9] = [
    route::<kinds::Solve>("solve", "/api/runs", "queue_run"),
    route::<kinds::Tilt>("tilt", "/api/tilts", "queue_tilt"),
    route::<kinds::Test>("test", "/api/tests", "queue_test"),
    route::<kinds::Doctor>("doctor", "/api/checks", "queue_check"),
    route::<kinds::Calibrate>("calibrate", "/api/calibrations", "queue_calibration"),
    route::<kinds::Record>("record", "/api/recordings", "queue_recording"),
    route::<kinds::Deal>("deal", "/api/games", "queue_game"),
    route::<kinds::Move>("move", "/api/moves", "queue_move"),
    route::<kinds::Look>("look", "/api/looks", "queue_look"),
];

#[derive(Clone, Copy)]
struct Route {
    kind: &'static str,
    path: &'static str,
    operation: &'static str,
    parse: fn(&[u8]) -> Result<Job, JsonRejection>,
    /// The schema of its body, and then those that this refers to, each with its name.
    schemas: fn() -> Vec<(String, RefOr<Schema>)>,
}

const fn route<K: Into<Job> + DeserializeOwned + ToSchema>(
    kind: &'static str,
    path: &'static str,
    operation: &'static str,
) -> Route {
    let parse = |body: &[u8]| Json::<K>::from_bytes(body).map(|Json(job)| job.into());
    let schemas = || {
        let mut schemas = vec![(K::name().into(), K::schema())];
        K::schemas(&mut schemas);
        schemas
    };
    Route { kind, path, operation, parse, schemas }
}

pub(crate) fn route_of(job: &Job) -> &'static str {
    ROUTES.iter().find(|route| route.kind == job.name()).map_or("/api/jobs", |route| route.path)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct How {
    #[serde(default)]
    attached: bool,
}

pub(super) fn routes() -> Router<Arc<Shared>> {
    ROUTES.into_iter().fold(Router::new(), |routes, route| {
        let handler =
            move |State(shared): App, Asked(how), Sent(body)| queue(shared, route, body, how);
        routes.route(route.path, post(handler))
    })
}

/// Adds the routes to the API's description.
pub(super) fn describe(description: &mut Value) {
    let named = |name: &str| json!({ "application/json": { "schema": { "$ref": format!("#/components/schemas/{name}") } } });
    for route in ROUTES {
        let (schemas, all) = ((route.schemas)(), &mut description["components"]["schemas"]);
        schemas.iter().for_each(|(name, schema)| all[name] = json!(schema));
        let name = &schemas[0].0;
        let about_rig = "The rig's name. It may be left out if there is only one.";
        all[name]["properties"]["rig"] =
            json!({ "type": ["string", "null"], "description": about_rig });
        let about_attached = "Cancel the job unless its client keeps asking for its news.";
        description["paths"][route.path]["post"] = json!({
            "operationId": route.operation,
            "summary": description["components"]["schemas"][name]["description"],
            "parameters": [{ "name": "attached", "in": "query", "description": about_attached, "schema": { "type": "boolean" } }],
            "requestBody": { "required": true, "content": named(name) },
            "responses": {
                "202": { "description": "The job is queued, and `Location` names it", "content": named("Job") },
                "4XX": { "description": "Refused; with 429 if the rig's queue is full", "content": named("Problem") },
                "503": { "description": "The job cannot be stored, or the daemon is shutting down", "content": named("Problem") },
            },
        });
    }
}

async fn queue(
    shared: Arc<Shared>,
    route: Route,
    mut body: Map<String, Value>,
    how: How,
) -> Result<Response, Problem> {
    let rig = match body.remove("rig") {
        None | Some(Value::Null) => None,
        Some(Value::String(name)) => Some(name),
        Some(_) => return Err(Problem::bad("rig must be a rig's name")),
    };
    let queue = Arc::clone(shared.queue(rig.as_deref())?);
    let attachment = how.attached.then(|| Arc::new(Attachment::new()));
    let (rig, attached) = (Arc::clone(&queue), attachment.clone());
    let record = off_thread(move || {
        let job = (route.parse)(Value::Object(body).to_string().as_bytes());
        let mut job = job.map_err(|error| Problem::bad(error.body_text()))?;
        resolve(&mut job, &rig.status(), &shared.images, how)
            .map_err(|error| Problem::bad(format!("{error:#}")))?;
        rig.submit(job, attached).map_err(|refusal| {
            let is_full = matches!(refusal, NotQueued::Full(_));
            let status = if is_full {
                StatusCode::TOO_MANY_REQUESTS
            } else {
                StatusCode::SERVICE_UNAVAILABLE
            };
            Problem::new(status, refusal.to_string())
        })
    });
    let record = record.await?;
    if let Some(attachment) = attachment {
        tokio::spawn(end_with_client(queue, record.id, attachment));
    }
    let location = [(header::LOCATION, format!("/api/jobs/{}", record.id))];
    Ok((StatusCode::ACCEPTED, location, Json(record)).into_response())
}

/// Resolves a job for a rig that others wait for too.
fn resolve(job: &mut Job, rig: &RigStatus, images: &Images, how: How) -> anyhow::Result<()> {
    job.kind_mut().resolve(rig.device)?;
    match job {
        // A recording that nobody waits for must end by itself.
        Job::Record(record) => ensure!(
            record.seconds.map_or(how.attached, |seconds| seconds <= MAX_RECORD_SECONDS),
            "seconds must be over 0, and at most {MAX_RECORD_SECONDS}"
        ),
        Job::Test(kinds::Test { toy_image: Some(name), upload, .. }) => {
            ensure!(rig.simulated, "toy_image runs in the emulator, and this rig is real");
            let missing = "no such toy_image; upload it to /api/images first";
            *upload = Some(images.get(name).context(missing)?);
        }
        _ => {}
    }
    Ok(())
}

async fn end_with_client(queue: Arc<RigQueue>, id: u64, attachment: Arc<Attachment>) {
    while !attachment.has_gone() {
        tokio::time::sleep(LEASE_CHECK).await;
    }
    tokio::task::spawn_blocking(move || queue.detach(id));
}

/// Takes in a toy image, for the tests that follow.
#[utoipa::path(post, path = "/api/images",
    request_body(content_type = "application/octet-stream", description = "A UF2 or an ELF file of up to 32 MiB"),
    responses(
        (status = 200, body = Object, description = "Its `sha256`"),
        (status = "4XX", body = Problem, description = "Refused"),
    ),
)]
pub(super) async fn upload_image(
    State(shared): App,
    request: Request,
) -> Result<Json<Value>, Problem> {
    let _turn = shared.heavy_work.clone().lock_owned().await;
    let file = read_body(request, MAX_IMAGE_BYTES).await?;
    let refusal = |why| Problem::bad(format!("cannot use the image: {why}"));
    let sha256 = off_thread(move || shared.images.add(file.into()).map_err(refusal)).await?;
    Ok(Json(json!({ "sha256": sha256 })))
}
