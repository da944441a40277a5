//! `posse ctl link`: prints the links that open this user's viewers.

use std::net::SocketAddr;

use anyhow::ensure;
use posse_runtime::exit::print_line;
use posse_runtime::net::{Address, OBSERVER_PORT};
use posse_runtime::registry::{self, Page, Squad};

use super::selector::SquadSelector;

/// Prints the link of each page of the selected squad, or of every page if no squad is selected. If there are several
/// links, each line also says what the page shows.
pub(super) async fn print_links(selector: &SquadSelector) -> anyhow::Result<()> {
    let wanted = match selector.address() {
        Some(observer) => Some(observer.resolve().await.unwrap_or_default()),
        None if selector.names_a_squad() => Some(vec![selector.only().await?.observer]),
        None => None,
    };
    let squads = registry::running::<Squad>()?;
    let mut lines = Vec::new();
    for page in registry::running::<Page>()? {
        let sockets = observer_sockets(&page).await;
        if wanted.as_ref().is_none_or(|wanted| wanted.iter().any(|socket| sockets.contains(socket))) {
            let squad = squads.iter().find(|squad| sockets.contains(&squad.observer));
            let subject = squad.map(Squad::label).or(page.observer);
            lines.push((subject.unwrap_or_else(|| "a recording, or no world yet".to_owned()), page.link));
        }
    }
    ensure!(
        !lines.is_empty() || wanted.is_none(),
        "no viewer of yours shows that world; `posse view` starts one"
    );
    ensure!(
        !lines.is_empty(),
        "no viewer of yours is running here; under Docker, use `docker compose exec viewer posse ctl link`"
    );
    lines.sort();
    if let [(_, link)] = &lines[..] {
        return print_line(link);
    }
    for (subject, link) in &lines {
        print_line(format!("{link}  {subject}"))?;
    }
    Ok(())
}

async fn observer_sockets(page: &Page) -> Vec<SocketAddr> {
    match page.observer.as_ref().and_then(|observer| observer.parse::<Address<OBSERVER_PORT>>().ok()) {
        Some(observer) => observer.resolve().await.unwrap_or_default(),
        None => Vec::new(),
    }
}
