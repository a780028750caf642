//! A server for one person on their own machine: loopback only, behind a secret.

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};
use axum::Router;
use axum::body::Bytes;
use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Redirect, Response};
use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};

use crate::grade::STACK_BYTES;
use crate::reference::random::secret;

const MAX_REQUEST_BYTES: usize = 4 << 20;
/// Warm interpreters end with the thread that started them, so no thread may end for being idle.
const THREAD_LIFE: Duration = Duration::from_secs(365 * 24 * 3600);
const HEADERS: [(&str, &str); 4] = [
    ("cache-control", "no-store"),
    ("content-security-policy", "frame-ancestors 'none'"),
    // With `no-referrer`, a browser would not tell us the origin of our own page's requests.
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
];

/// A page, and what answers it. Several requests may be under way at once.
pub trait Site: Send + Sync + 'static {
    /// Follows `served.js`.
    const SCRIPT: &str;

    fn page(&self) -> Result<String>;

    fn answer(&self, request: &[u8]) -> Result<Json>;

    /// Changes when a file that the page shows does. It waits for no other request, as the page asks often.
    fn stamp(&self) -> Json;
}

pub struct Server {
    listener: TcpListener,
    host: String,
    secret: String,
    /// Leads to the address, once. A browser is started with this, since other users can read its command line.
    ticket: String,
    is_ticket_used: AtomicBool,
}

impl Server {
    /// Port 0 is any free one.
    pub fn bind(port: u16) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .with_context(|| format!("cannot listen on port {port}"))?;
        listener.set_nonblocking(true)?;
        Ok(Self {
            host: listener.local_addr()?.to_string(),
            listener,
            secret: secret(2)?,
            ticket: secret(2)?,
            is_ticket_used: false.into(),
        })
    }

    pub fn address(&self) -> String {
        format!("http://{}/{}/", self.host, self.secret)
    }

    pub fn one_time_address(&self) -> String {
        format!("http://{}/{}/", self.host, self.ticket)
    }

    /// Ends only when interrupted.
    pub fn serve(self, site: impl Site) -> io::Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .thread_stack_size(STACK_BYTES)
            .thread_keep_alive(THREAD_LIFE)
            .build()?;
        let listener = self.listener.try_clone()?;
        let (server, site) = (Arc::new(self), Arc::new(site));
        let handle = move |method: Method, uri: Uri, headers: HeaderMap, body: Bytes| async move {
            let has = |secret| server.admit(&uri, &headers, secret);
            if has(&server.ticket).is_some() && !server.is_ticket_used.swap(true, Ordering::Relaxed) {
                return (HEADERS, Redirect::to(&server.address())).into_response();
            }
            let Some(name) = has(&server.secret).map(str::to_owned) else {
                let advice = "Open the address that labcheck printed when it last started.\n";
                return (StatusCode::FORBIDDEN, HEADERS, advice).into_response();
            };
            let response = tokio::task::spawn_blocking(move || respond(&*site, &method, &name, &body)).await;
            (HEADERS, response.unwrap_or_else(|panic| failure(&panic.into()))).into_response()
        };
        let router = Router::new().fallback(handle).layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES));
        runtime.block_on(async { axum::serve(tokio::net::TcpListener::from_std(listener)?, router).await })
    }

    /// The name after the secret, unless the request is refused.
    fn admit<'u>(&self, uri: &'u Uri, headers: &HeaderMap, secret: &str) -> Option<&'u str> {
        let header = |name: &str| headers.get(name).map(|value| value.to_str().unwrap_or("unreadable"));
        // Another host name may be one that a stranger has pointed at this machine.
        let is_for_us =
            header("host") == Some(&self.host) && uri.authority().is_none_or(|own| *own == *self.host);
        let is_from_us = header("origin")
            .is_none_or(|origin| origin.strip_prefix("http://") == Some(&self.host))
            && (matches!(header("sec-fetch-site"), None | Some("same-origin" | "none"))
                || header("sec-fetch-dest") == Some("document"));
        let (given, name) = uri.path().strip_prefix('/')?.split_once('/')?;
        // Digests, so that the time taken tells nothing of the secret.
        (is_for_us && is_from_us && Sha256::digest(given) == Sha256::digest(secret)).then_some(name)
    }
}

fn respond<S: Site>(site: &S, method: &Method, name: &str, body: &[u8]) -> Response {
    let content = match (method.as_str(), name) {
        ("GET" | "HEAD", "") => site.page().map(|page| ("text/html; charset=utf-8", page)),
        ("GET", "page.js") => {
            Ok(("text/javascript; charset=utf-8", [include_str!("served.js"), S::SCRIPT].concat()))
        }
        ("GET", "stamp") => Ok(("application/json", site.stamp().to_string())),
        ("POST", "ask") => site.answer(body).map(|answer| ("application/json", answer.to_string())),
        _ => return StatusCode::NOT_FOUND.into_response(),
    };
    match content {
        Ok((kind, content)) => ([("content-type", kind)], content).into_response(),
        Err(error) if name.is_empty() => (StatusCode::CONFLICT, format!("{error:#}\n")).into_response(),
        Err(error) => failure(&error),
    }
}

fn failure(error: &anyhow::Error) -> Response {
    ([("content-type", "application/json")], json!({ "error": sentence(error) }).to_string()).into_response()
}

pub fn sentence(error: &anyhow::Error) -> String {
    crate::text::sentence(&format!("{error:#}"))
}
