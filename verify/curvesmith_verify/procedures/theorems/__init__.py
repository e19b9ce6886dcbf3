"""What each exported procedure must do. These statements are trusted."""
