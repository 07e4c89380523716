"""Pages, previews and terminal tables."""
