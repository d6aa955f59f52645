"""An editor's corrections: renamed, merged and hidden topics, and pinned hits."""
