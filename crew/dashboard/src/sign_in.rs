//! Keeps out whoever has not seen the link that `crew dashboard` printed.
//! A role can reach the port, but not that.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;

use axum::extract::{Query, Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Redirect, Response};
use base64::prelude::*;
use crew_evidence::record::sha256;

use crate::Shared;
use crate::pages::SignedOut;

/// The token is new at each start, and is in no file, variable or command line.
pub struct SignIn {
    token: String,
    /// Cookies go by host, so two dashboards need two names.
    cookie: String,
}

impl SignIn {
    pub fn new(port: u16) -> io::Result<Self> {
        let mut bytes = [0; 24];
        getrandom::fill(&mut bytes)?;
        Ok(Self {
            token: BASE64_URL_SAFE_NO_PAD.encode(bytes),
            cookie: format!("crew-{port}"),
        })
    }

    pub fn path(&self) -> String {
        format!("/?token={}", self.token)
    }

    /// By their hashes, so that the time taken says nothing of the token.
    fn is_the_token(&self, given: &str) -> bool {
        sha256(given.as_bytes()) == sha256(self.token.as_bytes())
    }

    fn is_signed_in(&self, headers: &HeaderMap) -> bool {
        let lines = headers
            .get_all(header::COOKIE)
            .iter()
            .filter_map(|line| line.to_str().ok());
        let mut cookies = lines
            .flat_map(|line| line.split(';'))
            .filter_map(|cookie| cookie.trim().split_once('='));
        cookies.any(|(name, value)| name == self.cookie && self.is_the_token(value))
    }
}

pub async fn require(State(shared): State<Arc<Shared>>, request: Request, next: Next) -> Response {
    let sign_in = &shared.sign_in;
    let query = Query::<HashMap<String, String>>::try_from_uri(request.uri()).unwrap_or_default();
    if query
        .get("token")
        .is_some_and(|token| sign_in.is_the_token(token))
    {
        let cookie = format!(
            "{}={}; Path=/; HttpOnly; SameSite=Lax",
            sign_in.cookie, sign_in.token
        );
        return ([(header::SET_COOKIE, cookie)], Redirect::to("/")).into_response();
    }
    if sign_in.is_signed_in(request.headers()) || request.uri().path() == "/style.css" {
        return next.run(request).await;
    }
    (StatusCode::FORBIDDEN, Html(SignedOut.to_string())).into_response()
}
