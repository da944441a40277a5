//! Recording a squad to a file.

use std::ffi::c_char;
use std::fs::File;
use std::io;
use std::path::Path;

use posse_squad_recorder::Recorder;

use crate::handles::{PosseSquad, Session, with_session};
use crate::pointers::text;
use crate::status::{Failure, PosseStatus};

/// Records the squad to a new file, which `posse replay` opens. A file that exists is never overwritten.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posse_start_recording(squad: PosseSquad, path: *const c_char) -> PosseStatus {
    with_session(squad, |session| {
        let path = Path::new(unsafe { text(path, "path") }?);
        if session.recorder.is_some() {
            return Err(Failure::invalid("the squad is already being recorded"));
        }
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let recorder =
            File::create_new(path).and_then(|file| Recorder::start(file, &name, &mut session.squad));
        let failure = |error| Failure::new(PosseStatus::Io, format!("{}: {error}", path.display()));
        session.recorder = Some(recorder.map_err(failure)?);
        Ok(())
    })
}

/// Finishes the recording, if there is one.
#[unsafe(no_mangle)]
pub extern "C" fn posse_stop_recording(squad: PosseSquad) -> PosseStatus {
    with_session(squad, finish)
}

pub(crate) fn write(session: &mut Session) -> Result<(), Failure> {
    let written = session.recorder.as_mut().map_or(Ok(()), |recorder| recorder.write(&mut session.squad));
    if written.is_err() {
        // The first error is the one to report.
        _ = finish(session);
    }
    written.map_err(stopped)
}

pub(crate) fn finish(session: &mut Session) -> Result<(), Failure> {
    session.recorder.take().map_or(Ok(()), |recorder| recorder.finish(&mut session.squad)).map_err(stopped)
}

fn stopped(error: io::Error) -> Failure {
    Failure::new(PosseStatus::Io, format!("the recording has stopped: {error}"))
}
