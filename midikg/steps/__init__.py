"""What each project command does to the project folder."""
