//! A real port, through tokio-serial, or a TCP serial bridge.

use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::runtime::{Builder, Runtime};
use tokio::time::{Instant, sleep_until, timeout};
use tokio_serial::{SerialPort, SerialPortBuilderExt};

use super::ports::only_controller;
use super::{Interrupt, PortError, PortInfo, PortSpec, Wire, list_ports};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(4);
/// A port that takes nothing for this long has lost the bytes, and the link will send them again.
const WRITE_TIMEOUT: Duration = Duration::from_millis(100);
const READ_BYTES: usize = 16 * 1024;

trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Stream for T {}

/// A [`Wire`] on real time. It blocks, so it needs a thread outside any async runtime.
pub struct SerialWire {
    spec: PortSpec,
    name: String,
    baud: u32,
    /// Whether the next bytes are the first from a bridge.
    is_greeting_due: bool,
    /// The USB serial number of the board that was opened first.
    board: Option<String>,
    /// Whether the port is a pseudo-terminal whose program has ended. The system gives its name to
    /// the next terminal that anybody opens, so it is never opened again.
    has_ended: bool,
    list_ports: Box<dyn Fn() -> Vec<PortInfo> + Send>,
    stream: Option<Box<dyn Stream>>,
    interrupt: Interrupt,
    started: Instant,
    now_us: u64,
    runtime: Runtime,
}

impl SerialWire {
    /// A wire that is not open yet. `interrupt` ends any wait at once.
    pub fn new(spec: PortSpec, interrupt: Interrupt) -> Result<Self, PortError> {
        let name = spec.to_string();
        let runtime = Builder::new_current_thread().enable_all().build();
        Ok(Self {
            runtime: runtime.map_err(|error| other(&name, error))?,
            spec,
            name,
            baud: lumirig_protocol::BAUD,
            is_greeting_due: false,
            board: None,
            has_ended: false,
            list_ports: Box::new(list_ports),
            stream: None,
            interrupt,
            started: Instant::now(),
            now_us: 0,
        })
    }

    /// Opens the port at another rate than the protocol's usual one.
    #[must_use]
    pub fn at_baud(self, baud: Option<u32>) -> Self {
        Self { baud: baud.unwrap_or(self.baud), ..self }
    }

    /// Looks for ports with `list` instead of asking the operating system.
    #[must_use]
    pub fn listing_ports_with(self, list: impl Fn() -> Vec<PortInfo> + Send + 'static) -> Self {
        Self { list_ports: Box::new(list), ..self }
    }

    fn open_serial(&mut self) -> Result<Box<dyn Stream>, PortError> {
        if self.has_ended {
            return Err(PortError::Missing(self.name.clone()));
        }
        let ports = (self.list_ports)();
        // A board that comes back may get another name, and another board may get its old one.
        let known = self
            .board
            .as_ref()
            .map(|board| ports.iter().find(|port| port.serial.as_ref() == Some(board)));
        self.name = match (known, &self.spec) {
            (Some(port), _) => {
                port.ok_or_else(|| PortError::Missing(self.name.clone()))?.path.clone()
            }
            (None, PortSpec::Auto) => only_controller(&ports)?,
            (None, spec) => spec.to_string(),
        };
        let _context = self.runtime.enter();
        let mut port =
            open_at(self.baud, |baud| tokio_serial::new(&self.name, baud).open_native_async())
                .map_err(|error| refusal(&self.name, &error, Path::new(&self.name).exists()))?;
        // Some boards send nothing without DTR. A pseudo-terminal has none, and fails here.
        let _ = port.write_data_terminal_ready(true);
        let opened = std::fs::canonicalize(&self.name).unwrap_or_else(|_| self.name.clone().into());
        self.board = ports
            .into_iter()
            .find(|port| Path::new(&port.path) == opened)
            .and_then(|port| port.serial);
        Ok(Box::new(port))
    }

    fn open_bridge(&self, address: &str) -> Result<Box<dyn Stream>, PortError> {
        let connected = self
            .runtime
            .block_on(async { timeout(CONNECT_TIMEOUT, TcpStream::connect(address)).await? });
        let stream = connected
            .and_then(|stream| stream.set_nodelay(true).map(|()| stream))
            .map_err(|error| {
                other(&self.name, format_args!("{error}; check that the bridge is running"))
            })?;
        Ok(Box::new(stream))
    }

    fn read_clock(&mut self) {
        self.now_us = self.started.elapsed().as_micros() as u64;
    }

    fn lose(&mut self) -> PortError {
        self.stream = None;
        self.has_ended = self.board.is_none() && self.name.starts_with("/dev/pts/");
        PortError::Gone(self.name.clone())
    }
}

impl Wire for SerialWire {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn now_us(&self) -> u64 {
        self.now_us
    }

    fn open(&mut self) -> Result<(), PortError> {
        self.stream = None;
        let stream = match &self.spec {
            PortSpec::Tcp(address) => self.open_bridge(address),
            _ => self.open_serial(),
        };
        self.read_clock();
        self.stream = Some(stream?);
        self.is_greeting_due = matches!(self.spec, PortSpec::Tcp(_));
        Ok(())
    }

    fn send(&mut self, bytes: &[u8]) -> Result<(), PortError> {
        let Some(stream) = &mut self.stream else { return Err(self.lose()) };
        match self.runtime.block_on(async { timeout(WRITE_TIMEOUT, stream.write_all(bytes)).await })
        {
            Ok(Err(_)) => Err(self.lose()),
            Ok(Ok(())) | Err(_) => Ok(()),
        }
    }

    fn receive(&mut self, deadline_us: u64, bytes: &mut Vec<u8>) -> Result<(), PortError> {
        let deadline = self.started + Duration::from_micros(deadline_us);
        bytes.reserve(READ_BYTES);
        let before = bytes.len();
        let (stream, interrupt) = (&mut self.stream, &self.interrupt);
        let alive = self.runtime.block_on(async {
            let read = async {
                match stream {
                    // An unplugged port reads as an end of file, again and again.
                    Some(stream) => stream.read_buf(bytes).await.is_ok_and(|count| count > 0),
                    None => std::future::pending().await,
                }
            };
            tokio::select! {
                biased;
                alive = read => alive,
                () = interrupt.raised() => true,
                () = sleep_until(deadline) => true,
            }
        });
        self.read_clock();
        if bytes.len() > before
            && std::mem::take(&mut self.is_greeting_due)
            && is_telnet(&bytes[before..])
        {
            self.stream = None;
            let why = "the serial server speaks Telnet (RFC 2217), which alters the bytes; set its port to raw TCP mode \
(in ser2net, accepter: tcp,PORT without telnet or rfc2217)";
            return Err(other(&self.name, why));
        }
        if alive { Ok(()) } else { Err(self.lose()) }
    }
}

/// A Telnet server opens by offering or asking for an option. No frame begins like that, because its
/// first byte is a length.
fn is_telnet(greeting: &[u8]) -> bool {
    matches!(greeting, [0xFF, 0xFA..=0xFE, ..])
}

/// macOS sets a rate with a call that its pseudo-terminals refuse. A rate of 0 leaves that out.
fn open_at<P>(baud: u32, open: impl Fn(u32) -> serialport::Result<P>) -> serialport::Result<P> {
    let is_refused = |error: &serialport::Error| {
        ["typewriter", "ioctl"].iter().any(|it| error.description.contains(it))
    };
    open(baud)
        .or_else(|error| if is_refused(&error) { open(0).map_err(|_| error) } else { Err(error) })
}

fn other(port: &str, reason: impl ToString) -> PortError {
    PortError::Other { port: port.into(), reason: reason.to_string() }
}

/// serialport reports a locked port and, on Windows, a missing one both as "no device".
fn refusal(port: &str, error: &serialport::Error, exists: bool) -> PortError {
    match error.kind() {
        serialport::ErrorKind::Io(ErrorKind::PermissionDenied) => PortError::Denied(port.into()),
        serialport::ErrorKind::Io(ErrorKind::ResourceBusy) => PortError::Busy(port.into()),
        serialport::ErrorKind::NoDevice if exists => PortError::Busy(port.into()),
        serialport::ErrorKind::NoDevice | serialport::ErrorKind::Io(ErrorKind::NotFound) => {
            PortError::Missing(port.into())
        }
        _ => {
            other(port, format_args!("{error}; check that it is a serial port, with lumirig ports"))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_permission_is_not_reported_as_not_found() {
        let error = serialport::Error::from(std::io::Error::from(ErrorKind::PermissionDenied));
        assert_eq!(refusal("p", &error, true), PortError::Denied("p".into()));
    }

    #[test]
    fn a_pseudo_terminal_that_refuses_any_rate_opens_without_one() {
        use serialport::{Error, ErrorKind};
        // What serialport makes of ENOTTY.
        let like_macos = |baud| {
            if baud == 0 {
                Ok(baud)
            } else {
                Err(Error::new(ErrorKind::Unknown, "Not a typewriter"))
            }
        };
        assert_eq!(open_at(115_200, like_macos).unwrap(), 0);
        assert_eq!(open_at(9600, Ok).unwrap(), 9600);
        let busy = |baud| {
            if baud == 0 {
                Ok(baud)
            } else {
                Err(Error::new(ErrorKind::NoDevice, "Device or resource busy"))
            }
        };
        assert!(open_at(115_200, busy).is_err());
    }
}
