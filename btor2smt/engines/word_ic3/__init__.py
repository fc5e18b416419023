"""IC3 whose cubes hold relations between words and reads of memories, on any solver."""
