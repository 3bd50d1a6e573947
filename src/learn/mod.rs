//! Function approximators, learning rules and the training loop.
