//! A slow server is not failed by luck, and hung ones do not waste time.
