"""What an edit changed: in the plan, in its outputs, and in material."""
