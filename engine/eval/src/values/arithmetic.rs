//! Exact arithmetic on decimals. Only division, and a negative or fractional power, round to a float.

use bigdecimal::{BigDecimal, Pow, RoundingMode, Signed, Zero};
use jaunt_spec::Number;

use crate::{Error, Result};

/// Calculates, and counts the digits of long numbers as work before it makes them.
#[derive(Clone, Copy)]
pub struct Calculator<'a>(pub &'a dyn Fn(usize) -> Result<()>);

impl Calculator<'_> {
    pub fn add(self, a: &Number, b: &Number) -> Result<Number> {
        match aligned(a, b).and_then(|(a, b, decimals)| Some(Number::short(a.checked_add(b)?, decimals))) {
            Some(sum) => Ok(sum),
            None => self.exactly(a, b, |a, b| a + b, i64::max),
        }
    }

    pub fn subtract(self, a: &Number, b: &Number) -> Result<Number> {
        match aligned(a, b).and_then(|(a, b, decimals)| Some(Number::short(a.checked_sub(b)?, decimals))) {
            Some(difference) => Ok(difference),
            None => self.exactly(a, b, |a, b| a - b, i64::max),
        }
    }

    pub fn multiply(self, a: &Number, b: &Number) -> Result<Number> {
        let short = || {
            let (a, a_decimals) = a.as_short()?;
            let (b, b_decimals) = b.as_short()?;
            Some(Number::short(a.checked_mul(b)?, a_decimals.checked_add(b_decimals)?))
        };
        short().map_or_else(|| self.exactly(a, b, |a, b| a * b, i64::saturating_add), Ok)
    }

    /// The float nearest to the true quotient, so that `0.3 / 0.1` is 3.
    pub fn divide(self, a: &Number, b: &Number) -> Result<Number> {
        check_divisor(b)?;
        match aligned(a, b).filter(|(a, b, _)| a.unsigned_abs().max(b.unsigned_abs()) <= 1 << 53) {
            Some((a, b, _)) => float(a as f64 / b as f64),
            None => {
                let quotient = self.long(a)? / self.long(b)?;
                float(quotient.to_scientific_notation().parse().unwrap_or(f64::NAN))
            }
        }
    }

    /// The quotient rounded down, which is a whole number.
    pub fn floor_divide(self, a: &Number, b: &Number) -> Result<Number> {
        let multiple = self.subtract(a, &self.remainder(a, b)?)?;
        if let Some(quotient) = aligned(&multiple, b).and_then(|(multiple, b, _)| multiple.checked_div(b)) {
            return Ok(quotient.into());
        }
        let quotient = |multiple: BigDecimal, b: BigDecimal| {
            let decimals = multiple.fractional_digit_count().max(b.fractional_digit_count());
            let digits = |number: BigDecimal| number.with_scale(decimals).into_bigint_and_scale().0;
            BigDecimal::from(digits(multiple) / digits(b))
        };
        self.exactly(&multiple, b, quotient, |_, _| 0)
    }

    /// It has the divisor's sign, as in Jinja and Python.
    pub fn remainder(self, a: &Number, b: &Number) -> Result<Number> {
        check_divisor(b)?;
        let short = || {
            let (a, b, decimals) = aligned(a, b)?;
            Some(Number::short(a.checked_rem(b)?.checked_add(b)? % b, decimals))
        };
        let long = |a: BigDecimal, b: BigDecimal| match &a % &b {
            rest if !rest.is_zero() && rest.is_negative() != b.is_negative() => rest + b,
            rest => rest,
        };
        short().map_or_else(|| self.exactly(a, b, long, i64::max), Ok)
    }

    pub fn power(self, base: &Number, exponent: &Number) -> Result<Number> {
        if !exponent.is_whole() || *exponent < Number::from(0) {
            return float(base.to_f64().powf(exponent.to_f64()));
        }
        let times = exponent.to_i128().and_then(|times| usize::try_from(times).ok()).unwrap_or(usize::MAX);
        self.spend_on_digits(base.width().saturating_mul(times))?;
        let (digits, decimals) = self.long(base)?.into_bigint_and_scale();
        Ok(written_out(&BigDecimal::new(Pow::pow(digits, times), decimals * times as i64)))
    }

    pub fn abs(self, number: &Number) -> Result<Number> {
        let zero = Number::from(0);
        if *number < zero { self.subtract(&zero, number) } else { self.add(&zero, number) }
    }

    /// The whole part.
    pub fn truncate(self, number: &Number) -> Result<Number> {
        match number.to_i128() {
            Some(whole) => Ok(whole.into()),
            None => self.round(number, 0, RoundingMode::Down),
        }
    }

    /// Keeps at most `decimals` decimals. A negative count rounds to tens, hundreds and so on.
    pub fn round(self, number: &Number, decimals: i32, mode: RoundingMode) -> Result<Number> {
        let long = self.long(number)?;
        let decimals = i64::from(decimals).min(long.fractional_digit_count());
        self.spend_on_digits(decimals.unsigned_abs() as usize)?;
        Ok(written_out(&long.with_scale_round(decimals, mode)))
    }

    /// `decimals` says how many decimals the result has, given those of the operands.
    fn exactly(
        self,
        a: &Number,
        b: &Number,
        operation: impl FnOnce(BigDecimal, BigDecimal) -> BigDecimal,
        decimals: fn(i64, i64) -> i64,
    ) -> Result<Number> {
        let a = self.long(a)?;
        let b = self.long(b)?;
        let decimals = decimals(a.fractional_digit_count(), b.fractional_digit_count());
        Ok(written_out(&operation(a, b).with_scale(decimals)))
    }

    fn long(self, number: &Number) -> Result<BigDecimal> {
        self.spend_on_digits(number.width())?;
        number.to_string().parse().map_err(|error| Error::wrong(format!("cannot calculate with {number}: {error}")))
    }

    /// Converting between decimal and binary takes time in proportion to the square of the length.
    fn spend_on_digits(self, digits: usize) -> Result<()> {
        self.0(digits.saturating_add((digits / 32).saturating_pow(2)))
    }
}

/// The digits of two short numbers at the same number of decimals, and that number.
fn aligned(a: &Number, b: &Number) -> Option<(i64, i64, u8)> {
    let a = a.as_short()?;
    let b = b.as_short()?;
    let decimals = a.1.max(b.1);
    let scaled = |(digits, own): (i64, u8)| digits.checked_mul(10_i64.checked_pow((decimals - own).into())?);
    Some((scaled(a)?, scaled(b)?, decimals))
}

fn written_out(number: &BigDecimal) -> Number {
    let plain = number.with_scale(number.fractional_digit_count().max(0)).to_plain_string();
    Number::from_json(&plain).expect("a plain decimal is a JSON number")
}

fn check_divisor(divisor: &Number) -> Result<()> {
    if divisor.is_zero() { Err(Error::wrong("division by zero")) } else { Ok(()) }
}

fn float(result: f64) -> Result<Number> {
    // Adding zero turns a negative zero into zero.
    Number::from_f64(result + 0.0).ok_or_else(|| Error::wrong("the result does not fit in a float"))
}
