"""What a person sees in a notebook. Widgets take values and callbacks, and decide nothing."""
