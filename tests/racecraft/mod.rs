//! PPO, `train racecraft` and the driver `ace`.

mod ace;
mod ppo;
mod training;
