//! A correct echo server, and a few broken ones, to test a client against.
