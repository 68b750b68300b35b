//! What the words on a control, or in a request, say that it does. Pure.

use std::sync::LazyLock;

use regex::Regex;

/// A pattern of whole words, which is matched against text in the form that `plain` gives it.
pub struct Words(LazyLock<Regex>);

macro_rules! words {
    ($($(#[$doc:meta])* $name:ident = $($part:literal)+;)+) => {$(
        $(#[$doc])*
        pub static $name: Words = Words(LazyLock::new(|| {
            Regex::new(concat!("(?:^| )(?:", $($part,)+ ")(?: |$)")).expect("the pattern is valid")
        }));
    )+};
}

impl Words {
    pub fn are_in(&self, text: &str) -> bool {
        self.0.is_match(&plain(text))
    }
}

/// Lower-case words with one space between them. `doLogout` and `log-out` are two words each.
/// A symbol such as `×` is a word, and other punctuation is dropped.
pub fn plain(text: &str) -> String {
    let mut spaced = String::new();
    let mut previous = ' ';
    for character in text.chars() {
        if character.is_alphanumeric() {
            if character.is_uppercase() && previous.is_lowercase() {
                spaced.push(' ');
            }
            spaced.extend(character.to_lowercase());
        } else if "×✕✖✗❌🗑+−‹›«»←→".contains(character) {
            spaced.extend([' ', character, ' ']);
        } else {
            spaced.push(' ');
        }
        previous = character;
    }
    spaced.split_whitespace().collect::<Vec<_>>().join(" ")
}

words! {
    /// Closing the account signs out for good.
    SIGNS_OUT = "(do )?(log|sign) ?(me )?(out|off)|end session|switch (user|account)|"
        "(delete|close|deactivate|remove) ?(my |your |this )?account|account (delete|close|deactivate)|"
        "abmelden|ausloggen|déconnexion|se déconnecter|cerrar sesión|sair|esci|uitloggen|logga ut|"
        "выйти|ログアウト|退出登录|登出|로그아웃";
    DELETES = "delete|del|remove|destroy|erase|purge|wipe|trash|🗑|discard|unsubscribe|revoke|shut ?down|"
        "clear (all|history|data)|empty|reset (all|data|database|everything)|"
        "cancel (my |the |this )?(order|subscription|booking|appointment|plan|reservation)|"
        "löschen|entfernen|supprimer|eliminar|borrar|excluir|elimina|verwijderen|удалить|削除|删除|삭제";
    PAYS_OR_SENDS = "pay|buy|purchase|charge|donate|transfer|withdraw|refund|(place|confirm|submit) order|order now|"
        "send|resend|invite|publish|deploy|"
        "bezahlen|kaufen|senden|payer|acheter|envoyer|pagar|comprar|enviar";
    /// In the path of a POST that only asks for something.
    READS = "search|query|filter|list|lookup|find|validate|preview|suggest|autocomplete|refresh";
    /// In the URL of a request whose answer no page waits for.
    MEASURES = "analytics|collect|telemetry|beacon|metrics|sentry|rum|vitals|pageview";

    SUBMITS = "save|add|create|submit|next|continue|search|apply|send|post|update|go|ok|done|confirm|pay|"
        "book|order|sign (in|up)|log ?in|register|calculate|convert|filter|invite|subscribe|finish|"
        "generate|start|join|rename|review|reserve|\\+";
    SAVES = "save|add|create|post|update|comment|rename|submit|done|\\+";
    UPDATES = "save|update";
    /// Pressing it twice should do no more than pressing it once.
    COMMITS = "pay|order|submit|confirm|book|reserve|send|create|save|finish|checkout|post|invite|purchase";
    CHANGES_DATA = "add|buy|create|save|duplicate";
    GOES_ON = "next|continue|proceed|review|finish|confirm|submit";
    GOES_BACK = "^back$|^(go|‹|←) back$|previous|prev";
    CLOSES = "^(close|cancel|dismiss|×|✕|✖|x|no thanks|not now|got it)$|^close (dialog|modal|window|panel)$";
    HIDES = "close|hide|collapse|fold|minimi[sz]e|dismiss|×|✕";
    SEARCHES = "search|filter|find|query|q";
    PAGES = "next|load more|show more|older|›|»|page \\d+";
    UNDOES = "undo";

    /// It may have nothing to do as the page stands.
    MAY_HAVE_NOTHING_TO_DO = "clear|reset|undo|redo|refresh|reload|today|now|first|last|top|home|selected|"
        "all$|none|stop|pause|fit|center|centre|default|defaults|sort|random|shuffle|collapse|expand|"
        "retry|sync|skip|up|down|left|right|paste|cut|cancel|min|max";
    /// It may need something to be typed or chosen first.
    NEEDS_INPUT = "^add$|save|submit|send|post|search|find|go|apply|filter|create|update|calculate|"
        "convert|generate|run|check|ok|done|confirm|continue|^\\+$|^add \\w+$|execute";
    TURNS_BACK = "previous|prev|back|‹|«|←";
    TURNS_ON = "next|forward|›|»|→";
    DECREASES = "minus|decrease|decrement|fewer|less|−|zoom out";
    INCREASES = "plus|increase|increment|more|\\+|zoom in";
    CLEARS = "^(clear|reset)( all)?( filters?| search| form| fields)?$";
    /// Wherever it is offered, it has something to do.
    ALWAYS_ACTS = "delete|remove|edit|view|details|add to";

    NAMES_AN_ACTION = "duplicate|copy|edit|rename|share|export|download|import|archive|view|open|print|new|add|"
        "create|delete|remove|pin|details|profile|settings|preferences|help|support|billing|about|invite";
    /// What it does to an item is kept, in an app that keeps its items.
    MARKS_AN_ITEM = "like|favou?rite|star|bookmark|complete|done|archive|mark|move|pin";

    SAYS_SAVED = "saved|updated";
    ACKNOWLEDGES = "thanks?|thank you|received|sent|we will|we ll|preview|results?|welcome|submitted";
    COMPLAINS = "required|must|please|enter|give|choose|select|provide|fill|cannot|can t|invalid|not valid|"
        "missing|needs?|too (long|short)|at (least|most)|already|empty|blank|error|wrong|failed";
    /// A change to such a field may wait for a confirmation.
    IS_SENSITIVE = "e ?mail|password|user ?name|phone|token|key|secret";
    TAKES_MARKUP = "html|markup|svg|embed|template|source code";
    AGREES = "agree|accept|terms|consent|confirm|acknowledge|understand";
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_words_count_however_they_are_joined() {
        for text in [
            "Sign out",
            "/doLogout",
            "/log/out",
            "Sign me out",
            "/api/delete-account",
        ] {
            assert!(SIGNS_OUT.are_in(text), "{text}");
        }
        for text in [
            "/catalog/outlet",
            "Design office",
            "/blog/offers",
            "Account",
        ] {
            assert!(!SIGNS_OUT.are_in(text), "{text}");
        }
        assert!(DELETES.are_in("?do=deleteItem") && DELETES.are_in("🗑️"));
        assert!(!DELETES.are_in("/deleted-items") && !PAYS_OR_SENDS.are_in("payload sender"));
        assert!(CLOSES.are_in("×") && CLOSES.are_in("Cancel") && !CLOSES.are_in("Cancel order"));
    }
}
