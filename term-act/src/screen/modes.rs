//! The modes that the emulator does not keep.

/// Each sequence, and what it sets.
const SWITCHES: [(&str, Mode, bool); 8] = [
    ("\x1b[?2026h", Mode::Updating, true),
    ("\x1b[?2026l", Mode::Updating, false),
    ("\x1b[>4;1m", Mode::OtherKeys, true),
    ("\x1b[>4;2m", Mode::OtherKeys, true),
    ("\x1b[>4;0m", Mode::OtherKeys, false),
    ("\x1b[>4;m", Mode::OtherKeys, false),
    ("\x1b[>4m", Mode::OtherKeys, false),
    ("\x1b[>m", Mode::OtherKeys, false),
];
const LONGEST_SWITCH: usize = 8;

#[derive(Clone, Copy)]
enum Mode {
    Updating,
    OtherKeys,
}

#[derive(Default)]
pub struct ExtraModes {
    /// A synchronized update has begun, and a terminal would not show it yet.
    pub is_updating: bool,
    /// xterm's `modifyOtherKeys`.
    pub modifies_other_keys: bool,
    /// The start of what may become one of the sequences.
    held: String,
}

impl ExtraModes {
    pub fn feed(&mut self, text: &str) {
        if self.held.is_empty() && !text.contains('\x1b') {
            return;
        }
        let text = std::mem::take(&mut self.held) + text;
        for (start, _) in text.match_indices('\x1b') {
            let rest = &text[start..];
            match SWITCHES
                .iter()
                .find(|(switch, ..)| rest.starts_with(switch))
            {
                Some((_, Mode::Updating, is_on)) => self.is_updating = *is_on,
                Some((_, Mode::OtherKeys, is_on)) => self.modifies_other_keys = *is_on,
                None if rest.len() < LONGEST_SWITCH => self.held = rest.to_owned(),
                None => {}
            }
        }
        if !SWITCHES
            .iter()
            .any(|(switch, ..)| switch.starts_with(&self.held))
        {
            self.held.clear();
        }
    }
}
