//! Collects a program's output until it exits or passes a limit.

use std::fs::File;
use std::io::Read;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use crate::group::Group;
use crate::{Ending, Finished};

/// How long output is still read after the exit, if something that the program started holds its pipes open.
const GRACE: Duration = Duration::from_millis(250);

struct Stream {
    pipe: Option<File>,
    bytes: Vec<u8>,
}

impl Stream {
    fn new(pipe: Option<impl Into<OwnedFd>>) -> Stream {
        Stream { pipe: pipe.map(|pipe| File::from(pipe.into())), bytes: Vec::new() }
    }

    fn fd(&self) -> Option<BorrowedFd<'_>> {
        self.pipe.as_ref().map(File::as_fd)
    }

    /// Takes all that a ready pipe holds, up to `room`, and says whether it fitted.
    fn drain(&mut self, room: usize) -> bool {
        let Some(pipe) = &self.pipe else { return true };
        let waiting = rustix::io::ioctl_fionread(pipe).unwrap_or(0);
        if waiting == 0 || pipe.take(waiting.min(room as u64)).read_to_end(&mut self.bytes).is_err() {
            self.pipe = None;
        }
        waiting <= room as u64
    }
}

pub(crate) fn until_end(mut group: Group, timeout: Option<Duration>, limit: usize, ends_group: bool) -> Finished {
    let mut streams = [Stream::new(group.leader.stdout.take()), Stream::new(group.leader.stderr.take())];
    let mut deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
    let mut exited = false;
    let cut_short = 'watch: loop {
        let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        let ready = wait_for([streams[0].fd(), streams[1].fd(), (!exited).then(|| group.exit.as_fd())], left);
        for index in [0, 1] {
            let room = limit - streams[0].bytes.len() - streams[1].bytes.len();
            if ready[index] && !streams[index].drain(room) {
                break 'watch Some(Ending::OutputLimit);
            }
        }
        if ready[2] {
            exited = true;
            deadline = Some(Instant::now() + GRACE);
        } else if left == Some(Duration::ZERO) {
            break (!exited).then_some(Ending::TimedOut);
        }
        if exited && streams.iter().all(|stream| stream.pipe.is_none()) {
            break None;
        }
    };
    if cut_short.is_some() || ends_group {
        group.kill();
    }
    let own_ending = group.reap();
    let [stdout, stderr] = streams.map(|stream| stream.bytes);
    Finished { ending: cut_short.unwrap_or(own_ending), stdout, stderr }
}

/// Which of the pipes have data or have closed.
fn wait_for(pipes: [Option<BorrowedFd>; 3], at_most: Option<Duration>) -> [bool; 3] {
    let mut open: Vec<_> = pipes.iter().flatten().map(|pipe| PollFd::new(pipe, PollFlags::IN)).collect();
    // Some systems refuse a very long wait; the caller asks again.
    let at_most = at_most.and_then(|time| Timespec::try_from(time.min(Duration::from_secs(3600))).ok());
    // An interrupted call marks nothing as ready.
    let _ = poll(&mut open, at_most.as_ref());
    let mut answers = open.iter().map(|pipe| !pipe.revents().is_empty());
    pipes.map(|pipe| pipe.is_some() && answers.next() == Some(true))
}
