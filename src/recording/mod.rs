//! `tap` recordings and imported logs, written and read as evidence.
