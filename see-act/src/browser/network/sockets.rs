//! A WebSocket's handshake counts as a request. Chromium tells of it in events of its own.

use std::time::Instant;

use super::{Network, Sender};
use crate::cdp::events::{HttpRequest, HttpResponse, RequestEnded, RequestSent, SocketEvent};

impl Network {
    pub fn socket_created(&mut self, socket: SocketEvent, sender: &Sender, now: Instant) {
        let sent = RequestSent {
            request_id: socket.request_id,
            r#type: "WebSocket".to_owned(),
            request: HttpRequest {
                url: socket.url,
                method: "GET".to_owned(),
                ..HttpRequest::default()
            },
            ..RequestSent::default()
        };
        self.sent(sent, sender, now);
    }

    /// A refusal's status is given only in the words of the error.
    pub fn socket_failed(&mut self, socket: SocketEvent, now: Instant) {
        let message = socket.error_message;
        let status = if message.contains("HTTP Authentication failed") {
            Some(401)
        } else {
            let code = message.split_once("Unexpected response code: ");
            code.and_then(|(_, code)| code.trim().parse().ok())
        };
        if let Some(status @ 400..) = status {
            let response = HttpResponse {
                status,
                ..HttpResponse::default()
            };
            return self.responded(&socket.request_id, &response, now);
        }
        let error = message.find("net::").map_or(&*message, |at| &message[at..]);
        let ended = RequestEnded {
            request_id: socket.request_id,
            canceled: message.contains("closed before the connection is established"),
            error_text: if error.is_empty() {
                "the connection failed"
            } else {
                error
            }
            .to_owned(),
            ..RequestEnded::default()
        };
        self.ended(&ended, now);
    }

    pub fn socket_closed(&mut self, socket: &SocketEvent, now: Instant) {
        self.complete(&socket.request_id, now);
    }
}
