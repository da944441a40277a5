//! The thread that carries a guard's radio, apart from the one that thinks and answers the world.

use tokio::runtime::{Builder, Handle};

/// With more guards than this, their radios could keep a machine too busy for their actions.
const LARGE_SQUAD: usize = 16;

/// Starts it. It lasts as long as the process.
pub(super) fn start() -> std::io::Result<Handle> {
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let handle = runtime.handle().clone();
    std::thread::Builder::new()
        .name("radio".to_owned())
        .spawn(move || runtime.block_on(std::future::pending::<()>()))?;
    Ok(handle)
}

/// A late action is lost, but a late message is nearly as good as a prompt one. So the radio of a large squad gets
/// only the processor time that is left over.
pub(super) fn suit_to_squad(radio: &Handle, guards: usize) {
    if guards > LARGE_SQUAD {
        radio.spawn(async { posse_runtime::priority::lower_for_this_thread() });
    }
}
