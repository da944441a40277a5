//! The HTTP server for the viewer's page and for metrics, with the same connection limits as gRPC.

use axum::Router;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;
pub use tokio_rustls::TlsAcceptor;
use tokio_stream::StreamExt;

use crate::connections::{self, Caller};

/// Serves `router` and never returns. A connection is closed at the handshake deadline unless a route admits its
/// [`Caller`].
pub async fn serve(listener: TcpListener, router: Router, tls: Option<TlsAcceptor>) {
    let mut incoming = connections::incoming(listener);
    while let Some(Ok(connection)) = incoming.next().await {
        let caller = connection.caller.clone();
        let router = router.clone();
        let tls = tls.clone();
        tokio::spawn(async move {
            match tls {
                Some(tls) => serve_connection(tls.accept(connection).await.ok()?, caller, router).await,
                None => serve_connection(connection, caller, router).await,
            }
        });
    }
}

/// Serves one connection. Errors are discarded, since they affect only that client.
async fn serve_connection(
    stream: impl AsyncRead + AsyncWrite + Unpin,
    caller: Caller,
    router: Router,
) -> Option<()> {
    let router = TowerToHyperService::new(router);
    let service = service_fn(move |mut request: hyper::Request<Incoming>| {
        request.extensions_mut().insert(caller.clone());
        router.call(request)
    });
    http1::Builder::new().serve_connection(TokioIo::new(stream), service).await.ok()
}
