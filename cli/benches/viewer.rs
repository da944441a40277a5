//! What the page costs: `cargo bench --bench viewer -- [SCENARIO and flags]`. It needs `chromedriver`.

#[path = "../tests/support/mod.rs"]
mod support;

use support::Sandbox;
use support::browser::Browser;

/// Counts animation frames and the bytes of news for ten seconds.
const MEASURE: &str = "new Promise((resolve) => {
    performance.setResourceTimingBufferSize(1e5);
    performance.clearResourceTimings();
    const times = [performance.now()];
    const count = () => {
        times.push(performance.now());
        if (times.at(-1) - times[0] < 10000) return requestAnimationFrame(count);
        const gaps = times.slice(1).map((time, index) => time - times[index]).sort((one, other) => one - other);
        const bytes = performance.getEntriesByType('resource').reduce((sum, entry) => sum + entry.transferSize, 0);
        const guards = document.querySelectorAll('.guard').length;
        resolve([gaps.length / 10, gaps[Math.floor(0.99 * gaps.length)], bytes / 1e4 / guards]);
    };
    requestAnimationFrame(count);
})";

fn main() {
    let flags = std::env::args().skip(1).filter(|arg| arg != "--bench").collect::<Vec<_>>().join(" ");
    let sandbox = Sandbox::new();
    println!(
        "| Source | View | Frames a second | Share of the paused page's | 99th percentile gap, ms | KB/s a guard |"
    );
    println!("|---|---|---|---|---|---|");

    sandbox.summary(&format!("run {flags} --ticks 400 --record run.mcap"));
    let (_replay, page) = sandbox.replay("run.mcap");
    measure("Recording", &Browser::open(&page));

    let line = format!("up --port 0 --observer-listen 0 --viewer-port 0 --paused {flags}");
    let mut squad = sandbox.start_logging(&line, "posse_viewer=info");
    measure("Live", &Browser::open(&squad.page()));
}

fn measure(source: &str, browser: &Browser) {
    browser.await_true("$('.guard') !== null");
    let mut paused = None;
    for (view, button) in [
        ("paused", "#fit"),
        ("heat", "#pause"),
        ("particles", "#style-particles"),
        ("compare", "#show-beliefs"),
    ] {
        browser.click(button);
        let [rate, gap, traffic]: [f64; 3] = serde_json::from_value(browser.eval(MEASURE)).unwrap();
        println!(
            "| {source} | {view} | {rate:.0} | {:.2} | {gap:.0} | {traffic:.0} |",
            rate / *paused.get_or_insert(rate)
        );
    }
}
