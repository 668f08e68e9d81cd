//! What each client and model API accepts in a tool.
