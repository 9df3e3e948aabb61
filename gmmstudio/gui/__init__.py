"""The window. Gesture → new document → worker → steps → timeline → frame clock → views."""
