"""The simulator: a kinematic walker, and the cohorts drawn, filmed and heard from it."""
