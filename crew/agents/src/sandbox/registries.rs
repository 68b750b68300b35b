//! Takes the sign-ins out of package managers' settings, and leaves the registries' addresses.

use crew_evidence::Secrets;
use crew_evidence::secrets::{credential_in, without_credentials};

const VARIABLE_PREFIXES: [&str; 8] = [
    "NPM_CONFIG_",
    "YARN_",
    "PNPM_",
    "BUN_CONFIG_",
    "PIP_",
    "UV_",
    "CARGO_REGISTRIES_",
    "GOPROXY",
];
/// In Maven's settings.
const XML_SIGN_INS: [&str; 3] = ["password", "passphrase", "httpHeaders"];

pub fn is_a_registry_variable(name: &str) -> bool {
    VARIABLE_PREFIXES
        .iter()
        .any(|prefix| name.to_uppercase().starts_with(prefix))
}

/// What is taken out is learned as a secret, since set-up gets it and could print it.
pub fn without_sign_ins(settings: &str, secrets: &Secrets) -> String {
    secrets.learn_from(settings);
    let mut kept = String::new();
    for line in without_credentials(settings).split_inclusive('\n') {
        match sign_in_on(line) {
            Some(value) => secrets.infer(value),
            None => kept.push_str(line),
        }
    }
    XML_SIGN_INS
        .iter()
        .fold(kept, |xml, name| without_element(&xml, name, secrets))
}

/// The value of a line such as `//host/:_authToken=abc`, `token = "abc"` or Yarn's
/// `"_auth" "abc"`, even in a comment.
fn sign_in_on(line: &str) -> Option<&str> {
    let line = line.trim_start_matches(['#', ';', ' ', '\t']);
    let (key, value) = line.split_once(['=', ' ', '\t'])?;
    let name = key.trim_matches(['"', '\'']).rsplit([':', '.']).next()?;
    let value =
        value.trim_matches(|letter: char| letter.is_whitespace() || "=\"'".contains(letter));
    let is_a_reference = value.starts_with("${");
    (credential_in(name).is_some() && !is_a_reference).then_some(value)
}

fn without_element(xml: &str, name: &str, secrets: &Secrets) -> String {
    let opening = format!("<{name}>");
    let mut pieces = xml.split(&opening);
    let mut kept = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (value, rest) = piece
            .split_once(&format!("</{name}>"))
            .unwrap_or(("", piece));
        if value.starts_with("${") {
            kept.extend([&opening, piece]);
        } else {
            secrets.infer(value);
            kept.push_str(rest);
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sign_ins_go_and_addresses_stay() {
        let settings = [
            (
                "@shop:registry=https://npm.test/\n//npm.test/:_authToken=quince-1\n",
                "@shop:registry=https://npm.test/\n",
            ),
            (
                "_auth = quince-2\n# //old/:_password=\"quince-3\"\nalways-auth=true\n",
                "always-auth=true\n",
            ),
            (
                "//npm.test/:_authToken=${NPM_TOKEN}\n",
                "//npm.test/:_authToken=${NPM_TOKEN}\n",
            ),
            ("\"//npm.test/:_authToken\" \"quince-4\"\n", ""),
            (
                "index-url = https://ada:quince-5@pypi.test/simple\n",
                "index-url = https://pypi.test/simple\n",
            ),
            (
                "[registries.shop]\ntoken = \"quince-6\"\n",
                "[registries.shop]\n",
            ),
            (
                "<server><id>a</id><password>quince-7</password></server>",
                "<server><id>a</id></server>",
            ),
        ];
        let secrets = Secrets::default();
        for (theirs, lent) in settings {
            assert_eq!(without_sign_ins(theirs, &secrets), lent);
            assert!(!secrets.mask(theirs).contains("quince"), "{theirs}");
        }
    }
}
