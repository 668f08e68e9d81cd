//! A server is ended as its client would end it, and no other process is touched.
