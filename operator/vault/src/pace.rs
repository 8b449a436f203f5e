//! Whether a goal will be met at the rate so far, with the arithmetic shown.

use std::fmt::{self, Display};

use jiff::civil::Date;
use jiff::{SignedDuration, Span};
use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;

use crate::change::OneLine;

/// Beyond this size and precision a value is no measurement, and within them nothing below can overflow.
const MAX_VALUE: i64 = 1_000_000_000_000_000;
const MAX_DECIMALS: u32 = 6;

/// What is known of a goal. A value is a decimal and a day is `YYYY-MM-DD`; anything else, or nothing, is unknown.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs, reason = "the columns of `goals`, and the latest of `goal_progress`")]
pub struct Goal {
    pub title: String,
    pub unit: String,
    pub baseline: String,
    pub baseline_on: String,
    pub current: String,
    pub current_on: String,
    pub target: String,
    pub deadline: String,
}

/// One goal's pace. Its `Display` is the whole account.
#[derive(Debug)]
pub struct Pace {
    title: String,
    unit: String,
    today: Date,
    /// Or the names of what is missing.
    figures: Result<Figures, Vec<&'static str>>,
}

/// How a goal stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The latest value is at the target or past it.
    Reached,
    /// The rate so far gets there by the deadline.
    OnPace,
    /// It does not.
    Behind,
    /// The deadline is past, and the latest value falls short.
    Overdue,
}

#[derive(Debug)]
struct Figures {
    baseline: Point,
    current: Point,
    target: Point,
}

#[derive(Clone, Copy, Debug)]
struct Point {
    value: Decimal,
    day: Date,
}

impl Pace {
    /// How `goal` stands on the day `today`.
    pub fn of(goal: Goal, today: Date) -> Self {
        let mut missing = Vec::new();
        let mut point = |value: &str, day: &str, after: Option<Date>, names: [&'static str; 2]| {
            let day = day.trim().parse().ok().filter(|&day| after.is_none_or(|after| day > after));
            let value = decimal(value);
            missing.extend(value.is_none().then_some(names[0]).into_iter().chain(day.is_none().then_some(names[1])));
            value.zip(day).map(|(value, day)| Point { value, day })
        };
        let baseline = point(&goal.baseline, &goal.baseline_on, None, ["a baseline", "the baseline's day"]);
        let since = baseline.map(|baseline| baseline.day);
        let current = point(&goal.current, &goal.current_on, since, ["a current value, from after the baseline"; 2]);
        let target = point(&goal.target, &goal.deadline, None, ["a target", "a deadline"]);
        missing.dedup();
        let figures = match (baseline, current, target) {
            (Some(baseline), Some(current), Some(target)) => Ok(Figures { baseline, current, target }),
            _ => Err(missing),
        };
        Self { title: goal.title, unit: goal.unit, today, figures }
    }

    /// `None` unless the goal has a baseline, a current value, a target and a deadline.
    pub fn verdict(&self) -> Option<Verdict> {
        let figures = self.figures.as_ref().ok()?;
        Some(if figures.meets_target(figures.current.value) {
            Verdict::Reached
        } else if self.today.max(figures.current.day) > figures.target.day {
            Verdict::Overdue
        } else if figures.meets_target(figures.projected()) {
            Verdict::OnPace
        } else {
            Verdict::Behind
        })
    }
}

impl Display for Pace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = match self.verdict() {
            None => "no verdict",
            Some(Verdict::Reached) => "reached",
            Some(Verdict::OnPace) => "on pace",
            Some(Verdict::Behind) => "behind",
            Some(Verdict::Overdue) => "overdue",
        };
        write!(f, "{}: {verdict}", OneLine(&self.title))?;
        let figures = match &self.figures {
            Ok(figures) => figures,
            Err(missing) => return write!(f, "\n  it needs {}", missing.join("; ")),
        };
        let Figures { baseline, current, target } = figures;
        let unit = format!(" {}", OneLine(&self.unit));
        let unit = unit.trim_end();
        for (name, point) in [("baseline", baseline), ("current", current), ("target", target)] {
            write!(f, "\n  {name:<9}  {}{unit} on {}", point.value, point.day)?;
        }
        let rate_line = |from: &Point, to: &Point| {
            let (days, rate) = (days(from, to), rounded(weekly_rate(from, to)));
            format!("({} - {}) / {days} days × 7 = {rate}{unit} a week", to.value, from.value)
        };
        write!(f, "\n  so far     {}", rate_line(baseline, current))?;
        if figures.meets_target(current.value) || current.day >= target.day {
            return Ok(());
        }
        write!(f, "\n  needed     {}", rate_line(current, target))?;
        let (rate, left) = (rounded(weekly_rate(baseline, current)), days(current, target));
        let projected = rounded(figures.projected());
        write!(f, "\n  projected  {} + {rate} × {left} days / 7 = {projected}{unit} on {}", current.value, target.day)?;
        match figures.arrival() {
            Some(day) => write!(f, "\n  at this rate the target is reached on {day}"),
            None => write!(f, "\n  at this rate the target is never reached"),
        }
    }
}

impl Figures {
    fn meets_target(&self, value: Decimal) -> bool {
        let beyond = value.cmp(&self.target.value);
        beyond.is_eq() || beyond == self.target.value.cmp(&self.baseline.value)
    }

    fn projected(&self) -> Decimal {
        let (gone, left) = (days(&self.baseline, &self.current), days(&self.current, &self.target));
        self.current.value + (self.current.value - self.baseline.value) * left / gone
    }

    fn arrival(&self) -> Option<Date> {
        let (done, to_go) = (self.current.value - self.baseline.value, self.target.value - self.current.value);
        let days = (to_go * days(&self.baseline, &self.current)).checked_div(done)?.ceil().to_i64()?;
        self.current.day.checked_add(Span::new().try_days(days).ok().filter(|_| days > 0)?).ok()
    }
}

fn days(from: &Point, to: &Point) -> Decimal {
    Decimal::from(from.day.duration_until(to.day).as_secs() / SignedDuration::from_hours(24).as_secs())
}

/// `to` is on a later day than `from`.
fn weekly_rate(from: &Point, to: &Point) -> Decimal {
    (to.value - from.value) * Decimal::from(7) / days(from, to)
}

fn rounded(value: Decimal) -> Decimal {
    value.round_dp(if value.abs() < Decimal::ONE { 4 } else { 2 }).normalize()
}

fn decimal(text: &str) -> Option<Decimal> {
    let value = text.trim().parse::<Decimal>().or_else(|_| Decimal::from_scientific(text.trim())).ok()?;
    (value.abs() <= MAX_VALUE.into()).then(|| value.round_dp(MAX_DECIMALS).normalize())
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    fn weight(current: &str) -> Goal {
        let [title, unit, baseline, baseline_on, current, current_on, target, deadline] =
            ["Weight", "kg", "80", "2026-01-01", current, "2026-01-29", "74", "2026-03-26"].map(String::from);
        Goal { title, unit, baseline, baseline_on, current, current_on, target, deadline }
    }

    #[test]
    fn the_account_shows_the_rate_needed_the_projected_end_and_the_arithmetic() {
        assert_eq!(
            Pace::of(weight("79"), date(2026, 2, 1)).to_string(),
            "Weight: behind
  baseline   80 kg on 2026-01-01
  current    79 kg on 2026-01-29
  target     74 kg on 2026-03-26
  so far     (79 - 80) / 28 days × 7 = -0.25 kg a week
  needed     (74 - 79) / 56 days × 7 = -0.625 kg a week
  projected  79 + -0.25 × 56 days / 7 = 77 kg on 2026-03-26
  at this rate the target is reached on 2026-06-18"
        );
    }

    #[test]
    fn the_verdict_follows_the_direction_of_the_goal() {
        let verdict = |current, month| Pace::of(weight(current), date(2026, month, 1)).verdict().unwrap();
        assert_eq!([verdict("78", 2), verdict("78.01", 2)], [Verdict::OnPace, Verdict::Behind]);
        assert_eq!([verdict("73", 4), verdict("75", 4)], [Verdict::Reached, Verdict::Overdue]);
        for stalled in ["80", "81", "1000000000000000"] {
            assert!(Pace::of(weight(stalled), date(2026, 2, 1)).to_string().ends_with("never reached"));
        }
    }

    #[test]
    fn without_any_one_of_its_figures_a_goal_gets_no_verdict() {
        let goal = || weight("78");
        for (goal, missing) in [
            (Goal { baseline: String::new(), ..goal() }, "a baseline"),
            (Goal { current: "soon".into(), ..goal() }, "a current value, from after the baseline"),
            (Goal { current_on: "2026-01-01".into(), ..goal() }, "a current value, from after the baseline"),
            (Goal { target: String::new(), ..goal() }, "a target"),
            (Goal { deadline: String::new(), ..goal() }, "a deadline"),
        ] {
            assert_eq!(
                Pace::of(goal, date(2026, 2, 1)).to_string(),
                format!("Weight: no verdict\n  it needs {missing}")
            );
        }
    }
}
