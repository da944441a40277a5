//! The radio thread, which handles peer traffic separately from the thread that steps the agent and answers the world.

use std::num::NonZero;

use tokio::runtime::{Builder, Handle};

/// At 10 Hz and an equal priority, traffic makes under 1% of actions late with 48 guards a core, and over 10% with 64.
const BUSY_GUARDS_PER_CORE: usize = 40;

/// Starts the radio thread, which lasts as long as the process, and returns a handle to its runtime.
pub(super) fn start() -> std::io::Result<Handle> {
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let handle = runtime.handle().clone();
    std::thread::Builder::new()
        .name("radio".to_owned())
        .spawn(move || runtime.block_on(std::future::pending::<()>()))?;
    Ok(handle)
}

/// Gives the radio thread the lowest priority if a squad of `guards` would fill this machine. A late action is lost,
/// whereas a late message is nearly as useful as a prompt one. A smaller squad would gain nothing, and any other busy
/// program would starve its radio.
pub(super) fn set_priority(radio: &Handle, guards: usize) {
    if guards > BUSY_GUARDS_PER_CORE * std::thread::available_parallelism().map_or(1, NonZero::get) {
        radio.spawn(async { posse_runtime::priority::lower_for_this_thread() });
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    const SCHED_IDLE: &str = "5";

    /// The policy is the 41st field of the thread's status line, and its name, in brackets, is the second.
    fn policy() -> String {
        let status = std::fs::read_to_string("/proc/thread-self/stat").unwrap();
        status.rsplit(") ").next().unwrap().split(' ').nth(38).unwrap().to_owned()
    }

    async fn radio_policy_in_a_squad_of(guards: usize) -> String {
        let radio = super::start().unwrap();
        super::set_priority(&radio, guards);
        radio.spawn(async { policy() }).await.unwrap()
    }

    #[tokio::test]
    async fn only_a_squad_that_fills_the_machine_has_an_idle_radio_thread() {
        let usual = policy();
        assert_eq!(radio_policy_in_a_squad_of(40).await, usual);
        assert_eq!(radio_policy_in_a_squad_of(usize::MAX).await, SCHED_IDLE);
        assert_eq!(policy(), usual, "the thread that steps the guard keeps its priority");
    }
}
