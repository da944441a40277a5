//! The radio thread, which handles peer traffic separately from the thread that steps the agent and answers the world.

use tokio::runtime::{Builder, Handle};

/// Starts the radio thread, which lasts as long as the process, and returns a handle to its runtime.
pub(super) fn start() -> std::io::Result<Handle> {
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let handle = runtime.handle().clone();
    std::thread::Builder::new()
        .name("radio".to_owned())
        .spawn(move || runtime.block_on(std::future::pending::<()>()))?;
    Ok(handle)
}

/// Gives the radio thread the lowest priority. A late action is lost, whereas a late message is nearly as useful as a
/// prompt one.
pub(super) fn lower_priority(radio: &Handle) {
    radio.spawn(async { posse_runtime::priority::lower_for_this_thread() });
}
