//! Programs from PATH, kept on loopback and away from the user's own configuration.

use std::fs::{self, File};
use std::io::{self, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::Duration;

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").and_then(|listener| listener.local_addr()).expect("a free port").port()
}

/// A command line, split at spaces, to run in a scratch folder that is also its home.
pub fn program(folder: &Path, line: &str) -> Command {
    // Without a trust file, kwctl and policy-server call Sigstore as they start.
    fs::write(folder.join("trust.json"), "{}").expect("the folder is writable");
    let mut words = line.split_whitespace();
    let mut command = Command::new(words.next().expect("a program"));
    command
        .args(words)
        .current_dir(folder)
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap_or_default());
    command.env("HOME", folder).env("KUBECONFIG", folder.join("kubeconfig"));
    command
}

fn spawn(command: &mut Command) -> io::Result<Child> {
    let name = command.get_program().display().to_string();
    command.spawn().map_err(|error| io::Error::new(error.kind(), format!("{name} is not on PATH ({error})")))
}

#[derive(Debug)]
pub struct Finished {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Finished {
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.status, 0, "{}", self.err);
        self.out
    }
}

pub fn run(command: &mut Command, input: impl AsRef<[u8]>) -> Finished {
    let mut child = spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()))
        .unwrap_or_else(|error| panic!("{error}"));
    let (mut stdin, input) = (child.stdin.take().expect("a pipe"), input.as_ref());
    let output = thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().expect("it ends")
    });
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Finished { status: output.status.code().unwrap_or(-1), out, err }
}

/// Tries for two minutes.
pub fn eventually(mut holds: impl FnMut() -> bool) -> bool {
    (0..600).any(|_| {
        holds() || {
            thread::sleep(Duration::from_millis(200));
            false
        }
    })
}

/// A line of Linux's `/proc/PID/status`, in MiB.
pub fn memory(process: u32, line: &str) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    Some(status.split_once(line)?.1.split_whitespace().nth(1)?.parse::<u64>().ok()? >> 10)
}

/// A server that ends when this is dropped.
pub struct Daemon {
    child: Child,
    pub port: u16,
}

impl Daemon {
    pub fn start(mut command: Command, port: u16) -> io::Result<Self> {
        let path = command.get_current_dir().unwrap_or(Path::new(".")).join(format!("{port}.log"));
        let log = File::create(&path)?;
        let mut daemon = Self { child: spawn(command.stdout(log.try_clone()?).stderr(log))?, port };
        let listens = || TcpStream::connect(("127.0.0.1", port)).is_ok();
        eventually(|| listens() || !matches!(daemon.child.try_wait(), Ok(None)));
        match listens() {
            true => Ok(daemon),
            false => Err(io::Error::other(format!(
                "{} did not start:\n{}",
                command.get_program().display(),
                fs::read_to_string(path)?
            ))),
        }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
