//! Turns errors and panics into a status and a message.

use std::cell::RefCell;
use std::ffi::c_char;
use std::panic::{AssertUnwindSafe, catch_unwind};

use posse_squad::{Error, ErrorKind};

/// With its final zero.
const MAX_MESSAGE_BYTES: usize = 1024;

thread_local! {
    // An array needs no destructor, so an editor can unload the library while its threads live on.
    static MESSAGE: RefCell<[u8; MAX_MESSAGE_BYTES]> = const { RefCell::new([0; MAX_MESSAGE_BYTES]) };
}

/// What every function but `posse_last_error` returns. A call that is refused changes nothing.
///
/// Every pointer must be null or point to as many values as its count says, and text is UTF-8 that ends with a zero.
/// Any thread may call any function.
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PosseStatus {
    /// The call has worked.
    Ok = 0,
    /// A value is malformed or out of range, or a name is unknown.
    Invalid = 1,
    /// A pointer that is needed is null.
    NullPointer = 2,
    /// A handle has been freed or has despawned, or never was one.
    StaleHandle = 3,
    /// The bytes are not a whole save that this library can read.
    DamagedSave = 4,
    /// A recording could not be written, and has stopped. The rest of the call has worked.
    Io = 5,
    /// Posse has a bug. The squad can now only be freed.
    Internal = 6,
}

pub(crate) struct Failure {
    status: PosseStatus,
    message: String,
}

impl Failure {
    pub(crate) fn new(status: PosseStatus, message: impl ToString) -> Self {
        Self { status, message: message.to_string() }
    }

    pub(crate) fn invalid(message: impl ToString) -> Self {
        Self::new(PosseStatus::Invalid, message)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error.kind() {
            ErrorKind::StaleHandle => PosseStatus::StaleHandle,
            ErrorKind::DamagedSave => PosseStatus::DamagedSave,
            _ => PosseStatus::Invalid,
        };
        Self::new(status, error)
    }
}

/// The message of this thread's last failure, or "" if it has had none. The next failure overwrites it.
#[unsafe(no_mangle)]
pub extern "C" fn posse_last_error() -> *const c_char {
    MESSAGE.with(|message| message.as_ptr().cast_const().cast())
}

/// Runs the body of an exported function. No panic gets past this.
pub(crate) fn guarded(body: impl FnOnce() -> Result<(), Failure>) -> PosseStatus {
    let Failure { status, message } = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return PosseStatus::Ok,
        Ok(Err(failure)) => failure,
        Err(panic) => {
            let cause =
                panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Failure::new(PosseStatus::Internal, format!("Posse has a bug: {}", cause.unwrap_or("a panic")))
        }
    };
    let kept = &message.as_bytes()[..message.floor_char_boundary(MAX_MESSAGE_BYTES - 1)];
    MESSAGE.with_borrow_mut(|buffer| {
        buffer[..kept.len()].copy_from_slice(kept);
        buffer[kept.len()] = 0;
    });
    status
}
