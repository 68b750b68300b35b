use proptest::prelude::*;

use super::*;

fn commands(text: &str) -> Result<Vec<String>> {
    let placeholders = Placeholders {
        command: &["my tool".to_owned(), "-v".to_owned()],
        variable: &|name| match name {
            "PW" => Ok("a 'b' {cmd} {env:PW}".to_owned()),
            _ => Err(Code::BadInput.because(format!("{name} is not set"), "Set it.")),
        },
    };
    let journey = Journey::parse("j", text, &placeholders, &|_, path| {
        let text = match path {
            "outer" => "include inner\ndesktop: see-act click Never\nsee-act click Last",
            "inner" => "see-act click A",
            "loop" => "include loop",
            _ => "see-act clik",
        };
        Ok(IncludedFile {
            name: path.to_owned(),
            real_path: path.into(),
            text: text.to_owned(),
        })
    })?;
    Ok(journey
        .lines
        .iter()
        .map(|line| format!("{:?} {:?}", line.only_on, line.command))
        .collect())
}

#[test]
fn a_journey_as_people_save_it_reads_like_a_clean_one() {
    let clean = commands(
        "see-act click \"Add trip\" --expect Saved\nmobile: term-act run -- 'my tool' -v x\n",
    )
    .unwrap();
    for saved in [
        "see-act click 'Add trip' --expect Saved\r\n\r\n  # it's a comment \\\r\nMobile:term-act run -- {cmd} x",
        "$ See-Act CLICK\t\"Add trip\" \\  \r\n\t--expect Saved # so is this\n\u{a0}\n$ mobile: $ term-act run --json -- {cmd} x\n",
    ] {
        assert_eq!(commands(saved).unwrap(), clean, "{saved:?}");
    }
}

#[test]
fn a_variable_is_put_in_as_it_is_and_stays_within_its_word() {
    let parsed = commands("term-act run -- curl u:{env:PW}@h '{env: x}' {env:").unwrap();
    let words = r#""curl", "u:a 'b' {cmd} {env:PW}@h", "{env: x}", "{env:""#;
    assert!(parsed[0].contains(words), "{parsed:?}");
}

#[test]
fn quoted_text_may_run_over_lines() {
    assert!(commands("see-act type Notes \"one\ntwo\"").unwrap()[0].contains("one\\ntwo"));
}

#[test]
fn a_bad_line_is_named_with_its_number_and_its_fault() {
    for (line, fault) in [
        ("see-act clik Save", "clik"),
        ("see-act click \"Save\nsee-act click \"Add", "not closed"),
        ("see-act click “Add trip”", "curly"),
        ("see-act click Save --dir x", "--dir"),
        ("see-act open / --connect http://127.0.0.1:1", "--connect"),
        ("see-act click {env:OTHER}", "OTHER is not set"),
        ("rm -rf x", "not an instrument"),
        ("mobile:", "not an instrument"),
    ] {
        let error = commands(&format!("# first\n\n{line}\n")).unwrap_err().error;
        assert!(
            error.starts_with("j, line 3: ") && error.contains(fault),
            "{error}"
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_text_is_a_journey_or_bad_input(text in "(see-act |click |mobile:|\\$ |\\{cmd\\}|[\"'\\\\#“é: \r\n]){0,14}") {
        prop_assert!(commands(&text).map_or_else(|failure| failure.code == Code::BadInput, |lines| !lines.is_empty()));
    }
}

#[test]
fn no_break_spaces_part_words_and_stay_only_inside_the_quotes_of_a_typed_line() {
    let clean = commands("see-act type Price '10 €' --enter\nsee-act reload").unwrap();
    for pasted in [
        "see-act\u{a0}type\u{a0}Price\u{a0}'10\u{a0}€'\u{a0}--enter\nsee-act\u{202f}reload",
        "see-act type Price '10 €'\u{a0}--enter\u{a0}#\u{a0}it's dear\rsee-act reload\r",
    ] {
        assert_eq!(commands(pasted).unwrap(), clean, "{pasted:?}");
    }
    assert!(commands("see-act type Price \"10\u{a0}€\"").unwrap()[0].contains("10\\u{a0}€"));
}

#[test]
fn included_lines_take_their_place_and_the_prefix_of_their_include() {
    let written = commands("mobile: see-act click A\nmobile: see-act click Last").unwrap();
    assert_eq!(commands("mobile: Include outer").unwrap(), written);
}

#[test]
fn a_fault_in_an_included_file_is_named_through_each_include() {
    for (text, error) in [
        ("\ninclude bad", "j, line 2: bad, line 1: "),
        (
            "include loop",
            "j, line 1: loop, line 1: loop includes itself",
        ),
        ("include", "j, line 1: include takes one file"),
        (
            "see-act read Total --as unique",
            "j, line 1: \"unique\" cannot be",
        ),
    ] {
        let found = commands(text).unwrap_err().error;
        assert!(found.starts_with(error), "{found}");
    }
}
