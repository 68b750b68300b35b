use std::fmt::{self, Display};
use std::str::FromStr;

use crew_evidence::argument::BadArgument;
use crew_evidence::text_argument;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const ROLES: &str = "alert alertdialog application article audio banner blockquote button canvas cell checkbox \
    columnheader combobox complementary contentinfo dialog document feed figure form generic grid gridcell group \
    heading iframe img link list listbox listitem log main menu menubar menuitem menuitemcheckbox menuitemradio \
    meter navigation note option paragraph progressbar radio radiogroup region row rowgroup rowheader search \
    searchbox separator slider spinbutton status switch tab table tablist tabpanel textbox timer toolbar tooltip \
    tree treegrid treeitem video";

/// How a request names something on the page.
#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Words(String),
    /// The name may be empty.
    Role {
        role: String,
        name: String,
    },
    Ref(u32),
    Css(String),
}

text_argument!(Target);

#[derive(Clone, Debug, Default, clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Near {
    /// Take the match nearest to these words, such as those of its row
    #[arg(id = "in", long = "in", value_name = "WORDS", value_parser = super::some_words)]
    #[serde(rename = "in")]
    pub words: Option<String>,
}

impl FromStr for Target {
    type Err = BadArgument;

    fn from_str(text: &str) -> Result<Self, BadArgument> {
        if let Some(number) = text
            .strip_prefix("@e")
            .and_then(|number| number.parse().ok())
        {
            return Ok(Self::Ref(number));
        }
        match text.split_once(':') {
            Some(("css", selector)) => super::some_words(selector).map(Self::Css),
            Some(("text", words)) => super::some_words(words).map(Self::Words),
            // `status: done`, with its space, is a page's words.
            Some((role, name))
                if !name.starts_with(' ') && ROLES.split(' ').any(|known| known == role) =>
            {
                Ok(Self::Role {
                    role: role.to_owned(),
                    name: name.to_owned(),
                })
            }
            _ => super::some_words(text).map(Self::Words),
        }
    }
}

impl Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Words(words) if words.parse().as_ref() == Ok(self) => f.write_str(words),
            Self::Words(words) => write!(f, "text:{words}"),
            Self::Role { role, name } => write!(f, "{role}:{name}"),
            Self::Ref(number) => write!(f, "@e{number}"),
            Self::Css(selector) => write!(f, "css:{selector}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_colon_makes_a_role_only_after_a_role() {
        assert_eq!(
            "checkbox:".parse(),
            Ok(Target::Role {
                role: "checkbox".into(),
                name: String::new()
            })
        );
        for words in ["Total:5", "status: done", "Note:", "@everyone", "12:30"] {
            assert_eq!(words.parse(), Ok(Target::Words(words.into())));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_target_prints_as_words_that_mean_it(text in "(css:|text:|button:|@e|7| |Save|:){0,4}") {
            if let Ok(target) = text.parse::<Target>() {
                prop_assert_eq!(target.to_string().parse(), Ok(target));
            }
        }
    }
}
