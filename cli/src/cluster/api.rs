//! GET requests to the API server, tried again where that may help, and all within one deadline.

use std::cell::{Cell, RefCell};
use std::io::{self, BufReader, Cursor, Read};
use std::pin::pin;
use std::thread;
use std::time::{Duration, Instant};

use http::header::{ACCEPT, RETRY_AFTER};
use http_body_util::BodyExt;
use kube::client::Body;
use kube::{Client, Config};
use tokio::runtime::Runtime;
use tokio::time::timeout_at;

use super::credentials;
use super::failure::Failure;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// The API server gives up on a list after one minute.
const READ_TIMEOUT: Duration = Duration::from_secs(70);
/// After this long for one request, the user is told.
const PATIENCE: Duration = Duration::from_secs(10);
const FIRST_PAUSE: Duration = Duration::from_millis(200);
const MOST_RETRIES: u32 = 4;
/// As in client-go, where the server says when to come back.
const MOST_INVITED_RETRIES: u32 = 10;

pub struct Api<'a> {
    runtime: &'a Runtime,
    config: Config,
    client: RefCell<Client>,
    deadline: Instant,
    /// The present credentials have been accepted, so a refusal means that they have expired.
    was_accepted: Cell<bool>,
    /// Called once, when a request takes long.
    on_delay: &'a dyn Fn(),
    has_told_of_delay: Cell<bool>,
    /// For the present request. The time that we take to work on its answer does not count.
    waited: Cell<Duration>,
}

impl<'a> Api<'a> {
    pub fn connect(
        runtime: &'a Runtime,
        mut config: Config,
        deadline: Instant,
        on_delay: &'a dyn Fn(),
    ) -> Result<Self, Failure> {
        config.connect_timeout = Some(CONNECT_TIMEOUT);
        config.read_timeout = Some(READ_TIMEOUT);
        // `kube` would try a 503 again for minutes in silence, and a dropped connection or a 500 never.
        config.default_retry = false;
        Ok(Self {
            runtime,
            client: RefCell::new(client(runtime, config.clone(), deadline)?),
            config,
            deadline,
            was_accepted: Cell::new(false),
            on_delay,
            has_told_of_delay: Cell::new(false),
            waited: Cell::default(),
        })
    }

    /// `parse` reads the answer as it arrives, and starts over if the request is tried again.
    pub fn get<T>(&self, url: &str, parse: impl Fn(Answer) -> serde_json::Result<T>) -> Result<T, Failure> {
        self.waited.take();
        let mut retries = 0;
        loop {
            let failure = match self.try_once(url, &parse) {
                Ok(value) => return Ok(value),
                Err(failure) => failure,
            };
            let pause = match failure {
                Failure::Status { code: 401, .. } if self.was_accepted.take() => {
                    self.client.replace(client(self.runtime, self.config.clone(), self.deadline)?);
                    continue;
                }
                Failure::Status { code: 429 | 500.., retry_after: Some(pause) }
                    if retries < MOST_INVITED_RETRIES =>
                {
                    pause
                }
                Failure::Status { code: 429 | 500.., .. } | Failure::Network(_) if retries < MOST_RETRIES => {
                    FIRST_PAUSE * 2u32.pow(retries)
                }
                _ => return Err(failure),
            };
            if pause >= self.deadline.saturating_duration_since(Instant::now()) {
                return Err(failure);
            }
            self.waited.update(|waited| waited + pause);
            if self.waited.get() > PATIENCE {
                self.tell_of_delay();
            }
            thread::sleep(pause);
            retries += 1;
        }
    }

    fn try_once<T>(&self, url: &str, parse: impl Fn(Answer) -> serde_json::Result<T>) -> Result<T, Failure> {
        let request = http::Request::get(url).header(ACCEPT, "application/json").body(Body::empty());
        let request = request.map_err(|_| Failure::not_an_api_server())?;
        let response = self.wait(self.client.borrow().send(request))??;
        if !response.status().is_success() {
            let seconds =
                response.headers().get(RETRY_AFTER).and_then(|text| text.to_str().ok()?.parse().ok());
            let retry_after = seconds.map(Duration::from_secs);
            return Err(Failure::Status { code: response.status().as_u16(), retry_after });
        }
        self.was_accepted.set(true);
        let body = BodyReader { api: self, body: response.into_body(), chunk: Cursor::default() };
        parse(BufReader::new(body)).map_err(|error| match error.classify() {
            serde_json::error::Category::Eof => Failure::Network("its answer was cut short".into()),
            _ => io::Error::from(error).downcast().unwrap_or_else(|_| Failure::not_an_api_server()),
        })
    }

    fn wait<T>(&self, work: impl Future<Output = T>) -> Result<T, Failure> {
        // A timer does not fire for work that is always ready.
        let start = Instant::now();
        if start >= self.deadline {
            return Err(Failure::TimedOut);
        }
        let result = self.runtime.block_on(async {
            let mut work = pin!(work);
            let long = start + PATIENCE.saturating_sub(self.waited.get());
            if long < self.deadline {
                match timeout_at(long.into(), &mut work).await {
                    Ok(done) => return Ok(done),
                    Err(_) => self.tell_of_delay(),
                }
            }
            timeout_at(self.deadline.into(), work).await.map_err(|_| Failure::TimedOut)
        });
        self.waited.update(|waited| waited + start.elapsed());
        result
    }

    fn tell_of_delay(&self) {
        if !self.has_told_of_delay.replace(true) {
            (self.on_delay)();
        }
    }
}

fn client(runtime: &Runtime, mut config: Config, deadline: Instant) -> Result<Client, Failure> {
    credentials::settle(&mut config, deadline).map_err(Failure::Lasting)?;
    let _inside = runtime.enter();
    Ok(Client::try_from(config)?)
}

pub type Answer<'a> = BufReader<BodyReader<'a>>;

/// Its errors wrap a `Failure`.
pub struct BodyReader<'a> {
    api: &'a Api<'a>,
    body: Body,
    chunk: Cursor<Vec<u8>>,
}

impl Read for BodyReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.chunk.read(buffer)?;
            if length > 0 || buffer.is_empty() {
                return Ok(length);
            }
            let Some(frame) = self.api.wait(self.body.frame()).map_err(io::Error::other)? else {
                return Ok(0);
            };
            let frame = frame.map_err(|error| io::Error::other(Failure::from(error)))?;
            self.chunk = Cursor::new(frame.into_data().unwrap_or_default().into());
        }
    }
}
