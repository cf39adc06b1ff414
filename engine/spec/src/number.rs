//! A decimal number of any length, which remembers how it was written.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use smol_str::SmolStr;

/// Numbers are equal, ordered and hashed by value, so `1` equals `1.0`. They are displayed as JSON.
#[derive(Debug, Clone)]
pub struct Number(Repr);

#[derive(Debug, Clone)]
enum Repr {
    /// `123.00` is 12300 with two decimals. Nearly every number has this form, which needs no allocation.
    Short { digits: i64, decimals: u8 },
    /// The JSON spelling of any other number: a long one, one with an exponent, or a negative zero.
    Spelt(Arc<SmolStr>),
}

/// A float tells apart all numbers of this many digits.
const FLOAT_DIGITS: u32 = 15;

/// An `i64` holds any number of this many digits.
const SHORT_DIGITS: usize = 18;

impl Number {
    /// Reads a number as JSON spells it.
    pub fn from_json(text: &str) -> Option<Self> {
        let parts = Parts::of(text)?;
        let has_leading_zero = parts.whole.len() > 1 && parts.whole.starts_with('0');
        if text.starts_with('+') || parts.whole.is_empty() || has_leading_zero || parts.fraction == Some("") {
            return None;
        }
        Some(parts.short().unwrap_or_else(|| Self(Repr::Spelt(Arc::new(text.into())))))
    }

    /// Also reads what people write and JSON does not allow: `+1`, `007`, `.5` and `5.`.
    pub fn from_text(text: &str) -> Option<Self> {
        Self::from_json(text).or_else(|| {
            let parts = Parts::of(text)?;
            let sign = if parts.is_negative { "-" } else { "" };
            let whole = Some(parts.whole.trim_start_matches('0')).filter(|whole| !whole.is_empty()).unwrap_or("0");
            let fraction = match parts.fraction {
                None => String::new(),
                Some("") => ".0".into(),
                Some(digits) => format!(".{digits}"),
            };
            let exponent = text.find(['e', 'E']).map_or("", |at| &text[at..]);
            Self::from_json(&format!("{sign}{whole}{fraction}{exponent}"))
        })
    }

    /// The shortest decimal that reads back as `float`, with a point and without an exponent.
    pub fn from_f64(float: f64) -> Option<Self> {
        let point = if float.fract() == 0.0 { ".0" } else { "" };
        Self::from_json(&format!("{float}{point}"))
    }

    /// The nearest float, which is infinite for a number past the largest.
    pub fn to_f64(&self) -> f64 {
        match self.0 {
            // Both operands are exact as floats, so the one division rounds correctly.
            Repr::Short { digits, decimals: decimals @ ..=18 } if digits.unsigned_abs() <= 1 << 53 => {
                digits as f64 / 10_i64.pow(decimals.into()) as f64
            }
            _ => self.to_string().parse().unwrap_or_default(),
        }
    }

    /// Whether the nearest float reads back as the same value.
    pub fn fits_f64(&self) -> bool {
        matches!(self.0, Repr::Short { digits, .. } if digits.unsigned_abs() < 10_u64.pow(FLOAT_DIGITS))
            || Self::from_f64(self.to_f64()).is_some_and(|nearest| nearest == *self)
    }

    /// The number, if it has no fraction and fits.
    pub fn to_i128(&self) -> Option<i128> {
        if let Repr::Short { digits, decimals } = self.0
            && let Some(unit) = 10_i64.checked_pow(decimals.into())
        {
            return (digits % unit == 0).then(|| (digits / unit).into());
        }
        let Scientific { sign, digits, exponent } = self.scientific();
        if sign == 0 {
            return Some(0);
        }
        let power = 10_i128.checked_pow(exponent.try_into().ok()?)?;
        digits.parse::<i128>().ok()?.checked_mul(power)?.checked_mul(sign.into())
    }

    /// The number as serde_json holds it: a 64-bit integer, or else the nearest finite float.
    pub fn to_serde_json(&self) -> serde_json::Number {
        let integer = self.to_i128().filter(|_| self.is_spelt_as_integer()).and_then(serde_json::Number::from_i128);
        let float = || serde_json::Number::from_f64(self.to_f64().clamp(f64::MIN, f64::MAX));
        integer.or_else(float).unwrap_or_else(|| 0.into())
    }

    /// The digits and the number of decimals of a short number, for arithmetic that allocates nothing.
    pub fn as_short(&self) -> Option<(i64, u8)> {
        if let Repr::Short { digits, decimals } = self.0 { Some((digits, decimals)) } else { None }
    }

    pub fn short(digits: i64, decimals: u8) -> Self {
        Self(Repr::Short { digits, decimals })
    }

    pub fn is_zero(&self) -> bool {
        *self == Self::from(0)
    }

    /// Whether it has no fraction, however it is written.
    pub fn is_whole(&self) -> bool {
        matches!(self.0, Repr::Short { decimals: 0, .. }) || self.scientific().exponent >= 0
    }

    /// Whether it is written with neither a point nor an exponent.
    pub fn is_spelt_as_integer(&self) -> bool {
        match &self.0 {
            Repr::Short { decimals, .. } => *decimals == 0,
            Repr::Spelt(text) => !text.contains(['.', 'e', 'E']),
        }
    }

    /// At least as many characters as the number takes when it is written without an exponent.
    pub fn width(&self) -> usize {
        let text = self.to_string();
        let exponent = Parts::of(&text).and_then(|parts| parts.exponent).unwrap_or(0);
        text.len().saturating_add(exponent.unsigned_abs().try_into().unwrap_or(usize::MAX))
    }

    fn scientific(&self) -> Scientific {
        let text = self.to_string();
        let parts = Parts::of(&text).unwrap_or_default();
        let fraction = parts.fraction.unwrap_or_default();
        let all = [parts.whole, fraction].concat();
        let digits = all.trim_matches('0').to_owned();
        if digits.is_empty() {
            return Scientific { sign: 0, digits, exponent: 0 };
        }
        let trailing_zeros = all.len() - all.trim_end_matches('0').len();
        let exponent = i128::from(parts.exponent.unwrap_or(0)) - fraction.len() as i128 + trailing_zeros as i128;
        Scientific { sign: if parts.is_negative { -1 } else { 1 }, digits, exponent }
    }
}

/// A number's text, taken apart.
#[derive(Default)]
struct Parts<'t> {
    is_negative: bool,
    whole: &'t str,
    fraction: Option<&'t str>,
    exponent: Option<i64>,
}

impl<'t> Parts<'t> {
    fn of(text: &'t str) -> Option<Self> {
        let split_digits = |text: &'t str| text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
        let (whole, rest) = split_digits(text.strip_prefix(['-', '+']).unwrap_or(text));
        let (fraction, rest) = match rest.strip_prefix('.').map(split_digits) {
            Some((fraction, rest)) => (Some(fraction), rest),
            None => (None, rest),
        };
        let exponent = if rest.is_empty() { None } else { Some(rest.strip_prefix(['e', 'E'])?.parse().ok()?) };
        let has_digits = !whole.is_empty() || fraction.is_some_and(|fraction| !fraction.is_empty());
        has_digits.then_some(Self { is_negative: text.starts_with('-'), whole, fraction, exponent })
    }

    fn short(&self) -> Option<Number> {
        let fraction = self.fraction.unwrap_or_default();
        if self.exponent.is_some() || fraction.len() > SHORT_DIGITS {
            return None;
        }
        let mut digits: i64 = 0;
        for digit in self.whole.bytes().chain(fraction.bytes()) {
            digits = digits.checked_mul(10)?.checked_add((digit - b'0').into())?;
        }
        let is_negative_zero = self.is_negative && digits == 0;
        let digits = if self.is_negative { -digits } else { digits };
        (!is_negative_zero).then(|| Number::short(digits, fraction.len() as u8))
    }
}

/// `sign × digits × 10^exponent`, with no zero at either end of the digits. Equal numbers have the same one.
#[derive(Hash)]
struct Scientific {
    sign: i8,
    digits: String,
    exponent: i128,
}

impl Ord for Number {
    /// It takes time in proportion to the spellings, however large the exponents are.
    fn cmp(&self, other: &Self) -> Ordering {
        let scaled = |digits: i64, by: u8| i128::from(digits).checked_mul(10_i128.checked_pow(by.into())?);
        if let (Some((a, a_decimals)), Some((b, b_decimals))) = (self.as_short(), other.as_short())
            && let (Some(a), Some(b)) = (scaled(a, b_decimals), scaled(b, a_decimals))
        {
            return a.cmp(&b);
        }
        let a = self.scientific();
        let b = other.scientific();
        let first_place = |number: &Scientific| number.exponent + number.digits.len() as i128;
        let size = first_place(&a).cmp(&first_place(&b)).then_with(|| a.digits.cmp(&b.digits));
        a.sign.cmp(&b.sign).then(if a.sign < 0 { size.reverse() } else { size })
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Number {}

impl Hash for Number {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self.to_i128() {
            Some(whole) => whole.hash(state),
            None if self.fits_f64() => self.to_f64().to_bits().hash(state),
            None => self.scientific().hash(state),
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Repr::Spelt(text) => f.write_str(text),
            Repr::Short { digits, decimals: 0 } => write!(f, "{digits}"),
            Repr::Short { digits, decimals } => {
                let decimals = usize::from(*decimals);
                let padded = format!("{:0width$}", digits.unsigned_abs(), width = decimals + 1);
                let (whole, fraction) = padded.split_at(padded.len() - decimals);
                write!(f, "{}{whole}.{fraction}", if *digits < 0 { "-" } else { "" })
            }
        }
    }
}

macro_rules! number_from {
    ($($type:ty),*) => {$(
        impl From<$type> for Number {
            fn from(whole: $type) -> Self {
                match i64::try_from(whole as i128) {
                    Ok(digits) => Self::short(digits, 0),
                    Err(_) => Self(Repr::Spelt(Arc::new(whole.to_string().into()))),
                }
            }
        }
    )*};
}

number_from!(u8, u16, u32, u64, usize, i32, i64, i128);
