//! Tabs, frames and workers as they come and go. Each waits until it has been set up.

use std::time::Instant;

use super::BrowserState;
use crate::browser::Emulation;
use crate::browser::scripts::{ISOLATED_SCRIPT, ISOLATED_WORLD, MAIN_WORLD_SCRIPT};
use crate::cdp::Outgoing;
use crate::cdp::commands::*;
use crate::cdp::events::Attached;

impl BrowserState {
    pub(super) fn attached(
        &mut self,
        parent: Option<&str>,
        Attached {
            session_id: session,
            target_info: target,
        }: Attached,
    ) -> Vec<Outgoing> {
        let to = Some(session.as_str());
        let is_tab = target.r#type == "page" && target.subtype.is_empty() && parent.is_none();
        let is_ours = match &self.context {
            Some(_) => target.browser_context_id == self.context,
            None => {
                self.tabs
                    .iter()
                    .any(|tab| Some(&tab.target) == target.opener_id.as_ref())
                    || (self.expects_tab && matches!(target.url.as_str(), "" | "about:blank"))
            }
        };
        let tab = if is_tab && is_ours {
            Some(self.add_tab(&session, &target.target_id, target.opener_id.as_deref()))
        } else if target.r#type == "shared_worker" && is_ours {
            // It belongs to no page, and so is announced with no parent.
            self.tabs.current().map(|tab| tab.number)
        } else {
            self.tab_of(parent).map(|tab| tab.number)
        };
        if target.r#type == "service_worker" && tab.is_some() {
            self.service_workers.insert(session.clone());
        }
        let Some(tab) = tab else {
            if target.r#type == "shared_worker" {
                // Only the worker's own session is told when its script has come.
                self.network.forget(&target.target_id);
                // A worker that is left at once never starts.
                return vec![Outgoing::new(to, &Resume {})];
            }
            return vec![
                Outgoing::new(to, &Resume {}),
                Outgoing::new(
                    parent,
                    &DetachFromTarget {
                        session_id: session.clone(),
                    },
                ),
            ];
        };
        self.sessions.insert(session.clone(), tab);
        self.frames.insert(target.target_id.clone());
        let mut commands = vec![
            Outgoing::new(to, &EnableRuntime {}),
            Outgoing::new(
                to,
                &EnableNetwork {
                    max_post_data_size: 2048,
                    ..Default::default()
                },
            ),
        ];
        if is_tab || target.r#type == "iframe" {
            commands.extend([
                Outgoing::new(to, &EnablePage {}),
                Outgoing::new(to, &EnableLog {}),
                Outgoing::new(
                    to,
                    &AddScript {
                        source: ISOLATED_SCRIPT.into(),
                        world_name: Some(ISOLATED_WORLD),
                        run_immediately: true,
                    },
                ),
                Outgoing::new(
                    to,
                    &AddScript {
                        source: MAIN_WORLD_SCRIPT.into(),
                        world_name: None,
                        run_immediately: true,
                    },
                ),
                Outgoing::new(to, &InterceptFileChooser { enabled: true }),
                Outgoing::new(to, &SetFocusEmulation { enabled: true }),
                Outgoing::new(
                    to,
                    &SetAutoAttach {
                        auto_attach: true,
                        wait_for_debugger_on_start: true,
                        flatten: true,
                    },
                ),
            ]);
            commands.extend(self.emulation.user(&session));
            commands.extend(self.emulation.clock_of_documents(&session));
        } else {
            commands.extend(self.emulation.clock_of_worker(&session));
        }
        if is_tab {
            commands.extend(self.emulation.screen(&session));
        } else if self.emulation.viewport.is_touch() {
            commands.push(Emulation::touch(&session, true));
        }
        commands.extend(self.routes.commands(&session));
        commands.push(Outgoing::new(to, &Resume {}));
        commands
    }

    fn add_tab(&mut self, session: &str, target: &str, opener: Option<&str>) -> u32 {
        let was_asked_for = std::mem::take(&mut self.expects_tab);
        let tab = self.tabs.add(
            target.to_owned(),
            session.to_owned(),
            opener,
            self.emulation.viewport,
        );
        self.announced_window = None;
        // A popup begins blank, and only then asks for its page.
        self.announced_navigation = (!was_asked_for).then(Instant::now);
        tab.number
    }

    pub(super) fn detached(&mut self, session: &str) {
        self.tabs.remove(session);
        self.sessions.remove(session);
        self.service_workers.remove(session);
        self.sessions
            .retain(|_, tab| self.tabs.numbered(*tab).is_some());
        self.js_contexts
            .retain(|_, js_context| self.sessions.contains_key(&js_context.session));
        self.network.forget_session(session);
    }
}
