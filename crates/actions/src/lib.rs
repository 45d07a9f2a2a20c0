//! Works out what an action does, and judges it.
