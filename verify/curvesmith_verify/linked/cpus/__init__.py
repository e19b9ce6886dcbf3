"""What the instructions of each CPU do. These files are trusted, and tested against real or emulated CPUs."""
