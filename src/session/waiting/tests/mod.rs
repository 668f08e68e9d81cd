//! The wait against simulated servers. Time is a number here, so nothing sleeps and nothing depends
//! on load.

mod prompts;
mod replies;
mod silent;
mod simulation;
mod slow;
