// Tells whether the page has done something in this step that no frame shows, such as storing, copying or printing.

let hasHadAnEffect = false;

addEventListener("crew-qa:step", () => (hasHadAnEffect = false));
answer("effect", () => hasHadAnEffect);

/** @type {[object | undefined, string][]} */
const EFFECTS = [
  [window, "print showOpenFilePicker showSaveFilePicker showDirectoryPicker"],
  [window.Storage?.prototype, "setItem removeItem clear"],
  [window.IDBObjectStore?.prototype, "put add delete clear"],
  [window.IDBCursor?.prototype, "update delete"],
  [window.IDBFactory?.prototype, "deleteDatabase"],
  [window.Cache?.prototype, "put add addAll delete"],
  [window.CacheStorage?.prototype, "delete"],
  [window.CSSStyleSheet?.prototype, "deleteRule"],
  [window.Clipboard?.prototype, "write writeText read readText"],
  [window.Document?.prototype, "execCommand exitFullscreen"],
  [window.Navigator?.prototype, "share vibrate"],
  [window.Worker?.prototype, "postMessage"],
  [window.ServiceWorker?.prototype, "postMessage"],
  [window.BroadcastChannel?.prototype, "postMessage"],
  [window.RTCDataChannel?.prototype, "send"],
  [window.HTMLMediaElement?.prototype, "play pause"],
  [window.AudioScheduledSourceNode?.prototype, "start stop"],
  [window.AudioBufferSourceNode?.prototype, "start"],
  [window.SpeechSynthesis?.prototype, "speak cancel"],
  [window.Notification, "requestPermission"],
  [window.Geolocation?.prototype, "getCurrentPosition watchPosition"],
  [window.MediaDevices?.prototype, "getUserMedia getDisplayMedia"],
  [window.CredentialsContainer?.prototype, "get create"],
  [window.HTMLInputElement?.prototype, "showPicker"],
  [window.Element?.prototype, "requestFullscreen requestPointerLock"],
];

for (const [owner, names] of EFFECTS) {
  for (const name of names.split(" ")) {
    wrap(owner, name, (call, args) => {
      hasHadAnEffect = true;
      return call(...args);
    });
  }
}

// A ripple adds styles and an animation too, but for nothing outside its button.

wrap(CSSStyleSheet.prototype, "insertRule", (call, args) => {
  const selector = String(args[0]).split("{")[0];
  const index = call(...args);
  hasHadAnEffect ||= hasHadInput && matchesAnything(selector);
  return index;
});

wrap(Element.prototype, "animate", (call, args, element) => {
  const animation = call(...args);
  hasHadAnEffect ||= !Element.prototype.closest.call(element, "button, a, [role=button]");
  return animation;
});

/** @param {string} selector */
function matchesAnything(selector) {
  try {
    return Document.prototype.querySelector.call(document, selector) !== null;
  } catch {
    return false; // It begins an at-rule.
  }
}
