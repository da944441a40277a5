//! Serves the page's static files, which are embedded in the binary.

use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};

macro_rules! embed {
    ($($path:literal)*) => { [$(($path, include_str!(concat!("../page/", $path)))),*] };
}

#[rustfmt::skip]
const FILES: &[(&str, &str)] = &embed![
    "api.js" "choices.js" "dom.js" "icon.svg" "index.html" "main.js" "map/belief.js" "map/bodies.js"
    "map/camera.js" "map/colour.js" "map/effects.js" "map/fixtures.js" "map/level.js" "map/light.js" "map/miniature.js" "map/picture.js"
    "map/plans.js" "map/pointer.js" "map/sight.js" "map/stage.js" "map/symbols.js" "map/visibility.js" "panels/effect.js" "panels/inspector.js"
    "panels/legend.js" "panels/message.js" "panels/roster.js" "panels/story.js" "panels/surprise.js"
    "panels/timeline.js" "panels/toolbar.js" "panels/traffic.js" "panels/transport.js" "play.js" "session.js" "style/base.css"
    "style/layout.css" "style/panels.css" "units.js" "words.js"
];

pub(crate) async fn serve(uri: Uri) -> Response {
    let path = match uri.path().trim_start_matches('/') {
        "" => "index.html",
        path => path,
    };
    let Some((_, text)) = FILES.iter().find(|(name, _)| *name == path) else {
        return (StatusCode::NOT_FOUND, "there is no such page").into_response();
    };
    let content_type = match path.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    ([(header::CONTENT_TYPE, content_type)], *text).into_response()
}

#[cfg(test)]
mod tests {
    use super::FILES;

    #[test]
    fn every_file_of_the_page_is_embedded() {
        let page = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("page");
        let list = |folder: &std::path::Path| {
            folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect::<Vec<_>>()
        };
        let on_disk =
            list(&page).into_iter().flat_map(|path| if path.is_dir() { list(&path) } else { vec![path] });
        let mut served: Vec<_> =
            on_disk.filter(|path| path.extension().is_some_and(|kind| kind != "ts")).collect();
        let mut embedded: Vec<_> = FILES.iter().map(|(name, _)| page.join(name)).collect();
        served.sort();
        embedded.sort();
        assert_eq!(served, embedded);
    }
}
