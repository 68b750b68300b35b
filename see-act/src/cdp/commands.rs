//! The commands that we send, with only the parameters and results that we use.

use std::borrow::Cow;
use std::path::PathBuf;

use serde::de::IgnoredAny as Nothing;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Command;
use super::events::{ExceptionDetails, RemoteObject};

macro_rules! commands {
    ($($method:literal $name:ident { $($field:ident: $kind:ty),* $(,)? } -> $reply:ty;)*) => {$(
        #[derive(Default, Serialize)]
        #[serde(rename_all = "camelCase")]
        pub struct $name {
            $(pub $field: $kind),*
        }

        impl Command for $name {
            const METHOD: &str = $method;
            type Reply = $reply;
        }
    )*};
}

/// Declares parts of messages, in the protocol's spelling.
/// What a browser leaves out takes its default.
macro_rules! shapes {
    ($($name:ident { $($(#[$note:meta])* $field:ident: $kind:ty),* $(,)? })*) => {$(
        #[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = "camelCase", default)]
        pub struct $name {
            $($(#[$note])* pub $field: $kind),*
        }
    )*};
}
pub(super) use shapes;

type Word = &'static str;

commands! {
    "Browser.getVersion" GetVersion {} -> Version;
    "Browser.grantPermissions" GrantPermissions { permissions: Vec<Word>, browser_context_id: Option<String> } -> Nothing;
    "Browser.setDownloadBehavior" SetDownloadBehavior {
        behavior: Word, browser_context_id: Option<String>, download_path: Option<PathBuf>, events_enabled: bool,
    } -> Nothing;

    "Target.createBrowserContext" CreateBrowserContext {} -> CreatedContext;
    "Target.disposeBrowserContext" DisposeBrowserContext { browser_context_id: String } -> Nothing;
    "Target.createTarget" CreateTarget { url: Word, browser_context_id: Option<String> } -> Nothing;
    "Target.closeTarget" CloseTarget { target_id: String } -> Nothing;
    "Target.setAutoAttach" SetAutoAttach { auto_attach: bool, wait_for_debugger_on_start: bool, flatten: bool } -> Nothing;
    "Target.detachFromTarget" DetachFromTarget { session_id: String } -> Nothing;

    "Page.enable" EnablePage {} -> Nothing;
    "Page.addScriptToEvaluateOnNewDocument" AddScript { source: Cow<'static, str>, world_name: Option<Word>, run_immediately: bool } -> Nothing;
    "Page.navigate" Navigate { url: String } -> Navigated;
    "Page.reload" Reload {} -> Nothing;
    "Page.stopLoading" StopLoading {} -> Nothing;
    "Page.bringToFront" BringToFront {} -> Nothing;
    "Page.getNavigationHistory" GetNavigationHistory {} -> History;
    "Page.resetNavigationHistory" ResetNavigationHistory {} -> Nothing;
    "Page.navigateToHistoryEntry" NavigateToHistoryEntry { entry_id: i64 } -> Nothing;
    "Page.handleJavaScriptDialog" HandleDialog { accept: bool, prompt_text: Option<String> } -> Nothing;
    "Page.setInterceptFileChooserDialog" InterceptFileChooser { enabled: bool } -> Nothing;
    "Page.getResourceContent" GetResourceContent { frame_id: String, url: String } -> ResourceContent;
    "Page.getLayoutMetrics" GetLayoutMetrics {} -> LayoutMetrics;
    "Page.captureScreenshot" CaptureScreenshot { optimize_for_speed: bool, clip: Option<Clip>, capture_beyond_viewport: bool } -> Screenshot;

    "Runtime.enable" EnableRuntime {} -> Nothing;
    "Runtime.runIfWaitingForDebugger" Resume {} -> Nothing;
    "Runtime.evaluate" Evaluate {
        expression: String, context_id: Option<i64>, await_promise: bool, return_by_value: bool, repl_mode: bool,
        user_gesture: bool, serialization_options: Option<Value>,
    } -> Evaluated;
    "Runtime.callFunctionOn" CallFunctionOn {
        function_declaration: Word, object_id: String, await_promise: bool, return_by_value: bool,
    } -> Evaluated;
    "Log.enable" EnableLog {} -> Nothing;

    "DOM.describeNode" DescribeNode { object_id: String } -> Described;
    "DOM.resolveNode" ResolveNode { backend_node_id: i64, execution_context_id: i64 } -> Resolved;
    "DOM.setFileInputFiles" SetFileInputFiles { files: Vec<PathBuf>, backend_node_id: i64 } -> Nothing;
    "DOM.getDocument" GetDocument { depth: i32 } -> Nothing;
    "DOM.requestNode" RequestNode { object_id: String } -> Requested;
    "DOM.disable" DisableDom {} -> Nothing;

    "CSS.enable" EnableCss {} -> Nothing;
    "CSS.disable" DisableCss {} -> Nothing;
    "CSS.getMediaQueries" GetMediaQueries {} -> MediaQueries;
    "CSS.getMatchedStylesForNode" GetMatchedStyles { node_id: i64 } -> MatchedStyles;
    "CSS.setStyleTexts" SetStyleTexts { edits: Vec<StyleEdit> } -> EditedStyles;
    "CSS.forcePseudoState" ForcePseudoState { node_id: i64, forced_pseudo_classes: Vec<Word> } -> Nothing;

    "Input.dispatchMouseEvent" MouseEvent {
        r#type: Word, x: f64, y: f64, button: Option<Word>, buttons: u8, click_count: u8, delta_x: Option<f64>, delta_y: Option<f64>,
        modifiers: u8,
    } -> Nothing;
    "Input.dispatchTouchEvent" TouchEvent { r#type: Word, touch_points: Vec<Point>, modifiers: u8 } -> Nothing;
    "Input.dispatchKeyEvent" KeyEvent {
        r#type: Word, modifiers: u8, key: String, code: String, windows_virtual_key_code: u32, text: Option<String>,
    } -> Nothing;
    "Input.insertText" InsertText { text: String } -> Nothing;
    "Input.setInterceptDrags" InterceptDrags { enabled: bool } -> Nothing;
    "Input.dispatchDragEvent" DragEvent { r#type: Word, x: f64, y: f64, data: Value } -> Nothing;

    "Emulation.setDeviceMetricsOverride" SetDeviceMetrics {
        width: u32, height: u32, screen_width: u32, screen_height: u32, device_scale_factor: f64, mobile: bool,
    } -> Nothing;
    "Emulation.setTouchEmulationEnabled" SetTouch { enabled: bool, max_touch_points: u8 } -> Nothing;
    "Emulation.setScrollbarsHidden" SetScrollbarsHidden { hidden: bool } -> Nothing;
    "Emulation.setFocusEmulationEnabled" SetFocusEmulation { enabled: bool } -> Nothing;
    "Emulation.setUserAgentOverride" SetUserAgent {
        user_agent: String, accept_language: Option<String>, user_agent_metadata: Option<Value>,
    } -> Nothing;
    "Emulation.setEmulatedMedia" SetMedia { features: Vec<NameValue> } -> Nothing;
    "Emulation.setLocaleOverride" SetLocale { locale: String } -> Nothing;
    "Emulation.setTimezoneOverride" SetTimezone { timezone_id: String } -> Nothing;
    "Security.setIgnoreCertificateErrors" IgnoreCertificateErrors { ignore: bool } -> Nothing;

    "Network.enable" EnableNetwork { max_total_buffer_size: u32, max_resource_buffer_size: u32, max_post_data_size: u32 } -> Nothing;
    "Network.setCacheDisabled" SetCacheDisabled { cache_disabled: bool } -> Nothing;
    "Fetch.enable" EnableFetch {} -> Nothing;
    "Fetch.disable" DisableFetch {} -> Nothing;
    "Fetch.continueRequest" ContinueRequest { request_id: String, headers: Option<Vec<NameValue>> } -> Nothing;
    "Fetch.failRequest" FailRequest { request_id: String, error_reason: Word } -> Nothing;
    "Fetch.fulfillRequest" FulfillRequest {
        request_id: String, response_code: u16, response_phrase: Word, response_headers: Vec<NameValue>, body: String,
    } -> Nothing;

    "Storage.getCookies" GetCookies { browser_context_id: Option<String> } -> Cookies;
    "Storage.setCookies" SetCookies { cookies: Vec<Cookie>, browser_context_id: Option<String> } -> Nothing;
    "Storage.clearCookies" ClearCookies { browser_context_id: Option<String> } -> Nothing;
    "Storage.clearDataForOrigin" ClearDataForOrigin { origin: String, storage_types: Word } -> Nothing;
}

shapes! {
    Version { user_agent: String }
    CreatedContext { browser_context_id: String }
    Navigated { error_text: Option<String>, is_download: bool }
    History { current_index: usize, entries: Vec<HistoryEntry> }
    HistoryEntry { id: i64, url: String }
    LayoutMetrics { css_visual_viewport: VisualViewport, css_content_size: Clip }
    VisualViewport { offset_x: f64, offset_y: f64, page_x: f64, page_y: f64, client_width: f64, client_height: f64, scale: f64 }
    Clip { x: f64, y: f64, width: f64, height: f64, scale: f64 }
    Screenshot { data: String }
    Evaluated { result: RemoteObject, exception_details: Option<ExceptionDetails> }
    Described { node: DescribedNode }
    DescribedNode { frame_id: Option<String> }
    Resolved { object: RemoteObject }
    Requested { node_id: i64 }
    ResourceContent { content: String }
    MediaQueries { medias: Vec<CssText> }
    CssText { text: String }
    MatchedStyles { inline_style: Option<CssStyle>, #[serde(rename = "matchedCSSRules")] matched_rules: Vec<RuleMatch>, pseudo_elements: Vec<PseudoMatches> }
    PseudoMatches { matches: Vec<RuleMatch> }
    RuleMatch { rule: CssRule, matching_selectors: Vec<usize> }
    CssRule { selector_list: SelectorList, style: CssStyle }
    SelectorList { selectors: Vec<CssText> }
    CssStyle { style_sheet_id: String, css_properties: Vec<CssProperty>, css_text: String, range: Option<SourceRange> }
    CssProperty { name: String, value: String, important: bool, text: String, disabled: bool, parsed_ok: Option<bool>, range: Option<SourceRange> }
    SourceRange { start_line: u32, start_column: u32, end_line: u32, end_column: u32 }
    StyleEdit { style_sheet_id: String, range: SourceRange, text: String }
    EditedStyles { styles: Vec<CssStyle> }
    NameValue { name: String, value: String }
    Cookies { cookies: Vec<Cookie> }
    Cookie {
        name: String,
        value: String,
        domain: String,
        path: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        expires: Option<f64>,
        http_only: bool,
        secure: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        same_site: Option<String>,
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

impl NameValue {
    pub fn new(name: &str, value: &str) -> Self {
        Self {
            name: name.to_owned(),
            value: value.to_owned(),
        }
    }
}
