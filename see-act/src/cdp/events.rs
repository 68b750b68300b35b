//! The events that we follow.
//! Their shapes are small and lenient, as the protocol changes with each Chromium.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::de::IgnoredAny as Nothing;
use serde_json::Value;
use serde_json::value::RawValue;

use super::commands::shapes;

macro_rules! events {
    ($($method:literal $name:ident($shape:ty))*) => {
        pub enum Event {
            $($name($shape)),*
        }

        impl Event {
            pub fn parse(method: &str, params: &RawValue) -> Option<Self> {
                match method {
                    $($method => super::parse(params.get()).ok().map(Self::$name),)*
                    _ => None,
                }
            }
        }
    };
}

events! {
    "Target.attachedToTarget" Attached(Attached)
    "Target.detachedFromTarget" Detached(Attached)
    "Inspector.targetCrashed" Crashed(Nothing)

    "Runtime.executionContextCreated" ContextCreated(ContextCreated)
    "Runtime.executionContextDestroyed" ContextDestroyed(ContextDestroyed)
    "Runtime.executionContextsCleared" ContextsCleared(Nothing)
    "Runtime.consoleAPICalled" ConsoleCalled(ConsoleCall)
    "Runtime.exceptionThrown" ExceptionThrown(ExceptionThrown)
    "Runtime.exceptionRevoked" ExceptionRevoked(ExceptionDetails)
    "Log.entryAdded" Logged(Logged)

    "Page.frameRequestedNavigation" NavigationRequested(OfFrame)
    "Page.frameStartedNavigating" NavigationStarted(OfFrame)
    "Page.frameStartedLoading" LoadingStarted(OfFrame)
    "Page.frameStoppedLoading" LoadingStopped(OfFrame)
    "Page.frameDetached" FrameDetached(OfFrame)
    "Page.frameNavigated" Navigated(FrameNavigated)
    "Page.navigatedWithinDocument" NavigatedWithin(OfFrame)
    "Page.windowOpen" WindowOpened(Nothing)
    "Page.javascriptDialogOpening" DialogOpened(DialogOpened)
    "Page.javascriptDialogClosed" DialogClosed(Nothing)
    "Page.fileChooserOpened" ChooserOpened(ChooserOpened)
    "Input.dragIntercepted" DragBegan(DragBegan)

    "CSS.styleSheetAdded" SheetAdded(SheetAdded)

    "Network.requestWillBeSent" RequestSent(RequestSent)
    "Network.responseReceived" ResponseReceived(ResponseReceived)
    "Network.loadingFinished" RequestFinished(RequestEnded)
    "Network.loadingFailed" RequestFailed(RequestEnded)
    "Network.webSocketCreated" SocketCreated(SocketEvent)
    "Network.webSocketHandshakeResponseReceived" SocketAnswered(ResponseReceived)
    "Network.webSocketFrameSent" SocketUsed(Nothing)
    "Network.webSocketFrameError" SocketFailed(SocketEvent)
    "Network.webSocketClosed" SocketClosed(SocketEvent)
    "Fetch.requestPaused" RequestPaused(RequestPaused)

    "Browser.downloadWillBegin" DownloadBegan(DownloadEvent)
    "Browser.downloadProgress" DownloadProgressed(DownloadEvent)
}

shapes! {
    Attached { session_id: String, target_info: TargetInfo }
    TargetInfo { target_id: String, r#type: String, url: String, opener_id: Option<String>, browser_context_id: Option<String>, subtype: String }

    ContextCreated { context: Context }
    Context { id: i64, name: String, aux_data: OfFrame }
    ContextDestroyed { execution_context_id: i64 }
    ConsoleCall { r#type: String, args: Vec<RemoteObject>, stack_trace: StackTrace }
    ExceptionThrown { exception_details: ExceptionDetails }
    ExceptionDetails { exception_id: i64, text: String, url: String, line_number: i64, exception: Option<RemoteObject>, stack_trace: StackTrace }
    StackTrace { call_frames: Vec<CallFrame> }
    CallFrame { url: String, line_number: i64 }
    RemoteObject {
        r#type: String,
        subtype: String,
        value: Option<Value>,
        description: Option<String>,
        object_id: Option<String>,
        preview: Option<Preview>,
        deep_serialized_value: Option<Value>,
    }
    Preview { properties: Vec<PreviewProperty> }
    PreviewProperty { name: String, value: String }
    Logged { entry: LogEntry }
    LogEntry { source: String, level: String, text: String }

    OfFrame { frame_id: String, url: String, disposition: String, reason: String, navigation_type: String }
    FrameNavigated { frame: FrameInfo }
    FrameInfo { id: String, url: String, url_fragment: String, loader_id: String, security_origin: String, unreachable_url: Option<String> }
    DialogOpened { r#type: String, message: String, default_prompt: String }
    ChooserOpened { backend_node_id: i64, mode: String }
    DragBegan { data: Value }

    SheetAdded { header: SheetHeader }
    SheetHeader { style_sheet_id: String, #[serde(rename = "sourceURL")] source_url: String, start_line: f64 }

    RequestSent { request_id: String, loader_id: String, frame_id: String, r#type: String, request: HttpRequest, redirect_response: Option<HttpResponse> }
    HttpRequest { url: String, method: String, post_data: String, headers: BTreeMap<String, String> }
    ResponseReceived { request_id: String, response: HttpResponse }
    HttpResponse { status: u16, mime_type: String }
    RequestEnded { request_id: String, error_text: String, canceled: bool, blocked_reason: Option<String>, cors_error_status: Option<Value> }
    SocketEvent { request_id: String, url: String, error_message: String }
    RequestPaused { request_id: String, request: HttpRequest, frame_id: String, resource_type: String }

    DownloadEvent { guid: String, frame_id: String, suggested_filename: String, state: String, file_path: Option<PathBuf> }
}

impl DownloadEvent {
    pub fn is_running(&self) -> bool {
        self.state == "inProgress"
    }
}
