//! `cardano_slot`, and the rest of mainnet's clock.

use jaunt_eval::{About, Call, Error, Filter, Result, Value, time};

pub const CARDANO_SLOT: Filter =
    Filter(About::new("cardano_slot", &[], "A time as a slot of Cardano's mainnet: `now() | cardano_slot`."), read);

/// When the chain started, in seconds since 1970.
const START: i128 = 1_506_203_091;
/// Slots were this long until `FIRST_SHORT_SLOT`, and are one second since.
const LONG_SLOT_SECONDS: i128 = 20;
const FIRST_SHORT_SLOT: i128 = 4_492_800;
/// A tip that is at most this many seconds old counts as fully synced.
const TOLERANCE: i128 = 600;

fn read(input: &Value, _: &Call) -> Result<Value> {
    let elapsed = i128::from(time::instant(input)?.as_secs()) - START;
    if elapsed < 0 {
        return Err(Error::wrong(format!("{} is before Cardano's mainnet started", input.brief())));
    }
    let long = (elapsed / LONG_SLOT_SECONDS).min(FIRST_SHORT_SLOT);
    let short = (elapsed - seconds_until(FIRST_SHORT_SLOT)).max(0);
    Ok(((long + short) as u64).into())
}

fn seconds_until(slot: i128) -> i128 {
    slot.min(FIRST_SHORT_SLOT) * LONG_SLOT_SECONDS + (slot - FIRST_SHORT_SLOT).max(0)
}

/// The percentage that `cardano-cli query tip` prints: two decimals, rounded half to even.
pub fn sync_progress(slot: u64, now: i64) -> f64 {
    let to_tip = seconds_until(slot.into()) + 1;
    let to_now = (i128::from(now) - START).max(0) + 1;
    let scaled = 10_000 * (to_tip + TOLERANCE).min(to_now);
    let hundredths = scaled / to_now;
    let twice_rest = scaled % to_now * 2;
    let rounds_up = twice_rest > to_now || twice_rest == to_now && hundredths % 2 == 1;
    (hundredths + i128::from(rounds_up)) as f64 / 100.0
}

#[test]
fn progress_rounds_half_to_even_and_stops_at_100() {
    let after = |seconds: i64| START as i64 + seconds - 1;
    // 601 of 20,000 seconds is 3.005%, and 621 of 60,000 is 1.035%.
    assert_eq!(sync_progress(0, after(20_000)), 3.0);
    assert_eq!(sync_progress(1, after(60_000)), 1.04);
    assert_eq!(sync_progress(0, after(601)), 100.0);
    assert_eq!(sync_progress(0, after(602)), 99.83);
    assert_eq!(sync_progress(u64::MAX, after(1)), 100.0);
}
