"""Files of Chrome DevTools Recorder: reading one, and replaying it as a demonstration."""
