"""What is known of a walk without a model: cleaning, body axes, bouts, cycles and measures."""
