//! Sliders and dates that a page draws itself. They are set with keys, as their users can.

use std::time::Instant;

use crew_evidence::Code;
use crew_evidence::key::Key;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::keyboard;
use super::locate::Aimed;
use crate::page::PageResult;
use crate::step::settle::settle;

/// After so many presses in a row that bring a slider no nearer, those keys are given up.
const MOST_MISSES: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DateUnit {
    Year,
    Month,
    Day,
    Hour,
    Minute,
    Second,
    /// AM or PM.
    Meridiem,
}

/// Moves a slider as near to a number as its steps allow. Returns its value, if that is another.
pub fn slide(slider: &Aimed, text: &str) -> PageResult<Option<String>> {
    let page = &slider.page;
    let value = |takes_focus: bool| slider.run::<Option<f64>>(page, "sliderValue", takes_focus);
    let (Ok(wanted), Some(mut now)) = (text.trim().parse::<f64>(), value(true)?) else {
        let error = format!("the slider cannot be set to \"{text}\"");
        let hint = "Give a number, or move it with `press Left` and `press Right`.";
        return Err(Code::Refused.because(error, hint).into());
    };
    for (more, less) in [(Key::Right, Key::Left), (Key::Up, Key::Down)] {
        let mut misses = 0;
        while now != wanted && misses < MOST_MISSES && Instant::now() < page.deadline {
            let before = now;
            let (towards, back) = if wanted > now {
                (more, less)
            } else {
                (less, more)
            };
            keyboard::press(page, towards.into())?;
            now = value(false)?.unwrap_or(before);
            let is_nearer = |now: f64| (wanted - now).abs() < (wanted - before).abs();
            if !is_nearer(now) {
                // It may only be slow, as when it moves once its server has answered.
                settle(page)?;
                now = value(false)?.unwrap_or(before);
            }
            let has_overshot = (wanted - now) * (wanted - before) < 0.0;
            if is_nearer(now) {
                misses = 0;
            } else if has_overshot {
                keyboard::press(page, back.into())?;
                return Ok(value(false)?.map(|nearest| nearest.to_string()));
            } else {
                misses += 1;
            }
        }
    }
    Ok((now != wanted).then(|| now.to_string()))
}

/// Types each part of a date or a time. Returns what the parts hold, if that is anything else.
pub fn enter_date(field: &Aimed, units: &[DateUnit], text: &str) -> PageResult<Option<String>> {
    let Some(parts) = parts_of(text, units) else {
        let error = format!("\"{text}\" does not fit the field's parts");
        let hint =
            "Write it as YYYY-MM-DD, HH:MM or YYYY-MM-DDTHH:MM, or in the field's own order.";
        return Err(Code::Refused.because(error, hint).into());
    };
    let page = &field.page;
    let context = field.tree.context(field.node);
    for (index, part) in parts.iter().enumerate() {
        page.run_in::<IgnoredAny>(context, "focusDatePart", (index,))?;
        keyboard::type_text(page, part)?;
    }
    page.run::<IgnoredAny>("nextFrame", ())?;
    let held: Vec<String> = page.run_in(context, "datePartTexts", ())?;
    let differs = |(held, typed): (&String, &String)| match typed.parse::<u32>() {
        Ok(number) => held.parse() != Ok(number),
        Err(_) => false,
    };
    Ok(held.iter().zip(&parts).any(differs).then(|| held.join(" ")))
}

/// The keys for each part. Text that begins with a year is read as ISO 8601, and any other in
/// the field's own order.
fn parts_of(text: &str, units: &[DateUnit]) -> Option<Vec<String>> {
    use DateUnit::*;
    let text = text.to_uppercase().replace('T', " ");
    let pieces: Vec<&str> = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|piece| !piece.is_empty())
        .collect();
    let mut given = if pieces.first()?.len() == 4 && units.contains(&Year) {
        vec![Year, Month, Day, Hour, Minute, Second]
    } else {
        units.to_vec()
    };
    given.retain(|unit| units.contains(unit) && *unit != Meridiem);
    let (words, numbers): (Vec<&str>, Vec<&str>) = pieces
        .iter()
        .partition(|piece| matches!(**piece, "AM" | "PM"));
    if numbers.len() != given.len() {
        return None;
    }
    let number = |unit| {
        numbers[given.iter().position(|each| *each == unit)?]
            .parse::<u32>()
            .ok()
    };
    let mut parts = Vec::new();
    for unit in units {
        parts.push(match unit {
            Year => format!("{:04}", number(Year)?),
            Hour if units.contains(&Meridiem) => format!("{:02}", (number(Hour)? + 11) % 12 + 1),
            Meridiem if words == ["PM"] || number(Hour)? > 12 => "P".to_owned(),
            Meridiem if words.is_empty() && number(Hour)? == 12 => "P".to_owned(),
            Meridiem => "A".to_owned(),
            Month | Day | Hour | Minute | Second => format!("{:02}", number(*unit)?),
        });
    }
    Some(parts)
}

#[cfg(test)]
mod tests {
    use super::DateUnit::*;
    use super::*;

    #[test]
    fn a_date_is_dealt_out_to_the_parts_in_their_own_order() {
        let parts = |text, units: &[DateUnit]| parts_of(text, units).map(|parts| parts.join(" "));
        let american = [Month, Day, Year, Hour, Minute, Meridiem];
        assert_eq!(parts("2031-04-09", &american[..3]).unwrap(), "04 09 2031");
        assert_eq!(
            parts("9.4.2031", &[Day, Month, Year]).unwrap(),
            "09 04 2031"
        );
        assert_eq!(
            parts("2031-04-09T00:05", &american).unwrap(),
            "04 09 2031 12 05 A"
        );
        assert_eq!(parts("17:30", &american[3..]).unwrap(), "05 30 P");
        assert_eq!(parts("12:30", &american[3..]).unwrap(), "12 30 P");
        assert_eq!(parts("5:30 pm", &american[3..]).unwrap(), "05 30 P");
        assert_eq!(parts("2031-04", &american[..3]), None);
        assert_eq!(parts("next week soon", &american[..3]), None);
    }
}
