"""Pictures to one walker's masks, and masks to templates."""
