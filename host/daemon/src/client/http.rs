//! Requests to a daemon.

use std::io;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::http::{Response, Uri};
use ureq::{Agent, Body, RequestBuilder};

use crate::token::Token;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// Longer than the longest wait that the daemon grants.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(40);
const TRANSFER_TIMEOUT: Duration = Duration::from_secs(1800);
const MAX_ANSWER_BYTES: u64 = 64 << 20;

/// Why a request came to nothing.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum ClientError {
    #[error("the daemon refused: {0}")]
    Refused(String),
    #[error("{0}; set LUMIRIG_TOKEN to the daemon's token")]
    Unauthorised(String),
    #[error(
        "no answer from the daemon at {url}: {reason}; check that lumirig serve runs there, and any proxy in front of it"
    )]
    Unreachable { url: String, reason: String },
}

/// The URL of a daemon.
#[derive(Clone, Debug)]
pub struct DaemonUrl(String);

impl std::str::FromStr for DaemonUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim().trim_end_matches('/');
        let url = if text.contains("://") { text.into() } else { format!("http://{text}") };
        let uri = url.parse::<Uri>().ok().filter(|uri| uri.host().is_some_and(|it| !it.is_empty()));
        match uri.as_ref().and_then(Uri::scheme_str) {
            Some("http") => Ok(Self(url)),
            Some("https") => Err("lumirig speaks plain HTTP; reach a far daemon through ssh -L"),
            _ => Err("give the URL that lumirig serve printed, like http://127.0.0.1:7878"),
        }
    }
}

/// A blocking client of one daemon.
#[derive(Clone)]
pub struct Client {
    url: String,
    token: Option<Token>,
    agent: Agent,
}

impl Client {
    /// Nothing is sent yet.
    pub fn new(DaemonUrl(url): DaemonUrl, token: Option<Token>) -> Self {
        // The token goes to the daemon alone: through no proxy, and after no redirection.
        let config = Agent::config_builder()
            .proxy(None)
            .max_redirects(0)
            .http_status_as_error(false)
            .timeout_connect(Some(CONNECT_TIMEOUT));
        Self { url, token, agent: config.build().into() }
    }

    /// Fetches a JSON value.
    pub fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T, ClientError> {
        self.parse(
            self.body(self.prepare(self.agent.get(self.url_of(path)), ANSWER_TIMEOUT).call())?,
        )
    }

    /// Sends a JSON value, and returns the answer.
    pub fn post<T: DeserializeOwned>(&self, path: &str, body: &Value) -> Result<T, ClientError> {
        let request = self.prepare(self.agent.post(self.url_of(path)), ANSWER_TIMEOUT);
        self.parse(self.body(request.content_type("application/json").send(body.to_string()))?)
    }

    /// Sends a file.
    pub fn upload(&self, path: &str, file: &[u8]) -> Result<(), ClientError> {
        let request = self.prepare(self.agent.post(self.url_of(path)), TRANSFER_TIMEOUT);
        self.body(request.content_type("application/octet-stream").send(file)).map(drop)
    }

    /// The whole URL of a path.
    pub fn url_of(&self, path: &str) -> String {
        format!("{}{path}", self.url)
    }

    /// The body of an answer, as it comes.
    pub fn open(&self, path: &str) -> Result<impl io::Read + Send + use<>, ClientError> {
        let request = self.prepare(self.agent.get(self.url_of(path)), TRANSFER_TIMEOUT);
        let request = request.config().timeout_recv_response(Some(ANSWER_TIMEOUT)).build();
        Ok(self.body(request.call())?.into_reader())
    }

    fn prepare<B>(&self, request: RequestBuilder<B>, timeout: Duration) -> RequestBuilder<B> {
        let request = request.config().timeout_global(Some(timeout)).build();
        match &self.token {
            Some(token) => request.header("authorization", token.bearer()),
            None => request,
        }
    }

    fn body(&self, answer: Result<Response<Body>, ureq::Error>) -> Result<Body, ClientError> {
        let (head, body) = answer.map_err(|error| self.unreachable(error))?.into_parts();
        if head.status.is_success() {
            return Ok(body);
        }
        let problem = self.parse::<Value>(body).unwrap_or_default();
        Err(match (head.status.as_u16(), problem["error"].as_str()) {
            (401, Some(why)) => ClientError::Unauthorised(why.into()),
            (400..500, Some(why)) => ClientError::Refused(why.into()),
            (_, Some(why)) => self.unreachable(why),
            (status, None) => self.unreachable(format!("something else answers, with {status}")),
        })
    }

    fn parse<T: DeserializeOwned>(&self, mut body: Body) -> Result<T, ClientError> {
        let bytes = body.with_config().limit(MAX_ANSWER_BYTES).read_to_vec();
        serde_json::from_slice(&bytes.map_err(|error| self.unreachable(error))?)
            .map_err(|_| self.unreachable("something else answers"))
    }

    fn unreachable(&self, reason: impl ToString) -> ClientError {
        ClientError::Unreachable { url: self.url.clone(), reason: reason.to_string() }
    }
}
