//! A server gets its environment unaltered, and is not blamed for what this machine lacks.
