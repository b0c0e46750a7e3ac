"""The interface that each geometry kernel implements, and the shapes that it gives."""
