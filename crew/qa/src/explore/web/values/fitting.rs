//! A value that fits one field: its type, its name, its pattern and its limits.

use chrono::{Datelike, Days, NaiveDate};
use regex::Regex;
use see_act::{Control, Field};

use super::{CODE_MARKS, MADE_UP_SITE, TAG, Values, Variation};
use crate::explore::suspect::FILLER;
use crate::explore::web::forms::is_a_search;
use crate::explore::web::words::plain;

const PASSWORD: &str = "Vexed-lump-7194!";

impl Values {
    /// None for a field that is best left as it is.
    pub(super) fn text(
        &mut self,
        control: &Control,
        field: &Field,
        variation: &Variation,
    ) -> Option<String> {
        if matches!(&*field.input_type, "range" | "color") || control.role == "slider" {
            return None;
        }
        let example = example_in(&field.placeholder);
        let is_alternative = self.is_alternative;
        let Some(special) = self.special(control, field) else {
            let marker = self.marker();
            let text = match variation {
                Variation::Markup => format!("{TAG}{marker}</typed> {CODE_MARKS}"),
                Variation::Long(length) => long(&marker, *length),
                _ if is_alternative && example.is_some() => example.clone()?,
                _ if is_alternative && field.input_type != "textarea" => format!("{marker} Smith"),
                _ if field.input_type == "textarea" => {
                    format!("{marker} is a note of a few plain words.")
                }
                _ => marker,
            };
            return Some(fitted(text, field, example));
        };
        // Only a number that differs shows whether it is saved.
        if let Ok(number @ 1..) = control.value.parse::<i32>()
            && field.input_type == "number"
        {
            let step = if number % 10 == 0 { number } else { 1 };
            return Some(number_within(field, number.saturating_add(step).into()));
        }
        if !control.value.is_empty() && !is_alternative {
            return None;
        }
        let text = example
            .clone()
            .filter(|_| is_alternative)
            .unwrap_or(special);
        Some(fitted(text, field, example))
    }

    /// The value for a field that takes no free text.
    fn special(&mut self, control: &Control, field: &Field) -> Option<String> {
        let words = plain(&format!(
            "{} {} {}",
            control.name, control.hint, field.input_type
        ));
        let is = |names: &str| {
            names
                .split('|')
                .any(|name| format!(" {words} ").contains(&format!(" {name} ")))
        };
        let year = self.today.year();
        let value = match &*field.input_type {
            "password" => PASSWORD.to_owned(),
            "number" if is("year") => number_within(field, year.into()),
            "number" if is("age") => number_within(field, 34.0),
            // Amounts that are joined as text, and not added, give NaN only if they have fractions.
            "number" if takes_halves(field) => number_within(field, 12.5),
            "number" => number_within(field, 12.0),
            "time" => field.min.clone().unwrap_or("10:30".to_owned()),
            "month" => format!("{}-03", year + 1),
            "week" => format!("{}-W10", year + 1),
            "date" | "datetime-local" => control.value.clone(),
            _ if is_a_search(control) || field.input_type == "textarea" => return None,
            _ if is("email|e mail") => format!("{}@example.com", self.marker().to_lowercase()),
            _ if is("url|website|link") => {
                format!("{MADE_UP_SITE}/{}", self.marker().to_lowercase())
            }
            _ if is("tel|phone|mobile|telephone") => "2025550143".to_owned(),
            _ if is("card number|cc number") => "4242424242424242".to_owned(),
            _ if is("cvc|cvv|csc") => "123".to_owned(),
            _ if is("expiry|expiration|cc exp") => format!("12/{}", (year + 3) % 100),
            _ if is("zip|postal|postcode") => "94103".to_owned(),
            _ if is("isbn") => "9780306406157".to_owned(),
            _ if is("username|user name|slug|handle") => self.marker().to_lowercase(),
            _ if is("date|dob") => self.date(control, field, 1, false),
            _ if is("year") => year.to_string(),
            _ if is("amount|price|quantity|qty|cost|age|numeric|decimal|budget") => "12".to_owned(),
            _ => return None,
        };
        Some(value)
    }

    /// Each later date of a form is a week after the one before. All are Wednesdays.
    pub(super) fn date(&self, control: &Control, field: &Field, nth: u64, is_past: bool) -> String {
        let limit = |given: &Option<String>| given.as_ref()?.get(..10)?.parse::<NaiveDate>().ok();
        let to_wednesday = (9 - u64::from(self.today.weekday().num_days_from_monday())) % 7;
        let mut date = self.today + Days::new(to_wednesday + 7 * nth);
        let name = plain(&format!("{} {}", control.name, control.hint));
        if ["birth", "born", "dob", "bday"]
            .iter()
            .any(|word| name.contains(word))
        {
            date = date - Days::new(7 * 52 * 34);
        } else if is_past {
            date = date - Days::new(28);
        }
        date = limit(&field.max).map_or(date, |last| date.min(last));
        date = limit(&field.min).map_or(date, |first| date.max(first));
        if field.input_type == "datetime-local" {
            format!("{date}T10:30")
        } else {
            date.to_string()
        }
    }
}

fn takes_halves(field: &Field) -> bool {
    let step = field.step.as_deref().unwrap_or_default();
    let divides_a_half = |step: f64| step > 0.0 && (0.5 / step).fract() == 0.0;
    step.eq_ignore_ascii_case("any") || step.parse().is_ok_and(divides_a_half)
}

fn number_within(field: &Field, mut number: f64) -> String {
    let limit = |given: &Option<String>| given.as_ref()?.parse::<f64>().ok();
    number = limit(&field.max).map_or(number, |most| number.min(most));
    number = limit(&field.min).map_or(number, |least| number.max(least));
    number.to_string()
}

/// Half of it is one word, as a pasted link would be.
fn long(marker: &str, length: usize) -> String {
    let word = FILLER.repeat(length / 2 / FILLER.len());
    let mut text = format!("{marker} {word}{}", " and more words".repeat(length / 20));
    text.truncate(length);
    text.trim_end().to_owned()
}

/// What a placeholder such as "e.g. AB-123" gives as an example.
fn example_in(placeholder: &str) -> Option<String> {
    let lower = placeholder.to_ascii_lowercase();
    let lead_in = ["e.g.,", "e.g.", "eg.", "example:"]
        .iter()
        .find(|words| lower.starts_with(*words));
    let example = placeholder[lead_in.map_or(0, |words| words.len())..].trim();
    let is_one = lead_in.is_some() || example.contains(|c: char| c.is_ascii_digit() || c == '@');
    is_one.then(|| example.to_owned())
}

/// The text within the field's limits, or other text that has the field's pattern.
fn fitted(mut text: String, field: &Field, example: Option<String>) -> String {
    while text.len() < field.min_length.unwrap_or(0).min(1000) {
        text += if text.ends_with(|c: char| c.is_ascii_digit()) {
            "7"
        } else {
            " and more"
        };
    }
    let text: String = text
        .chars()
        .take(field.max_length.unwrap_or(usize::MAX))
        .collect();
    let text = text.trim_end().to_owned();
    let pattern = field
        .pattern
        .as_ref()
        .and_then(|pattern| Regex::new(&format!("^(?:{pattern})$")).ok());
    let Some(pattern) = pattern else { return text };
    let digits = (1..=16).map(|length| "1234567890123456"[..length].to_owned());
    let shapes = [
        "202-555-0143",
        "AB123",
        "AB-123",
        "AB-1234",
        "ABC-123",
        "ABC",
        "SW1A 1AA",
    ];
    let mut others = [text.clone(), text.to_lowercase(), text.to_uppercase()]
        .into_iter()
        .chain(example)
        .chain(digits)
        .chain(shapes.map(str::to_owned));
    others.find(|other| pattern.is_match(other)).unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value(name: &str, field: Field) -> String {
        let control = Control {
            name: name.to_owned(),
            ..Control::default()
        };
        let mut values = Values::new(0, "2031-04-07".parse().unwrap());
        if field.input_type == "date" {
            return values.date(&control, &field, 1, false);
        }
        values.text(&control, &field, &Variation::Valid).unwrap()
    }

    #[test]
    fn a_value_keeps_to_the_fields_type_name_pattern_and_limits() {
        let of_type = |input_type: &str| Field {
            input_type: input_type.to_owned(),
            ..Field::default()
        };
        let given = |text: &str| Some(text.to_owned());
        assert_eq!(value("Work email", of_type("text")), "qavelal@example.com");
        assert_eq!(
            value(
                "Guests",
                Field {
                    max: given("6"),
                    ..of_type("number")
                }
            ),
            "6"
        );
        assert_eq!(
            value(
                "PIN",
                Field {
                    pattern: given(r"\d{4}"),
                    ..of_type("text")
                }
            ),
            "1234"
        );
        assert_eq!(
            value(
                "Code",
                Field {
                    max_length: Some(3),
                    ..of_type("text")
                }
            ),
            "Qav"
        );
        assert!(
            value(
                "Why",
                Field {
                    min_length: Some(40),
                    ..of_type("text")
                }
            )
            .len()
                >= 40
        );
        for (step, amount) in [
            ("0.01", "12.5"),
            ("any", "12.5"),
            ("0.2", "12"),
            ("1", "12"),
        ] {
            let field = Field {
                step: given(step),
                ..of_type("number")
            };
            assert_eq!(value("Amount", field), amount);
        }
        assert_eq!(value("Arrival", of_type("date")), "2031-04-16");
        assert_eq!(
            value(
                "Spent on",
                Field {
                    max: given("2031-04-07"),
                    ..of_type("date")
                }
            ),
            "2031-04-07"
        );
        assert!(value("Date of birth", of_type("date")).starts_with("1997"));
    }
}
