//! Admission control for TCP connections, so that unauthenticated clients cannot crowd out the squad. A connection is
//! pending until one of its calls presents a secret. Pending connections have a deadline, and the oldest is evicted
//! when there are too many.

use std::collections::VecDeque;
use std::io;
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use posse_common::limits::{HANDSHAKE_SECONDS, MAX_CONNECTIONS, MAX_PENDING_CONNECTIONS};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use tokio::time::{Instant, sleep, timeout_at};
use tokio_stream::wrappers::ReceiverStream;
use tokio_util::sync::CancellationToken;
use tonic::transport::server::Connected;

/// The minimum time that a connection gets to authenticate, even during a flood.
const MIN_PENDING_TIME: Duration = Duration::from_millis(250);
const ACCEPT_RETRY_DELAY: Duration = Duration::from_millis(10);

/// The client of a connection. Every request on the connection carries this as an extension.
#[derive(Clone, Debug)]
pub struct Caller {
    /// The client's socket address.
    pub address: SocketAddr,
    accepted: Instant,
    /// Cancelled once the connection is no longer pending, because the client was admitted or has disconnected.
    left_pending: CancellationToken,
    evicted: CancellationToken,
}

impl Caller {
    /// Exempts the connection from the handshake deadline and from eviction.
    pub fn admit(&self) {
        self.left_pending.cancel();
    }

    /// Resolves if the connection is still pending at its deadline or at its eviction, and never otherwise.
    async fn await_rejection(self) {
        let deadline = self.accepted + Duration::from_secs(HANDSHAKE_SECONDS);
        let _either_way = timeout_at(deadline, self.evicted.cancelled()).await;
        if self.left_pending.is_cancelled() {
            std::future::pending().await
        }
    }
}

/// A TCP stream whose reads and writes fail once the connection is rejected for not authenticating in time.
pub struct Connection {
    stream: TcpStream,
    pub(crate) caller: Caller,
    /// `None` once the connection has been rejected.
    rejection: Option<Pin<Box<dyn Future<Output = ()> + Send>>>,
    _permit: OwnedSemaphorePermit,
}

/// Returns the stream of connections accepted on `listener`, for a gRPC or an HTTP server.
pub fn incoming(listener: TcpListener) -> ReceiverStream<io::Result<Connection>> {
    let (accepted, connections) = mpsc::channel(1);
    tokio::spawn(async move {
        let mut acceptor = Acceptor {
            listener,
            permits: Arc::new(Semaphore::new(MAX_CONNECTIONS)),
            pending: VecDeque::new(),
        };
        loop {
            let connection = acceptor.accept().await;
            if accepted.send(Ok(connection)).await.is_err() {
                break;
            }
        }
    });
    ReceiverStream::new(connections)
}

struct Acceptor {
    listener: TcpListener,
    permits: Arc<Semaphore>,
    /// The pending connections, oldest first.
    pending: VecDeque<Caller>,
}

impl Acceptor {
    async fn accept(&mut self) -> Connection {
        let permit = self.permits.clone().acquire_owned().await.expect("it is never closed");
        let (stream, address) = loop {
            match self.listener.accept().await {
                Ok(accepted) => break accepted,
                // The likely cause is that file descriptors have run out, so evict a connection to free one.
                Err(_) => {
                    self.evict_oldest_if(|pending| pending > 0).await;
                    sleep(ACCEPT_RETRY_DELAY).await;
                }
            }
        };
        self.evict_oldest_if(|pending| pending >= MAX_PENDING_CONNECTIONS).await;
        let _only_a_hint = stream.set_nodelay(true);
        let caller = Caller {
            address,
            accepted: Instant::now(),
            left_pending: CancellationToken::new(),
            evicted: CancellationToken::new(),
        };
        self.pending.push_back(caller.clone());
        Connection {
            stream,
            rejection: Some(Box::pin(caller.clone().await_rejection())),
            caller,
            _permit: permit,
        }
    }

    async fn evict_oldest_if(&mut self, are_too_many: impl Fn(usize) -> bool) {
        self.pending.retain(|caller| !caller.left_pending.is_cancelled());
        if are_too_many(self.pending.len())
            && let Some(oldest) = self.pending.pop_front()
        {
            let _either_way =
                timeout_at(oldest.accepted + MIN_PENDING_TIME, oldest.left_pending.cancelled()).await;
            oldest.evicted.cancel();
        }
    }
}

impl Connection {
    /// Returns the socket, or an error if the connection has been rejected. A later rejection wakes the task.
    fn socket(&mut self, context: &mut Context<'_>) -> io::Result<Pin<&mut TcpStream>> {
        if let Some(rejection) = &mut self.rejection
            && rejection.as_mut().poll(context).is_ready()
        {
            self.rejection = None;
        }
        match self.rejection {
            Some(_) => Ok(Pin::new(&mut self.stream)),
            None => Err(io::Error::new(io::ErrorKind::TimedOut, "the caller showed no secret in time")),
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.caller.left_pending.cancel();
    }
}

impl Connected for Connection {
    type ConnectInfo = Caller;

    fn connect_info(&self) -> Caller {
        self.caller.clone()
    }
}

impl AsyncRead for Connection {
    fn poll_read(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        self.get_mut().socket(context)?.poll_read(context, buffer)
    }
}

impl AsyncWrite for Connection {
    fn poll_write(self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.get_mut().socket(context)?.poll_write(context, bytes)
    }

    fn poll_write_vectored(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[io::IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        self.get_mut().socket(context)?.poll_write_vectored(context, slices)
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_flush(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.get_mut().stream).poll_flush(context)
    }

    fn poll_shutdown(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.get_mut().stream).poll_shutdown(context)
    }
}
