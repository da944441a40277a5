//! Any bytes as a recording.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(mut recording) = posse_recording::Recording::open(std::io::Cursor::new(bytes)) {
        let (first, last) = recording.ticks().into_inner();
        for tick in [first, first.midpoint(last), last] {
            drop(recording.frame(tick));
        }
    }
});
