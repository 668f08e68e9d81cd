//! Finds the few items of a list that make a launch work, by halving.
//!
//! A rule cannot start anything, so the search is replayed from the start each time that the rules
//! run, and gets one trial further.

/// How far the search has got.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Narrowed<T> {
    /// Not even all of the items help, or that has yet to be tried.
    Nothing,
    /// It works with none of them, so the first failure was chance.
    Unneeded,
    /// The fewest that are known to work.
    Needs(Vec<T>),
}

/// `works` gives `None` for a subset that has not been tried. The first `likely` items are tried by
/// themselves first.
pub(crate) fn narrow<T: Clone>(
    items: &[T],
    likely: usize,
    mut works: impl FnMut(&[T]) -> Option<bool>,
) -> Narrowed<T> {
    if items.is_empty() || works(items) != Some(true) {
        return Narrowed::Nothing;
    }
    // Throughout, `pool` and `needed` together work.
    let mut pool = items;
    let mut needed = Vec::new();
    while !pool.is_empty() {
        match works(&needed) {
            Some(true) if needed.is_empty() => return Narrowed::Unneeded,
            Some(true) => return Narrowed::Needs(needed),
            Some(false) => {}
            None => break,
        }
        let mut too_few = 0;
        while too_few + 1 < pool.len() {
            let cut = if too_few < likely && likely < pool.len() {
                likely
            } else {
                too_few.midpoint(pool.len())
            };
            match works(&[&pool[..cut], &needed].concat()) {
                Some(true) => pool = &pool[..cut],
                Some(false) => too_few = cut,
                None => return Narrowed::Needs([pool, &needed].concat()),
            }
        }
        needed.insert(0, pool[too_few].clone());
        pool = &pool[..too_few];
    }
    Narrowed::Needs([pool, &needed].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_one_or_two_of_sixty_are_found_within_the_budget_of_trials() {
        let items: Vec<usize> = (0..60).collect();
        for (first, second) in items
            .iter()
            .flat_map(|first| (*first..60).map(move |second| (*first, second)))
        {
            let mut trials = 0;
            let found = narrow(&items, 2, |subset| {
                trials += 1;
                Some(subset.contains(&first) && subset.contains(&second))
            });
            let mut expected = vec![first, second];
            expected.dedup();
            assert_eq!(found, Narrowed::Needs(expected));
            assert!(trials <= 18, "{trials} trials for {first} and {second}");
        }
    }

    #[test]
    fn nothing_is_blamed_if_nothing_helps_or_nothing_is_needed() {
        assert_eq!(narrow(&[1, 2], 0, |_| Some(false)), Narrowed::Nothing);
        assert_eq!(narrow(&[1, 2], 0, |_| Some(true)), Narrowed::Unneeded);
    }
}
