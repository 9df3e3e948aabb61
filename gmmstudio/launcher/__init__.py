"""The app's entry in the system's menu, with its icon and file types, for the current user."""
