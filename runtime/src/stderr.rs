//! A queue and a writer thread for standard error, so that a stalled reader does not block the process.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::sync::{Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use posse_common::ids::GuardId;
use posse_common::limits::MAX_QUEUED_LOG_BYTES;

use crate::stdio::Stream;
use crate::topic;

/// How long one write may block before the reader counts as stalled and is no longer waited for. A pipe frees space a
/// page at a time, so a slow reader can block a write for seconds.
const STALL_TIMEOUT: Duration = Duration::from_secs(10);
/// The longest that a real-time process waits for its log to be read, when starting or stopping.
const REAL_TIME_FLUSH_TIMEOUT: Duration = Duration::from_millis(500);

/// The policy for a log that is written faster than it is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overflow {
    /// Lines are dropped and counted. This suits a real-time process.
    Drop,
    /// The process blocks, unless the reader has stalled.
    Wait,
}

/// Set once the writer thread runs. Until then lines are written directly.
static OVERFLOW: OnceLock<Overflow> = OnceLock::new();
static QUEUE: Mutex<Queue> =
    Mutex::new(Queue { lines: VecDeque::new(), bytes: 0, dropped: 0, waiting_since: None });
static CHANGED: Condvar = Condvar::new();

struct Queue {
    lines: VecDeque<Vec<u8>>,
    /// The size of the queued lines, including the line that is being written.
    bytes: usize,
    dropped: u64,
    /// When the write that is in progress began.
    waiting_since: Option<Instant>,
}

/// Starts the writer thread, unless direct writes will do.
pub(crate) fn start(overflow: Overflow) {
    let is_direct = Stream::Error.metadata().is_some_and(|metadata| {
        // A file never blocks a writer. With `2>&1 | less`, the command's result must wait for the reader anyway.
        metadata.is_file() || overflow == Overflow::Wait && Stream::Output.leads_to(&metadata)
    });
    if is_direct {
        return;
    }
    let writer = std::thread::Builder::new().name("log".to_owned()).spawn(write_forever);
    if writer.is_ok() {
        OVERFLOW.get_or_init(|| overflow);
    }
}

/// Writes `line` after the queued lines, even if the queue is full.
pub(crate) fn write_line(line: &[u8]) {
    match OVERFLOW.get() {
        Some(_) => push(queue(), line),
        None => write_now(line),
    }
}

/// Waits until the queue is empty, the reader stalls or, in a real-time process, a short deadline passes.
pub fn flush() {
    let deadline =
        (OVERFLOW.get() == Some(&Overflow::Drop)).then(|| Instant::now() + REAL_TIME_FLUSH_TIMEOUT);
    drop(wait_until(|queue| queue.bytes == 0, deadline));
}

/// The writer for the `tracing` subscriber. Each write is one line.
pub(crate) struct LogWriter;

impl Write for LogWriter {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let has_room = |queue: &Queue| queue.bytes < MAX_QUEUED_LOG_BYTES;
        let mut queue = match OVERFLOW.get() {
            Some(Overflow::Drop) => queue(),
            Some(Overflow::Wait) => wait_until(has_room, None),
            None => {
                write_now(line);
                return Ok(line.len());
            }
        };
        if has_room(&queue) {
            push(queue, line);
        } else {
            queue.dropped += 1;
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn push(mut queue: MutexGuard<'_, Queue>, line: &[u8]) {
    queue.bytes += line.len();
    queue.lines.push_back(line.to_vec());
    CHANGED.notify_all();
}

/// Locks the queue once `holds` is true, `deadline` passes or the reader stalls.
fn wait_until(holds: impl Fn(&Queue) -> bool, deadline: Option<Instant>) -> MutexGuard<'static, Queue> {
    let mut queue = queue();
    while !holds(&queue) {
        let stalls_at = queue.waiting_since.unwrap_or_else(Instant::now) + STALL_TIMEOUT;
        let end = deadline.map_or(stalls_at, |deadline| deadline.min(stalls_at));
        let Some(remaining) = end.checked_duration_since(Instant::now()) else { break };
        queue = CHANGED.wait_timeout(queue, remaining).unwrap_or_else(PoisonError::into_inner).0;
    }
    queue
}

fn write_forever() {
    loop {
        let line = take_line();
        write_now(&line);
        let dropped = {
            let mut queue = queue();
            queue.waiting_since = None;
            if queue.lines.is_empty() { std::mem::take(&mut queue.dropped) } else { 0 }
        };
        // Warn before the line counts as written, so that a flush also waits for the warning.
        if dropped > 0 {
            let pid = std::process::id();
            tracing::warn!(target: topic::PROCESS, event = "log.dropped", guard = GuardId::WORLD, tick = 0, pid, lines = dropped);
        }
        queue().bytes -= line.len();
        CHANGED.notify_all();
    }
}

fn take_line() -> Vec<u8> {
    let waited = CHANGED.wait_while(queue(), |queue| queue.lines.is_empty());
    let mut queue = waited.unwrap_or_else(PoisonError::into_inner);
    queue.waiting_since = Some(Instant::now());
    queue.lines.pop_front().unwrap_or_default()
}

/// Writes `line` in a single call, since the processes of a squad share the stream.
fn write_now(line: &[u8]) {
    let _nowhere_to_report_it = io::stderr().write_all(line);
}

fn queue() -> MutexGuard<'static, Queue> {
    QUEUE.lock().unwrap_or_else(PoisonError::into_inner)
}
