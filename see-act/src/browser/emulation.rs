//! The device and the user that pages are told of.

use serde_json::json;

use super::scripts;
use crate::cdp::Outgoing;
use crate::cdp::commands::*;
use crate::request::{ColorScheme, Preferences, Viewport};

#[derive(Clone, Default)]
pub struct Emulation {
    pub viewport: Viewport,
    pub preferences: Preferences,
    /// The browser's own.
    pub user_agent: String,
    /// The script that sets the clock, if that was asked.
    pub clock: Option<String>,
}

impl Emulation {
    /// What an `open` does not mention stays as it was.
    pub fn update(&mut self, viewport: Option<Viewport>, asked: &Preferences) {
        self.viewport = viewport.unwrap_or(self.viewport);
        self.preferences = asked.clone().or(self.preferences.clone());
        // Headers belong to an origin, and the routes keep them.
        self.preferences.header.clear();
        if let Some(time) = &asked.time {
            self.clock = Some(scripts::clock(time));
        }
    }

    /// For a tab, and for each frame of it that runs in another process.
    pub fn clock_of_documents(&self, session: &str) -> Option<Outgoing> {
        let script = AddScript {
            source: self.clock.clone()?.into(),
            world_name: None,
            run_immediately: true,
        };
        Some(Outgoing::new(Some(session), &script))
    }

    pub fn clock_of_worker(&self, session: &str) -> Option<Outgoing> {
        let script = Evaluate {
            expression: self.clock.clone()?,
            ..Evaluate::default()
        };
        Some(Outgoing::new(Some(session), &script))
    }

    /// For a tab.
    pub fn screen(&self, session: &str) -> Vec<Outgoing> {
        let mobile = self.viewport.is_touch();
        // A phone's scrollbars fade, so no two frames would be alike.
        let mut commands = vec![
            Outgoing::new(Some(session), &SetScrollbarsHidden { hidden: mobile }),
            Self::metrics(session, self.viewport.size(), mobile),
        ];
        if mobile {
            commands.push(Self::touch(session, true));
        }
        commands
    }

    /// A desktop window with no scrollbar.
    pub fn bare_window(session: &str, width: u32, height: u32) -> [Outgoing; 2] {
        [
            Outgoing::new(Some(session), &SetScrollbarsHidden { hidden: true }),
            Self::metrics(session, (width, height), false),
        ]
    }

    fn metrics(session: &str, (width, height): (u32, u32), mobile: bool) -> Outgoing {
        Outgoing::new(
            Some(session),
            &SetDeviceMetrics {
                width,
                height,
                screen_width: width,
                screen_height: height,
                device_scale_factor: 1.0,
                mobile,
            },
        )
    }

    /// Turning touch off also loses the mouse's hover, so that is done only where it was on.
    pub fn touch(session: &str, enabled: bool) -> Outgoing {
        Outgoing::new(
            Some(session),
            &SetTouch {
                enabled,
                max_touch_points: 5,
            },
        )
    }

    /// For a tab, and for each frame of it that runs in another process.
    pub fn user(&self, session: &str) -> Vec<Outgoing> {
        let session = Some(session);
        let wanted = &self.preferences;
        let scheme = if matches!(wanted.color_scheme, Some(ColorScheme::Dark)) {
            "dark"
        } else {
            "light"
        };
        let motion = if wanted.reduced_motion {
            "reduce"
        } else {
            "no-preference"
        };
        let features = vec![
            NameValue::new("prefers-color-scheme", scheme),
            NameValue::new("prefers-reduced-motion", motion),
        ];
        let mut commands = vec![
            Outgoing::new(session, &SetMedia { features }),
            Outgoing::new(session, &self.user_agent()),
        ];
        if let Some(locale) = wanted.locale.clone() {
            commands.push(Outgoing::new(session, &SetLocale { locale }));
        }
        if let Some(timezone_id) = wanted.timezone.clone() {
            commands.push(Outgoing::new(session, &SetTimezone { timezone_id }));
        }
        if wanted.ignore_https_errors {
            commands.push(Outgoing::new(
                session,
                &IgnoreCertificateErrors { ignore: true },
            ));
        }
        commands
    }

    fn user_agent(&self) -> SetUserAgent {
        let accept_language = self.preferences.locale.clone();
        if !self.viewport.is_touch() {
            // An empty one means the browser's own, but a language cannot be set without one.
            let user_agent = if accept_language.is_some() {
                self.user_agent.clone()
            } else {
                String::new()
            };
            return SetUserAgent {
                user_agent,
                accept_language,
                user_agent_metadata: None,
            };
        }
        let version = self
            .user_agent
            .split("Chrome/")
            .nth(1)
            .and_then(|rest| rest.split(' ').next())
            .unwrap_or_default();
        SetUserAgent {
            user_agent: format!(
                "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{version} Mobile Safari/537.36"
            ),
            accept_language,
            user_agent_metadata: Some(
                json!({ "platform": "Android", "platformVersion": "10", "architecture": "", "model": "", "mobile": true }),
            ),
        }
    }
}
