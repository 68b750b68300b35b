//! A person's sign-in to an agent, and which way it must travel between their file
//! and a turn's copy. Pure.
//!
//! A refresh spends the old token, and an agent whose refresh is refused blanks its file.
//! So only tokens that are whole
//! and newer than any that were lent ever go back.

use crew_evidence::record::sha256;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// How one agent keeps its sign-in.
pub struct SignInFormat {
    pub file: &'static str,
    /// The keys of that file that a refresh rewrites.
    pub keys: &'static [&'static str],
    /// JSON pointers.
    pub access_token: &'static str,
    pub refresh_token: &'static str,
    /// When it will want a refresh, in seconds since 1970.
    pub expiry: fn(&Value) -> Option<u64>,
    /// Whether a refresh spends the refresh token.
    pub rotates: bool,
    /// With any of these variables, the agent does not use its sign-in.
    pub unused_with: &'static [&'static str],
}

/// The tokens, by their hashes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tokens {
    access: String,
    refresh: String,
    pub expiry: Option<u64>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum SignIn {
    /// As after signing out.
    Absent,
    /// As after a refresh that was refused.
    Blank,
    Whole(Tokens),
}

#[derive(Debug, PartialEq)]
pub enum Transfer {
    ToThePerson,
    ToTheTurn,
}

/// All the tokens that the person and one turn have held in common.
#[derive(Default, Serialize, Deserialize)]
pub struct History {
    /// Oldest first.
    shared: Vec<Tokens>,
    newest_is_the_turns: bool,
}

impl SignInFormat {
    pub fn read(&self, file: &Value) -> SignIn {
        let token = |pointer| {
            file.pointer(pointer)
                .and_then(Value::as_str)
                .filter(|token| !token.trim().is_empty())
        };
        match (token(self.access_token), token(self.refresh_token)) {
            (Some(access), Some(refresh)) => SignIn::Whole(Tokens {
                access: sha256(access.as_bytes()),
                refresh: sha256(refresh.as_bytes()),
                expiry: (self.expiry)(file),
            }),
            _ if file.pointer(self.refresh_token).is_some() => SignIn::Blank,
            _ => SignIn::Absent,
        }
    }

    /// Gives one file the sign-in of another, and leaves the rest of it alone.
    pub fn copy_tokens(&self, from: &Value, onto: &mut Value) {
        let Some(onto) = onto.as_object_mut() else {
            return;
        };
        for key in self.keys {
            if let Some(value) = from.get(key) {
                onto.insert((*key).to_owned(), value.clone());
            }
        }
    }
}

impl History {
    pub fn newest(&self) -> Option<&Tokens> {
        self.shared.last()
    }

    pub fn note(&mut self, tokens: Tokens, transfer: &Transfer) {
        if self.newest() != Some(&tokens) {
            self.shared.push(tokens);
        }
        self.newest_is_the_turns = *transfer == Transfer::ToThePerson;
    }

    /// What must be copied now, if anything.
    pub fn next(&self, persons: &SignIn, turns: &SignIn) -> Option<(Tokens, Transfer)> {
        let turns_own = match turns {
            SignIn::Whole(tokens) if self.is_newer(tokens) => Some(tokens),
            SignIn::Whole(tokens) if self.newest_is_the_turns && self.newest() == Some(tokens) => {
                Some(tokens)
            }
            _ => None,
        };
        match (persons, turns_own) {
            (SignIn::Whole(theirs), _) if self.is_another_sign_in(theirs) => {
                Some((theirs.clone(), Transfer::ToTheTurn))
            }
            (SignIn::Whole(theirs), Some(ours)) if supersedes(ours, theirs) => {
                Some((ours.clone(), Transfer::ToThePerson))
            }
            (SignIn::Blank, Some(ours)) => Some((ours.clone(), Transfer::ToThePerson)),
            _ => None,
        }
    }

    /// Whether these could have come from refreshing the newest.
    fn is_newer(&self, tokens: &Tokens) -> bool {
        let Some(newest) = self.newest() else {
            return false;
        };
        if tokens.refresh == newest.refresh {
            return tokens.access != newest.access && tokens.expiry >= newest.expiry;
        }
        self.is_another_sign_in(tokens)
    }

    fn is_another_sign_in(&self, tokens: &Tokens) -> bool {
        self.shared
            .iter()
            .all(|shared| shared.refresh != tokens.refresh)
    }
}

/// The person's refresh token is one that was shared, so a different one of
/// the turn's came after it.
fn supersedes(ours: &Tokens, theirs: &Tokens) -> bool {
    ours.refresh != theirs.refresh || (ours.access != theirs.access && ours.expiry > theirs.expiry)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn tokens(number: u64) -> Tokens {
        Tokens {
            access: format!("a{number}"),
            refresh: format!("r{number}"),
            expiry: Some(number),
        }
    }

    fn after_lending(number: u64) -> History {
        let mut history = History::default();
        history.note(tokens(number), &Transfer::ToTheTurn);
        history
    }

    #[test]
    fn a_person_who_signed_out_or_in_again_stays_so() {
        let refreshed = SignIn::Whole(tokens(1));
        assert_eq!(after_lending(0).next(&SignIn::Absent, &refreshed), None);
        assert_eq!(
            after_lending(0).next(&SignIn::Whole(tokens(7)), &refreshed),
            Some((tokens(7), Transfer::ToTheTurn))
        );
    }

    #[test]
    fn a_new_access_token_alone_goes_back_if_it_lasts_longer() {
        let renewed = |expiry| Tokens {
            access: "new".to_owned(),
            expiry: Some(expiry),
            ..tokens(5)
        };
        let next = |expiry| {
            after_lending(5).next(&SignIn::Whole(tokens(5)), &SignIn::Whole(renewed(expiry)))
        };
        assert_eq!(next(9), Some((renewed(9), Transfer::ToThePerson)));
        assert_eq!(next(1), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        /// Each event is one of three turns that refreshes, blanks its file, or writes
        /// back what it first read.
        #[test]
        fn whatever_the_turns_do_the_person_has_the_one_live_token(events in prop::collection::vec((0..3usize, 0..3), 0..30)) {
            let mut live = 0;
            let mut persons = SignIn::Whole(tokens(live));
            let mut turns = [(); 3].map(|()| (after_lending(live), persons.clone()));
            for (turn, event) in events {
                let copy = &mut turns[turn].1;
                *copy = match event {
                    0 if *copy == SignIn::Whole(tokens(live)) => {
                        live += 1;
                        SignIn::Whole(tokens(live))
                    }
                    1 => SignIn::Whole(tokens(0)),
                    _ => SignIn::Blank,
                };
                for _ in 0..2 {
                    for (history, copy) in &mut turns {
                        if let Some((moved, transfer)) = history.next(&persons, copy) {
                            let receiver = if transfer == Transfer::ToThePerson { &mut persons } else { copy };
                            *receiver = SignIn::Whole(moved.clone());
                            history.note(moved, &transfer);
                        }
                    }
                }
                prop_assert_eq!(&persons, &SignIn::Whole(tokens(live)));
            }
        }
    }
}
