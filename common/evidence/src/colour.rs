//! How well one colour stands out against another.

/// As WCAG 2 defines it, of two sRGB colours: from 1 to 21.
pub fn contrast(one: [u8; 3], other: [u8; 3]) -> f64 {
    let a = luminance(one) + 0.05;
    let b = luminance(other) + 0.05;
    a.max(b) / a.min(b)
}

fn luminance(colour: [u8; 3]) -> f64 {
    let linear = |channel: u8| match f64::from(channel) / 255.0 {
        value @ ..=0.04045 => value / 12.92,
        value => ((value + 0.055) / 1.055).powf(2.4),
    };
    let [r, g, b] = colour.map(linear);
    0.2126 * r + 0.7152 * g + 0.0722 * b
}
