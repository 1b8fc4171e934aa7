//! A server that we start, and its three streams.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use intentc_run::Failure;
use rmcp::RoleClient;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::transport::child_process::process_wrap::tokio::{ChildWrapper, CommandWrap, ProcessGroup};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::sync::{Mutex, watch};
use tokio::time::timeout;

use super::gauge::{Admission, Gauge};
use crate::secrets::Credentials;

const BUFFER: usize = 64 << 10;
/// How long a server has to exit by itself once its input is closed.
const GRACE: Duration = Duration::from_secs(2);

pub type Pipes = AsyncRwTransport<RoleClient, DuplexStream, ChildStdin>;

pub struct Child {
    process: Mutex<Box<dyn ChildWrapper>>,
    stderr: watch::Receiver<Vec<u8>>,
}

impl Child {
    /// Must be called inside a runtime. The server has a process group of its own, so Ctrl-C lets its call finish.
    pub fn start(
        program: &str,
        args: &[String],
        root: &Path,
        variables: &Credentials,
        gauge: Gauge,
    ) -> Result<(Child, Pipes), Failure> {
        let not_started = |cause: std::io::Error| Failure::unavailable(format!("cannot start `{program}`: {cause}"));
        let mut command = Command::new(program);
        command.args(args).current_dir(root).envs(variables);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process = CommandWrap::from(command).wrap(ProcessGroup::leader()).spawn().map_err(not_started)?;
        let piped = "all three streams are piped";
        let (stdin, stdout) = (process.stdin().take().expect(piped), process.stdout().take().expect(piped));
        let (tail, stderr) = watch::channel(Vec::new());
        tokio::spawn(keep_end(process.stderr().take().expect(piped), tail));
        let (messages, sink) = tokio::io::duplex(BUFFER);
        tokio::spawn(pass_messages(stdout, sink, gauge));
        let pipes = AsyncRwTransport::new(messages, stdin).with_max_line_length(usize::MAX);
        Ok((Child { process: Mutex::new(process), stderr }, pipes))
    }

    /// The end of its standard error, after a moment in which a server that is dying can finish it.
    pub async fn last_words(&self) -> Vec<u8> {
        let mut stderr = self.stderr.clone();
        drop(timeout(Duration::from_millis(500), async { while stderr.changed().await.is_ok() {} }).await);
        self.stderr.borrow().clone()
    }

    /// Its input must have been closed.
    pub async fn end(&self) {
        let mut process = self.process.lock().await;
        if timeout(GRACE, process.wait()).await.is_err() {
            drop(timeout(GRACE, Box::into_pin(process.kill())).await);
        }
    }
}

async fn keep_end(mut stderr: ChildStderr, tail: watch::Sender<Vec<u8>>) {
    let mut chunk = vec![0; BUFFER];
    while let Ok(read @ 1..) = stderr.read(&mut chunk).await {
        tail.send_modify(|tail| {
            tail.extend(&chunk[..read]);
            tail.drain(..tail.len().saturating_sub(BUFFER));
        });
    }
}

/// Leaves out what is not JSON-RPC. The SDK would answer a JSON log line with an error, which the server might log.
async fn pass_messages(stdout: ChildStdout, mut sink: DuplexStream, mut gauge: Gauge) {
    let (mut stdout, mut line) = (BufReader::new(stdout), Vec::new());
    while let Ok(1..) = (&mut stdout).take(gauge.limits.output as u64 + 1).read_until(b'\n', &mut line).await {
        if line.last() != Some(&b'\n') {
            line.push(b'\n');
        }
        match gauge.admit(&line, 0) {
            Admission::NotJsonRpc => {}
            Admission::Message if sink.write_all(&line).await.is_ok() => {}
            Admission::Message | Admission::Refused => return,
        }
        line.clear();
    }
}
