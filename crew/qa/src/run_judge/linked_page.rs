//! What came of opening a page that a link led to. If that fails, the run goes on.

use crew_evidence::{Code, Failure};
use crew_session::{TakenStep, origin_of};
use see_act::{BrowserReply, RequestEntry, RequestKind};

use super::{RunJudge, browser_reply};
use crate::checks;

impl RunJudge {
    pub(super) fn read_linked_page(&mut self, page: &str, taken: &TakenStep) {
        self.open_page = None;
        let no_reply = BrowserReply::default();
        let reply = browser_reply(taken).unwrap_or(&no_reply);
        let failed_load = reply
            .requests
            .iter()
            .find(|request| request.kind == RequestKind::Document);
        let failure = taken.reply.failure();
        let url = match (failure, failed_load) {
            (Some(_), Some(request)) => Some(request.url.as_str()),
            _ => reply.url.as_deref(),
        };
        if url
            .and_then(origin_of)
            .is_some_and(|origin| Some(&*origin) != self.origin())
        {
            return self.leave_unexamined(page, "which leads to another site");
        }
        match failure {
            None if !reply.downloads.is_empty() => self.leave_unexamined(page, "which is a file"),
            None => {
                let is_redirected = !url.is_some_and(|url| url.ends_with(page));
                if reply.signs.is_sign_in_form && is_redirected {
                    self.leave_unexamined(page, "which leads to a sign-in form");
                }
                // A server that answers every path with the app's shell hides a dead link so.
                let is_its_own_path = !is_redirected && !page.contains(['?', '#']);
                if is_its_own_path
                    && self.first_outline.is_some()
                    && self.first_outline == reply.outline_without_refs()
                {
                    self.leave_unexamined(
                        page,
                        "which shows the same as the first page, and may not exist",
                    );
                }
                self.keep(taken);
                self.note_open_page(taken);
            }
            Some(failure) => self.read_failure(page, taken, failure, failed_load),
        }
    }

    fn read_failure(
        &mut self,
        page: &str,
        taken: &TakenStep,
        failure: &Failure,
        failed_load: Option<&RequestEntry>,
    ) {
        let step = taken.last_number();
        if !failed_load.is_some_and(RequestEntry::was_refused) {
            self.last_page = Some(page.to_owned());
        }
        match (failure.code, failed_load) {
            (Code::HttpStatus | Code::Unreachable, Some(request)) => {
                // The link is what must be mended, wherever it was redirected.
                let request = RequestEntry {
                    url: format!("{}{page}", self.origin().unwrap_or_default()),
                    ..request.clone()
                };
                if checks::is_allowed(&request, &self.allowed) {
                    return self.leave_unexamined(page, "which is allowed to fail");
                }
                let found = checks::failed_request(&request, step, self.origin());
                if !found.finding.is_defect() {
                    self.leave_unexamined(page, "which needs a sign-in or a permission");
                }
                self.result.findings.push(found);
                if request.was_refused() {
                    self.crawl.stop("as the server had stopped answering");
                }
            }
            (Code::Unreachable, None) => {
                let found = checks::hang(page, "the server sends no page", step, None);
                self.result.findings.push(found);
            }
            (Code::Timeout, _) => {
                let found = checks::hang(page, &failure.error, step, self.origin());
                self.result.findings.push(found);
            }
            (Code::DialogOpen, _) => self.leave_unexamined(page, "as a dialog stayed open"),
            _ => self.result.ending = self.not_possible(taken, failure),
        }
    }

    fn leave_unexamined(&mut self, page: &str, why: &str) {
        self.result.unexamined.push(format!("{page}, {why}"));
    }
}
